//! From valid JSON straight to cells.
//!
//! This is a shortcut past building a [`Value`](ksift_formats::Value), at a third of the cost: most
//! cells are a copy of the document's own bytes. It gives up on a member whose name is repeated or
//! unusual, and the caller then takes the long way.

use ksift_formats::{Arena, Value, parse_json};
use wide::u8x16;

use super::{FieldId, Flattener, Siblings};
use crate::output::cell::may_need_guard;

const CHUNK: usize = 16;

impl Flattener<'_> {
    /// Writes the cells of `json`, or else nothing, and gives which.
    #[inline]
    pub(super) fn walk(&mut self, id: FieldId, json: &str, arena: &Arena) -> bool {
        let (length, cells) = (self.out.len(), self.entries.len());
        self.walks += 1;
        let is_done = self.walk_value(id, json, 0, arena).is_some();
        if !is_done {
            self.out.truncate(length);
            self.entries.truncate(cells);
        }
        is_done
    }

    /// Gives the place after the value.
    #[inline(always)]
    fn walk_value(&mut self, id: FieldId, json: &str, at: usize, arena: &Arena) -> Option<usize> {
        let bytes = json.as_bytes();
        let (first, at) = token(bytes, at)?;
        match first {
            b'{' | b'[' => self.walk_container(id, json, at, arena),
            b'"' => {
                let end = find(bytes, at + 1, ends_plain_text);
                if bytes[end] != b'"' || end == at + 1 || may_need_guard(bytes[at + 1]) {
                    return self.walk_string(id, json, at, arena);
                }
                self.copy(id, &bytes[at + 1..], end - at - 1);
                Some(end + 1)
            }
            _ => {
                let end = find(bytes, at, ends_word);
                self.copy(id, &bytes[at..], if first == b'n' { 0 } else { end - at });
                Some(end)
            }
        }
    }

    #[inline(never)]
    fn walk_container(
        &mut self,
        id: FieldId,
        json: &str,
        at: usize,
        arena: &Arena,
    ) -> Option<usize> {
        let bytes = json.as_bytes();
        let is_object = bytes[at] == b'{';
        let (first, mut at) = token(bytes, at + 1)?;
        if matches!(first, b'}' | b']') {
            self.value(id, if is_object { Value::Object(&[]) } else { Value::Array(&[]) });
            return Some(at + 1);
        }
        let mut siblings = Siblings::under(id);
        for place in 0_usize.. {
            let member = if is_object {
                let start = token(bytes, at)?.1 + 1;
                let end = find(bytes, start, ends_plain_text);
                if bytes[end] != b'"' {
                    return None;
                }
                at = token(bytes, end + 1)?.1 + 1;
                self.next(&mut siblings, &bytes[start..end])
            } else {
                self.next(&mut siblings, itoa::Buffer::new().format(place).as_bytes())
            };
            let last_walk = self.last_walks.get_mut(usize::from(member))?;
            if std::mem::replace(last_walk, self.walks) == self.walks {
                return None;
            }
            let (punctuation, end) = token(bytes, self.walk_value(member, json, at, arena)?)?;
            at = end + 1;
            if punctuation != b',' {
                break;
            }
        }
        Some(at)
    }

    /// One that has escapes, or needs quotes or a guard.
    #[inline(never)]
    fn walk_string(&mut self, id: FieldId, json: &str, at: usize, arena: &Arena) -> Option<usize> {
        let (bytes, mut end) = (json.as_bytes(), at + 1);
        loop {
            end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)? + 1;
            if bytes[end - 1] == b'"' {
                self.value(id, parse_json(&json[at..end], arena).ok()?);
                return Some(end);
            }
            end += 1;
        }
    }

    /// Makes a cell of the first `length` of `bytes`.
    #[inline(always)]
    fn copy(&mut self, id: FieldId, bytes: &[u8], length: usize) {
        let start = self.out.len();
        match bytes.first_chunk::<{ 2 * CHUNK }>() {
            // A copy of a fixed size needs no call.
            Some(chunk) if length <= chunk.len() => {
                self.out.extend_from_slice(chunk);
                self.out.truncate(start + length);
            }
            _ => self.out.extend_from_slice(&bytes[..length]),
        }
        self.end_cell(id, start);
    }
}

/// The next byte that is not white space, and its place.
#[inline(always)]
fn token(bytes: &[u8], mut at: usize) -> Option<(u8, usize)> {
    while *bytes.get(at)? <= b' ' {
        at += 1;
    }
    Some((bytes[at], at))
}

/// The place of the first byte from `at` on that `test` picks, as if commas followed the end.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, test: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let chunk = bytes[at..].first_chunk().copied().unwrap_or_else(|| {
            let mut chunk = [b','; CHUNK];
            chunk[..bytes.len() - at].copy_from_slice(&bytes[at..]);
            chunk
        });
        match test(u8x16::from_array(chunk)).to_bitmask() {
            0 => at += CHUNK,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
}

#[inline(always)]
fn any_of<const N: usize>(chunk: u8x16, bytes: [u8; N]) -> u8x16 {
    bytes.iter().fold(u8x16::splat(0), |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
}

/// All else that a cell would be quoted for is escaped in JSON.
#[inline(always)]
fn ends_plain_text(chunk: u8x16) -> u8x16 {
    any_of(chunk, *b"\"\\,;")
}

/// A word is a number, `true`, `false` or `null`.
#[inline(always)]
fn ends_word(chunk: u8x16) -> u8x16 {
    any_of(chunk, *b",]}") | chunk.simd_eq(chunk.min(u8x16::splat(b' ')))
}
