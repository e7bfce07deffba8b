//! Topics, groups, formats and schemas.

use serde_json::json;

use crate::server::{Server, assert_says};
use crate::support::Kafka;

#[test]
fn topics_are_listed_by_name_and_described_on_request() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[3, 1]);
    let server = Server::on(&kafka);
    let list = server.get("{c}/topics").ok();
    let list = list["topics"].as_array().unwrap();
    assert!(list.contains(&json!({"name": topic, "partitions": 2, "internal": false})));
    assert!(list.is_sorted_by_key(|topic| topic["name"].as_str()));

    let details =
        server.post("{c}/topic-details", json!({"names": [kafka.name("gone"), topic]})).ok();
    let partition = |index, end| json!({"partition": index, "leader": 1, "replicas": 1, "start": "0", "stable": end, "end": end});
    let partitions = [partition(0, "3"), partition(1, "1")];
    let expected = json!({"name": topic, "internal": false, "compacted": false, "offsets": 4, "partitions": partitions});
    assert_eq!(details, json!({"topics": [expected]}));
    assert_eq!(server.post("{c}/topic-details", json!({"names": []})).ok(), json!({"topics": []}));
    assert_eq!(
        server.post("{c}/topic-details", json!({"names": vec![&topic; 201]})).is(400)["field"],
        "names"
    );
}

#[test]
fn a_group_is_listed_and_gives_its_lag_and_its_backlog() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[5]);
    let group = kafka.name("a/b c");
    kafka.call::<()>(json!(["commit", group, topic, [2]]));
    let server = Server::on(&kafka);
    assert_says(&server.get("{c}/groups").ok()["groups"], &group);

    let detail = server.get(&format!("{{c}}/groups/{}", kafka.name("a%2Fb%20c"))).ok();
    let partition = json!({"topic": topic, "partition": 0, "committed": "2", "end": "5", "lag": 3});
    assert_eq!((&detail["lag"], &detail["partitions"]), (&json!(3), &json!([partition])));
    assert_eq!(server.rows(json!({"group": group, "from": "committed"})).len(), 3);
    server.get(&format!("{{c}}/groups/{}", kafka.name("none"))).is(404);
}

#[test]
fn a_rows_schema_id_leads_to_the_schemas_text() {
    let server = Server::demo();
    assert_says(&server.get("{c}/subjects").ok(), "invoices-value");
    for (topic, format, kind) in
        [("invoices", "avro", "Avro"), ("shipments", "protobuf", "Protobuf")]
    {
        let value = server.rows(json!({"topics": [topic]}))[0]["value"].take();
        assert_eq!((&value["kind"], &value["format"]), (&json!("json"), &json!(format)));
        let id = value["schema_id"].as_str().unwrap();
        let schema = server.get(&format!("{{c}}/schemas/{id}?topic={topic}&part=value")).ok();
        assert_eq!(schema["kind"], kind);
        assert_says(&schema["text"], if format == "avro" { "fields" } else { "message" });
    }
    server.get("{c}/schemas/999?topic=invoices").is(404);
    assert_eq!(server.get("{c}/schemas/x?topic=invoices").is(400)["field"], "id");
}

#[test]
fn without_a_registry_there_are_formats_but_no_schemas() {
    let server = Server::with(&["-b", &ksift_testkit::shared_bootstrap()]);
    assert_eq!(server.get("{c}/formats").ok()["formats"][0], "auto");
    assert_eq!(server.get("{c}/subjects").ok(), json!({"subjects": []}));
    assert_says(&server.get("{c}/schemas/1?topic=t").is(404), "no Schema Registry");
}
