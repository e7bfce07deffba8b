//! `ksift produce`, read back by other people's clients.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::support::{Kafka, Ksift, Record, T0, by_time, values};

impl Kafka {
    pub fn send(&self, topic: &str, arguments: &[&str]) -> Ksift {
        self.ksift(&["produce", topic]).args(arguments)
    }
}

/// Without what the broker and the clock add.
pub fn contents(records: Vec<Record>) -> Vec<Record> {
    let content = |it: Record| Record {
        key: it.key,
        value: it.value,
        headers: it.headers,
        ..Record::default()
    };
    records.into_iter().map(content).collect()
}

#[test]
fn a_record_arrives_exactly_as_typed_and_its_receipt_says_where() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("typed", 3);
    let text = "{ \"total\" : 12.50,\r\n  \"city\": \"Köln ${HOME}\" }\n";
    let headers = ["-H", "hop=a=1", "--null-header", "id", "-H", "hop=", "--null-header", "hop"];
    let place = ["-p", "2", "--timestamp", "2026-01-01T01:00", "--tz", "Europe/Berlin"];
    let sent = kafka.send(&topic, &["--key", "-1", "--value", text]).args(&headers).args(&place);
    let receipt = json!({
        "topic": topic, "partition": 2, "offset": 0, "timestamp": T0,
        "key_size": 2, "value_size": text.len(),
    });
    assert_eq!(sent.run().exits(0).says("partition 2, offset 0").json_lines(), [receipt]);

    let expected = Record::new(&topic, text).key("-1").on(2).at(T0).header("hop", Some(b"a=1"));
    let expected = expected.header("id", None).header("hop", Some(b"")).header("hop", None);
    assert_eq!(kafka.read(&topic), [expected]);
}

#[test]
fn null_and_empty_stay_apart_and_a_forgotten_value_is_no_tombstone() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("nulls", 1);
    kafka.send(&topic, &["--key", "K"]).run().exits(2).says("--null-value");
    let sizes = |arguments: &[&str]| {
        let receipt = kafka.send(&topic, arguments).run().exits(0).json_lines().remove(0);
        ["key_size", "value_size"].map(|size| receipt[size].as_i64().unwrap())
    };
    assert_eq!(sizes(&["--key", "K", "--null-value"]), [1, -1]);
    assert_eq!(sizes(&["--value", ""]), [-1, 0]);
    assert_eq!(sizes(&["--key", "", "--value", "null"]), [0, 4]);
    let expected =
        [Record::tombstone("").key("K"), Record::new("", ""), Record::new("", "null").key("")];
    assert_eq!(contents(kafka.read(&topic)), expected);
}

#[test]
fn a_key_goes_where_the_chosen_client_would_send_it() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("placed", 6);
    let partition = |arguments: &[&str]| {
        let sent = kafka.send(&topic, &["--key", "foobar", "--value", "v"]).args(arguments);
        sent.run().exits(0).json_lines()[0]["partition"].clone()
    };
    assert_eq!([partition(&[]), partition(&["--partitioner", "crc32"])], [0, 5]);
    kafka.send(&topic, &["--value", "v", "-p", "6"]).run().exits(2).says("no partition 6");

    let oracle = kafka.topic("oracle", 6);
    let keyed = (1..=200).map(|n| Record::new(&oracle, "v").key(format!("K{n}")).on(-1));
    for (ours, theirs) in [("murmur2", "murmur2"), ("crc32", "consistent"), ("fnv1a", "fnv1a")] {
        kafka.produce_with(keyed.clone(), json!({"partitioner": theirs, "linger.ms": 5}));
        let copies =
            ["--key", "K${index}", "--value", "v", "--repeat", "200", "--partitioner", ours];
        kafka.send(&topic, &copies).run().exits(0);
    }
    let [ours, theirs] = [topic, oracle].map(|topic| {
        let records = kafka.read(&topic).into_iter().map(|it| (it.key.unwrap().0, it.partition));
        let mut places = Vec::from_iter(records.filter(|(key, _)| key != b"foobar"));
        places.sort();
        places
    });
    assert_eq!(ours, theirs);
}

