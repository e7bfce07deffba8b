//! What a user asks for, as they put it.

use std::num::NonZeroU64;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;
use std::time::Duration;

use ksift_filter::Conditions;
use ksift_formats::Formats;
use ksift_kafka::Partitioner;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The values of [`Query::from`] that are not times.
pub const EARLIEST: &str = "earliest";
pub const COMMITTED: &str = "committed";

/// Which records are wanted, and in which order. All that is given must hold.
///
/// Times stay as they were typed (see [`time`](crate::time)), so a saved query for the last hour
/// means the last hour whenever it runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    pub topics: Topics,
    /// All if empty.
    pub partitions: Vec<RangeInclusive<i32>>,
    /// The first timestamp wanted; or `earliest`; or `committed`, for the offsets of the group.
    pub from: Option<String>,
    /// The first timestamp not wanted.
    pub to: Option<String>,
    /// The window's length, in place of one of its ends.
    pub duration: Option<String>,
    /// How far past the window's end to look for late records; by default to the end of the log.
    pub late: Option<String>,
    /// For times that name no zone; by default the system's.
    pub zone: Option<String>,
    pub offsets: OffsetRange,
    pub order: Order,
    /// Take the last matches of each partition in turn, so that they share the limit evenly.
    pub recent: bool,
    /// Do not merge the partitions by timestamp.
    pub unordered: bool,
    pub isolation: Isolation,
    pub conditions: Conditions,
    /// Read only the partition to which this partitioner sends the key of the conditions.
    pub partitioner: Option<Partitioner>,
    pub formats: Formats,
    /// A projection, shown in place of key, value and headers.
    pub select: Option<String>,
}

impl Query {
    pub(crate) fn reads_backwards(&self) -> bool {
        self.recent || self.order == Order::Newest
    }

    /// Whether records produced later belong to it too.
    pub(crate) fn is_open_ended(&self) -> bool {
        self.to.is_none() && self.duration.is_none() && self.offsets.last.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topics {
    Names(Vec<String>),
    /// Those with a match anywhere in their name, Kafka's internal topics aside.
    Regex(String),
    /// Those that this consumer group reads.
    Group(String),
}

impl Default for Topics {
    fn default() -> Self {
        Self::Names(Vec::new())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    #[default]
    Oldest,
    Newest,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// Aborted records are left out, and matches behind an open transaction are only counted.
    #[default]
    Committed,
    /// Every record is shown, and aborted and pending ones are labelled.
    Uncommitted,
}

/// Reads one item of a list of partitions: `2`, or `5-7`.
pub fn partition_range(text: &str) -> Result<RangeInclusive<i32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 0..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected numbers and ranges, such as 0,2,5-7"),
    }
}

/// Offsets in each partition, both ends included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OffsetRange {
    pub first: Option<i64>,
    pub last: Option<i64>,
}

impl OffsetRange {
    pub(crate) fn range(self) -> Range<i64> {
        self.first.unwrap_or(0)..self.last.map_or(i64::MAX, |last| last.saturating_add(1))
    }
}

impl FromStr for OffsetRange {
    type Err = Error;

    /// Reads `A..B`, `A..`, `..B`, or `A` for `A..`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let bad = |reason: &str| Error::bad_value("offsets", text, reason);
        let end = |end: &str| match end.trim() {
            "" => Ok(None),
            digits => match digits.parse() {
                Ok(offset @ 0..) => Ok(Some(offset)),
                _ => Err(bad("expected A..B, A.. or ..B, with offsets from 0 up")),
            },
        };
        let (first, last) = text.split_once("..").unwrap_or((text, ""));
        let offsets = Self { first: end(first)?, last: end(last)? };
        match offsets {
            Self { first: None, last: None } => Err(bad("expected at least one offset")),
            Self { first: Some(first), last: Some(last) } if first > last => {
                Err(bad("the lower offset comes first, whichever way the search reads"))
            }
            _ => Ok(offsets),
        }
    }
}

/// When one run of a query stops. Each page may have limits of its own.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Limits {
    pub matches: Option<NonZeroU64>,
    /// Of records, matching or not.
    pub scanned: Option<NonZeroU64>,
    pub timeout: Option<Duration>,
    pub bytes_per_second: Option<NonZeroU64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offset_ranges_include_both_ends() {
        let range = |text: &str| text.parse::<OffsetRange>().unwrap().range();
        assert_eq!(range("3..5"), 3..6);
        assert_eq!(range("0"), 0..i64::MAX);
        assert_eq!(range("7.."), 7..i64::MAX);
        assert_eq!(range("..0"), 0..1);
    }

    #[test]
    fn impossible_offset_ranges_are_refused() {
        for bad in ["", "..", "-1", "5..3", "a..b", "1...2"] {
            assert!(bad.parse::<OffsetRange>().is_err(), "{bad}");
        }
    }
}
