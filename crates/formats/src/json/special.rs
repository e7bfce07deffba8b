//! Finds the bytes that cannot stand as they are inside a JSON string: quotes, backslashes and
//! control characters.

use wide::u8x16;

#[inline(always)]
fn chunk_mask(chunk: &[u8; 16]) -> u32 {
    let chunk = u8x16::from_array(*chunk);
    // Flipping one bit puts the quote just above the control characters, so one test finds both.
    let flipped = chunk ^ u8x16::splat(0x02);
    (flipped.simd_eq(flipped.min(u8x16::splat(0x20))) | chunk.simd_eq(u8x16::splat(b'\\')))
        .to_bitmask()
}

/// The place of the first special byte at or after `at`, or the length of `bytes` if there is none.
#[inline]
pub(super) fn next_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match chunk_mask(chunk) {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    while matches!(bytes.get(at), Some(&byte) if byte >= 0x20 && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}

/// Whether any byte of `word` is special.
#[inline(always)]
pub(super) fn has_special(word: u64) -> bool {
    const EACH: u64 = u64::MAX / 0xff;
    let below = |word: u64, limit: u64| word.wrapping_sub(EACH * limit) & !word;
    (below(word ^ (EACH * 0x02), 0x21) | below(word ^ (EACH * 0x5c), 1)) & (EACH * 0x80) != 0
}
