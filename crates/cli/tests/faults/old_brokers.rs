//! The core of what ksift does, on brokers older than the one that the other tests use.

use ksift_sandbox::ApiKey::{self, *};
use ksift_testkit::Cluster;
use serde_json::json;

use crate::account::Way;
use crate::scene::{END, Scene, TOPIC};
use crate::support::{Kafka, Ksift, Record, by_time, values};

const KAFKA_3: &str = "3.9.1";
const CAPPED: [ApiKey; 9] = [
    ApiVersions,
    Metadata,
    ListOffsets,
    Fetch,
    OffsetForLeaderEpoch,
    ListGroups,
    DescribeGroups,
    OffsetFetch,
    DescribeConfigs,
];
/// The newest version of each of [`CAPPED`] in some releases of Kafka.
const RELEASES: [(&str, [i16; 9]); 5] = [
    ("1.0", [1, 5, 2, 6, 0, 1, 1, 3, 0]),
    ("2.1", [2, 7, 4, 10, 2, 2, 2, 5, 2]),
    ("2.4", [3, 9, 5, 11, 3, 3, 5, 6, 2]),
    ("2.8", [3, 11, 6, 12, 4, 4, 5, 7, 4]),
    ("3.1, whose topics have no ids until its upgrade is finished", [3, 9, 7, 13, 4, 4, 5, 8, 4]),
];

/// `all` is what `topic` holds, oldest first, and `group` reads it.
fn assert_core(ksift: impl Fn(&[&str]) -> Ksift, topic: &str, group: &str, all: &[Record]) {
    let (from, to) = (all[5].timestamp.to_string(), all[15].timestamp.to_string());
    for way in Way::BOTH {
        let search = |flags: &[&str]| ksift(&["search", topic]).args(way.flags()).args(flags);
        let expected = way.order(all);
        assert_eq!(search(&[]).records(), expected);
        assert_eq!(search(&["--from", &from, "--to", &to]).records(), way.order(&all[5..15]));

        let first = search(&["-n", "7"]).summarised();
        let rest = ksift(&["search", "--cursor", &first.cursor().unwrap()]).records();
        assert_eq!([first.complete(), rest].concat(), expected);
    }
    let last = all.last().unwrap();
    assert_eq!(ksift(&["search", topic, "--text", last.text()]).records(), all[all.len() - 1..]);
    assert_eq!(ksift(&["search", "--group", group]).records(), all);
    assert!(ksift(&["topics"]).run().exits(0).text().contains(topic));
    assert!(ksift(&["groups", group]).run().exits(0).text().contains(topic));
}

#[test]
fn the_sandbox_with_the_api_versions_of_old_releases() {
    for (release, versions) in RELEASES {
        println!("Kafka {release}");
        let mut scene = Scene::new();
        CAPPED.into_iter().zip(versions).for_each(|(api, max)| scene.kafka.cap_version(api, max));
        scene.kafka.group("billing").commit(TOPIC, 0, END);
        scene.partition(2).begin().append(["refunded"]).abort();
        assert_core(|arguments| scene.ksift(arguments), TOPIC, "billing", &scene.records);

        let mut tail = crate::tails::tail(&scene, &[]);
        scene.partition(1).set_leader(Some(2));
        let new = scene.append(1);
        assert_eq!(tail.take(new.len()), new);
    }
}

#[test]
fn a_broker_from_before_kafka_1_is_refused_by_name() {
    let scene = Scene::new();
    scene.kafka.cap_version(Metadata, 2);
    scene.search(Way::Forwards).run().exits(2).says("does not offer Metadata");
}

#[test]
fn real_kafka_3() {
    let cluster = Cluster::builder().version(KAFKA_3).start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    let (topic, all) = kafka.orders(&[17, 1, 12]);
    kafka.call::<()>(json!(["commit", "billing", topic, [1, 1, 1]]));
    assert_core(|arguments| kafka.ksift(arguments), &topic, "billing", &all);

    let mixed = kafka.topic("mixed", 1);
    let mut tail = kafka.ksift(&["tail", &mixed]).spawn().once_it_says("waiting for new records");
    for codec in ["none", "gzip", "snappy", "lz4", "zstd"] {
        let batch = vec![Record::new(&mixed, codec.repeat(100)); 3];
        kafka.produce_with(batch, json!({"compression.type": codec}));
    }
    for (value, finish) in
        [("refunded", Kafka::abort as fn(&mut Kafka, &str, &str)), ("paid", Kafka::commit)]
    {
        kafka.begin("till");
        kafka.produce_in("till", [Record::new(&mixed, value)]);
        finish(&mut kafka, "till", &mixed);
    }
    let committed = by_time(kafka.read(&mixed));
    assert_eq!(values(&committed[15..]), ["paid"]);
    assert_eq!(tail.take(committed.len()), committed);
    for way in Way::BOTH {
        assert_eq!(kafka.search(&mixed, way.flags()).records(), way.order(&committed));
    }
}
