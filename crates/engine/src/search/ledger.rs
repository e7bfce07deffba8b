//! The account of one run, over all its phases: what was read, what is left, what was lost.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use ksift_kafka::{Error, Partition};
use tokio::time::Instant;

use crate::plan::{Leg, Mark, Phase, Scope};
use crate::read::{Health, Reader, Track, is_topic_gone};
use crate::{Coverage, Event, Problem, Progress, Stop, Summary, Tally};

pub(super) struct Ledger {
    marks: Vec<Mark>,
    /// One for each mark.
    accounts: Vec<Account>,
    /// Those of planning, and the ranges that were passed over.
    problems: Vec<Problem>,
    has_fatal_loss: bool,
    pending_offsets: u64,
    pending: Tally,
    unanswered_reason: Option<String>,
    /// By topic.
    notices: BTreeMap<Arc<str>, String>,
    /// Those that are not about formats.
    remarks: Vec<String>,
    bytes: u64,
    reached: Option<i64>,
    started: Instant,
}

#[derive(Default)]
struct Account {
    extent: Range<i64>,
    tally: Tally,
    covered: u64,
    lost: u64,
    /// Why the rest cannot be read.
    failure: Option<Error>,
}

impl Ledger {
    pub fn new(marks: Vec<Mark>, problems: Vec<Problem>) -> Self {
        Self {
            accounts: marks.iter().map(Account::new).collect(),
            pending_offsets: marks.iter().map(|mark| mark[Phase::Pending].len()).sum(),
            remarks: Vec::from_iter(expiry(&marks)),
            marks,
            problems,
            has_fatal_loss: false,
            pending: Tally::default(),
            unanswered_reason: None,
            notices: BTreeMap::new(),
            bytes: 0,
            reached: None,
            started: Instant::now(),
        }
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    pub fn remark(&mut self, notice: String) -> Event {
        self.remarks.push(notice.clone());
        Event::Notice(notice)
    }

    /// Gives `reader` a track for each mark that it lacks.
    pub fn enrol(&self, reader: &mut Reader) {
        let is_live = reader.mode().live;
        for (mark, account) in self.marks.iter().zip(&self.accounts).skip(reader.tracks.len()) {
            let track = reader.add(mark);
            // A partition's phases go in order, so one that failed sits out the later ones.
            if let Some(error) = account.failure.clone().filter(|_| !is_live) {
                track.health = Health::Failed(error);
            }
        }
    }

    /// Adds `marks`, or puts them in place of those that could not be planned at the start.
    pub fn extend(&mut self, marks: Vec<Mark>, reader: &mut Reader) {
        for mark in marks {
            let is_same = |old: &Mark| !old.planned && old.identity() == mark.identity();
            if let Some(place) = self.marks.iter().position(is_same) {
                reader.replace(place, &mark);
                (self.accounts[place], self.marks[place]) = (Account::new(&mark), mark);
            } else {
                self.accounts.push(Account::new(&mark));
                self.marks.push(mark);
            }
        }
        self.enrol(reader);
    }

    pub fn has_work(&self, phase: Phase) -> bool {
        self.marks
            .iter()
            .zip(&self.accounts)
            .any(|(mark, account)| mark[phase].len() > 0 && account.failure.is_none())
    }

    pub fn has_failures(&self) -> bool {
        self.marks.iter().any(|mark| !mark.planned)
            || self.accounts.iter().any(|account| account.failure.is_some())
    }

    pub fn has_fatal_loss(&self) -> bool {
        self.has_fatal_loss
    }

    /// Takes over what the reader has settled, and gives the problems and notices that are new.
    pub fn update(&mut self, reader: &mut Reader) -> Vec<Event> {
        let (phase, is_live) = (reader.mode().phase, reader.mode().live);
        self.bytes += mem::take(&mut reader.bytes);
        let mut news = Vec::new();
        for ((mark, account), track) in
            self.marks.iter_mut().zip(&mut self.accounts).zip(&mut reader.tracks)
        {
            let settled = mem::take(&mut track.settled);
            mark.horizon = mark.horizon.min(settled.valid_end.unwrap_or(i64::MAX));
            move_mark(mark, track, phase, is_live);
            if let (None, Some(reason)) = (&self.unanswered_reason, settled.unanswered_reason) {
                news.push(Event::Notice(format!("some records may or may not match: {reason}")));
                self.unanswered_reason = Some(reason);
            }
            let topic = &mark.partition.topic;
            if let Some(notice) = settled.notice.filter(|_| !self.notices.contains_key(topic)) {
                news.push(Event::Notice(notice.clone()));
                self.notices.insert(topic.clone(), notice);
            }
            if phase == Phase::Pending {
                self.pending += settled.tally;
            } else {
                account.tally += settled.tally;
                account.covered += settled.covered;
                account.extent.end = account.extent.end.max(mark[Phase::Main].offsets.end);
            }
            for (offsets, loss) in settled.losses {
                account.lost += offsets.end.abs_diff(offsets.start);
                self.has_fatal_loss |= loss.fatal;
                let problem = mark.problem(Some(offsets), loss.reason);
                news.push(Event::Problem(problem.clone()));
                add_problem(&mut self.problems, problem);
            }
            let failure = match &track.health {
                Health::Failed(error) if !track.is_used_up() => Some(error.clone()),
                _ => track.overdue.clone(),
            };
            let was_sound = mem::replace(&mut account.failure, failure).is_none();
            news.extend(account.problem(mark, is_live).filter(|_| was_sound).map(Event::Problem));
        }
        let unread = self.marks.iter().map(|mark| &mark[Phase::Main]).filter(|leg| leg.len() > 0);
        let slowest = unread.map(|leg| leg.clock).min().flatten();
        self.reached = slowest.map(|clock| reader.mode().direction.key(clock));
        news
    }

    /// Counts as failed the partitions that are still being tried, for there is no time left.
    pub fn give_up(&mut self, reader: &Reader) {
        for (account, track) in self.accounts.iter_mut().zip(&reader.tracks) {
            let trouble = track.trouble.clone().filter(|_| !track.is_used_up());
            account.failure = account.failure.take().or(trouble);
        }
    }

    pub fn progress(&self) -> Progress {
        let mut progress = Progress {
            tally: Tally::default(),
            total: 0,
            covered: 0,
            remaining: 0,
            bytes: self.bytes,
            elapsed: self.started.elapsed(),
            reached: self.reached,
            partitions: Vec::with_capacity(self.marks.len()),
        };
        for (mark, Account { extent, tally, covered, lost, .. }) in
            self.marks.iter().zip(&self.accounts)
        {
            let remaining = mark.remaining();
            let total = covered + lost + remaining;
            progress.tally += *tally;
            progress.total += total;
            progress.covered += covered;
            progress.remaining += remaining;
            progress.partitions.push(Coverage {
                topic: mark.partition.topic.clone(),
                partition: mark.partition.index,
                start: extent.start,
                end: extent.end,
                tally: *tally,
                covered: *covered,
                remaining,
                percent: match total {
                    0 if mark.planned => 100.0,
                    _ => (*covered as f64 / total.max(1) as f64 * 1000.0).floor() / 10.0,
                },
            });
        }
        progress
    }

    pub fn summary(&self, stop: Stop, scope: &Scope) -> Summary {
        let accounted = || self.marks.iter().zip(&self.accounts);
        let failures =
            accounted().filter_map(|(mark, account)| account.problem(mark, scope.follow));
        let mut problems: Vec<_> = self.problems.iter().cloned().chain(failures).collect();
        problems.sort_by_key(|problem| {
            (problem.topic.clone(), problem.partition, problem.offsets.clone().map(|at| at.start))
        });

        let mut progress = self.progress();
        progress.tally.unanswered += self.pending.unanswered;
        let kept =
            accounted().filter(|(_, account)| !account.failure.as_ref().is_some_and(is_topic_gone));
        let kept: Vec<_> = kept.map(|(mark, _)| mark.clone()).collect();
        let has_more = scope.grows() || !kept.iter().all(Mark::is_done);
        let has_newer = scope.query.is_open_ended() && scope.query.reads_backwards();
        Summary {
            stop,
            problems,
            pending_offsets: self.pending_offsets,
            pending_matches: self
                .marks
                .iter()
                .all(|mark| mark[Phase::Pending].len() == 0)
                .then_some(self.pending.matched),
            unswept_offsets: self.marks.iter().map(|mark| mark.unswept).sum(),
            unanswered_reason: self
                .unanswered_reason
                .clone()
                .filter(|_| progress.tally.unanswered > 0),
            notices: scope
                .doubts_on_times()
                .chain(self.remarks.iter().chain(self.notices.values()).cloned())
                .collect(),
            cursor: has_more.then(|| scope.cursor(&kept)),
            newer_cursor: has_newer.then(|| scope.newer_cursor(&kept)),
            progress,
        }
    }
}

impl Account {
    fn new(mark: &Mark) -> Self {
        Self { extent: mark.extent(), ..Self::default() }
    }

