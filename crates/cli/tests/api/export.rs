//! Downloads of matches and of given rows.

use std::io::Read;

use serde_json::{Value, json};

use crate::server::{Reply, Server, assert_says};
use crate::socket::Socket;
use crate::support::{Kafka, Record, values};

fn records(reply: Reply) -> Vec<Record> {
    assert_eq!(reply.status, 200, "{}", reply.json());
    str::from_utf8(&reply.body).unwrap().lines().map(Record::from_jsonl).collect()
}

#[test]
fn every_match_is_exported_with_no_page_limit_as_a_file_that_cannot_render() {
    let mut kafka = Kafka::shared();
    let (topic, orders) = kafka.orders(&[150, 60]);
    let server = Server::on(&kafka);
    let reply = server.post("{c}/export", json!({"query": {"topics": [topic]}, "form": "jsonl"}));
    let name = reply.headers["content-disposition"].to_str().unwrap();
    assert!(name.starts_with(&format!(r#"attachment; filename="{topic}-"#)), "{name}");
    assert_eq!(reply.headers["content-security-policy"], "default-src 'none'; sandbox");
    assert_eq!(records(reply), orders);

    let unknown = json!({"query": {"topics": [kafka.name("none")]}, "form": "csv"});
    assert_eq!(server.post("{c}/export", unknown).is(404)["field"], "topics");
    assert_eq!(
        server.post("{c}/export", json!({"query": {}, "form": "xls"})).is(400)["field"],
        "form"
    );
}

#[test]
fn given_rows_come_in_the_given_order_or_not_at_all() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3, 3]);
    let server = Server::on(&kafka);
    let export = |first: Value, order: Value| {
        let partitions = [(0, first), (1, json!(["1"]))].map(
            |(partition, offsets)| json!({"topic": topic, "partition": partition, "offsets": offsets}),
        );
        let rows = json!({"partitions": partitions, "order": order});
        server.post("{c}/export", json!({"query": {}, "form": "jsonl", "rows": rows}))
    };
    let rows = records(export(json!(["2", "0"]), json!([0, 1, 0])));
    assert_eq!(values(&rows), ["order 4", "order 3", "order 0"]);
    for order in [json!([0, 1]), json!([0, 1, 0, 0]), json!([0, 2, 0])] {
        assert_eq!(export(json!(["2", "0"]), order).is(400)["field"], "order");
    }
    assert_says(&export(json!(["9"]), json!([0, 1])).is(502), "offset 9");
}

/// More than the sockets between the server and its client hold.
fn large_topic(kafka: &mut Kafka) -> Value {
    let topic = kafka.topic("large", 1);
    let record = Record::new(&topic, "x".repeat(500_000));
    kafka.produce_with(vec![record; 120], json!({"compression.type": "zstd"}));
    json!({"query": {"topics": [topic]}, "form": "raw"})
}

#[test]
fn a_ticket_serves_once_and_a_stopped_export_is_broken_off() {
    let mut kafka = Kafka::shared();
    let request = large_topic(&mut kafka);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    let mut ready = |id, request| {
        socket.begin("export", id, request);
        format!("/api/downloads/{}", socket.until(id, "ready")["ticket"].as_str().unwrap())
    };
    let mut short = request.clone();
    short["limit"] = json!(2);
    let (whole, stopped, unused) = (ready(1, short), ready(2, request.clone()), ready(3, request));
    let fetch = |path: &str| server.send("GET", path, &[], b"");

    assert_eq!(server.send("GET", &whole, &[("host", "site.example")], b"").status(), 403);
    assert_eq!(Reply::from(fetch(&whole)).body.len(), 1_000_002);
    let done = socket.until(1, "done");
    assert_eq!((&done["records"], &done["bytes"]), (&json!(2), &json!(1_000_002)));
    assert_eq!(fetch(&whole).status(), 401);

    let mut body = fetch(&stopped).into_body().into_reader();
    for id in [2, 3] {
        socket.stop(id);
        assert_eq!(socket.until(id, "error")["error"]["code"], "cancelled");
    }
    assert!(body.read_to_end(&mut Vec::new()).is_err());
    assert_eq!(fetch(&unused).status(), 401);
}
