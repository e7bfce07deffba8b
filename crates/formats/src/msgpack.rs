//! MessagePack.

use bumpalo::collections::Vec as ArenaVec;
use rmp::Marker;
use rmp::encode::{self, ByteBuf};

use crate::cursor::{Cursor, utf8};
use crate::fault::{Fault, deeper};
use crate::value::Clock;
use crate::{Arena, Value, transit};

/// What a map is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maps {
    Objects,
    /// Transit's array form of a map, in which keys keep their types.
    TransitArrays,
}

pub(crate) fn read<'a>(bytes: &'a [u8], maps: Maps, arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let mut reader = Reader { input: Cursor(bytes), maps, arena };
    let value = reader.value(0)?;
    reader.input.finish().map(|()| value)
}

struct Reader<'a> {
    input: Cursor<'a>,
    maps: Maps,
    arena: &'a Arena,
}

impl<'a> Reader<'a> {
    fn value(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        use Marker::*;
        let marker = Marker::from_u8(self.input.array::<1>()?[0]);
        // The number, length or count that the marker holds or is followed by.
        let n = match marker {
            FixPos(n) | FixStr(n) | FixArray(n) | FixMap(n) => n.into(),
            U8 | I8 | Str8 | Bin8 | Ext8 => u8::from_be_bytes(self.input.array()?).into(),
            U16 | I16 | Str16 | Bin16 | Ext16 | Array16 | Map16 => {
                u16::from_be_bytes(self.input.array()?).into()
            }
            U32 | I32 | F32 | Str32 | Bin32 | Ext32 | Array32 | Map32 => {
                u32::from_be_bytes(self.input.array()?).into()
            }
            U64 | I64 | F64 => u64::from_be_bytes(self.input.array()?),
            FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 => {
                1 << (marker.to_u8() - FixExt1.to_u8())
            }
            FixNeg(_) | Null | True | False | Reserved => 0,
        };
        Ok(match marker {
            Null => Value::Null,
            True | False => Value::Bool(marker == True),
            FixPos(_) | U8 | U16 | U32 | U64 => Value::whole(n, self.arena),
            FixNeg(n) => i64::from(n).into(),
            I8 => i64::from(n as i8).into(),
            I16 => i64::from(n as i16).into(),
            I32 => i64::from(n as i32).into(),
            I64 => (n as i64).into(),
            F32 => f32::from_bits(n as u32).into(),
            F64 => f64::from_bits(n).into(),
            FixStr(_) | Str8 | Str16 | Str32 => Value::Text(utf8(self.input.take(n)?)?),
            Bin8 | Bin16 | Bin32 => Value::base64(self.input.take(n)?, self.arena),
            FixArray(_) | Array16 | Array32 => Value::Array(self.items(None, n, depth)?),
            FixMap(_) | Map16 | Map32 => match self.maps {
                Maps::Objects => Value::from_pairs(self.items(None, n * 2, depth)?, self.arena)?,
                Maps::TransitArrays => {
                    Value::Array(self.items(Some(transit::MAP_MARK), n * 2, depth)?)
                }
            },
            FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32 => {
                let kind = i8::from_be_bytes(self.input.array()?);
                extension(kind, self.input.take(n)?, self.arena)
            }
            Reserved => return Err(Fault::new("the byte C1 is never used")),
        })
    }

    /// Nothing is reserved ahead, so a false count costs no more than the bytes that are there.
    fn items(
        &mut self,
        first: Option<Value<'a>>,
        count: u64,
        depth: usize,
    ) -> Result<&'a [Value<'a>], Fault> {
        let (mut items, depth) = (ArenaVec::from_iter_in(first, self.arena), deeper(depth)?);
        for _ in 0..count {
            items.push(self.value(depth)?);
        }
        Ok(items.into_bump_slice())
    }
}

fn extension<'a>(kind: i8, data: &[u8], arena: &'a Arena) -> Value<'a> {
    const TIMESTAMP: i8 = -1;
    let bits = data.iter().take(12).fold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let time = match (kind, data.len()) {
        (TIMESTAMP, 4 | 8) => Some(((bits & ((1 << 34) - 1)) as i64, (bits >> 34) as i32)),
        (TIMESTAMP, 12) => Some((bits as i64, (bits >> 64) as i32)),
        _ => None,
    };
    time.and_then(|(seconds, nanos)| Clock::instant(seconds, nanos, arena)).unwrap_or_else(|| {
        Value::object(
            [("ext", i64::from(kind).into()), ("data", Value::base64(data, arena))],
            arena,
        )
    })
}

pub(crate) fn write(value: Value<'_>) -> Result<Vec<u8>, Fault> {
    let mut out = ByteBuf::new();
    write_to(value, &mut out).map(|()| out.into_vec())
}

fn write_to(value: Value<'_>, out: &mut ByteBuf) -> Result<(), Fault> {
    match value {
        Value::Null => encode::write_nil(out).map_err(Fault::new),
        Value::Bool(flag) => encode::write_bool(out, flag).map_err(Fault::new),
        Value::Number(number) if !number.is_integer() => {
            encode::write_f64(out, value.to_float()?).map_err(Fault::new)
        }
        Value::Number(_) => match value.to_whole("") {
            Ok(unsigned) => encode::write_uint(out, unsigned),
            Err(_) => encode::write_sint(out, value.to_whole("a 64-bit integer")?),
        }
        .map(drop)
        .map_err(Fault::new),
        Value::Text(text) => encode::write_str(out, text).map_err(Fault::new),
        Value::Bytes(bytes) => encode::write_bin(out, bytes).map_err(Fault::new),
        Value::Array(items) => {
            encode::write_array_len(out, items.len() as u32).map_err(Fault::new)?;
            (0..)
                .zip(items)
                .try_for_each(|(index, item)| write_to(*item, out).map_err(|f| f.in_element(index)))
        }
        Value::Object(members) => {
            encode::write_map_len(out, members.len() as u32).map_err(Fault::new)?;
            members.iter().try_for_each(|(name, member)| {
                write_to(Value::Text(name), out)?;
                write_to(*member, out).map_err(|fault| fault.in_field(name))
            })
        }
    }
}
