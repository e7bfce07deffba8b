//! CBOR (RFC 8949).

use bumpalo::collections::Vec as ArenaVec;
use ciborium_ll::{Decoder, Encoder, Header, simple, tag};
use num_bigint::{BigInt, Sign};
use uuid::Uuid;

use crate::cursor::{Cursor, utf8};
use crate::fault::{Fault, deeper};
use crate::value::{Clock, unscaled_bytes};
use crate::{Arena, Number, Value};

const DATE_TEXT: u64 = 0;
const EPOCH_SECONDS: u64 = 1;
const DECIMAL_FRACTION: u64 = 4;
const URI: u64 = 32;
const UUID: u64 = 37;
const SET: u64 = 258;
const SELF_DESCRIBED: u64 = 55_799;
const BREAK: u8 = 0xff;

pub(crate) fn read<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Value<'a>, Fault> {
    let mut reader = Reader { input: Cursor(bytes), arena };
    let value = reader.value(0)?;
    reader.input.finish().map(|()| value)
}

struct Reader<'a> {
    input: Cursor<'a>,
    arena: &'a Arena,
}

impl<'a> Reader<'a> {
    fn header(&mut self) -> Result<Header, Fault> {
        let mut decoder = Decoder::from(self.input.0);
        let header = decoder.pull().map_err(|_| Fault::new("an item is damaged or cut short"))?;
        self.input.take(decoder.offset() as u64).map(|_| header)
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        const SINGLE_PRECISION: u8 = 0xfa;
        let is_single = self.input.0.first() == Some(&SINGLE_PRECISION);
        Ok(match self.header()? {
            Header::Positive(n) => Value::whole(n, self.arena),
            Header::Negative(n) => Value::whole(-1 - i128::from(n), self.arena),
            Header::Float(float) if is_single => (float as f32).into(),
            Header::Float(float) => float.into(),
            Header::Simple(flag @ (simple::FALSE | simple::TRUE)) => {
                Value::Bool(flag == simple::TRUE)
            }
            Header::Simple(simple::NULL | simple::UNDEFINED) => Value::Null,
            Header::Simple(other) => {
                Value::object([("simple", i64::from(other).into())], self.arena)
            }
            Header::Bytes(length) => Value::base64(self.string(length)?, self.arena),
            Header::Text(length) => Value::Text(utf8(self.string(length)?)?),
            Header::Array(count) => Value::Array(self.items(count, depth)?),
            Header::Map(count) => Value::from_pairs(
                self.items(count.map(|n| n.saturating_mul(2)), depth)?,
                self.arena,
            )?,
            Header::Tag(tag) => self.tagged(tag, deeper(depth)?)?,
            Header::Break => return Err(Fault::new("a break ends nothing")),
        })
    }

    /// Takes the break that ends an item of indefinite length, if it is next.
    fn breaks(&mut self) -> bool {
        self.input.0.strip_prefix(&[BREAK]).map(|rest| self.input.0 = rest).is_some()
    }

