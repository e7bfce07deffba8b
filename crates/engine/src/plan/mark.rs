//! What is left to read in one partition.

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use ksift_kafka::Partition;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::Problem;

/// The parts of a search, in the order in which they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// Where the records are expected.
    Main,
    /// Past the offset at which the window's end first appears. Producers set timestamps, so
    /// records of the window can lie here too.
    Late,
    /// Behind an open transaction, where a committed search only counts.
    Pending,
}

/// What is left of one phase in one partition.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(i64, i64, Option<i64>)", into = "(i64, i64, Option<i64>)")]
pub(crate) struct Leg {
    pub offsets: Range<i64>,
    /// The time that the merge has reached in this partition; `None` before the first record.
    pub clock: Option<i64>,
}

impl Leg {
    pub fn new(start: i64, end: i64) -> Self {
        Self { offsets: start..end.max(start), clock: None }
    }

    pub fn len(&self) -> u64 {
        self.offsets.end.abs_diff(self.offsets.start)
    }
}

impl From<(i64, i64, Option<i64>)> for Leg {
    fn from((start, length, clock): (i64, i64, Option<i64>)) -> Self {
        Self { clock, ..Self::new(start.max(0), start.saturating_add(length)) }
    }
}

impl From<Leg> for (i64, i64, Option<i64>) {
    fn from(Leg { offsets, clock }: Leg) -> Self {
        (offsets.start, offsets.end - offsets.start, clock)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Mark {
    #[serde(with = "stored")]
    pub partition: Partition,
    /// False while its offsets could not be looked up.
    pub planned: bool,
    /// Whether a tail meant to start at its end and could not. It then starts at the tail's time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub missed_start: bool,
    pub legs: [Leg; 3],
    /// The end of what a reader with the query's isolation could see when it was planned.
    pub horizon: i64,
    /// Below this offset every transaction is known to have ended.
    #[serde(skip)]
    pub stable: i64,
    /// Offsets past the window's end that the query chose not to search for late records.
    #[serde(skip)]
    pub unswept: u64,
    /// Offsets that were asked for by number, or as a group's backlog, but lie before the log's start.
    #[serde(skip)]
    pub expired: u64,
}

impl Mark {
    pub fn new(partition: Partition) -> Self {
        Self {
            partition,
            planned: false,
            missed_start: false,
            legs: Default::default(),
            horizon: 0,
            stable: 0,
            unswept: 0,
            expired: 0,
        }
    }

    /// What tells its partition from every other, those of an earlier topic of the same name too.
    pub fn identity(&self) -> (&str, Uuid, i32) {
        identity(&self.partition)
    }

    /// The offsets that can still give rows. The late leg, if any is left, follows the main one.
    pub fn extent(&self) -> Range<i64> {
        match (&self[Phase::Main].offsets, &self[Phase::Late].offsets) {
            (main, late) if late.is_empty() => main.clone(),
            (main, late) if main.is_empty() => late.clone(),
            (main, late) => main.start..late.end,
        }
    }

    pub fn remaining(&self) -> u64 {
        self[Phase::Main].len() + self[Phase::Late].len()
    }

    pub fn is_done(&self) -> bool {
        self.planned && self.legs.iter().all(|leg| leg.offsets.is_empty())
    }

    pub fn turned_forwards(&self) -> Self {
        let start = self.horizon.max(self[Phase::Main].offsets.start);
        Self { legs: [Leg::new(start, start), Leg::default(), Leg::default()], ..self.clone() }
    }

    pub fn problem(&self, offsets: Option<Range<i64>>, reason: impl ToString) -> Problem {
        Problem {
            topic: self.partition.topic.clone(),
            partition: self.partition.index,
            offsets,
            reason: reason.to_string(),
        }
    }
}

impl Index<Phase> for Mark {
    type Output = Leg;

    fn index(&self, phase: Phase) -> &Leg {
        &self.legs[phase as usize]
    }
}

impl IndexMut<Phase> for Mark {
    fn index_mut(&mut self, phase: Phase) -> &mut Leg {
        &mut self.legs[phase as usize]
    }
}

pub(super) fn identity(partition: &Partition) -> (&str, Uuid, i32) {
    (&partition.topic, partition.topic_id, partition.index)
}

/// A cursor keeps which partition it is and its leader's epoch, but not where it was.
mod stored {
    use super::{Arc, Deserialize, Partition, Serialize, Uuid};

    pub fn serialize<S: serde::Serializer>(
        partition: &Partition,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        (&partition.topic, partition.topic_id, partition.index, partition.leader_epoch)
            .serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Partition, D::Error> {
        let (topic, topic_id, index, leader_epoch) =
            <(Arc<str>, Uuid, i32, i32)>::deserialize(deserializer)?;
        Ok(Partition { topic, topic_id, index, leader: None, leader_epoch, replicas: 0 })
    }
}
