//! Holding a run to what it said about itself.

use std::ops::Range;

use serde::Deserialize;

use crate::support::{Outcome, Record, reversed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Forwards,
    Backwards,
}

impl Way {
    pub const BOTH: [Self; 2] = [Self::Forwards, Self::Backwards];

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Forwards => &[],
            Self::Backwards => &["--newest"],
        }
    }

    /// `records`, which are oldest first, as a search this way prints them.
    pub fn order(self, records: &[Record]) -> Vec<Record> {
        match self {
            Self::Forwards => records.to_vec(),
            Self::Backwards => reversed(records),
        }
    }
}

/// One of a summary's problems.
#[derive(Debug, Deserialize)]
pub struct Unread {
    pub partition: i32,
    /// `None` for the whole partition.
    pub offsets: Option<Range<i64>>,
    pub reason: String,
}

impl Unread {
    pub fn all_of(outcome: &Outcome) -> Vec<Self> {
        serde_json::from_value(outcome.summary()["problems"].take()).unwrap()
    }

    pub fn holds(&self, record: &Record) -> bool {
        self.partition == record.partition
            && self.offsets.as_ref().is_none_or(|offsets| offsets.contains(&record.offset))
    }
}

/// The only one of `unread`, which must give a reason with these `words`.
#[track_caller]
pub fn only(unread: Vec<Unread>, words: &str) -> (i32, Option<Range<i64>>) {
    assert!(matches!(&unread[..], [one] if one.reason.contains(words)), "{words}: {unread:?}");
    (unread[0].partition, unread[0].offsets.clone())
}

/// Checks that `printed` is `oracle` less exactly what is named as `unread`.
#[track_caller]
pub fn assert_accounted(printed: &[Record], oracle: &[Record], unread: &[Unread]) {
    let due = oracle.iter().filter(|record| !unread.iter().any(|range| range.holds(record)));
    let due = Vec::from_iter(due);
    for place in 0..printed.len().max(due.len()) {
        assert_eq!(printed.get(place), due.get(place).copied(), "row {place}; unread: {unread:?}");
    }
}

/// Checks a search's rows, of which `taken` were read while it ran, and its exit status.
#[track_caller]
pub fn settle(mut taken: Vec<Record>, outcome: Outcome, oracle: &[Record]) -> Vec<Unread> {
    let unread = Unread::all_of(&outcome);
    taken.extend(outcome.records());
    assert_accounted(&taken, oracle, &unread);
    outcome.exits(if unread.is_empty() { 0 } else { 2 });
    unread
}
