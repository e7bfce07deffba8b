//! The formats that a user can name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::avro::Notation;
use crate::{Part, SchemaKind, SetupError};

/// How a payload's bytes stand for a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Format {
    /// Decided for each payload.
    #[default]
    Auto,
    String,
    Json,
    /// Unions without tags, and logical types readable.
    Avro,
    /// The specification's JSON encoding.
    AvroStrict,
    Protobuf,
    JsonSchema,
    Base64,
    Hex,
    Int16,
    Int32,
    Int64,
    Float,
    Double,
    /// Written as text, as Kafka's own serializer does; read from text or 16 bytes.
    Uuid,
    /// Written as 16 bytes.
    UuidBinary,
    MessagePack,
    Cbor,
    Edn,
    TransitJson,
    TransitJsonVerbose,
    TransitMessagePack,
    /// Protobuf with no schema, shown by field number. It cannot be written.
    ProtobufRaw,
    /// The records of `__consumer_offsets`. They cannot be written.
    ConsumerOffsets,
    /// A plug-in, by the whole of its name: `plugin:NAME`.
    Plugin(Arc<str>),
}

const PLUGIN_PREFIX: &str = "plugin:";

impl Format {
    /// Every built-in format, in the order in which to offer them.
    pub const BUILT_IN: &[Format] = &[
        Self::Auto,
        Self::String,
        Self::Json,
        Self::Avro,
        Self::AvroStrict,
        Self::Protobuf,
        Self::JsonSchema,
        Self::Base64,
        Self::Hex,
        Self::Int16,
        Self::Int32,
        Self::Int64,
        Self::Float,
        Self::Double,
        Self::Uuid,
        Self::UuidBinary,
        Self::MessagePack,
        Self::Cbor,
        Self::Edn,
        Self::TransitJson,
        Self::TransitJsonVerbose,
        Self::TransitMessagePack,
        Self::ProtobufRaw,
        Self::ConsumerOffsets,
    ];

    /// The name that flags take and that output shows.
    #[inline]
    pub fn name(&self) -> &str {
        match self {
            Self::Auto => "auto",
            Self::String => "string",
            Self::Json => "json",
            Self::Avro => "avro",
            Self::AvroStrict => "avro-strict",
            Self::Protobuf => "protobuf",
            Self::JsonSchema => "json-schema",
            Self::Base64 => "base64",
            Self::Hex => "hex",
            Self::Int16 => "int16",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Float => "float",
            Self::Double => "double",
            Self::Uuid => "uuid",
            Self::UuidBinary => "uuid-binary",
            Self::MessagePack => "msgpack",
            Self::Cbor => "cbor",
            Self::Edn => "edn",
            Self::TransitJson => "transit-json",
            Self::TransitJsonVerbose => "transit-json-verbose",
            Self::TransitMessagePack => "transit-msgpack",
            Self::ProtobufRaw => "protobuf-raw",
            Self::ConsumerOffsets => "consumer-offsets",
            Self::Plugin(name) => name,
        }
    }

    /// The format of the plug-in that the configuration calls `name`.
    pub fn plugin(name: &str) -> Self {
        Self::Plugin(format!("{PLUGIN_PREFIX}{name}").into())
    }

    pub(crate) fn plugin_name(&self) -> Option<&str> {
        self.name().strip_prefix(PLUGIN_PREFIX)
    }

    pub fn can_write(&self) -> bool {
        !matches!(self, Self::ProtobufRaw | Self::ConsumerOffsets)
    }

    /// The kind of schema that the format needs, if any.
    #[inline]
    pub fn schema_kind(&self) -> Option<SchemaKind> {
        match self {
            Self::Avro | Self::AvroStrict => Some(SchemaKind::Avro),
            Self::Protobuf => Some(SchemaKind::Protobuf),
            Self::JsonSchema => Some(SchemaKind::Json),
            _ => None,
        }
    }

    /// Fails if the format needs another kind of schema than `kind`.
    pub(crate) fn check_suits(&self, kind: SchemaKind) -> Result<(), SetupError> {
        match self.schema_kind() {
            Some(needed) if needed != kind => {
                Err(SetupError::WrongSchemaKind { format: self.clone(), kind })
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn notation(&self) -> Notation {
        match self {
            Self::AvroStrict => Notation::Strict,
            _ => Notation::Plain,
        }
    }
}

impl FromStr for Format {
    type Err = SetupError;

    fn from_str(name: &str) -> Result<Self, SetupError> {
        if let Some(plugin) = name.strip_prefix(PLUGIN_PREFIX) {
            return Ok(Self::plugin(plugin));
        }
        let lower = name.to_ascii_lowercase().replace('_', "-");
        let wanted = match lower.as_str() {
            "binary" | "bytes" => "base64",
            "text" => "string",
            "short" => "int16",
            "int" | "integer" => "int32",
            "long" => "int64",
            "messagepack" => "msgpack",
            "transit" => "transit-json",
            other => other,
        };
        let found = Self::BUILT_IN.iter().find(|format| format.name() == wanted);
        found.cloned().ok_or_else(|| SetupError::UnknownFormat {
            name: name.to_owned(),
            known: Vec::from_iter(Self::BUILT_IN.iter().map(Self::name)).join(", "),
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl TryFrom<String> for Format {
    type Error = SetupError;

    fn try_from(name: String) -> Result<Self, SetupError> {
        name.parse()
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

/// The format chosen for each part of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Formats {
    pub key: Format,
    pub value: Format,
    pub header: Format,
}

impl Formats {
    #[inline]
    pub fn of(&self, part: Part) -> &Format {
        match part {
            Part::Key => &self.key,
            Part::Value => &self.value,
            Part::Header(_) => &self.header,
        }
    }
}
