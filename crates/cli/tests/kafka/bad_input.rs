//! A mistake gets one message that names its cause, no data, and exit status 2.

use std::net::TcpListener;

use crate::support::{Kafka, Ksift, Outcome};

#[track_caller]
fn refused(command: Ksift) -> Outcome {
    let outcome = command.run().exits(2);
    assert_eq!(outcome.text(), "");
    outcome
}

#[test]
fn a_broker_that_refuses_connections_is_named() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    for command in [&["search", "orders"][..], &["tail", "orders"], &["topics"], &["groups"]] {
        refused(Ksift::new(command).args(&["-b", &address])).says(&address).says("refused");
    }
}

#[test]
fn a_broker_that_never_answers_is_named() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    refused(Ksift::new(&["search", "orders", "-b", &address])).says(&address);
}

#[test]
fn a_mistyped_topic_is_not_found_and_near_names_are_offered() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[1]);
    let typo = kafka.name("ordres");
    refused(kafka.search(&typo, &[])).says("not found").says(&typo).says(&topic);
    // One good topic does not excuse a bad one.
    refused(kafka.search(&topic, &[&typo])).says(&typo);
}

#[test]
fn a_pattern_or_group_that_selects_no_topic_is_an_error_and_not_an_empty_result() {
    let kafka = Kafka::shared();
    let nothing = kafka.name("nothing");
    refused(kafka.ksift(&["search", "--topic-regex", &nothing])).says(&nothing);
    refused(kafka.ksift(&["search", "--group", &nothing])).says(&nothing);
}

#[test]
fn a_bad_argument_is_named() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[2, 2]);
    for (arguments, cause) in [
        (&["-p", "1,7"][..], "partition 7"),
        (&["-p", "one"], "one"),
        (&["-p", "0-2000000000"], "partition"),
        (&["-e", "order (1"], "regex"),
        (&["--from", "2026-02-30"], "2026-02-30"),
        (&["--from", "last tuesday"], "last tuesday"),
        (&["--from", "1767225600"], "seconds"),
        (&["--from", "2026-01-02", "--to", "2026-01-01"], "after it ends"),
        (&["--from", "2026-01-01", "--tz", "Mars/Olympus"], "Mars/Olympus"),
        (&["--from", "committed"], "group"),
        (&["--offset", "9..3"], "9..3"),
    ] {
        refused(kafka.search(&topic, arguments)).says(cause);
    }
}

#[test]
fn a_damaged_cursor_is_refused() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[5, 5]);
    let cursor = kafka.search(&topic, &["-n", "3"]).summarised().cursor().unwrap();
    let with_typo = |at: usize| {
        let other = if &cursor[at..=at] == "A" { "B" } else { "A" };
        format!("{}{other}{}", &cursor[..at], &cursor[at + 1..])
    };
    let typos = (1..cursor.len() - 1).step_by(7).map(with_typo);
    for damaged in typos.chain([cursor[..cursor.len() / 2].to_owned(), "not a cursor".to_owned()]) {
        refused(kafka.search(&topic, &["--cursor", &damaged])).says("cursor");
    }
}
