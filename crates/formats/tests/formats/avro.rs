use ksift_formats::{Body, Part, Record};
use ksift_sandbox::registry::Schema;

use crate::support::{Fixture, assert_has, bytes, decoder, framed, target};

/// A schema for a record whose only field, `a`, has the type `kind`.
fn field(kind: &str) -> Fixture {
    Fixture::avro(&format!(
        r#"{{"type":"record","name":"R","fields":[{{"name":"a","type":{kind}}}]}}"#
    ))
}

const DECIMAL: &str =
    r#"["null",{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}]"#;

#[test]
fn a_nullable_decimal_is_a_number() {
    let avro = field(DECIMAL);
    avro.assert_both_ways("02 04 fb2e", r#"{"a":-12.34}"#);
    avro.assert_both_ways("00", r#"{"a":null}"#);
}

#[test]
fn a_decimal_has_the_same_bytes_however_it_is_typed() {
    let avro = field(DECIMAL);
    for typed in ["5", "5.0", "5.00", "5e0", "\"5.00\"", r#"{"bytes":"\u0001\u00f4"}"#] {
        assert_eq!(avro.write(&format!(r#"{{"a":{typed}}}"#)), "020401f4", "{typed}");
    }
    for typed in ["5.001", "10000", "\"five\""] {
        assert_has(
            &avro.write(&format!(r#"{{"a":{typed}}}"#)),
            "field a: expected a number of at most 6 digits",
        );
    }
}

#[test]
fn logical_types_are_readable_and_can_be_sent_again() {
    let fixed = |size: u8| format!(r#""fixed","name":"F","size":{size}"#);
    let wide = format!(r#"{},"precision":28,"scale":20"#, fixed(12));
    for (kind, logical, body, json) in [
        (r#""int""#, "date", "01", r#""1969-12-31""#),
        (r#""int""#, "time-millis", "d20f", r#""00:00:01.001""#),
        (r#""long""#, "time-micros", "02", r#""00:00:00.000001""#),
        (r#""long""#, "timestamp-millis", "01", r#""1969-12-31T23:59:59.999Z""#),
        (r#""long""#, "timestamp-nanos", "02", r#""1970-01-01T00:00:00.000000001Z""#),
        (r#""long""#, "local-timestamp-micros", "00", r#""1970-01-01T00:00:00.000000""#),
        (r#""long""#, "timestamp-millis", "feffffffffffffffff01", "9223372036854775807"),
        (r#""long""#, "unheard-of", "54", "42"),
        (&fixed(16), "uuid", &"ab".repeat(16), r#""abababab-abab-abab-abab-abababababab""#),
        (
            &fixed(12),
            "duration",
            "01000000 02000000 03000000",
            r#"{"months":1,"days":2,"milliseconds":3}"#,
        ),
        (&wide, "decimal", &"ff".repeat(12), "-0.00000000000000000001"),
    ] {
        field(&format!(r#"{{"type":{kind},"logicalType":"{logical}"}}"#))
            .assert_both_ways(body, &format!(r#"{{"a":{json}}}"#));
    }
}

#[test]
fn floats_that_json_lacks_are_named() {
    let avro = field(r#"{"type":"array","items":"float"}"#);
    let json = r#"{"a":["NaN","Infinity","-Infinity",0.1]}"#;
    avro.assert_both_ways("08 0000c07f 0000807f 000080ff cdcccc3d 00", json);
}

#[test]
fn the_strict_notation_tags_unions_and_either_can_be_written() {
    let avro = field(r#"["null","bytes",{"type":"enum","name":"x.Size","symbols":["S","L"]}]"#);
    let strict = |body| avro.show_as("avro-strict", &framed(1, &bytes(body)));
    assert_eq!(strict("0402"), r#"avro-strict#1 {"a":{"x.Size":"L"}}"#);
    assert_eq!(strict("0202ff"), r#"avro-strict#1 {"a":{"bytes":"ÿ"}}"#);
    avro.assert_both_ways("0202ff", r#"{"a":"/w=="}"#);
    for format in ["avro", "avro-strict"] {
        assert_eq!(avro.write_as(&target(format), r#"{"a":{"x.Size":"L"}}"#), "0402");
        assert_eq!(avro.write_as(&target(format), r#"{"a":"L"}"#), "0402");
        assert_eq!(avro.write_as(&target(format), r#"{"a":{"bytes":"ÿ"}}"#), "0202ff");
    }
}

#[test]
fn an_untagged_value_takes_the_branch_that_keeps_it_exact() {
    let avro = field(r#"["float","double","int","long"]"#);
    avro.assert_both_ways("04 0a", r#"{"a":5}"#);
    avro.assert_both_ways("06 8280808080808020", r#"{"a":9007199254740993}"#);
    avro.assert_both_ways("02 0000000000001440", r#"{"a":5.0}"#);
}

#[test]
fn types_come_from_other_subjects_and_defaults_fill_gaps() {
    let avro = Fixture::empty();
    let money = r#"{"type":"record","name":"shop.Money","fields":[
        {"name":"tag","type":"bytes","default":"\u00ff"},
        {"name":"note","type":["string","null"],"default":null}]}"#;
    avro.server.register_with_id("money", Schema::avro(money), 9);
    let order = r#"{"type":"record","name":"Order","namespace":"shop","fields":[{"name":"total","type":"Money"}]}"#;
    avro.server.register_with_id(
        "orders-value",
        Schema::avro(order).reference("shop.Money", "money", 1),
        1,
    );
    avro.server.delete("money", 1);
    assert_eq!(avro.read("02ff 02"), r#"{"total":{"tag":"/w==","note":null}}"#);
    assert_eq!(avro.write(r#"{"total":{}}"#), "02ff02");
}

#[test]
fn a_lone_string_is_text_and_lone_bytes_have_no_length() {
    let avro = Fixture::avro(r#""string""#);
    let payload = framed(1, b"\x0aORD-1");
    let record = Record { topic: "orders", value: Some(&payload), ..Record::default() };
    assert_eq!(
        decoder("auto", &avro.sources).decode(&record, Part::Value).body,
        Body::Text("ORD-1")
    );
    assert_eq!(avro.write("ORD-1"), "0a4f52442d31");
    assert_eq!(avro.write("42"), "043432");
    Fixture::avro(r#""bytes""#).assert_both_ways("ff00", r#""/wA=""#);
}

#[test]
fn blocks_may_state_their_size() {
    let avro = field(r#"{"type":"map","values":"int"}"#);
    assert_eq!(avro.read("01 06 0278 02  02 0279 04  00"), r#"{"a":{"x":1,"y":2}}"#);
}

#[test]
fn errors_in_writing_name_the_field() {
    let item = r#"{"type":"record","name":"Item","fields":[{"name":"qty","type":"int"}]}"#;
    let avro = field(&format!(r#"["null",{{"type":"array","items":{item}}}]"#));
    for (json, reason) in [
        (
            r#"{"a":[{"qty":1},{"qty":"x"}]}"#,
            r#"field a[1].qty: expected a 32-bit integer, found "x""#,
        ),
        (r#"{"a":[{"qty":3000000000}]}"#, "field a[0].qty: expected a 32-bit integer"),
        (r#"{"a":[{}]}"#, "field a[0].qty: missing, and the schema gives no default"),
        (r#"{"a":[{"qyt":1}]}"#, "field a[0].qyt: the schema has no such field; it has qty"),
        (r#"{"a":"#, "invalid JSON at byte 5"),
    ] {
        assert_has(&avro.write(json), &format!("cannot write avro: {reason}"));
    }
}

#[test]
fn damage_is_poison_with_a_reason() {
    let text = field(r#""string""#);
    assert_eq!(text.read("0a 41"), "poison: invalid avro: field a: the payload ends too early");
    assert_has(&text.read("feffffffffffffff7f"), "ends too early");
    assert_has(&text.read("02 ff"), "text is not UTF-8");
    assert_has(&text.read("02 41 0000"), "2 bytes are left over");
    let nulls = field(r#"{"type":"array","items":"null"}"#);
    assert_has(&nulls.read("feffffffffffffff7f 00"), "far more values are declared");
    assert_has(&field(r#""R""#).read(""), "nested more than 200 levels deep");
}

#[test]
fn a_recursive_schema_reads_to_the_limit() {
    let list = field(r#"["null","R"]"#);
    let json = format!("{}null{}", r#"{"a":"#.repeat(100), "}".repeat(100));
    list.assert_both_ways(&format!("{}00", "02".repeat(99)), &json);
    assert_has(&list.read(&"02".repeat(100_000)), "nested more than 200 levels deep");
}

#[test]
fn a_schema_that_doubles_without_bytes_is_stopped() {
    let schema =
        (1..50).fold(r#"{"type":"record","name":"R0","fields":[]}"#.to_owned(), |inner, n| {
            let fields =
                format!(r#"{{"name":"a","type":{inner}}},{{"name":"b","type":"R{}"}}"#, n - 1);
            format!(r#"{{"type":"record","name":"R{n}","fields":[{fields}]}}"#)
        });
    assert_has(&Fixture::avro(&schema).read(""), "far more values are declared");
}

#[test]
fn the_last_day_of_the_calendar_is_text_like_any_other() {
    let date = Fixture::avro(r#"{"type":"int","logicalType":"date"}"#);
    date.assert_both_ways("c082e602", r#""9999-12-31""#);
    date.assert_both_ways("c282e602", "2932897");
    let time = Fixture::avro(r#"{"type":"long","logicalType":"timestamp-millis"}"#);
    time.assert_both_ways("feeffea1fa9d73", r#""9999-12-31T23:59:59.999Z""#);
    assert_eq!(time.write(r#""9999-12-31T18:59:59.999-05:00""#), "feeffea1fa9d73");
}
