//! The literals that a record must contain to pass a filter.
//!
//! A literal is taken only from a test that must hold, and only where that test looks at text
//! reached by a path alone, which is therefore text of the record. Numbers have many spellings and
//! give none.

use super::follow;
use crate::kjq::ast::{Binary, Comparison, Constant, Expr, Stage, Unary};
use crate::path::Path;
use crate::prefilter::{Clause, Literal};

pub(in crate::kjq) fn required(test: &Expr) -> Vec<Clause> {
    to_hold(test, None)
}

/// `input` is where the test's input lies, if that is in the record.
fn to_hold(test: &Expr, input: Option<&Path>) -> Vec<Clause> {
    match test {
        Expr::And(tests) => tests.iter().flat_map(|test| to_hold(test, input)).collect(),
        Expr::Or(tests) => {
            Clause::either(tests.iter().map(|test| to_hold(test, input))).into_iter().collect()
        }
        Expr::Compare(left, comparison, right) => {
            let Some(stages) = left.stages() else { return Vec::new() };
            match (comparison, &**right, stages) {
                (Comparison::Equal, Expr::Constant(Constant::Text(text)), _) => {
                    at_end(stages, input, |_| of_text(text))
                }
                (
                    Comparison::Equal,
                    Expr::Constant(Constant::Uuid(uuid)),
                    [path @ .., Stage::Unary(Unary::ToUuid)],
                ) => at_end(path, input, |_| of_uuid(uuid)),
                _ => at_end(stages, input, |_| Vec::new()),
            }
        }
        _ => match test.stages().unwrap_or_default() {
            stages @ [.., Stage::Select(_)] => at_end(stages, input, |_| Vec::new()),
            [path @ .., last] => at_end(path, input, |at| to_be_true(last, at)),
            [] => Vec::new(),
        },
    }
}

/// What `stages` require to give any result and, if they are a path, what `last` requires there.
fn at_end(
    stages: &[Stage],
    input: Option<&Path>,
    last: impl FnOnce(&Path) -> Vec<Clause>,
) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut at = input.cloned();
    for stage in stages {
        if let Stage::Select(test) = stage {
            clauses.extend(to_hold(test, at.as_ref()));
        }
        at = follow(at, stage);
    }
    if let Some(at) = at {
        clauses.extend(last(&at).into_iter().map(|clause| clause.at(&at)));
    }
    clauses
}

fn to_be_true(stage: &Stage, at: &Path) -> Vec<Clause> {
    let of_constant = |constant: &Constant| match constant {
        Constant::Text(text) => of_text(text),
        _ => Vec::new(),
    };
    let of_expr = |expr: &Expr| match expr {
        Expr::Constant(constant) => of_constant(constant),
        _ => Vec::new(),
    };
    match stage {
        Stage::Binary(Binary::Contains, Expr::Array(items)) => {
            items.iter().flat_map(of_expr).map(|clause| clause.at(&at.clone().each())).collect()
        }
        Stage::Binary(Binary::StartsWith | Binary::EndsWith | Binary::Contains, text) => {
            of_expr(text)
        }
        Stage::Among(constants) => {
            Clause::either(constants.iter().map(of_constant)).into_iter().collect()
        }
        Stage::Test(_, required) => required.clone(),
        Stage::Any(test) => to_hold(test, Some(&at.clone().each())),
        _ => Vec::new(),
    }
}

fn of_text(text: &str) -> Vec<Clause> {
    Literal::pieces_of(text).filter_map(Clause::of).collect()
}

/// Each group of digits, in either case, is in every spelling that `to-uuid` reads.
fn of_uuid(uuid: &str) -> Vec<Clause> {
    let of_group = |group: &str| {
        let mut literal = Literal::default();
        for digit in group.chars() {
            let upper = digit.is_ascii_alphabetic().then(|| digit.to_ascii_uppercase());
            literal.push([digit].into_iter().chain(upper).collect());
        }
        Clause::of(literal)
    };
    uuid.split('-').filter_map(of_group).collect()
}
