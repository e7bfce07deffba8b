//! One full read is right, and any way of cutting it into pages gives the same.

use std::num::NonZeroU64;

use ksift_engine::{Isolation, Limits, OffsetRange, Order, Query, Stop, Summary};
use ksift_filter::Conditions;
use ksift_sandbox::{Record, Sandbox};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;

use crate::harness::{
    Place, RUNTIME, all_topics, connect, finish, limit, page, places, plan, seeded,
};
use crate::logs::{Logs, NEEDLE, logs};

pub fn queries() -> impl Strategy<Value = Query> {
    let window = (weighted(0.3, 1000..1030_i64), weighted(0.3, 1030..1070_i64));
    let offsets = (weighted(0.2, 0..10_i64), weighted(0.2, 10..30_i64));
    (any::<[bool; 3]>(), window, offsets).prop_map(
        |([newest, filtered, uncommitted], (from, to), (first, last))| Query {
            order: if newest { Order::Newest } else { Order::Oldest },
            conditions: Conditions {
                text: filtered.then(|| NEEDLE.to_owned()),
                ..Conditions::default()
            },
            isolation: if uncommitted { Isolation::Uncommitted } else { Isolation::Committed },
            from: from.map(|time| time.to_string()),
            to: to.map(|time| time.to_string()),
            offsets: OffsetRange { first, last },
            ..all_topics()
        },
    )
}

/// The matches by time, topic, partition and offset, worked out from the logs themselves.
fn oracle(kafka: &Sandbox, logs: &Logs, query: &Query) -> Vec<Place> {
    let time = |text: &Option<String>| text.as_ref().map(|text| text.parse::<i64>().unwrap());
    let is_wanted = |(offset, record): &(i64, Record)| {
        (query.conditions.text.is_none() || record.value.as_deref() == Some(NEEDLE.as_bytes()))
            && (time(&query.from).unwrap_or(0)..time(&query.to).unwrap_or(i64::MAX))
                .contains(&record.timestamp)
            && (query.offsets.first.unwrap_or(0)..=query.offsets.last.unwrap_or(i64::MAX))
                .contains(offset)
    };
    let mut wanted = Vec::new();
    for (topic, index) in logs.places() {
        let partition = kafka.topic(topic).partition(index);
        let records = if query.isolation == Isolation::Committed {
            partition.committed_records()
        } else {
            partition.records()
        };
        let matches = records.into_iter().filter(is_wanted);
        wanted.extend(matches.map(|(offset, record)| {
            (record.timestamp, (topic.to_owned(), i64::from(index), offset))
        }));
    }
    wanted.sort();
    wanted.into_iter().map(|(_, place)| place).collect()
}

fn sorted(mut places: Vec<Place>) -> Vec<Place> {
    places.sort();
    places
}

/// Follows cursors to the end. After the first page the cursor is given alone.
fn in_pages(kafka: &Sandbox, query: &Query, limits: &[Limits]) -> (Vec<Place>, Vec<Summary>) {
    let cluster = connect(kafka);
    let (mut found, mut summaries) = (Vec::new(), Vec::<Summary>::new());
    for &limits in limits.iter().cycle().take(1000) {
        let cursor = summaries.last().map(|summary| summary.cursor.clone().unwrap());
        let query = if cursor.is_some() { &Query::default() } else { query };
        let (rows, summary) = page(&cluster, query, cursor.as_deref(), limits);
        let tally = summary.progress.tally;
        assert_eq!(summary.problems, []);
        assert_eq!(tally.matched, rows.len() as u64);
        match summary.stop {
            Stop::Limit => assert_eq!(Some(tally.matched), limits.matches.map(NonZeroU64::get)),
            Stop::ScanLimit => assert_eq!(Some(tally.scanned), limits.scanned.map(NonZeroU64::get)),
            stop => assert_eq!(stop, Stop::End),
        }
        found.extend(places(&rows));
        if summaries.push_mut(summary).stop == Stop::End {
            return (found, summaries);
        }
    }
    panic!("the pages never end");
}

