//! Brokers that refuse, stall, hang up or answer with nothing.

use std::time::Duration;

use ksift_sandbox::ResponseError::*;
use ksift_sandbox::{ApiKey, Fault, ResponseError};

use crate::account::{Way, only, settle};
use crate::scene::{END, IMPATIENT, Scene, TOPIC};

const PASSING: [ResponseError; 9] = [
    NotLeaderOrFollower,
    FencedLeaderEpoch,
    UnknownLeaderEpoch,
    ReplicaNotAvailable,
    KafkaStorageError,
    OffsetNotAvailable,
    LeaderNotAvailable,
    UnknownTopicOrPartition,
    UnknownTopicId,
];

fn of_partition_1(error: ResponseError) -> Fault {
    Fault::PartitionError(TOPIC.into(), 1, error)
}

/// Fails a few fetches of partition 1, in the middle of the scan.
#[track_caller]
fn is_outlasted(fault: &Fault, flags: &[&str]) {
    for way in Way::BOTH {
        let (scene, fault) = (Scene::slow(), fault.clone());
        scene.on_partition_1(ApiKey::Fetch, move |n| (3..6).contains(&n).then(|| fault.clone()));
        scene.assert_complete(way, flags);
    }
}

/// Fails every fetch of partition 1 from the middle of the scan on.
#[track_caller]
fn costs_the_rest_of_its_partition(fault: &Fault, words: &str) {
    for way in Way::BOTH {
        let (scene, fault) = (Scene::slow(), fault.clone());
        scene.on_partition_1(ApiKey::Fetch, move |n| (n > 3).then(|| fault.clone()));
        let (partition, offsets) = only(scene.unread(way, IMPATIENT), words);
        let offsets = offsets.unwrap();
        assert_eq!(partition, 1);
        assert!(if way == Way::Forwards { offsets.end == END } else { offsets.start == 0 });
    }
}

#[test]
fn a_fetch_error_that_passes_costs_nothing() {
    for error in PASSING.into_iter().chain([OffsetOutOfRange]) {
        is_outlasted(&of_partition_1(error), &[]);
    }
}

#[test]
fn a_fetch_error_that_lasts_is_named_and_the_other_partitions_are_searched() {
    for error in PASSING.into_iter().chain([OffsetOutOfRange, UnknownServerError]) {
        costs_the_rest_of_its_partition(&of_partition_1(error), &format!("{error:?}"));
    }
}

#[test]
fn an_error_of_the_whole_response_counts_for_each_of_its_partitions() {
    let fault = Fault::FetchError(FetchSessionIdNotFound);
    is_outlasted(&fault, &[]);
    costs_the_rest_of_its_partition(&fault, "FetchSessionIdNotFound");
}

#[test]
fn an_error_in_looking_up_offsets_is_outlasted_or_named() {
    for error in PASSING {
        let scene = Scene::new();
        scene.on_partition_1(ApiKey::ListOffsets, move |n| (n < 5).then(|| of_partition_1(error)));
        scene.assert_complete(Way::Forwards, &[]);
        scene.on_partition_1(ApiKey::ListOffsets, move |_| Some(of_partition_1(error)));
        let unread = scene.unread(Way::Backwards, IMPATIENT);
        assert_eq!(only(unread, &format!("{error:?}")), (1, None));
    }
}

#[test]
fn a_refusal_is_not_asked_again() {
    let scene = Scene::new();
    scene.on_partition_1(ApiKey::Fetch, |_| Some(of_partition_1(TopicAuthorizationFailed)));
    assert_eq!(only(scene.unread(Way::Forwards, &[]), "not authorised"), (1, Some(0..END)));
    assert_eq!(scene.count_requests(ApiKey::Fetch, 1), 1);
}

#[test]
fn an_empty_answer_is_never_taken_for_the_end() {
    is_outlasted(&Fault::Empty, &[]);
    costs_the_rest_of_its_partition(&Fault::Empty, "keeps sending no records");
}

#[test]
fn throttling_is_waited_out_for_longer_than_a_failure() {
    is_outlasted(
        &Fault::Throttle(Duration::from_millis(1200)),
        &["-X", "default.api.timeout.ms=1000"],
    );
}

/// Kafka sends nothing, for ever, to a client whose quota is too small for one batch.
#[test]
fn a_quota_that_lets_nothing_through_is_named() {
    for pause in [Duration::from_millis(100), Duration::from_secs(86_400)] {
        let scene = Scene::new();
        scene.on_partition_1(ApiKey::Fetch, move |_| Some(Fault::Throttle(pause)));
        assert_eq!(only(scene.unread(Way::Forwards, IMPATIENT), "quota"), (1, Some(0..END)));
    }
}

#[test]
fn a_slow_leader_is_waited_for_and_a_silent_one_is_asked_again() {
    is_outlasted(&Fault::Delay(Duration::from_millis(300)), &[]);
    is_outlasted(&Fault::Delay(Duration::from_secs(3600)), &["-X", "request.timeout.ms=1000"]);
}

