//! Runs an expression on one record.
//!
//! Every value borrows from the record, the expression or an arena, so most filters allocate
//! nothing. A function that is given the wrong type gives null; only an undecodable part or a
//! [`Limit`] stops an evaluation.

mod collections;
mod decimal;
mod functions;
mod item;
mod operators;
mod record;
mod stages;
mod time;

use bumpalo::collections::Vec as ArenaVec;
use jiff::Timestamp;
use ksift_formats::{Arena, DecodeError, Decoder, MAX_DEPTH, Part, Record, Value};

pub(super) use self::functions::type_name;
pub(super) use self::item::{Item, Items, compares};
use self::stages::member;
pub(super) use self::time::{milliseconds, parse_instant, shift};
use super::analyse::Reads;
use super::ast::{Comparison, Constant, Expr, Field, Operation, Stage};
use crate::Limit;

/// The work allowed for one record, in units of about a byte built or compared. An expression has no
/// loops, but `.a[] + .a[] + .a[]` multiplies and `map([., .])` doubles.
const WORK_LIMIT: usize = 256 << 20;
/// What a value costs, besides its text.
const VALUE_COST: usize = size_of::<Item>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// [`Evaluator::damage`] says why.
    Undecodable,
    Limit(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

type Outcome<T> = Result<T, Stop>;

pub(super) struct Evaluator<'a, 'd> {
    reads: &'a Reads,
    record: &'a Record<'a>,
    decoder: &'d mut Decoder,
    arena: &'a Arena,
    /// By [`crate::path::Root`], once it has been read.
    parts: [Option<Outcome<&'a Value<'a>>>; 3],
    damage: Option<(Part, DecodeError)>,
    work_left: usize,
}

impl<'a, 'd> Evaluator<'a, 'd> {
    #[inline]
    pub fn new(
        reads: &'a Reads,
        record: &'a Record<'a>,
        decoder: &'d mut Decoder,
        arena: &'a Arena,
    ) -> Self {
        Self {
            reads,
            record,
            decoder,
            arena,
            parts: [None; 3],
            damage: None,
            work_left: WORK_LIMIT,
        }
    }

    /// Whether any result is neither null nor false.
    pub fn holds(&mut self, expr: &'a Expr, input: &Item<'a>) -> Outcome<bool> {
        match expr {
            Expr::Compare(left, comparison, right)
                if let Expr::Constant(constant) = &**right
                    && let Some([Stage::Field(field), path @ ..]) = left.stages()
                    && path.iter().all(|stage| matches!(stage, Stage::Member(_))) =>
            {
                self.compare_in_place(*field, path, *comparison, constant)
            }
            Expr::Compare(left, comparison, right) => self.compare(left, *comparison, right, input),
            Expr::Not(test) => Ok(!self.holds(test, input)?),
            Expr::And(tests) => self.any_is(false, tests, input).map(|failed| !failed),
            Expr::Or(tests) => self.any_is(true, tests, input),
            _ => Ok(self.evaluate(expr, input)?.iter().any(Item::is_true)),
        }
    }

    /// One test that gives `settling` decides, even after another has stopped.
    fn any_is(&mut self, settling: bool, tests: &'a [Expr], input: &Item<'a>) -> Outcome<bool> {
        let mut so_far = Ok(false);
        for test in tests {
            match self.holds(test, input) {
                Ok(holds) if holds == settling => return Ok(true),
                Ok(_) => {}
                Err(stop) => so_far = Err(stop),
            }
        }
        so_far
    }

    /// The commonest test, `.value.a.b < 1`. Following references, where the general way copies a
    /// value at each step, makes it four times as fast.
    #[inline]
    fn compare_in_place(
        &mut self,
        field: Field,
        path: &[Stage],
        comparison: Comparison,
        constant: &Constant,
    ) -> Outcome<bool> {
        let other;
        let mut value = match field {
            Field::Part(root) => self.part(root)?,
            _ => {
                other = self.field(field)?;
                &other
            }
        };
        for stage in path {
            if let Stage::Member(name) = stage {
                value = member(value, name);
            }
        }
        Ok(compares(value, comparison, constant))
    }

    fn compare(
        &mut self,
        left: &'a Expr,
        comparison: Comparison,
        right: &'a Expr,
        input: &Item<'a>,
    ) -> Outcome<bool> {
        let (lefts, rights) = (self.evaluate(left, input)?, self.evaluate(right, input)?);
        for left in lefts.iter() {
            for right in rights.iter() {
                self.spend(VALUE_COST)?;
                if left.compares(comparison, right) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub fn evaluate(&mut self, expr: &'a Expr, input: &Item<'a>) -> Outcome<Items<'a>> {
        Ok(Items::One(match expr {
            Expr::Input => *input,
            Expr::Constant(constant) => constant.into(),
            Expr::Clock => Item::Instant(Timestamp::now()),
            Expr::Pipe(head, stages) => return self.pipe(head, stages, input),
            Expr::Array(exprs) => {
                let mut items = ArenaVec::new_in(self.arena);
                for expr in exprs {
                    items.extend_from_slice(&self.evaluate(expr, input)?);
                }
                self.array(&items)?
            }
            Expr::Object(members) => {
                let mut built = ArenaVec::new_in(self.arena);
                for (name, expr) in members {
                    built.push((name.as_str(), self.column(expr, input)?));
                }
                self.built(Value::object(built, self.arena).into())?
            }
            Expr::Arithmetic(first, operations) => {
                let first = self.evaluate(first, input)?;
                return operations
                    .iter()
                    .try_fold(first, |lefts, operation| self.operate(&lefts, operation, input));
            }
            Expr::FirstOf(choices) => return self.first_of(choices, input),
            Expr::Compare(..) | Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                self.holds(expr, input)?.into()
            }
        }))
    }

    /// The results as one value: an array if the expression has a `[]`, however many there are.
    pub fn column(&mut self, expr: &'a Expr, input: &Item<'a>) -> Outcome<Value<'a>> {
        let items = self.evaluate(expr, input)?;
        let item = if expr.is_plural() {
            self.array(&items)?
        } else {
            *items.first().unwrap_or(&Item::NULL)
        };
        Ok(item.to_value(self.arena))
    }

    fn operate(
        &mut self,
        lefts: &Items<'a>,
        operation: &'a Operation,
        input: &Item<'a>,
    ) -> Outcome<Items<'a>> {
        match operation {
            Operation::Shift(span) => self.flat_map(lefts, |_, left| {
                let shifted = left.to_instant().and_then(|instant| shift(instant, *span));
                Ok(Items::One(shifted.map_or(Item::NULL, Item::Instant)))
            }),
            Operation::Apply(operator, right) => {
                let rights = self.evaluate(right, input)?;
                self.flat_map(lefts, |this, left| {
                    this.flat_map(&rights, |this, right| {
                        let result = this.arithmetic(left, *operator, right)?;
                        this.built(result.into()).map(Items::One)
                    })
                })
            }
        }
    }

    /// The true results of the first choice that has any, or else all results of the last.
    fn first_of(&mut self, choices: &'a [Expr], input: &Item<'a>) -> Outcome<Items<'a>> {
        let mut items = Items::NONE;
        for choice in choices {
            if items.iter().any(Item::is_true) {
                return self.flat_map(&items, |_, item| Ok(Items::only_if(item.is_true(), item)));
            }
            items = self.evaluate(choice, input)?;
        }
        Ok(items)
    }

    #[inline]
    fn flat_map(
        &mut self,
        items: &Items<'a>,
        mut each: impl FnMut(&mut Self, &Item<'a>) -> Outcome<Items<'a>>,
    ) -> Outcome<Items<'a>> {
        if let Items::One(item) = items {
            return each(self, item);
        }
        let mut all = ArenaVec::with_capacity_in(items.len(), self.arena);
        for item in items.iter() {
            let results = each(self, item)?;
            self.spend(VALUE_COST * results.len().max(1))?;
            all.extend_from_slice(&results);
        }
        Ok(Items::Many(all.into_bump_slice()))
    }

    fn array(&mut self, items: &[Item<'a>]) -> Outcome<Item<'a>> {
        self.built(item::to_array(items, self.arena).into())
    }

    /// Pays for a new value, in full even where it shares another's memory, since whatever
    /// compares or writes it will visit all of it.
    #[inline]
    fn built(&mut self, item: Item<'a>) -> Outcome<Item<'a>> {
        if let Item::Value(value) = &item {
            self.pay_for(value, 0)?;
        }
        Ok(item)
    }

    fn pay_for(&mut self, value: &Value<'_>, depth: usize) -> Outcome<()> {
        self.spend(VALUE_COST)?;
        match value {
            _ if depth > 2 * MAX_DEPTH => Err(Limit::Work.into()),
            Value::Text(text) => self.spend(text.len()),
            Value::Array(items) => items.iter().try_for_each(|item| self.pay_for(item, depth + 1)),
            Value::Object(members) => {
                members.iter().try_for_each(|(_, member)| self.pay_for(member, depth + 1))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work_left = self.work_left.checked_sub(work).ok_or(Limit::Work)?;
        Ok(())
    }
}
