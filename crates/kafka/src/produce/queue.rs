//! One partition's batches, from being filled until their fate is known.
//!
//! They are settled in order. After a failure the queue waits for the answers still under way, and
//! then sends all that is left again with the same sequence numbers.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use kafka_protocol::ResponseError;
use tokio::time::Instant;

use super::Fate;
use super::lane::{Answer, Shipment};
use crate::batch::{self, BatchWriter};
use crate::{BrokerId, Error, Partition, Retry};

/// A broker remembers this many of a producer's batches in each partition.
const MAX_IN_FLIGHT: usize = 5;
/// A partition that has taken nothing yet, and says plainly that it cannot, is not waited for. A
/// topic that was just created needs a moment.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);

/// The batch that is being filled.
pub(super) struct Open<T> {
    pub records: BatchWriter,
    tickets: Vec<T>,
    /// The bytes and the records of the batch before, which this one is likely to resemble.
    last: (usize, usize),
}

impl<T> Open<T> {
    fn after(last: (usize, usize)) -> Self {
        Self { records: BatchWriter::default(), tickets: Vec::new(), last }
    }

    /// Notes the ticket of the record that is added next.
    #[inline]
    pub fn admit(&mut self, ticket: T) {
        if self.tickets.is_empty() {
            let room = |used: usize| used + used / 16;
            self.records.reserve(room(self.last.0));
            self.tickets.reserve(room(self.last.1));
        }
        self.tickets.push(ticket);
    }

    #[inline]
    pub fn footprint(&self) -> usize {
        footprint(&self.records, &self.tickets)
    }
}

/// The memory that a batch takes.
#[inline]
fn footprint<T>(records: &BatchWriter, tickets: &Vec<T>) -> usize {
    records.capacity() + tickets.capacity() * size_of::<T>()
}

struct Sealed<T> {
    records: Arc<BatchWriter>,
    tickets: Vec<T>,
    /// How many records the partition was given before these.
    sequence: u64,
    /// An earlier attempt may have put it in the log.
    is_in_doubt: bool,
}

enum State {
    Flowing,
    /// The first batch failed, and answers about later ones are still under way.
    Failing(Error),
    /// The leader is to be looked up at this time.
    Stalled(Error, Instant),
}

pub(super) struct Queue<T> {
    pub partition: Partition,
    pub lane: usize,
    pub open: Open<T>,
    pub settled: Vec<(Vec<T>, Fate)>,
    /// The start of a run of failures, until it has been told.
    pub trouble: Option<Error>,
    pub has_failed: bool,
    identity: Option<(i64, i16)>,
    patience: Duration,
    sealed: VecDeque<Sealed<T>>,
    /// How many of `sealed` have been shipped in this attempt, and how many of those have failed.
    shipped: usize,
    failed: usize,
    next_sequence: u64,
    state: State,
    retry: Option<Retry>,
    has_written: bool,
    /// The size of the smallest batch that the broker found too large.
    too_large: usize,
}

impl<T> Queue<T> {
    pub fn new(
        partition: Partition,
        lane: usize,
        identity: Option<(i64, i16)>,
        patience: Duration,
    ) -> Self {
        Self {
            partition,
            lane,
            open: Open::after((0, 0)),
            settled: Vec::new(),
            trouble: None,
            has_failed: false,
            identity,
            patience,
            sealed: VecDeque::new(),
            shipped: 0,
            failed: 0,
            next_sequence: 0,
            state: State::Flowing,
            retry: None,
            has_written: false,
            too_large: usize::MAX,
        }
    }

    pub fn seal(&mut self) {
        if self.open.tickets.is_empty() {
            return;
        }
        let next = Open::after((self.open.records.size(), self.open.tickets.len()));
        let Open { records, tickets, .. } = mem::replace(&mut self.open, next);
        let sequence = self.next_sequence;
        self.next_sequence += tickets.len() as u64;
        let records = Arc::new(records);
        self.sealed.push_back(Sealed { records, tickets, sequence, is_in_doubt: false });
    }

    pub fn sealed_bytes(&self) -> usize {
        self.sealed.iter().map(|batch| footprint(&batch.records, &batch.tickets)).sum()
    }

    /// The next batch, if it may go now, and the broker to send it to.
    pub fn ship(&mut self, queue: usize) -> Option<(BrokerId, Shipment)> {
        // A broker takes any sequence number as a producer's first, so a second batch could
        // overtake a first that failed.
        let window = if self.has_written && self.identity.is_some() { MAX_IN_FLIGHT } else { 1 };
        let is_ready = self.shipped < window.min(self.sealed.len());
        if !is_ready || !matches!(self.state, State::Flowing) {
            return None;
        }
        let Some(leader) = self.partition.leader else {
            self.recover(Error::NoLeader);
            return None;
        };
        while let next = &self.sealed[self.shipped]
            && next.records.size() >= self.too_large
            && !next.is_in_doubt
            && self.halve(self.shipped)
        {}
        let next = &self.sealed[self.shipped];
        self.shipped += 1;
        let producer = self.identity.map(|(id, epoch)| batch::Producer {
            id,
            epoch,
            // Sequence numbers wrap round to 0.
            base_sequence: (next.sequence % (1 << 31)) as i32,
            transactional: false,
        });
        let (partition, records) = (self.partition.clone(), next.records.clone());
        Some((leader, Shipment { queue, partition, records, producer }))
    }

