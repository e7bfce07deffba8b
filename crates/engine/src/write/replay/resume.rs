//! Where a replay that stopped has to go on, so that nothing is lost.
//!
//! Each source goes back to its first record that was not acknowledged. If its records went to
//! several partitions, some after that one may have been, and would be sent again.

use crate::plan::{Leg, Mark, Phase};
use crate::write::Fate;
use crate::{Plan, Summary};

/// What has become of one source's matches.
#[derive(Clone, Default)]
pub(super) struct Trail {
    /// How many were handed over to be sent, and the offset after the last of them.
    taken: u64,
    after: i64,
    /// The number and the offset of the first that is not acknowledged.
    first_open: Option<(u64, i64)>,
    /// How many of those taken are certainly not in the destination.
    absent: u64,
}

impl Trail {
    /// Gives the number of the match at `offset`, counted from 0.
    #[inline]
    pub fn take(&mut self, offset: i64) -> u64 {
        (self.taken, self.after) = (self.taken + 1, offset + 1);
        self.taken - 1
    }

    /// The match at `offset` was read, but too late to be taken.
    pub fn leave(&mut self, offset: i64) {
        self.reopen(self.taken, offset);
    }

    /// A match that was taken has not been acknowledged.
    pub fn fail(&mut self, number: u64, offset: i64, fate: Fate) {
        self.absent += u64::from(fate != Fate::Unknown);
        self.reopen(number, offset);
    }

    pub fn may_repeat(&self) -> u64 {
        self.first_open.map_or(0, |(first, _)| self.taken - first - self.absent)
    }

    fn reopen(&mut self, number: u64, offset: i64) {
        self.first_open = self.first_open.into_iter().chain([(number, offset)]).min();
    }
}

/// `None` if nothing is left.
pub(super) fn cursor(plan: &Plan, trails: &[Trail], summary: &Summary) -> Option<String> {
    let sources = plan.marks.iter().zip(trails).zip(&summary.progress.partitions);
    let marks = sources.filter_map(|((mark, trail), coverage)| {
        let is_uncounted = summary.pending_matches.is_none() && mark[Phase::Pending].len() > 0;
        let from = match trail.first_open {
            Some((_, offset)) => offset,
            None if coverage.remaining == 0 => is_uncounted.then_some(i64::MAX)?,
            None => trail.after.max(mark.extent().start.saturating_add_unsigned(coverage.covered)),
        };
        Some(starting_at(mark, from))
    });
    let marks = Vec::from_iter(marks);
    (!marks.is_empty()).then(|| plan.scope.cursor(&marks))
}

fn starting_at(mark: &Mark, offset: i64) -> Mark {
    let mut mark = mark.clone();
    for phase in [Phase::Main, Phase::Late] {
        let offsets = &mark[phase].offsets;
        mark[phase] = Leg::new(offset.clamp(offsets.start, offsets.end), offsets.end);
    }
    mark
}
