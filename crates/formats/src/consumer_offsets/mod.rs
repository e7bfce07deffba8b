//! The records of `__consumer_offsets`. A key opens with the record's type, and its value with a
//! version.

mod layout;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bumpalo::collections::Vec as ArenaVec;

use crate::cursor::{Cursor, utf8};
use crate::fault::Fault;
use crate::reading::{Content, Reading, invalid};
use crate::{Arena, Format, Part, Record, Value};
use layout::{Field, Kind};

pub(crate) const TOPIC: &str = "__consumer_offsets";

pub(crate) fn read<'a>(
    record: &Record<'a>,
    part: Part,
    payload: &'a [u8],
    arena: &'a Arena,
) -> Reading<'a> {
    match content(record.key.unwrap_or_default(), part, payload, arena) {
        Ok(content) => Reading::of(&Format::ConsumerOffsets, content),
        Err(fault) => Reading::failed(invalid(&Format::ConsumerOffsets, fault)),
    }
}

fn content<'a>(
    key: &[u8],
    part: Part,
    payload: &'a [u8],
    arena: &'a Arena,
) -> Result<Content<'a>, Fault> {
    let record_type = i16::from_be_bytes(Cursor(key).array()?);
    let layout =
        layout::of(record_type).ok_or_else(|| Fault::new("the key's record type is unknown"))?;
    let mut input = Cursor(payload);
    let version = i16::from_be_bytes(input.array()?);
    let mut reader = Reader { input, version: 0, is_flexible: false, of_consumers: false, arena };
    let value = match (part, layout.value) {
        (Part::Key, _) => reader.fields(layout.key, Some(("type", Value::Text(layout.name))))?,
        (_, None) => return Ok(Content::Binary),
        _ if !(0..=layout.flexible_from).contains(&version) => {
            return Err(Fault::new(format_args!(
                "version {version} of {} is unknown",
                layout.name
            )));
        }
        (_, Some(fields)) => {
            (reader.version, reader.is_flexible) = (version, version == layout.flexible_from);
            reader.fields(fields, None)?
        }
    };
    reader.input.finish().map(|()| Content::Value(value))
}

struct Reader<'a> {
    input: Cursor<'a>,
    version: i16,
    is_flexible: bool,
    of_consumers: bool,
    arena: &'a Arena,
}

impl<'a> Reader<'a> {
    fn fields(
        &mut self,
        fields: &[Field],
        first: Option<(&'a str, Value<'a>)>,
    ) -> Result<Value<'a>, Fault> {
        let mut members = ArenaVec::from_iter_in(first, self.arena);
        for Field(name, kind, versions) in fields {
            if versions.contains(&self.version) {
                let value = self.value(kind).map_err(|fault| fault.in_field(name))?;
                self.of_consumers |=
                    *name == layout::PROTOCOL_TYPE && value == Value::Text("consumer");
                members.push((name, value));
            }
        }
        let tagged_fields = if self.is_flexible { self.input.varint()? } else { 0 };
        for _ in 0..tagged_fields {
            let (_tag, size) = (self.input.varint()?, self.input.varint()?);
            self.input.take(size)?;
        }
        Ok(Value::from_members(members))
    }

    fn value(&mut self, kind: &Kind) -> Result<Value<'a>, Fault> {
        let length = match kind {
            Kind::Int8 => return Ok(i64::from(i8::from_be_bytes(self.input.array()?)).into()),
            Kind::Int32 => return Ok(i64::from(i32::from_be_bytes(self.input.array()?)).into()),
            Kind::Int64 => return Ok(i64::from_be_bytes(self.input.array()?).into()),
            Kind::Struct(fields) => return self.fields(fields, None),
            Kind::TopicId => Some(16),
            _ if self.is_flexible => self.input.varint()?.checked_sub(1),
            Kind::Text => u64::try_from(i16::from_be_bytes(self.input.array()?)).ok(),
            _ => u64::try_from(i32::from_be_bytes(self.input.array()?)).ok(),
        };
        let Some(length) = length else { return Ok(Value::Null) };
        if let Kind::List(item) = kind {
            let mut items = ArenaVec::new_in(self.arena);
            (0..length).try_for_each(|_| self.value(item).map(|value| items.push(value)))?;
            return Ok(Value::Array(items.into_bump_slice()));
        }
        let bytes = self.input.take(length)?;
        Ok(match kind {
            // Kafka's tools spell a topic's id this way.
            Kind::TopicId => {
                Value::Text(self.arena.alloc_str(&BASE64_URL_SAFE_NO_PAD.encode(bytes)))
            }
            Kind::ConsumerProtocol(inner) => {
                let input =
                    Cursor(bytes.get(2..).filter(|_| self.of_consumers).unwrap_or_default());
                let mut embedded = Reader { input, is_flexible: false, ..*self };
                embedded.value(inner).unwrap_or_else(|_| Value::base64(bytes, self.arena))
            }
            _ => Value::Text(utf8(bytes)?),
        })
    }
}
