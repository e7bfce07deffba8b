//! The zigzag varints and length-prefixed fields that records are made of.

/// Takes a number off the front of `input`.
#[inline(always)]
pub(super) fn read(input: &mut &[u8]) -> Option<i64> {
    let zigzag = read_zigzag(input)?;
    Some((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

#[inline(always)]
fn read_zigzag(input: &mut &[u8]) -> Option<u64> {
    // Nearly every length and delta fits two bytes.
    let (zigzag, length) = match **input {
        [low, ..] if low < 0x80 => (u64::from(low), 1),
        [low, high, ..] if high < 0x80 => (u64::from(low & 0x7f) | u64::from(high) << 7, 2),
        _ => read_long(input)?,
    };
    *input = input.get(length..)?;
    Some(zigzag)
}

#[cold]
fn read_long(input: &[u8]) -> Option<(u64, usize)> {
    let mut zigzag = 0;
    for (index, &byte) in input.iter().take(10).enumerate() {
        zigzag |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Some((zigzag, index + 1));
        }
    }
    None
}

/// Takes a length and that many bytes off the front of `input`. The length -1 is null.
#[inline(always)]
pub(super) fn read_field<'a>(input: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    match read_zigzag(input)? {
        1 => Some(None),
        // The rotation turns any other negative length into one that is far too large.
        zigzag => input.split_off(..usize::try_from(zigzag.rotate_right(1)).ok()?).map(Some),
    }
}

#[inline]
fn to_zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)).cast_unsigned()
}

/// How many bytes [`write`] appends.
#[inline]
pub(super) fn size(number: i64) -> usize {
    (to_zigzag(number) | 1).ilog2() as usize / 7 + 1
}

#[inline]
pub(super) fn field_size(field: Option<&[u8]>) -> usize {
    field.map_or(1, |bytes| size(bytes.len() as i64) + bytes.len())
}

#[inline]
pub(super) fn write(number: i64, out: &mut Vec<u8>) {
    let mut zigzag = to_zigzag(number);
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

#[inline]
pub(super) fn write_field(field: Option<&[u8]>, out: &mut Vec<u8>) {
    write(field.map_or(-1, |bytes| bytes.len() as i64), out);
    out.extend_from_slice(field.unwrap_or_default());
}
