//! Protobuf with no schema: fields by number, and each value as the likeliest of its readings.

use std::collections::BTreeMap;

use super::take_indexes;
use super::wire::{WireType, read_raw, read_tag};
use crate::auto::printable;
use crate::cursor::Cursor;
use crate::fault::{Fault, deeper};
use crate::{Arena, Value};

pub(crate) fn read<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let mut input = Cursor(bytes);
    // No field has the number zero, so this can only be a registry's prefix.
    if bytes.first() == Some(&0) {
        input.take(5)?;
        take_indexes(&mut input)?;
    }
    message(input.0, 0, arena)
}

fn message<'a>(bytes: &'a [u8], depth: usize, arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let (mut input, depth) = (Cursor(bytes), deeper(depth)?);
    // The tags are all checked before any field is looked into, so a wrong guess stays cheap.
    let mut fields = BTreeMap::<u32, Vec<_>>::new();
    while !input.0.is_empty() {
        let (number, wire_type) = read_tag(&mut input)?;
        let raw = read_raw(&mut input, (number, wire_type), depth)?;
        fields.entry(number).or_default().push((wire_type, raw));
    }
    let members = fields.into_iter().map(|(number, values)| {
        let values =
            &*arena.alloc_slice_fill_iter(values.into_iter().map(
                |(wire_type, raw)| match wire_type {
                    WireType::Varint => (raw.bits as i64).into(),
                    WireType::Fixed32 if is_ordinary(f32::from_bits(raw.bits as u32).into()) => {
                        f32::from_bits(raw.bits as u32).into()
                    }
                    WireType::Fixed64 if is_ordinary(f64::from_bits(raw.bits)) => {
                        f64::from_bits(raw.bits).into()
                    }
                    WireType::Fixed32 | WireType::Fixed64 => Value::whole(raw.bits, arena),
                    _ => sized(raw.bytes, depth, arena),
                },
            ));
        let value = if let [only] = values { *only } else { Value::Array(values) };
        (&*arena.alloc_str(&number.to_string()), value)
    });
    Ok(Value::object(members, arena))
}

/// An integer's bits, read as a float, nearly always give an absurd magnitude.
fn is_ordinary(float: f64) -> bool {
    (1e-9..1e15).contains(&float.abs())
}

fn sized<'a>(bytes: &'a [u8], depth: usize, arena: &'a Arena) -> Value<'a> {
    let text = printable(bytes).map(Value::Text);
    // A message whose first field is a string begins with a newline, and may be printable too.
    text.filter(|_| bytes.first() != Some(&b'\n'))
        .or_else(|| message(bytes, depth, arena).ok())
        .or(text)
        .unwrap_or_else(|| Value::base64(bytes, arena))
}
