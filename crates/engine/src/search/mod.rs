//! Running a plan: its phases in turn, within its limits.

mod ledger;
mod manner;
mod rows;
mod tail;

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::plan::{Phase, Scope};
use crate::read::{Next, Reader};
use crate::{Limits, Order, Plan, Problem, Progress, Render, Stop, Summary};
use ledger::Ledger;
use manner::Manner;
pub use rows::Rows;
use rows::Shelf;
use tail::{Finding, Lookout};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);
/// The limit of a query for recent records that sets none.
const RECENT_ROWS: u64 = 100;

/// What a search has to tell next.
#[derive(Debug)]
pub enum Event {
    Rows(Rows),
    Progress(Progress),
    /// The window's likely range is done. Rows from now on are late records.
    Sweeping,
    /// A tail has passed its history, and waits for new records.
    Live,
    /// A tail could not read something. A search names its problems in the summary alone.
    Problem(Problem),
    /// Something else that a tail's user should hear of before the summary.
    Notice(String),
    /// The last event.
    Done(Box<Summary>),
}

/// A running query. Dropping it cancels its work.
pub struct Search {
    pub(crate) scope: Arc<Scope>,
    manner: Manner,
    reader: Reader,
    ledger: Ledger,
    /// What the limits still allow.
    rows_left: Option<u64>,
    scans_left: Option<u64>,
    deadline: Option<Instant>,
    /// Recent records wait here, since they are picked by partition but shown by time.
    shelf: Option<Shelf>,
    queue: VecDeque<Event>,
    next_progress: Instant,
    lookout: Lookout,
    stopped: Option<Stop>,
}

impl Plan {
    /// Starts reading. Without a `render`, matches are only counted. It needs a tokio runtime with
    /// worker threads.
    pub fn run(self, render: Option<Arc<dyn Render>>, limits: Limits) -> Search {
        let Self { scope, marks, problems } = self;
        let rows_left =
            limits.matches.map(NonZeroU64::get).or(scope.query.recent.then_some(RECENT_ROWS));
        let scans_left = limits.scanned.map(NonZeroU64::get);
        let manner = Manner::new(&scope, render, &limits);
        let news = problems.iter().filter(|_| scope.follow).cloned().map(Event::Problem).collect();
        let mut search = Search {
            reader: manner.reader(Phase::Main, false),
            ledger: Ledger::new(marks, problems),
            shelf: scope.query.recent.then(Shelf::default),
            scope,
            manner,
            rows_left,
            scans_left,
            deadline: limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            queue: news,
            next_progress: Instant::now() + PROGRESS_EVERY,
            lookout: Lookout::default(),
            stopped: None,
        };
        search.ledger.enrol(&mut search.reader);
        search
    }
}

