//! Pipes: paths, and the functions that take expressions.

use std::ops::Range;

use ksift_formats::Value;

use super::{Evaluator, Item, Items, Outcome, VALUE_COST};
use crate::kjq::ast::{Comparison, Expr, Stage, Unary};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn pipe(
        &mut self,
        head: &'a Expr,
        stages: &'a [Stage],
        input: &Item<'a>,
    ) -> Outcome<Items<'a>> {
        let mut items = self.evaluate(head, input)?;
        for stage in stages {
            items = self.flat_map(&items, |this, item| this.stage(stage, item, input))?;
        }
        Ok(items)
    }

    /// `input` is that of the whole pipe, from which arguments start.
    fn stage(&mut self, stage: &'a Stage, item: &Item<'a>, input: &Item<'a>) -> Outcome<Items<'a>> {
        let value = match item {
            Item::Value(value) => value,
            Item::Instant(_) => &Value::Null,
        };
        Ok(Items::One(match stage {
            Stage::Field(field) => self.field(*field)?.into(),
            Stage::Member(name) => (*member(value, name)).into(),
            Stage::Index(index) => element(value, *index).unwrap_or(Value::Null).into(),
            Stage::Slice(from, to) => slice(value, *from, *to).into(),
            Stage::Each => return Ok(self.elements(value)?.unwrap_or(Items::NONE)),
            Stage::Unary(Unary::Values) if matches!(item, Item::Value(Value::Null)) => {
                return Ok(Items::NONE);
            }
            Stage::Unary(function) => {
                let result = self.unary(*function, item)?;
                self.built(result)?
            }
            Stage::Binary(function, argument) => {
                let arguments = self.evaluate(argument, input)?;
                return self.flat_map(&arguments, |this, argument| {
                    let result = this.binary(*function, item, argument)?;
                    this.built(result.into()).map(Items::One)
                });
            }
            Stage::Among(constants) => constants
                .iter()
                .any(|constant| item.compares(Comparison::Equal, &constant.into()))
                .into(),
            Stage::Test(pattern, _) => match value {
                Value::Text(text) => pattern.is_match(text)?.into(),
                _ => Item::NULL,
            },
            Stage::Select(test) => return Ok(Items::only_if(self.holds(test, item)?, item)),
            Stage::Any(test) => self.quantify(value, test, true)?,
            Stage::All(test) => self.quantify(value, test, false)?,
            Stage::Map(expr) => match self.elements(value)? {
                Some(elements) => {
                    let results =
                        self.flat_map(&elements, |this, element| this.evaluate(expr, element))?;
                    self.array(&results)?
                }
                None => Item::NULL,
            },
            Stage::Collect(expr) => {
                let results = self.evaluate(expr, item)?;
                self.array(&results)?
            }
        }))
    }

    /// An array's elements, or an object's members.
    pub(super) fn elements(&mut self, value: &Value<'a>) -> Outcome<Option<Items<'a>>> {
        let items: &[Item] = match value {
            Value::Array(items) => {
                self.arena.alloc_slice_fill_iter(items.iter().map(|&item| item.into()))
            }
            Value::Object(members) => {
                self.arena.alloc_slice_fill_iter(members.iter().map(|&(_, item)| item.into()))
            }
            _ => return Ok(None),
        };
        self.spend(VALUE_COST * items.len())?;
        Ok(Some(Items::Many(items)))
    }

    /// `any` is settled by an element that passes the test, and `all` by one that does not.
    fn quantify(&mut self, value: &Value<'a>, test: &'a Expr, settling: bool) -> Outcome<Item<'a>> {
        let Some(elements) = self.elements(value)? else { return Ok(Item::NULL) };
        for element in elements.iter() {
            if self.holds(test, element)? == settling {
                return Ok(settling.into());
            }
        }
        Ok((!settling).into())
    }
}

#[inline]
pub(super) fn member<'v, 'a>(value: &'v Value<'a>, name: &str) -> &'v Value<'a> {
    let Value::Object(members) = value else { return &Value::Null };
    members.iter().find(|(known, _)| *known == name).map_or(&Value::Null, |(_, member)| member)
}

fn element<'a>(value: &Value<'a>, index: i64) -> Option<Value<'a>> {
    let Value::Array(items) = value else { return None };
    let index = if index < 0 { index + items.len() as i64 } else { index };
    items.get(usize::try_from(index).ok()?).copied()
}

fn slice<'a>(value: &Value<'a>, from: Option<i64>, to: Option<i64>) -> Value<'a> {
    let range = |length: usize| -> Range<usize> {
        let length = length as i64;
        let place =
            |index: i64| if index < 0 { index + length } else { index }.clamp(0, length) as usize;
        let start = place(from.unwrap_or(0));
        start..place(to.unwrap_or(length)).max(start)
    };
    match *value {
        Value::Array(items) => Value::Array(&items[range(items.len())]),
        Value::Text(text) => {
            let Range { start, end } = range(text.chars().count());
            let offset =
                |count| text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset);
            Value::Text(&text[offset(start)..offset(end)])
        }
        _ => Value::Null,
    }
}
