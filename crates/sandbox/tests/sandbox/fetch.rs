use kafka_protocol::messages::FetchRequest;
use ksift_sandbox::{Record, ResponseError, Sandbox};

use crate::wire::{Wire, batch_ends, fetch_from, size};

/// The size of a batch of one record of one byte.
const BATCH: usize = 69;

/// Topic `t`: two partitions of three such batches.
fn filled() -> (Sandbox, Wire) {
    let kafka = Sandbox::start(1).unwrap();
    let topic = kafka.create_topic("t", 2);
    for index in 0..6 {
        topic.partition(index % 2).append(["x"]);
    }
    let wire = Wire::to(&kafka, 0);
    (kafka, wire)
}

fn sizes(wire: &mut Wire, request: FetchRequest) -> Vec<usize> {
    wire.fetch(&request).iter().map(size).collect()
}

#[test]
fn the_last_batch_is_cut_off_at_either_limit() {
    let (_kafka, mut wire) = filled();
    assert_eq!(sizes(&mut wire, fetch_from(&[0, 0], 100)), [100, 100]);
    assert_eq!(
        sizes(&mut wire, fetch_from(&[0, 0], 1000).with_max_bytes(300)),
        [3 * BATCH, 300 - 3 * BATCH]
    );
}

#[test]
fn only_the_first_partition_with_data_may_exceed_the_limits() {
    let (kafka, mut wire) = filled();
    assert_eq!(sizes(&mut wire, fetch_from(&[0, 0], 10)), [BATCH, 0]);
    assert_eq!(sizes(&mut wire, fetch_from(&[3, 0], 10)), [0, BATCH]);
    kafka.cap_fetch_bytes(1);
    assert_eq!(sizes(&mut wire, fetch_from(&[0, 0], 1000)), [BATCH, 0]);
}

#[test]
fn every_version_gives_the_same_records() {
    let (_kafka, mut wire) = filled();
    let mut request = fetch_from(&[1], 1000);
    request.topics[0].topic_id = wire.first_topic().topic_id;
    for version in 4..=18 {
        assert_eq!(batch_ends(&wire.ask(version, &request).responses[0].partitions[0]), [2, 3]);
    }
}

#[test]
fn the_id_of_a_recreated_topic_is_unknown() {
    let (kafka, mut wire) = filled();
    let mut request = fetch_from(&[0], 1000);
    request.topics[0].topic_id = wire.first_topic().topic_id;
    kafka.delete_topic("t");
    kafka.create_topic("t", 1);
    assert_eq!(
        wire.ask(13, &request).responses[0].partitions[0].error_code,
        ResponseError::UnknownTopicId.code()
    );
}

#[test]
fn offsets_outside_the_log_are_out_of_range() {
    let (kafka, mut wire) = filled();
    kafka.topic("t").partition(0).delete_before(2);
    let errors: Vec<_> =
        wire.fetch(&fetch_from(&[1, 4], 1000)).iter().map(|data| data.error_code).collect();
    assert_eq!(errors, [ResponseError::OffsetOutOfRange.code(); 2]);
    assert_eq!(wire.fetch(&fetch_from(&[2], 1000))[0].log_start_offset, 2);
}

#[test]
fn a_long_poll_ends_when_a_record_arrives_or_its_time_is_up() {
    let (kafka, mut wire) = filled();
    let request = fetch_from(&[3], 1000).with_min_bytes(1);
    assert_eq!(sizes(&mut wire, request.clone().with_max_wait_ms(1)), [0]);

    wire.send(12, &request.with_max_wait_ms(i32::MAX));
    // The brokers share one thread, so once a later request is answered, the fetch is waiting.
    while kafka.requests().len() < 2 {
        std::thread::yield_now();
    }
    Wire::to(&kafka, 0).first_topic();
    kafka.topic("t").partition(0).append(["late"]);
    assert_eq!(
        batch_ends(&wire.receive::<FetchRequest>(12).unwrap().responses[0].partitions[0]),
        [4]
    );
}

#[test]
fn a_committed_fetch_lists_overlapping_aborts_and_stops_at_an_open_transaction() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.begin().append(["a"]).abort();
    partition.begin().append(["b"]).append(["c"]).abort();
    partition.begin().append(["open"]);
    let mut wire = Wire::to(&kafka, 0);

    let data = wire.fetch(&fetch_from(&[3], 1000).with_isolation_level(1)).remove(0);
    assert_eq!(
        (batch_ends(&data), data.last_stable_offset, data.high_watermark),
        (vec![4, 5], 5, 6)
    );
    let firsts: Vec<_> =
        data.aborted_transactions.unwrap().iter().map(|span| span.first_offset).collect();
    assert_eq!(firsts, [2]);

    let data = wire.fetch(&fetch_from(&[3], 1000)).remove(0);
    assert_eq!((batch_ends(&data), data.aborted_transactions), (vec![4, 5, 6], None));
}

#[test]
fn compaction_keeps_the_range_of_each_batch_and_an_empty_last_one() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    for _ in 0..3 {
        partition.append(vec![Record::new("x"); 3]);
    }
    partition.compact(|offset, _| offset == 1);
    assert_eq!(batch_ends(&Wire::to(&kafka, 0).fetch(&fetch_from(&[0], 1000))[0]), [3, 9]);
}

#[test]
fn raw_and_corrupted_bytes_are_served_as_they_are() {
    let (kafka, mut wire) = filled();
    let partition = kafka.topic("t").partition(0);
    partition.corrupt(2, |bytes| *bytes = b"one ".into());
    partition.append_raw("two", 9);
    let data = wire.fetch(&fetch_from(&[2], 1000)).remove(0);
    assert_eq!((data.records.unwrap(), data.high_watermark), ("one two".into(), 10));
}

#[test]
fn only_the_leader_serves_and_only_in_its_epoch() {
    let kafka = Sandbox::start(2).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.set_leader(Some(1));
    let error = |broker, epoch| {
        let mut request = fetch_from(&[0], 1000);
        request.topics[0].partitions[0].current_leader_epoch = epoch;
        ResponseError::try_from_code(Wire::to(&kafka, broker).fetch(&request)[0].error_code)
    };
    assert_eq!(error(0, 1), Some(ResponseError::NotLeaderOrFollower));
    assert_eq!(error(1, 0), Some(ResponseError::FencedLeaderEpoch));
    assert_eq!(error(1, 2), Some(ResponseError::UnknownLeaderEpoch));
    assert_eq!((error(1, 1), error(1, -1)), (None, None));

    partition.set_leader(None);
    let described = Wire::to(&kafka, 0).first_topic().partitions.remove(0);
    assert_eq!(
        (described.leader_id.0, described.error_code),
        (-1, ResponseError::LeaderNotAvailable.code())
    );
}
