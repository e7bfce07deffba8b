//! Protocol Buffers.
//!
//! `protox` and `prost-reflect` turn schema files into descriptors, which [`Protobuf`] flattens
//! into tables. The reader and the writer are ksift's own: the reader skips what is not wanted, and
//! both keep 64-bit integers as numbers and an `Any` of unknown type as its bytes.

mod built_in;
mod defaults;
mod example;
mod files;
pub(crate) mod raw;
mod read;
mod read_known;
mod scan;
pub(crate) mod source;
mod tables;
mod wire;
mod words;
mod write;
mod write_known;

use std::collections::HashMap;

use crate::cursor::{Cursor, write_zigzag};
use crate::fault::Fault;
use crate::sink::Name;
use wire::WireType;

#[derive(Debug)]
pub(crate) struct Protobuf {
    messages: Vec<Message>,
    enums: Vec<Vec<(i32, Name)>>,
    by_name: HashMap<Box<str>, usize>,
    /// The top-level messages of the schema's own file, in the order declared.
    top_level: Vec<usize>,
    /// The greatest [`Message::defaults`].
    most_defaults: usize,
}

#[derive(Debug)]
struct Message {
    full_name: Box<str>,
    /// In order of number.
    fields: Vec<Field>,
    /// Each low field number's place in `fields`, or a place past their end.
    places: Box<[u8]>,
    oneofs: usize,
    /// How many of its fields are shown even if they were not sent.
    defaults: usize,
    nested: Vec<usize>,
    is_map_entry: bool,
    known: Option<Known>,
}

#[derive(Debug)]
struct Field {
    name: Name,
    json_name: Box<str>,
    number: u32,
    kind: Kind,
    wire_type: WireType,
    shape: Shape,
    oneof: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Bool,
    Float,
    Double,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    String,
    Bytes,
    Enum(usize),
    /// `google.protobuf.NullValue`.
    Null,
    Message(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// A proto3 scalar, whose default is not sent but is shown.
    Implicit,
    Optional,
    Required,
    Repeated,
    Packed,
    Map,
}

/// Message types that have a JSON form of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Known {
    Any,
    Timestamp,
    Duration,
    FieldMask,
    /// Shown as its only field: the scalar wrappers, `Struct` and `ListValue`.
    Wrapper,
    Value,
    /// `confluent.type.Decimal`.
    Decimal,
}

impl Shape {
    #[inline(always)]
    fn has_default(self) -> bool {
        !matches!(self, Self::Optional | Self::Required)
    }
}

impl Message {
    #[inline(always)]
    fn field(&self, number: u32) -> Option<(usize, &Field)> {
        let place = match self.places.get(number as usize) {
            Some(&place) => place.into(),
            None => self.fields.binary_search_by_key(&number, |field| field.number).ok()?,
        };
        Some((place, self.fields.get(place)?))
    }
}

/// Takes the message indexes off the front of a body: a count, then that many.
#[inline]
pub(crate) fn take_indexes<'a>(body: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
    let start = body.0;
    let count =
        u8::try_from(body.zigzag()?).map_err(|_| Fault::new("the message index is damaged"))?;
    (0..count).try_for_each(|_| body.varint().map(drop))?;
    Ok(&start[..start.len() - body.0.len()])
}

impl Protobuf {
    /// The message type called `name`, in full or by its last parts; or else the first declared.
    pub fn message_named(&self, name: Option<&str>) -> Result<usize, Fault> {
        let Some(wanted) = name else {
            let first = self.top_level.first().copied();
            return first.ok_or_else(|| Fault::new("the schema declares no message type"));
        };
        if let Some(message) = self.by_name.get(wanted) {
            return Ok(*message);
        }
        let declared = self.declared();
        let names = Vec::from_iter(declared.iter().map(|(m, _)| &*self.messages[*m].full_name));
        Ok(declared[crate::schema::choose_type(&names, wanted)?].0)
    }

    /// The full names of the types that a record can be written as.
    pub fn message_types(&self) -> Vec<String> {
        self.declared().iter().map(|(m, _)| self.messages[*m].full_name.to_string()).collect()
    }

    pub fn full_name(&self, message: usize) -> &str {
        &self.messages[message].full_name
    }

    /// The message types of the schema's own file, each with its indexes.
    fn declared(&self) -> Vec<(usize, Vec<usize>)> {
        let mut found = Vec::from_iter((0..).zip(&self.top_level).map(|(i, m)| (*m, vec![i])));
        let mut next = 0;
        while let Some((parent, indexes)) = found.get(next).cloned() {
            let nested = (0..).zip(self.without_map_entries(&self.messages[parent].nested));
            found.extend(
                nested.map(|(index, message)| (message, [&indexes[..], &[index]].concat())),
            );
            next += 1;
        }
        found
    }

    fn without_map_entries(&self, messages: &[usize]) -> impl Iterator<Item = usize> {
        messages.iter().copied().filter(|message| !self.messages[*message].is_map_entry)
    }

    /// The type that Confluent's message indexes name.
    #[inline]
    pub fn message_at(&self, indexes: &[u8]) -> Result<usize, Fault> {
        if let ([] | [0], Some(first)) = (indexes, self.top_level.first()) {
            return Ok(*first);
        }
        let mut input = Cursor(indexes);
        let count = input.zigzag()?;
        let unknown = || Fault::new("the message index names no type in the schema");
        let (mut message, mut choices) = (None, &self.top_level);
        for _ in 0..count {
            let index = usize::try_from(input.zigzag()?).map_err(|_| unknown())?;
            // Confluent's Python client counts the hidden types of map entries too. That shows
            // only when the index is otherwise out of range.
            let chosen =
                self.without_map_entries(choices).nth(index).or(choices.get(index).copied());
            let chosen = chosen.ok_or_else(unknown)?;
            (message, choices) = (Some(chosen), &self.messages[chosen].nested);
        }
        message.ok_or_else(unknown)
    }

    pub fn write_indexes(&self, message: usize, out: &mut Vec<u8>) -> Result<(), Fault> {
        let Some((_, indexes)) = self.declared().into_iter().find(|(m, _)| *m == message) else {
            let name = &self.messages[message].full_name;
            return Err(Fault::new(format_args!(
                "{name} is imported, not declared, by the schema"
            )));
        };
        let indexes = if indexes == [0] { &[] } else { &indexes[..] };
        write_zigzag(indexes.len() as i64, out);
        indexes.iter().for_each(|index| write_zigzag(*index as i64, out));
        Ok(())
    }

    /// The type that an `Any` names by the end of its URL.
    fn message_at_url(&self, url: &str) -> Option<usize> {
        self.by_name.get(url.rsplit('/').next()?).copied()
    }
}
