//! One partition's log, and the ways in which it changes. `read` answers questions about it.

mod batch;
mod read;

use std::collections::HashMap;
use std::ops::Range;

use ksift_kafka::batch::Marker;

use super::Record;
pub use batch::Origin;
use batch::{Batch, Content};

pub struct Log {
    pub leader: Option<i32>,
    pub start: i64,
    pub end: i64,
    /// By idempotent producer: the sequence numbers and the offset of each of its last batches.
    pub sequences: HashMap<i64, Vec<(Range<i64>, i64)>>,
    batches: Vec<Batch>,
    /// Each leader epoch with the offset at which it began. Both rise; the last is the current one.
    epochs: Vec<(i32, i64)>,
    transactions: Vec<Span>,
    producers: i64,
}

/// The offsets of one transaction.
struct Span {
    producer: i64,
    first: i64,
    /// The marker and its offset; `None` while the transaction is open.
    end: Option<(Marker, i64)>,
}

impl Log {
    pub fn new(leader: i32) -> Self {
        Self {
            leader: Some(leader),
            start: 0,
            end: 0,
            sequences: HashMap::new(),
            batches: Vec::new(),
            epochs: vec![(0, 0)],
            transactions: Vec::new(),
            producers: 0,
        }
    }

    pub fn append(&mut self, records: Vec<Record>, origin: Origin) -> i64 {
        let first = self.end;
        if records.is_empty() {
            return first;
        }
        if let Some(producer) = origin.producer
            && self.open_transaction(producer).is_none()
        {
            self.transactions.push(Span { producer, first, end: None });
        }
        let last = first + records.len() as i64 - 1;
        self.push(Batch::of_records(
            first,
            last,
            self.epoch(),
            origin,
            (first..).zip(records).collect(),
        ));
        first
    }

    pub fn append_raw(&mut self, bytes: Vec<u8>, last: i64) {
        assert!(last >= self.end, "offset {last} is taken: the log ends at {}", self.end);
        self.push(Batch {
            first: self.end,
            last,
            epoch: self.epoch(),
            bytes: bytes.into(),
            content: Content::Raw,
        });
    }

    pub fn corrupt(&mut self, offset: i64, edit: impl FnOnce(&mut Vec<u8>)) {
        let batch =
            self.batches.iter_mut().find(|batch| (batch.first..=batch.last).contains(&offset));
        let batch = batch.unwrap_or_else(|| panic!("no batch holds offset {offset}"));
        let mut bytes = batch.bytes.to_vec();
        edit(&mut bytes);
        batch.bytes = bytes.into();
    }

    pub fn new_producer(&mut self) -> i64 {
        self.producers += 1;
        self.producers
    }

    pub fn end_transaction(&mut self, producer: i64, marker: Marker) {
        let offset = self.end;
        if let Some(span) = self.open_transaction(producer) {
            span.end = Some((marker, offset));
        }
        // A real broker uses its clock, which would make time look-ups differ from run to run.
        let previous = self.batches.iter().rev().find_map(|batch| batch.times().last());
        let timestamp = previous.map_or(0, |(_, timestamp)| timestamp);
        self.push(Batch::of_marker(offset, self.epoch(), producer, marker, timestamp));
    }

    pub fn skip_to(&mut self, offset: i64) {
        assert!(offset >= self.end, "offset {offset} is taken: the log ends at {}", self.end);
        self.end = offset;
    }

    pub fn compact(&mut self, mut keep: impl FnMut(i64, &Record) -> bool) {
        let newest = self.batches.last().map(|batch| batch.first);
        self.batches.retain_mut(|batch| {
            let Content::Records(origin, records) = &mut batch.content else { return true };
            let before = records.len();
            records.retain(|(offset, record)| keep(*offset, record));
            let stays = !records.is_empty() || Some(batch.first) == newest;
            if stays && records.len() < before {
                *batch = Batch::of_records(
                    batch.first,
                    batch.last,
                    batch.epoch,
                    *origin,
                    std::mem::take(records),
                );
            }
            stays
        });
    }

    pub fn delete_before(&mut self, offset: i64) {
        assert!(offset <= self.end, "offset {offset} is past the log's end, {}", self.end);
        self.start = self.start.max(offset);
        self.batches.drain(..self.batch_index(offset));
    }

    pub fn truncate(&mut self, offset: i64) {
        // A log is cut between batches, so an offset inside one takes the whole batch with it.
        let kept = self.batch_index(offset);
        let end = self.batches.get(kept).map_or(self.end, |batch| batch.first).min(offset);
        self.batches.truncate(kept);
        self.end = end;
        self.start = self.start.min(end);
        self.transactions.retain(|span| span.first < end);
        for span in &mut self.transactions {
            span.end = span.end.filter(|&(_, marker)| marker < end);
        }
        self.elect(self.leader);
    }

    pub fn elect(&mut self, leader: Option<i32>) {
        let epoch = self.epoch() + 1;
        self.epochs.retain(|&(_, start)| start < self.end);
        self.epochs.push((epoch, self.end));
        self.leader = leader;
    }

    fn open_transaction(&mut self, producer: i64) -> Option<&mut Span> {
        self.transactions.iter_mut().find(|span| span.producer == producer && span.end.is_none())
    }

    fn push(&mut self, batch: Batch) {
        self.end = batch.last + 1;
        self.batches.push(batch);
    }

    /// The place of the first batch that reaches `offset`.
    fn batch_index(&self, offset: i64) -> usize {
        self.batches.partition_point(|batch| batch.last < offset)
    }
}
