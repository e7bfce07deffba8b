//! One fetch, and what becomes of each partition in it.
//!
//! The task that receives the bytes also sifts them, while they are in its core's cache. Only a
//! long scan under a budget hands them over.

use std::cell::RefCell;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use ksift_kafka::batch::{Batches, Damage, MAX_BATCH_BYTES, Unpacker};
use ksift_kafka::{Ask, BrokerId, Error, Fetched, Isolation};
use tokio::runtime::Handle;
use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, sleep_until};

use super::Mode;
use super::gauge::Sample;
use super::piece::{Loss, Piece};
use super::sift::Sifter;
use super::track::Load;

/// How long a broker may hold a fetch that has no data. New partitions join a tail between polls.
const MAX_WAIT: Duration = Duration::from_millis(250);
/// Kafka does not hold a fetch that starts behind an open transaction, so a tail must pause itself.
const MIN_EMPTY_POLL: Duration = Duration::from_millis(50);
/// Brokers allow batches of about this size by default.
const USUAL_MAX_BATCH_BYTES: usize = (1 << 20) + 1024;

thread_local! {
    static UNPACKER: RefCell<Unpacker> = RefCell::default();
}

/// Partitions can share a fetch if they have the same route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Route {
    pub broker: BrokerId,
    pub isolation: Isolation,
}

pub(super) struct Job {
    pub route: Route,
    pub errands: Vec<Errand>,
    pub max_bytes: usize,
}

/// One partition's part in a job.
pub(super) struct Errand {
    pub track: usize,
    pub generation: u32,
    pub ask: Ask,
    /// The offsets that it may read, not mapped. They include the one asked for.
    pub claim: Range<i64>,
    /// Sifting stops when the rows reach this.
    pub keep: Load,
    /// The bytes that they are likely to reach.
    pub expected_bytes: usize,
    /// Whether to keep a first row that is larger than that by itself.
    pub insist: bool,
    /// How many offsets to pass over at damage of unknown extent.
    pub stride: i64,
}

pub(super) struct Report {
    pub route: Route,
    pub asked_bytes: usize,
    pub bytes: usize,
    pub outcomes: Vec<(Errand, Outcome)>,
}

pub(super) enum Outcome {
    Read(Reading),
    /// Nothing came, and nothing is wrong.
    Again,
    /// The next batch did not fit, and may be this large.
    NoRoom {
        batch_bytes: usize,
    },
    /// A committed fetch found nothing before an open transaction. Compaction may have emptied those
    /// offsets, which only an uncommitted fetch can show, by bringing the batch that follows them.
    Peek,
    Redirected(BrokerId),
    Failed(Error),
}

#[derive(Default)]
pub(super) struct Reading {
    /// In the order of reading.
    pub pieces: Vec<Piece>,
    pub sample: Sample,
    pub stable: i64,
    pub log_end: i64,
    pub unanswered_reason: Option<String>,
    /// Advice on the choice of formats.
    pub notice: Option<String>,
}

impl Job {
    pub async fn run(self, mode: Arc<Mode>, background: Option<Handle>) -> Report {
        let Self { route, ref errands, max_bytes } = self;
        let client = &mode.scope.cluster.client;
        let asks: Vec<_> = errands.iter().map(|errand| errand.ask.clone()).collect();
        let started = Instant::now();
        let answers = client.fetch(route.broker, &asks, route.isolation, max_bytes, MAX_WAIT).await;
        let answers = answers.unwrap_or_else(|error| vec![Err(error); asks.len()]);
        let bytes = answers.iter().flatten().map(|fetched| fetched.batches.len()).sum();
        if mode.live && bytes == 0 {
            sleep_until(started + MIN_EMPTY_POLL).await;
        }
        if let Some(until) = mode.paces.iter().map(|pace| pace.charge(bytes, started)).max() {
            sleep_until(until).await;
        }
        let throttled = client.is_throttled(route.broker);
        let sift = move || self.sift(&mode, answers, bytes, throttled);
        let Some(background) = background else { return sift() };
        // In a set, so that it is cancelled with this task.
        let mut task = JoinSet::new();
        task.spawn_on(async { sift() }, &background);
        match task.join_next().await.expect("it has a task").map_err(JoinError::try_into_panic) {
            Ok(report) => report,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            // The server is shutting down.
            Err(Err(_)) => std::future::pending().await,
        }
    }

