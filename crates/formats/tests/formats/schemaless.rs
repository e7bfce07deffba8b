use ksift_formats::{Encoder, Format, Part, Sources};

use crate::support::{assert_has, bytes, decoder, framed, show, show_part, target};

fn write(format: &str, text: &str) -> Result<Vec<u8>, String> {
    let encoder = Encoder::new(&target(format), &Sources::default()).map_err(|e| e.to_string())?;
    encoder.encode(text).map_err(|error| error.to_string())
}

#[test]
fn every_format_has_a_name_that_parses() {
    for format in Format::BUILT_IN.iter().chain([&Format::plugin("Mine")]) {
        assert_eq!(&format.to_string().parse::<Format>().unwrap(), format);
    }
    assert_eq!("Binary".parse(), Ok(Format::Base64));
    assert_has(
        &"avor".parse::<Format>().unwrap_err().to_string(),
        "the formats are auto, string, json, avro",
    );
}

#[test]
fn scalars_go_both_ways() {
    let uuid = "b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63";
    for (format, typed, payload, shown) in [
        ("int16", "-2", "fffe", "-2"),
        ("int32", " 42\n", "0000002a", "42"),
        ("int64", "9007199254740993", "0020000000000001", "9007199254740993"),
        ("float", "0.1", "3dcccccd", "0.1"),
        ("double", "-Infinity", "fff0000000000000", r#""-Infinity""#),
        ("hex", "0xFF 00", "ff00", r#""ff00""#),
        ("base64", "/wA", "ff00", r#""/wA=""#),
        ("uuid", &uuid.to_uppercase(), &hex::encode(uuid), &format!("{uuid:?}")),
        ("uuid-binary", uuid, &uuid.replace('-', ""), &format!("{uuid:?}")),
        ("string", " 1 ", "203120", r#"" 1 ""#),
        ("json", "[1.50, 2]", &hex::encode("[1.50, 2]"), "[1.50, 2]"),
    ] {
        assert_eq!(write(format, typed), Ok(bytes(payload)), "{format}");
        assert_eq!(show(format, &bytes(payload)), format!("{format} {shown}"));
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    for (format, typed, reason) in [
        ("int16", "40000", "expected a 16-bit integer"),
        ("int64", "1.5", "expected a 64-bit integer"),
        ("float", "1e39", "expected a 32-bit float"),
        ("hex", "abc", "expected pairs of hex digits"),
        ("json", "{a:1}", "invalid JSON at byte 1"),
        ("edn", "{:a}", "a key without a value"),
        ("msgpack", r#"{"a":[18446744073709551616]}"#, "field a[0]: expected a 64-bit integer"),
        ("protobuf-raw", "{}", "can be read but not written"),
        ("avro", "{}", "writing avro needs a schema"),
    ] {
        assert_has(&write(format, typed).unwrap_err(), reason);
    }
    assert_eq!(show("int64", b"abc"), "poison: invalid int64: expected 8 bytes, found 3");
    assert_eq!(show("string", b"K\xf6ln"), "poison: invalid string: text is not UTF-8");
}

#[test]
fn huge_lengths_and_deep_nesting_are_poison() {
    for (format, payload, reason) in [
        ("msgpack", bytes("dd ffffffff"), "ends too early"),
        ("msgpack", vec![0x91; 100_000], "nested more than"),
        ("cbor", bytes("bb ffffffffffffffff"), "cut short"),
        ("cbor", vec![0xc6; 100_000], "nested more than"),
        ("edn", "#_".repeat(100_000).into(), "nested more than"),
        (
            "edn",
            format!("{}\"a\"{}", "{".repeat(60), " 1}".repeat(60)).into(),
            "a map's key is over",
        ),
        ("transit-json", br#"["^5"]"#.into(), "refers to nothing"),
        (
            "transit-json",
            format!(r#"["~:{}"{}]"#, "a".repeat(9999), r#","^0""#.repeat(9999)).into(),
            "times as large",
        ),
    ] {
        assert_has(&show(format, &payload), reason);
    }
}

#[test]
fn protobuf_without_a_schema_goes_by_number() {
    let body = bytes("089601 12026869 1a030a0178 2001 2002 29000000000000f83f 3202ff00");
    let json = r#"{"1":150,"2":"hi","3":{"1":"x"},"4":[1,2],"5":1.5,"6":"/wA="}"#;
    assert_eq!(show("protobuf-raw", &body), format!("protobuf-raw {json}"));
    assert_has(&show("protobuf-raw", &framed(9, &[&[0][..], &body].concat())), json);
}

#[test]
fn auto_knows_maps_by_their_openings_but_not_in_headers() {
    let json = r#"{"name":"Anna","sizes":[1,2.5,null]}"#;
    let mut auto = decoder("auto", &Sources::default());
    for format in
        ["msgpack", "cbor", "edn", "transit-json", "transit-json-verbose", "transit-msgpack"]
    {
        let payload = write(format, json).unwrap();
        assert_eq!(show("auto", &payload), format!("{format} {json}"));
        assert!(!show_part(&mut auto, Part::Header(0), &payload).starts_with(format));
    }
    assert_eq!(show("auto", &bytes("810102")), r#"base64 "gQEC""#);
    assert_eq!(show("auto", b"{:-) hello"), r#"string "{:-) hello""#);
}

#[test]
fn edn_is_sent_as_typed() {
    let typed = "{:status :paid ; why not\n :n #_ 0 +1.}";
    assert_eq!(write("edn", typed), Ok(typed.into()));
    assert_eq!(show("edn", typed.as_bytes()), r#"edn {"status":"paid","n":1.0}"#);
}
