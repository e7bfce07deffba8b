//! Writes Protobuf from its JSON form.

use super::wire::{Raw, WireType, write_raw, write_tag};
use super::{Field, Kind, Known, Message, Protobuf, Shape};
use crate::Value;
use crate::cursor::to_zigzag;
use crate::fault::{Fault, deeper};
use crate::schema::{listed, no_such_field};
use crate::value::from_base64;

impl Protobuf {
    pub fn write(&self, message: usize, value: Value<'_>, depth: usize) -> Result<Vec<u8>, Fault> {
        let (message, depth) = (&self.messages[message], deeper(depth)?);
        match self.write_known(message, value, depth)? {
            Some(bytes) => Ok(bytes),
            None => self.write_members(message, value.to_object()?, depth),
        }
    }

    /// A field goes by its name in the schema or by its lowerCamelCase JSON name.
    pub(super) fn write_members(
        &self,
        message: &Message,
        members: &[(&str, Value<'_>)],
        depth: usize,
    ) -> Result<Vec<u8>, Fault> {
        let mut values = vec![None; message.fields.len()];
        for (name, value) in members {
            let place = (message.fields.iter().position(|field| *field.name.text == **name))
                .or_else(|| message.fields.iter().position(|field| *field.json_name == **name))
                .ok_or_else(|| no_such_field(name, message.fields.iter().map(|f| &*f.name.text)))?;
            let is_set = *value != Value::Null || self.takes_null(&message.fields[place]);
            if is_set && values[place].replace(*value).is_some() {
                return Err(Fault::new("it is given under both of its names").in_field(name));
            }
        }
        let mut oneofs = vec![None; message.oneofs];
        let mut out = Vec::new();
        for (field, value) in message.fields.iter().zip(values) {
            let name = &*field.name.text;
            let rival = value.and(field.oneof).and_then(|oneof| oneofs[oneof].replace(name));
            match (value, rival) {
                (_, Some(rival)) => {
                    Err(Fault::new(format_args!("{rival} of the same oneof is set")))
                }
                (Some(value), _) => self.write_field(field, value, depth, &mut out),
                _ if field.shape == Shape::Required => Err(Fault::new("required, but missing")),
                _ => Ok(()),
            }
            .map_err(|fault| fault.in_field(name))?;
        }
        Ok(out)
    }

    /// For any other field, null means that it is not set.
    fn takes_null(&self, field: &Field) -> bool {
        match (field.shape, field.kind) {
            (Shape::Repeated | Shape::Packed, _) => false,
            (_, Kind::Message(message)) => self.messages[message].known == Some(Known::Value),
            (_, kind) => kind == Kind::Null,
        }
    }

    pub(super) fn write_field(
        &self,
        field: &Field,
        value: Value<'_>,
        depth: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        let tag = (field.number, field.wire_type);
        let mut write = |wire_type, bits, bytes: &[u8]| {
            write_tag(field.number, wire_type, out);
            write_raw(Raw { bits, bytes }, (field.number, wire_type), out);
        };
        match (field.shape, field.kind) {
            (Shape::Map, Kind::Message(entry)) => {
                for (key, value) in value.to_object()? {
                    let entry =
                        self.write_entry(&self.messages[entry], key, *value, deeper(depth)?);
                    write(WireType::Sized, 0, &entry.map_err(|fault| fault.in_field(key))?);
                }
            }
            (Shape::Repeated | Shape::Packed, kind) => {
                let mut packed = Vec::new();
                for (index, item) in value.to_array()?.iter().enumerate() {
                    let single = self.single(kind, *item, depth);
                    let (bits, bytes) = single.map_err(|fault| fault.in_element(index))?;
                    match field.shape {
                        Shape::Packed => write_raw(Raw { bits, bytes: &[] }, tag, &mut packed),
                        _ => write(field.wire_type, bits, &bytes),
                    }
                }
                if !packed.is_empty() {
                    write(WireType::Sized, 0, &packed);
                }
            }
            (shape, kind) => {
                let (bits, bytes) = self.single(kind, value, depth)?;
                if shape != Shape::Implicit || bits != 0 || !bytes.is_empty() {
                    write(field.wire_type, bits, &bytes);
                }
            }
        }
        Ok(())
    }

    /// Both halves of an entry are written even when they are defaults, as Google's libraries do.
    fn write_entry(
        &self,
        entry: &Message,
        key: &str,
        value: Value<'_>,
        depth: usize,
    ) -> Result<Vec<u8>, Fault> {
        let key = match (entry.fields.first().map(|field| field.kind), key.parse()) {
            (Some(Kind::Bool), Ok(flag)) => Value::Bool(flag),
            _ => Value::Text(key),
        };
        let mut out = Vec::new();
        for (field, value) in entry.fields.iter().zip([key, value]) {
            let (bits, bytes) = self.single(field.kind, value, depth)?;
            write_tag(field.number, field.wire_type, &mut out);
            write_raw(Raw { bits, bytes: &bytes }, (field.number, field.wire_type), &mut out);
        }
        Ok(out)
    }

    /// The bits or the bytes of one value. Numbers may be quoted, as Protobuf's JSON allows.
    fn single(&self, kind: Kind, value: Value<'_>, depth: usize) -> Result<(u64, Vec<u8>), Fault> {
        let number = value.unquoted();
        let int32 = || number.to_whole::<i32>("a 32-bit integer").map(i64::from);
        let int64 = || number.to_whole::<i64>("a 64-bit integer");
        let bits = match kind {
            Kind::String => return Ok((0, value.to_text("text")?.into())),
            Kind::Bytes => return Ok((0, from_base64(value.to_text("base64")?)?)),
            Kind::Message(message) => return Ok((0, self.write(message, value, depth)?)),
            Kind::Bool => value.to_bool()?.into(),
            Kind::Float => number.to_float::<f32>()?.to_bits().into(),
            Kind::Double => number.to_float::<f64>()?.to_bits(),
            Kind::Int32 => int32()? as u64,
            Kind::Int64 => int64()? as u64,
            Kind::Sint32 => to_zigzag(int32()?),
            Kind::Sint64 => to_zigzag(int64()?),
            Kind::Uint32 => number.to_whole::<u32>("an unsigned 32-bit integer")?.into(),
            Kind::Uint64 => number.to_whole("an unsigned 64-bit integer")?,
            Kind::Null if value == Value::Null => 0,
            Kind::Null => return Err(Fault::expected("null", &value)),
            Kind::Enum(symbols) => {
                let symbols = &self.enums[symbols];
                let named = symbols.iter().find(|(_, name)| Value::Text(&name.text) == value);
                named.map(|(number, _)| i64::from(*number)).or_else(|| int32().ok()).ok_or_else(
                    || {
                        let names = listed(symbols.iter().map(|(_, name)| &*name.text));
                        Fault::expected(format_args!("one of {names}"), &value)
                    },
                )? as u64
            }
        };
        Ok((bits, Vec::new()))
    }
}
