//! One record to be sent, before it is turned into bytes.

use std::sync::Arc;

use ksift_formats::{Encoder, Format, Part, SchemaId, SchemaText, SetupError, Target};
use serde::{Deserialize, Serialize};

use crate::Cluster;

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
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Encoding {
    /// Auto is the topic's own subject if the registry has one, and otherwise a string.
    pub format: Format,
    /// The default is the topic's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Of the subject; by default the latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// A schema of the destination's registry. It counts only if no subject is given.
    #[serde(skip)]
    pub schema_id: Option<SchemaId>,
    /// A Protobuf type, in full or by its last parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_type: Option<String>,
}

impl From<Format> for Encoding {
    fn from(format: Format) -> Self {
        Self { format, ..Self::default() }
    }
}

impl Encoding {
    /// It may wait for the registry.
    pub(super) fn encoder(
        &self,
        cluster: &Cluster,
        topic: &str,
        part: Part,
    ) -> Result<Encoder, SetupError> {
        let (Self { format, subject, version, schema_id, message_type }, topic) =
            (self.clone(), topic.to_owned());
        let target = Target { format, topic, part, subject, version, schema_id, message_type };
        Encoder::new(&target, &cluster.sources)
    }

    /// Takes over what `chosen` says, and drops what no longer applies then.
    pub fn override_with(&mut self, chosen: &Self) {
        let Self { format, subject, version, message_type, .. } = chosen.clone();
        let is_other_schema = subject.is_some() || version.is_some();
        if is_other_schema {
            (self.version, self.schema_id) = (version, None);
            self.subject = subject.or(self.subject.take());
        }
        if format != Format::Auto || is_other_schema && self.format.schema_kind().is_none() {
            self.format = format;
        }
        self.message_type = message_type.or(self.message_type.take());
    }
}

/// A record as it is typed into a form, and as a template keeps it. `None` is a true null.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    pub key: Option<Typed>,
    /// It must be stated, so that nothing writes a tombstone by omission.
    #[serde(deserialize_with = "Option::deserialize")]
    pub value: Option<Typed>,
    #[serde(default)]
    pub headers: Vec<TemplateHeader>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TemplateHeader {
    pub name: String,
    #[serde(deserialize_with = "Option::deserialize")]
    pub value: Option<Typed>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typed {
    pub text: String,
    #[serde(flatten)]
    pub encoding: Encoding,
}

impl From<&str> for Typed {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), encoding: Encoding::default() }
    }
}

impl From<Option<Typed>> for Payload {
    fn from(typed: Option<Typed>) -> Self {
        typed.map_or(Self::Null, |Typed { text, encoding }| Self::Text { text, encoding })
    }
}

impl From<TemplateHeader> for DraftHeader {
    fn from(TemplateHeader { name, value }: TemplateHeader) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

impl From<Template> for Draft {
    /// A header row in which nothing was typed is no header.
    fn from(Template { key, value, mut headers }: Template) -> Self {
        headers.retain(|TemplateHeader { name, value }| {
            !name.is_empty() || value.as_ref().is_some_and(|value| !value.text.is_empty())
        });
        let headers = headers.into_iter().map(DraftHeader::from).collect();
        Self { key: key.into(), value: value.into(), headers, ..Self::default() }
    }
}