impl Search {
    /// Waits for the next event. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> Event {
        loop {
            if let Some(event) = self.queue.pop_front() {
                return event;
            }
            if let Some(stop) = self.stopped {
                return Event::Done(Box::new(self.ledger.summary(stop, &self.scope)));
            }
            self.reader.collect();
            // A busy tail never waits.
            if let Some(finding) = self.lookout.found() {
                self.heed(finding);
            }
            let next = self.take_rows();
            self.take_stock(next);
            if self.stopped.is_none() {
                self.reader.schedule(self.steps_wanted());
                if self.queue.is_empty() && next == Next::Waiting {
                    self.wait().await;
                }
            }
        }
    }

    /// Ends the search here. The events that remain, the summary among them, come at once.
    pub fn cancel(&mut self) {
        self.stop(Stop::Cancelled);
    }

    /// Moves rows whose place is settled to the queue, and gives what the merge has after them.
    fn take_rows(&mut self) -> Next {
        let mut rows = Rows::default();
        let next = loop {
            let next = self.reader.next();
            let Next::Ready(index) = next else { break next };
            if self.rows_left == Some(0) || self.scans_left == Some(0) || rows.is_full() {
                break next;
            }
            let track = &mut self.reader.tracks[index];
            let (tally, time, row) = track.take();
            match (row, &mut self.shelf) {
                (Some(row), Some(shelf)) => shelf.put(time, index, row),
                (Some(row), None) => rows.push(row),
                (None, _) => {}
            }
            track.settle();
            self.rows_left = self.rows_left.map(|left| left - tally.matched);
            self.scans_left = self.scans_left.map(|left| left - tally.scanned);
        };
        if !rows.is_empty() {
            self.queue.push_back(Event::Rows(rows));
        }
        // A tail whose partitions are all gone may yet get new ones.
        if next == Next::Finished && self.reader.mode().live { Next::Waiting } else { next }
    }

    /// Decides whether to stop, to move on to the next phase, or to report progress.
    fn take_stock(&mut self, next: Next) {
        let now = Instant::now();
        let is_due = now >= self.next_progress;
        if is_due || next == Next::Finished {
            self.update_ledger();
        }
        let is_last_phase = next == Next::Finished && self.next_phase().is_none();
        if self.ledger.has_fatal_loss() || (is_due && tail::has_failed(&self.reader)) {
            self.stop(Stop::Failed);
        } else if is_last_phase {
            self.stop(if self.ledger.has_failures() { Stop::Failed } else { Stop::End });
        } else if self.rows_left == Some(0) {
            self.stop(Stop::Limit);
        } else if self.scans_left == Some(0) {
            self.stop(Stop::ScanLimit);
        } else if self.deadline.is_some_and(|deadline| now >= deadline) {
            self.stop(Stop::Timeout);
        } else if next == Next::Finished {
            self.begin_next_phase();
        } else if is_due {
            self.next_progress = now + PROGRESS_EVERY;
            self.queue.push_back(Event::Progress(self.ledger.progress()));
        }
    }

    fn update_ledger(&mut self) {
        let news = self.ledger.update(&mut self.reader);
        if self.scope.follow {
            self.queue.extend(news);
        }
    }

    /// The phase after this one that has anything to read, and whether it is live.
    fn next_phase(&self) -> Option<(Phase, bool)> {
        if self.scope.follow {
            return Some((Phase::Main, true));
        }
        let later = [Phase::Late, Phase::Pending]
            .into_iter()
            .filter(|&phase| phase > self.reader.mode().phase);
        later.into_iter().find(|&phase| self.ledger.has_work(phase)).map(|phase| (phase, false))
    }

    fn begin_next_phase(&mut self) {
        let (phase, live) = self.next_phase().expect("this is not the last");
        if live {
            self.queue.push_back(Event::Live);
            self.lookout.watch_transactions(&self.scope, self.ledger.marks());
            self.lookout.discover(&self.scope, self.ledger.marks());
        } else if phase == Phase::Late && self.shelf.is_none() {
            self.queue.push_back(Event::Sweeping);
        }
        self.reader = self.manner.reader(phase, live);
        self.ledger.enrol(&mut self.reader);
    }

    fn heed(&mut self, finding: Finding) {
        match finding {
            Finding::Partitions(marks) => {
                self.ledger.extend(marks, &mut self.reader);
                self.lookout.discover(&self.scope, self.ledger.marks());
            }
            Finding::Notice(notice) => self.queue.push_back(self.ledger.remark(notice)),
        }
    }

    async fn wait(&mut self) {
        let until =
            self.deadline.map_or(self.next_progress, |deadline| deadline.min(self.next_progress));
        tokio::select! {
            () = self.reader.wait() => {}
            Some(finding) = self.lookout.wait() => self.heed(finding),
            () = sleep_until(until) => {}
        }
    }

    fn steps_wanted(&self) -> u64 {
        let mode = self.reader.mode();
        let limit = if mode.steps_by_record { self.scans_left } else { self.rows_left };
        limit.unwrap_or(u64::MAX)
    }

    fn stop(&mut self, stop: Stop) {
        if self.stopped.is_some() {
            return;
        }
        self.stopped = Some(stop);
        self.update_ledger();
        if stop == Stop::Timeout {
            self.ledger.give_up(&self.reader);
        }
        self.reader.halt();
        self.lookout.stop();
        if let Some(shelf) = self.shelf.take() {
            self.queue
                .push_back(Event::Rows(shelf.into_rows(self.scope.query.order == Order::Newest)));
        }
    }
}
