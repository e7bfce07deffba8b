//! Reading a log, by the rules of Kafka's own.

use std::ops::Range;

use ksift_kafka::batch::Marker;

use super::Log;
use crate::Record;

/// What one partition gives to a fetch.
pub struct Slice {
    pub bytes: Vec<u8>,
    /// The offsets from the one asked for to the end of the last batch touched.
    pub offsets: Range<i64>,
}

/// Where a look-up landed.
pub struct Position {
    pub offset: i64,
    pub timestamp: i64,
    pub epoch: i32,
}

impl Log {
    pub fn epoch(&self) -> i32 {
        self.epochs.last().map_or(0, |&(epoch, _)| epoch)
    }

    /// Where a reader must stop. For a committed read that is the last stable offset.
    pub fn readable_end(&self, committed: bool) -> i64 {
        let open = self.transactions.iter().find(|span| committed && span.end.is_none());
        open.map_or(self.end, |span| span.first.max(self.start))
    }

    /// Up to `limit` bytes, from the batch that holds `offset`, with the last batch cut off where the
    /// limit falls. A first batch over the limit comes whole if `may_exceed`, else not at all (KIP-74).
    pub fn read(&self, offset: i64, committed: bool, limit: usize, may_exceed: bool) -> Slice {
        let end = self.readable_end(committed);
        let mut slice = Slice { bytes: Vec::new(), offsets: offset..offset };
        for batch in
            self.batches[self.batch_index(offset)..].iter().take_while(|batch| batch.last < end)
        {
            let length = match limit.saturating_sub(slice.bytes.len()) {
                room if room >= batch.bytes.len() || !slice.bytes.is_empty() => {
                    room.min(batch.bytes.len())
                }
                _ if may_exceed => batch.bytes.len(),
                _ => 0,
            };
            if length == 0 {
                break;
            }
            slice.bytes.extend_from_slice(&batch.bytes[..length]);
            slice.offsets.end = batch.last + 1;
        }
        slice
    }

    /// The producer and first offset of each aborted transaction that overlaps `offsets`, newest
    /// first: brokers promise no order, so a client that forgets to sort them should fail here.
    pub fn aborted(&self, offsets: Range<i64>) -> impl Iterator<Item = (i64, i64)> {
        self.transactions.iter().rev().filter_map(move |span| {
            let (Marker::Abort, last) = span.end? else { return None };
            (span.first < offsets.end && last >= offsets.start)
                .then_some((span.producer, span.first))
        })
    }

    pub fn earliest(&self) -> Position {
        let began = self.epochs.iter().rfind(|&&(_, start)| start <= self.start);
        Position { offset: self.start, timestamp: -1, epoch: began.map_or(-1, |&(epoch, _)| epoch) }
    }

    pub fn latest(&self, committed: bool) -> Position {
        Position { offset: self.readable_end(committed), timestamp: -1, epoch: self.epoch() }
    }

    /// The first readable offset whose timestamp is `time` or later.
    pub fn at_time(&self, time: i64, committed: bool) -> Option<Position> {
        let mut positions = self.batches.iter().flat_map(|batch| {
            batch.times().map(|(offset, timestamp)| Position {
                offset,
                timestamp,
                epoch: batch.epoch,
            })
        });
        let found =
            positions.find(|position| position.offset >= self.start && position.timestamp >= time);
        found.filter(|position| position.offset < self.readable_end(committed))
    }

    /// The newest epoch no later than `asked`, and the offset at which it ended (KIP-279).
    pub fn epoch_end(&self, asked: i32) -> Option<(i32, i64)> {
        if asked == self.epoch() {
            return Some((asked, self.end));
        }
        let &(_, end) = self.epochs.iter().find(|&&(epoch, _)| asked >= 0 && epoch > asked)?;
        let floor = self.epochs.iter().rfind(|&&(epoch, _)| epoch <= asked);
        Some((floor.map_or(asked, |&(epoch, _)| epoch), end))
    }

    pub fn records(&self, committed: bool) -> Vec<(i64, Record)> {
        let readable = self.start..self.readable_end(committed);
        let batches = self.batches.iter().filter(|batch| {
            let mut aborted = self.aborted(batch.first..batch.last + 1);
            !(committed && aborted.any(|(producer, _)| Some(producer) == batch.producer()))
        });
        let records = batches.flat_map(|batch| batch.records());
        records.filter(|(offset, _)| readable.contains(offset)).cloned().collect()
    }
}
