//! JSON, read lazily and written on one line.
//!
//! The reader is ksift's own because it must do three things at once that the libraries do
//! separately: build only the wanted fields, keep every number's digits, and check the rest of the
//! document as strictly as the parts that it builds.

mod read;
mod scan;
mod write;

pub use read::parse_json;
pub(crate) use read::{document, is_number};
pub(crate) use scan::{Problem, Syntax};
pub use write::write_json_string;
pub(crate) use write::{write_base64, write_on_one_line, write_utf8};

use wide::u8x16;

/// The place of the first byte at or after `at` that cannot stand as it is inside a JSON string,
/// or the length of `bytes` if there is none.
#[inline(always)]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = bytes.get(at..at + 16).and_then(<[u8]>::first_chunk) {
        let chunk = u8x16::from_array(*chunk);
        let special = chunk.simd_eq(u8x16::splat(b'"'))
            | chunk.simd_eq(u8x16::splat(b'\\'))
            | chunk.simd_eq(chunk.min(u8x16::splat(0x1f)));
        match special.to_bitmask() {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    while matches!(bytes.get(at), Some(&byte) if byte >= 0x20 && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}
