//! The second pass over a message: shows the fields that the first pass noted.

use std::ops::Range;

use super::scan::{Occurrence, Stack};
use super::wire::Raw;
use super::{Field, Kind, Message, Protobuf, Shape};
use crate::cursor::{from_zigzag, utf8};
use crate::fault::{Fault, deeper};
use crate::sink::Sink;
use crate::{Arena, Fields, Value};

impl Protobuf {
    pub fn read<'a>(
        &self,
        message: usize,
        bytes: &'a [u8],
        fields: &Fields,
        sink: &mut impl Sink<'a>,
    ) -> Result<(), Fault> {
        self.limit_defaults(message, bytes)?;
        let mut stack = Stack::with_capacity_in(32, sink.arena());
        stack.push(Occurrence { place: 0, raw: Raw { bits: 0, bytes } });
        Reader { schema: self, stack, sink }.message(message, 0..1, fields, 0)
    }
}

/// Ranges are places in `stack`. Every stacked message must be either read or checked, so that a
/// lazy reading fails exactly when a whole one does.
pub(super) struct Reader<'a, 's, S> {
    pub schema: &'s Protobuf,
    pub stack: Stack<'a>,
    pub sink: &'s mut S,
}

impl<'a, S: Sink<'a>> Reader<'a, '_, S> {
    pub fn message(
        &mut self,
        message: usize,
        parts: Range<usize>,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        let (message, depth) = (&self.schema.messages[message], deeper(depth)?);
        let needed = if message.known.is_some() { &Fields::ALL } else { fields };
        let found = self.schema.scan(message, parts, needed, depth, &mut self.stack)?;
        if !self.known(message, found.clone(), fields, depth)? {
            let open = self.sink.open_object();
            self.members(message, found.clone(), fields, depth)?;
            self.sink.close_object(open);
        }
        self.stack.truncate(found.start);
        Ok(())
    }

    pub fn members(
        &mut self,
        message: &Message,
        mut found: Range<usize>,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        for (place, field) in message.fields.iter().enumerate() {
            let values = self.next_values(place, &mut found);
            let is_unset = values.is_empty() && !field.shape.has_default();
            match fields.member(field.name.text.as_bytes()) {
                Some(wanted) if !is_unset => {
                    self.sink.name(&field.name);
                    self.field(field, values, wanted, depth)
                }
                _ => self.check(field, values, depth),
            }
            .map_err(|fault| fault.in_field(&field.name.text))?;
        }
        Ok(())
    }

    /// Takes the values of the field at `place` off the front of `found`.
    #[inline(always)]
    pub fn next_values(&self, place: usize, found: &mut Range<usize>) -> Range<usize> {
        let start = found.start;
        while found.start < found.end && self.stack[found.start].place == place {
            found.start += 1;
        }
        start..found.start
    }

    #[inline(always)]
    pub fn last(&self, mut values: Range<usize>) -> Raw<'a> {
        values.next_back().map_or(Raw::default(), |last| self.stack[last].raw)
    }

    #[inline(always)]
    fn check(&self, field: &Field, mut values: Range<usize>, depth: usize) -> Result<(), Fault> {
        values.try_for_each(|at| self.schema.check_field(field, self.stack[at].raw, depth))
    }

    #[inline]
    pub fn field(
        &mut self,
        field: &Field,
        values: Range<usize>,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        match (field.shape, field.kind) {
            (Shape::Map, Kind::Message(entry)) => {
                let open = self.sink.open_object();
                for at in values {
                    self.entry(&self.schema.messages[entry], at, fields, deeper(depth)?)?;
                }
                self.sink.close_object(open);
            }
            (Shape::Repeated | Shape::Packed, kind) => {
                let open = self.sink.open_array();
                for (index, at) in values.enumerate() {
                    match fields.element() {
                        Some(wanted) => self.single(kind, at..at + 1, wanted, depth),
                        None => self.check(field, at..at + 1, depth),
                    }
                    .map_err(|fault| fault.in_element(index))?;
                }
                self.sink.close_array(open);
            }
            (_, kind) => self.single(kind, values, fields, depth)?,
        }
        Ok(())
    }

    fn entry(
        &mut self,
        entry: &Message,
        at: usize,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        let [key, value] = &entry.fields[..] else {
            return Err(Fault::new("the schema's map entry is not a key and a value"));
        };
        let mut found =
            self.schema.scan(entry, at..at + 1, &Fields::ALL, depth, &mut self.stack)?;
        let start = found.start;
        let raw = self.last(self.next_values(0, &mut found));
        let name = match key.kind {
            Kind::String => utf8(raw.bytes)?,
            kind => scalar(kind, raw, self.sink.arena()).to_name(self.sink.arena())?,
        };
        match fields.member(name.as_bytes()).inspect(|_| self.sink.key(name)) {
            Some(wanted) => self.single(value.kind, found, wanted, depth)?,
            None => self.check(value, found, depth)?,
        }
        self.stack.truncate(start);
        Ok(())
    }

    /// Several values of a message are merged. Of anything else, the last counts.
    #[inline(always)]
    fn single(
        &mut self,
        kind: Kind,
        values: Range<usize>,
        fields: &Fields,
        depth: usize,
    ) -> Result<(), Fault> {
        let raw = self.last(values.clone());
        match kind {
            Kind::String => self.sink.utf8(raw.bytes),
            // A map's absent value has no bytes to check, so it may not fail for its depth.
            Kind::Message(message) if values.is_empty() => {
                self.message(message, values, fields, 0)?
            }
            Kind::Message(message) => self.message(message, values, fields, depth)?,
            Kind::Enum(symbols) => {
                let number = raw.bits as i32;
                match self.schema.enums[symbols].iter().find(|(known, _)| *known == number) {
                    Some((_, symbol)) => self.sink.symbol(symbol),
                    None => self.sink.value(i64::from(number).into()),
                }
            }
            _ => self.sink.value(scalar(kind, raw, self.sink.arena())),
        }
        Ok(())
    }
}

#[inline(always)]
fn scalar<'a>(kind: Kind, Raw { bits, bytes }: Raw<'_>, arena: &'a Arena) -> Value<'a> {
    match kind {
        Kind::Bool => Value::Bool(bits != 0),
        Kind::Float => f32::from_bits(bits as u32).into(),
        Kind::Double => f64::from_bits(bits).into(),
        Kind::Int32 | Kind::Enum(_) => i64::from(bits as i32).into(),
        Kind::Int64 => (bits as i64).into(),
        Kind::Uint32 => i64::from(bits as u32).into(),
        Kind::Uint64 => Value::whole(bits, arena),
        Kind::Sint32 => from_zigzag((bits as u32).into()).into(),
        Kind::Sint64 => from_zigzag(bits).into(),
        Kind::Bytes | Kind::String | Kind::Message(_) => Value::base64(bytes, arena),
        Kind::Null => Value::Null,
    }
}
