//! Where the drafts of a job come from.

use std::sync::Arc;

use super::gate::Writable;
use super::report::Halt;
use super::{Draft, DraftHeader, Encoding, Error, Payload};
use crate::import::{self, Form, Import, Reader, Used};

/// They are gone through twice: to check them, and to send them.
pub enum Records {
    /// Numbered from 1.
    Drafts(Vec<Draft>),
    /// Numbered by the line on which each begins.
    Import(Arc<Import>, Box<ImportOptions>),
}

/// What is laid over every record of a file.
#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// What these say overrides the file. They do not apply to exact bytes.
    pub key: Encoding,
    pub value: Encoding,
    /// They follow the file's own.
    pub headers: Vec<DraftHeader>,
    /// Whether to use the file's partitions. By default an archive's are used, and it is an error
    /// if the topic has another number of them.
    pub keep_partition: Option<bool>,
    /// Whether to use the file's timestamps. By default only an archive's are used.
    pub keep_timestamp: Option<bool>,
    /// Do not look an archive's schemas up in the destination's registry.
    pub keep_schema_ids: bool,
    /// These override all else.
    pub partition: Option<i32>,
    pub timestamp: Option<i64>,
}

impl Records {
    pub fn of(drafts: Vec<Draft>) -> Self {
        Self::Drafts(drafts)
    }

    pub fn of_import(import: Arc<Import>, options: ImportOptions) -> Self {
        Self::Import(import, Box::new(options))
    }

    /// Refuses to guess where an archive's records belong in a topic of another width.
    pub(super) fn check_placement(&self, to: &Writable) -> Result<(), Error> {
        let Self::Import(import, options) = self else { return Ok(()) };
        let is_chosen = options.keep_partition.is_some() || options.partition.is_some();
        match import.partitions().map(|count| count as usize) {
            Some(from) if from != to.width() && !is_chosen => {
                Err(Error::Placement { topic: to.topic().name.to_string(), from, to: to.width() })
            }
            _ => Ok(()),
        }
    }

    /// What the number of a record counts.
    pub fn unit(&self) -> &'static str {
        match self {
            Self::Import(import, _) if import.form() != Form::Archive => "line",
            _ => "record",
        }
    }

    pub(super) fn read(&self) -> Result<Drafts<'_>, Halt> {
        Ok(match self {
            Self::Drafts(drafts) => Drafts::Given(drafts.iter().enumerate()),
            Self::Import(import, options) => {
                let keeps = |choice: Option<bool>| choice.unwrap_or(import.form() == Form::Archive);
                let used = Used {
                    partition: keeps(options.keep_partition),
                    timestamp: keeps(options.keep_timestamp),
                };
                Drafts::Read { reader: import.read(used).map_err(unreadable)?, options, used }
            }
        })
    }
}

/// One pass over some [`Records`].
pub(super) enum Drafts<'r> {
    Given(std::iter::Enumerate<std::slice::Iter<'r, Draft>>),
    Read { reader: Reader, options: &'r ImportOptions, used: Used },
}

impl Drafts<'_> {
    pub fn next(&mut self) -> Result<Option<(u64, Draft)>, Halt> {
        Ok(match self {
            Self::Given(drafts) => drafts.next().map(|(at, draft)| (at as u64 + 1, draft.clone())),
            Self::Read { reader, options, used } => {
                let mut next = reader.next().transpose().map_err(unreadable)?;
                next.iter_mut().for_each(|(_, draft)| options.apply(draft, *used));
                next
            }
        })
    }

    pub fn notices(&self) -> Vec<String> {
        match self {
            Self::Given(_) => Vec::new(),
            Self::Read { reader, .. } => reader.notices(),
        }
    }
}

impl ImportOptions {
    fn apply(&self, draft: &mut Draft, used: Used) {
        for (payload, chosen) in [(&mut draft.key, &self.key), (&mut draft.value, &self.value)] {
            match payload {
                Payload::Text { encoding, .. } | Payload::Shown { encoding, .. } => {
                    encoding.override_with(chosen);
                }
                Payload::Bytes { schema, .. } if self.keep_schema_ids => *schema = None,
                _ => {}
            }
        }
        draft.headers.extend_from_slice(&self.headers);
        draft.partition = self.partition.or(draft.partition.filter(|_| used.partition));
        draft.timestamp = self.timestamp.or(draft.timestamp.filter(|_| used.timestamp));
    }
}

fn unreadable(error: import::Error) -> Halt {
    Halt::invalid(&error).with(|failure| failure.number = error.line())
}
