//! Producing, importing and replaying, read back by Confluent's client.

use ksift_sandbox::registry::{Registry, Schema};
use serde_json::{Value, json};

use crate::server::{Reply, Server, assert_says};
use crate::socket::Socket;
use crate::support::{Kafka, Record, T0, by_time, values};

/// The last event of a stream.
#[track_caller]
fn report(server: &Server, path: &str, request: Value) -> Value {
    let mut last = server.stream(path, request).last().unwrap();
    assert_eq!(last["type"], "done", "{last}");
    last["report"].take()
}

fn upload(server: &Server, name: &str, content: &str) -> Reply {
    server.call("POST", &format!("/api/uploads?name={name}"), content.as_bytes()).into()
}

fn add_cluster(server: &Server, name: &str, properties: Value, read_only: bool) {
    let settings = json!({"properties": properties, "read_only": read_only});
    server.post("/api/clusters", json!({"name": name, "settings": settings})).is(201);
}

#[test]
fn a_record_arrives_as_typed_and_only_an_explicit_null_is_a_tombstone() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("typed", 2);
    let server = Server::on(&kafka);
    let request =
        |record: Value| json!({"topic": topic, "records": [record], "timestamp": T0.to_string()});
    for forgetful in [json!({"key": {"text": "k"}}), json!({"value": {}}), json!({"value": null})] {
        server.post("{c}/produce", request(forgetful)).is(400);
    }
    let headers = [json!({"name": "n", "value": {"text": "3", "encoding": {"format": "int16"}}})];
    let record =
        json!({"key": {"text": ""}, "value": {"text": null}, "headers": headers, "partition": 1});
    let last = report(&server, "{c}/produce", request(record))["last"].take();
    assert_eq!(
        last,
        json!({"topic": topic, "partition": 1, "offset": "0", "timestamp": T0, "key_size": 0, "value_size": -1})
    );
    let expected = Record::tombstone(&topic).key("").header("n", Some(&[0, 3])).on(1).at(T0);
    assert_eq!(kafka.read(&topic), [expected]);

    let many = vec![json!({"value": {"text": ""}}); 1001];
    let refusal = server.post("{c}/produce", json!({"topic": topic, "records": many})).is(400);
    assert_eq!(refusal["field"], "records");
}

#[test]
fn a_stopped_send_reports_exactly_what_is_in_the_topic() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("stopped", 1);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    let records = [json!({"value": {"text": "${counter}"}})];
    let request = json!({"topic": topic, "records": records, "copies": 100_000, "delay_ms": 20, "substitute": true});
    socket.begin("produce", 1, request);
    let has_sent =
        |event: &Value| event["progress"]["checking"] == false && event["progress"]["done"] != 0;
    socket.events(1).find(has_sent);
    socket.stop(1);
    let report = socket.until(1, "done")["report"].take();
    let sent = report["acknowledged"].as_u64().unwrap();
    assert_eq!(
        (&report["stop"], &report["unsent_records"]),
        (&json!("cancelled"), &json!([[sent + 1, 100_000]]))
    );
    assert_eq!(values(&kafka.read(&topic)), Vec::from_iter((1..=sent).map(|n| n.to_string())));
}

