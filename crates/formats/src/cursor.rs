//! The pieces that binary formats are made of.

use crate::fault::Fault;

/// The bytes that are still to be read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a>(pub &'a [u8]);

#[cold]
#[inline(never)]
fn truncated() -> Fault {
    Fault::new("the payload ends too early")
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn take(&mut self, length: u64) -> Result<&'a [u8], Fault> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        self.0.split_off(..length).ok_or_else(truncated)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(truncated)?;
        self.0 = rest;
        Ok(*first)
    }

    /// Seven bits to a byte, lowest first.
    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64, Fault> {
        match *self.0 {
            [byte @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Ok(byte.into())
            }
            _ => {
                let (value, length) = long_varint(self.0)?;
                self.0 = &self.0[length..];
                Ok(value)
            }
        }
    }

    #[inline(always)]
    pub fn zigzag(&mut self) -> Result<i64, Fault> {
        self.varint().map(from_zigzag)
    }

    /// Fails unless every byte has been read.
    #[inline]
    pub fn finish(self) -> Result<(), Fault> {
        match self.0.len() {
            0 => Ok(()),
            left => Err(Fault::new(format_args!("{left} bytes are left over"))),
        }
    }
}

#[inline]
fn long_varint(bytes: &[u8]) -> Result<(u64, usize), Fault> {
    let mut value = 0;
    for (index, &byte) in bytes.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 && (index < 9 || byte < 2) {
            return Ok((value, index + 1));
        }
    }
    Err(if bytes.len() < 10 { truncated() } else { Fault::new("an integer exceeds 64 bits") })
}

#[inline]
pub(crate) fn from_zigzag(raw: u64) -> i64 {
    (raw >> 1) as i64 ^ -((raw & 1) as i64)
}

pub(crate) fn to_zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub(crate) fn write_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub(crate) fn write_zigzag(value: i64, out: &mut Vec<u8>) {
    write_varint(to_zigzag(value), out);
}

/// Whether `test` holds for any of some words that between them hold each byte and no other.
/// Most strings are short, and overlapping loads settle those far faster than a loop over bytes.
#[inline(always)]
pub(crate) fn any_word(bytes: &[u8], test: impl Fn(u64) -> bool) -> bool {
    let test_bytes = |word: &[u8; 8]| test(u64::from_le_bytes(*word));
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        test_bytes(first) | test_bytes(last)
            || bytes.len() > 16 && bytes[8..].as_chunks().0.iter().any(test_bytes)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        test(u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)))
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        let word = u32::from_le_bytes([first, bytes[bytes.len() / 2], last, last]);
        test(u64::from(word) << 32 | u64::from(word))
    } else {
        false
    }
}

#[inline(always)]
pub(crate) fn check_utf8(bytes: &[u8]) -> Result<(), Fault> {
    match bytes.len() > 64 || any_word(bytes, |word| word & 0x8080_8080_8080_8080 != 0) {
        true => utf8(bytes).map(drop),
        false => Ok(()),
    }
}

#[inline(never)]
pub(crate) fn utf8(bytes: &[u8]) -> Result<&str, Fault> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| Fault::new("text is not UTF-8"))
}
