//! Three brokers, one of which is slow or gone.

use std::time::Duration;

use ksift_testkit::Cluster;
use serde_json::json;

use crate::support::{Kafka, Record, T0, by_time, reversed, values};

fn fill(kafka: &mut Kafka, name: &str, replicas: &[&[u8]]) -> (String, Vec<Record>) {
    let topic = kafka.topic_with(name, replicas, json!({}));
    kafka.produce(
        (0..30).map(|n| Record::new(&topic, format!("event {n}")).on(n % 3).at(T0 + i64::from(n))),
    );
    let records = by_time(kafka.read(&topic));
    assert_eq!(records.len(), 30);
    (topic, records)
}

/// One test, because three JVMs are costly to start.
#[test]
fn a_slow_or_dead_broker_is_waited_for_replaced_or_named() {
    let mut cluster = Cluster::builder().brokers(3).start().unwrap();
    let mut kafka = Kafka::at(cluster.bootstrap());
    let (lone, lone_records) = fill(&mut kafka, "lone", &[&[1], &[2], &[3]]);
    let (copied, copied_records) =
        fill(&mut kafka, "copied", &[&[1, 2, 3], &[2, 3, 1], &[3, 1, 2]]);
    assert_eq!(kafka.search(&lone, &["--newest"]).records(), reversed(&lone_records));

    // A leader that answers late is waited for, and the order holds.
    cluster.pause(3).unwrap();
    let search = kafka.search(&lone, &[]).spawn();
    std::thread::sleep(Duration::from_secs(2));
    cluster.resume(3).unwrap();
    assert_eq!(search.finish().complete(), lone_records);

    // The first address in the bootstrap list goes, and with it a leader of each topic.
    let mut tail = kafka.ksift(&["tail", &copied, "--from", "earliest"]).spawn();
    assert_eq!(by_time(tail.take(30)), copied_records);
    cluster.stop(1).unwrap();
    assert_eq!(kafka.search(&copied, &[]).records(), copied_records);
    kafka.produce([Record::new(&copied, "under a new leader").on(0)]);
    assert_eq!(values(&tail.take(1)), ["under a new leader"]);

    // A partition with no leader is named, and can never pass for one with no match.
    let searches = [&[][..], &["--text", "absent"]].map(|query| kafka.search(&lone, query).spawn());
    let [partial, none] =
        searches.map(|search| search.finish().exits(2).says(&format!("{lone} partition 0")));
    let reachable = lone_records.iter().filter(|record| record.partition != 0).cloned();
    assert_eq!(partial.records(), Vec::from_iter(reachable));
    assert_eq!(none.records(), []);

    cluster.restart(1).unwrap();
    assert_eq!(kafka.search(&lone, &[]).records(), lone_records);

    // After a crash the cluster still names the dead broker as leader for a while.
    cluster.kill(2).unwrap();
    let after_crash = kafka.search(&copied, &["-p", "1"]).records();
    assert_eq!(
        after_crash,
        Vec::from_iter(copied_records.into_iter().filter(|r| r.partition == 1))
    );
}
