//! Cursors: pages add up to one whole read.

use serde_json::json;

use crate::support::{Kafka, MINUTE, Record, T0, reversed, values};

/// Follows cursors until a page is not full.
fn pages(kafka: &Kafka, topic: &str, query: &[&str], size: usize) -> Vec<Vec<Record>> {
    let mut pages = Vec::new();
    let mut cursor = None::<String>;
    loop {
        let mut search = kafka.search(topic, query).args(&["-n", &size.to_string()]);
        if let Some(cursor) = &cursor {
            search = search.args(&["--cursor", cursor]);
        }
        let outcome = search.summarised();
        cursor = outcome.cursor();
        let page = outcome.complete();
        let is_last = page.len() < size || cursor.is_none();
        pages.push(page);
        if is_last {
            return pages;
        }
        assert!(pages.len() < 100, "the pages do not end");
    }
}

#[test]
fn uneven_partitions_page_the_same_in_either_direction_every_time() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[7, 1, 12]);
    for (direction, expected) in [(&[][..], all.clone()), (&["--newest"], reversed(&all))] {
        let first = pages(&kafka, &topic, direction, 5);
        assert_eq!(first.concat(), expected);
        assert_eq!(pages(&kafka, &topic, direction, 5), first);
    }
}

#[test]
fn pages_equal_one_read_when_timestamps_tie_and_fall() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("jumbled", 3);
    let record = |n: i64| {
        let parity = if n % 2 == 0 { "even" } else { "odd" };
        Record::new(&topic, format!("{parity} {n}"))
            .on(n as i32 % 3)
            .at(T0 + (n * 7 % 11 + n / 6) * MINUTE)
    };
    kafka.produce_with((0..45).map(record), json!({"batch.num.messages": 4}));
    let window = ["--from", "2026-01-01T00:03Z", "--to", "2026-01-01T00:09Z"];
    let in_window = |r: &&Record| (T0 + 3 * MINUTE..T0 + 9 * MINUTE).contains(&r.timestamp);
    let windowed = kafka.read(&topic).iter().filter(in_window).count();

    for (conditions, count) in [(&[][..], 45), (&["--text", "even"], 23), (&window, windowed)] {
        for direction in [&[][..], &["--newest"]] {
            let query = [conditions, direction].concat();
            let whole = kafka.search(&topic, &query).records();
            assert_eq!(whole.len(), count, "{query:?}");
            assert_eq!(pages(&kafka, &topic, &query, 4).concat(), whole, "{query:?}");
        }
    }
}

#[test]
fn an_open_ended_search_continues_into_records_produced_later() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3, 2]);
    let cursor = kafka.search(&topic, &[]).summarised().exits(0).cursor().unwrap();
    let idle = kafka.search(&topic, &["--cursor", &cursor]).summarised().exits(1);

    kafka.produce([Record::new(&topic, "later").on(1)]);
    for cursor in [cursor, idle.cursor().unwrap()] {
        assert_eq!(values(&kafka.search(&topic, &["--cursor", &cursor]).records()), ["later"]);
    }
}

#[test]
fn a_bounded_range_that_has_been_read_offers_no_cursor() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[9, 9]);
    for bounds in [&["--offset", "2..4"][..], &["--to", "2026-01-01T00:00:05Z"], &["--newest"]] {
        assert_eq!(kafka.search(&topic, bounds).summarised().exits(0).cursor(), None, "{bounds:?}");
    }
}

#[test]
fn a_scan_limit_is_an_incomplete_answer_that_a_cursor_completes() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[40, 40]);
    let query = ["-e", "order .*[05]$"];
    let first = kafka.search(&topic, &query).args(&["--scan-limit", "20"]).summarised().exits(2);
    let rest = kafka.search(&topic, &query).args(&["--cursor", &first.cursor().unwrap()]).records();

    let expected: Vec<_> = all.into_iter().step_by(5).collect();
    assert!(!rest.is_empty());
    assert_eq!([first.records(), rest].concat(), expected);
}

#[test]
fn a_backwards_search_can_be_turned_round_to_read_what_came_since() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3, 2]);
    let summary = kafka.search(&topic, &["--newest", "-n", "2"]).summarised().exits(0).summary();
    kafka.produce(["one", "two"].map(|value| Record::new(&topic, value).on(1)));

    let since = kafka.search(&topic, &["--cursor", summary["newer_cursor"].as_str().unwrap()]);
    assert_eq!(values(&since.records()), ["one", "two"]);
}
