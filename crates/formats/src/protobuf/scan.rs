//! The first pass over a message: checks each field, and notes those that are wanted.
//!
//! A message cannot be shown as it is read. Its fields may come in any order, a later one may
//! replace or extend an earlier one, and those that are absent may still have to be shown.

use std::ops::Range;

use bumpalo::collections::Vec as ArenaVec;

use super::wire::{Raw, WireType, read_raw, read_tag};
use super::{Field, Kind, Message, Protobuf, Shape};
use crate::Fields;
use crate::cursor::{Cursor, check_utf8};
use crate::fault::{Fault, deeper};

/// One value of a field. A message inside it has not been checked yet.
#[derive(Clone, Copy)]
pub(super) struct Occurrence<'a> {
    /// The field's place in its message.
    pub place: usize,
    pub raw: Raw<'a>,
}

/// The occurrences of every message that is being read, outermost first.
pub(super) type Stack<'a> = ArenaVec<'a, Occurrence<'a>>;

impl Protobuf {
    /// Checks a message that lies `depth` deep, and all that it contains.
    #[inline(never)]
    pub(super) fn check(&self, message: usize, bytes: &[u8], depth: usize) -> Result<(), Fault> {
        self.walk(&self.messages[message], bytes, deeper(depth)?, |_, _, _| false)
    }

    #[inline(always)]
    pub(super) fn check_field(
        &self,
        field: &Field,
        raw: Raw<'_>,
        depth: usize,
    ) -> Result<(), Fault> {
        match field.kind {
            Kind::Message(message) => self.check(message, raw.bytes, depth),
            _ => Ok(()),
        }
    }

    /// Stacks the wanted fields of the message that the occurrences in `parts` make up together,
    /// in the order of its fields, and returns where they are. `depth` is that of its fields.
    #[inline]
    pub(super) fn scan<'a>(
        &self,
        message: &Message,
        parts: Range<usize>,
        fields: &Fields,
        depth: usize,
        stack: &mut Stack<'a>,
    ) -> Result<Range<usize>, Fault> {
        let start = stack.len();
        for part in parts {
            self.walk(message, stack[part].raw.bytes, depth, |place, field, raw| {
                // A member of a oneof that is not wanted may still displace one that is.
                let wanted =
                    field.oneof.is_some() || fields.member(field.name.text.as_bytes()).is_some();
                if wanted {
                    stack.push(Occurrence { place, raw });
                }
                wanted
            })?;
        }
        if message.oneofs > 0 {
            self.drop_displaced(message, start, depth, stack)?;
        }
        if !stack[start..].is_sorted_by_key(|occurrence| occurrence.place) {
            stack[start..].sort_by_key(|occurrence| occurrence.place);
        }
        Ok(start..stack.len())
    }

    /// Offers each value to `take`, and checks the inside of those that it declines.
    #[inline(always)]
    pub(super) fn walk<'a>(
        &self,
        message: &Message,
        bytes: &'a [u8],
        depth: usize,
        mut take: impl FnMut(usize, &Field, Raw<'a>) -> bool,
    ) -> Result<(), Fault> {
        let mut input = Cursor(bytes);
        while !input.0.is_empty() {
            let (number, wire_type) = read_tag(&mut input)?;
            let raw = read_raw(&mut input, (number, wire_type), depth);
            let Some((place, field)) = message.field(number) else {
                raw?;
                continue;
            };
            let checked = match raw {
                Err(fault) => Err(fault),
                Ok(raw) if wire_type != field.wire_type => {
                    unpack(field, wire_type, raw.bytes, &mut |raw| _ = take(place, field, raw))
                }
                Ok(raw) if field.kind == Kind::String => {
                    take(place, field, raw);
                    check_utf8(raw.bytes)
                }
                Ok(raw) if take(place, field, raw) => Ok(()),
                Ok(raw) => self.check_field(field, raw, depth),
            };
            checked.map_err(|fault| fault.in_field(&field.name.text))?;
        }
        Ok(())
    }

    /// Setting a member of a oneof clears whichever was set before.
    fn drop_displaced(
        &self,
        message: &Message,
        start: usize,
        depth: usize,
        stack: &mut Stack<'_>,
    ) -> Result<(), Fault> {
        const DISPLACED: usize = usize::MAX;
        let winners = stack.bump().alloc_slice_fill_copy(message.oneofs, None);
        for occurrence in stack[start..].iter_mut().rev() {
            let field = &message.fields[occurrence.place];
            let Some(oneof) = field.oneof else { continue };
            if *winners[oneof].get_or_insert(occurrence.place) != occurrence.place {
                (winners[oneof], occurrence.place) = (Some(DISPLACED), DISPLACED);
                let checked = self.check_field(field, occurrence.raw, depth);
                checked.map_err(|fault| fault.in_field(&field.name.text))?;
            }
        }
        if winners.contains(&Some(DISPLACED)) {
            // The displaced sort last.
            stack[start..].sort_by_key(|occurrence| occurrence.place);
            let kept = stack[start..].partition_point(|occurrence| occurrence.place != DISPLACED);
            stack.truncate(start + kept);
        }
        Ok(())
    }
}

/// Any repeated number may be sent packed. Any other change of wire type means the wrong schema.
#[inline(never)]
fn unpack(
    field: &Field,
    sent_as: WireType,
    bytes: &[u8],
    take: &mut dyn FnMut(Raw<'static>),
) -> Result<(), Fault> {
    let repeats = matches!(field.shape, Shape::Repeated | Shape::Packed);
    if !repeats || sent_as != WireType::Sized || field.wire_type == WireType::Group {
        return Err(Fault::new("it was not sent as the type that the schema gives it"));
    }
    let mut input = Cursor(bytes);
    while !input.0.is_empty() {
        let bits = read_raw(&mut input, (field.number, field.wire_type), 0)?.bits;
        take(Raw { bits, bytes: &[] });
    }
    Ok(())
}
