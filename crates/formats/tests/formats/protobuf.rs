use ksift_formats::{Encoder, Target};
use ksift_sandbox::registry::Schema;

use crate::support::{Fixture, assert_has, target};

fn typed(message_type: &str) -> Target {
    Target { message_type: Some(message_type.to_owned()), ..target("protobuf") }
}

#[test]
fn defaults_are_shown_and_an_unset_optional_is_absent() {
    let proto = Fixture::proto3(
        "enum Size { S = 0; L = 1; }
         message M { bool active = 1; int32 count = 2; optional int32 limit = 3; M next = 4;
                     repeated string tags = 5; map<string, int32> by = 6; Size size = 7; }",
    );
    proto.assert_both_ways("00", r#"{"active":false,"count":0,"tags":[],"by":{},"size":"S"}"#);
    let json = r#"{"active":false,"count":0,"limit":0,"tags":[],"by":{},"size":9}"#;
    proto.assert_both_ways("00 1800 3809", json);
}

#[test]
fn wide_integers_are_exact_numbers() {
    let proto = Fixture::proto3("message M { int64 a = 1; uint64 b = 2; sfixed32 c = 3; }");
    let json = r#"{"a":9007199254740993,"b":18446744073709551615,"c":-2}"#;
    proto.assert_both_ways("00 088180808080808010 10ffffffffffffffffff01 1dfeffffff", json);
    assert_eq!(proto.write(r#"{"a":"1"}"#), "000801");
}

#[test]
fn any_declared_type_can_be_chosen() {
    let proto = Fixture::proto3(
        "package shop; message Money { int32 units = 1; }
         message Invoice { map<string, string> notes = 1; message Line { string sku = 1; } }",
    );
    assert_eq!(proto.write_as(&typed("Invoice"), "{}"), "0202");
    assert_eq!(proto.write_as(&typed("shop.Invoice.Line"), r#"{"sku":"x"}"#), "0402000a0178");
    assert_eq!(proto.read("04 02 00 0a0178"), r#"{"sku":"x"}"#);
    assert_eq!(proto.read("02 00 0805"), r#"{"units":5}"#);
    let error = Encoder::new(&typed("Bill"), &proto.sources).unwrap_err().to_string();
    assert_has(
        &error,
        "no type is called Bill; the schema has shop.Invoice, shop.Invoice.Line, shop.Money",
    );
    let encoder = Encoder::new(&target("auto"), &proto.sources).unwrap();
    assert_eq!(encoder.message_types(), ["shop.Money", "shop.Invoice", "shop.Invoice.Line"]);
}

#[test]
fn a_bad_message_index_is_poison() {
    let proto = Fixture::proto3("message M {}");
    assert_has(&proto.read("02 0a"), "poison: invalid protobuf: the message index names no type");
    assert_has(&proto.read("feffffff0f"), "the message index is damaged");
}

#[test]
fn well_known_types_need_no_reference() {
    for (file, kind, body, json) in [
        (
            "google/protobuf/timestamp",
            "Timestamp",
            "0801 10c0843d",
            r#""1970-01-01T00:00:01.001Z""#,
        ),
        ("google/protobuf/duration", "Duration", "1080b6ca91feffffffff01", r#""-0.500s""#),
        ("google/protobuf/wrappers", "Int32Value", "", "0"),
        ("google/protobuf/field_mask", "FieldMask", "0a0161 0a03622e63", r#""a,b.c""#),
        ("google/protobuf/empty", "Empty", "", "{}"),
        (
            "google/protobuf/struct",
            "Struct",
            "0a0f 0a016b 120a 3208 0a020800 0a022001",
            r#"{"k":[null,true]}"#,
        ),
        ("google/type/money", "Money", "1005", r#"{"currency_code":"","units":5,"nanos":0}"#),
        ("confluent/type/decimal", "Decimal", "0a02fb2e 1004 1802", "-12.34"),
    ] {
        let package = file.rsplit_once('/').unwrap().0.replace('/', ".");
        let proto = Fixture::proto3(&format!(
            r#"import "{file}.proto"; message M {{ {package}.{kind} a = 1; }}"#
        ));
        let length = body.replace(' ', "").len() / 2;
        proto.assert_both_ways(&format!("00 0a{length:02x} {body}"), &format!(r#"{{"a":{json}}}"#));
    }
}

#[test]
fn an_any_is_expanded_or_kept_as_bytes() {
    let proto = Fixture::proto3(
        r#"import "google/protobuf/any.proto"; message M { google.protobuf.Any a = 1; } message N { int32 n = 1; }"#,
    );
    proto.assert_both_ways("00 0a09 0a03782f4e 12020807", r#"{"a":{"@type":"x/N","n":7}}"#);
    proto
        .assert_both_ways("00 0a09 0a03782f5a 12020807", r#"{"a":{"@type":"x/Z","value":"CAc="}}"#);
    assert_eq!(proto.read("00 0a08 0a03782f4e 120108"), r#"{"a":{"@type":"x/N","value":"CA=="}}"#);
    let duration = r#"{"a":{"@type":"x/google.protobuf.Duration","value":"2s"}}"#;
    assert_eq!(proto.read(&proto.write(duration)), duration);
}

#[test]
fn later_fields_replace_or_extend_earlier_ones() {
    let proto = Fixture::proto3(
        "message M { int32 n = 1; P p = 2; repeated int32 r = 3; oneof o { P a = 4; string b = 5; } }
         message P { int32 x = 1; int32 y = 2; }",
    );
    let merged = proto.read("00 12020801 0801 1801 0802 12021002 1a020203 7801");
    assert_eq!(merged, r#"{"n":2,"p":{"x":1,"y":2},"r":[1,2,3]}"#);
    assert_eq!(proto.read("00 22020801 2a0178 22021002"), r#"{"n":0,"r":[],"a":{"x":0,"y":2}}"#);
}

#[test]
fn proto2_has_groups_extensions_and_required_fields() {
    let proto = Fixture::new(Schema::protobuf(
        r#"syntax = "proto2"; message M { required int32 id = 1; optional group G = 2 { optional int32 n = 1; }
           optional int32 unset = 3 [default = 7]; extensions 200 to 300; } extend M { optional bool more = 200; }"#,
    ));
    proto.assert_both_ways("00 0800 13 0805 14 c00c01", r#"{"id":0,"g":{"n":5},"[more]":true}"#);
    assert_has(&proto.write("{}"), "field id: required, but missing");
}

#[test]
fn imports_come_from_other_subjects() {
    let proto = Fixture::empty();
    let file = |text: &str| Schema::protobuf(format!("syntax = \"proto3\"; {text}"));
    proto.server.register_with_id("a/unit.proto", file("enum Unit { KG = 0; }"), 8);
    let weight = file(r#"import "a/unit.proto"; message Weight { Unit unit = 1; }"#);
    proto.server.register_with_id("weight", weight.reference("a/unit.proto", "a/unit.proto", 1), 9);
    let order = file(
        r#"import "weight.proto"; import "confluent/meta.proto";
           message M { Weight net_weight = 1 [(confluent.field_meta) = { doc: "Net" }]; }"#,
    );
    proto.server.register_with_id("orders-value", order.reference("weight.proto", "weight", 1), 1);
    proto.assert_both_ways("00 0a00", r#"{"net_weight":{"unit":"KG"}}"#);
    assert_eq!(proto.write(r#"{"netWeight":{}}"#), "000a00");
}

#[test]
fn errors_name_the_field() {
    let proto = Fixture::proto3(
        "enum E { A = 0; } message M { repeated M kids = 1; E e = 2; oneof o { int32 a = 3; string b = 4; } }",
    );
    assert_has(
        &proto.write(r#"{"kids":[{},{"e":"Z"}]}"#),
        r#"field kids[1].e: expected one of A, found "Z""#,
    );
    assert_has(&proto.write(r#"{"a":1,"b":""}"#), "field b: a of the same oneof is set");
    assert_has(&proto.write(r#"{"z":1}"#), "field z: the schema has no such field");
    assert_has(&proto.read("00 0a03 2201ff"), "field kids[0].b: text is not UTF-8");
    assert_has(&proto.read("00 2001"), "field b: it was not sent as the type");
    assert_has(&proto.read("00 0affffffff0f"), "field kids: the payload ends too early");
}

#[test]
fn nesting_is_read_to_the_limit() {
    let proto = Fixture::proto3("message M { M m = 1; }");
    let nested = |depth| {
        let body = (1..depth).fold(Vec::new(), |inner: Vec<u8>, _| {
            [&[0x0a, inner.len() as u8 | 0x80, (inner.len() >> 7) as u8][..], &inner].concat()
        });
        proto.read(&format!("00{}", hex::encode(body)))
    };
    assert!(nested(200).starts_with(r#"{"m":{"m":"#));
    assert_has(&nested(201), "nested more than 200 levels deep");
    assert_has(
        &proto.read(&format!("00{}", "13".repeat(100_000))),
        "nested more than 200 levels deep",
    );
}

#[test]
fn a_small_payload_cannot_ask_for_endless_defaults() {
    let fields: String = (1..=1000).map(|n| format!("int32 f{n} = {n};")).collect();
    let proto = Fixture::proto3(&format!(
        r#"import "google/protobuf/any.proto";
           message M {{ repeated W list = 1; map<int32, W> map = 2; repeated google.protobuf.Any any = 3;
                        repeated int32 numbers = 4; }}
           message W {{ {fields} }}"#
    ));
    let read = |item: &str| proto.read(&format!("00{}", item.repeat(5000)));
    for empty in ["0a00", "1200", "1a03 0a0157"] {
        assert_eq!(read(empty), "poison: invalid protobuf: it has over 4 million defaults to show");
    }
    assert!(read("2007").ends_with("7,7]}"));
}

#[test]
fn the_last_timestamp_is_text_like_any_other() {
    let proto = Fixture::proto3(
        r#"import "google/protobuf/timestamp.proto"; message M { google.protobuf.Timestamp a = 1; }"#,
    );
    proto.assert_both_ways("00 0a07 08ff82d1ffaf07", r#"{"a":"9999-12-31T23:59:59Z"}"#);
}
