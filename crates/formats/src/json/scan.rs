//! Checks JSON without building anything. Each function takes the place where its piece of syntax
//! begins and returns the place after it.

use super::skim::{self, Stop};
use super::special::next_special;
use super::syntax::{Problem, Syntax, fail};
use crate::MAX_DEPTH;
use crate::fields::Sieve;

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

/// The place of `wanted`, if it is the next token.
#[inline(always)]
fn expect(bytes: &[u8], at: usize, wanted: u8) -> Option<usize> {
    match bytes.get(at) {
        Some(&byte) if byte == wanted => Some(at),
        Some(..=b' ') => {
            Some(token(bytes, at)).filter(|token| token.0 == wanted).map(|token| token.1)
        }
        _ => None,
    }
}

/// The place of the closing quote, from a place inside the string.
#[inline(never)]
fn end_of_escaped_string(bytes: &[u8], mut at: usize) -> Result<usize, Syntax> {
    loop {
        at = match bytes.get(at..) {
            Some([b'"', ..]) => return Ok(at),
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

#[inline]
pub(super) fn word(bytes: &[u8], at: usize) -> Result<usize, Syntax> {
    const WORDS: [&[u8]; 3] = [b"null", b"true", b"false"];
    let rest = bytes.get(at..).unwrap_or_default();
    match WORDS.iter().find(|word| rest.starts_with(word)) {
        Some(word) => Ok(at + word.len()),
        None if WORDS.iter().any(|word| word.starts_with(rest)) => {
            fail(bytes, bytes.len(), Problem::Truncated)
        }
        None => fail(bytes, at, Problem::NoValue),
    }
}

/// Where a string's contents lie between its quotes.
#[derive(Clone, Copy)]
pub(super) struct Quoted {
    pub start: usize,
    pub end: usize,
    pub escaped: bool,
}

/// Walks one document from start to end, passing over no string.
pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    /// The closing quotes of the next strings, as far as they are known.
    ends: &'a [u16],
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], ends: &'a [u16]) -> Self {
        Self { bytes, ends }
    }

    #[inline(always)]
    pub fn string(&mut self, quote: usize) -> Result<Quoted, Syntax> {
        let start = quote + 1;
        if let Some(&end) = self.ends.split_off_first() {
            return Ok(Quoted { start, end: end.into(), escaped: false });
        }
        let mut end = next_special(self.bytes, start);
        let escaped = self.bytes.get(end) != Some(&b'"');
        if escaped {
            end = end_of_escaped_string(self.bytes, end)?;
        }
        Ok(Quoted { start, end, escaped })
    }

    /// Any value, after any white space. `depth` containers are open around it.
    #[inline(always)]
    pub fn value(&mut self, at: usize, depth: usize) -> Result<usize, Syntax> {
        let bytes = self.bytes;
        if let Some(quote) = expect(bytes, at, b'"') {
            return Ok(self.string(quote)?.end + 1);
        }
        let (first, at) = token(bytes, at);
        match first {
            b'-' | b'0'..=b'9' => number(bytes, at),
            b'{' => self.skip_object(at, depth),
            b'[' => self.skip_array(at, depth),
            _ => word(bytes, at),
        }
    }

    #[inline(never)]
    fn skip_object(&mut self, at: usize, depth: usize) -> Result<usize, Syntax> {
        self.object(
            at,
            depth,
            Sieve::default(),
            #[inline(always)]
            |scanner, _, at| scanner.value(at, depth + 1),
        )
    }

    #[inline(never)]
    fn skip_array(&mut self, at: usize, depth: usize) -> Result<usize, Syntax> {
        self.list(
            at,
            depth,
            b']',
            #[inline(always)]
            |scanner, at| scanner.value(at, depth + 1),
        )
    }

    /// Hands `member` at least each `wanted` name, and the place after its colon.
    #[inline(always)]
    pub fn object(
        &mut self,
        at: usize,
        depth: usize,
        wanted: Sieve,
        mut member: impl FnMut(&mut Self, Quoted, usize) -> Result<usize, Syntax>,
    ) -> Result<usize, Syntax> {
        let bytes = self.bytes;
        self.list(
            at,
            depth,
            b'}',
            #[inline(always)]
            |scanner, mut at| {
                if !scanner.ends.is_empty() && depth + skim::DEPTH < MAX_DEPTH {
                    match skim::members(bytes, at, &mut scanner.ends, wanted) {
                        Stop::Member(start) => at = start,
                        Stop::End(brace) => return Ok(brace),
                    }
                }
                let Some(quote) = expect(bytes, at, b'"') else {
                    return fail(bytes, token(bytes, at).1, Problem::NoName);
                };
                let name = scanner.string(quote)?;
                match expect(bytes, name.end + 1, b':') {
                    Some(colon) => member(scanner, name, colon + 1),
                    None => fail(bytes, token(bytes, name.end + 1).1, Problem::NoColon),
                }
            },
        )
    }

    /// An opening bracket, items separated by commas, then `close`.
    #[inline(always)]
    pub fn list(
        &mut self,
        at: usize,
        depth: usize,
        close: u8,
        mut item: impl FnMut(&mut Self, usize) -> Result<usize, Syntax>,
    ) -> Result<usize, Syntax> {
        let bytes = self.bytes;
        if depth >= MAX_DEPTH {
            return fail(bytes, at, Problem::TooDeep);
        }
        let (first, mut at) = token(bytes, at + 1);
        if first == close {
            return Ok(at + 1);
        }
        loop {
            let end = item(self, at)?;
            match expect(bytes, end, b',') {
                Some(comma) => at = comma + 1,
                None => {
                    return match token(bytes, end) {
                        (byte, at) if byte == close => Ok(at + 1),
                        (_, at) => fail(bytes, at, Problem::NoComma),
                    };
                }
            }
        }
    }
}
