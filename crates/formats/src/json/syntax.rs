//! The ways in which text fails to be JSON.

use std::fmt;

use crate::{DecodeError, MAX_DEPTH};

/// Where and why a document is not JSON.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Syntax {
    pub at: usize,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    Truncated,
    NotUtf8,
    TooDeep,
    Trailing,
    NoValue,
    NoName,
    NoColon,
    NoComma,
    NoDigit,
    BadEscape,
    RawControl,
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid JSON at byte {}: ", self.at)?;
        f.write_str(match self.problem {
            Problem::TooDeep => return write!(f, "nested more than {MAX_DEPTH} levels deep"),
            Problem::Truncated => "it ends too early",
            Problem::NotUtf8 => "not UTF-8",
            Problem::Trailing => "more follows the end of the value",
            Problem::NoValue => "expected a value",
            Problem::NoName => "expected a name in double quotes",
            Problem::NoColon => "expected a colon",
            Problem::NoComma => "expected a comma or a closing bracket",
            Problem::NoDigit => "expected a digit",
            Problem::BadEscape => "unknown escape",
            Problem::RawControl => "a control character in a string must be escaped",
        })
    }
}

impl From<Syntax> for DecodeError {
    fn from(syntax: Syntax) -> Self {
        Self::malformed(syntax)
    }
}

#[cold]
pub(super) fn fail<T>(bytes: &[u8], at: usize, problem: Problem) -> Result<T, Syntax> {
    Err(match at < bytes.len() {
        true => Syntax { at, problem },
        false => Syntax { at: bytes.len(), problem: Problem::Truncated },
    })
}
