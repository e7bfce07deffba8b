//! Protobuf's wire format, which can be walked without a schema.

use crate::cursor::{Cursor, write_varint};
use crate::fault::{Fault, deeper};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WireType {
    Varint = 0,
    Fixed64 = 1,
    Sized = 2,
    Group = 3,
    GroupEnd = 4,
    Fixed32 = 5,
}

/// A field's value as sent: `bits` for the numeric wire types and `bytes` for the others. The
/// default is every type's default value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Raw<'a> {
    pub bits: u64,
    pub bytes: &'a [u8],
}

const MAX_FIELD_NUMBER: u64 = (1 << 29) - 1;

#[inline(always)]
pub(super) fn read_tag(input: &mut Cursor<'_>) -> Result<(u32, WireType), Fault> {
    let tag = input.varint()?;
    let wire_type = match tag & 7 {
        0 => WireType::Varint,
        1 => WireType::Fixed64,
        2 => WireType::Sized,
        3 => WireType::Group,
        4 => WireType::GroupEnd,
        5 => WireType::Fixed32,
        _ => return Err(Fault::new("a field has an unknown wire type")),
    };
    match tag >> 3 {
        number @ 1..=MAX_FIELD_NUMBER => Ok((number as u32, wire_type)),
        _ => Err(Fault::new("a field has an impossible number")),
    }
}

pub(super) fn write_tag(number: u32, wire_type: WireType, out: &mut Vec<u8>) {
    write_varint(u64::from(number) << 3 | wire_type as u64, out);
}

#[inline(always)]
pub(super) fn read_raw<'a>(
    input: &mut Cursor<'a>,
    (number, wire_type): (u32, WireType),
    depth: usize,
) -> Result<Raw<'a>, Fault> {
    let mut raw = Raw::default();
    match wire_type {
        WireType::Varint => raw.bits = input.varint()?,
        WireType::Fixed64 => raw.bits = u64::from_le_bytes(input.array()?),
        WireType::Fixed32 => raw.bits = u32::from_le_bytes(input.array()?).into(),
        WireType::Sized => raw.bytes = input.varint().and_then(|length| input.take(length))?,
        WireType::Group => (raw.bytes, *input) = group(*input, number, deeper(depth)?)?,
        WireType::GroupEnd => return Err(Fault::new("a group ends that never began")),
    }
    Ok(raw)
}

/// The fields of a group, and what follows its end.
#[cold]
fn group(start: Cursor<'_>, number: u32, depth: usize) -> Result<(&[u8], Cursor<'_>), Fault> {
    let mut input = start;
    loop {
        let length = start.0.len() - input.0.len();
        match read_tag(&mut input)? {
            tag if tag == (number, WireType::GroupEnd) => return Ok((&start.0[..length], input)),
            tag => read_raw(&mut input, tag, depth)?,
        };
    }
}

/// Writes a value without its tag.
pub(super) fn write_raw(raw: Raw<'_>, (number, wire_type): (u32, WireType), out: &mut Vec<u8>) {
    match wire_type {
        WireType::Varint => write_varint(raw.bits, out),
        WireType::Fixed64 => out.extend(raw.bits.to_le_bytes()),
        WireType::Fixed32 => out.extend((raw.bits as u32).to_le_bytes()),
        WireType::Sized => {
            write_varint(raw.bytes.len() as u64, out);
            out.extend_from_slice(raw.bytes);
        }
        WireType::Group | WireType::GroupEnd => {
            out.extend_from_slice(raw.bytes);
            write_tag(number, WireType::GroupEnd, out);
        }
    }
}
