//! What a search has covered, and why it stopped.

use std::fmt;
use std::ops::{AddAssign, Range};
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

/// Counts of records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub scanned: u64,
    pub matched: u64,
    /// Among those decoded: the prefilter passes over most records without decoding them.
    pub undecodable: u64,
    /// Those that may or may not match: a schema could not be had, or a regex ran away.
    pub unanswered: u64,
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.scanned += other.scanned;
        self.matched += other.matched;
        self.undecodable += other.undecodable;
        self.unanswered += other.unanswered;
    }
}

/// How far one run of a query has come in one partition.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Coverage {
    pub topic: Arc<str>,
    pub partition: i32,
    /// The first offset of the range.
    pub start: i64,
    /// The offset after the range.
    pub end: i64,
    #[serde(flatten)]
    pub tally: Tally,
    /// Offsets, not records, that were read.
    pub covered: u64,
    /// Offsets that a continuation would read.
    pub remaining: u64,
    pub percent: f64,
}

/// How far one run of a query has come. It counts what lies before its cursor, not what was read
/// ahead, so the counts of successive pages add up.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Progress {
    #[serde(flatten)]
    pub tally: Tally,
    /// Offsets in the range.
    pub total: u64,
    pub covered: u64,
    pub remaining: u64,
    /// Received from the brokers.
    pub bytes: u64,
    #[serde(rename = "elapsed_ms", serialize_with = "as_millis")]
    pub elapsed: Duration,
    /// The time, in epoch milliseconds, that every unfinished partition has been read up to.
    #[serde(skip)]
    pub reached: Option<i64>,
    pub partitions: Vec<Coverage>,
}

fn as_millis<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u128(duration.as_millis())
}

/// Something that could not be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub topic: Arc<str>,
    pub partition: i32,
    /// `None` if not even the partition's bounds could be had.
    pub offsets: Option<Range<i64>>,
    pub reason: String,
}

impl Problem {
    /// Whether its topic was deleted, and none of that name has been created since.
    pub fn is_deletion(&self) -> bool {
        self.reason == ksift_kafka::Error::UnknownTopic(self.topic.to_string()).to_string()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} partition {}", self.topic, self.partition)?;
        match self.offsets {
            Some(Range { start, end: i64::MAX }) => write!(f, ", offsets {start}..")?,
            Some(Range { start, end }) => write!(f, ", offsets {start}..{}", end - 1)?,
            None => {}
        }
        write!(f, ": {}", self.reason)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The range is used up.
    End,
    Limit,
    ScanLimit,
    Timeout,
    Cancelled,
    /// Some partitions could not be read to their end, and nothing else is left.
    Failed,
}

/// The last word of a search.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub stop: Stop,
    #[serde(flatten)]
    pub progress: Progress,
    pub problems: Vec<Problem>,
    /// Offsets of the range that lay behind an open transaction.
    pub pending_offsets: u64,
    /// Matches among those, which are not shown. `None` if the search stopped before counting them.
    pub pending_matches: Option<u64>,
    /// Offsets past the window's end that were not searched for late records, as the query asked.
    pub unswept_offsets: u64,
    /// Why the first unanswered record was so.
    pub unanswered_reason: Option<String>,
    /// Advice on the query, such as on its choice of formats.
    pub notices: Vec<String>,
    /// Continues this search. `None` if nothing is left, nor can be produced later.
    pub cursor: Option<String>,
    /// After reading backwards: reads the records produced since, oldest first.
    pub newer_cursor: Option<String>,
}

impl Summary {
    /// Whether a matching record may be missing from the part of the range that the search got to.
    pub fn has_holes(&self) -> bool {
        let Tally { matched, unanswered, .. } = self.progress.tally;
        let only_pending = matched == 0 && self.pending_matches.is_some_and(|pending| pending > 0);
        !self.problems.is_empty() || unanswered > 0 || only_pending
    }
}
