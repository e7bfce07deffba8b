//! Writes Avro from either notation.

use super::{Avro, Branch, DURATION_PARTS, Field, Meaning, Notation, RecordType, Type};
use crate::cursor::write_zigzag;
use crate::fault::{Fault, deeper};
use crate::value::{Clock, from_base64, unscaled_bytes};
use crate::{Arena, Value, parse_json};

/// Finding the branch of an untagged union takes trials, which nested unions multiply.
const MAX_FAILED_TRIALS: usize = 200_000;

impl Avro {
    /// Both notations are accepted. `notation` settles only what could be either.
    pub fn write(&self, value: Value<'_>, notation: Notation) -> Result<Vec<u8>, Fault> {
        let mut writer = Writer { records: &self.records, notation, out: Vec::new(), failed: 0 };
        writer.write(&self.root, value, 0)?;
        Ok(writer.out)
    }
}

struct Writer<'s> {
    records: &'s [RecordType],
    notation: Notation,
    out: Vec<u8>,
    failed: usize,
}

impl Writer<'_> {
    fn write(&mut self, kind: &Type, value: Value<'_>, depth: usize) -> Result<(), Fault> {
        match kind {
            Type::Null if value == Value::Null => {}
            Type::Null => return Err(Fault::expected("null", &value)),
            Type::Boolean => self.out.push(value.to_bool()?.into()),
            Type::Int(clock) => self.long(count::<i32>(value, *clock, "a 32-bit integer")?.into()),
            Type::Long(clock) => self.long(count(value, *clock, "a 64-bit integer")?),
            Type::Float => self.out.extend(value.to_float::<f32>()?.to_le_bytes()),
            Type::Double => self.out.extend(value.to_float::<f64>()?.to_le_bytes()),
            Type::String { uuid } => {
                if *uuid {
                    value.to_uuid()?;
                }
                self.sized(value.to_text("text")?.as_bytes());
            }
            Type::Bytes { size, meaning } => self.bytes(value, *size, *meaning)?,
            Type::Enum(symbols) => {
                let index = symbols.iter().position(|symbol| Value::Text(&symbol.text) == value);
                let index = index.ok_or_else(|| one_of(symbols.iter().map(|s| &*s.text), value))?;
                self.long(index as i64);
            }
            Type::Array(item) => {
                let depth = deeper(depth)?;
                self.block(value.to_array()?, |writer, index, value| {
                    writer.write(item, *value, depth).map_err(|fault| fault.in_element(index))
                })?;
            }
            Type::Map(item) => {
                let depth = deeper(depth)?;
                self.block(value.to_object()?, |writer, _, (key, value)| {
                    writer.sized(key.as_bytes());
                    writer.write(item, *value, depth).map_err(|fault| fault.in_field(key))
                })?;
            }
            Type::Union(branches) => self.union(branches, value, deeper(depth)?)?,
            Type::Record(index) => {
                self.record(&self.records[*index].fields, value.to_object()?, deeper(depth)?)?;
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        fields: &[Field],
        members: &[(&str, Value<'_>)],
        depth: usize,
    ) -> Result<(), Fault> {
        let names = || fields.iter().map(|field| &*field.name.text);
        if let Some((stray, _)) = members.iter().find(|(key, _)| names().all(|name| name != *key)) {
            return Err(crate::schema::no_such_field(stray, names()));
        }
        for field in fields {
            let name = &*field.name.text;
            match members.iter().find(|(key, _)| *key == name) {
                Some((_, value)) => self.write(&field.kind, *value, depth),
                None => self.absent(field, depth),
            }
            .map_err(|fault| fault.in_field(name))?;
        }
        Ok(())
    }

    /// Writes the field's default, which is always in the strict notation, or else null.
    fn absent(&mut self, field: &Field, depth: usize) -> Result<(), Fault> {
        let arena = Arena::new();
        let default = parse_json(field.default.as_deref().unwrap_or("null"), &arena);
        let notation = std::mem::replace(&mut self.notation, Notation::Strict);
        let written = self.write(&field.kind, default.map_err(Fault::new)?, depth);
        self.notation = notation;
        written.map_err(|fault| match field.default {
            Some(_) => Fault::new(format_args!("missing, and its default is unusable: {fault}")),
            None => Fault::new("missing, and the schema gives no default"),
        })
    }

    fn union(&mut self, branches: &[Branch], value: Value<'_>, depth: usize) -> Result<(), Fault> {
        let mut trials = Vec::from_iter((0..branches.len()).map(|index| (index, value)));
        trials.sort_by_key(|(index, _)| reluctance(&branches[*index].kind, value));
        if let Value::Object([(tag, inner)]) = value {
            let tagged = branches.iter().position(|branch| {
                *branch.tag.text == **tag || branch.tag.text.rsplit('.').next() == Some(tag)
            });
            let place = if self.notation == Notation::Strict { 0 } else { trials.len() };
            trials.splice(place..place, tagged.map(|index| (index, *inner)));
        }
        let start = self.out.len();
        let mut faults = Vec::new();
        for (index, value) in trials {
            let kind = &branches[index].kind;
            if matches!(kind, Type::Null) && value != Value::Null {
                continue;
            }
            if self.failed > MAX_FAILED_TRIALS {
                return Err(Fault::new(
                    "too many branches fit in part; tag them, as in avro-strict",
                ));
            }
            self.long(index as i64);
            let Err(fault) = self.write(kind, value, depth) else { return Ok(()) };
            self.failed += usize::from(fault.depth() > 0);
            self.out.truncate(start);
            faults.push(fault);
        }
        // The branch that got furthest is most likely the one that was meant.
        let only = faults.len() == 1;
        let furthest = faults.into_iter().max_by_key(Fault::depth);
        Err((furthest.filter(|fault| only || fault.depth() > 0))
            .unwrap_or_else(|| one_of(branches.iter().map(|branch| &*branch.tag.text), value)))
    }

    fn bytes(
        &mut self,
        value: Value<'_>,
        size: Option<u32>,
        meaning: Meaning,
    ) -> Result<(), Fault> {
        let bytes = match value {
            Value::Text(text) if self.is_latin1(text, size, meaning) => {
                let bytes: Result<_, _> = text.chars().map(u8::try_from).collect();
                bytes.map_err(|_| Fault::expected("bytes, as characters up to U+00FF", &value))?
            }
            _ => readable_bytes(value, size, meaning)?,
        };
        match size {
            None => self.sized(&bytes),
            Some(size) if size as usize == bytes.len() => self.out.extend(bytes),
            Some(size) => return Err(Fault::expected(format_args!("{size} bytes"), &value)),
        }
        Ok(())
    }

    /// Whether `text` spells bytes as the specification does, a character for each. In the plain
    /// notation that takes a character which no base64, number or UUID could hold by mistake.
    fn is_latin1(&self, text: &str, size: Option<u32>, meaning: Meaning) -> bool {
        match self.notation {
            Notation::Strict => {
                meaning != Meaning::Uuid || Some(text.chars().count() as u32) == size
            }
            Notation::Plain => text.chars().any(|c| !(' '..='~').contains(&c)),
        }
    }

    fn block<T>(
        &mut self,
        items: &[T],
        mut write: impl FnMut(&mut Self, usize, &T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if !items.is_empty() {
            self.long(items.len() as i64);
        }
        items.iter().enumerate().try_for_each(|(index, item)| write(self, index, item))?;
        self.long(0);
        Ok(())
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.long(bytes.len() as i64);
        self.out.extend_from_slice(bytes);
    }

    fn long(&mut self, long: i64) {
        write_zigzag(long, &mut self.out);
    }
}

/// Orders a union's branches so that those which would change how `value` reads are tried last.
fn reluctance(kind: &Type, value: Value<'_>) -> u8 {
    let Value::Number(number) = value else {
        return u8::from(matches!(kind, Type::Bytes { .. } | Type::Float | Type::Double));
    };
    match kind {
        Type::Int(None) | Type::Long(None) if number.is_integer() => 0,
        Type::Double if number.fits_double() => 1,
        Type::Float if value.to_float::<f32>().is_ok_and(|float| Value::from(float) == value) => 2,
        Type::Int(None) | Type::Long(None) | Type::Bytes { .. } => 3,
        Type::Double => 4,
        _ => 5,
    }
}

fn count<T: TryFrom<i128>>(value: Value<'_>, clock: Option<Clock>, what: &str) -> Result<T, Fault> {
    match (value, clock) {
        (Value::Text(text), Some(clock)) => T::try_from(clock.count(text)?)
            .map_err(|_| Fault::new(format_args!("{text} is out of the field's range"))),
        _ => value.to_whole(what),
    }
}

fn readable_bytes(value: Value<'_>, size: Option<u32>, meaning: Meaning) -> Result<Vec<u8>, Fault> {
    match meaning {
        Meaning::Opaque => from_base64(value.to_text("base64")?),
        Meaning::Uuid => Ok(value.to_uuid()?.into()),
        Meaning::Duration => DURATION_PARTS.iter().try_fold(Vec::new(), |mut bytes, part| {
            let count = value.get(part).to_whole::<u32>("a count");
            bytes.extend(count.map_err(|fault| fault.in_field(part))?.to_le_bytes());
            Ok(bytes)
        }),
        Meaning::Decimal { precision, scale } => {
            let unscaled = match value.unquoted() {
                Value::Number(number) => unscaled_bytes(number, scale.into(), precision.into()),
                _ => None,
            };
            let what =
                format_args!("a number of at most {precision} digits, {scale} after the point");
            let mut bytes = unscaled.ok_or_else(|| Fault::expected(what, &value))?;
            let sign = if bytes[0] >= 0x80 { 0xff } else { 0 };
            let padding = (size.unwrap_or(0) as usize).saturating_sub(bytes.len());
            bytes.splice(..0, std::iter::repeat_n(sign, padding.min(u16::MAX.into())));
            Ok(bytes)
        }
    }
}

fn one_of<'n>(names: impl Iterator<Item = &'n str>, found: Value<'_>) -> Fault {
    Fault::expected(format_args!("one of {}", crate::schema::listed(names)), &found)
}
