//! Every codec, and every kind of key, value and header, arrives intact.

use serde_json::json;

use crate::support::{Kafka, Record, offsets, reversed};

const CODECS: [&str; 5] = ["none", "gzip", "snappy", "lz4", "zstd"];

fn assert_reads_every_codec(kafka: &Kafka, topic: &str, expected: &[Record]) {
    let search = |arguments| kafka.search(topic, arguments).env("TMPDIR", "/nonexistent").records();
    assert_eq!(search(&[]), expected);
    assert_eq!(search(&["--newest"]), reversed(expected));
    let last_of_each_batch = search(&["--text", "#199 "]);
    assert_eq!(offsets(&last_of_each_batch), [199, 399, 599, 799, 999]);
}

#[test]
fn reads_each_codec_as_java_writes_it_with_no_temporary_folder() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("codecs", 1);
    let expected = kafka.through_java(&topic, &CODECS);
    assert_reads_every_codec(&kafka, &topic, &expected);
}

#[test]
fn reads_each_codec_as_librdkafka_writes_it_with_no_temporary_folder() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("codecs", 1);
    for codec in CODECS {
        let record = |n| Record::new(&topic, format!("{codec} #{n} {}", "parcel ".repeat(100)));
        kafka.produce_with((0..200).map(record), json!({"compression.type": codec}));
    }
    let expected = kafka.read(&topic);
    assert_reads_every_codec(&kafka, &topic, &expected);
}

#[test]
fn a_20_mb_value_is_read_whole_and_previewed_briefly() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic_with("large", &[&[1]], json!({"max.message.bytes": "30000000"}));
    let large = "0123456789".repeat(2_000_000) + "the end";
    for value in ["a".repeat(1000), large.clone(), "z".repeat(1000)] {
        kafka.produce([Record::new(&topic, value)]);
    }

    let expected = kafka.read(&topic);
    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&expected));
    assert_eq!(kafka.search(&topic, &["--text", "the end", "-c"]).run().exits(0).text(), "1\n");

    let table = kafka.search(&topic, &["-o", "table"]).run().exits(0);
    assert!(table.stdout.len() < 20_000, "the table has {} bytes", table.stdout.len());
    let preview = table.text().lines().find(|line| line.contains("0123456789")).unwrap();
    assert!(preview.contains('…'), "{preview}");

    let whole = kafka.ksift(&["get", &topic, "-p", "0", "--offset", "1", "--part", "value"]);
    assert!(whole.run().exits(0).text() == large);
}

#[test]
fn null_empty_binary_and_repeated_headers_keep_their_bytes() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("odd", 1);
    kafka.produce([
        Record::tombstone(&topic).key("gone"),
        Record::new(&topic, "").key(""),
        Record::new(&topic, "null"),
        Record::new(&topic, r#"{"id":9007199254740993,"amount":12.50}"#).key("42"),
        Record::new(&topic, b"K\xf6ln").key(42_i64.to_be_bytes()),
        Record::new(&topic, b"\xff\x00\x80"),
        Record::new(&topic, "Köln, \"quoted\"\nsecond line")
            .header("hop", Some(b"a"))
            .header("id", Some(b"1"))
            .header("hop", Some(b"b"))
            .header("attempt", Some(&[0, 0, 0, 3]))
            .header("empty", Some(b""))
            .header("none", None),
    ]);
    let expected = kafka.read(&topic);
    assert_eq!(expected.len(), 7);
    assert_eq!(kafka.search(&topic, &[]).records(), expected);
}

#[test]
fn text_is_found_in_keys_values_and_headers() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("parts", 1);
    let compressed = json!({"compression.type": "lz4", "batch.num.messages": 2});
    kafka.produce_with(
        [
            Record::new(&topic, "a").key("to Köln"),
            Record::new(&topic, r#"{"city":"Köln"}"#),
            Record::new(&topic, r#"{"city":"K\u00f6ln"}"#),
            Record::new(&topic, "Bonn"),
            Record::new(&topic, "b").header("city", Some("Köln".as_bytes())),
            Record::new(&topic, "c").header("Köln", None),
            Record::new(&topic, "KÖLN"),
        ],
        compressed,
    );
    let found = |arguments: &[&str]| offsets(&kafka.search(&topic, arguments).records());
    assert_eq!(found(&["--text", "Köln"]), [0, 1, 2, 4, 5]);
    assert_eq!(found(&["--text", "köln", "-i"]), [0, 1, 2, 4, 5, 6]);
    assert_eq!(found(&["--text", "Köln", "--in", "key"]), [0]);
    assert_eq!(found(&["--text", "Köln", "--in", "value"]), [1, 2]);
    assert_eq!(found(&["--text", "Köln", "--in", "headers"]), [4, 5]);
    assert_eq!(found(&["-e", r"^(Bonn|\QKÖLN\E)$"]), [3, 6]);
    assert_eq!(found(&["--key", "to Köln"]), [0]);
    assert!(found(&["--key", "Köln"]).is_empty());
}
