//! The paths that a filter compares with a constant, and the type that each must have to pass.

use super::follow;
use crate::kjq::ast::{Comparison, Constant, Expr, Stage};
use crate::kjq::parse::FIELDS;

pub(in crate::kjq) struct Operand<'e> {
    pub path: &'e Expr,
    /// As it is written in a filter.
    pub name: String,
    pub sought: &'static str,
}

/// Negated tests are left out, since the wrong type passes them.
pub(in crate::kjq) fn compared_types(test: &Expr) -> Vec<Operand<'_>> {
    match test {
        Expr::And(tests) | Expr::Or(tests) => tests.iter().flat_map(compared_types).collect(),
        Expr::Compare(path, comparison, constant) if *comparison != Comparison::NotEqual => {
            Vec::from_iter(operand(path, constant))
        }
        _ => match test.stages() {
            Some([Stage::Select(test)]) => compared_types(test),
            _ => Vec::new(),
        },
    }
}

fn operand<'e>(path: &'e Expr, constant: &Expr) -> Option<Operand<'e>> {
    let sought = match constant {
        Expr::Constant(Constant::Text(_)) => "string",
        Expr::Constant(Constant::Small { .. } | Constant::Digits(_)) => "number",
        Expr::Constant(Constant::Bool(_)) => "boolean",
        _ => return None,
    };
    let name = match path.stages()? {
        [Stage::Field(field)] => format!(".{}", FIELDS.iter().find(|(_, known)| known == field)?.0),
        stages => stages.iter().fold(None, follow)?.to_string(),
    };
    Some(Operand { path, name, sought })
}
