//! A schema, in the JSON form that the API gives and takes.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A schema's text, its type, and the schemas that it refers to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    #[serde(rename = "schema")]
    pub(super) text: String,
    #[serde(rename = "schemaType", default, skip_serializing_if = "Kind::is_avro")]
    pub(super) kind: Kind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) references: Vec<Reference>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Kind {
    #[default]
    Avro,
    Json,
    Protobuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reference {
    pub name: String,
    pub subject: String,
    pub version: u32,
}

impl Schema {
    pub fn avro(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Avro, references: Vec::new() }
    }

    pub fn json(text: impl Into<String>) -> Self {
        Self { kind: Kind::Json, ..Self::avro(text) }
    }

    /// `.proto` source, or a file descriptor in base64.
    pub fn protobuf(text: impl Into<String>) -> Self {
        Self { kind: Kind::Protobuf, ..Self::avro(text) }
    }

    /// `name` is the Avro type, Protobuf import or JSON `$ref` that the subject's version provides.
    pub fn reference(mut self, name: &str, subject: &str, version: u32) -> Self {
        self.references.push(Reference { name: name.into(), subject: subject.into(), version });
        self
    }
}

impl Kind {
    fn is_avro(&self) -> bool {
        *self == Self::Avro
    }
}

/// What a schema is known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registered {
    /// Unique within its context.
    pub id: u32,
    /// The same for the same schema in every context.
    pub guid: Uuid,
    /// Within its subject.
    pub version: u32,
}
