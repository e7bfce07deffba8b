use ksift_formats::{Decoders, Format, Formats, Header, Part, Record, Sources};
use ksift_sandbox::registry::Schema;

use crate::support::{Fixture, assert_has, bytes, decoder, describe, framed, show, show_part};

const NAME: &str = r#"{"type":"record","name":"R","fields":[{"name":"name","type":"string"}]}"#;

fn record<'a>(key: &'a [u8], value: &'a [u8], headers: &'a [Header<'a>]) -> Record<'a> {
    Record { topic: "orders", key: Some(key), value: Some(value), headers, ..Record::default() }
}

#[test]
fn framed_json_needs_no_registry() {
    let payload = framed(7, br#"{"a":1}"#);
    assert_eq!(show("auto", &payload), r#"json-schema#7 {"a":1}"#);
    let fixture = Fixture::empty();
    fixture.server.register_with_id("orders-value", Schema::json("{}"), 7);
    assert_eq!(fixture.show_as("auto", &payload), r#"json-schema#7 {"a":1}"#);
    assert_has(&fixture.show_as("auto", &payload[..9]), "poison: invalid JSON");
}

#[test]
fn a_framed_value_without_a_registry_is_unanswered_at_any_length() {
    for length in 0..20 {
        let shown = show("auto", &framed(3, &vec![2; length]));
        assert_has(
            &shown,
            "unavailable: it names schema 3, but no registry was given: add --registry",
        );
    }
}

#[test]
fn binary_keys_are_not_taken_for_avro() {
    let uuid = bytes("00000012 3456 4789 8abc def012345678");
    let keys = [42_i64, 16_777_216, 1_798_000_000_000].map(|key| key.to_be_bytes().to_vec());
    let fixture = Fixture::avro(NAME);
    for sources in [&Sources::default(), &fixture.sources] {
        for key in keys.iter().chain([&uuid]) {
            let shown =
                describe(&mut decoder("auto", sources), &record(key, b"{}", &[]), Part::Key);
            assert!(shown.starts_with("base64 "), "{shown}");
        }
    }
    assert_eq!(show("auto", &bytes("000102030405")), r#"base64 "AAECAwQF""#);
}

#[test]
fn a_short_framed_key_is_decoded_or_unanswered() {
    let (key, value) = (framed(1, b"\x04ab"), framed(1, b"\x08Anna"));
    let record = record(&key, &value, &[]);
    let fixture = Fixture::avro(NAME);
    let show_key = |sources| describe(&mut decoder("auto", sources), &record, Part::Key);
    assert_eq!(show_key(&fixture.sources), r#"avro#1 {"name":"ab"}"#);
    assert_has(&show_key(&Sources::default()), "unavailable: it names schema 1");
}

#[test]
fn many_integer_keys_cost_few_lookups() {
    let fixture = Fixture::empty();
    let mut auto = decoder("auto", &fixture.sources);
    for key in 1..1000_i64 {
        assert_has(&show_part(&mut auto, Part::Key, &(key << 24).to_be_bytes()), "base64 ");
    }
    assert_eq!(fixture.server.requests().len(), 32);
}

#[test]
fn a_header_can_name_the_schema() {
    let fixture = Fixture::empty();
    let proto = Schema::protobuf(r#"syntax = "proto3"; message A {} message B { string s = 1; }"#);
    let guid = fixture.server.register("orders-value", proto).guid.to_string();
    let by_guid = bytes(&format!("01 {} 0202", guid.replace('-', "")));
    for (header, id) in [(by_guid, guid.as_str()), (bytes("00 00000001 0202"), "1")] {
        let headers = [Header { name: b"__value_schema_id", value: Some(&header) }];
        let record = record(b"k", b"\x0a\x01x", &headers);
        let mut auto = decoder("auto", &fixture.sources);
        assert_eq!(
            describe(&mut auto, &record, Part::Value),
            format!(r#"protobuf#{id} {{"s":"x"}}"#)
        );
        assert_eq!(describe(&mut auto, &record, Part::Key), r#"string "k""#);
        let alone = describe(&mut decoder("auto", &Sources::default()), &record, Part::Value);
        assert_has(&alone, "unavailable: ");
    }
}

#[test]
fn other_registries_framings_are_named() {
    let glue = "b7b4a7f0 9c96 4e4a a687 fb5de9ef0c63";
    let shown = show("auto", &bytes(&format!("03 00 {glue} 0261")));
    assert_has(&shown, "unavailable: it has AWS Glue framing (schema version b7b4a7f0-9c96-");
    assert_has(&show("auto", &bytes(&format!("03 05 {glue} 789c"))), "zlib");
    assert_eq!(show("auto", &bytes(&format!("03 00 {glue} 7b7d"))), "json-schema {}");
    assert_has(
        &show("auto", &bytes("00 0000000000000007 0261")),
        "unavailable: it has Apicurio's own framing",
    );
    let headers = [Header { name: b"apicurio.value.globalId", value: Some(&[0; 8]) }];
    let shown = describe(
        &mut decoder("auto", &Sources::default()),
        &record(b"", b"\x02a", &headers),
        Part::Value,
    );
    assert_has(&shown, "Apicurio's own framing");
}

#[test]
fn a_chosen_format_that_meets_a_frame_says_so() {
    let fixture = Fixture::avro(NAME);
    let payload = framed(1, b"\x08Anna");
    let show_as = |format| fixture.show_as(format, &payload);
    assert_eq!(
        show_as("json"),
        "poison: not json: it has Schema Registry framing (schema 1); use auto"
    );
    assert_eq!(show_as("protobuf"), "poison: its schema is Avro, not Protobuf: use auto or avro");
    assert_has(&show_as("string"), "string#1 ");
    assert_has(&fixture.show_as("avro", b"\x08Anna"), "it has no Schema Registry framing");
    let notice = |value| {
        let decoders = Decoders::new(Formats { value, ..Formats::default() }, &fixture.sources);
        decoders.unwrap().framing_notice(&record(b"", &payload, &[]))
    };
    assert_has(&notice(Format::String).unwrap(), "(schema 1) but are being read as string");
    assert_eq!(notice(Format::Auto), None);
}

#[test]
fn small_integer_keys_can_be_searched_without_decoding() {
    let decoders = Decoders::new(Formats::default(), &Sources::default()).unwrap();
    let is_plain = |key: &[u8]| decoders.plain(Part::Key).holds(key);
    assert!(is_plain(&42_i32.to_be_bytes()) && is_plain(&42_i64.to_be_bytes()));
    assert!(!is_plain(&framed(1, b"\x04ab")));
}
