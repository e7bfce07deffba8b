//! One cell of a CSV file, written so that a spreadsheet does not take it for a formula.
//!
//! Such a cell gets an apostrophe before it. So does one that differs from it only by leading
//! apostrophes, which is what lets [`unguarded`] give back exactly the text that was written.

use ksift_formats::{Number, Value};

/// Spreadsheets also split at semicolons and tabs, depending on their locale.
const NEEDS_QUOTES: [bool; 256] = {
    let (mut table, special, mut place) = ([false; 256], b",\"\n\r;\t", 0);
    while place < special.len() {
        table[special[place] as usize] = true;
        place += 1;
    }
    table
};

/// Null is an empty cell, and empty text a pair of quotes. A structure is written as JSON.
#[inline(always)]
pub(crate) fn write_cell(value: Value<'_>, out: &mut Vec<u8>) {
    match value {
        Value::Null => {}
        Value::Text(text) => write_text(text, out),
        Value::Number(number) => number.write_json(out),
        _ => write_as_json(value, out),
    }
}

#[inline(never)]
fn write_as_json(value: Value<'_>, out: &mut Vec<u8>) {
    let json = value.to_string();
    write_text(if matches!(value, Value::Bytes(_)) { json.trim_matches('"') } else { &json }, out);
}

#[inline]
fn write_text(text: &str, out: &mut Vec<u8>) {
    let bytes = text.as_bytes();
    let is_plain = bytes.first().is_some_and(|&first| !may_need_guard(first));
    if is_plain && !has_special(bytes) {
        return out.extend_from_slice(bytes);
    }
    write_with_care(text, out);
}

#[inline]
fn has_special(bytes: &[u8]) -> bool {
    bytes.iter().any(|&byte| NEEDS_QUOTES[usize::from(byte)])
}

#[inline(never)]
fn write_with_care(text: &str, out: &mut Vec<u8>) {
    let (bytes, is_guarded) = (text.as_bytes(), needs_guard(text));
    if !is_guarded && !has_special(bytes) && !text.is_empty() {
        return out.extend_from_slice(bytes);
    }
    out.push(b'"');
    if is_guarded {
        out.push(b'\'');
    }
    let mut start = 0;
    for quote in memchr::memchr_iter(b'"', bytes) {
        // The next piece begins with the same quote, which doubles it.
        out.extend_from_slice(&bytes[start..=quote]);
        start = quote;
    }
    out.extend_from_slice(&bytes[start..]);
    out.push(b'"');
}

/// Whether a text that begins with `first` is worth a closer look.
#[inline(always)]
pub(super) fn may_need_guard(first: u8) -> bool {
    matches!(first, b'\'' | b' ' | b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r' | b'\n')
}

#[inline]
fn needs_guard(text: &str) -> bool {
    let first = text.bytes().find(|&byte| byte != b'\'' && byte != b' ');
    first.is_some_and(may_need_guard) && Number::parse(text).is_none()
}

/// The text that a cell of ksift's own stands for.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(text: &str) -> String {
        let mut out = Vec::new();
        write_cell(Value::Text(text), &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn formulas_are_guarded_and_negative_numbers_are_not() {
        assert_eq!(["=1+1", " @a", "-2+3"].map(cell), ["\"'=1+1\"", "\"' @a\"", "\"'-2+3\""]);
        assert_eq!(["-12.50", "-1e3", "it's", "'a"].map(cell), ["-12.50", "-1e3", "it's", "'a"]);
    }

    #[test]
    fn every_short_text_comes_back_from_its_guard() {
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            let longer = |text: &String| "'=- 5a".chars().map(|c| format!("{text}{c}")).collect();
            texts = texts.iter().flat_map::<Vec<_>, _>(longer).collect();
            for text in &texts {
                assert_eq!(unguarded(cell(text).trim_matches('"')), text);
            }
        }
    }
}
