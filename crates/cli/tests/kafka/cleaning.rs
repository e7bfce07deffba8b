//! Logs from which the broker has removed records.

use serde_json::json;

use crate::support::{Kafka, Record, T0, offsets, reversed};

/// The cleaner leaves the newest segment alone. Records dated [`T0`] are shut out of it as soon as
/// one dated now arrives, because a segment may span only a second.
fn compacted_topic(kafka: &mut Kafka) -> String {
    let config = json!({"cleanup.policy": "compact", "segment.ms": "1000", "min.cleanable.dirty.ratio": "0"});
    kafka.topic_with("compacted", &[&[1]], config)
}

#[test]
fn the_newest_three_of_a_compacted_log_are_its_three_survivors() {
    let mut kafka = Kafka::shared();
    let topic = compacted_topic(&mut kafka);
    let key = |offset| match offset {
        ..=2 => "a",
        3..=40 => "b",
        _ => "c",
    };
    let record =
        |offset| Record::new(&topic, format!("state {offset}")).key(key(offset)).at(T0 + offset);
    // The batch that holds offset 40 loses its last records too.
    kafka.produce_with(
        (0..98).map(record),
        json!({"batch.num.messages": 25, "compression.type": "lz4"}),
    );
    // An aborted record and its marker take the last two offsets.
    kafka.begin("writer");
    kafka.produce_in("writer", [Record::new(&topic, "never").key("d")]);
    kafka.abort("writer", &topic);
    let expected = kafka.read_when(&topic, |records| offsets(records) == [2, 40, 97]);

    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(kafka.search(&topic, &["--newest", "-n", "3"]).records(), reversed(&expected));
    let mut recent = offsets(&kafka.search(&topic, &["--recent", "-n", "3"]).records());
    recent.sort();
    assert_eq!(recent, [2, 40, 97]);
    assert_eq!(kafka.search(&topic, &["--offset", "41..96"]).records(), []);
    kafka.ksift(&["get", &topic, "-p", "0", "--offset", "41"]).run().exits(1);
}

#[test]
fn the_first_page_starts_at_the_first_surviving_record() {
    let mut kafka = Kafka::shared();
    let topic = compacted_topic(&mut kafka);
    let old = (0..=5000).map(|n| Record::new(&topic, format!("state {n}")).key("a").at(T0));
    kafka.produce_with(old, json!({"batch.num.messages": 500}));
    kafka.produce([Record::new(&topic, "new").key("b")]);
    let expected = kafka.read_when(&topic, |records| offsets(records) == [5000, 5001]);

    assert_eq!(kafka.search(&topic, &["-n", "1"]).records(), expected[..1]);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&expected));
}

#[test]
fn deleted_records_do_not_show_even_when_their_batch_is_still_served() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[12]);
    kafka.call::<()>(json!(["delete_records", topic, 0, 6]));
    let expected = kafka.read(&topic);
    assert_eq!(offsets(&expected), [6, 7, 8, 9, 10, 11]);

    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&expected));
    assert_eq!(kafka.search(&topic, &["--from", &T0.to_string()]).records(), expected);
    let range = kafka.search(&topic, &["--offset", "2..7"]).run();
    assert_eq!(range.says("deleted 4 of the offsets asked for").complete(), expected[..2]);

    let group = kafka.name("billing");
    kafka.call::<()>(json!(["commit", group, topic, [1]]));
    let backlog = kafka.ksift(&["search", "--group", &group, "--from", "committed"]).run();
    assert_eq!(backlog.says("deleted 5 of the offsets asked for").complete(), expected);
}

#[test]
fn a_cursor_overtaken_by_deletion_goes_on_and_reports_the_loss() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[12]);
    let cursor = kafka.search(&topic, &["-n", "3"]).summarised().cursor().unwrap();
    kafka.call::<()>(json!(["delete_records", topic, 0, 9]));

    let rest = kafka.search(&topic, &["--cursor", &cursor]).run().exits(2).says("3..8");
    assert_eq!(rest.records(), all[9..]);
}

#[test]
fn a_cursor_notices_a_recreated_topic_and_skips_none_of_it() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[12]);
    let cursor = kafka.search(&topic, &["-n", "3"]).summarised().cursor().unwrap();
    kafka.delete_topic(&topic);
    let (_, anew) = kafka.orders(&[12]);

    let outcome = kafka.search(&topic, &["--cursor", &cursor]).run().exits(2).says(&topic);
    assert_eq!(outcome.says("deleted").records(), anew);
}
