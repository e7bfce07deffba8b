//! Batches that can only get into a log through its files: old formats, and damage.

use std::fs::{self, OpenOptions};
use std::os::unix::fs::FileExt;

use ksift_testkit::{Cluster, tools};

use crate::support::{Kafka, Record, T0, java, offsets, reversed};

const FIRST_SEGMENT: &str = "00000000000000000000";

/// A private broker, serving a topic whose segment `clients/Segments.java` wrote.
fn serve(kind: &str) -> (Cluster, Kafka, String) {
    let mut cluster = Cluster::builder().start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    let topic = kafka.topic(kind, 1);
    cluster.stop(1).unwrap();
    let segment = cluster.partition_folder(1, &topic, 0).join(FIRST_SEGMENT);
    tools::run(java("Segments").arg(kind).arg(segment.with_extension("log"))).unwrap();
    // Finding no indexes, the broker validates the segment and builds them.
    for index in ["index", "timeindex"] {
        fs::remove_file(segment.with_extension(index)).unwrap();
    }
    cluster.restart(1).unwrap();
    (cluster, kafka, topic)
}

#[test]
fn magic_0_and_1_read_as_java_reads_them() {
    let (_cluster, kafka, topic) = serve("legacy");
    let expected = kafka.through_java(&topic, &[]);
    assert_eq!(expected.len(), 39);
    let those = |keep: &dyn Fn(&Record) -> bool| {
        Vec::from_iter(expected.iter().filter(|r| keep(r)).cloned())
    };

    assert_eq!(kafka.search(&topic, &[]).records(), expected);
    assert_eq!(kafka.search(&topic, &["--newest"]).records(), reversed(&expected));
    assert_eq!(
        kafka.search(&topic, &["--text", "lz4"]).records(),
        those(&|r| r.text().contains("lz4"))
    );
    // Both ends lie inside compressed wrappers.
    let range = kafka.search(&topic, &["--offset", "6..22"]).records();
    assert_eq!(range, those(&|r| (6..=22).contains(&r.offset)));
    let since = kafka.search(&topic, &["--from", &(T0 + 22).to_string()]).records();
    assert_eq!(since, those(&|r| r.timestamp >= T0 + 22));
}

#[test]
fn an_absurd_length_and_a_decompression_bomb_are_reported_and_the_rest_is_read() {
    let (_cluster, kafka, topic) = serve("hostile");
    let sound = [0, 2, 3, 8, 10, 11, 16, 18, 19];
    for direction in [&[][..], &["--newest"]] {
        let outcome = kafka.search(&topic, direction).run().exits(2).says("4..7").says("12..15");
        let mut found = offsets(&outcome.records());
        found.sort();
        assert_eq!(found, sound);
    }
}

#[test]
fn a_corrupt_batch_is_reported_as_unread_and_the_rest_is_searched() {
    let cluster = Cluster::builder().start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    let (topic, all) = kafka.orders(&[12]);
    let segment = cluster.partition_folder(1, &topic, 0).join(FIRST_SEGMENT).with_extension("log");
    let bytes = fs::read(&segment).unwrap();
    let place = bytes.windows(7).position(|window| window == b"order 5").unwrap();
    let file = OpenOptions::new().write(true).open(segment).unwrap();
    file.write_all_at(b"O", place as u64).unwrap();
    let sound = [&all[..4], &all[8..]].concat();

    let search = |arguments| kafka.search(&topic, arguments).run().exits(2).says("4..7").records();
    assert_eq!(search(&[]), sound);
    assert_eq!(search(&["--newest"]), reversed(&sound));
    // Text that is in no batch is still not ruled out of the damaged one.
    assert_eq!(search(&["--text", "order 5"]), []);
    assert_eq!(kafka.search(&topic, &["--offset", "8.."]).records(), all[8..]);
}