#[test]
fn java_reads_many_batches_in_every_codec_each_record_once_and_in_order() {
    const EACH: usize = 1500;
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("codecs", 1);
    let codecs = ["none", "gzip", "snappy", "lz4", "zstd"];
    let padding = "parcel ".repeat(150);
    for codec in codecs {
        let copies = ["--key", "${counter}", "-H", "n=${counter}", "--repeat", &EACH.to_string()];
        let value = format!("{codec} ${{index}} ${{counter}} {padding}");
        let sent = kafka.send(&topic, &copies).args(&["--value", &value]);
        sent.args(&["-X", &format!("compression.type={codec}")]).run().exits(0);
    }
    let expected = codecs.iter().flat_map(|codec| (0..EACH).map(move |n| (codec, n)));
    let expected = expected.map(|(codec, n)| {
        let value = format!("{codec} {} {} {padding}", n + 1, 3 * n + 2);
        let header = (3 * n + 3).to_string();
        Record::new("", value).key((3 * n + 1).to_string()).header("n", Some(header.as_bytes()))
    });
    assert!(contents(kafka.through_java(&topic, &[])) == Vec::from_iter(expected));
}

#[test]
fn a_value_that_does_not_fit_sends_nothing_even_if_only_the_last_copy_fails() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("unfit", 1);
    let short = ["--value", "${counter}", "--value-format", "int16", "--repeat"];
    kafka.send(&topic, &short).args(&["32768"]).run().exits(2).says("copy 32768: value");
    kafka.send(&topic, &short).args(&["32767", "--dry-run"]).run().exits(0).says("32,767 records");
    kafka.send(&topic, &short).args(&[&u64::MAX.to_string()]).run().exits(2).says("a billion");
    kafka.send(&topic, &["--value", "{", "--value-format", "json"]).run().exits(2);
    kafka.send(&topic, &["--value", "${random.int:9:1}"]).run().exits(2).says("MIN:MAX");
    kafka.send(&format!("{topic}s"), &["--value", "v"]).run().exits(2).says("did you mean");
    kafka.send(&topic, &["--value", "${random.int:9:1}", "--no-substitute"]).run().exits(0);
    assert_eq!(values(&kafka.read(&topic)), ["${random.int:9:1}"]);
    assert!(!kafka.call::<Vec<String>>(json!(["topics"])).contains(&format!("{topic}s")));
}

#[test]
fn a_file_is_checked_whole_and_each_of_its_lines_is_accounted_for() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic_with("small", &[&[1]], json!({"max.message.bytes": "3000"}));
    let folder = tempdir().unwrap();
    let file = folder.path().join("records.jsonl");
    let import = |kafka: &Kafka, values: &[String]| {
        let lines = values.iter().map(|value| format!("{}\n", json!({"value": value})));
        fs::write(&file, String::from_iter(lines)).unwrap();
        kafka.send(&topic, &["--input", file.to_str().unwrap(), "-X", "compression.type=none"])
    };
    let numbers = ["1", "2", "three"].map(str::to_owned);
    import(&kafka, &numbers)
        .args(&["--value-format", "int32"])
        .run()
        .exits(2)
        .says("line 3: value");
    assert_eq!(kafka.read(&topic), []);

    // Together they are far over the topic's limit, and one is over it alone.
    let mut lines = Vec::from_iter((1..=300).map(|n| format!("${{index}} {n:0100}")));
    lines[250] = "x".repeat(4000);
    let sent = import(&kafka, &lines).args(&["--outcomes"]).summarised().exits(2);
    let report = sent.summary();
    assert_eq!([&report["acknowledged"], &report["refused"], &report["unknown"]], [250, 1, 0]);
    assert_eq!(report["refused_records"], json!([[251, 251]]));
    assert_eq!(report["unsent_records"], json!([[252, 300]]));
    let outcomes = sent.says("max.message.bytes").json_lines();
    let last = json!({"number": 250, "fate": "acknowledged", "partition": 0, "offset": 249});
    assert_eq!((outcomes.len(), &outcomes[249]), (300, &last));
    assert_eq!(values(&kafka.read(&topic)), lines[..250]);
}

