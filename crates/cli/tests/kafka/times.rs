//! Time windows, late records and time zones.

use serde_json::json;

use crate::support::{Kafka, MINUTE, Record, T0, offsets, reversed};

/// One partition whose records are this many minutes after [`T0`], in offset order.
fn timed(kafka: &mut Kafka, minutes: &[i64]) -> String {
    let topic = kafka.topic("timed", 1);
    let records =
        minutes.iter().map(|m| Record::new(&topic, format!("minute {m}")).at(T0 + m * MINUTE));
    kafka.produce_with(records, json!({"batch.num.messages": 2}));
    topic
}

#[test]
fn a_window_includes_its_start_and_excludes_its_end_however_it_is_spelled() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[30, 5, 30]);
    let (from, to) = ((T0 + 10_000).to_string(), (T0 + 40_000).to_string());
    for window in [
        &["--from", &from, "--to", &to][..],
        &["--from", "2026-01-01T00:00:10Z", "--to", "2026-01-01T01:00:40+01:00"],
        &["--from", "2026-01-01 09:00:10", "--for", "PT30S", "--tz", "Asia/Tokyo"],
        &["--to", &to, "--for", "30s"],
    ] {
        assert_eq!(kafka.search(&topic, window).records(), all[10..40], "{window:?}");
        let backwards = kafka.search(&topic, window).args(&["--newest"]).records();
        assert_eq!(backwards, reversed(&all[10..40]), "{window:?}");
    }
    assert_eq!(kafka.search(&topic, &["--from", &to]).records(), all[40..]);
    assert_eq!(kafka.search(&topic, &["--to", &from, "--newest"]).records(), reversed(&all[..10]));
    assert_eq!(kafka.search(&topic, &["--from", "2026-01-02"]).records(), []);
    assert_eq!(kafka.search(&topic, &["--to", "2026-01-01"]).records(), []);
}

#[test]
fn a_duration_ago_reaches_only_recent_records() {
    let mut kafka = Kafka::shared();
    let topic = timed(&mut kafka, &[0, 1]);
    kafka.produce([Record::new(&topic, "now")]);
    assert_eq!(offsets(&kafka.search(&topic, &["--from", "PT1H"]).records()), [2]);
}

#[test]
fn an_early_record_between_later_ones_is_left_out() {
    let mut kafka = Kafka::shared();
    let topic = timed(&mut kafka, &[600, 480, 605]);
    let since_nine =
        |more| kafka.search(&topic, &["--from", "2026-01-01T09:00Z"]).args(more).records();
    assert_eq!(offsets(&since_nine(&[])), [0, 2]);
    assert_eq!(offsets(&since_nine(&["--text", "minute"])), [0, 2]);
    assert_eq!(offsets(&since_nine(&["--newest"])), [2, 0]);
}

#[test]
fn late_records_beyond_the_windows_end_are_found_and_marked() {
    let mut kafka = Kafka::shared();
    let topic = timed(&mut kafka, &[0, 10, 20, 31, 12, 40, 300, 301, 15, 302]);
    let search =
        |more| kafka.search(&topic, &["--from", "2026-01-01T00:05Z", "--for", "25m"]).args(more);

    let outcome = search(&[]).run().exits(0);
    assert_eq!(offsets(&outcome.records()), [1, 2, 4, 8]);
    let late: Vec<_> = outcome.json_lines().iter().map(|line| line["late"] == true).collect();
    assert_eq!(late, [false, false, true, true]);

    let mut backwards = offsets(&search(&["--newest"]).records());
    backwards.sort();
    assert_eq!(backwards, [1, 2, 4, 8]);
    assert_eq!(offsets(&search(&["--late", "1h"]).records()), [1, 2, 4]);
    assert_eq!(offsets(&search(&["--late", "0"]).records()), [1, 2]);
}

#[test]
fn log_append_time_replaces_the_producers_timestamps() {
    let mut kafka = Kafka::shared();
    let topic =
        kafka.topic_with("stamped", &[&[1]], json!({"message.timestamp.type": "LogAppendTime"}));
    for codec in ["none", "zstd"] {
        let records = (0..3).map(|n| Record::new(&topic, "parcel ".repeat(50)).at(T0 + n * MINUTE));
        kafka.produce_with(records, json!({"compression.type": codec}));
    }
    let expected = kafka.read(&topic);
    let second_batch = expected[3].timestamp;
    assert!(expected[2].timestamp < second_batch);

    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(
        kafka.search(&topic, &["--from", &second_batch.to_string()]).records(),
        expected[3..]
    );
    assert_eq!(kafka.search(&topic, &["--to", &second_batch.to_string()]).records(), expected[..3]);
    assert_eq!(kafka.search(&topic, &["--to", "2026-01-02"]).records(), []);
}

#[test]
fn a_rows_shown_time_typed_as_from_puts_that_row_first() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("shown", 1);
    kafka.produce([122, 123, 124].map(|ms| Record::new(&topic, format!("at {ms}")).at(T0 + ms)));
    let in_tokyo = |arguments| kafka.search(&topic, arguments).env("TZ", "Asia/Tokyo");

    let table = in_tokyo(&["-o", "table"]).run().exits(0);
    assert!(table.text().contains("+09") || table.text().contains("Tokyo"), "{}", table.text());
    let row = table.text().lines().find(|row| row.contains("at 123")).unwrap();
    let shown = row.split("  ").find(|cell| cell.contains("09:00:00")).unwrap().trim();
    let from = ["--from", shown];
    assert_eq!(offsets(&in_tokyo(&from).records()), [1, 2]);
}

#[test]
fn a_window_that_was_probably_not_meant_is_spelled_out() {
    let mut kafka = Kafka::shared();
    let topic = timed(&mut kafka, &[0]);
    let search = |window: &[&str]| kafka.search(&topic, window).args(&["--tz", "UTC"]).run();
    search(&["--to", "20260301"]).exits(2).says("try 2026-03-01");
    search(&["--to", "15"]).exits(1).says("milliseconds, which is 1970-01-01T00:00:00.015Z");
    search(&["--from", "2100-01-01"]).exits(1).says("starts in the future, at 2100-01-01T00:00");
}