#[test]
fn originals_keep_their_bytes_and_get_the_schema_id_of_another_registry() {
    let mut kafka = Kafka::shared();
    let (from, to) = (kafka.topic("from", 1), kafka.topic("to", 1));
    let [near, far] = [(&from, 7), (&to, 21)].map(|(topic, id)| {
        let registry = Registry::start().unwrap();
        registry.register_with_id(&format!("{topic}-value"), Schema::avro(r#""long""#), id);
        registry
    });
    kafka.produce([2, 4].map(|long| Record::new(&from, [0, 0, 0, 0, 7, long]).key([0xff, long])));
    let server = Server::with(&["-b", &kafka.bootstrap, "-r", &near.url()]);
    let properties =
        json!({"bootstrap.servers": kafka.bootstrap, "schema.registry.url": far.url()});
    add_cluster(&server, "far", properties, false);

    let place = |offset| json!({"topic": from, "partition": 0, "offset": offset});
    let typed = server.post("{c}/original", json!({"place": place("1"), "query": {}})).ok();
    let encoding = json!({"format": "avro", "subject": format!("{from}-value"), "version": 1});
    assert_eq!(typed["value"], json!({"text": "2", "encoding": encoding}));

    let records =
        [json!({"original": place("1")}), json!({"original": place("0"), "key": {"text": "new"}})];
    let source = json!({"cluster": server.cluster, "query": {}});
    report(
        &server,
        "/api/clusters/far/produce",
        json!({"topic": to, "records": records, "source": source}),
    );
    let read =
        kafka.read(&to).into_iter().map(|record| (record.key.unwrap().0, record.value.unwrap().0));
    assert_eq!(
        Vec::from_iter(read),
        [(vec![0xff, 4], vec![0, 0, 0, 0, 21, 4]), (b"new".to_vec(), vec![0, 0, 0, 0, 21, 2])]
    );
}

#[test]
fn no_route_writes_to_a_read_only_cluster() {
    let mut kafka = Kafka::shared();
    let (topic, orders) = kafka.orders(&[2]);
    let server = Server::on(&kafka);
    add_cluster(&server, "prod", json!({"bootstrap.servers": kafka.bootstrap}), true);
    let file = upload(&server, "a.txt", "one\n").is(201)["id"].take();
    let replay = json!({"query": {"topics": [topic]}, "into": topic, "into_cluster": "prod"});
    for (path, request) in [
        (
            "/api/clusters/prod/produce",
            json!({"topic": topic, "records": [{"value": {"text": "a"}}]}),
        ),
        ("/api/clusters/prod/import", json!({"topic": topic, "file": file})),
        ("{c}/replay", replay),
    ] {
        assert_says(&server.post(path, request).is(403), "read-only");
    }
    assert_eq!(kafka.read(&topic), orders);
}

#[test]
fn a_file_larger_than_any_other_body_is_previewed_sent_and_discarded() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("imported", 1);
    let server = Server::on(&kafka);
    let lines = Vec::from_iter((0..100).map(|n| format!("{n} {}", "x".repeat(100_000))));
    let held = upload(&server, "big.log", &lines.join("\n")).is(201);
    assert_eq!((&held["count"], held["first"].as_array().unwrap().len()), (&json!(100), 20));
    assert_eq!(held["first"][1], json!({"number": 2, "value": lines[1][..300], "headers": 0}));

    let request = json!({"topic": topic, "file": held["id"]});
    let events = Vec::from_iter(server.stream("{c}/import", request.clone()));
    let outcomes =
        Vec::from_iter(events.iter().flat_map(|event| event["outcomes"].as_array()).flatten());
    assert_eq!(outcomes.len(), 100);
    assert_eq!(
        *outcomes[99],
        json!({"number": 100, "fate": "acknowledged", "partition": 0, "offset": "99"})
    );
    assert!(values(&kafka.read(&topic)) == lines);

    server.delete(&format!("/api/uploads/{}", held["id"].as_str().unwrap())).is(204);
    assert_eq!(server.post("{c}/import", request).is(404)["field"], "file");
}

#[test]
fn a_bad_or_oversized_file_is_refused_with_its_cause() {
    let server = Server::with(&[]);
    assert_says(&upload(&server, "a.jsonl", "{\"value\":1}\n{\"value\":").is(400), "line 2");
    assert_eq!(upload(&server, "a.dat", "one").is(400)["field"], "form");

    let status = server.status_on_declaring("/api/uploads", 200_000_000_000);
    assert!(status.contains(" 413 "), "{status}");
}

#[test]
fn a_replay_with_its_dry_runs_cursor_copies_just_what_was_counted() {
    let mut kafka = Kafka::shared();
    let (topic, orders) = kafka.orders(&[3, 2]);
    let copy = kafka.topic("copy", 2);
    let server = Server::on(&kafka);
    let mut request = json!({"query": {"topics": [topic]}, "into": copy, "keep_timestamp": true, "dry_run": true});
    let mut counted = report(&server, "{c}/replay", request.clone());
    assert_eq!(counted["replay"]["topics"], json!({&copy: 5}));
    assert_eq!(kafka.read(&copy), []);

    kafka.produce([Record::new(&topic, "too late")]);
    (request["cursor"], request["dry_run"]) = (counted["replay"]["cursor"].take(), json!(false));
    assert_eq!(report(&server, "{c}/replay", request)["acknowledged"], 5);
    let copies = orders.into_iter().map(|order| Record { topic: copy.clone(), ..order });
    assert_eq!(by_time(kafka.read(&copy)), Vec::from_iter(copies));
}

#[test]
fn a_template_is_overwritten_only_on_request_and_stays_in_its_folder() {
    let server = Server::with(&[]);
    let template = |text| {
        let absent = json!({"text": null, "encoding": {"format": "auto"}});
        let value = json!({"text": text, "encoding": {"format": "avro", "subject": "s"}});
        json!({"key": absent, "value": value, "headers": [{"name": "h", "value": absent}]})
    };
    let save = |name, text, overwrite| {
        server.post(
            "/api/templates",
            json!({"name": name, "template": template(text), "overwrite": overwrite}),
        )
    };
    save("new order", "1", false).is(204);
    save("new order", "2", false).is(409);
    assert_eq!(server.get("/api/templates/new%20order").ok(), template("1"));
    save("new order", "3", true).is(204);
    assert_eq!(server.get("/api/templates/new%20order").ok(), template("3"));
    save("../outside", "1", true).is(400);
    server.get("/api/templates/..%2Fclusters.toml").is(400);
    assert_eq!(server.get("/api/templates").ok(), json!({"names": ["new order"]}));
    server.delete("/api/templates/new%20order").is(204);
    server.get("/api/templates/new%20order").is(404);
}

#[test]
fn the_demo_ranks_subjects_and_takes_its_own_example() {
    let server = Server::demo();
    let subjects = server.get("{c}/ranked-subjects?topic=shipments&part=value").ok();
    assert_eq!(subjects["subjects"][0], json!({"name": "shipments-value", "relation": "topic"}));
    let asked = json!({"topic": "shipments", "part": "value", "encoding": {}});
    let described = server.post("{c}/encoding", asked).ok();
    assert_eq!(described["format"], "protobuf");
    let records = [json!({"value": {"text": described["example"]}})];
    let sent = report(&server, "{c}/produce", json!({"topic": "shipments", "records": records}));
    assert_eq!(sent["acknowledged"], 1);

    let tried = server.post("/api/variables", json!({"text": "${counter} ${counter} ${x}"})).ok();
    assert_eq!(tried["result"], "1 2 ${x}");
    server.post("/api/variables", json!({"text": "${random.int:9:1}"})).is(400);
}
