//! What became of the records of a job.

use std::sync::Arc;

use ksift_formats::Part;
use serde::Serialize;

use super::{Error, ErrorKind, Replayed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct SendProgress {
    /// Nothing has been sent yet.
    pub checking: bool,
    /// Records checked, or else acknowledged.
    pub done: u64,
    pub total: Option<u64>,
    pub elapsed_ms: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Acknowledged,
    /// Kafka refused it, or another record of its batch.
    Refused,
    /// It was sent, and may or may not be in the topic.
    Unknown,
    /// The job stopped before it.
    Unsent,
}

/// What became of one record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Outcome {
    /// Its line in a file, and otherwise its place, counted from 1.
    pub number: u64,
    pub fate: Fate,
    pub partition: i32,
    pub offset: Option<i64>,
}

/// Where a record went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Receipt {
    pub topic: Arc<str>,
    pub partition: i32,
    /// A broker that was sent a batch twice may not tell.
    pub offset: Option<i64>,
    pub timestamp: i64,
    /// In bytes, or -1 for null.
    pub key_size: i32,
    pub value_size: i32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SendStop {
    #[default]
    Done,
    Cancelled,
    /// A record cannot be sent as it is.
    Invalid,
    Failed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// It says all that the other fields do.
    pub message: String,
    /// As in an [`Outcome`].
    pub number: Option<u64>,
    /// `key`, `value` or `header`.
    pub part: Option<&'static str>,
    /// The path inside that part, such as `items[2].qty`.
    pub field: Option<String>,
}

/// The last word of a job.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Report {
    pub stop: SendStop,
    pub dry_run: bool,
    /// How many records there were to send, if they were all counted.
    pub total: Option<u64>,
    pub acknowledged: u64,
    pub refused: u64,
    pub unknown: u64,
    pub elapsed_ms: u64,
    pub failure: Option<Failure>,
    /// The last record that was acknowledged.
    pub last: Option<Receipt>,
    /// Ranges of [`Outcome::number`], both ends included. A replay has its cursor instead.
    pub refused_records: Vec<[u64; 2]>,
    pub unknown_records: Vec<[u64; 2]>,
    pub unsent_records: Vec<[u64; 2]>,
    /// In a dry run: the first records as `jsonl`, decoded from the bytes that would be sent.
    pub preview: Vec<String>,
    pub notices: Vec<String>,
    pub replay: Option<Replayed>,
}

/// Why a job ends early.
#[derive(Debug)]
pub(super) struct Halt {
    stop: SendStop,
    failure: Option<Box<Failure>>,
}

impl Halt {
    pub const CANCELLED: Self = Self { stop: SendStop::Cancelled, failure: None };

    pub fn invalid(message: impl ToString) -> Self {
        let failure = Failure { message: message.to_string(), ..Failure::default() };
        Self { stop: SendStop::Invalid, failure: Some(failure.into()) }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self { stop: SendStop::Failed, ..Self::invalid(message) }
    }

    /// Puts `place` before the message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        self.with(|failure| failure.message = format!("{place}: {}", failure.message))
    }

    pub fn in_part(self, part: Part) -> Self {
        let halt = self.with(|failure| failure.part = Some(part.name()));
        match part {
            Part::Header(index) => halt.at(format_args!("header {}", index + 1)),
            _ => halt.at(part.name()),
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Failure)) -> Self {
        self.failure.as_deref_mut().map(change);
        self
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Unavailable => Self::failed(error),
            _ => Self::invalid(error),
        }
    }
}

impl Report {
    /// The first reason to stop, and the first failure, are the ones that are told.
    pub(super) fn halt(&mut self, Halt { stop, failure }: Halt) {
        if self.failure.is_none() {
            self.failure = failure.map(|failure| *failure);
            self.stop = if self.stop == SendStop::Done { stop } else { self.stop };
        }
    }
}

/// Joins numbers that follow each other.
pub(super) fn ranges(mut numbers: Vec<[u64; 2]>) -> Vec<[u64; 2]> {
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|before, after| before[1] + 1 >= after[0]);
    runs.map(|run| [run[0][0], run[run.len() - 1][1]]).collect()
}
