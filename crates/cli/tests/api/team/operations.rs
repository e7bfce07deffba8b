//! The queue, the audit log, replicas and an orderly end.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Site, eventually};
use crate::server::{Reply, assert_says, texts};
use crate::socket::Socket;
use crate::support::{Kafka, Record, values};

/// It holds its worker until it is stopped.
fn slow_send(topic: &str) -> Value {
    json!({"topic": topic, "records": [{"value": {"text": "v"}}], "copies": 1000, "delay_ms": 60_000})
}

#[test]
fn work_is_queued_or_rejected_without_holding_up_another_users_first_page() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("open", 1);
    let site = Site::new(&kafka.bootstrap);
    let team = site.start(&[
        ("SAMPLER_N_WORKERS", "1"),
        ("KSIFT_MAX_WAITING", "1"),
        ("KSIFT_MAX_TAILS", "4"),
    ]);
    let (mut socket, reader) = (Socket::open(&team.user("writer")), team.user("reader"));
    let (search, tail) = (
        json!({"query": {"topics": [topic]}}),
        json!({"query": {"topics": [topic]}, "tail": true}),
    );
    (1..=3).for_each(|id| socket.begin("produce", id, slow_send(&topic)));
    (4..=5).for_each(|id| socket.start(id, tail.clone()));
    assert_eq!(socket.until(2, "queued")["position"], 1);
    assert_eq!(socket.until(3, "error")["error"]["code"], "rejected");
    assert_says(&socket.until(5, "error"), "as many tails as one user may");
    team.user("admin").post("{c}/produce", slow_send(&topic)).is(429);

    assert_eq!(reader.page(search).summary["stop"], "end");
    reader.events(tail).find(|event| event["type"] == "live").unwrap();
    assert_says(&reader.get("/metrics").ok(), r#"ksift_waiting{queue=\"jobs\"} 1"#);
    socket.stop(1);
    socket.events(1).find(|event| event["type"] == "done" || event["type"] == "error");
    socket.until(2, "progress");
}

#[test]
fn a_search_that_times_out_goes_on_at_another_replica() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("open", 1);
    let records =
        Vec::from_iter((0..300).map(|number| Record::new(&topic, format!("{number:0200}"))));
    kafka.produce_with(records.clone(), json!({"batch.num.messages": 5}));
    let site = Site::new(&kafka.bootstrap);
    // The topic takes a minute at this rate.
    let slow =
        site.start(&[("SAMPLER_TIMEOUT_MS", "1500"), ("KSIFT_MAX_BYTES_PER_SECOND", "1000")]);
    let first = slow
        .user("reader")
        .page(json!({"query": {"topics": [topic]}, "limit": 1000, "timeout": "1h"}));
    assert_eq!(first.summary["stop"], "timeout");

    let other = site.start(&[("SAMPLER_TIMEOUT_MS", "180000"), ("KSIFT_MEMORY_MB", "1")]);
    let (reader, cursor) = (other.user("reader"), first.summary["cursor"].as_str().unwrap());
    let rest = reader.page(json!({"query": {}, "cursor": cursor, "limit": 1000}));
    assert_eq!([texts(&first.rows), texts(&rest.rows)].concat(), values(&records));

    let tampered = format!("{}A{}", &cursor[..20], &cursor[20..]);
    let refused = [
        (json!({"query": {}, "cursor": tampered}), 400),
        (json!({"query": {"topics": [topic]}, "limit": 200_001}), 400),
        (json!({"query": {"topics": [topic], "filter": ".key or ".repeat(100_000) + ".key"}}), 400),
        (json!([{"topics": [topic]}]), 400),
    ];
    for (request, status) in refused {
        reader.post("{c}/search", request).is(status);
    }
}

#[test]
fn the_audit_log_and_its_topic_say_who_did_what_but_hold_no_values() {
    let mut kafka = Kafka::shared();
    let [topic, copy] = ["open", "audit"].map(|name| kafka.topic(name, 1));
    let site = Site::new(&kafka.bootstrap);
    let team = site.start(&[("KSIFT_AUDIT_TOPIC", &copy)]);
    let writer = team.user("writer");
    let records = [json!({"key": {"text": "s3cret"}, "value": {"text": "s3cret"}})];
    writer.stream("{c}/produce", json!({"topic": topic, "records": records})).count();
    writer.rows(json!({"topic_regex": kafka.name(""), "text": "s3cret"}));
    writer.post("{c}/search", json!({"query": {"topics": [topic], "filter": "s3cret("}})).is(400);
    let file = writer.post("{c}/export", json!({"query": {"topics": [topic]}, "form": "raw"}));
    writer.get(&format!("{{c}}/topics/{topic}/partitions/0/offsets/0/key")).ok();
    writer.post("{c}/search", json!({"query": {"topics": [copy], "key": "s3cret"}})).is(403);

    let expected = [
        json!({"action": "produce", "outcome": "done", "topics": [topic], "acknowledged": 1}),
        json!({"action": "search", "outcome": "done", "topics": [topic], "conditions": ["text"], "matched": 1}),
        json!({"action": "search", "outcome": "failed", "reason": "bad_request"}),
        json!({"action": "export", "outcome": "done", "form": "raw", "bytes": file.body.len()}),
        json!({"action": "download", "outcome": "done", "offset": "0", "part": "key"}),
        json!({"action": "search", "outcome": "denied", "topics": [copy]}),
    ];
    for line in expected.map(|wanted| team.audited(wanted)) {
        assert_eq!(
            [&line["user"], &line["cluster"], &line["address"]],
            ["writer", "main", "127.0.0.1"]
        );
        line["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    }
    let audit = team.text("audit");
    let copied = kafka.read_when(&copy, |all| all.len() == audit.lines().count());
    assert!(audit.lines().all(|line| values(&copied).contains(&line)));
    let written = audit + &team.text("log");
    assert!(!written.contains("s3cret") && !written.contains(&writer.token), "{written}");
}

#[test]
fn an_upload_is_refused_above_the_operators_limit() {
    let site = Site::without_broker();
    let team = site.start(&[("KSIFT_MAX_UPLOAD_MB", "1")]);
    let writer = team.user("writer");
    let headers =
        [("authorization", &*format!("Bearer {}", writer.token)), ("expect", "100-continue")];
    let refusal = Reply::from(writer.send("POST", "/api/uploads", &headers, &vec![b' '; 2 << 20]));
    assert_says(&refusal.is(413), "at most 1 MiB");
}

#[test]
fn a_shutdown_ends_a_tail_with_its_cursor() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("open", 1);
    let site = Site::new(&kafka.bootstrap);
    let mut team = site.start(&[]);
    let mut events =
        team.user("reader").events(json!({"query": {"topics": [topic]}, "tail": true}));
    events.find(|event| event["type"] == "live").unwrap();
    kill_process(Pid::from_child(&team.child), Signal::TERM).unwrap();
    let last = events.find(|event| event["type"] == "done").unwrap();
    assert!(eventually(|| team.child.try_wait().unwrap()).success());
    team.audited(json!({"action": "tail", "outcome": "done"}));

    kafka.produce([Record::new(&topic, "meanwhile")]);
    let next = site.start(&[]);
    let rest = json!({"query": {}, "tail": true, "cursor": last["summary"]["cursor"], "limit": 1});
    assert_eq!(texts(&next.user("reader").page(rest).rows), ["meanwhile"]);
}
