//! What only a tail can get wrong, since it has no end at which to take stock.

use std::time::Instant;

use ksift_sandbox::{ApiKey, Fault, ResponseError};

use crate::account::{Unread, only};
use crate::scene::{END, IMPATIENT, PARTITIONS, Scene, TOPIC};
use crate::support::{Record, Running};

const YEAR_2100: i64 = 4_102_444_800_000;

/// A tail that has begun to poll.
pub fn tail(scene: &Scene, flags: &[&str]) -> Running {
    let tail = scene.ksift(&["tail", TOPIC]).args(flags).spawn();
    scene.await_requests(ApiKey::Fetch, 0, 1);
    tail
}

#[test]
fn a_partition_with_no_leader_at_the_start_is_announced_and_joins_later() {
    let mut scene = Scene::new();
    scene.partition(1).set_leader(None);
    let mut tail = tail(&scene, IMPATIENT).once_it_says("partition 1: the partition has no leader");
    scene.partition(1).set_leader(Some(1));
    scene.await_requests(ApiKey::Fetch, 1, 1);
    let new = scene.append(1);
    assert_eq!(tail.take(new.len()), new);
}

#[test]
fn a_cursor_starts_a_partition_that_a_tail_never_reached_at_the_time_of_the_tail() {
    let scene = Scene::new();
    scene.partition(1).set_leader(None);
    let first =
        scene.ksift(&["tail", TOPIC, "--timeout", "0"]).args(IMPATIENT).summarised().exits(2);
    scene.partition(1).set_leader(Some(1));
    let new = Record { offset: END, ..Record::new(TOPIC, "new").on(1).at(YEAR_2100) };
    scene.partition(1).append([ksift_sandbox::Record::new("new").at(YEAR_2100)]);
    let cursor = first.cursor().unwrap();
    assert_eq!(scene.ksift(&["search", "--cursor", &cursor]).records(), [new]);
}

#[test]
fn a_transaction_that_stays_open_is_announced() {
    let scene = Scene::new();
    let tail = tail(&scene, &["-n", "1"]);
    let transaction = scene.partition(1).begin();
    transaction.append(["paid"]);
    let tail = tail.once_it_says("holds back events partition 1 from offset 80 on");
    transaction.commit();
    assert_eq!(tail.finish().exits(0).records()[0].text(), "paid");
}

#[test]
fn a_long_outage_is_announced_and_costs_nothing_once_it_is_over() {
    let mut scene = Scene::new();
    let tail = tail(&scene, &[IMPATIENT, &["-n", "4"]].concat());
    scene.partition(1).set_leader(None);
    let new = scene.append(1);
    let tail = tail.once_it_says("partition 1, offsets 80..");
    scene.partition(1).set_leader(Some(2));
    assert_eq!(tail.finish().complete(), new);
}

#[test]
fn a_time_out_during_an_outage_is_not_taken_for_no_match() {
    let scene = Scene::new();
    let error = Fault::PartitionError(TOPIC.into(), 1, ResponseError::KafkaStorageError);
    scene.on_partition_1(ApiKey::Fetch, move |_| Some(error.clone()));
    let outcome = scene.ksift(&["tail", TOPIC, "--timeout", "4s"]).summarised().exits(2);
    assert_eq!(only(Unread::all_of(&outcome), "KafkaStorageError"), (1, Some(END..i64::MAX)));
}

#[test]
fn a_tail_ends_when_the_whole_cluster_is_gone_or_it_is_refused() {
    let scene = Scene::new();
    let running = tail(&scene, IMPATIENT);
    drop(scene);
    running.finish().exits(2).says("cannot connect");

    let scene = Scene::new();
    let running = tail(&scene, &[]);
    scene.on_partition_1(ApiKey::Fetch, |_| {
        Some(Fault::Error(ResponseError::TopicAuthorizationFailed))
    });
    running.finish().exits(2).says("not authorised");
}

/// Kafka does not hold back an empty answer to a fetch that starts behind an open transaction.
#[test]
fn a_broker_that_answers_at_once_with_nothing_is_not_flooded() {
    let scene = Scene::new();
    scene.on_partition_1(ApiKey::Fetch, |_| Some(Fault::Empty));
    let start = Instant::now();
    let _tail = tail(&scene, &[]);
    scene.await_requests(ApiKey::Fetch, 1, 30);
    let polls = scene.count_requests(ApiKey::Fetch, 1) as f64;
    assert!(
        polls <= 50.0 * start.elapsed().as_secs_f64(),
        "{polls} polls in {:?}",
        start.elapsed()
    );
}

#[test]
fn a_tail_that_never_catches_up_still_finds_new_partitions() {
    let mut scene = Scene::new();
    let mut tail = tail(&scene, &[]);
    // Every poll brings more than a pipe holds, so the next answer is in before its rows are out.
    let (busy, filler) = (scene.partition(1), "x".repeat(100_000));
    scene.on_partition_1(ApiKey::Fetch, move |_| {
        busy.append([&*filler; 2]);
        None
    });
    tail.take(2);
    scene.kafka.topic(TOPIC).add_partitions(1);
    let new = scene.append(PARTITIONS);
    crate::scene::wait_until("the new partition", || tail.take(1)[0] == new[0]);
}

#[test]
fn a_recreated_topic_is_announced_and_followed_from_its_first_record() {
    let mut scene = Scene::new();
    let tail = tail(&scene, &["-n", "100"]);
    scene.kafka.delete_topic(TOPIC);
    scene.kafka.create_topic(TOPIC, PARTITIONS);
    // Past the old end, where a reader that went by name alone would carry on.
    let new = Vec::from_iter((0..25).flat_map(|_| scene.append(0)));
    assert_eq!(tail.finish().exits(2).says("partition 0, offsets 80..").records(), new);
}
