//! The comparisons with a number that a record must pass, as in `.value.amount > 100`.

use std::cmp::Ordering::{Equal, Greater, Less};

use ksift_formats::Number;

use crate::kjq::ast::{Comparison, Constant, Expr, Field, Stage};
use crate::path::Root;
use crate::prefilter::{Clause, Literal, Threshold};

/// Each with the clause of its member's name.
pub(in crate::kjq) fn thresholds(test: &Expr) -> Vec<(Clause, Threshold)> {
    match test {
        Expr::And(tests) => tests.iter().flat_map(thresholds).collect(),
        // A missing member passes `!=`.
        Expr::Compare(left, comparison, right) if *comparison != Comparison::NotEqual => {
            let found = threshold(left, *comparison, right);
            found.or_else(|| threshold(right, comparison.mirrored(), left)).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn threshold(member: &Expr, comparison: Comparison, number: &Expr) -> Option<(Clause, Threshold)> {
    let &Expr::Constant(Constant::Small { units, scale }) = number else { return None };
    let [Stage::Field(Field::Part(Root::Value)), path @ .., Stage::Member(name)] =
        member.stages()?
    else {
        return None;
    };
    let is_path =
        path.iter().all(|stage| matches!(stage, Stage::Member(_) | Stage::Index(_) | Stage::Each));
    let literal =
        Literal::pieces_of(name).next().filter(|piece| piece.places().len() == name.len())?;
    let accepts = [Less, Equal, Greater].map(|order| comparison.accepts(order));
    let threshold =
        Threshold { name_length: name.len(), number: Number::Small { units, scale }, accepts };
    Clause::of(literal).filter(|_| is_path && name.is_ascii()).zip(Some(threshold))
}
