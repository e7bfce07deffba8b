//! Accounting for every offset of a fetch, from the batches' headers and checksums.

use std::cmp::Ordering;
use std::iter::Peekable;
use std::ops::Range;

use ksift_kafka::batch::{Aborts, Batch, Batches, Damage};
use ksift_kafka::{Fetched, Isolation};

use super::gauge::Sample;
use super::job::Errand;
use crate::Status;

/// A run of offsets, not mapped, and what is in it.
pub(super) struct Entry<'a> {
    pub offsets: Range<i64>,
    pub content: Content<'a>,
}

pub(super) enum Content<'a> {
    /// The batch may also hold records outside the entry's offsets.
    Records(Batch<'a>, Status),
    /// A transaction marker, or what compaction left.
    Nothing,
    Damaged(Damage),
}

/// Gives entries in rising order, each starting where the last one ended, within the errand's claim.
pub(super) struct Survey<'a> {
    errand: &'a Errand,
    fetched: &'a Fetched,
    isolation: Isolation,
    batches: Peekable<Batches<'a>>,
    aborts: Aborts,
    position: i64,
    pub sample: Sample,
}

impl<'a> Survey<'a> {
    pub fn new(errand: &'a Errand, fetched: &'a Fetched, isolation: Isolation) -> Self {
        let batches = Batches::new(&fetched.batches).peekable();
        let position = errand.ask.offset;
        Self {
            errand,
            fetched,
            isolation,
            batches,
            aborts: fetched.aborts(),
            position,
            sample: Sample::default(),
        }
    }

    fn is_at_start(&self) -> bool {
        self.position == self.errand.ask.offset
    }

    #[inline]
    fn entry(&mut self, start: i64, end: i64, content: Content<'a>) -> Option<Entry<'a>> {
        self.position = end.min(self.errand.claim.end);
        Some(Entry { offsets: start..self.position, content })
    }

    fn next_start(&mut self) -> Option<i64> {
        self.batches.peek()?.as_ref().ok()?.first_offset()
    }

    /// Nothing in a damaged batch's header can be trusted, so the next batch says best where it ends.
    #[cold]
    fn damaged(&mut self, damage: Damage, own_end: Option<i64>) -> Option<Entry<'a>> {
        let next_start = self.next_start();
        let is_plausible = |end: &i64| (self.position + 1..=self.fetched.end).contains(end);
        let end = match next_start.filter(is_plausible) {
            Some(end) => end,
            // A fetch from here may bring the next batch too.
            None if !self.is_at_start() => return None,
            None => {
                self.batches = Batches::new(&[]).peekable();
                self.sample.strode = own_end.filter(is_plausible).is_none();
                let stride = self.position.saturating_add(self.errand.stride).min(self.fetched.end);
                own_end.filter(is_plausible).unwrap_or(stride)
            }
        };
        self.entry(self.position, end, Content::Damaged(damage))
    }
}

impl<'a> Iterator for Survey<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        loop {
            if self.position >= self.errand.claim.end.min(self.fetched.end) {
                return None;
            }
            let batch = match self.batches.next()? {
                Ok(batch) => batch,
                Err(damage) => return self.damaged(damage, None),
            };
            let end = batch.end_offset();
            if let Err(damage) = batch.verify() {
                return self.damaged(damage, Some(end));
            }
            let aborted = self.aborts.is_aborted(batch);
            let (position, is_at_start) = (self.position, self.is_at_start());
            if end <= position && is_at_start && self.next_start().is_none_or(|at| at <= position) {
                continue;
            }
            // The checksum does not cover the base offset, so only the neighbours can vouch for it.
            let first = batch.first_offset().unwrap_or(position);
            let overlaps = match first.cmp(&position) {
                Ordering::Equal => false,
                Ordering::Less => !is_at_start,
                Ordering::Greater => match self.next_start() {
                    Some(next) => (position..end).contains(&next),
                    // A fetch from here may bring the next batch too.
                    None if !is_at_start && end < self.fetched.stable => return None,
                    None => false,
                },
            };
            if overlaps || end <= position || end > self.fetched.end {
                return self.damaged(Damage::Offsets, None);
            }
            let status = match self.isolation {
                Isolation::Committed if aborted => Status::Aborted,
                Isolation::Uncommitted if batch.is_transactional() && batch.has_data() => {
                    // Its transaction has ended, and a committed fetch will tell how.
                    if first < self.fetched.stable {
                        return None;
                    }
                    Status::Pending
                }
                _ => Status::Committed,
            };

            self.sample.wire_bytes += batch.size();
            self.sample.wire_offsets += end.abs_diff(first.min(self.position));
            self.sample.batch_bytes = self.sample.batch_bytes.max(batch.size());
            // Going backwards, the first batch may begin below the offset asked for.
            let start = if self.is_at_start() {
                first.clamp(self.errand.claim.start, self.position)
            } else {
                self.position
            };
            let is_wanted = batch.has_data() && first < self.errand.claim.end;
            return self.entry(
                start,
                end,
                if is_wanted { Content::Records(batch, status) } else { Content::Nothing },
            );
        }
    }
}
