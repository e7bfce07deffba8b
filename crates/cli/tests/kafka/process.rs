//! What a shell sees: exit statuses, pipes, signals and the terminal.

use crate::support::{Kafka, Ksift, Record};

#[test]
fn the_exit_status_tells_a_match_from_none() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[6, 6]);
    let count = |text| kafka.search(&topic, &["--count", "--text", text]).run();
    assert_eq!(count("order 1").exits(0).text(), "3\n");
    assert_eq!(count("refund").exits(1).text(), "0\n");

    let empty = kafka.topic("empty", 2);
    assert_eq!(kafka.search(&empty, &[]).run().exits(1).text(), "");
}

#[test]
fn the_summary_accounts_for_every_partition() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[7, 5]);
    let summary = kafka.search(&topic, &["--text", "order 1"]).summarised().exits(0).summary();
    assert_eq!([&summary["matched"], &summary["scanned"]], [3, 12]);
    let partitions = summary["partitions"].as_array().unwrap();
    let figures = |name| partitions.iter().map(|p| p[name].as_i64().unwrap()).collect::<Vec<_>>();
    assert_eq!(figures("scanned"), [7, 5]);
    assert_eq!(figures("matched"), [2, 1]);
    assert_eq!(figures("remaining"), [0, 0]);
}

#[test]
fn raw_output_is_each_value_and_the_broker_can_come_from_the_environment() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[2, 1]);
    let search =
        Ksift::new(&["search", &topic, "-o", "raw"]).env("KSIFT_BOOTSTRAP", &kafka.bootstrap);
    assert_eq!(search.run().exits(0).text(), "order 0\norder 1\norder 2\n");
}

/// Far more than a pipe holds, so that a search cannot end until its output is read.
fn bulky_topic(kafka: &mut Kafka) -> String {
    let topic = kafka.topic("bulky", 2);
    kafka.produce(
        (0..3000).map(|n| Record::new(&topic, format!("{n} {}", ".".repeat(2000))).on(n % 2)),
    );
    topic
}

#[test]
fn a_closed_pipe_ends_a_search_quietly() {
    let mut kafka = Kafka::shared();
    let topic = bulky_topic(&mut kafka);
    let mut search = kafka.search(&topic, &[]).spawn();
    search.take(1);
    assert_eq!(search.close_pipe().exits(0).stderr, "");
}

#[test]
fn ctrl_c_prints_a_cursor_that_continues_with_no_gap_or_repeat() {
    let mut kafka = Kafka::shared();
    let topic = bulky_topic(&mut kafka);
    let slow = ["--max-bytes-per-second", "200000", "--summary", "json"];
    let mut search = kafka.search(&topic, &slow).spawn();
    let first = search.take(1);
    let stopped = search.interrupt().exits(130);

    let rest = kafka.search(&topic, &["--cursor", &stopped.cursor().unwrap()]).records();
    assert_eq!([first, stopped.records(), rest].concat(), kafka.search(&topic, &[]).records());
}

#[test]
fn a_search_that_times_out_is_incomplete() {
    let mut kafka = Kafka::shared();
    let topic = bulky_topic(&mut kafka);
    let too_slow = ["--text", "absent", "--max-bytes-per-second", "10000", "--timeout", "2s"];
    kafka.search(&topic, &too_slow).run().exits(2).says("time");
}

#[test]
fn record_content_never_reaches_a_table_as_control_sequences() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("controls", 1);
    let controls = "red\x1b[31m\x1b]0;title\x07\r\x08\x7f\u{9b}2J\u{202e}\nend";
    kafka.produce([
        Record::new(&topic, controls).key(controls).header(controls, Some(controls.as_bytes())),
        Record::new(&topic, serde_json::json!({"text": controls}).to_string()),
        Record::new(&topic, format!("{{\"broken\": \"{controls}")),
    ]);
    for command in [
        &["search", &topic][..],
        &["search", &topic, "--text", "red"],
        &["get", &topic, "-p", "0", "--offset", "0"],
    ] {
        let table = kafka.ksift(command).args(&["-o", "table"]).run().exits(0);
        let shown = format!("{}{}", table.text(), table.stderr);
        assert!(shown.contains("red"), "{shown:?}");
        assert!(
            !shown.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{shown:?}"
        );
        assert!(!shown.contains("\nend"), "{shown:?}");
    }
}
