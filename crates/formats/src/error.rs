//! What can go wrong, by when it is found out.

use std::sync::Arc;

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
    pub(crate) fn malformed(reason: impl std::fmt::Display) -> Self {
        Self::Malformed(reason.to_string().into())
    }
}

/// Why a choice of formats or sources cannot be used at all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetupError {
    #[error("unknown format {name:?}; the formats are {known}")]
    UnknownFormat { name: String, known: String },
}
