//! A comparison that a record must pass, which can be tried on one member of its value alone.

use ksift_formats::Value;

use super::ast::{Comparison, Constant, Expr, Field, Stage};
use super::eval::compares;
use crate::path::Root;

/// Such as `.value.customer.age >= 18`.
pub(crate) struct Probe {
    /// The names that lead from the value to the member.
    pub path: Vec<String>,
    comparison: Comparison,
    constant: Constant,
}

impl Probe {
    pub(super) fn required_by(test: &Expr) -> Vec<Self> {
        match test {
            Expr::And(tests) => tests.iter().flat_map(Self::required_by).collect(),
            Expr::Compare(left, comparison, right) => {
                let found = Self::new(left, *comparison, right);
                Vec::from_iter(found.or_else(|| Self::new(right, comparison.mirrored(), left)))
            }
            _ => Vec::new(),
        }
    }

    fn new(member: &Expr, comparison: Comparison, constant: &Expr) -> Option<Self> {
        let ([Stage::Field(Field::Part(Root::Value)), stages @ ..], Expr::Constant(constant)) =
            (member.stages()?, constant)
        else {
            return None;
        };
        let name = |stage: &Stage| match stage {
            Stage::Member(name) => Some(name.clone()),
            _ => None,
        };
        let path = stages.iter().map(name).collect::<Option<_>>()?;
        Some(Self { path, comparison, constant: constant.clone() })
    }

    #[inline]
    pub fn accepts(&self, member: &Value<'_>) -> bool {
        compares(member, self.comparison, &self.constant)
    }
}
