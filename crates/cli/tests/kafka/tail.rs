//! Following new records.

use serde_json::json;

use crate::support::{Kafka, Record, T0, by_time, offsets, values};

#[test]
fn a_tail_shows_only_new_matches_and_all_of_a_batch_with_one_timestamp() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3]);
    let tail = kafka.ksift(&["tail", &topic, "--text", "order"]).spawn();
    let mut tail = tail.once_it_says("waiting for new records");

    let batch = ["order a", "noise", "order b", "order c", "order d", "order e"];
    kafka.produce(batch.map(|value| Record::new(&topic, value).at(T0)));
    assert_eq!(values(&tail.take(5)), ["order a", "order b", "order c", "order d", "order e"]);
    assert_eq!(tail.interrupt().exits(130).text(), "");
}

#[test]
fn a_tail_from_history_has_no_gap_or_repeat_while_producers_write() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[200, 200]);
    let tail = kafka.ksift(&["tail", &topic, "--from", "earliest", "-n", "460"]).spawn();
    for round in 0..30 {
        kafka.produce([0, 1].map(|p| Record::new(&topic, format!("live {round}")).on(p)));
    }
    let mut found = tail.finish().exits(0).records();
    found.sort_by_key(|record| record.partition);
    assert_eq!(offsets(&found), Vec::from_iter((0..230).chain(0..230)));
    assert_eq!(by_time(found), by_time(kafka.read(&topic)));
}

#[test]
fn a_tail_follows_added_partitions_from_their_first_record() {
    let mut kafka = Kafka::shared();
    let (topic, history) = kafka.orders(&[1]);
    let mut tail = kafka.ksift(&["tail", &topic, "--from", "earliest"]).spawn();
    assert_eq!(tail.take(1), history);

    kafka.call::<()>(json!(["add_partitions", topic, 3]));
    kafka.produce(["first", "second"].map(|value| Record::new(&topic, value).on(2)));
    assert_eq!(values(&tail.take(2)), ["first", "second"]);
}

#[test]
fn a_tail_follows_new_topics_that_match_its_pattern() {
    let mut kafka = Kafka::shared();
    let (_, history) = kafka.orders(&[1]);
    let pattern = kafka.name("orders.*");
    let mut tail = kafka.ksift(&["tail", "--topic-regex", &pattern, "--from", "earliest"]).spawn();
    assert_eq!(tail.take(1), history);

    for name in ["refunds", "orders-eu"] {
        let topic = kafka.topic(name, 1);
        kafka.produce([Record::new(&topic, name)]);
    }
    assert_eq!(values(&tail.take(1)), ["orders-eu"]);
    assert_eq!(tail.interrupt().exits(130).text(), "");
}

#[test]
fn a_tail_shows_a_transaction_once_it_commits() {
    let mut kafka = Kafka::shared();
    let (topic, history) = kafka.orders(&[1]);
    kafka.begin("till");
    kafka.produce_in("till", [Record::new(&topic, "paid")]);
    let mut tail = kafka.ksift(&["tail", &topic, "--from", "earliest"]).spawn();
    assert_eq!(tail.take(1), history);

    kafka.commit("till", &topic);
    kafka.begin("till");
    kafka.produce_in("till", [Record::new(&topic, "refunded")]);
    kafka.abort("till", &topic);
    kafka.produce([Record::new(&topic, "closed")]);
    assert_eq!(values(&tail.take(2)), ["paid", "closed"]);
}

#[test]
fn a_tail_that_times_out_with_no_match_exits_1() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3]);
    assert_eq!(kafka.ksift(&["tail", &topic, "--timeout", "3s"]).run().exits(1).text(), "");
}