    fn sift(
        self,
        mode: &Mode,
        answers: Vec<Result<Fetched, Error>>,
        bytes: usize,
        throttled: bool,
    ) -> Report {
        let Self { route, errands, max_bytes } = self;
        let mut response = Response { mode, route, throttled, had_data: false, largest_batch: 0 };
        let guards =
            Vec::from_iter(errands.iter().map(|it| mode.scope.guard(&it.ask.partition.topic)));
        let outcomes = UNPACKER.with_borrow_mut(|unpacker| {
            let mut sifter = Sifter::new(mode, guards[0].as_deref());
            let outcome = |((errand, answer), guard)| {
                let guard = Option::as_deref(guard);
                if sifter.guard.map(ptr::from_ref) != guard.map(ptr::from_ref)
                    && !sifter.has_run_away()
                {
                    sifter = Sifter::new(mode, guard);
                }
                let outcome = response.outcome(&errand, answer, &mut sifter, unpacker);
                (errand, outcome)
            };
            let outcomes = errands.into_iter().zip(answers).zip(&guards).map(outcome).collect();
            unpacker.trim();
            outcomes
        });
        Report { route, asked_bytes: max_bytes, bytes, outcomes }
    }
}

/// A response, as its partitions are gone through in order.
struct Response<'a> {
    mode: &'a Mode,
    route: Route,
    throttled: bool,
    /// Both so far.
    had_data: bool,
    largest_batch: usize,
}

impl Response<'_> {
    fn outcome(
        &mut self,
        errand: &Errand,
        answer: Result<Fetched, Error>,
        sifter: &mut Sifter<'_>,
        unpacker: &mut Unpacker,
    ) -> Outcome {
        let fetched = match answer {
            Ok(fetched) => fetched,
            Err(Error::Unanswered) if self.throttled => return Outcome::Again,
            Err(error) if error.is_corrupt_log() => return self.stride(errand, Loss::new(error)),
            Err(error) => return Outcome::Failed(error),
        };
        if let Some(replica) =
            fetched.nearby_replica.filter(|&replica| replica != self.route.broker)
        {
            return Outcome::Redirected(replica);
        }
        if sifter.has_run_away() {
            return Outcome::Again;
        }
        let is_first = !self.had_data;
        self.had_data |= !fetched.batches.is_empty();
        let is_committed = self.route.isolation == Isolation::Committed;
        let has_more = errand.ask.offset < if is_committed { fetched.stable } else { fetched.end };
        if Batches::new(&fetched.batches).next().is_none() && (has_more || !self.mode.live) {
            return self.without_batch(errand, &fetched, is_first);
        }
        let reading = sifter.sift(errand, &fetched, self.route.isolation, unpacker);
        self.largest_batch = self.largest_batch.max(reading.sample.batch_bytes);
        // Stopping at a transaction whose end has become known is progress too.
        if reading.pieces.is_empty()
            && !self.mode.live
            && (is_committed || fetched.stable <= errand.ask.offset)
        {
            return Outcome::Failed(Error::NoData);
        }
        Outcome::Read(reading)
    }

    /// The log goes on, yet no whole batch came. Only the first partition with data is sure to get one.
    fn without_batch(&self, errand: &Errand, fetched: &Fetched, is_first: bool) -> Outcome {
        let (asked, sent) = (errand.ask.max_bytes, fetched.batches.len());
        if !is_first {
            return Outcome::NoRoom {
                batch_bytes: (2 * asked).max(self.largest_batch).min(USUAL_MAX_BATCH_BYTES),
            };
        }
        let may_peek = self.route.isolation == Isolation::Committed
            && fetched.stable < fetched.end
            && (errand.claim.end <= fetched.stable || self.mode.shows_aborted());
        match sent {
            0 if self.throttled => Outcome::Again,
            0 if may_peek => Outcome::Peek,
            0 => Outcome::Failed(Error::NoData),
            // The batch says that it is longer than all the broker has.
            _ if sent < asked || asked >= MAX_BATCH_BYTES => {
                self.stride(errand, Loss::new(Damage::Length))
            }
            _ => Outcome::NoRoom { batch_bytes: 2 * asked },
        }
    }

    /// Gives up a few offsets, in the hope of finding the log readable after them.
    fn stride(&self, errand: &Errand, loss: Loss) -> Outcome {
        let offset = errand.ask.offset;
        let lost = self
            .mode
            .direction
            .offsets(offset..offset.saturating_add(errand.stride).min(errand.claim.end));
        let sample = Sample { strode: true, ..Sample::default() };
        Outcome::Read(Reading {
            pieces: vec![Piece::lost(lost, loss)],
            sample,
            ..Reading::default()
        })
    }
}
