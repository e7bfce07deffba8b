//! Flattens descriptors into the tables that the reader and the writer walk.

use std::collections::HashMap;

use prost_reflect::{self as reflect, FileDescriptor, MessageDescriptor};

use super::wire::WireType;
use super::{Field, Kind, Known, Message, Protobuf, Shape};
use crate::sink::Name;

type Places = HashMap<Box<str>, usize>;

/// Field numbers below this are found by table, and the rest by search.
const LOW_NUMBERS: u32 = 128;

impl Protobuf {
    pub(super) fn from_descriptor(root: &FileDescriptor) -> Self {
        let pool = root.parent_pool();
        let messages = pool.all_messages().map(|message| message.full_name().into());
        let enums = pool.all_enums().map(|enumeration| enumeration.full_name().into());
        let types =
            Types { messages: messages.zip(0..).collect(), enums: enums.zip(0..).collect() };
        let messages = Vec::from_iter(pool.all_messages().map(|message| types.message(&message)));
        Self {
            most_defaults: messages.iter().map(|message| message.defaults).max().unwrap_or(0),
            messages,
            enums: (pool.all_enums())
                .map(|e| e.values().map(|v| (v.number(), Name::new(v.name()))).collect())
                .collect(),
            top_level: root.messages().map(|message| types.messages[message.full_name()]).collect(),
            by_name: types.messages,
        }
    }
}

struct Types {
    messages: Places,
    enums: Places,
}

/// Fields and extensions have the same methods but share no trait.
macro_rules! field {
    ($types:expr, $field:expr, $name:expr, $oneof:expr) => {{
        let (kind, wire_type) = $types.kind($field.kind());
        Field {
            name: Name::new($name),
            json_name: $field.json_name().into(),
            number: $field.number(),
            kind,
            wire_type: if $field.is_group() { WireType::Group } else { wire_type },
            shape: match $field.cardinality() {
                _ if $field.is_map() => Shape::Map,
                _ if $field.is_packed() => Shape::Packed,
                reflect::Cardinality::Repeated => Shape::Repeated,
                reflect::Cardinality::Required => Shape::Required,
                _ if $field.supports_presence() => Shape::Optional,
                _ => Shape::Implicit,
            },
            oneof: $oneof,
        }
    }};
}

impl Types {
    fn message(&self, message: &MessageDescriptor) -> Message {
        let own = message.fields().map(|field| {
            let shared = field.containing_oneof().filter(|oneof| oneof.fields().len() > 1);
            let oneof = shared.and_then(|oneof| message.oneofs().position(|other| other == oneof));
            field!(self, field, field.name(), oneof)
        });
        let extensions =
            message.extensions().map(|field| field!(self, field, field.json_name(), None));
        let mut fields = Vec::from_iter(own.chain(extensions));
        fields.sort_by_key(|field| field.number);
        let place = |number| fields.binary_search_by_key(&number, |field| field.number);
        let low = 0..LOW_NUMBERS.min(fields.last().map_or(0, |field| field.number + 1));
        Message {
            full_name: message.full_name().into(),
            places: low.map(|number| place(number).map_or(u8::MAX, |place| place as u8)).collect(),
            oneofs: fields.iter().filter_map(|field| field.oneof).max().map_or(0, |last| last + 1),
            defaults: fields.iter().filter(|field| field.shape.has_default()).count(),
            nested: message
                .child_messages()
                .map(|child| self.messages[child.full_name()])
                .collect(),
            is_map_entry: message.is_map_entry(),
            known: known(message),
            fields,
        }
    }

    fn kind(&self, kind: reflect::Kind) -> (Kind, WireType) {
        use WireType::{Fixed32, Fixed64, Sized, Varint};
        match kind {
            reflect::Kind::Bool => (Kind::Bool, Varint),
            reflect::Kind::Float => (Kind::Float, Fixed32),
            reflect::Kind::Double => (Kind::Double, Fixed64),
            reflect::Kind::Int32 => (Kind::Int32, Varint),
            reflect::Kind::Int64 => (Kind::Int64, Varint),
            reflect::Kind::Uint32 => (Kind::Uint32, Varint),
            reflect::Kind::Uint64 => (Kind::Uint64, Varint),
            reflect::Kind::Sint32 => (Kind::Sint32, Varint),
            reflect::Kind::Sint64 => (Kind::Sint64, Varint),
            reflect::Kind::Fixed32 => (Kind::Uint32, Fixed32),
            reflect::Kind::Fixed64 => (Kind::Uint64, Fixed64),
            reflect::Kind::Sfixed32 => (Kind::Int32, Fixed32),
            reflect::Kind::Sfixed64 => (Kind::Int64, Fixed64),
            reflect::Kind::String => (Kind::String, Sized),
            reflect::Kind::Bytes => (Kind::Bytes, Sized),
            reflect::Kind::Message(m) => (Kind::Message(self.messages[m.full_name()]), Sized),
            reflect::Kind::Enum(e) => match e.full_name() {
                "google.protobuf.NullValue" => (Kind::Null, Varint),
                name => (Kind::Enum(self.enums[name]), Varint),
            },
        }
    }
}

/// The reader and the writer rely on these types' fields, so a look-alike does not count.
fn known(message: &MessageDescriptor) -> Option<Known> {
    let file = message.parent_file();
    Some(match (file.name(), message.name()) {
        ("google/protobuf/any.proto", _) => Known::Any,
        ("google/protobuf/timestamp.proto", _) => Known::Timestamp,
        ("google/protobuf/duration.proto", _) => Known::Duration,
        ("google/protobuf/field_mask.proto", _) => Known::FieldMask,
        ("google/protobuf/wrappers.proto", _) => Known::Wrapper,
        ("google/protobuf/struct.proto", "Struct" | "ListValue") => Known::Wrapper,
        ("google/protobuf/struct.proto", "Value") => Known::Value,
        ("confluent/type/decimal.proto", "Decimal") => Known::Decimal,
        _ => return None,
    })
}
