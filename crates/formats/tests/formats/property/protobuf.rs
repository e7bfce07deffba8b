use fastrand::Rng;
use ksift_formats::Encoder;
use ksift_sandbox::registry::Schema;
use prost_reflect::prost::Message;
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor, SerializeOptions, Value};

use super::{Checker, TEXTS, assert_same_json, integer, pick};
use crate::support::{Fixture, framed, target};

fn message(rng: &mut Rng, descriptor: &MessageDescriptor, depth: usize) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    if matches!(descriptor.name(), "Timestamp" | "Duration") {
        message.set_field_by_number(1, Value::I64(rng.i64(0..1 << 32)));
        message.set_field_by_number(
            2,
            Value::I32(rng.i32(0..1000) * pick(rng, &[0, 1, 1000, 1_000_000])),
        );
        return message;
    }
    for field in descriptor.fields() {
        let (kind, count) = (field.kind(), rng.usize(..4));
        // A JSON value must be of some kind, so its first is always set.
        let is_needed = descriptor.name() == "Value" && field.number() == 1;
        if !is_needed && (depth > 3 || rng.bool()) {
            continue;
        }
        let value = match kind.as_message() {
            // One entry at most, since a hash map's order would differ from run to run.
            Some(entry) if field.is_map() => {
                let key =
                    value(rng, &entry.map_entry_key_field().kind(), depth).into_map_key().unwrap();
                Value::Map([(key, value(rng, &entry.map_entry_value_field().kind(), depth))].into())
            }
            _ if field.is_list() => {
                Value::List((0..count).map(|_| value(rng, &kind, depth)).collect())
            }
            _ => value(rng, &kind, depth),
        };
        message.set_field(&field, value);
    }
    message
}

fn value(rng: &mut Rng, kind: &Kind, depth: usize) -> Value {
    let (n, text) = (integer(rng), pick(rng, &TEXTS));
    match kind {
        Kind::Double => Value::F64(n as f64 / 7.0),
        Kind::Float => Value::F32(f32::from(n as i16) / 10.0),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(n as i32),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(n),
        Kind::Uint32 | Kind::Fixed32 => Value::U32(n as u32),
        Kind::Uint64 | Kind::Fixed64 => Value::U64(n as u64),
        Kind::Bool => Value::Bool(n < 0),
        Kind::String => Value::String(text.into()),
        Kind::Bytes => Value::Bytes(text.into()),
        Kind::Enum(symbols) => {
            Value::EnumNumber(pick(rng, &Vec::from_iter(symbols.values())).number())
        }
        Kind::Message(inner) => Value::Message(message(rng, inner, depth + 1)),
    }
}

fn oracle_json(message: &DynamicMessage) -> String {
    let options = SerializeOptions::new().stringify_64_bit_integers(false);
    let options = options.use_proto_field_name(true).skip_default_fields(false);
    let mut json = serde_json::Serializer::new(Vec::new());
    message.serialize_with_options(&mut json, &options).unwrap();
    String::from_utf8(json.into_inner()).unwrap()
}

#[test]
fn protobuf_agrees_with_prost_reflect_and_reads_the_same_lazily() {
    let fixture = Fixture::new(Schema::protobuf(include_str!("everything.proto")));
    let mut compiler =
        protox::Compiler::new([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/property")])
            .unwrap();
    let pool = compiler.open_file("everything.proto").unwrap().descriptor_pool();
    let descriptor = pool.get_message_by_name("Everything").unwrap();
    let encoder = Encoder::new(&target("auto"), &fixture.sources).unwrap();
    let (mut rng, mut checker) = (Rng::with_seed(7), Checker::new("auto", &fixture.sources));
    for _ in 0..500 {
        // Messages laid end to end read as one, so this covers repeats and any order of fields.
        let parts =
            (0..rng.usize(1..3)).flat_map(|_| message(&mut rng, &descriptor, 0).encode_to_vec());
        let body = Vec::from_iter([0].into_iter().chain(parts));
        let expected =
            oracle_json(&DynamicMessage::decode(descriptor.clone(), &body[1..]).unwrap());
        let shown = checker.check_with_damage(&mut rng, &framed(1, &body)).unwrap();
        assert_same_json(&shown, &expected);
        let written = encoder.encode(&shown).unwrap();
        assert_same_json(
            &oracle_json(&DynamicMessage::decode(descriptor.clone(), &written[6..]).unwrap()),
            &expected,
        );
    }
    assert!(
        checker.poison > 500 && checker.literals > 100,
        "{} {}",
        checker.poison,
        checker.literals
    );
}
