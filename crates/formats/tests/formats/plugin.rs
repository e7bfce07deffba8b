use ksift_formats::{
    Decoders, Encoder, Format, Formats, Header, Part, PluginConfig, Record, Sources,
};

use crate::support::{assert_has, decoder, describe, show_part, target};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/gzip_json_plugin.py");

fn plugin(command: &[&str], timeout_ms: u32) -> Sources {
    let command = command.iter().map(|word| (*word).to_owned()).collect();
    Sources::default().with_plugin("x", PluginConfig { command, timeout_ms }).unwrap()
}

/// A plug-in that gives the Python `expression` for each `item`. `call` counts its requests.
fn answering(expression: &str) -> Sources {
    let script = format!(
        "import json, sys\nfor call, line in enumerate(sys.stdin):\n \
         print(json.dumps({{'results': [{expression} for item in json.loads(line)['items']]}}), flush=True)"
    );
    plugin(&["python3", "-c", &script], 60_000)
}

fn show(sources: &Sources, value: &[u8]) -> String {
    show_part(&mut decoder("plugin:x", sources), Part::Value, value)
}

#[test]
fn the_example_reads_what_it_writes_and_refuses_the_rest() {
    let sources = plugin(&["python3", EXAMPLE], 60_000);
    let json = r#"{"id":9007199254740993,"city":"Köln"}"#;
    let payload = Encoder::new(&target("plugin:x"), &sources).unwrap().encode(json).unwrap();
    assert!(payload.starts_with(&[0x1f, 0x8b]));
    assert_has(&show(&sources, b"plain"), "poison: x: Not a gzipped file");
    assert_eq!(show(&sources, &payload), format!("plugin:x {json}"));
}

#[test]
fn a_plug_in_sees_the_topic_and_the_headers() {
    let headers = [Header { name: b"v", value: Some(b"2") }, Header { name: b"none", value: None }];
    let record =
        Record { topic: "orders", key: Some(b"k"), headers: &headers, ..Record::default() };
    let shown =
        describe(&mut decoder("plugin:x", &answering("{'value': item}")), &record, Part::Key);
    let headers = r#"[{"name":"v","bytes":"Mg=="},{"name":"none","bytes":null}]"#;
    assert_eq!(
        shown,
        format!(r#"plugin:x {{"topic":"orders","part":"key","headers":{headers},"bytes":"aw=="}}"#)
    );
}

#[test]
fn one_process_takes_each_batch_in_one_call() {
    let mut decoder = decoder("plugin:x", &answering("{'value': call}"));
    assert!(decoder.wants_batches());
    for call in 0..3 {
        let offsets = call * 100..call * 100 + 100;
        let records = Vec::from_iter(offsets.map(|offset| Record {
            offset,
            value: Some(b"v"),
            ..Record::default()
        }));
        decoder.prepare(&records);
        for record in &records {
            assert_eq!(describe(&mut decoder, record, Part::Value), format!("plugin:x {call}"));
        }
    }
}

#[test]
fn a_crash_is_reported_and_the_plug_in_restarted() {
    let sources = answering("{'value': 1 // len(item['bytes'])}");
    let crashed = show(&sources, b"");
    assert_has(&crashed, "unavailable: the plug-in x stopped (");
    assert_has(&crashed, "ZeroDivisionError");
    assert_eq!(show(&sources, b"v"), "plugin:x 0");
}

#[test]
fn a_hang_is_waited_for_once() {
    // It never reads, so the large request cannot even be sent.
    let sources = plugin(&["python3", "-c", "import time; time.sleep(600)"], 300);
    for _ in 0..2000 {
        assert_eq!(
            show(&sources, &[0; 100_000]),
            "unavailable: the plug-in x did not answer within 300 ms"
        );
    }
}

#[test]
fn a_wrong_answer_or_command_is_named() {
    let printing =
        |line: &str| plugin(&["python3", "-c", &format!("input(); print({line:?})")], 60_000);
    assert_has(&show(&printing("hello"), b""), "the plug-in x answered with invalid JSON");
    assert_has(&show(&printing(r#"{"results":[]}"#), b""), r#"one of "results" for each item"#);
    assert_has(&show(&answering("{}"), b""), r#"gave neither "value" nor "error""#);
    assert_has(
        &show(&plugin(&["./no-such-plug-in"], 1000), b""),
        "could not be started (./no-such-plug-in",
    );
    let unknown = Decoders::new(
        Formats { key: Format::plugin("y"), ..Formats::default() },
        &Sources::default(),
    );
    assert_has(&unknown.unwrap_err().to_string(), r#"no plug-in called "y""#);
}
