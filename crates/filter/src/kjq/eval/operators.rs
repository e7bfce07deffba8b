//! `+`, `-`, `*`, `/` and `%`, by the types of their operands.

use ksift_formats::{Number, Value};

use super::{Evaluator, Item, Outcome, VALUE_COST, decimal};
use crate::kjq::ast::Operator;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn arithmetic(
        &mut self,
        left: &Item<'a>,
        operator: Operator,
        right: &Item<'a>,
    ) -> Outcome<Value<'a>> {
        let (left, right) = match (*left, *right) {
            (Item::Value(left), Item::Value(right)) => (left, right),
            (left, right) => match left.to_milliseconds().zip(right.to_milliseconds()) {
                Some((left, right)) => (Value::Number(left), Value::Number(right)),
                None => return Ok(Value::Null),
            },
        };
        Ok(match (left, operator, right) {
            (Value::Number(left), _, Value::Number(right)) => {
                let result = decimal::apply(left, operator, right, self.arena)?;
                if let Some(Number::Digits(digits)) = result {
                    self.spend(VALUE_COST * digits.len())?;
                }
                result.map_or(Value::Null, Value::Number)
            }
            (Value::Text(left), Operator::Add, Value::Text(right)) => {
                self.spend(left.len() + right.len())?;
                self.text(&[left, right].concat())
            }
            (Value::Array(left), Operator::Add, Value::Array(right)) => {
                self.spend(VALUE_COST * (left.len() + right.len()))?;
                self.array_of(left.iter().chain(right).copied())
            }
            (Value::Object(left), Operator::Add, Value::Object(right)) => {
                self.spend(VALUE_COST * (left.len() + right.len()))?;
                Value::object(left.iter().chain(right).copied(), self.arena)
            }
            (Value::Array(left), Operator::Subtract, Value::Array(right)) => {
                self.spend(left.len().saturating_mul(right.len()))?;
                self.array_of(left.iter().filter(|item| !right.contains(item)).copied())
            }
            _ => Value::Null,
        })
    }
}
