use std::fs;

use ksift_formats::{Encoder, Part, SetupError, Sources};
use ksift_sandbox::registry::Schema;

use crate::support::{Fixture, assert_has, bytes, decoder, framed, show_part, target};

/// Saves all the `files`, and loads the first `named` of them.
fn load(
    files: &[(&str, &str)],
    named: usize,
    message_type: Option<&str>,
) -> Result<Sources, SetupError> {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter(files.iter().map(|(name, text)| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }));
    Sources::default().with_value_schema(&paths[..named], message_type)
}

fn show(sources: &Sources, value: &[u8]) -> String {
    show_part(&mut decoder("auto", sources), Part::Value, value)
}

const ORDER: &str =
    r#"{"type":"record","name":"shop.Order","fields":[{"name":"note","type":["null","Note"]}]}"#;
const NOTE: &str = r#"{"type":"record","name":"shop.Note","doc":"see http://x /* \" */","fields":[{"name":"text","type":"string"}]}"#;

#[test]
fn a_local_schema_reads_bare_and_framed_payloads_among_others() {
    let sources = load(&[("order.avsc", ORDER), ("note.avsc", NOTE)], 2, None).unwrap();
    let json = r#"{"note":{"text":"hi"}}"#;
    let payload = Encoder::new(&target("auto"), &sources).unwrap().encode(json).unwrap();
    assert_eq!(payload, bytes("02 04 6869"));
    assert_eq!(show(&sources, &payload), format!("avro {json}"));
    assert_eq!(show(&sources, &framed(7, &payload)), format!("avro#7 {json}"));
    assert_eq!(show(&sources, &[0]), r#"avro {"note":null}"#);
    assert_eq!(show(&sources, br#"{"a":1}"#), r#"json {"a":1}"#);
    assert_has(&show(&sources, &payload[..3]), "poison: invalid avro: field note.text");
    assert_eq!(show_part(&mut decoder("auto", &sources), Part::Key, &[0]), r#"base64 "AA==""#);
}

#[test]
fn a_file_may_have_a_byte_order_mark_comments_and_crlf() {
    let saved = format!("\u{feff}/* Licence\r\n */\r\n// An order\r\n[{ORDER},\r\n{NOTE}]\r\n");
    let sources = load(&[("all.AVSC", &saved)], 1, Some("Note")).unwrap();
    assert_eq!(show(&sources, b"\x02x"), r#"avro {"text":"x"}"#);
    let sources = load(
        &[("a.proto", "\u{feff}syntax = \"proto3\";\r\nmessage A { bool b = 1; }\r\n")],
        1,
        None,
    );
    assert_eq!(show(&sources.unwrap(), b""), r#"protobuf {"b":false}"#);
}

#[test]
fn imports_are_found_above_a_proto_file_whether_or_not_they_are_named() {
    let files = [
        (
            "shop/v1/order.proto",
            r#"syntax = "proto3"; import "shop/money.proto"; message A {} message B { Money m = 1; }"#,
        ),
        ("shop/money.proto", r#"syntax = "proto3"; message Money { int32 units = 1; }"#),
    ];
    for named in [1, 2] {
        let chosen = load(&files, named, Some("B")).unwrap();
        assert_eq!(show(&chosen, &bytes("0a020805")), r#"protobuf {"m":{"units":5}}"#);
        let by_index = load(&files, named, None).unwrap();
        assert_eq!(
            show(&by_index, &framed(3, &bytes("0202 0a00"))),
            r#"protobuf#3 {"m":{"units":0}}"#
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_the_cause() {
    let error =
        |files: &[(&str, &str)], root| load(files, files.len(), root).unwrap_err().to_string();
    assert_has(
        &error(&[("order.avsc", ORDER)], None),
        r#"order.avsc: field note: the Avro type "Note" is not defined"#,
    );
    assert_has(&error(&[("a.avsc", "{\"type\":")], None), "a.avsc: invalid JSON at byte 8");
    assert_has(
        &error(&[("a.avsc", NOTE)], Some("Bill")),
        "no type is called Bill; the schema has shop.Note",
    );
    assert_has(&error(&[("a.avsc", r#"{"type":"record"}"#)], None), "an Avro record has no name");
    assert_has(&error(&[("a.proto", "message {")], None), "a.proto:1:9");
    assert_has(&error(&[("a.proto", "import \"gone.proto\";")], None), "gone.proto");
    assert_has(
        &error(&[("a.txt", "hello")], None),
        "not an Avro schema, a .proto file or a descriptor set",
    );
    assert_has(&error(&[("a.avsc", NOTE), ("a.proto", "")], None), "all Avro or all Protobuf");
    let missing = Sources::default().with_key_schema(&["no-such.avsc".into()], None);
    assert_has(&missing.unwrap_err().to_string(), "cannot load the schema in no-such.avsc");
}

#[test]
fn absurd_nesting_in_a_file_is_refused() {
    let proto =
        format!("syntax = \"proto3\"; {} {}", "message A {".repeat(50_000), "}".repeat(50_000));
    for file in [("a.proto", proto), ("a.avsc", "[".repeat(50_000))] {
        assert_has(
            &load(&[(file.0, &file.1)], 1, None).unwrap_err().to_string(),
            "nested more than",
        );
    }
}

const WORDS: &str = r#"{"type":"record","name":"Words","fields":[
    {"name":"a","type":"string"},{"name":"b","type":"string"},{"name":"c","type":"string"},
    {"name":"d","type":"string"},{"name":"e","type":"string"}]}"#;

#[test]
fn a_prefix_is_not_taken_for_the_first_fields() {
    let sources = load(&[("words.avsc", WORDS)], 1, None).unwrap();
    // As Avro, the prefix of id 20 is four empty strings and the length of the ten bytes after it.
    let payload = framed(20, &bytes("0261 0262 0263 0264 0265"));
    assert_eq!(show(&sources, &payload), r#"avro#20 {"a":"a","b":"b","c":"c","d":"d","e":"e"}"#);
    let bare = bytes("00 00 00 00 0265");
    assert_eq!(show(&sources, &bare), r#"avro {"a":"","b":"","c":"","d":"","e":"e"}"#);

    let registry = Fixture::empty();
    registry.server.register_with_id("orders-value", Schema::avro(r#""string""#), 6);
    let both = sources.with_registry(registry.sources.registry().unwrap().clone());
    assert_eq!(show(&both, &framed(6, b"\x04hi")), r#"avro#6 "hi""#);
    assert_eq!(show(&both, &bare), r#"avro {"a":"","b":"","c":"","d":"","e":"e"}"#);
}

#[test]
fn a_framed_payload_that_does_not_fit_may_be_of_another_version() {
    let sources = load(&[("words.avsc", WORDS)], 1, None).unwrap();
    let shown = show(&sources, &framed(7, &bytes("0261 0262 0263")));
    assert_has(&shown, "unavailable: it has Schema Registry framing (schema 7) and does not fit");
    assert_has(&shown, "field d: the payload ends too early");
}

#[test]
fn an_edition_is_named_as_the_cause() {
    let file = ("a.proto", "// An order\nedition = \"2023\";\nmessage A {}");
    let error = load(&[file], 1, None).unwrap_err().to_string();
    assert_has(&error, "a.proto is written in a Protobuf edition");
}
