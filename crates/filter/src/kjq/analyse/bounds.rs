//! The partitions, offsets and timestamps outside which a filter cannot hold.

use std::ops::RangeInclusive;

use ksift_formats::Value;

use crate::Bounds;
use crate::kjq::ast::{Comparison, Constant, Expr, Field, Stage, Unary};
use crate::kjq::eval::{Item, milliseconds};

type Range = RangeInclusive<i64>;

const ANY: Range = i64::MIN..=i64::MAX;
/// Empty in such a way that [`hull`] ignores it.
const NONE: Range = RangeInclusive::new(i64::MAX, i64::MIN);

pub(in crate::kjq) fn bounds(test: &Expr) -> Bounds {
    let [partition, offset, timestamp] =
        [Field::Partition, Field::Offset, Field::Timestamp].map(|field| allowed(test, field));
    Bounds { partition, offset, timestamp }
}

fn allowed(test: &Expr, field: Field) -> Range {
    match test {
        Expr::And(tests) => tests.iter().map(|test| allowed(test, field)).fold(ANY, intersection),
        Expr::Or(tests) => tests.iter().map(|test| allowed(test, field)).fold(NONE, hull),
        Expr::Compare(left, comparison, right) => match (left.stages(), &**right) {
            (
                Some([Stage::Field(read)] | [Stage::Field(read), Stage::Unary(Unary::FromDate)]),
                Expr::Constant(constant),
            ) if *read == field => beside(*comparison, constant),
            _ => ANY,
        },
        _ => match test.stages() {
            Some([Stage::Select(test), ..]) => allowed(test, field),
            Some([Stage::Field(read), Stage::Among(constants)]) if *read == field => constants
                .iter()
                .map(|constant| beside(Comparison::Equal, constant))
                .fold(NONE, hull),
            _ => ANY,
        },
    }
}

/// The whole numbers that compare so with `constant`; any, unless that is a whole number too.
fn beside(comparison: Comparison, constant: &Constant) -> Range {
    let whole = match Item::from(constant) {
        Item::Instant(instant) => milliseconds(instant).to_i64(),
        Item::Value(Value::Number(number)) => number.to_i64(),
        Item::Value(_) => None,
    };
    whole.map_or(ANY, |whole| match comparison {
        Comparison::Equal => whole..=whole,
        Comparison::NotEqual => ANY,
        Comparison::Less => i64::MIN..=whole.saturating_sub(1),
        Comparison::AtMost => i64::MIN..=whole,
        Comparison::Greater => whole.saturating_add(1)..=i64::MAX,
        Comparison::AtLeast => whole..=i64::MAX,
    })
}

fn intersection(a: Range, b: Range) -> Range {
    *a.start().max(b.start())..=*a.end().min(b.end())
}

fn hull(a: Range, b: Range) -> Range {
    *a.start().min(b.start())..=*a.end().max(b.end())
}
