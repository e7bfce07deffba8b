//! One record to be sent, before it is turned into bytes.

use std::sync::Arc;

use ksift_formats::{Format, SchemaId, SchemaText};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Draft {
    pub key: Payload,
    pub value: Payload,
    /// In order. Names may repeat.
    pub headers: Vec<DraftHeader>,
    /// By default the key decides.
    pub partition: Option<i32>,
    /// Epoch milliseconds; by default the time of sending.
    pub timestamp: Option<i64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DraftHeader {
    /// Kafka's clients write UTF-8, but a broker keeps any bytes.
    pub name: Vec<u8>,
    pub value: Payload,
}

/// A key, a value or a header's value.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Payload {
    #[default]
    Null,
    /// Sent as they are. If the record names a schema for them and `schema` is its text, the id
    /// becomes the one that the destination's registry has for that text.
    Bytes { bytes: Vec<u8>, schema: Option<Arc<SchemaText>> },
    /// As a user types it: JSON for a structured format, and otherwise the text itself.
    Text { text: String, encoding: Encoding },
    /// As `jsonl` output shows it: one JSON value whatever the format, so text is in quotes.
    Shown { json: String, encoding: Encoding },
}

impl Payload {
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Bytes { bytes: bytes.into(), schema: None }
    }

    pub fn text(text: impl Into<String>, format: Format) -> Self {
        Self::Text { text: text.into(), encoding: format.into() }
    }
}

/// How text becomes bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// Auto is the topic's own subject if the registry has one, and otherwise a string.
    pub format: Format,
    /// The default is the topic's own.
    pub subject: Option<String>,
    /// Of the subject; by default the latest.
    pub version: Option<u32>,
    /// A schema of the destination's registry. It counts only if no subject is given.
    pub schema_id: Option<SchemaId>,
    /// A Protobuf type, in full or by its last parts.
    pub message_type: Option<String>,
}

impl From<Format> for Encoding {
    fn from(format: Format) -> Self {
        Self { format, ..Self::default() }
    }
}
