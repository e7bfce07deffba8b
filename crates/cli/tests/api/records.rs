//! One record, its bytes, and a filter over rows that were loaded.

use serde_json::json;

use crate::server::{Server, assert_says};
use crate::support::{Kafka, Record};

#[test]
fn a_20_mb_value_is_trimmed_in_the_list_and_whole_on_request() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic_with("large", &[&[1]], json!({"max.message.bytes": "30000000"}));
    let large = format!("{}needle", "0123456789".repeat(2_000_000));
    let records = ["small", &large, "small"].map(|value| Record::new(&topic, value));
    kafka.produce_with(records, json!({"message.max.bytes": 30_000_000}));
    let server = Server::on(&kafka);

    let rows = server.rows(json!({"topics": [topic]}));
    assert_eq!((rows.len(), &rows[1]["value"]["trimmed"]), (3, &json!(true)));
    assert_eq!(rows[1]["value"]["text"], large[..500_000]);
    let request =
        json!({"topic": topic, "partition": 0, "offset": "1", "query": {"text": "needle"}});
    let value = server.post("{c}/record", request).ok()["value"].take();
    assert!(value["text"] == large && value["trimmed"].is_null());
    assert_eq!(value["marks"], json!([20_000_000, 20_000_006]));
    let download = server.get(&format!("{{c}}/topics/{topic}/partitions/0/offsets/1/value"));
    assert!(download.body == large.as_bytes());
}

#[test]
fn a_download_is_exact_and_cannot_render_as_a_page() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("bytes", 1);
    let page = b"<html><script>1</script>\xff\x00";
    kafka.produce([Record::new(&topic, page).key(""), Record::tombstone(&topic)]);
    let server = Server::on(&kafka);
    let get = |rest| server.get(&format!("{{c}}/topics/{topic}/partitions/0/offsets/{rest}"));

    let reply = get("0/value");
    assert_eq!(reply.body, page);
    assert_eq!(reply.headers["content-type"], "application/octet-stream");
    assert_eq!(
        reply.headers["content-disposition"],
        format!(r#"attachment; filename="{topic}-0-0-value.bin""#)
    );
    assert_eq!(reply.headers["content-security-policy"], "default-src 'none'; sandbox");
    assert_eq!(get("0/value?start=1&length=4").body, b"html");
    assert_eq!(get("0/value?start=999").body, b"");
    assert_eq!((get("0/key").status, get("1/value").status), (200, 204));
    assert_says(&get("2/value").is(404), "holds offsets 0..1");
    for bad in ["-1/value", "0/headers", "0/value?start=x"] {
        get(bad).is(400);
    }
}

#[test]
fn an_aborted_record_is_labelled_and_a_marker_is_explained() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("aborted", 1);
    kafka.begin("shop");
    kafka.produce_in("shop", [Record::new(&topic, "refunded")]);
    kafka.abort("shop", &topic);
    let server = Server::on(&kafka);
    let record = |offset| {
        let query = json!({"text": "not in it", "value_format": "hex"});
        server.post(
            "{c}/record",
            json!({"topic": topic, "partition": 0, "offset": offset, "query": query}),
        )
    };
    let row = record("0").ok();
    assert_eq!(
        (&row["transaction"], &row["value"]["text"]),
        (&json!("aborted"), &json!("726566756e646564"))
    );
    assert_says(&record("1").is(404), "transaction marker");
}

#[test]
fn find_tests_only_the_rows_given_and_counts_those_that_are_gone() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("find", 1);
    kafka.produce((0..25_000).map(|n| Record::new(&topic, format!(r#"{{"n":{n}}}"#))));
    kafka.call::<()>(json!(["delete_records", topic, 0, 2]));
    let server = Server::on(&kafka);
    let find = |filter, offsets| {
        let rows = [json!({"topic": topic, "partition": 0, "offsets": offsets})];
        server.post("{c}/find", json!({"query": {}, "filter": filter, "rows": rows}))
    };

    let found = find(".value.n % 2 == 0", vec!["24998", "0", "3", "4", "8", "24999"]).ok();
    let matches = found["matches"].as_array().unwrap().iter();
    let offsets: Vec<_> =
        matches.flat_map(|places| places["offsets"].as_array().unwrap()).collect();
    assert_eq!(offsets, ["4", "8", "24998"]);
    assert_eq!(found["untested"], 1);
    assert_says(&found["reason"], "deleted");
    assert_eq!(find(".value.n ==", vec![]).is(400)["field"], "filter");
    assert_eq!(find(".value", vec!["1"; 200_001]).is(400)["field"], "rows");
}
