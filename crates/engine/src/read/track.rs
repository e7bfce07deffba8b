//! One partition's progress through one phase. Offsets and times are mapped by [`Direction`].

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use ksift_kafka::{BrokerId, Error, Partition, Retry};
use tokio::time::Instant;

use super::gauge::Gauge;
use super::job::Reading;
use super::piece::{Loss, Piece, Step};
use super::{Direction, Mode};
use crate::Tally;
use crate::plan::{Leg, Mark};

pub(crate) struct Track {
    pub partition: Partition,
    /// A replica nearby to read from in place of the leader.
    pub(super) replica: Option<BrokerId>,
    /// When to ask the leader again, for a replica that has fallen behind only seems quiet.
    pub(super) replica_expires: Instant,
    /// Below this offset every transaction is known to have ended. Not mapped.
    pub stable: i64,
    /// The next fetch is to be uncommitted, whatever its offset.
    pub(super) peeks: bool,
    /// The log's end, as last heard. Not mapped.
    pub log_end: i64,
    pub health: Health,
    /// A failure that has lasted too long, while a live tail keeps trying.
    pub overdue: Option<Error>,
    /// The last failure, if nothing has been read since.
    pub trouble: Option<Error>,
    pub(super) retry: Retry,
    pub(super) gauge: Gauge,
    /// Rises when the spans are dropped, so that fetches still under way are ignored.
    pub(super) generation: u32,
    /// What has been settled since it was last taken.
    pub settled: Settled,
    /// Rows handed out in this phase.
    pub(super) rows_taken: u64,

    direction: Direction,
    /// The offsets not yet settled. A cursor resumes at their start.
    left: Range<i64>,
    /// The greatest time so far. It never falls, so it is a bound on all that is to come.
    clock: i64,
    /// They tile `left`, except that the first may have been entered.
    spans: VecDeque<Span>,
    /// How many of the first span's steps have been taken.
    steps_taken: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Health {
    Sound,
    /// To be looked up again at this time.
    Troubled(Instant),
    Recovering,
    Failed(Error),
}

#[derive(Debug, Default)]
pub(crate) struct Settled {
    pub tally: Tally,
    pub covered: u64,
    /// Their offsets are not mapped.
    pub losses: Vec<(Range<i64>, Loss)>,
    /// From this offset on, not mapped, the log may not be the one that was planned.
    pub valid_end: Option<i64>,
    pub unanswered_reason: Option<String>,
    pub notice: Option<String>,
}

enum Span {
    Unread(Range<i64>),
    Fetching(Range<i64>, Load),
    Read(Piece),
}

/// What spans hold, or are expected to.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    pub bytes: usize,
    pub rows: u64,
}

/// A track's state, as the scheduler sees it.
pub(super) struct Outlook {
    /// The first unread span, and the number of spans before it.
    pub unread: Option<(Range<i64>, usize)>,
    pub load: Load,
    pub fetching: bool,
}

pub(super) enum Head {
    /// A step is ready, with this time.
    Ready(i64),
    /// Nothing is, and what comes will have at least this time.
    Waiting(i64),
    Finished,
}

impl Track {
    pub(super) fn new(mark: &Mark, mode: &Mode) -> Self {
        let Leg { offsets, clock } = mark[mode.phase].clone();
        let left = if mode.live && mark.planned {
            offsets.start..i64::MAX
        } else {
            mode.direction.offsets(offsets)
        };
        let mut track = Self {
            partition: mark.partition.clone(),
            replica: None,
            replica_expires: Instant::now(),
            stable: mark.stable,
            peeks: false,
            log_end: mark.horizon,
            health: Health::Sound,
            overdue: None,
            trouble: None,
            retry: Retry::default(),
            gauge: Gauge::default(),
            generation: 0,
            settled: Settled::default(),
            rows_taken: 0,
            direction: mode.direction,
            left,
            clock: clock.unwrap_or(i64::MIN),
            spans: VecDeque::new(),
            steps_taken: 0,
        };
        track.forget_spans();
        track
    }

    /// What is left, unmapped, for a cursor.
    pub fn leg(&self) -> Leg {
        let clock = (self.clock != i64::MIN && !self.left.is_empty()).then_some(self.clock);
        Leg { offsets: self.direction.offsets(self.left.clone()), clock }
    }

    pub fn is_used_up(&self) -> bool {
        self.left.is_empty()
    }

    pub(super) fn retry_at(&self) -> Option<Instant> {
        if let Health::Troubled(at) = self.health { Some(at) } else { None }
    }

    pub(super) fn outlook(&self) -> Outlook {
        let mut outlook = Outlook { unread: None, load: Load::default(), fetching: false };
        for (depth, span) in self.spans.iter().enumerate() {
            let load = match span {
                Span::Unread(offsets) => {
                    outlook.unread.get_or_insert((offsets.clone(), depth));
                    continue;
                }
                Span::Fetching(_, load) => {
                    outlook.fetching = true;
                    *load
                }
                Span::Read(piece) => {
                    let taken = if depth == 0 { self.steps_taken } else { 0 };
                    Load { bytes: piece.size(), rows: (piece.steps.len() - taken) as u64 }
                }
            };
            outlook.load.bytes += load.bytes;
            outlook.load.rows += load.rows;
        }
        outlook
    }

