//! Lists where a document's strings end, ahead of parsing it.
//!
//! Searching from the start of each string makes every search wait for the one before, which took
//! most of the time on typical records. Up to the first backslash or control character, quotes
//! simply alternate, so every second one can be listed in one pass with next to no branches.

use wide::u8x16;

const BLOCK: usize = 64;

/// Enough for a few kilobytes. Later strings are searched for one at a time.
const CAPACITY: usize = 512;

/// This many places are written for each block whether or not it has them, to spare a branch.
const USUAL: usize = 10;

pub(super) struct Quotes([u16; CAPACITY]);

impl Quotes {
    #[inline(always)]
    pub fn new() -> Self {
        Self([0; CAPACITY])
    }

    /// The closing quotes of the first strings in `bytes`, none of which holds a special byte.
    #[inline(never)]
    #[allow(unsafe_code, reason = "these instructions make a whole read about a tenth faster")]
    pub fn list(&mut self, bytes: &[u8]) -> &[u16] {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx,bmi1,popcnt")]
            fn with_bit_instructions<'q>(quotes: &'q mut Quotes, bytes: &[u8]) -> &'q [u16] {
                quotes.fill(bytes)
            }
            use std::arch::is_x86_feature_detected as has;
            if has!("avx") && has!("bmi1") && has!("popcnt") {
                // SAFETY: the processor has just been found to have the features.
                return unsafe { with_bit_instructions(self, bytes) };
            }
        }
        self.fill(bytes)
    }

    #[inline(always)]
    fn fill(&mut self, bytes: &[u8]) -> &[u16] {
        let (mut count, mut in_string) = (0, 0);
        for start in (0..bytes.len().min(1 << u16::BITS)).step_by(BLOCK) {
            let room = self.0[count..].first_chunk_mut::<{ BLOCK / 2 }>();
            let (Some(room), Some(quotes)) = (room, quotes_in_block(bytes, start)) else { break };
            // Each bit becomes the parity of the quotes up to and including its own place.
            let inside =
                [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, by| bits ^ bits << by) ^ in_string;
            in_string = (inside as i64 >> 63) as u64;
            let mut closing = quotes & !inside;
            let found = closing.count_ones() as usize;
            let mut write = |place: &mut u16| {
                *place = (start as u32 + closing.trailing_zeros()) as u16;
                closing &= closing.wrapping_sub(1);
            };
            room[..USUAL].iter_mut().for_each(&mut write);
            if found > USUAL {
                room[USUAL..found].iter_mut().for_each(write);
            }
            count += found;
        }
        &self.0[..count]
    }
}

/// A bit for each quote, or `None` if the block may hold another special byte.
#[inline(always)]
fn quotes_in_block(bytes: &[u8], start: usize) -> Option<u64> {
    let rest = &bytes[start..];
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(block), _) => quotes_in(block),
        (None, Some(last)) => Some(quotes_in(last)? >> (BLOCK - rest.len())),
        (None, None) => {
            let mut padded = [b' '; BLOCK];
            padded[..rest.len()].copy_from_slice(rest);
            quotes_in(&padded)
        }
    }
}

#[inline(always)]
fn quotes_in(block: &[u8; BLOCK]) -> Option<u64> {
    let (mut quotes, mut lowest) = (0, u8x16::splat(u8::MAX));
    for (index, chunk) in block.as_chunks().0.iter().enumerate() {
        let chunk = u8x16::from_array(*chunk);
        quotes |= u64::from(chunk.simd_eq(u8x16::splat(b'"')).to_bitmask()) << (16 * index);
        // A backslash counts as zero, the lowest control character.
        lowest = lowest.min(chunk & !chunk.simd_eq(u8x16::splat(b'\\')));
    }
    (lowest.simd_eq(lowest.min(u8x16::splat(0x1f))).to_bitmask() == 0).then_some(quotes)
}
