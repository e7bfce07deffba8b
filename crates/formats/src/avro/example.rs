//! A value that fits a schema, to start typing from.

use super::{Avro, DURATION_PARTS, Meaning, Notation, Type};
use crate::example::{DATE, FRACTION, INSTANT, Trail, UUID, array};
use crate::value::Clock;
use crate::{Arena, Value};

const MAX_FIXED_BYTES: u32 = 1 << 16;

impl Avro {
    pub fn example<'a>(&'a self, notation: Notation, arena: &'a Arena) -> Option<Value<'a>> {
        Example { avro: self, notation, arena }.of(&self.root, "text", &mut Trail::default())
    }
}

struct Example<'a> {
    avro: &'a Avro,
    notation: Notation,
    arena: &'a Arena,
}

impl<'a> Example<'a> {
    /// A text is the `name` of its field.
    fn of(&self, kind: &'a Type, name: &'a str, trail: &mut Trail<usize>) -> Option<Value<'a>> {
        let (arena, is_strict) = (self.arena, self.notation == Notation::Strict);
        Some(match kind {
            Type::Null => Value::Null,
            Type::Boolean => Value::Bool(true),
            Type::Int(Some(clock)) | Type::Long(Some(clock)) if !is_strict => {
                Value::Text(match clock {
                    Clock::Date => DATE,
                    Clock::TimeOfDay(_) => "09:30:00",
                    Clock::Instant(_) => INSTANT,
                    Clock::Local(_) => INSTANT.trim_end_matches('Z'),
                })
            }
            Type::Int(_) | Type::Long(_) => 1_i64.into(),
            Type::Float | Type::Double => FRACTION,
            Type::String { uuid } => Value::Text(if *uuid { UUID } else { name }),
            Type::Bytes { size, meaning } => self.bytes(size.unwrap_or(1), *meaning)?,
            Type::Enum(symbols) => Value::Text(&symbols.first()?.text),
            Type::Array(item) => array(self.of(item, name, trail), arena),
            Type::Map(item) => {
                Value::object(self.of(item, name, trail).map(|item| ("key", item)), arena)
            }
            Type::Union(branches) => {
                let is_null = |kind: &Type| matches!(kind, Type::Null);
                let mut others = branches.iter().filter(|branch| !is_null(&branch.kind));
                let filled = others.find_map(|branch| {
                    let value = self.of(&branch.kind, name, trail)?;
                    let tagged = || Value::object([(&*branch.tag.text, value)], arena);
                    Some(if is_strict { tagged() } else { value })
                });
                let is_nullable = branches.iter().any(|branch| is_null(&branch.kind));
                filled.or(is_nullable.then_some(Value::Null))?
            }
            Type::Record(index) => trail.within(*index, |trail| {
                let members = self.avro.records[*index].fields.iter().map(|field| {
                    Some((&*field.name.text, self.of(&field.kind, &field.name.text, trail)?))
                });
                Some(Value::object(members.collect::<Option<Vec<_>>>()?, arena))
            })?,
        })
    }

    fn bytes(&self, size: u32, meaning: Meaning) -> Option<Value<'a>> {
        let zeros = (size <= MAX_FIXED_BYTES).then(|| "\0".repeat(size as usize))?;
        Some(match meaning {
            _ if self.notation == Notation::Strict => Value::Text(self.arena.alloc_str(&zeros)),
            Meaning::Opaque => Value::base64(zeros.as_bytes(), self.arena),
            Meaning::Decimal { precision, scale } if (1..precision).contains(&scale) => FRACTION,
            Meaning::Decimal { .. } => 0_i64.into(),
            Meaning::Uuid => Value::Text(UUID),
            Meaning::Duration => {
                Value::object(DURATION_PARTS.map(|part| (part, 1_i64.into())), self.arena)
            }
        })
    }
}
