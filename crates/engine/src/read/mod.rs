//! Reading one phase of a search: many fetches in, one ordered stream of rows out.
//!
//! Each partition is a [`track::Track`]: its offsets, cut into spans that are unread, being
//! fetched, or read. [`schedule`] picks the most pressing unread spans and sends them off as
//! [`job`]s. A job fetches, then [`survey`]s the batches and [`sift`]s their records into
//! [`piece::Piece`]s of finished rows. Pieces come back in any order and fill their spans, and
//! [`merge`] takes rows from the tracks' heads as soon as their place is settled. A track that
//! fails goes through [`recover`] and is tried again.
//!
//! Reading backwards is the same in a mirror: see [`Direction`].

mod budget;
mod direction;
mod gauge;
mod job;
mod merge;
mod pace;
mod piece;
mod recover;
mod schedule;
mod sift;
mod survey;
mod track;

use std::sync::Arc;

use ksift_kafka::Buffers;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

pub use budget::Budget;
pub(crate) use direction::Direction;
pub(crate) use merge::{Interleave, Next};
pub(crate) use pace::Pace;
pub(crate) use recover::{TRUNCATED, is_topic_gone};
pub(crate) use track::{Health, Track};

use crate::Render;
use crate::plan::{Mark, Phase, Scope};
use job::Outcome;
use merge::Merge;

/// How one phase is to be read. Its jobs share it.
pub(crate) struct Mode {
    pub scope: Arc<Scope>,
    pub phase: Phase,
    /// Reads on past the end, waiting for records.
    pub live: bool,
    pub direction: Direction,
    pub interleave: Interleave,
    /// `None` if matches are only counted.
    pub render: Option<Arc<dyn Render>>,
    /// Every record passes through the merge, so that a scan limit can stop at exactly that one.
    pub steps_by_record: bool,
    pub paces: Vec<Pace>,
    /// For the rows of pieces.
    pub buffers: Buffers,
}

pub(crate) struct Reader {
    mode: Arc<Mode>,
    /// One for each of the plan's marks, in the same order.
    pub tracks: Vec<Track>,
    merge: Merge,
    lanes: schedule::Lanes,
    tasks: JoinSet<Done>,
    /// Received since it was last taken.
    pub bytes: u64,
}

enum Done {
    Fetch(job::Report),
    Recovery(Vec<recover::Report>),
}

impl Reader {
    pub fn new(mode: Mode) -> Self {
        let merge = Merge::new(mode.interleave, mode.direction);
        Self {
            lanes: schedule::Lanes::new(&mode),
            mode: Arc::new(mode),
            tracks: Vec::new(),
            merge,
            tasks: JoinSet::new(),
            bytes: 0,
        }
    }

    pub fn mode(&self) -> &Mode {
        &self.mode
    }

    pub fn add(&mut self, mark: &Mark) -> &mut Track {
        self.merge.add(self.tracks.len());
        self.tracks.push_mut(Track::new(mark, &self.mode))
    }

    /// Starts afresh a track that had nothing to read.
    pub fn replace(&mut self, index: usize, mark: &Mark) {
        self.merge.add(index);
        self.tracks[index] = Track::new(mark, &self.mode);
    }

    /// What the merge has next.
    #[inline]
    pub fn next(&mut self) -> Next {
        self.merge.next(&mut self.tracks)
    }

    /// Takes in the work that has finished.
    pub fn collect(&mut self) {
        while let Some(done) = self.tasks.try_join_next() {
            self.take_in(done);
        }
    }

    /// Waits until there is something new to merge or to schedule. It may be cancelled.
    pub async fn wait(&mut self) {
        let retry = self.tracks.iter().filter_map(Track::retry_at).min();
        tokio::select! {
            Some(done) = self.tasks.join_next() => self.take_in(done),
            () = sleep_until(retry.unwrap_or_else(Instant::now)), if retry.is_some() => {}
            // A tail with no partition yet.
            else => std::future::pending().await,
        }
    }

    /// Drops the work in flight, and frees what was read ahead.
    pub fn halt(&mut self) {
        self.tasks.abort_all();
        self.tracks.iter_mut().for_each(Track::forget_spans);
    }

    fn take_in(&mut self, done: Result<Done, tokio::task::JoinError>) {
        match done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic())) {
            Done::Fetch(report) => {
                self.bytes += report.bytes as u64;
                self.lanes.finish(&report);
                for (errand, outcome) in report.outcomes {
                    self.apply(&errand, outcome);
                    self.merge.touch(errand.track);
                }
            }
            Done::Recovery(reports) => {
                for report in reports {
                    self.merge.touch(report.track);
                    recover::apply(&mut self.tracks[report.track], report, &self.mode);
                }
            }
        }
    }

    fn apply(&mut self, errand: &job::Errand, outcome: Outcome) {
        let track = &mut self.tracks[errand.track];
        if errand.generation != track.generation {
            return;
        }
        let claim = self.mode.direction.offsets(errand.claim.clone());
        track.peeks = matches!(outcome, Outcome::Peek);
        match outcome {
            Outcome::Read(reading) => {
                track.learn(&reading);
                track.fill(claim, reading.pieces);
            }
            Outcome::Again | Outcome::Peek => track.fill(claim, Vec::new()),
            Outcome::NoRoom { batch_bytes } => {
                track.gauge.batch_bytes = batch_bytes;
                track.fill(claim, Vec::new());
            }
            Outcome::Redirected(replica) => {
                let lease = self.mode.scope.cluster.client.settings().read_patience;
                (track.replica, track.replica_expires) = (Some(replica), Instant::now() + lease);
                track.fill(claim, Vec::new());
            }
            Outcome::Failed(error) => {
                track.fill(claim, Vec::new());
                recover::note_failure(track, error, &self.mode);
            }
        }
        track.settle();
    }
}

impl Mode {
    fn shows_aborted(&self) -> bool {
        self.scope.query.isolation == crate::Isolation::Uncommitted
    }
}