    fn string(&mut self, length: Option<usize>) -> Result<&'a [u8], Fault> {
        if let Some(length) = length {
            return self.input.take(length as u64);
        }
        let mut joined = ArenaVec::new_in(self.arena);
        while !self.breaks() {
            let (Header::Bytes(Some(length)) | Header::Text(Some(length))) = self.header()? else {
                return Err(Fault::new("a piece of a string is not a string"));
            };
            joined.extend_from_slice(self.input.take(length as u64)?);
        }
        Ok(joined.into_bump_slice())
    }

    fn items(&mut self, count: Option<usize>, depth: usize) -> Result<&'a [Value<'a>], Fault> {
        let (mut items, depth) = (ArenaVec::new_in(self.arena), deeper(depth)?);
        while count.map_or_else(|| !self.breaks(), |count| items.len() < count) {
            items.push(self.value(depth)?);
        }
        Ok(items.into_bump_slice())
    }

    fn tagged(&mut self, tag: u64, depth: usize) -> Result<Value<'a>, Fault> {
        let (mut ahead, arena) = (Reader { ..*self }, self.arena);
        let inner = self.value(depth)?;
        let mut bytes = || match ahead.header() {
            Ok(Header::Bytes(length)) => ahead.string(length).ok(),
            _ => None,
        };
        let readable = match (tag, inner) {
            (DATE_TEXT | URI | SET | SELF_DESCRIBED, _) => Some(inner),
            (EPOCH_SECONDS, Value::Number(seconds)) => {
                seconds.scaled_digits(9, 30).and_then(|nanos| {
                    let nanos: i128 = nanos.parse().ok()?;
                    let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).ok()?;
                    Clock::instant(seconds, nanos.rem_euclid(1_000_000_000) as i32, arena)
                })
            }
            (tag::BIGPOS | tag::BIGNEG, _) => bytes().and_then(|magnitude| {
                // A negative bignum is the complement of its bytes.
                let flip = if tag == tag::BIGNEG { 0xff } else { 0 };
                Value::decimal(
                    &Vec::from_iter([&0].into_iter().chain(magnitude).map(|b| b ^ flip)),
                    0,
                    arena,
                )
            }),
            (DECIMAL_FRACTION, Value::Array([Value::Number(power), Value::Number(units)])) => {
                let scale = power.to_i64().and_then(i64::checked_neg);
                (unscaled_bytes(*units, 0, usize::MAX).zip(scale))
                    .and_then(|(units, scale)| Value::decimal(&units, scale, arena))
            }
            (UUID, _) => {
                bytes().and_then(|b| Uuid::from_slice(b).ok()).map(|uuid| Value::uuid(uuid, arena))
            }
            _ => None,
        };
        Ok(readable.unwrap_or_else(|| {
            Value::object([("tag", Value::whole(tag, arena)), ("value", inner)], arena)
        }))
    }
}

pub(crate) fn write(value: Value<'_>) -> Result<Vec<u8>, Fault> {
    let mut out = Vec::new();
    write_to(value, &mut Encoder::from(&mut out)).map(|()| out)
}

fn write_to(value: Value<'_>, out: &mut Encoder<&mut Vec<u8>>) -> Result<(), Fault> {
    let header = match value {
        Value::Null => Header::Simple(simple::NULL),
        Value::Bool(flag) => Header::Simple(if flag { simple::TRUE } else { simple::FALSE }),
        Value::Number(number) if number.is_integer() => return write_integer(number, out),
        // As a double always, since a shorter float would be shown with fewer digits.
        Value::Number(_) => {
            let bytes = [&[0xfb][..], &value.to_float::<f64>()?.to_be_bytes()].concat();
            return ciborium_io::Write::write_all(out, &bytes).map_err(Fault::new);
        }
        Value::Text(text) => return out.text(text, None).map_err(Fault::new),
        Value::Bytes(bytes) => return out.bytes(bytes, None).map_err(Fault::new),
        Value::Array(items) => Header::Array(Some(items.len())),
        Value::Object(members) => Header::Map(Some(members.len())),
    };
    out.push(header).map_err(Fault::new)?;
    match value {
        Value::Array(items) => (0..)
            .zip(items)
            .try_for_each(|(index, item)| write_to(*item, out).map_err(|f| f.in_element(index))),
        Value::Object(members) => members.iter().try_for_each(|(name, member)| {
            write_to(Value::Text(name), out)?;
            write_to(*member, out).map_err(|fault| fault.in_field(name))
        }),
        _ => Ok(()),
    }
}

fn write_integer(number: Number<'_>, out: &mut Encoder<&mut Vec<u8>>) -> Result<(), Fault> {
    let bytes = unscaled_bytes(number, 0, usize::MAX)
        .ok_or_else(|| Fault::new("the integer is too long"))?;
    let whole = BigInt::from_signed_bytes_be(&bytes);
    let (magnitude, header, big): (_, fn(u64) -> Header, _) = match whole.sign() {
        Sign::Minus => (!whole, Header::Negative, tag::BIGNEG),
        _ => (whole, Header::Positive, tag::BIGPOS),
    };
    match u64::try_from(&magnitude) {
        Ok(small) => out.push(header(small)),
        Err(_) => {
            out.push(Header::Tag(big)).and_then(|()| out.bytes(&magnitude.to_bytes_be().1, None))
        }
    }
    .map_err(Fault::new)
}
