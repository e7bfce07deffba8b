//! Consumer groups: searching their topics, and describing them.

use serde_json::json;

use crate::support::{Kafka, Record, by_time};

fn searches_assigned_and_committed_topics(protocol: &str) {
    let mut kafka = Kafka::shared();
    let group = kafka.name("billing");
    let [assigned, committed, other] =
        ["assigned", "committed", "other"].map(|name| kafka.topic(name, 1));
    kafka.produce([&assigned, &committed, &other].map(|topic| Record::new(topic, "event")));
    kafka.call::<()>(json!(["commit", group, committed, [0]]));
    kafka.call::<()>(json!(["join", group, protocol, assigned]));

    let expected = by_time([kafka.read(&assigned), kafka.read(&committed)].concat());
    assert_eq!(kafka.ksift(&["search", "--group", &group]).records(), expected);
}

#[test]
fn a_classic_groups_topics_are_those_assigned_or_committed() {
    searches_assigned_and_committed_topics("classic");
}

#[test]
fn a_kip_848_groups_topics_are_those_assigned_or_committed() {
    searches_assigned_and_committed_topics("consumer");
}

#[test]
fn from_committed_shows_what_a_group_has_yet_to_consume() {
    let mut kafka = Kafka::shared();
    let (topic, mut waiting) = kafka.orders(&[8, 5]);
    let group = kafka.name("billing");
    kafka.call::<()>(json!(["commit", group, topic, [6, 2]]));
    waiting.retain(|record| record.offset >= [6, 2][record.partition as usize]);
    assert_eq!(
        kafka.ksift(&["search", "--group", &group, "--from", "committed"]).records(),
        waiting
    );
}

#[test]
fn groups_are_listed_and_described_with_their_lag() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[8, 5]);
    let group = kafka.name("billing");
    kafka.call::<()>(json!(["commit", group, topic, [6, 2]]));

    let listed = kafka.ksift(&["groups"]).run().json_lines();
    assert_eq!(listed.iter().find(|line| line["name"] == group).unwrap()["lag"], 5);
    let described = kafka.ksift(&["groups", &group]).run().exits(0).json_lines().remove(0);
    let partitions = described["partitions"].as_array().unwrap();
    let figures =
        partitions.iter().map(|p| json!([p["topic"], p["partition"], p["committed"], p["lag"]]));
    assert_eq!(Vec::from_iter(figures), [json!([topic, 0, 6, 2]), json!([topic, 1, 2, 3])]);
}
