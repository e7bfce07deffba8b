//! Markers, aborted records and open transactions.

use serde_json::json;

use crate::support::{Kafka, Record, offsets, reversed, values};

fn begin_with(kafka: &mut Kafka, topic: &str, values: &[&str]) {
    kafka.begin("till");
    kafka.produce_in("till", values.iter().map(|value| Record::new(topic, value)));
}

/// Commits `paid`, aborts `refunded`, and leaves `disputed` open.
pub fn payments(kafka: &mut Kafka) -> String {
    let topic = kafka.topic("payments", 1);
    begin_with(kafka, &topic, &["paid"]);
    kafka.commit("till", &topic);
    begin_with(kafka, &topic, &["refunded"]);
    kafka.abort("till", &topic);
    begin_with(kafka, &topic, &["disputed"]);
    topic
}

#[test]
fn markers_take_offsets_but_are_not_records() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("markers", 1);
    for values in [&["a", "b"][..], &["c"]] {
        begin_with(&mut kafka, &topic, values);
        kafka.commit("till", &topic);
    }
    let expected = kafka.read(&topic);
    assert_eq!(offsets(&expected), [0, 1, 3]);
    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&expected));
    assert_eq!(kafka.search(&topic, &["--recent", "-n", "3"]).records().len(), 3);
    assert_eq!(kafka.search(&topic, &["-c"]).run().exits(0).text(), "3\n");
}

#[test]
fn only_committed_records_show_and_an_open_transaction_is_mentioned() {
    let mut kafka = Kafka::shared();
    let topic = payments(&mut kafka);
    let expected = kafka.read(&topic);
    assert_eq!(values(&expected), ["paid"]);
    for direction in [&[][..], &["--newest"]] {
        let outcome = kafka.search(&topic, direction).run().says("open transaction");
        assert_eq!(outcome.complete(), expected);
    }
    kafka.search(&topic, &["--text", "refunded"]).run().exits(1);
}

#[test]
fn a_match_only_behind_an_open_transaction_is_not_reported_as_no_match() {
    let mut kafka = Kafka::shared();
    let topic = payments(&mut kafka);
    let pending = kafka.search(&topic, &["--text", "disputed"]).run().exits(2);
    assert_eq!(pending.says("open transaction").text(), "");

    kafka.commit("till", &topic);
    assert_eq!(offsets(&kafka.search(&topic, &["--text", "disputed"]).records()), [4]);
}

#[test]
fn uncommitted_reading_shows_all_and_labels_aborted_and_pending_records() {
    let mut kafka = Kafka::shared();
    let topic = payments(&mut kafka);
    let expected: Vec<Record> = kafka.call(json!(["read", topic, "read_uncommitted"]));
    assert_eq!(values(&expected), ["paid", "refunded", "disputed"]);

    let outcome = kafka.search(&topic, &["--isolation", "uncommitted"]).run().exits(0);
    assert_eq!(outcome.records(), expected);
    let labels: Vec<_> =
        outcome.json_lines().iter().map(|line| line["transaction"].clone()).collect();
    assert_eq!(labels, [json!(null), json!("aborted"), json!("pending")]);
}

#[test]
fn interleaved_transactions_read_the_same_from_any_offset_in_either_direction() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("interleaved", 1);
    // Large enough that a transaction's records and its marker arrive in different fetches.
    let pair = |name: &str| {
        [0, 1].map(|n| Record::new(&topic, format!("{name}{n}{}", ".".repeat(300_000))))
    };
    for (aborts, commits) in [("left", "right"), ("right", "left")] {
        kafka.begin(aborts);
        kafka.begin(commits);
        for _ in 0..2 {
            kafka.produce_in(aborts, pair("aborted"));
            kafka.produce_in(commits, pair("committed"));
        }
        kafka.produce([Record::new(&topic, "plain")]);
        kafka.commit(commits, &topic);
        kafka.produce_in(aborts, pair("aborted"));
        kafka.abort(aborts, &topic);
    }
    let committed = offsets(&kafka.read(&topic));
    assert_eq!(committed, [2, 3, 6, 7, 8, 15, 16, 19, 20, 21]);

    for cut in 0..26 {
        let found = |range: String, direction: &[&str]| {
            offsets(&kafka.search(&topic, &["--offset", &range]).args(direction).records())
        };
        let after = committed.iter().copied().filter(|offset| *offset >= cut);
        let before = committed.iter().copied().filter(|offset| *offset <= cut);
        assert_eq!(found(format!("{cut}.."), &[]), Vec::from_iter(after), "from {cut}");
        assert_eq!(
            found(format!("..{cut}"), &["--newest"]),
            Vec::from_iter(before.rev()),
            "to {cut}"
        );
    }
}