#[test]
fn kafkas_own_refusals_are_told_in_its_words_and_its_own_timestamps_are_reported() {
    let mut kafka = Kafka::shared();
    let config = json!({"cleanup.policy": "compact", "message.timestamp.type": "LogAppendTime"});
    let topic = kafka.topic_with("strict", &[&[1]], config);
    // Patience would last a day, so a refusal that is retried shows as a hang.
    let patient = ["-X", "delivery.timeout.ms=86400000", "--value", "v"];
    kafka.send(&topic, &patient).run().exits(2).says("without key").says("1 refused");

    let stamped = kafka.send(&topic, &patient).args(&["--key", "K", "--timestamp", "2026-01-01"]);
    let receipt = stamped.run().exits(0).json_lines().remove(0);
    assert_eq!(receipt["timestamp"], kafka.read(&topic)[0].timestamp);
    assert_ne!(receipt["timestamp"], T0);
}

#[test]
fn ctrl_c_stops_a_paced_send_and_says_exactly_how_many_arrived() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("paced", 3);
    let trickle = ["--value", "${index}", "--repeat", "500000", "--delay", "20ms"];
    let running = kafka.send(&topic, &trickle).args(&["--summary", "json"]).spawn();
    kafka.read_when(&topic, |records| records.len() >= 6);
    let report = running.interrupt().exits(130).summary();

    let arrived = by_time(kafka.read(&topic));
    let numbers = BTreeSet::from_iter(values(&arrived).iter().map(|n| n.parse().unwrap()));
    assert_eq!(numbers, (1..=arrived.len()).collect());
    assert_eq!([&report["acknowledged"], &report["unknown"]], [arrived.len(), 0]);
    assert_eq!(report["unsent_records"], json!([[arrived.len() + 1, 500_000]]));
    assert!(arrived[5].timestamp - arrived[0].timestamp >= 60, "{arrived:?}");
    assert!(arrived.iter().any(|record| record.partition != arrived[0].partition));
}

#[test]
fn a_template_is_saved_sent_overridden_and_deleted() {
    let mut kafka = Kafka::shared();
    let (topic, folder) = (kafka.topic("templated", 1), tempdir().unwrap());
    let config = folder.path().to_str().unwrap();
    let template = |arguments: &[&str]| {
        Ksift::new(&["template"]).args(arguments).env("KSIFT_CONFIG_DIR", config).run()
    };
    let record =
        ["--key", "${index}", "--key-format", "int16", "--null-value", "--null-header", "h"];
    template(&[&["save", "gone"], &record[..]].concat()).exits(0);
    template(&["save", "gone", "--value", "other"]).exits(2).says("--replace");
    template(&["save", "../gone", "--value", "other"]).exits(2).says("cannot name a template");
    assert_eq!(template(&["list"]).exits(0).text(), "gone\n");

    for more in [&[][..], &["--value", "back", "-H", "i=1"]] {
        let send = kafka.send(&topic, &["--template", "gone"]).args(more);
        send.env("KSIFT_CONFIG_DIR", config).run().exits(0);
    }
    let expected = [Record::tombstone(""), Record::new("", "back")];
    let [first, second] = expected.map(|record| record.key([0, 1]).header("h", None));
    assert_eq!(contents(kafka.read(&topic)), [first, second.header("i", Some(b"1"))]);
    template(&["delete", "gone"]).exits(0);
    template(&["show", "gone"]).exits(2).says("no template");
}

#[test]
fn a_file_that_is_not_text_is_sent_as_it_is_unless_a_format_needs_text() {
    let mut kafka = Kafka::shared();
    let (topic, folder) = (kafka.topic("binary", 1), tempdir().unwrap());
    let file = folder.path().join("value.bin");
    fs::write(&file, b"\xff\x00${index}").unwrap();
    let send = || kafka.send(&topic, &["--value-file", file.to_str().unwrap()]);
    send().args(&["--value-format", "json"]).run().exits(2).says("not UTF-8");
    send().run().exits(0);
    assert_eq!(contents(kafka.read(&topic)), [Record::new("", b"\xff\x00${index}")]);
}
