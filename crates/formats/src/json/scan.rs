//! Checks JSON without building anything. Each function takes the place where its piece of syntax
//! begins and returns the place after it.

use std::fmt;

use super::next_special;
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

/// The next byte that is not white space, and its place. The byte is zero at the end.
#[inline(always)]
pub(super) fn token(bytes: &[u8], mut at: usize) -> (u8, usize) {
    loop {
        match bytes.get(at) {
            Some(&byte) if byte > b' ' => return (byte, at),
            Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
            _ => return (0, at),
        }
    }
}

/// Also tells whether the string holds an escape.
#[inline(always)]
pub(super) fn string(bytes: &[u8], at: usize) -> Result<(usize, bool), Syntax> {
    let at = next_special(bytes, at + 1);
    match bytes.get(at) {
        Some(b'"') => Ok((at + 1, false)),
        _ => Ok((rest_of_string(bytes, at)?, true)),
    }
}

#[inline(never)]
fn rest_of_string(bytes: &[u8], mut at: usize) -> Result<usize, Syntax> {
    loop {
        at = match bytes.get(at..) {
            Some([b'"', ..]) => return Ok(at + 1),
            Some([b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..]) => at + 2,
            Some([b'\\', b'u', rest @ ..]) => {
                let digits = rest.iter().take(4).take_while(|b| b.is_ascii_hexdigit());
                match digits.count() {
                    4 => at + 6,
                    count => return fail(bytes, at + 2 + count, Problem::BadEscape),
                }
            }
            Some([b'\\', ..]) => return fail(bytes, at + 1, Problem::BadEscape),
            _ => return fail(bytes, at, Problem::RawControl),
        };
        at = next_special(bytes, at);
    }
}

#[inline(always)]
pub(super) fn number(bytes: &[u8], mut at: usize) -> Result<usize, Syntax> {
    at += usize::from(bytes.get(at) == Some(&b'-'));
    at = match bytes.get(at) {
        Some(b'0') => at + 1,
        _ => digits(bytes, at)?,
    };
    if bytes.get(at) == Some(&b'.') {
        at = digits(bytes, at + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(at) {
        let signed = matches!(bytes.get(at + 1), Some(b'+' | b'-'));
        at = digits(bytes, at + 1 + usize::from(signed))?;
    }
    Ok(at)
}

/// Takes eight bytes at a time, since a branch for each digit mispredicts on every number.
#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> Result<usize, Syntax> {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let mut at = start;
    loop {
        let Some(chunk) = bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) else {
            while bytes.get(at).is_some_and(u8::is_ascii_digit) {
                at += 1;
            }
            break;
        };
        let values = u64::from_le_bytes(*chunk) ^ (EACH_BYTE * u64::from(b'0'));
        let above_nine = (values | values.wrapping_add(EACH_BYTE * 0x76)) & (EACH_BYTE * 0x80);
        at += above_nine.trailing_zeros() as usize / 8;
        if above_nine != 0 {
            break;
        }
    }
    match at > start {
        true => Ok(at),
        false => fail(bytes, at, Problem::NoDigit),
    }
}

#[inline(always)]
fn word<const N: usize>(bytes: &[u8], at: usize, word: &[u8; N]) -> Result<usize, Syntax> {
    match bytes.get(at..).unwrap_or_default() {
        rest if rest.starts_with(word) => Ok(at + N),
        rest if word.starts_with(rest) => fail(bytes, bytes.len(), Problem::Truncated),
        _ => fail(bytes, at, Problem::NoValue),
    }
}

/// Any value, after any white space. `depth` containers are open around it.
#[inline(always)]
pub(super) fn value(bytes: &[u8], at: usize, depth: usize) -> Result<usize, Syntax> {
    let (first, at) = token(bytes, at);
    if first == b'"' {
        return Ok(string(bytes, at)?.0);
    }
    match first {
        b'-' | b'0'..=b'9' => number(bytes, at),
        b'{' => skip_object(bytes, at, depth),
        b'[' => skip_array(bytes, at, depth),
        b't' => word(bytes, at, b"true"),
        b'f' => word(bytes, at, b"false"),
        b'n' => word(bytes, at, b"null"),
        _ => fail(bytes, at, Problem::NoValue),
    }
}

#[inline(never)]
fn skip_object(bytes: &[u8], at: usize, depth: usize) -> Result<usize, Syntax> {
    object(bytes, at, depth, |_, at| value(bytes, at, depth + 1))
}

#[inline(never)]
fn skip_array(bytes: &[u8], at: usize, depth: usize) -> Result<usize, Syntax> {
    list(bytes, at, depth, b']', |at| value(bytes, at, depth + 1))
}

/// Where a string's contents lie between its quotes.
#[derive(Clone, Copy)]
pub(super) struct Quoted {
    pub start: usize,
    pub end: usize,
    pub escaped: bool,
}

#[inline(always)]
pub(super) fn quoted(bytes: &[u8], at: usize) -> Result<Quoted, Syntax> {
    let (after, escaped) = string(bytes, at)?;
    Ok(Quoted { start: at + 1, end: after - 1, escaped })
}

/// Hands `member` each name and the place after its colon.
#[inline(always)]
pub(super) fn object(
    bytes: &[u8],
    at: usize,
    depth: usize,
    mut member: impl FnMut(Quoted, usize) -> Result<usize, Syntax>,
) -> Result<usize, Syntax> {
    list(
        bytes,
        at,
        depth,
        b'}',
        #[inline(always)]
        |at| {
            let name = match token(bytes, at) {
                (b'"', at) => quoted(bytes, at)?,
                (_, at) => return fail(bytes, at, Problem::NoName),
            };
            match token(bytes, name.end + 1) {
                (b':', at) => member(name, at + 1),
                (_, at) => fail(bytes, at, Problem::NoColon),
            }
        },
    )
}

/// An opening bracket, items separated by commas, then `close`.
#[inline(always)]
pub(super) fn list(
    bytes: &[u8],
    at: usize,
    depth: usize,
    close: u8,
    mut item: impl FnMut(usize) -> Result<usize, Syntax>,
) -> Result<usize, Syntax> {
    if depth >= MAX_DEPTH {
        return fail(bytes, at, Problem::TooDeep);
    }
    let (first, mut at) = token(bytes, at + 1);
    if first == close {
        return Ok(at + 1);
    }
    loop {
        match token(bytes, item(at)?) {
            (b',', comma) => at = comma + 1,
            (byte, at) if byte == close => return Ok(at + 1),
            (_, at) => return fail(bytes, at, Problem::NoComma),
        }
    }
}