    fn problem(&self, mark: &Mark, is_endless: bool) -> Option<Problem> {
        let left = if mark.remaining() > 0 || is_endless {
            mark.extent()
        } else {
            mark[Phase::Pending].offsets.clone()
        };
        let offsets = if is_endless { left.start..i64::MAX } else { left };
        Some(mark.problem(Some(offsets), self.failure.as_ref()?))
    }
}

fn expiry(marks: &[Mark]) -> Option<String> {
    let Partition { topic, index, .. } = &marks.iter().find(|mark| mark.expired > 0)?.partition;
    let count: u64 = marks.iter().map(|mark| mark.expired).sum();
    Some(format!(
        "retention or a request has already deleted {count} of the offsets asked for, \
         starting with {topic} partition {index}"
    ))
}

fn move_mark(mark: &mut Mark, track: &Track, phase: Phase, is_live: bool) {
    mark.partition = track.partition.clone();
    mark.stable = track.stable;
    mark[phase] = track.leg();
    if is_live {
        // What is left of a tail is how far it lags.
        mark[phase] = Leg::new(mark[phase].offsets.start, track.log_end);
        mark.horizon = mark[phase].offsets.end;
    }
}

/// Joins a problem to one of the same kind that it borders on.
fn add_problem(problems: &mut Vec<Problem>, new: Problem) {
    let joined = problems
        .iter_mut()
        .rev()
        .find(|old| (&old.topic, old.partition) == (&new.topic, new.partition));
    if let Some(Problem { offsets: Some(old), reason, .. }) = joined
        && let Some(offsets) = &new.offsets
        && *reason == new.reason
        && (old.end == offsets.start || offsets.end == old.start)
    {
        *old = old.start.min(offsets.start)..old.end.max(offsets.end);
    } else {
        problems.push(new);
    }
}
