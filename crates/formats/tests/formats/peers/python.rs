use std::time::SystemTime;

use ksift_formats::{Arena, Encoder, Header, Part, Record, Sources, Target, parse_json};
use ksift_testkit::{shared_bootstrap, tools};

use super::{file, payloads};
use crate::support::{Fixture, assert_has, bytes, decoder, describe, show, show_part, target};

fn peer(arguments: &[&str]) -> String {
    tools::run(tools::python().unwrap().arg(file("peer.py")).args(arguments)).unwrap()
}

/// `shown` is a format's name, perhaps an id, and JSON.
#[track_caller]
fn assert_shows(shown: &str, format: &str, json: &str) {
    let (arena, (name, found)) = (Arena::new(), shown.split_once(' ').unwrap());
    assert_eq!(name.split('#').next(), Some(format), "{shown}");
    assert!(parse_json(found, &arena).unwrap() == parse_json(json, &arena).unwrap(), "{shown}");
}

const ORDER: &str = r#"{"id":9007199254740993,"city":"Köln","size":"L","price":-12.34,"note":null,
    "day":"2026-01-01","at":"2026-01-01T00:00:00.123000Z",
    "trace":"b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63","blob":"/wA=","rates":{"vat":0.19}}"#;

const INVOICE: &str = r#"{"notes":{"-1":"late"},"invoice_id":18446744073709551615,
    "total":{"currency":"EUR","cents":-5},"lines":[{"sku":"X1","sizes":[0.1]}],"state":"PAID",
    "active":false,"sent_at":"2026-01-01T00:00:00.123Z","labels":{"tags":[1.5,null]},"token":"/w==",
    "extra":{"@type":"type.googleapis.com/shop.Money","currency":"EUR","cents":-5}}"#;

/// The topic, format, message type and value of each sample.
const SAMPLES: [(&str, &str, Option<&str>, &str); 5] = [
    ("avro", "avro", None, ORDER),
    ("bytes", "avro", None, r#""/wA=""#),
    ("invoice", "protobuf", Some("Invoice"), INVOICE),
    ("line", "protobuf", Some("Line"), r#"{"sku":"X1","sizes":[0.1]}"#),
    ("json", "json-schema", None, r#"{"id":9007199254740993}"#),
];

#[test]
fn registry_formats_agree_with_confluents_serializers() {
    let (fixture, folder) = (Fixture::empty(), tempfile::tempdir().unwrap());
    let (url, path) = (fixture.server.url(), folder.path().to_str().unwrap());
    let output = peer(&["serialize", &url, path]);
    let written = payloads(&output);
    assert_eq!(written.len(), SAMPLES.len() * 2);
    let mut replies = Vec::new();
    for (pair, (topic, format, message_type, json)) in written.chunks(2).zip(SAMPLES) {
        for (words, payload) in pair {
            let id = bytes(words[1]);
            let header = Header { name: b"__value_schema_id", value: Some(&id) };
            let headers = if id.is_empty() { &[][..] } else { &[header] };
            let record = Record { topic, value: Some(payload), headers, ..Record::default() };
            assert_shows(
                &describe(&mut decoder("auto", &fixture.sources), &record, Part::Value),
                format,
                json,
            );
        }
        let message_type = message_type.map(str::to_owned);
        let target = Target { topic: topic.to_owned(), message_type, ..target("auto") };
        let payload = Encoder::new(&target, &fixture.sources).unwrap().encode(json).unwrap();
        replies.extend([topic.to_owned(), hex::encode(payload)]);
    }
    let replies = replies.iter().map(String::as_str);
    peer(&Vec::from_iter(["deserialize", &url, path].into_iter().chain(replies)));

    for schema in [folder.path().join("invoice.desc"), file("invoice.proto")] {
        let sources = Sources::default().with_value_schema(&[schema], Some("Invoice")).unwrap();
        let bare = &written[5].1;
        assert_shows(
            &show_part(&mut decoder("auto", &sources), Part::Value, bare),
            "protobuf",
            INVOICE,
        );
    }
}

#[test]
fn messagepack_and_cbor_agree_with_pythons() {
    let text = "ö".repeat(200);
    let plain =
        format!(r#"{{"id":{},"n":[{},-200,0.5,1e300,null],"s":"{text}"}}"#, u64::MAX, i64::MIN);
    let write = |format| {
        hex::encode(
            Encoder::new(&target(format), &Sources::default()).unwrap().encode(&plain).unwrap(),
        )
    };
    let output = peer(&["binary", &write("msgpack"), &write("cbor")]);
    let [packed, concise, rich_packed, rich_concise] = &payloads(&output)[..] else {
        panic!("{output}")
    };
    assert_shows(&show("auto", &packed.1), "msgpack", &plain);
    assert_shows(&show("auto", &concise.1), "cbor", &plain);
    let both = r#""2026-01-01T00:00:00.123Z","/w==",{"1":true}"#;
    assert_shows(
        &show("msgpack", &rich_packed.1),
        "msgpack",
        &format!(r#"[{both},{{"ext":5,"data":"eA=="}}]"#),
    );
    let tagged = r#"-1180591620717411303424,12.50,"b7b4a7f0-9c96-4e4a-a687-fb5de9ef0c63",[3],{"tag":999,"value":1}"#;
    assert_shows(&show("cbor", &rich_concise.1), "cbor", &format!("[{both},{tagged}]"));
}

#[test]
fn a_real_brokers_consumer_offsets_are_read() {
    let name = format!("offsets-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos());
    let output = peer(&["offsets", &shared_bootstrap(), &name]);
    let mut auto = decoder("auto", &Sources::default());
    let mut shown = String::new();
    for (words, value) in payloads(&output) {
        let key = bytes(words[0]);
        let record = Record {
            topic: "__consumer_offsets",
            key: Some(&key),
            value: Some(&value),
            ..Record::default()
        };
        for part in [Part::Key, Part::Value] {
            let part = describe(&mut auto, &record, part);
            shown += part.strip_prefix("consumer-offsets").unwrap_or_else(|| panic!("{part}"));
        }
    }
    for protocol in ["classic", "consumer"] {
        let key = format!(
            r#"{{"type":"offset-commit","group":"{name}-{protocol}","topic":"{name}","partition":0}}"#
        );
        assert_has(&shown, &format!(r#"{key} {{"offset":1,"#));
    }
    let assignment = format!(r#""assignment":[{{"topic":"{name}","partitions":[0]}}]"#);
    assert_has(&shown, &format!(r#""subscription":["{name}"],{assignment}"#));
    assert_has(&shown, &format!(r#""subscribed_topics":["{name}"]"#));
    assert_has(&shown, r#""partitions":[0]}],"pending_revocation":[]"#);
}
