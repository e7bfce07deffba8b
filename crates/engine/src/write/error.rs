//! Why a write cannot start. What goes wrong later is a [`Failure`](super::Failure) in its report.

use std::io;
use std::path::PathBuf;

use ksift_formats::{RegistryError, SchemaId, SetupError};

use crate::near::NearNames;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] crate::Error),
    #[error(transparent)]
    Formats(#[from] SetupError),
    #[error(transparent)]
    Registry(#[from] RegistryError),
    #[error("the cluster is marked read-only, so nothing is written to it")]
    ReadOnly,
    #[error("`{0}` is one of Kafka's internal topics, which only the brokers may write to")]
    InternalTopic(String),
    #[error("cannot fill in {placeholder}: {reason}")]
    Variable { placeholder: String, reason: String },
    #[error(
        "the source has {from} partitions and `{topic}` has {to}, so choose the placement: the same \
         partition number, or a partitioner for the keys"
    )]
    Placement { topic: String, from: usize, to: usize },
    #[error(
        "the Schema Registry at {url} has no schema like the source's schema {id}{}: register it \
         under {subject}", if *.is_sure { "" } else { " in its likeliest subjects" }
    )]
    AbsentSchema { url: String, id: SchemaId, subject: String, is_sure: bool },
    #[error(
        "it names schema {0}, which cannot be looked up since the source has no registry: give \
         the source's registry, or keep the schema ids"
    )]
    UnknownSchema(SchemaId),
    /// Records that were asked for, or part of a range.
    #[error("cannot read {0}")]
    Unread(String),
    #[error("`{0}` cannot name a template: use letters, digits, spaces, `.`, `_` and `-`")]
    TemplateName(String),
    #[error("there is no template `{name}`{near}")]
    UnknownTemplate { name: String, near: NearNames },
    #[error("a template `{0}` exists already")]
    TemplateExists(String),
    #[error("{}: {error}", .path.display())]
    TemplateFile { path: PathBuf, error: io::Error },
}

/// Whose move it is after an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Invalid,
    ReadOnly,
    NotFound,
    Exists,
    /// The request may be sound, but a broker or a registry did not serve it.
    Unavailable,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        use RegistryError::{Forbidden, Login, Unreachable};
        match self {
            Self::ReadOnly
            | Self::InternalTopic(_)
            | Self::Query(crate::Error::Forbidden { .. } | crate::Error::Masked(_)) => {
                ErrorKind::ReadOnly
            }
            Self::Query(crate::Error::UnknownTopic { .. }) | Self::UnknownTemplate { .. } => {
                ErrorKind::NotFound
            }
            Self::TemplateExists(_) => ErrorKind::Exists,
            Self::Query(crate::Error::Kafka(_) | crate::Error::Topic { .. }) | Self::Unread(_) => {
                ErrorKind::Unavailable
            }
            Self::Registry(error) | Self::Formats(SetupError::Registry(error))
                if matches!(error, Unreachable { .. } | Login { .. } | Forbidden { .. }) =>
            {
                ErrorKind::Unavailable
            }
            _ => ErrorKind::Invalid,
        }
    }
}