#[test]
fn a_broken_connection_is_opened_again() {
    for fault in [Fault::Cut, Fault::CutMidResponse] {
        is_outlasted(&fault, &[]);
        costs_the_rest_of_its_partition(&fault, "lost the connection");
    }
}

#[test]
fn a_frame_of_absurd_length_is_not_believed() {
    for length in [i32::MAX, i32::MIN, -1, 0, 3, 40] {
        is_outlasted(&Fault::FrameLength(length), &[]);
        costs_the_rest_of_its_partition(&Fault::FrameLength(length), "not Kafka's protocol");
    }
    is_outlasted(&Fault::FrameLength(200 << 20), &["-X", "request.timeout.ms=1000"]);
}

#[test]
fn a_partition_that_loses_its_leader_goes_on_under_the_next() {
    for way in Way::BOTH {
        let scene = Scene::slow();
        let partition = scene.partition(1);
        let (mut fetches, mut look_ups) = (0, 0);
        scene.kafka.on_request(move |request| {
            fetches += usize::from(request.api == ApiKey::Fetch && request.broker == 1);
            look_ups += usize::from(request.api == ApiKey::Metadata && fetches >= 3);
            match request.api {
                ApiKey::Fetch if fetches == 3 && request.broker == 1 => partition.set_leader(None),
                ApiKey::Metadata if look_ups == 4 => partition.set_leader(Some(2)),
                _ => {}
            }
            None
        });
        scene.assert_complete(way, &[]);
    }
}

#[test]
fn a_cursor_finishes_a_partition_that_was_given_up() {
    for (way, strikes_at) in Way::BOTH.into_iter().flat_map(|way| [(way, 0), (way, 3)]) {
        let scene = Scene::slow();
        let partition = scene.partition(1);
        partition.set_leader((strikes_at > 0).then_some(1));
        scene.on_partition_1(ApiKey::Fetch, move |n| {
            if n == strikes_at {
                partition.set_leader(None);
            }
            None
        });
        let outcome = scene.search(way).args(IMPATIENT).summarised();
        let cursor = outcome.cursor().unwrap();
        let mut oracle = way.order(&scene.records);
        let unread = settle(Vec::new(), outcome, &oracle);
        oracle.retain(|record| unread[0].holds(record));
        assert_eq!(only(unread, "no leader").0, 1);

        scene.kafka.on_request(|_| None);
        scene.partition(1).set_leader(Some(0));
        assert_eq!(scene.ksift(&["search", "--cursor", &cursor]).records(), oracle);
    }
}

#[test]
fn a_partition_planned_late_still_starts_at_the_groups_offset() {
    let scene = Scene::new();
    scene.kafka.group("billing").commit(TOPIC, 1, END - 2);
    scene.partition(1).set_leader(None);
    let search = scene.ksift(&["search", "--group", "billing", "--from", "committed", "-p", "1"]);
    let cursor = search.args(IMPATIENT).summarised().exits(2).cursor().unwrap();
    scene.partition(1).set_leader(Some(1));
    let found = scene.ksift(&["search", "--cursor", &cursor]).records();
    assert_eq!(crate::support::offsets(&found), [END - 2, END - 1]);
}

#[test]
fn leaderless_partitions_of_a_cursor_are_waited_for_together() {
    const WIDTH: i32 = 200;
    let scene = Scene::new();
    scene.kafka.topic(TOPIC).add_partitions(WIDTH - crate::scene::PARTITIONS);
    let cursor = scene.search(Way::Forwards).summarised().cursor().unwrap();
    (0..WIDTH).for_each(|index| scene.partition(index).set_leader(None));

    let before = scene.kafka.requests().len();
    let outcome = scene.ksift(&["search", "--cursor", &cursor]).args(IMPATIENT).summarised();
    assert_eq!(outcome.exits(2).summary()["problems"].as_array().unwrap().len(), WIDTH as usize);
    assert!(scene.kafka.requests().len() - before < WIDTH as usize);
}

#[test]
fn fetching_keeps_below_the_rate_that_was_set() {
    const RATE: u64 = 10_000;
    for way in Way::BOTH {
        let scene = Scene::new();
        let outcome =
            scene.search(way).args(&["--max-bytes-per-second", &RATE.to_string()]).summarised();
        let summary = outcome.summary();
        let [bytes, millis] = ["bytes", "elapsed_ms"].map(|name| summary[name].as_u64().unwrap());
        assert!(bytes > RATE && bytes <= RATE * (millis + 10) / 1000, "{summary}");
        assert_eq!(outcome.complete(), way.order(&scene.records));
    }
}

#[test]
fn a_broker_with_a_stale_view_is_not_the_only_one_asked() {
    let scene = Scene::new();
    scene.kafka.on_request(|request| {
        let leaderless = Fault::PartitionError(TOPIC.into(), 1, ResponseError::LeaderNotAvailable);
        (request.api == ApiKey::Metadata && request.broker != 2).then_some(leaderless)
    });
    assert_eq!(scene.ksift(&["search", TOPIC]).records(), scene.records);
}
