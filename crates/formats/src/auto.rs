//! Recognises payloads that name no schema.
//!
//! A format is taken only on an opening that is its own, and only if it then accounts for every
//! byte. Otherwise the payload is text or bytes, unless it is plainly damaged JSON.

use crate::json::{Problem, Syntax, without_bom};
use crate::reading::{Content, Reading};
use crate::sink::Sink;
use crate::{Arena, Fields, Format, Part, Value, schemaless};

#[inline]
pub(crate) fn read<'a>(
    bytes: &'a [u8],
    part: Part,
    fields: &Fields,
    sink: &impl Sink<'a>,
) -> Reading<'a> {
    // Prefilters rely on a header's text being its bytes.
    if let (Some(format), Part::Key | Part::Value) = (suggested_by_opening(bytes), part)
        && let Some(reading) = try_format(format, bytes, sink.arena())
    {
        return reading;
    }
    let opening = without_bom(bytes).trim_ascii_start();
    let may_be_json = match opening.first() {
        Some(b'{' | b'[') => true,
        // The key `42` is far more often text than a JSON number.
        Some(b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => part == Part::Value,
        _ => false,
    };
    if may_be_json {
        match Content::json(bytes, fields, sink) {
            Ok(content) => return Reading::of(&Format::Json, content),
            Err(syntax) if was_meant_as_json(opening, syntax) => return Reading::failed(syntax),
            Err(_) => {}
        }
    }
    match printable(bytes) {
        Some(text) => Reading::of(&Format::String, Content::Value(Value::Text(text))),
        None => Reading::of(&Format::Base64, Content::Binary),
    }
}

/// The format, other than JSON, whose maps begin as `bytes` do.
#[inline]
pub(crate) fn suggested_by_opening(bytes: &[u8]) -> Option<&'static Format> {
    match bytes {
        [b'{', b'"', b'~', b':' | b'#', ..] => Some(&Format::TransitJsonVerbose),
        [b'[', b'"', b'^', b' ', ..] | [b'[', b'"', b'~', b'#', ..] => Some(&Format::TransitJson),
        [b'[', b'[', b'"', b'^', b' ', ..] => Some(&Format::TransitJson),
        [b'{', b':', ..] | [b'[', b'{', b':', ..] | [b'#', b':' | b'{', ..] => Some(&Format::Edn),
        [0x81..=0x8f, 0xa3..=0xbf, b'~', b':', ..] => Some(&Format::TransitMessagePack),
        [0x81..=0x8f, ..] | [0xde, 0..0x80, ..] => Some(&Format::MessagePack),
        [0xa1..=0xb9 | 0xbf, ..] | [0xd9, 0xd9, 0xf7, ..] => Some(&Format::Cbor),
        _ => None,
    }
}

#[inline(never)]
fn try_format<'a>(
    format: &'static Format,
    bytes: &'a [u8],
    arena: &'a Arena,
) -> Option<Reading<'a>> {
    let value = schemaless::read(format, bytes, arena).ok()?;
    // Arbitrary bytes now and then parse as a tiny binary map, but not as one with sensible names.
    let is_name = |name: &str| name.starts_with(|c: char| c.is_alphabetic() || "_$@".contains(c));
    let is_likely = match (format, value) {
        (Format::MessagePack | Format::Cbor, Value::Object(members)) => {
            !members.is_empty() && members.iter().all(|(name, _)| is_name(name))
        }
        _ => true,
    };
    is_likely.then(|| Reading::of(format, Content::Value(value)))
}

/// Separates damaged JSON from log lines such as `[INFO] started` and `{user} logged in`.
fn was_meant_as_json(opening: &[u8], syntax: Syntax) -> bool {
    let mut tokens = opening.iter().filter(|byte| !byte.is_ascii_whitespace());
    if !matches!(opening.first(), Some(b'{' | b'[')) {
        return false;
    }
    match (syntax.problem, tokens.find(|&&byte| byte != b'[')) {
        (Problem::Truncated | Problem::TooDeep, _) => true,
        (_, Some(b'{')) => tokens.next() == Some(&b'"'),
        (problem, Some(b'"')) => problem != Problem::Trailing,
        _ => false,
    }
}

/// Small integers are valid UTF-8 too; what gives them away is control characters. Escape is
/// let through for the sake of coloured logs.
#[inline]
pub(crate) fn printable(bytes: &[u8]) -> Option<&str> {
    let is_control = |byte: u8| byte < b' ' && !matches!(byte, b'\t'..=b'\r' | 0x1b);
    // A fold has no early exit, so it compiles to vector instructions.
    let has_control = bytes.iter().fold(false, |any, &byte| any | is_control(byte));
    simdutf8::basic::from_utf8(bytes).ok().filter(|_| !has_control)
}
