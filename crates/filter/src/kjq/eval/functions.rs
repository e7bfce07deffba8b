//! Functions of values. Those that rearrange an array are in `collections`.

use bigdecimal::RoundingMode;
use bumpalo::collections::Vec as ArenaVec;
use ksift_formats::{Number, Value, parse_json};
use uuid::Uuid;

use super::{Evaluator, Item, Outcome, VALUE_COST, decimal, time};
use crate::kjq::ast::{Binary, Comparison, Unary};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn unary(&mut self, function: Unary, item: &Item<'a>) -> Outcome<Item<'a>> {
        let value = match (function, *item) {
            (Unary::FromDate, _) => return Ok(item.to_instant().map_or(Item::NULL, Item::Instant)),
            (_, Item::Value(value)) => value,
            (Unary::Type, Item::Instant(_)) => return Ok(Value::Text("instant").into()),
            (Unary::ToLong | Unary::ToDouble, Item::Instant(instant)) => {
                Value::Number(time::milliseconds(instant))
            }
            (Unary::ToString | Unary::Values, Item::Instant(_)) => item.to_value(self.arena),
            (_, Item::Instant(_)) => return Ok(Item::NULL),
        };
        Ok(Item::Value(match (function, value) {
            (Unary::Type, _) => Value::Text(type_name(&value)),
            (Unary::Length, Value::Number(number)) => self.of_number(Unary::Abs, number)?,
            (Unary::Length, _) => {
                length(&value).map_or(Value::Null, |length| (length as i64).into())
            }
            (Unary::IsEmpty, _) => {
                length(&value).map_or(Value::Null, |length| Value::Bool(length == 0))
            }
            (Unary::Values, Value::Object(members)) => {
                self.array_of(members.iter().map(|&(_, member)| member))
            }
            (Unary::Values, _) | (Unary::ToString, Value::Text(_)) => value,
            (_, Value::Bytes(_)) => Value::Null,
            (Unary::ToString, _) => self.text(&value.to_string()),
            (Unary::Keys, Value::Object(members)) => {
                let mut names =
                    ArenaVec::from_iter_in(members.iter().map(|&(name, _)| name), self.arena);
                names.sort_unstable();
                self.array_of(names.into_iter().map(Value::Text))
            }
            (Unary::Add, Value::Object(members)) => {
                self.sum(members.iter().map(|&(_, member)| member))?
            }
            (_, Value::Number(number)) => self.of_number(function, number)?,
            (_, Value::Text(text)) => self.of_text(function, text)?,
            (_, Value::Array(items)) => self.of_array(function, items)?,
            _ => Value::Null,
        }))
    }

    fn of_number(&mut self, function: Unary, number: Number<'a>) -> Outcome<Value<'a>> {
        Ok(Value::Number(match function {
            Unary::ToDouble => number,
            Unary::ToLong => decimal::round(number, RoundingMode::Down, self.arena)?,
            Unary::Floor => decimal::round(number, RoundingMode::Floor, self.arena)?,
            Unary::Ceil => decimal::round(number, RoundingMode::Ceiling, self.arena)?,
            Unary::Abs => decimal::abs(number, self.arena),
            _ => return Ok(Value::Null),
        }))
    }

    fn of_text(&mut self, function: Unary, text: &'a str) -> Outcome<Value<'a>> {
        self.spend(text.len())?;
        Ok(match function {
            Unary::ToLong | Unary::ToDouble => match decimal::parse(text, self.arena) {
                Some(number) => self.of_number(function, number)?,
                None => Value::Null,
            },
            Unary::ToUuid => Uuid::try_parse(text).map_or(Value::Null, |uuid| {
                self.text(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
            }),
            Unary::ParseJson => parse_json(text, self.arena).unwrap_or(Value::Null),
            Unary::UpperCase => self.text(&text.to_uppercase()),
            Unary::LowerCase => self.text(&text.to_lowercase()),
            Unary::AsciiUpperCase => self.text(&text.to_ascii_uppercase()),
            Unary::AsciiLowerCase => self.text(&text.to_ascii_lowercase()),
            Unary::Trim => Value::Text(text.trim()),
            Unary::Reverse => self.text(&text.chars().rev().collect::<String>()),
            _ => Value::Null,
        })
    }

    pub(super) fn binary(
        &mut self,
        function: Binary,
        item: &Item<'a>,
        argument: &Item<'a>,
    ) -> Outcome<Value<'a>> {
        if let (Binary::Within, Item::Value(Value::Array(members))) = (function, argument) {
            self.spend(VALUE_COST * members.len())?;
            return Ok(Value::Bool(
                members.iter().any(|&member| item.compares(Comparison::Equal, &member.into())),
            ));
        }
        let (&Item::Value(value), &Item::Value(argument)) = (item, argument) else {
            return Ok(Value::Null);
        };
        let alike = type_name(&value) == type_name(&argument);
        Ok(Value::Bool(match (function, value, argument) {
            (Binary::StartsWith, Value::Text(text), Value::Text(start)) => text.starts_with(start),
            (Binary::EndsWith, Value::Text(text), Value::Text(end)) => text.ends_with(end),
            (Binary::Contains, ..) if alike => self.contains(&value, &argument)?,
            (Binary::Inside, ..) if alike => self.contains(&argument, &value)?,
            (Binary::Has, Value::Object(members), Value::Text(name)) => {
                members.iter().any(|(known, _)| *known == name)
            }
            (Binary::Has, Value::Array(items), Value::Number(index)) => {
                index.to_i64().is_some_and(|index| (0..items.len() as i64).contains(&index))
            }
            (Binary::Split, Value::Text(text), Value::Text(separator)) => {
                return self.split(text, separator);
            }
            (Binary::Join, Value::Array(items), Value::Text(separator)) => {
                return self.join(items, separator);
            }
            _ => return Ok(Value::Null),
        }))
    }

    pub(super) fn text(&self, text: &str) -> Value<'a> {
        Value::Text(self.arena.alloc_str(text))
    }

    pub(super) fn array_of(&self, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::Array(ArenaVec::from_iter_in(items, self.arena).into_bump_slice())
    }
}

pub fn type_name(value: &Value<'_>) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Bytes(_) => "bytes",
    }
}

fn length(value: &Value<'_>) -> Option<usize> {
    match value {
        Value::Null => Some(0),
        Value::Text(text) => Some(text.chars().count()),
        Value::Array(items) => Some(items.len()),
        Value::Object(members) => Some(members.len()),
        Value::Bytes(bytes) => Some(bytes.len()),
        Value::Bool(_) | Value::Number(_) => None,
    }
}
