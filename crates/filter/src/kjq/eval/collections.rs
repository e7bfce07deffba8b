//! Functions that search, order or rearrange arrays, as jq's do.

use std::cmp::Ordering;

use bumpalo::collections::Vec as ArenaVec;
use ksift_formats::Value;

use super::{Evaluator, Outcome, VALUE_COST};
use crate::kjq::ast::{Operator, Unary};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn of_array(
        &mut self,
        function: Unary,
        items: &'a [Value<'a>],
    ) -> Outcome<Value<'a>> {
        let each = items.iter().copied();
        Ok(match function {
            Unary::Min => each.min_by(order).unwrap_or(Value::Null),
            Unary::Max => each.max_by(order).unwrap_or(Value::Null),
            Unary::Keys => self.array_of((0..items.len() as i64).map(Value::from)),
            Unary::Reverse => self.array_of(each.rev()),
            Unary::Add => self.sum(each)?,
            Unary::Sort | Unary::Unique => {
                let mut sorted = ArenaVec::from_iter_in(each, self.arena);
                sorted.sort_by(order);
                if function == Unary::Unique {
                    sorted.dedup();
                }
                Value::Array(sorted.into_bump_slice())
            }
            Unary::Flatten => {
                let mut flat = ArenaVec::new_in(self.arena);
                flatten(items, &mut flat);
                Value::Array(flat.into_bump_slice())
            }
            _ => Value::Null,
        })
    }

    /// Nulls are left out, and a sum of nothing is null.
    pub(super) fn sum(&mut self, items: impl Iterator<Item = Value<'a>>) -> Outcome<Value<'a>> {
        let mut items = items.filter(|item| !matches!(item, Value::Null));
        let first = items.next().unwrap_or(Value::Null);
        items.try_fold(first, |sum, item| self.arithmetic(&sum.into(), Operator::Add, &item.into()))
    }

    /// Text contains its substrings; an array or object contains whatever its parts do.
    pub(super) fn contains(&mut self, whole: &Value<'a>, part: &Value<'a>) -> Outcome<bool> {
        self.spend(VALUE_COST)?;
        match (whole, part) {
            (Value::Text(whole), Value::Text(part)) => {
                self.spend(whole.len()).map(|()| whole.contains(part))
            }
            (Value::Array(items), Value::Array(parts)) => try_all(parts.iter(), |part| {
                Ok(!try_all(items.iter(), |item| Ok(!self.contains(item, part)?))?)
            }),
            (Value::Object(members), Value::Object(parts)) => {
                try_all(parts.iter(), |(name, part)| {
                    self.spend(members.len())?;
                    let member = members.iter().find(|(known, _)| known == name);
                    member.map_or(Ok(false), |(_, member)| self.contains(member, part))
                })
            }
            _ => Ok(whole == part),
        }
    }

    pub(super) fn split(&mut self, text: &'a str, separator: &str) -> Outcome<Value<'a>> {
        // Splitting at nothing gives the characters, and splitting nothing gives no piece.
        let keeps_empty = !separator.is_empty() && !text.is_empty();
        let mut pieces = ArenaVec::new_in(self.arena);
        for piece in text.split(separator).filter(|piece| keeps_empty || !piece.is_empty()) {
            self.spend(VALUE_COST)?;
            pieces.push(Value::Text(piece));
        }
        Ok(Value::Array(pieces.into_bump_slice()))
    }

    pub(super) fn join(&mut self, items: &[Value<'a>], separator: &str) -> Outcome<Value<'a>> {
        self.spend(items.len().saturating_mul(separator.len()))?;
        let piece = |item: &Value<'_>| match item {
            Value::Null => Some(String::new()),
            Value::Text(text) => Some((*text).to_owned()),
            Value::Bool(_) | Value::Number(_) => Some(item.to_string()),
            _ => None,
        };
        let pieces: Option<Vec<String>> = items.iter().map(piece).collect();
        Ok(pieces.map_or(Value::Null, |pieces| self.text(&pieces.join(separator))))
    }
}

fn try_all<T>(
    items: impl Iterator<Item = T>,
    mut test: impl FnMut(T) -> Outcome<bool>,
) -> Outcome<bool> {
    items.map(&mut test).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
}

fn flatten<'a>(items: &[Value<'a>], flat: &mut ArenaVec<'a, Value<'a>>) {
    for item in items {
        match item {
            Value::Array(inner) => flatten(inner, flat),
            _ => flat.push(*item),
        }
    }
}

/// jq's order of all values: by type, then within the type.
fn order<'a>(a: &Value<'a>, b: &Value<'a>) -> Ordering {
    let rank = |value: &Value<'_>| match value {
        Value::Null => 0,
        Value::Bool(truth) => 1 + u8::from(*truth),
        Value::Number(_) => 3,
        Value::Text(_) => 4,
        Value::Array(_) => 5,
        Value::Object(_) => 6,
        Value::Bytes(_) => 7,
    };
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.cmp(b),
        (Value::Text(a), Value::Text(b)) => a.cmp(b),
        (Value::Bytes(a), Value::Bytes(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => order_lists(a, b),
        (Value::Object(a), Value::Object(b)) => {
            let [(a_names, a), (b_names, b)] = [a, b].map(|members| {
                let mut members = members.to_vec();
                members.sort_unstable_by_key(|(name, _)| *name);
                members.into_iter().collect::<(Vec<_>, Vec<_>)>()
            });
            a_names.cmp(&b_names).then_with(|| order_lists(&a, &b))
        }
        _ => rank(a).cmp(&rank(b)),
    }
}

fn order_lists<'a>(a: &[Value<'a>], b: &[Value<'a>]) -> Ordering {
    let first_difference = a.iter().zip(b).map(|(a, b)| order(a, b)).find(|order| order.is_ne());
    first_difference.unwrap_or(a.len().cmp(&b.len()))
}
