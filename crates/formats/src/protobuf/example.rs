//! A message with every field set, to start typing from.

use super::{Field, Kind, Known, Protobuf, Shape};
use crate::example::{FRACTION, INSTANT, Trail, array};
use crate::{Arena, Value};

impl Protobuf {
    pub fn example<'a>(&'a self, message: usize, arena: &'a Arena) -> Option<Value<'a>> {
        Example { protobuf: self, arena }.message(message, "text", &mut Trail::default())
    }
}

struct Example<'a> {
    protobuf: &'a Protobuf,
    arena: &'a Arena,
}

impl<'a> Example<'a> {
    /// A text is the `name` of its field.
    fn message(&self, index: usize, name: &'a str, trail: &mut Trail<usize>) -> Option<Value<'a>> {
        let message = &self.protobuf.messages[index];
        match message.known {
            Some(Known::Any) => Some(Value::Object(&[])),
            Some(Known::Timestamp) => Some(Value::Text(INSTANT)),
            Some(Known::Duration) => Some(Value::Text("1.5s")),
            Some(Known::FieldMask | Known::Value) => Some(Value::Text(name)),
            Some(Known::Wrapper) => self.field(message.fields.first()?, name, trail),
            Some(Known::Decimal) => Some(FRACTION),
            None => trail.within(index, |trail| {
                let (mut members, mut is_set) = (Vec::new(), vec![false; message.oneofs]);
                for field in &message.fields {
                    if field.oneof.is_some_and(|oneof| is_set[oneof]) {
                        continue;
                    }
                    match self.field(field, &field.name.text, trail) {
                        Some(value) => members.push((&*field.name.text, value)),
                        None if field.shape == Shape::Required => return None,
                        None => continue,
                    }
                    field.oneof.inspect(|oneof| is_set[*oneof] = true);
                }
                Some(Value::object(members, self.arena))
            }),
        }
    }

    fn field(&self, field: &Field, name: &'a str, trail: &mut Trail<usize>) -> Option<Value<'a>> {
        Some(match (field.shape, field.kind) {
            (Shape::Map, Kind::Message(entry)) => {
                let [key, value] = &self.protobuf.messages[entry].fields[..] else { return None };
                let key = match key.kind {
                    Kind::String => "key",
                    Kind::Bool => "true",
                    _ => "1",
                };
                let entry = self.single(value.kind, name, trail).map(|value| (key, value));
                Value::object(entry, self.arena)
            }
            (Shape::Repeated | Shape::Packed, kind) => {
                array(self.single(kind, name, trail), self.arena)
            }
            (_, kind) => self.single(kind, name, trail)?,
        })
    }

    fn single(&self, kind: Kind, name: &'a str, trail: &mut Trail<usize>) -> Option<Value<'a>> {
        Some(match kind {
            Kind::Bool => Value::Bool(true),
            Kind::Float | Kind::Double => FRACTION,
            Kind::String => Value::Text(name),
            Kind::Bytes => Value::base64(name.as_bytes(), self.arena),
            // By convention the first symbol stands for "unspecified".
            Kind::Enum(index) => {
                let symbols = &self.protobuf.enums[index];
                Value::Text(&symbols.get(1).or(symbols.first())?.1.text)
            }
            Kind::Null => Value::Null,
            Kind::Message(index) => self.message(index, name, trail)?,
            _ => 1_i64.into(),
        })
    }
}
