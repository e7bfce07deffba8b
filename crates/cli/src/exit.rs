//! Exit statuses, after grep's.

use ksift_engine::{Stop, Summary};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// The whole range was read, and nothing matched.
    NoMatch = 1,
    /// An error, or an answer that may be missing records.
    Trouble = 2,
    Interrupted = 130,
}

impl Exit {
    /// A tail has no end to reach, so its time-out is an ordinary way to finish.
    pub fn of(summary: &Summary, is_tail: bool) -> Self {
        match summary.stop {
            Stop::Cancelled => Self::Interrupted,
            Stop::Failed | Stop::ScanLimit => Self::Trouble,
            Stop::Timeout if !is_tail => Self::Trouble,
            _ if summary.has_holes() => Self::Trouble,
            _ if summary.progress.tally.matched == 0 => Self::NoMatch,
            _ => Self::Success,
        }
    }

    pub fn unless(trouble: bool) -> Self {
        if trouble { Self::Trouble } else { Self::Success }
    }
}
