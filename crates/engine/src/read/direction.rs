//! Reading backwards as reading forwards in a mirror.

use std::ops::Range;

/// Maps offsets and times so that they always rise in the order of reading. Tracks, pieces and the
/// merge work on mapped values, and so know one direction only. Each mapping is its own inverse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    #[inline]
    pub fn offsets(self, offsets: Range<i64>) -> Range<i64> {
        match self {
            Self::Forwards => offsets,
            Self::Backwards => -offsets.end..-offsets.start,
        }
    }

    /// For a time, or any other number that orders rows.
    #[inline]
    pub fn key(self, key: i64) -> i64 {
        match self {
            Self::Forwards => key,
            // Unlike negation, it cannot overflow.
            Self::Backwards => !key,
        }
    }
}