    /// Takes the answer about the oldest batch that has none yet.
    pub fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Written { base_offset, append_time } if self.failed == 0 => {
                let batch = self.sealed.pop_front().expect("an answer is about a batch");
                self.settled.push((batch.tickets, Fate::Acknowledged { base_offset, append_time }));
                (self.shipped, self.has_written, self.retry) = (self.shipped - 1, true, None);
                return;
            }
            Answer::Written { .. } => self.sealed[self.failed].is_in_doubt = true,
            Answer::Failed { error, is_in_doubt } => {
                self.sealed[self.failed].is_in_doubt |= is_in_doubt;
                if self.failed == 0 {
                    self.state = State::Failing(error);
                }
            }
        }
        self.failed += 1;
        if self.failed == self.shipped
            && let State::Failing(error) = mem::replace(&mut self.state, State::Flowing)
        {
            (self.shipped, self.failed) = (0, 0);
            self.recover(error);
        }
    }

    /// When to look up the leader, if the queue waits for that.
    pub fn due(&self) -> Option<Instant> {
        if let State::Stalled(_, due) = self.state { Some(due) } else { None }
    }

    pub fn resume(&mut self, place: Result<Partition, Error>) {
        self.state = State::Flowing;
        match place {
            Ok(partition) => self.partition = partition,
            Err(error) if !self.sealed.is_empty() => self.recover(error),
            Err(_) => {}
        }
    }

    /// Gives up the batches at the end that are certainly not in the log.
    pub fn drop_unsent(&mut self) {
        let doubted = self.sealed.iter().rposition(|batch| batch.is_in_doubt);
        let kept = doubted.map_or(0, |last| last + 1).max(self.shipped);
        self.settled.extend(self.sealed.drain(kept..).map(|batch| (batch.tickets, Fate::Unsent)));
    }

    pub fn abandon(&mut self) {
        let unanswered = self.sealed.range_mut(self.failed..self.shipped);
        unanswered.for_each(|batch| batch.is_in_doubt = true);
        let error = match mem::replace(&mut self.state, State::Flowing) {
            State::Failing(error) | State::Stalled(error, _) => Some(error),
            State::Flowing => None,
        };
        self.give_up(error);
    }

    /// Decides what follows the failure of the first batch, with nothing else under way.
    fn recover(&mut self, error: Error) {
        use ResponseError::{MessageTooLarge, RecordListTooLarge};
        if let Error::Rejected { code: MessageTooLarge | RecordListTooLarge, .. } = error {
            // The topic's limit is on compressed batches, and many users may not look it up.
            self.too_large = self.too_large.min(self.sealed[0].records.size() * 3 / 4);
            if self.halve(0) {
                return;
            }
        }
        let is_in_doubt = self.sealed[0].is_in_doubt;
        let is_plain = self.partition.leader.is_none() || matches!(error, Error::Rejected { .. });
        let patience = match is_in_doubt {
            true if self.identity.is_none() => Duration::ZERO,
            false if is_plain && !self.has_written => self.patience.min(FIRST_PATIENCE),
            _ => self.patience,
        };
        let is_new = self.retry.is_none();
        match self.retry.get_or_insert_default().after(&error, patience) {
            Some(due) => {
                self.trouble = is_new.then(|| error.clone());
                self.state = State::Stalled(error, due);
            }
            None => {
                if !is_in_doubt {
                    let refused = self.sealed.pop_front().expect("a batch failed");
                    self.settled.push((refused.tickets, Fate::Refused(error.clone())));
                }
                self.give_up(Some(error));
            }
        }
    }

    fn give_up(&mut self, error: Option<Error>) {
        (self.has_failed, self.shipped, self.failed) = (true, 0, 0);
        for batch in self.sealed.drain(..) {
            let fate = if batch.is_in_doubt { Fate::Unknown(error.clone()) } else { Fate::Unsent };
            self.settled.push((batch.tickets, fate));
        }
    }

    /// Makes two batches of one, unless it is a single record. The later ones keep their numbers.
    fn halve(&mut self, place: usize) -> bool {
        let batch = &mut self.sealed[place];
        let half = batch.tickets.len() / 2;
        if half > 0 {
            let [first, second] = batch.records.split_at(half).map(Arc::new);
            batch.records = first;
            let second = Sealed {
                records: second,
                tickets: batch.tickets.split_off(half),
                sequence: batch.sequence + half as u64,
                is_in_doubt: batch.is_in_doubt,
            };
            self.sealed.insert(place + 1, second);
        }
        half > 0
    }
}
