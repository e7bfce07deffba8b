//! The ways in which a payload names its schema.

use std::fmt;

use uuid::{Uuid, Variant};

use crate::{Part, Record, SchemaId};

/// Registries count up from 1, or from 100,001 in Confluent Cloud. An id above this is possible,
/// but four arbitrary bytes are the likelier explanation.
const USUAL_IDS: std::ops::Range<u32> = 1..1 << 24;

/// Confluent's zero and id.
pub(crate) const PREFIX_BYTES: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<'a> {
    pub origin: Origin,
    /// The payload after any prefix.
    pub body: &'a [u8],
    /// Protobuf's message indexes, when a header carries them instead of the body.
    pub indexes: Option<&'a [u8]>,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Confluent(SchemaId),
    Apicurio,
    Glue { version: Uuid, is_compressed: bool },
}

/// What else a payload that seems to have Confluent's prefix could well be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    None,
    /// It has the shape of an int64 or a binary UUID, which may begin with zeros.
    Scalar,
    /// Its id is so large that it may be any binary data.
    UnusualId,
    /// A local schema reads all of it, the prefix too, as an unframed payload.
    Bare,
}

impl<'a> Frame<'a> {
    /// The frame of `part`, whose bytes are `payload`.
    #[inline(always)]
    pub fn find(record: &Record<'a>, part: Part, payload: &'a [u8]) -> Option<Self> {
        if !record.headers.is_empty()
            && let Some(frame) = Self::in_headers(record, part, payload)
        {
            return Some(frame);
        }
        Self::in_prefix(part, payload)
    }

    #[inline]
    pub fn in_headers(record: &Record<'a>, part: Part, body: &'a [u8]) -> Option<Self> {
        record.headers.iter().rev().find_map(|header| {
            let (origin, indexes) = match schema_header(header.name)? {
                (of, _) if of != part => return None,
                (_, Vendor::Confluent) => {
                    let (id, indexes) = confluent_header(header.value?)?;
                    (Origin::Confluent(id), Some(indexes))
                }
                (_, Vendor::Apicurio) => (Origin::Apicurio, None),
            };
            Some(Self { origin, body, indexes, doubt: Doubt::None })
        })
    }

    #[inline(always)]
    pub fn in_prefix(part: Part, payload: &'a [u8]) -> Option<Self> {
        let sure = |origin, body| Some(Self { origin, body, indexes: None, doubt: Doubt::None });
        match *payload {
            [0, 0, 0, 0, 0, 0, a, b, c, ref body @ ..]
                if part == Part::Value && !body.is_empty() =>
            {
                sure(Origin::Apicurio, body).filter(|_| a | b | c != 0)
            }
            [0, 0, 0, 0, 0, ..] => None,
            [0, a @ ..0x80, b, c, d, ref body @ ..] => {
                let id = u32::from_be_bytes([a, b, c, d]);
                let doubt = match payload.len() {
                    _ if !USUAL_IDS.contains(&id) => Doubt::UnusualId,
                    8 => Doubt::Scalar,
                    16 if part == Part::Key && uuid_in(payload).is_some() => Doubt::Scalar,
                    _ => Doubt::None,
                };
                Some(Self {
                    origin: Origin::Confluent(SchemaId::Id(id)),
                    body,
                    indexes: None,
                    doubt,
                })
            }
            [3, compression @ (0 | 5), ref rest @ ..] => {
                let (version, body) = rest.split_at_checked(16)?;
                sure(
                    Origin::Glue { version: uuid_in(version)?, is_compressed: compression == 5 },
                    body,
                )
            }
            _ => None,
        }
    }

    #[inline]
    pub fn schema_id(&self) -> Option<SchemaId> {
        match self.origin {
            Origin::Confluent(id) => Some(id),
            Origin::Apicurio | Origin::Glue { .. } => None,
        }
    }
}

enum Vendor {
    Confluent,
    Apicurio,
}

/// The part whose schema a header called `name` gives.
fn schema_header(name: &[u8]) -> Option<(Part, Vendor)> {
    Some(match name {
        b"__key_schema_id" => (Part::Key, Vendor::Confluent),
        b"__value_schema_id" => (Part::Value, Vendor::Confluent),
        b"apicurio.key.globalId" | b"apicurio.key.contentId" => (Part::Key, Vendor::Apicurio),
        b"apicurio.value.globalId" | b"apicurio.value.contentId" => (Part::Value, Vendor::Apicurio),
        _ => return None,
    })
}

/// Whether a header called `name` may give the schema of a payload that has no prefix. Nothing can
/// be told from the payloads alone in a record that has one.
#[inline(always)]
pub fn names_schema(name: &[u8]) -> bool {
    name.len() >= "__key_schema_id".len() && schema_header(name).is_some()
}

/// Confluent's prefix for `id`, which is also how a header's value starts.
pub(crate) fn prefix(id: SchemaId) -> Vec<u8> {
    match id {
        SchemaId::Id(id) => [&[0][..], &id.to_be_bytes()].concat(),
        SchemaId::Guid(guid) => [&[1][..], guid.as_bytes()].concat(),
    }
}

/// The id or GUID in a header, and the message indexes after it.
pub(crate) fn confluent_header(value: &[u8]) -> Option<(SchemaId, &[u8])> {
    match value.split_first()? {
        (0, rest) => {
            rest.split_first_chunk().map(|(id, r)| (SchemaId::Id(u32::from_be_bytes(*id)), r))
        }
        (1, rest) => {
            rest.split_first_chunk().map(|(id, r)| (SchemaId::Guid(Uuid::from_bytes(*id)), r))
        }
        _ => None,
    }
}

fn uuid_in(bytes: &[u8]) -> Option<Uuid> {
    let uuid = Uuid::from_slice(bytes).ok()?;
    (uuid.get_variant() == Variant::RFC4122 && (1..=8).contains(&uuid.get_version_num()))
        .then_some(uuid)
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Confluent(id) => write!(f, "Schema Registry framing (schema {id})"),
            Self::Apicurio => f.write_str("Apicurio's own framing"),
            Self::Glue { version, is_compressed } => {
                let zlib = if *is_compressed { ", zlib" } else { "" };
                write!(f, "AWS Glue framing (schema version {version}{zlib})")
            }
        }
    }
}
