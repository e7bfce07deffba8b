//! Help while a query is typed, and the same query as a command.

use serde_json::{Value, json};

use crate::server::{Server, assert_says, ksift};
use crate::support::{Kafka, Record};

#[test]
fn every_bad_field_is_found_with_no_cluster_at_all() {
    let server = Server::with(&[]);
    let check = |query| server.post("/api/query-check", json!({"query": query})).ok();
    let sound = json!({"from": "earliest", "to": "15m", "select": ".key, n: .offset", "key_format": "plugin:ours"});
    assert_eq!(check(sound), json!({"errors": [], "columns": ["key", "n"]}));

    let bad = json!({
        "filter": r#".key == "😀" && .offset > 1"#, "from": "yesterday", "late": "x", "regex": "[a",
        "select": "nonsense", "topic_regex": "(", "value_format": "xml",
    });
    let mut errors = check(bad.clone())["errors"].as_array().unwrap().clone();
    errors.sort_by_key(|error| error["field"].to_string());
    let fields: Vec<_> = errors.iter().map(|error| error["field"].as_str().unwrap()).collect();
    assert!(fields.iter().all(|field| bad[field].is_string()) && fields.len() == 7, "{fields:?}");
    assert_eq!(errors[0]["span"], json!([13, 15]));
    assert_says(&errors[0]["suggestion"], "`and`");
}

#[test]
fn every_field_on_offer_is_a_path_that_a_filter_finds() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("shapes", 1);
    let values = [r#"{"items":[{"sku":"a"},{"sku":"b"}],"odd name":1}"#, r#"{"odd name":"x"}"#];
    kafka.produce(
        values.map(|value| Record::new(&topic, value).key("k").header("trace-id", Some(b"7"))),
    );
    let server = Server::on(&kafka);
    let list = server
        .post("{c}/fields", json!({"query": {"topics": [topic], "filter": ".unfinished ("}}))
        .ok();
    assert_eq!(list["sampled"], 2);

    let fields = list["fields"].as_array().unwrap();
    let sku =
        json!({"path": ".value.items[].sku", "types": ["string"], "count": 1, "example": r#""a""#});
    let odd = json!({"path": r#".value."odd name""#, "types": ["number", "string"], "count": 2, "example": r#""x""#});
    assert!(fields.contains(&sku) && fields.contains(&odd), "{list}");
    assert_says(&list, ".header.trace-id");
    for field in fields {
        let filter = format!("{} != null", field["path"].as_str().unwrap());
        assert!(!server.rows(json!({"topics": [topic], "filter": filter})).is_empty(), "{filter}");
    }
}

#[test]
fn the_words_of_kjq_are_those_that_it_takes() {
    let server = Server::with(&[]);
    let language = server.get("/api/language").ok();
    assert_says(&language["functions"], "startswith");
    let fields: Vec<_> =
        language["fields"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    assert!(fields.contains(&".timestamp"));
    let check =
        server.post("/api/query-check", json!({"query": {"select": fields.join(", ")}})).ok();
    assert_eq!(check["errors"], json!([]));
}

#[test]
fn the_copied_command_prints_the_same_records() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[4, 4, 4]);
    kafka.produce([Record::new(&topic, r#"-it's "$(odd)" `x`"#)]);
    let server = Server::on(&kafka);
    let queries = [
        json!({"topics": [topic], "text": r#"-it's "$(odd)" `x`"#, "parts": ["value"]}),
        json!({"topics": [topic], "regex": r"ORDER \d$", "ignore_case": true, "order": "newest", "partitions": "0,2"}),
        json!({"topic_regex": topic, "filter": ".offset > 1", "select": ".key", "offsets": "..2", "poison": "drop"}),
        json!({"topics": [topic], "from": "2026-01-01 01:00:03", "duration": "2s", "late": "0", "zone": "Europe/Berlin"}),
        json!({"topics": [topic], "key": "ORD-5", "to": "now", "isolation": "uncommitted", "key_format": "string"}),
        json!({"topics": [topic], "recent": true, "value_format": "hex", "header_format": "base64"}),
    ];
    for query in queries {
        let request = json!({"query": query, "limit": 3, "scan_limit": 100, "timeout": "5m"});
        let command = server.post("{c}/command", request.clone()).ok()["command"].take();
        let words = shlex::split(command.as_str().unwrap()).unwrap();
        let output = ksift(&[]).args(&words[1..]).output().unwrap();
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));

        let place =
            |row: &Value| format!("{}/{}", row["partition"], row["offset"]).replace('"', "");
        let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let printed: Vec<_> = lines.map(|line| place(&line.unwrap())).collect();
        assert_eq!(
            printed,
            Vec::from_iter(server.page(request).rows.iter().map(place)),
            "{command}"
        );
    }
}
