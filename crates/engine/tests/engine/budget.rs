//! Logs larger than what a search may hold, so that pieces are cut short and fetched again.

use std::time::Duration;

use ksift_engine::{Event, Limits, Order, Query, Stop};
use ksift_sandbox::{ApiKey, Codec, Fault, Record, Sandbox};

use crate::harness::{RUNTIME, all_topics, connect, finish, limit, page, places, plan, start};

/// Record number `n` has timestamp `n`, and goes to the partitions in turn.
fn filled(partitions: i32, records: i64, value_bytes: usize, batch: usize) -> Sandbox {
    let kafka = Sandbox::start(1).unwrap();
    let topic = kafka.create_topic("t", partitions);
    for index in 0..partitions {
        let times: Vec<_> = (i64::from(index)..records).step_by(partitions as usize).collect();
        for times in times.chunks(batch) {
            let records = times.iter().map(|&time| Record::new("x".repeat(value_bytes)).at(time));
            topic.partition(index).codec(Codec::Zstd).append(records);
        }
    }
    kafka
}

fn assert_reads_in_order(kafka: &Sandbox, records: i64) {
    for order in [Order::Oldest, Order::Newest] {
        let (rows, summary) =
            page(&connect(kafka), &Query { order, ..all_topics() }, None, Limits::default());
        let mut times: Vec<_> = rows.iter().map(|row| row["timestamp"].as_i64().unwrap()).collect();
        if order == Order::Newest {
            times.reverse();
        }
        assert_eq!((summary.stop, times), (Stop::End, (0..records).collect()));
    }
}

#[test]
fn one_partition_read_in_several_places_at_once_keeps_its_order() {
    assert_reads_in_order(&filled(1, 30_000, 300, 70), 30_000);
}

#[test]
fn rows_too_large_to_hold_one_for_each_partition_are_still_merged() {
    assert_reads_in_order(&filled(50, 100, 600_000, 2), 100);
}

#[test]
fn a_first_page_fetches_little() {
    let kafka = filled(3, 60_000, 100, 50);
    for order in [Order::Oldest, Order::Newest] {
        let before = kafka.requests().len();
        let (rows, _) = page(&connect(&kafka), &Query { order, ..all_topics() }, None, limit(100));
        let fetches = kafka.requests()[before..]
            .iter()
            .filter(|request| request.api == ApiKey::Fetch)
            .count();
        assert_eq!((rows.len(), fetches), (100, 1));
    }
}

#[test]
fn a_cancelled_search_continues_exactly_where_its_rows_ended() {
    let kafka = filled(3, 9_000, 100, 50);
    let cluster = connect(&kafka);
    let mut search = start(plan(&cluster, &all_topics(), None), Limits::default());
    let mut seen = loop {
        if let Event::Rows(rows) = RUNTIME.block_on(search.next()) {
            break rows.iter().map(|row| serde_json::from_slice(row).unwrap()).collect::<Vec<_>>();
        }
    };
    search.cancel();
    let (rest, summary) = finish(search);
    seen.extend(rest);
    assert_eq!(
        (summary.stop, summary.progress.tally.matched),
        (Stop::Cancelled, seen.len() as u64)
    );

    seen.extend(page(&cluster, &all_topics(), summary.cursor.as_deref(), Limits::default()).0);
    assert_eq!(places(&seen), places(&page(&cluster, &all_topics(), None, Limits::default()).0));
}

#[test]
fn a_time_out_does_not_wait_for_a_slow_broker() {
    let kafka = filled(1, 10, 10, 10);
    kafka.on_request(|request| {
        (request.api == ApiKey::Fetch).then_some(Fault::Delay(Duration::from_secs(3600)))
    });
    let limits = Limits { timeout: Some(Duration::from_millis(50)), ..Limits::default() };
    let (rows, summary) = page(&connect(&kafka), &all_topics(), None, limits);
    assert_eq!((rows.len(), summary.stop, summary.progress.remaining), (0, Stop::Timeout, 10));
}
