//! The examples that are made from schemas.

use ksift_formats::Encoder;
use ksift_sandbox::registry::Schema;
use serde_json::{Value, json};

use crate::support::{Fixture, target};

/// The example, which must be fit to send.
#[track_caller]
fn example(fixture: &Fixture, format: &str) -> Value {
    let encoder = Encoder::new(&target(format), &fixture.sources).unwrap();
    let example = encoder.example().unwrap();
    encoder.encode(&example).unwrap_or_else(|error| panic!("{example}: {error}"));
    serde_json::from_str(&example).unwrap()
}

#[test]
fn an_avro_example_fills_optional_fields_and_ends_where_a_record_holds_itself() {
    let fixture = Fixture::avro(
        r#"{"type": "record", "name": "Order", "fields": [
            {"name": "note", "type": ["null", "string"]},
            {"name": "due", "type": {"type": "int", "logicalType": "date"}},
            {"name": "parent", "type": ["null", "Order"]},
            {"name": "parts", "type": {"type": "array", "items": "Order"}}]}"#,
    );
    let plain = json!({"note": "note", "due": "2026-01-31", "parent": null, "parts": []});
    assert_eq!(example(&fixture, "avro"), plain);
    assert_eq!(example(&fixture, "avro-strict")["note"], json!({"string": "note"}));
}

#[test]
fn a_protobuf_example_sets_every_field_but_only_one_of_a_oneof() {
    let fixture = Fixture::new(Schema::protobuf(include_str!("property/everything.proto")));
    let example = example(&fixture, "auto");
    let absent = ["as_item", "as_number", "next"];
    assert!(absent.iter().all(|name| example.get(name).is_none()), "{example}");
    assert_eq!(example.as_object().unwrap().len(), 29 - absent.len());
}

#[test]
fn a_json_schema_example_heeds_references_choices_and_bounds() {
    let fixture = Fixture::empty();
    let money = json!({"type": "number", "exclusiveMinimum": 10, "maximum": 20});
    fixture.server.register("money", Schema::json(money.to_string()));
    let order = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "allOf": [{"$ref": "#/$defs/base"}],
        "properties": {
            "total": {"$ref": "money.json"},
            "code": {"type": ["null", "string"], "minLength": 6},
            "state": {"oneOf": [{"type": "null"}, {"enum": ["NEW", "PAID"]}]},
            "tags": {"type": "array", "minItems": 2, "items": {"type": "integer", "multipleOf": 5}},
            "parent": {"$ref": "#"},
        },
        "$defs": {"base": {"properties": {"id": {"type": "string", "format": "email"}}, "required": ["id"]}},
    });
    let order = Schema::json(order.to_string()).reference("money.json", "money", 1);
    fixture.server.register("orders-value", order);
    let example = example(&fixture, "auto");
    let expected = json!({
        "id": "name@example.com", "total": example["total"], "code": "codexx", "state": "NEW", "tags": [5, 5],
    });
    assert_eq!(example, expected);
}

#[test]
fn types_that_double_at_every_level_give_an_example_of_bounded_size() {
    let level = |n| format!("message M{n} {{ M{0} a = 1; M{0} b = 2; }}", n + 1);
    let fixture =
        Fixture::proto3(&format!("{} message M60 {{}}", String::from_iter((0..60).map(level))));
    assert!(example(&fixture, "auto").to_string().len() < 100_000);
}
