//! Avro's binary encoding.
//!
//! [`Avro`] is a schema compiled into plain tables. The reader walks them, skipping what is not
//! wanted. The schema parser is ksift's own because registries hold schemas that stricter libraries
//! refuse, such as those with a default that does not fit its field.

mod example;
mod parse;
mod read;
mod words;
mod write;

use std::sync::Arc;

use crate::sink::Name;
use crate::value::Clock;

#[derive(Debug)]
pub(crate) struct Avro {
    root: Type,
    /// Kept apart from the types that use them, since a record may contain itself.
    records: Vec<RecordType>,
}

/// How Avro data is spelled as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Unions without tags, logical types readable, bytes as base64.
    Plain,
    /// The specification's JSON encoding.
    Strict,
}

#[derive(Clone, Debug)]
#[repr(u8)]
enum Type {
    Null,
    Boolean,
    Int(Option<Clock>),
    Long(Option<Clock>),
    Float,
    Double,
    String {
        uuid: bool,
    },
    /// `fixed` when it has a size.
    Bytes {
        size: Option<u32>,
        meaning: Meaning,
    },
    Enum(Arc<[Name]>),
    Array(Box<Type>),
    Map(Box<Type>),
    Union(Box<[Branch]>),
    Record(usize),
}

/// The logical type of `bytes` or `fixed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Opaque,
    Decimal { precision: u16, scale: u16 },
    Uuid,
    Duration,
}

/// The three little-endian counts of a duration.
const DURATION_PARTS: [&str; 3] = ["months", "days", "milliseconds"];

#[derive(Clone, Debug)]
struct Branch {
    /// The type's full name, which tags it in the strict notation.
    tag: Name,
    kind: Type,
}

#[derive(Debug, Default)]
struct RecordType {
    fields: Vec<Field>,
}

#[derive(Debug)]
struct Field {
    name: Name,
    kind: Type,
    /// As JSON. Only writing looks at it, so a wrong default does not stop reading.
    default: Option<String>,
}

impl Avro {
    /// Confluent's serializers send a top-level `bytes` without its length.
    pub fn is_bare_bytes(&self) -> bool {
        matches!(self.root, Type::Bytes { size: None, meaning: Meaning::Opaque })
    }
}
