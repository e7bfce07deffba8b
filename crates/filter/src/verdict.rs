//! The answer for one record.

use ksift_formats::DecodeError;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub matched: bool,
    /// Whether a part that the test decoded was undecodable. Parts it had no need of are not counted.
    pub undecodable: bool,
    /// Why the record might have matched although `matched` is false.
    pub unanswered: Option<Unanswered>,
}

/// Why a condition could be found neither to hold nor to fail. A search that meets one is incomplete.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unanswered {
    /// The record names a schema that could not be loaded.
    #[error("{0}")]
    Schema(DecodeError),
    /// The condition needed more work than one record is allowed.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// A bound on the work that one record may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error(
        "the regex backtracked past its limit; try it without nested repeats, or without look-around and back-references"
    )]
    Backtracking,
    #[error("the expression built or compared too much for one record; try it with fewer `[]`")]
    Work,
    #[error("arithmetic takes numbers of up to 1,000 digits on each side of the point")]
    Digits,
}

/// Whether one condition holds.
pub(crate) type Answer = Result<bool, Unanswered>;

/// The answer to a condition that needed a part which cannot be decoded.
pub(crate) fn without_part(error: &DecodeError) -> Answer {
    match error.is_schema_unavailable() {
        true => Err(Unanswered::Schema(error.clone())),
        false => Ok(false),
    }
}

/// Whether any answer is yes. One yes settles it, even after a doubt.
#[inline]
pub(crate) fn any(answers: impl IntoIterator<Item = Answer>) -> Answer {
    let mut so_far = Ok(false);
    for answer in answers {
        match answer {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(_) => so_far = so_far.and(answer),
        }
    }
    so_far
}
