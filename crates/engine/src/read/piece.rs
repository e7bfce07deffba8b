//! What came of reading a run of offsets. Offsets and times are mapped by [`Direction`](super::Direction).

use std::ops::Range;

use bytes::Bytes;

use crate::Tally;

/// A move along a partition: over any records that do not match, and then over one more.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// The position after it.
    pub end: i64,
    /// The merge's clock in this partition is at least this afterwards.
    pub time: i64,
    pub tally: Tally,
    /// Where its row, if it has one, ends in [`Piece::rows`].
    pub row_end: usize,
}

#[derive(Debug)]
pub(super) struct Piece {
    pub start: i64,
    /// Those that take their turn in the merge.
    pub steps: Vec<Step>,
    /// From the last of them to the piece's end. It has no row, so it need not wait.
    pub rest: Step,
    pub rows: Bytes,
    /// Set if these offsets could not be read.
    pub loss: Option<Loss>,
}

#[derive(Debug, Clone)]
pub(crate) struct Loss {
    pub reason: String,
    /// Whether the search should not go on past it.
    pub fatal: bool,
}

impl Step {
    pub fn at(position: i64) -> Self {
        Self { end: position, time: i64::MIN, tally: Tally::default(), row_end: 0 }
    }
}

impl Piece {
    pub fn at(position: i64) -> Self {
        Self {
            start: position,
            steps: Vec::new(),
            rest: Step::at(position),
            rows: Bytes::new(),
            loss: None,
        }
    }

    pub fn lost(offsets: Range<i64>, loss: Loss) -> Self {
        Self { rest: Step::at(offsets.end), loss: Some(loss), ..Self::at(offsets.start) }
    }

    pub fn offsets(&self) -> Range<i64> {
        self.start..self.rest.end
    }

    /// The memory that it takes.
    #[inline]
    pub fn size(&self) -> usize {
        self.rows.len() + self.steps.len() * size_of::<Step>()
    }
}

impl Loss {
    pub fn new(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), fatal: false }
    }
}
