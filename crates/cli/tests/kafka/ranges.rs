//! Choosing records by topic, partition and offset, and the order that they come in.

use serde_json::json;

use crate::support::{Kafka, Record, T0, by_time, offsets, reversed, values};

#[test]
fn partitions_are_merged_by_time_in_either_direction() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[70, 0, 1, 120]);
    assert_eq!(kafka.search(&topic, &[]).records(), all);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&all));
    assert_eq!(kafka.search(&topic, &["-n", "9"]).records(), all[..9]);
    assert_eq!(kafka.search(&topic, &["--newest", "-n", "9"]).records(), reversed(&all)[..9]);
    assert_eq!(by_time(kafka.search(&topic, &["--unordered"]).records()), all);
}

#[test]
fn offset_ranges_include_both_ends_in_either_direction() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[20, 6, 20]);
    for (range, from, to) in [
        ("5..9", 5, 9),
        ("17..", 17, 99),
        ("17", 17, 99),
        ("..2", 0, 2),
        ("6..6", 6, 6),
        ("50..60", 50, 60),
    ] {
        let mut expected = all.clone();
        expected.retain(|record| record.partition < 2 && (from..=to).contains(&record.offset));
        let search = || kafka.search(&topic, &["-p", "0-1", "--offset", range]);
        assert_eq!(search().records(), expected, "{range}");
        assert_eq!(search().args(&["--newest"]).records(), reversed(&expected), "{range}");
    }
}

#[test]
fn recent_shares_its_limit_evenly_among_partitions() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[10, 50, 90]);
    let mut expected = all;
    expected.retain(|record| record.offset >= [10, 50, 90][record.partition as usize] - 4);
    assert_eq!(by_time(kafka.search(&topic, &["--recent", "-n", "12"]).records()), expected);
}

#[test]
fn a_key_is_found_in_any_partition_or_only_in_its_partitioners() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("keyed", 6);
    kafka
        .produce((0..6).map(|p| Record::new(&topic, format!("in {p}")).key("foobar").on(p).at(T0)));
    kafka.produce([Record::new(&topic, "other").key("foobar2")]);
    let search = || kafka.search(&topic, &["--key", "foobar"]);
    assert_eq!(search().records().len(), 6);
    assert_eq!(values(&search().args(&["--partitioner", "murmur2"]).records()), ["in 0"]);
    assert_eq!(values(&search().args(&["--partitioner", "crc32"]).records()), ["in 5"]);
}

#[test]
fn several_topics_are_chosen_by_name_or_by_pattern() {
    let mut kafka = Kafka::shared();
    let topics = ["pay-eu", "pay-us", "refunds"].map(|name| kafka.topic(name, 2));
    let record = |n: usize| {
        Record::new(&topics[n % 3], format!("event {n}")).on(n as i32 % 2).at(T0 + n as i64)
    };
    kafka.produce((0..18).map(record));
    let expected = by_time([kafka.read(&topics[0]), kafka.read(&topics[1])].concat());
    assert_eq!(expected.len(), 12);

    assert_eq!(kafka.ksift(&["search", &topics[1], &topics[0]]).records(), expected);
    assert_eq!(
        kafka.ksift(&["search", "--topic-regex", &kafka.name("pay-.*")]).records(),
        expected
    );
}

#[test]
fn a_search_stops_at_the_end_offsets_that_it_started_with() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("busy", 1);
    let record = |n| Record::new(&topic, format!("{n} {}", ".".repeat(10_000)));
    kafka.produce_with((0..800).map(record), json!({"batch.num.messages": 10}));

    // The cap leaves most of the fetching until after the next records are written.
    let mut search = kafka.search(&topic, &["--max-bytes-per-second", "2000000"]).spawn();
    let mut found = search.take(1);
    kafka.produce((800..810).map(record));
    found.extend(search.finish().exits(0).records());
    assert_eq!(offsets(&found), Vec::from_iter(0..800));
}

#[test]
fn a_number_is_found_among_binary_keys_once_their_format_is_named() {
    let mut kafka = Kafka::shared();
    // The larger could also be a schema id and three bytes of Avro.
    for (number, status) in [(42_i64, 1), (1_798_000_000_000, 2)] {
        let (topic, key) = (kafka.topic(&format!("n{status}"), 1), &number.to_string());
        kafka.produce([Record::new(&topic, "counted").key(number.to_be_bytes())]);
        kafka.search(&topic, &["--key", key]).run().exits(status).says("--key-format int64");
        let named = kafka.search(&topic, &["--key", key, "--key-format", "int64", "-o", "raw"]);
        assert_eq!(named.run().exits(0).text(), "counted\n");
    }
}
