//! The formats that need nothing but the payload: fixed-size numbers and the like here, and the
//! self-describing ones in their own modules.

use uuid::Uuid;

use crate::cursor::utf8;
use crate::fault::Fault;
use crate::transit::{self, Encoding};
use crate::value::from_base64;
use crate::{Arena, Format, Value, cbor, edn, msgpack, protobuf};

pub(crate) fn read<'a>(
    format: &Format,
    bytes: &'a [u8],
    arena: &'a Arena,
) -> Result<Value<'a>, Fault> {
    Ok(match format {
        Format::Hex => Value::Text(arena.alloc_str(&hex::encode(bytes))),
        Format::Int16 => i64::from(i16::from_be_bytes(exactly(bytes)?)).into(),
        Format::Int32 => i64::from(i32::from_be_bytes(exactly(bytes)?)).into(),
        Format::Int64 => i64::from_be_bytes(exactly(bytes)?).into(),
        Format::Float => f32::from_be_bytes(exactly(bytes)?).into(),
        Format::Double => f64::from_be_bytes(exactly(bytes)?).into(),
        Format::Uuid | Format::UuidBinary => {
            let uuid = Uuid::from_slice(bytes).or_else(|_| Uuid::try_parse_ascii(bytes));
            Value::uuid(uuid.map_err(|_| Fault::new("neither 16 bytes nor a UUID's text"))?, arena)
        }
        Format::MessagePack => msgpack::read(bytes, msgpack::Maps::Objects, arena)?,
        Format::Cbor => cbor::read(bytes, arena)?,
        Format::Edn => edn::read(utf8(bytes)?, arena)?,
        Format::TransitJson | Format::TransitJsonVerbose => {
            transit::read(bytes, Encoding::Json, arena)?
        }
        Format::TransitMessagePack => transit::read(bytes, Encoding::MessagePack, arena)?,
        Format::ProtobufRaw => protobuf::raw::read(bytes, arena)?,
        _ => Value::Text(utf8(bytes)?),
    })
}

pub(crate) fn write(format: &Format, value: Value<'_>) -> Result<Vec<u8>, Fault> {
    let number = value.unquoted();
    Ok(match (format, value) {
        (Format::Base64, _) => from_base64(&without_spaces(value.to_text("base64")?))?,
        (Format::Hex, _) => {
            let digits = without_spaces(value.to_text("hex digits")?);
            let bytes = hex::decode(digits.strip_prefix("0x").unwrap_or(&digits));
            bytes.map_err(|_| Fault::expected("pairs of hex digits", &value))?
        }
        (Format::Int16, _) => number.to_whole::<i16>("a 16-bit integer")?.to_be_bytes().into(),
        (Format::Int32, _) => number.to_whole::<i32>("a 32-bit integer")?.to_be_bytes().into(),
        (Format::Int64, _) => number.to_whole::<i64>("a 64-bit integer")?.to_be_bytes().into(),
        (Format::Float, _) => number.to_float::<f32>()?.to_be_bytes().into(),
        (Format::Double, _) => number.to_float::<f64>()?.to_be_bytes().into(),
        (Format::Uuid, _) => value.to_uuid()?.to_string().into(),
        (Format::UuidBinary, _) => value.to_uuid()?.into(),
        (Format::MessagePack, _) => msgpack::write(value)?,
        (Format::Cbor, _) => cbor::write(value)?,
        (Format::Edn, _) => edn::write(value),
        (Format::TransitJson, _) => transit::write(value, Encoding::Json)?,
        (Format::TransitJsonVerbose, _) => transit::write(value, Encoding::Verbose)?,
        (Format::TransitMessagePack, _) => transit::write(value, Encoding::MessagePack)?,
        (Format::String, Value::Text(text)) => text.into(),
        _ => value.to_string().into(),
    })
}

fn exactly<const N: usize>(bytes: &[u8]) -> Result<[u8; N], Fault> {
    let wrong = |_| Fault::new(format_args!("expected {N} bytes, found {}", bytes.len()));
    bytes.try_into().map_err(wrong)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
