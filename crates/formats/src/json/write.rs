//! Writes pieces of JSON.

use std::io::Write;

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;

use super::scan::{Scanner, token};
use super::special::{has_special, next_special};
use crate::cursor::any_word;

/// Appends `text` as a JSON string, quotes included.
#[inline]
pub fn write_json_string(text: &str, out: &mut Vec<u8>) {
    write_utf8(text.as_bytes(), out);
}

/// The same for text that has been checked but is still bytes.
#[inline]
pub(crate) fn write_utf8(mut rest: &[u8], out: &mut Vec<u8>) {
    out.reserve(rest.len() + 2);
    out.push(b'"');
    if rest.len() <= 32 && !any_word(rest, has_special) {
        out.extend_from_slice(rest);
        return out.push(b'"');
    }
    loop {
        let (plain, special) = rest.split_at(next_special(rest, 0));
        out.extend_from_slice(plain);
        let [byte, after @ ..] = special else { break };
        write_escape(*byte, out);
        rest = after;
    }
    out.push(b'"');
}

#[inline(never)]
fn write_escape(byte: u8, out: &mut Vec<u8>) {
    let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit)];
    match byte {
        b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
        b'\n' => out.extend_from_slice(b"\\n"),
        b'\r' => out.extend_from_slice(b"\\r"),
        b'\t' => out.extend_from_slice(b"\\t"),
        _ => out.extend_from_slice(&[b'\\', b'u', b'0', b'0', hex(byte >> 4), hex(byte & 15)]),
    }
}

/// Appends `bytes` as a JSON string of base64.
pub(crate) fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    write!(out, "\"{}\"", Base64Display::new(bytes, &BASE64_STANDARD))
        .expect("writing to a vector cannot fail");
}

/// Appends valid JSON as it is, or without its white space if it spans lines.
#[inline]
pub(crate) fn write_on_one_line(json: &str, out: &mut Vec<u8>) {
    let bytes = json.as_bytes();
    if memchr::memchr2(b'\n', b'\r', bytes).is_none() {
        return out.extend_from_slice(bytes);
    }
    let (mut scanner, mut at) = (Scanner::new(bytes, &[]), 0);
    while let (first @ 1.., start) = token(bytes, at) {
        at = match first {
            b'"' => scanner.string(start).map_or(bytes.len(), |quoted| quoted.end + 1),
            _ => start + 1,
        };
        out.extend_from_slice(&bytes[start..at]);
    }
}
