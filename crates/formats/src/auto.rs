//! Tells JSON, text and bytes apart.

use crate::decoder::{Content, Reading};
use crate::json::{self, Fault, Problem};
use crate::{Arena, Fields, Format, Part};

/// Reads a payload that names no schema.
#[inline]
pub(crate) fn read<'a>(
    bytes: &'a [u8],
    part: Part,
    fields: &Fields,
    arena: &'a Arena,
) -> Reading<'a> {
    let opening = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let opening = opening.trim_ascii_start();
    let may_be_json = match opening.first() {
        Some(b'{' | b'[') => true,
        // The key `42` is far more often text than a JSON number.
        Some(b'"' | b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => part == Part::Value,
        _ => false,
    };
    if may_be_json {
        match json::document(bytes, fields, arena) {
            Ok((text, value)) => return Reading::of(&Format::Json, Content::Json(text, value)),
            Err(fault) if was_meant_as_json(opening, fault) => return Reading::failed(fault),
            Err(_) => {}
        }
    }
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) if is_printable(bytes) => Reading::of(&Format::String, Content::Text(text)),
        _ => Reading::of(&Format::Base64, Content::Binary),
    }
}

/// Separates damaged JSON from log lines such as `[INFO] started` and `{user} logged in`.
fn was_meant_as_json(opening: &[u8], fault: Fault) -> bool {
    let mut tokens = opening.iter().filter(|byte| !byte.is_ascii_whitespace());
    if !matches!(opening.first(), Some(b'{' | b'[')) {
        return false;
    }
    match (fault.problem, tokens.find(|&&byte| byte != b'[')) {
        (Problem::Truncated | Problem::TooDeep, _) => true,
        (_, Some(b'{')) => tokens.next() == Some(&b'"'),
        (problem, Some(b'"')) => problem != Problem::Trailing,
        _ => false,
    }
}

/// Small integers are valid UTF-8 too; what gives them away is control characters. Escape is
/// let through for the sake of coloured logs.
fn is_printable(bytes: &[u8]) -> bool {
    let is_control = |byte: u8| byte < b' ' && !matches!(byte, b'\t'..=b'\r' | 0x1b);
    // A fold has no early exit, so it compiles to vector instructions.
    !bytes
        .iter()
        .fold(false, |any, &byte| any | is_control(byte))
}