fn page_limits() -> impl Strategy<Value = Vec<Limits>> {
    let limits = (0..8_u64, weighted(0.3, 1..20_u64));
    vec(
        limits.prop_map(|(matches, scanned)| Limits {
            scanned: scanned.and_then(NonZeroU64::new),
            ..limit(matches)
        }),
        1..4,
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_full_read_gives_every_match_once_and_in_order(logs in logs(), query in queries()) {
        let kafka = logs.start();
        let mut expected = oracle(&kafka, &logs, &query);
        let (rows, summary) = page(&connect(&kafka), &query, None, Limits::default());
        prop_assert_eq!((summary.stop, summary.progress.remaining), (Stop::End, 0));
        prop_assert_eq!(summary.progress.covered, summary.progress.total);

        let found = places(&rows);
        prop_assert_eq!(sorted(found.clone()), sorted(expected.clone()));
        if logs.times_rise {
            if query.order == Order::Newest {
                expected.reverse();
            }
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn counting_and_reading_unordered_find_the_same(logs in logs(), query in queries()) {
        let kafka = logs.start();
        let (cluster, expected) = (connect(&kafka), oracle(&kafka, &logs, &query));
        let counting = plan(&cluster, &query, None);
        let (_, summary) = finish(RUNTIME.block_on(async { counting.run(None, Limits::default()) }));
        prop_assert_eq!(summary.progress.tally.matched, expected.len() as u64);

        let (found, _) = in_pages(&kafka, &Query { unordered: true, ..query }, &[limit(5)]);
        prop_assert_eq!(sorted(found), sorted(expected));
    }

    #[test]
    fn any_paging_in_either_direction_equals_one_full_read(logs in logs(), query in queries(), limits in page_limits()) {
        let kafka = logs.start();
        let (paged, summaries) = in_pages(&kafka, &query, &limits);
        // Fetches now end elsewhere.
        kafka.cap_fetch_bytes(700);
        let (rows, whole) = page(&connect(&kafka), &query, None, Limits::default());
        prop_assert_eq!(paged, places(&rows));
        let scanned: u64 = summaries.iter().map(|summary| summary.progress.tally.scanned).sum();
        prop_assert_eq!(scanned, whole.progress.tally.scanned);
    }

    #[test]
    fn recent_records_are_the_last_of_each_partition_shared_evenly(logs in logs(), count in 1..25_u64) {
        let kafka = logs.start();
        let query = Query { recent: true, ..all_topics() };
        let all = sorted(oracle(&kafka, &logs, &query));
        let recent = sorted(places(&page(&connect(&kafka), &query, None, limit(count)).0));
        prop_assert_eq!(recent.len(), all.len().min(count as usize));

        let shares: Vec<_> = all.chunk_by(|a, b| (&a.0, a.1) == (&b.0, b.1)).map(|partition| {
            let taken: Vec<_> = recent.iter().filter(|place| partition.contains(place)).cloned().collect();
            assert!(partition.ends_with(&taken));
            (taken.len(), partition.len())
        }).collect();
        let most = shares.iter().map(|&(taken, _)| taken).max().unwrap_or(0);
        prop_assert!(shares.iter().all(|&(taken, held)| taken == held || taken + 1 >= most));
        prop_assert_eq!(sorted(in_pages(&kafka, &query, &[limit(count)]).0), all);
    }
}

#[test]
fn cursors_go_on_into_later_records_partitions_and_topics() {
    let kafka = Sandbox::start(1).unwrap();
    let cluster = connect(&kafka);
    kafka.create_topic("a", 1).partition(0).append(["0", "1"]);
    let (_, forwards) = page(&cluster, &all_topics(), None, Limits::default());
    let (_, backwards) =
        page(&cluster, &Query { order: Order::Newest, ..all_topics() }, None, Limits::default());
    assert_eq!(backwards.cursor, None);

    kafka.topic("a").add_partitions(1);
    kafka.topic("a").partition(0).append(["2"]);
    kafka.topic("a").partition(1).append(["0"]);
    kafka.create_topic("b", 1).partition(0).append(["0"]);
    for cursor in [forwards.cursor, backwards.newer_cursor] {
        let (rows, _) =
            page(&cluster, &Query::default(), Some(&cursor.unwrap()), Limits::default());
        assert_eq!(
            sorted(places(&rows)),
            [("a".into(), 0, 2), ("a".into(), 1, 0), ("b".into(), 0, 0)]
        );
    }
}

#[test]
fn a_cursor_refuses_another_query_and_any_damage() {
    let kafka = Sandbox::start(1).unwrap();
    let cluster = connect(&kafka);
    kafka.create_topic("a", 1).partition(0).append(["x", "x"]);
    let with_text = |text: &str| Query {
        conditions: Conditions { text: Some(text.into()), ..Conditions::default() },
        ..all_topics()
    };
    let cursor = page(&cluster, &with_text("x"), None, limit(1)).1.cursor.unwrap();
    let refusal = |query: Query, cursor: &str| {
        RUNTIME
            .block_on(ksift_engine::Plan::search(&cluster, query, Some(cursor)))
            .err()
            .map(|error| error.to_string())
    };
    assert_eq!(refusal(with_text("x"), &cursor), None);
    assert_eq!(refusal(all_topics(), &format!("{}\n{}", &cursor[..20], &cursor[20..])), None);
    assert!(refusal(with_text("y"), &cursor).unwrap().contains("different `text`"));
    for place in 0..cursor.len() - 1 {
        let other = if &cursor[place..=place] == "A" { "_" } else { "A" };
        for damaged in [
            cursor[..=place].to_owned(),
            format!("{}{other}{}", &cursor[..place], &cursor[place + 1..]),
        ] {
            assert!(
                refusal(Query::default(), &damaged).is_some_and(|error| error.contains("damaged")),
                "{damaged}"
            );
        }
    }
}
