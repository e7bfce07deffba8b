//! What is exported and then imported comes back, as another client reads it.

use std::fs::{self, File};

use tempfile::tempdir;

use crate::archives::Archive;
use crate::exports::AWKWARD;
use crate::support::{Kafka, Record, T0, by_time, values};

/// Records that every form must bring back to the byte.
fn awkward(topic: &str) -> Vec<Record> {
    let texts =
        AWKWARD.map(|text| Record::new(topic, text).key(text).header(text, Some(text.as_bytes())));
    let others = [
        Record::tombstone(topic).key("deleted"),
        Record::new(topic, "").key(""),
        Record::new(topic, b"K\xf6ln").key(b"\xfb\x00\x80"),
        Record::new(topic, r#"{"cut":"#).key(" {\"id\":\n1.0} "),
        Record::new(topic, r#"{"id":9007199254740993,"a b":[12.50,null]}"#).key(r#"{"id": 1}"#),
        Record::new(topic, r#""{\"a\":1}""#).key(b"\x81\xa2id\xcc\x01"),
        Record::new(topic, b"\x81\xa2id\x01").key("${index}"),
        (Record::new(topic, "${index}")
            .header("hop", Some(b"a"))
            .header("id", Some(b"\0\0\0\x03")))
        .header("hop", None)
        .header("", Some(b""))
        .header("json", Some(br#"{"a":1}"#)),
    ];
    (0..).zip(texts.into_iter().chain(others)).map(|(n, record)| record.at(T0 - n)).collect()
}

fn as_if_in(topic: &str, records: Vec<Record>) -> Vec<Record> {
    records.into_iter().map(|record| Record { topic: topic.to_owned(), ..record }).collect()
}

#[test]
fn every_form_brings_back_keys_values_and_headers() {
    let mut kafka = Kafka::shared();
    let (topic, folder) = (kafka.topic("source", 1), tempdir().unwrap());
    let spaced = Record::new(&topic, "{\r\n \"a\": \"\\u00f6\" }\n").header("h", Some(b"[\n1]"));
    kafka.produce(awkward(&topic).into_iter().chain([spaced]));
    let original = kafka.read(&topic);

    for (form, extension, keeps_spacing) in [
        ("jsonl", "jsonl", false),
        ("json", "json", false),
        ("edn", "edn", false),
        ("json-escaped", "json", true),
        ("csv", "csv", true),
        ("archive", "bak", true),
    ] {
        let (into, file) =
            (kafka.topic(form, 1), folder.path().join("export").with_extension(extension));
        let file = file.to_str().unwrap();
        kafka.search(&topic, &["-o", form, "--output-file", file]).run().exits(0);
        kafka.ksift(&["produce", &into, "--input", file, "--keep-timestamp"]).run().exits(0);
        let mut copy = as_if_in(&topic, kafka.read(&into));
        if !keeps_spacing {
            let json =
                |record: &Record| serde_json::from_str::<serde_json::Value>(record.text()).unwrap();
            assert_eq!(json(&copy.pop().unwrap()), json(original.last().unwrap()), "{form}");
        }
        assert_eq!(copy, original[..original.len() - usize::from(!keeps_spacing)], "{form}");
    }
}

#[test]
fn an_archive_written_newest_first_is_restored_in_order_with_its_partitions_and_times() {
    let mut kafka = Kafka::shared();
    let ((topic, all), into) = (kafka.orders(&[7, 0, 12]), kafka.topic("restored", 3));
    let archive = Archive::of(kafka.search(&topic, &["--newest"]));
    let restore = kafka.ksift(&["produce", &into, "--input", "-"]);
    restore.stdin(File::open(archive.path()).unwrap()).run().exits(0);
    assert_eq!(by_time(kafka.read(&into)), as_if_in(&into, all));
}

#[test]
fn standard_input_is_checked_whole_before_its_first_record_is_sent() {
    let mut kafka = Kafka::shared();
    let (topic, folder) = (kafka.topic("piped", 1), tempdir().unwrap());
    let import = |kafka: &Kafka, last: &str| {
        let file = folder.path().join("input");
        fs::write(&file, "k,v\n".repeat(20_000) + last).unwrap();
        let send = kafka.ksift(&["produce", &topic, "--input", "-", "--input-format", "csv"]);
        send.stdin(File::open(file).unwrap()).run()
    };
    import(&kafka, "no value\n").exits(2).says("line 20001").says("nothing was sent");
    assert_eq!(kafka.read(&topic), []);
    import(&kafka, "k,last").exits(0);
    assert_eq!(values(&kafka.read(&topic))[19_999..], ["v", "last"]);
}

#[test]
fn a_damaged_archive_sends_nothing() {
    let mut kafka = Kafka::shared();
    let ((topic, _), into) = (kafka.orders(&[3, 3]), kafka.topic("unharmed", 2));
    let archive = Archive::of(kafka.search(&topic, &[]));
    let mut bytes = fs::read(archive.path()).unwrap();
    let manifest = bytes.windows(9).position(|window| window == br#"{"topics""#).unwrap();
    bytes[manifest - 1] ^= 1;
    fs::write(archive.path(), bytes).unwrap();
    kafka
        .ksift(&["produce", &into, "--input", archive.path()])
        .run()
        .exits(2)
        .says("partition 1, offsets 0..2");
    assert_eq!(kafka.read(&into), []);
}