    /// Marks the unread span at `depth`, up to `end`, as being fetched.
    pub(super) fn claim(&mut self, depth: usize, end: i64, load: Load) {
        let Span::Unread(unread) = &self.spans[depth] else {
            unreachable!("only unread spans are claimed")
        };
        let (claimed, rest) = (unread.start..end, end..unread.end);
        self.spans[depth] = Span::Fetching(claimed, load);
        if !rest.is_empty() {
            self.spans.insert(depth + 1, Span::Unread(rest));
        }
    }

    /// Puts `pieces`, which lie in order within `claim`, in its place. What they leave is unread again.
    pub(super) fn fill(&mut self, claim: Range<i64>, pieces: Vec<Piece>) {
        let is_claim =
            |span: &Span| matches!(span, Span::Fetching(offsets, _) if *offsets == claim);
        let depth =
            self.spans.iter().position(is_claim).expect("a claim is kept until it is filled");
        let later = self.spans.split_off(depth);
        let mut position = claim.start;
        for piece in pieces {
            self.push(Span::Unread(position..piece.start));
            position = piece.rest.end;
            self.push(Span::Read(piece));
        }
        self.push(Span::Unread(position..claim.end));
        later.into_iter().skip(1).for_each(|span| self.push(span));
    }

    fn push(&mut self, span: Span) {
        match (self.spans.back_mut(), span) {
            (_, Span::Unread(offsets)) if offsets.is_empty() => {}
            (Some(Span::Unread(earlier)), Span::Unread(later)) => earlier.end = later.end,
            // With no offsets it only tells the time of what follows, which must come first.
            (Some(_), Span::Read(piece)) if piece.offsets().is_empty() => {}
            (_, span) => self.spans.push_back(span),
        }
    }

    pub(super) fn learn(&mut self, reading: &Reading) {
        self.replica.take_if(|_| self.replica_expires <= Instant::now());
        self.retry = Retry::default();
        (self.overdue, self.trouble) = (None, None);
        self.stable = self.stable.max(reading.stable);
        self.log_end = self.log_end.max(reading.log_end);
        self.gauge.learn(&reading.sample);
        if self.settled.notice.is_none() {
            self.settled.notice.clone_from(&reading.notice);
        }
        if self.settled.unanswered_reason.is_none() {
            self.settled.unanswered_reason.clone_from(&reading.unanswered_reason);
        }
    }

    /// Gives up the unread part of `offsets`, which are not mapped.
    pub(super) fn lose(&mut self, offsets: Range<i64>, reason: &str) {
        let lost = self.direction.offsets(offsets);
        for span in mem::take(&mut self.spans) {
            match span {
                Span::Unread(unread) if unread.start < lost.end && lost.start < unread.end => {
                    let both = unread.start.max(lost.start)..unread.end.min(lost.end);
                    self.push(Span::Unread(unread.start..both.start));
                    self.push(Span::Read(Piece::lost(both.clone(), Loss::new(reason))));
                    self.push(Span::Unread(both.end..unread.end));
                }
                span => self.push(span),
            }
        }
    }

    /// Starts over with `left`, which is not mapped.
    pub(super) fn restart(&mut self, left: Range<i64>) {
        self.left = self.direction.offsets(left);
        self.forget_spans();
    }

    pub(super) fn forget_spans(&mut self) {
        self.generation += 1;
        self.steps_taken = 0;
        self.spans.clear();
        self.push(Span::Unread(self.left.clone()));
    }

    /// Moves past all that has been read and has no turn to wait for.
    #[inline]
    pub fn settle(&mut self) {
        while let Some(Span::Read(piece)) = self.spans.front_mut()
            && self.steps_taken == piece.steps.len()
        {
            let (rest, offsets) = (piece.rest, piece.offsets());
            if let Some(loss) = piece.loss.take() {
                self.left.start = offsets.end;
                self.settled.losses.push((self.direction.offsets(offsets), loss));
            }
            self.advance(rest);
            self.spans.pop_front();
            self.steps_taken = 0;
        }
    }

    #[inline]
    pub(super) fn head(&mut self) -> Head {
        self.settle();
        match self.spans.front() {
            Some(Span::Read(piece)) => {
                Head::Ready(self.clock.max(piece.steps[self.steps_taken].time))
            }
            Some(Span::Unread(_)) if matches!(self.health, Health::Failed(_)) => Head::Finished,
            Some(_) => Head::Waiting(self.clock),
            None => Head::Finished,
        }
    }

    pub(super) fn clock(&self) -> i64 {
        self.clock
    }

    /// Takes the step that is ready. Gives its counts, its time and its row, if it has one.
    #[inline]
    pub fn take(&mut self) -> (Tally, i64, Option<&[u8]>) {
        let Some(Span::Read(piece)) = self.spans.front() else { unreachable!("a step is ready") };
        let step = piece.steps[self.steps_taken];
        let row_start = self.steps_taken.checked_sub(1).map_or(0, |last| piece.steps[last].row_end);
        self.steps_taken += 1;
        self.rows_taken += step.tally.matched;
        self.advance(step);
        let Some(Span::Read(piece)) = self.spans.front() else { unreachable!("it is still there") };
        (
            step.tally,
            self.clock,
            (step.tally.matched > 0).then(|| &piece.rows[row_start..step.row_end]),
        )
    }

    #[inline]
    fn advance(&mut self, step: Step) {
        self.settled.tally += step.tally;
        self.settled.covered += step.end.abs_diff(self.left.start);
        self.left.start = step.end;
        self.clock = self.clock.max(step.time);
    }
}
