//! What can go wrong, by when it is found out.

use std::sync::Arc;

use crate::{Format, SchemaKind};

/// Why one payload could not be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The payload is not what its format says. Reading it again would not help.
    #[error("{0}")]
    Malformed(Arc<str>),
    /// The payload may be sound, but the means to read it are missing, so a search that needed
    /// it is incomplete.
    #[error("{0}")]
    SchemaUnavailable(Arc<str>),
}

impl DecodeError {
    /// Whether the fault lies outside the record.
    pub fn is_schema_unavailable(&self) -> bool {
        matches!(self, Self::SchemaUnavailable(_))
    }

    #[cold]
    pub(crate) fn unavailable(reason: impl std::fmt::Display) -> Self {
        Self::SchemaUnavailable(reason.to_string().into())
    }

    #[cold]
    pub(crate) fn malformed(reason: impl std::fmt::Display) -> Self {
        Self::Malformed(reason.to_string().into())
    }
}

/// Why a value could not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot write {format}: {}{reason}", if field.is_empty() { String::new() } else { format!("field {field}: ") })]
pub struct EncodeError {
    pub format: Format,
    /// The path to the field at fault, such as `items[2].qty`; empty for the value as a whole.
    pub field: String,
    pub reason: String,
}

/// Why a registry did not supply something. No credentials appear in these.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("cannot reach the Schema Registry at {url}: {reason}")]
    Unreachable { url: String, reason: String },
    #[error("cannot log in to the Schema Registry at {url}: {reason}")]
    Login { url: String, reason: String },
    #[error("not authorised to read {what} in the Schema Registry at {url}")]
    Forbidden { url: String, what: String },
    #[error("the Schema Registry at {url} has no {what}")]
    NotFound { url: String, what: String },
    #[error("cannot use {what} from the Schema Registry: {reason}")]
    Unusable { what: String, reason: String },
}

/// Why a choice of formats or sources cannot be used at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("unknown format {name:?}; the formats are {known} and plugin:NAME")]
    UnknownFormat { name: String, known: String },
    #[error("the configuration has no plug-in called {0:?}")]
    UnknownPlugin(String),
    #[error("the plug-in {name:?} {problem}")]
    Plugin { name: String, problem: &'static str },
    /// The URL is left out, as it may hold a password.
    #[error("cannot use the registry's URL: {0}")]
    RegistryUrl(&'static str),
    #[error(transparent)]
    Registry(#[from] RegistryError),
    #[error("cannot load the schema in {path}: {reason}")]
    SchemaFile { path: String, reason: String },
    #[error("cannot use the schema: {0}")]
    Schema(String),
    #[error("the format {format} does not suit the schema, which is {kind}")]
    WrongSchemaKind { format: Format, kind: SchemaKind },
    #[error("writing {0} needs a schema: give --registry, or a file with --schema or --key-schema")]
    NoSchema(String),
    #[error("{0} can be read but not written")]
    ReadOnly(Format),
}
