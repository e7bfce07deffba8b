//! Searches, and the rows that they give.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::server::{Server, assert_says, texts};
use crate::support::{Kafka, Record, T0, reversed, values};

fn topic_of(kafka: &mut Kafka, values: &[&[u8]]) -> String {
    let topic = kafka.topic("values", 1);
    kafka.produce(values.iter().map(|value| Record::new(&topic, value)));
    topic
}

/// What the marks of a part or an excerpt select, as a browser counts.
fn marked(part: &Value) -> Vec<String> {
    let units: Vec<_> = part["text"].as_str().unwrap().encode_utf16().collect();
    let marks: Vec<usize> = serde_json::from_value(part["marks"].clone()).unwrap_or_default();
    marks.chunks(2).map(|ends| String::from_utf16(&units[ends[0]..ends[1]]).unwrap()).collect()
}

#[test]
fn pages_in_either_direction_give_each_record_once() {
    let mut kafka = Kafka::shared();
    let (topic, records) = kafka.orders(&[7, 1, 12]);
    let server = Server::on(&kafka);
    for (order, expected) in [("oldest", records.clone()), ("newest", reversed(&records))] {
        let (mut rows, mut cursor) = (Vec::new(), Value::Null);
        let summary = loop {
            let query = json!({"topics": [topic], "order": order});
            let mut page = server.page(json!({"query": query, "limit": 6, "cursor": cursor}));
            rows.append(&mut page.rows);
            if page.summary["stop"] != "limit" {
                break page.summary;
            }
            cursor = page.summary["cursor"].take();
        };
        assert_eq!(texts(&rows), values(&expected));
        assert_eq!((&summary["stop"], &summary["incomplete"]), (&json!("end"), &json!(false)));
        assert_eq!(summary["progress"]["partitions"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn ranges_and_limits_reach_the_engine() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[4, 4]);
    let server = Server::on(&kafka);
    let window = json!({"topics": [topic], "from": "2026-01-01 09:00:02", "duration": "2s", "zone": "Asia/Tokyo"});
    let page = server.page(json!({"query": window}));
    assert_eq!(texts(&page.rows), ["order 2", "order 3"]);
    assert_eq!(
        (&page.started["from_ms"], &page.started["to_ms"]),
        (&json!(T0 + 2000), &json!(T0 + 4000))
    );

    let by_offset =
        json!({"topic_regex": format!("^{topic}$"), "partitions": "1", "offsets": "0..1"});
    assert_eq!(texts(&server.rows(by_offset)), ["order 1", "order 3"]);
    assert_eq!(
        texts(&server.rows(json!({"topics": [topic], "key": "ORD-5", "text": ""}))),
        ["order 5"]
    );
    let recent = server.page(json!({"query": {"topics": [topic], "recent": true}, "limit": 2}));
    assert_eq!(texts(&recent.rows), ["order 6", "order 7"]);
    let scanned = server.page(json!({"query": {"topics": [topic]}, "scan_limit": 3}));
    assert_eq!((scanned.rows.len(), &scanned.summary["stop"]), (3, &json!("scan_limit")));
}

#[test]
fn rows_keep_digits_nulls_bytes_and_repeated_headers() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("exact", 1);
    let exact = r#"{"id": 9007199254740993, "price":12.50}"#;
    let first =
        Record::new(&topic, exact).key("k").at(T0).header("hop", Some(b"a")).header("hop", None);
    let others = [&b""[..], b"null", b"\xff\x00\x80"].map(|value| Record::new(&topic, value));
    kafka.produce([first, Record::tombstone(&topic)].into_iter().chain(others));
    let rows = Server::on(&kafka).rows(json!({"topics": [topic]}));

    let text = |text| json!({"kind": "text", "text": text, "format": "string", "size": 1});
    let absent = json!({"kind": "null", "text": "", "format": "null", "size": -1});
    let expected = json!({
        "topic": topic, "partition": 0, "offset": "0", "timestamp": T0, "size": exact.len() + 8,
        "key": text("k"), "value": {"kind": "json", "text": exact, "format": "json", "size": exact.len()},
        "headers": [{"name": "hop", "value": text("a")}, {"name": "hop", "value": absent}],
    });
    assert_eq!(rows[0], expected);
    let kinds: Vec<_> = rows[1..].iter().map(|row| &row["value"]["kind"]).collect();
    assert_eq!(kinds, ["null", "text", "json", "bytes"]);
    assert_eq!(texts(&rows[1..]), ["", "", "null", "/wCA"]);
}

#[test]
fn marks_count_utf16_units_and_stay_in_the_parts_searched() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("marks", 1);
    let value = r#"{"a":"😀 Köln","b":"K\u00f6ln","status":"PAID"}"#;
    kafka.produce([Record::new(&topic, value).key("Köln PAID").header("köln", Some(b"x"))]);
    let server = Server::on(&kafka);

    let row = &server.rows(json!({"topics": [topic], "text": "KÖLN", "ignore_case": true, "parts": ["value", "headers"]}))[0];
    assert_eq!(marked(&row["value"]), ["Köln", r"K\u00f6ln"]);
    assert_eq!((&row["key"]["marks"], &row["headers"][0]["marks"]), (&Value::Null, &json!([0, 4])));
    let row = &server.rows(json!({"topics": [topic], "filter": r#".value.status == "PAID""#}))[0];
    assert_eq!((marked(&row["value"]), marked(&row["key"])), (vec!["PAID".to_owned()], vec![]));
}

#[test]
fn a_match_beyond_the_trim_counts_and_comes_with_an_excerpt() {
    let mut kafka = Kafka::shared();
    let long = format!("{}needle{}", "é".repeat(500), "z".repeat(500));
    let topic = topic_of(
        &mut kafka,
        &[long.as_bytes(), b"needle", &[b"\xff".repeat(99), b"needle".into()].concat()],
    );
    let query = json!({"topics": [topic], "regex": "ne+dle", "select": ".value"});
    let rows = Server::on(&kafka).page(json!({"query": query, "trim": 11})).rows;

    let value = &rows[0]["value"];
    assert_eq!(texts(&rows), ["ééééé", "needle", "////////"]);
    assert_eq!((&value["trimmed"], &value["size"]), (&json!(true), &json!(long.len())));
    assert_eq!((marked(value), marked(&value["excerpt"])), (vec![], vec!["needle".to_owned()]));
    assert_eq!((&rows[0]["cells"], &rows[0]["cells_trimmed"]), (&json!(["ééééé"]), &json!(true)));
    assert_eq!(
        (&rows[1]["value"]["trimmed"], &rows[1]["value"]["excerpt"]),
        (&Value::Null, &Value::Null)
    );
    assert_eq!(rows[2]["value"]["trimmed"], true);
}

#[test]
fn projections_give_cells_and_poison_its_reason() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &[br#"{"n":1.50}"#, b"{broken"]);
    let server = Server::on(&kafka);
    let query = json!({"topics": [topic], "value_format": "json", "select": "twice: .value.n * 2, .value.none"});
    let page = server.page(json!({"query": query}));
    assert_eq!(page.started["columns"], json!(["twice", "value.none"]));
    assert_eq!(page.rows[0]["cells"], json!(["3.00", null]));
    assert!(page.rows[1]["value"]["error"].is_string() && page.rows[1]["cells_error"].is_string());
    assert_eq!(page.summary["progress"]["undecodable"], 1);
    assert_eq!(
        server.rows(json!({"topics": [topic], "value_format": "json", "poison": "only"}))[0]["offset"],
        "1"
    );
}

#[test]
fn an_empty_result_says_what_may_explain_it() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &[br#"{"status":"NEW"}"#]);
    let server = Server::on(&kafka);
    let page =
        server.page(json!({"query": {"topics": [topic], "filter": r#".value.staus == "NEW""#}}));
    assert_says(&page.summary["hints"], "did you mean .value.status");

    kafka.begin("open");
    kafka.produce_in("open", [Record::new(&topic, "waiting")]);
    let summary = server.page(json!({"query": {"topics": [topic], "text": "waiting"}})).summary;
    assert_eq!((&summary["incomplete"], &summary["pending_matches"]), (&json!(true), &json!(1)));
    let rows =
        server.rows(json!({"topics": [topic], "text": "waiting", "isolation": "uncommitted"}));
    assert_eq!(rows[0]["transaction"], "pending");
    kafka.abort("open", &topic);
}

#[test]
fn a_page_too_large_for_a_browser_ends_early_and_can_be_continued() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &["x".repeat(400_000).as_bytes(); 40]);
    let server = Server::on(&kafka);
    let columns: Vec<_> = (0..20).map(|n| format!("c{n}: .value")).collect();
    let query = json!({"topics": [topic], "select": columns.join(", ")});
    let response =
        server.call("POST", "{c}/search", json!({"query": query}).to_string().as_bytes());
    let last = BufReader::new(response.into_body().into_reader()).lines().last().unwrap().unwrap();

    let summary = serde_json::from_str::<Value>(&last).unwrap()["summary"].take();
    assert_eq!(summary["stop"], "size_limit");
    let rest = server.page(json!({"query": query, "cursor": summary["cursor"], "trim": 1}));
    assert_eq!(summary["progress"]["matched"], 40 - rest.rows.len());
}

#[test]
fn a_bad_request_names_its_field() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("orders", 1);
    let server = Server::on(&kafka);
    let in_query = [
        ("partitions", json!("3-1"), 400),
        ("partitions", json!("7"), 404),
        ("from", json!("1767225600"), 400),
        ("from", json!("committed"), 400),
        ("zone", json!("Mars/Olympus"), 400),
        ("offsets", json!("5..3"), 400),
        ("regex", json!("(a"), 400),
        ("filter", json!(".value.a = 1"), 400),
        ("select", json!(".value.a,"), 400),
        ("key_format", json!("plugin:none"), 400),
        ("partitioner", json!("crc32"), 400),
        ("group", json!("as well"), 400),
        ("topics", json!([]), 400),
        ("topics", json!([format!("{topic}s")]), 404),
    ];
    for (field, value, status) in in_query {
        let mut query = json!({"topics": [topic]});
        query[field] = value;
        assert_eq!(server.post("{c}/search", json!({"query": query})).is(status)["field"], field);
    }
    let beside_it = [
        ("limit", json!(200_001)),
        ("limit", json!(0)),
        ("trim", json!(1 << 30)),
        ("timeout", json!("soon")),
        ("cursor", json!("k1abc")),
        ("display", json!({"rows": 1, "rows_per_second": 1})),
    ];
    for (field, value) in beside_it {
        let request = json!({"query": {"topics": [topic]}, field: value});
        assert_eq!(server.post("{c}/search", request).is(400)["field"], field);
    }
}
