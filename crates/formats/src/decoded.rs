//! A whole payload, ready to show or search.

use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::DecodeError;
use crate::json::{write_base64, write_json_string, write_on_one_line};

/// How a payload names its schema in a registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SchemaId {
    Id(u32),
    Guid(Uuid),
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Guid(guid) => guid.fmt(f),
        }
    }
}

/// One part of a record, decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// The format's name; `null` for a null part, and `base64` for one that is undecodable.
    pub format: &'a str,
    pub schema_id: Option<SchemaId>,
    pub body: Body<'a>,
}

/// What a payload holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body<'a> {
    Null,
    Text(&'a str),
    /// Valid JSON; as it was sent, if it was sent as JSON.
    Json(&'a str),
    Bytes(&'a [u8]),
    Undecodable {
        bytes: &'a [u8],
        error: DecodeError,
    },
}

impl Decoded<'_> {
    /// Appends the body as one JSON value on one line. Bytes are a string of base64.
    #[inline]
    pub fn write_json(&self, out: &mut Vec<u8>) {
        match self.body {
            Body::Null => out.extend_from_slice(b"null"),
            Body::Text(text) => write_json_string(text, out),
            Body::Json(json) => write_on_one_line(json, out),
            Body::Bytes(bytes) | Body::Undecodable { bytes, .. } => write_base64(bytes, out),
        }
    }

    /// Why the payload is undecodable, if it is.
    #[inline]
    pub fn error(&self) -> Option<&DecodeError> {
        match &self.body {
            Body::Undecodable { error, .. } => Some(error),
            _ => None,
        }
    }
}
