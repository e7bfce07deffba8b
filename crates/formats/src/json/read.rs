//! Builds the wanted parts of a JSON document.

use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use super::quotes::Quotes;
use super::scan::{self, Quoted, Scanner};
use super::syntax::{Problem, Syntax, fail};
use crate::{Arena, DecodeError, Fields, Number, Value};

/// Reads a whole JSON document.
pub fn parse_json<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, DecodeError> {
    Ok(document(text.as_bytes(), &Fields::ALL, arena)?.1)
}

pub(crate) fn is_number(text: &str) -> bool {
    scan::number(text.as_bytes(), 0).is_ok_and(|end| end == text.len())
}

#[inline]
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// Checks all of `bytes`, and gives their text (less any byte order mark) and the wanted fields.
#[inline]
pub(crate) fn document<'a>(
    bytes: &'a [u8],
    fields: &Fields,
    arena: &'a Arena,
) -> Result<(&'a str, Value<'a>), Syntax> {
    let bytes = without_bom(bytes);
    let Ok(text) = simdutf8::basic::from_utf8(bytes) else {
        let at = str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), str::len);
        return fail(bytes, at, Problem::NotUtf8);
    };
    let mut quotes = Quotes::new();
    let (mut scanner, mut value) = (Scanner::new(bytes, quotes.list(bytes)), Value::Null);
    let end = Reader { text, arena }.value(&mut scanner, 0, 0, fields, &mut value)?;
    match scan::token(bytes, end) {
        (_, end) if end == bytes.len() => Ok((text, value)),
        (_, at) => fail(bytes, at, Problem::Trailing),
    }
}

struct Reader<'a> {
    text: &'a str,
    arena: &'a Arena,
}

impl<'a> Reader<'a> {
    /// Puts the value that begins at `at` in `out`, and returns the place after it.
    fn value(
        &self,
        scanner: &mut Scanner<'_>,
        at: usize,
        depth: usize,
        fields: &Fields,
        out: &mut Value<'a>,
    ) -> Result<usize, Syntax> {
        let bytes = self.text.as_bytes();
        let (first, at) = scan::token(bytes, at);
        match (first, fields.element()) {
            (b'{', _) => self.object(scanner, at, depth, fields, out),
            (b'[', Some(wanted)) => self.array(scanner, at, depth, wanted, out),
            (b'"', _) => {
                let quoted = scanner.string(at)?;
                *out = Value::Text(self.string(quoted));
                Ok(quoted.end + 1)
            }
            _ => {
                let end = scanner.value(at, depth)?;
                *out = match first {
                    b'[' => Value::Array(&[]),
                    b't' => Value::Bool(true),
                    b'f' => Value::Bool(false),
                    b'n' => Value::Null,
                    _ => Value::Number(Number::from_json(&self.text[at..end])),
                };
                Ok(end)
            }
        }
    }

    #[inline(never)]
    fn object(
        &self,
        scanner: &mut Scanner<'_>,
        at: usize,
        depth: usize,
        fields: &Fields,
        out: &mut Value<'a>,
    ) -> Result<usize, Syntax> {
        let bytes = self.text.as_bytes();
        let mut members = ArenaVec::with_capacity_in(fields.width(), self.arena);
        let end = scanner.object(
            at,
            depth,
            fields.sieve(),
            #[inline(always)]
            |scanner, quoted, at| {
                let name = match quoted.escaped {
                    true => self.string(quoted).as_bytes(),
                    false => &bytes[quoted.start..quoted.end],
                };
                let Some(wanted) = fields.member(name) else {
                    return scanner.value(at, depth + 1);
                };
                let mut value = Value::Null;
                let end = self.value(scanner, at, depth + 1, wanted, &mut value)?;
                members.push((self.string(quoted), value));
                Ok(end)
            },
        )?;
        *out = Value::from_members(members);
        Ok(end)
    }

    #[inline(never)]
    fn array(
        &self,
        scanner: &mut Scanner<'_>,
        at: usize,
        depth: usize,
        wanted: &Fields,
        out: &mut Value<'a>,
    ) -> Result<usize, Syntax> {
        let mut items = ArenaVec::new_in(self.arena);
        let end = scanner.list(at, depth, b']', |scanner, at| {
            let mut item = Value::Null;
            let end = self.value(scanner, at, depth + 1, wanted, &mut item)?;
            items.push(item);
            Ok(end)
        })?;
        *out = Value::Array(items.into_bump_slice());
        Ok(end)
    }

    #[inline(always)]
    fn string(&self, quoted: Quoted) -> &'a str {
        let raw = &self.text[quoted.start..quoted.end];
        match quoted.escaped {
            true => unescape(raw, self.arena),
            false => raw,
        }
    }
}

/// Resolves the escapes of a checked string. Half a surrogate pair becomes U+FFFD, as in jq.
#[inline(never)]
fn unescape<'a>(mut raw: &str, arena: &'a Arena) -> &'a str {
    let mut text = ArenaString::with_capacity_in(raw.len(), arena);
    while let Some(backslash) = raw.find('\\') {
        text.push_str(&raw[..backslash]);
        raw = &raw[backslash..];
        if raw.starts_with("\\u") {
            let units = std::iter::from_fn(|| {
                let (digits, rest) = raw.strip_prefix("\\u")?.split_at(4);
                raw = rest;
                u16::from_str_radix(digits, 16).ok()
            });
            text.extend(char::decode_utf16(units).map(|c| c.unwrap_or('\u{fffd}')));
        } else {
            text.push(match raw.as_bytes()[1] {
                b'b' => '\u{8}',
                b'f' => '\u{c}',
                b'n' => '\n',
                b'r' => '\r',
                b't' => '\t',
                itself => itself.into(),
            });
            raw = &raw[2..];
        }
    }
    text.push_str(raw);
    text.into_bump_str()
}
