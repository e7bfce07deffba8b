//! Files as people and programs write them, and what is said of those that cannot be read.

use ksift_engine::import::Form::{self, Csv, Edn, Json, Jsonl, Lines};
use ksift_engine::import::{Error, Import, Preview, Used};
use ksift_engine::write::{Draft, DraftHeader, Encoding, Payload};
use ksift_formats::{Format, SchemaId};

use crate::export::saved;

fn preview(form: Form, file: impl AsRef<[u8]>) -> Result<Preview, Error> {
    Import::open(saved(file.as_ref()).path(), Some(form))?.preview(100)
}

fn drafts(form: Form, file: impl AsRef<[u8]>) -> Vec<Draft> {
    preview(form, file).unwrap().first.into_iter().map(|(_, draft)| draft).collect()
}

fn typed(text: &str) -> Payload {
    Payload::text(text, Format::Auto)
}

fn pair(key: Payload, value: &str) -> Draft {
    Draft { key, value: typed(value), ..Draft::default() }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_same_records_come_from_every_form_however_it_was_saved() {
    let expected = [pair(typed("k1"), r#"{"a":1,"b":"Köln"}"#), pair(Payload::Null, "x;y")];
    let cell = r#""{""a"":1,""b"":""Köln""}""#;
    let string = r#""{\"a\":1,\"b\":\"K\u00f6ln\"}""#;
    let files = [
        (Csv, format!("k1,{cell}\n,x;y\n")),
        (Csv, format!("k1;{cell}\n;\"x;y\"")),
        (Csv, format!("sep=;\nk1;{cell}\n;\"x;y\"")),
        (Csv, format!("key,value\nk1,{cell}\n,x;y\n")),
        (Csv, format!("Orders, March\t\t\n\n Value \tKEY\tNote\n{cell}\tk1\t\n\t\t\nx;y\t\tnew\n")),
        (Csv, format!("sep=;\nKey;Value;\nk1;{cell};\n;\"x;y\";\n")),
        (Json, format!("[{{\"key\":\"k1\",\"value\":{string}}},\n{{\"key\":null,\"value\":\"x;y\"}}]")),
        (Json, "[\n {\"Key\": \"k1\",\n  \"value\": {\n \"a\": 1, \"b\": \"Köln\"}},\n {\"value\":\"x;y\"},\n]".into()),
        (Jsonl, format!("{{\"key\":\"k1\",\"value\":{string}}}\n\n{{\"value\":\"x;y\"}}\n")),
        (Edn, format!("; orders\n[{{:key \"k1\" ; }}\n :value {string}}} {{:key nil, :value \"x;y\" :c \\}}}}]")),
        (Edn, "{:key \"k1\" :value {:a 1 :b \"Köln\"}}\n{:value \"x;y\"}".into()),
    ];
    for (form, file) in files {
        let windows = format!("\u{feff}{}", file.replace('\n', "\r\n")).into_bytes();
        for bytes in [file.clone().into_bytes(), windows, utf16(&file)] {
            assert_eq!(drafts(form, bytes), expected, "{file}");
        }
    }
    let lines = [" a ", "b"].map(|value| pair(Payload::Null, value));
    assert_eq!(drafts(Lines, "\u{feff} a \r\n\r\nb"), lines);
}

#[test]
fn a_records_own_formats_say_how_it_is_written() {
    let file = r#"{"partition":2,"timestamp":"2026-01-01T09:00:00+09:00","key":{"id":1},"key_base64":"/w==",
        "value":{"n": 9007199254740993.10},"value_format":"protobuf","value_schema_id":7,"value_message_type":"Invoice",
        "headers":[{"key":"hop","value":"a"},{"key":"hop","value":null},{"key":"n","value":"AAM=","format":"base64"}]}
        {"value":null} {"value":null,"value_format":"json"} {"value":"null","value_format":"json","escaped":true}"#;
    let encoding = Encoding {
        schema_id: Some(SchemaId::Id(7)),
        message_type: Some("Invoice".into()),
        ..Format::Protobuf.into()
    };
    let header = |(name, value): (&str, _)| DraftHeader { name: name.into(), value };
    let headers = [
        ("hop", Payload::text("a", Format::String)),
        ("hop", Payload::Null),
        ("n", Payload::bytes([0, 3])),
    ];
    let first = Draft {
        key: Payload::bytes([0xff]),
        value: Payload::Shown { json: r#"{"n": 9007199254740993.10}"#.into(), encoding },
        headers: headers.map(header).into(),
        partition: Some(2),
        timestamp: Some(1_767_225_600_000),
    };
    let json_null = Payload::Shown { json: "null".into(), encoding: Format::Json.into() };
    let nulls = [Payload::Null, json_null, Payload::text("null", Format::Json)];
    let drafts = drafts(Jsonl, file);
    assert_eq!(drafts[0], first);
    assert_eq!(drafts[1..], nulls.map(|value| Draft { value, ..Draft::default() }));
}

#[test]
fn a_preview_counts_everything_and_says_what_was_left_out() {
    let file =
        saved(b"Orders\r\n\r\nkey;value;note\r\na;\"two\r\nlines\";x\r\n\r\nb;;\r\nc;3;\r\n");
    let preview = Import::open(file.path(), Some(Csv)).unwrap().preview(2).unwrap();
    assert_eq!(preview.count, 3);
    assert_eq!(preview.first, [(4, pair(typed("a"), "two\r\nlines")), (7, pair(typed("b"), ""))]);
    let notices = preview.notices.join("\n");
    assert!(
        ["semicolons", "line 3", "`note`"].iter().all(|part| notices.contains(part)),
        "{notices}"
    );
    assert!(matches!(Import::open(file.path(), None), Err(Error::UnknownForm)));
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    let cases: [(Form, &[u8], u64, &str); 24] = [
        (Jsonl, b"{\"value\":1}\n{\"key\":\"k\"}\n", 2, "no `value`"),
        (Jsonl, b"{\"value\":1}\n\n{\"value\":\"cut\n{\"value\":2}\n", 3, "not valid JSON"),
        (Jsonl, b"{\"value\":{\"a\":1}\n{\"value\":2}\n", 1, "on line 2"),
        (Jsonl, b"{\"value\":1}\nplain text\n", 2, "expected a record"),
        (Jsonl, b"{\"selected\":{}}", 1, "projection"),
        (Jsonl, b"{\"value\":\"!\",\"value_format\":\"base64\"}", 1, "base64"),
        (Jsonl, b"{\"value\":1,\"value_format\":\"yaml\"}", 1, "`yaml`"),
        (Jsonl, b"{\"value\":1,\"value_format\":\"null\"}", 1, "is null, but"),
        (Jsonl, b"{\"value\":1,\"headers\":[{\"key\":\"h\"}]}", 1, "a header needs"),
        (Json, b"[\n{\"value\":1},\n{\"value\":2}", 3, "incomplete"),
        (Edn, b"[{:value 1}\n {:value}]", 2, "not EDN"),
        (Lines, b"a\nK\xf6ln\n", 2, "not UTF-8"),
        (Csv, b"a,1\r\nb\r\n", 2, "has 1 cell"),
        (Csv, b"a,1\nb,{\"x\":1,\"y\":2}\n", 2, "quote a cell"),
        (Csv, b"a,1\nb,\"open\nc,3\n", 2, "never closed"),
        (Csv, b"id,value\na,1\n", 1, "a heading or a record"),
        (Csv, b"a,1\nkey,value\nb,2\n", 2, "looks like records"),
        (Csv, b"topic,key,value.id\nt,a,1\n", 1, "flat CSV"),
        (Csv, b"topic,key,payload\nt,a,1\n", 1, "no `value` column"),
        (Csv, b"key,value,value_format\na,cut short", 2, "the heading has 3"),
        (Csv, b"key,value,value_format\nTotal,,\n", 2, "neither"),
        (Csv, b"Orders,\na,1\n", 1, "a title or a record"),
        (Csv, b"key, value\na, 1\n", 1, "a space follows"),
        (Lines, b"a\rb\r", 1, "carriage return"),
    ];
    for (form, file, line, cause) in cases {
        let error = preview(form, file).err().unwrap_or_else(|| panic!("{}", file.escape_ascii()));
        assert!(
            error.line() == Some(line) && error.to_string().contains(cause),
            "{cause}: {error}"
        );
    }
}

#[test]
fn a_timestamp_that_a_spreadsheet_has_rounded_matters_only_if_it_is_used() {
    let file = saved(b"timestamp,key,value\n1.798E+12,a,1\n");
    let import = Import::open(file.path(), Some(Csv)).unwrap();
    let mut readers =
        [false, true].map(|timestamp| import.read(Used { timestamp, partition: true }).unwrap());
    assert_eq!(readers[0].next().unwrap().unwrap(), (2, pair(typed("a"), "1")));
    assert!(readers[1].next().unwrap().unwrap_err().to_string().contains("epoch milliseconds"));
}

#[test]
fn a_record_that_never_ends_is_refused_at_the_limit() {
    let file = [&b"{\"value\":\""[..], &vec![b'x'; 65 << 20]].concat();
    for form in [Lines, Jsonl] {
        let error = preview(form, &file).err().unwrap().to_string();
        assert!(error.contains("line 1") && error.contains("64 MiB"), "{error}");
    }
}
