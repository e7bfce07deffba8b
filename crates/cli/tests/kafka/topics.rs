//! `topics` and `get`, and that reading changes nothing.

use std::time::Duration;

use ksift_testkit::Cluster;
use serde_json::json;

use crate::support::{Kafka, Record};

#[test]
fn topics_are_listed_and_described_with_their_offsets() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[8, 0, 5]);
    kafka.call::<()>(json!(["delete_records", topic, 0, 3]));

    let listed = kafka.ksift(&["topics"]).run().json_lines();
    let described = kafka.ksift(&["topics", &topic]).run().exits(0).json_lines().remove(0);
    assert!(listed.contains(&described), "{listed:?}");
    assert_eq!(described["name"], topic);
    let partitions = described["partitions"].as_array().unwrap();
    let figures = partitions.iter().map(|p| json!([p["partition"], p["start"], p["end"]]));
    assert_eq!(Vec::from_iter(figures), [json!([0, 3, 8]), json!([1, 0, 0]), json!([2, 0, 5])]);
}

#[test]
fn get_prints_one_record_or_the_exact_bytes_of_a_part() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("parts", 2);
    let (key, value) = (b"\x00\xffkey\n", b"{ \"a\" : 1 }\r\n\x00\x80");
    let wanted = Record::new(&topic, value).key(key);
    kafka.produce(
        [Record::new(&topic, "before"), wanted, Record::new(&topic, "after")].map(|r| r.on(1)),
    );
    let expected = kafka.read(&topic);

    let get = || kafka.ksift(&["get", &topic, "-p", "1", "--offset", "1"]);
    assert_eq!(get().records(), expected[1..2]);
    assert_eq!(get().args(&["--part", "key"]).run().exits(0).stdout, key);
    assert_eq!(get().args(&["--part", "value"]).run().exits(0).stdout, value);
    assert_eq!(kafka.ksift(&["get", &topic, "-p", "1", "--offset", "3"]).records(), []);
}

#[test]
fn reading_joins_no_group_commits_nothing_and_creates_no_topic() {
    let cluster = Cluster::builder().setting("auto.create.topics.enable", true).start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    // Not read back: Python's consumer would itself ask for a coordinator.
    let topic = kafka.topic("orders", 2);
    kafka.produce((0..8).map(|n| Record::new(&topic, "order").on(n % 2)));
    let (group, missing) = (kafka.name("billing"), kafka.name("missing"));
    let read_every_way = |kafka: &Kafka, group_status| {
        for (arguments, status) in [
            (&["search", &topic][..], 0),
            (&["tail", &topic, "--from", "earliest", "-n", "8"], 0),
            (&["get", &topic, "-p", "0", "--offset", "1"], 0),
            (&["topics", &topic], 0),
            (&["groups"], 0),
            (&["groups", &group], group_status),
            (&["search", "--group", &group, "--from", "committed"], group_status),
            (&["search", &missing], 2),
            (&["tail", &missing], 2),
            (&["topics", &missing], 2),
        ] {
            kafka.ksift(arguments).run().exits(status);
        }
    };

    // Even asking a new cluster for a group's coordinator would create `__consumer_offsets`.
    read_every_way(&kafka, 2);
    assert_eq!(kafka.call::<Vec<String>>(json!(["topics"])), [topic.as_str()]);

    kafka.call::<()>(json!(["commit", group, topic, [1, 2]]));
    read_every_way(&kafka, 0);
    assert_eq!(kafka.call::<Vec<String>>(json!(["groups"])), [group.as_str()]);
    assert_eq!(kafka.call::<Vec<i64>>(json!(["committed", group, topic, 2])), [1, 2]);
}

#[test]
fn searching_one_topic_loads_nothing_about_other_topics_or_groups() {
    let cluster = Cluster::builder().log_requests().start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    let (topic, all) = kafka.orders(&[2]);
    let (other, group) = (kafka.topic("other", 1), kafka.name("billing"));
    kafka.call::<()>(json!(["commit", group, topic, [1]]));
    // The broker logs a request just after answering it, so wait for the last one.
    let exchanges_until = |api: &str| {
        for _ in 0..600 {
            let log = cluster.log(1).unwrap();
            let own: String =
                log.lines().filter(|line| line.contains(r#""clientId":"ksift"#)).collect();
            if own.contains(&format!(r#""requestApiKeyName":"{api}""#)) {
                return own;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        panic!("the broker logged no {api}");
    };

    assert_eq!(kafka.search(&topic, &[]).records(), all);
    let exchanges = exchanges_until("FETCH");
    assert!(exchanges.contains(&topic), "{exchanges}");
    assert!(!exchanges.contains(&other) && !exchanges.contains(&group), "{exchanges}");
}
