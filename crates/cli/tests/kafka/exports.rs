//! The forms of output, as Python's own parsers read them, and files that are whole or say that they are not.

use std::fs;
use std::path::{Path, PathBuf};

use ksift_testkit::tools;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, tempdir};

use crate::support::{Kafka, Ksift, Record, T0, client_source};

/// Texts that break careless CSV, or that a spreadsheet would run.
pub const AWKWARD: [&str; 12] = [
    "a,b",
    "say \"hi\"",
    "two\nlines\r\n",
    "# not a comment",
    "zero\0byte",
    " padded ",
    "Köln;Bonn",
    "=SUM(A1)",
    "'=quoted",
    "-12.50",
    "-rf",
    "null",
];

/// What Python's `parser` makes of the output.
fn parsed(parser: &str, export: Ksift) -> Vec<Value> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, export.run().exits(0).stdout).unwrap();
    let mut python = tools::python().unwrap();
    python.arg(client_source("parse.py")).arg(parser).arg(file.path());
    serde_json::from_str(&tools::run(&mut python).unwrap()).unwrap()
}

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

fn topic_of(kafka: &mut Kafka, values: &[&str]) -> String {
    let topic = kafka.topic("export", 1);
    kafka.produce(values.iter().map(|value| Record::new(&topic, value).at(T0)));
    topic
}

#[test]
fn standard_parsers_read_awkward_text_back_whole() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &AWKWARD);
    let export = |form| kafka.search(&topic, &["--value-format", "string", "-o", form]);
    for form in ["json", "json-escaped"] {
        assert_eq!(column(&parsed("json", export(form)), "value"), json!(AWKWARD), "{form}");
    }
    let guarded = AWKWARD.map(|text| match text {
        "=SUM(A1)" | "'=quoted" | "-rf" => format!("'{text}"),
        _ => text.to_owned(),
    });
    for form in ["csv", "csv-flat"] {
        assert_eq!(column(&parsed("csv", export(form)), "value"), json!(guarded), "{form}");
    }
}

#[test]
fn null_empty_binary_and_long_numbers_stay_apart_in_every_form() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("states", 1);
    let values: [&[u8]; 4] = [b"", b"null", b"\xff\x00\x80", br#"{"id": 9007199254740993}"#];
    kafka.produce(
        [Record::tombstone(&topic)].into_iter().chain(values.map(|v| Record::new(&topic, v))),
    );
    let export = |parser, form| parsed(parser, kafka.search(&topic, &["-o", form]));
    let formats = json!(["null", "string", "json", "base64", "json"]);
    let sent = r#"{"id": 9007199254740993}"#;
    for (parser, form, values) in [
        ("json", "json", json!([null, "", null, "/wCA", {"id": "9007199254740993"}])),
        ("json", "json-escaped", json!([null, "", "null", "/wCA", sent])),
        ("csv", "csv", json!(["", "", "null", "/wCA", sent])),
        ("csv", "csv-flat", json!(["", "", "", "/wCA", ""])),
    ] {
        let rows = export(parser, form);
        assert_eq!(
            [column(&rows, "value"), column(&rows, "value_format")],
            [values, formats.clone()]
        );
    }
    assert_eq!(export("csv", "csv-flat")[4]["value.id"], "9007199254740993");
    let edn = kafka.search(&topic, &["-o", "edn"]).run().exits(0);
    for part in [r#":value nil, :value_format "null""#, ":value {:id 9007199254740993}"] {
        assert!(edn.text().contains(part), "{}", edn.text());
    }
}

#[test]
fn flat_csv_has_a_column_for_a_field_that_only_the_last_record_has() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("flat", 1);
    let usual = |n| Record::new(&topic, format!(r#"{{"id":{n},"invoice":{{"amount":-1.50}}}}"#));
    let last = r#"{"invoice":{"lines":[{"sku":"A"},7],"amount":2},"a.b":1,"a":{"b":[]},"id":null}"#;
    let last = Record::new(&topic, last).header("hop", Some(b"a")).header("hop", Some(b"\xff"));
    kafka.produce((0..5000).map(usual).chain([last]));
    let export = || kafka.search(&topic, &["-o", "csv-flat"]);
    let values = r#"value.id,value.invoice.amount,value.invoice.lines.0.sku,value.invoice.lines.1,"value.""a.b""",value.a.b"#;
    let headers = "headers.hop,headers.hop.2,headers.hop.2.format";
    assert_eq!(
        export().run().text().lines().next().unwrap(),
        format!("topic,partition,offset,timestamp,key,key_format,{values},value_format,{headers}")
    );
    let rows = parsed("csv", export());
    let cells = |row: &Value| {
        let names = ["id", "invoice.amount", "invoice.lines.0.sku", "\"a.b\"", "a.b"];
        json!(names.map(|name| &row[format!("value.{name}")]))
    };
    assert_eq!(rows.len(), 5001);
    assert_eq!(cells(&rows[4999]), json!(["4999", "-1.50", "", "", ""]));
    assert_eq!(cells(&rows[5000]), json!(["", "2", "A", "1", "[]"]));
    assert_eq!(rows[5000]["headers.hop.2"], "/w==");

    // What is read ahead of a limit adds no column.
    assert!(!export().args(&["-n", "4999"]).run().exits(0).text().contains("lines"));
}

#[test]
fn flat_csv_refuses_more_columns_than_it_can_hold() {
    let mut kafka = Kafka::shared();
    let wide = [json!(vec![0; 40_000]), json!({"n".repeat(10_000): vec![0; 1000]})];
    let topic = topic_of(&mut kafka, &[&wide[0].to_string(), &wide[1].to_string()]);
    for offsets in ["..0", "1.."] {
        let export = kafka.search(&topic, &["-o", "csv-flat", "--offset", offsets]);
        assert_eq!(export.run().exits(2).says("too many").text(), "");
    }
}

#[test]
fn selected_columns_take_the_place_of_key_value_and_headers() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &[r#"{"price":1.25,"who":{"id":"=x"}}"#]);
    let export = |form| {
        kafka.search(&topic, &["-o", form, "--select", "offset: .value.price * 2, .value.who"])
    };
    let csv = &parsed("csv", export("csv"))[0];
    let cells = [&csv["offset"], &csv["selected.offset"], &csv["value.who"]];
    assert_eq!(cells, ["0", "2.50", r#"{"id":"=x"}"#]);
    assert_eq!(parsed("csv", export("csv-flat"))[0]["value.who.id"], "'=x");
    let selected = json!({"offset": "2.50", "value.who": {"id": "=x"}});
    assert_eq!(parsed("json", export("json"))[0]["selected"], selected);
    for form in ["raw", "archive"] {
        export(form).run().exits(2).says("nothing can be selected");
    }
}

#[test]
fn a_key_that_would_not_encode_alike_brings_its_bytes() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("keys", 1);
    let keys: [&[u8]; 5] =
        [b"plain", br#"{"id":1}"#, br#"{"id": 1}"#, b"\x81\xa2id\x01", b"\x81\xa2id\xcc\x01"];
    kafka.produce(keys.map(|key| Record::new(&topic, "v").key(key)));
    let rows = kafka.search(&topic, &[]).run().exits(0).json_lines();
    assert_eq!(column(&rows, "key_base64"), json!([null, null, "eyJpZCI6IDF9", null, "gaJpZMwB"]));
}

#[test]
fn no_match_is_an_empty_list_and_a_stopped_export_is_no_list() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &["a", "b", "c"]);
    let nothing = |form| kafka.search(&topic, &["--text", "z", "-o", form]).run().exits(1);
    assert_eq!([nothing("json").text(), nothing("edn").text()], ["[]\n"; 2]);
    assert_eq!(nothing("csv").text().lines().count(), 1);

    assert_eq!(parsed("json", kafka.search(&topic, &["-o", "json", "-n", "2"])).len(), 2);
    let stopped = kafka.search(&topic, &["-o", "json", "--scan-limit", "2"]).run().exits(2);
    assert!(serde_json::from_slice::<Value>(&stopped.stdout).unwrap_err().is_eof());
}

fn files_beside(file: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(file.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|other| other != file).collect()
}

#[test]
fn only_a_complete_export_replaces_a_file() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &["a", "b", "c"]);
    let folder = tempdir().unwrap();
    let file = folder.path().join("orders.csv");
    fs::write(&file, "precious").unwrap();
    let export = |topic| kafka.search(topic, &["--output-file", file.to_str().unwrap()]);

    export("no-such-topic").run().exits(2);
    assert_eq!(files_beside(&file), [] as [PathBuf; 0]);

    let stopped = export(&topic).args(&["--scan-limit", "2"]).run().exits(2);
    let [partial] = &files_beside(&file)[..] else { panic!("{}", stopped.stderr) };
    assert_eq!(partial.extension().unwrap(), "partial");
    stopped.says(partial.file_name().unwrap().to_str().unwrap());
    assert_eq!(fs::read_to_string(partial).unwrap().lines().count(), 3);
    assert_eq!(fs::read_to_string(&file).unwrap(), "precious");
    fs::remove_file(partial).unwrap();

    assert_eq!(export(&topic).run().exits(0).text(), "");
    assert_eq!(fs::read(&file).unwrap(), kafka.search(&topic, &["-o", "csv"]).run().stdout);
    assert_eq!(files_beside(&file), [] as [PathBuf; 0]);

    let nowhere = folder.path().join("missing/orders.csv");
    let refused = kafka.search(&topic, &["--output-file", nowhere.to_str().unwrap()]).run();
    refused.exits(2).says("cannot write");
}

#[test]
fn ctrl_c_ends_a_tails_export_properly() {
    let mut kafka = Kafka::shared();
    let topic = topic_of(&mut kafka, &[r#"{"a":1}"#]);
    let folder = tempdir().unwrap();
    let file = folder.path().join("live.csv");
    let tail = kafka.ksift(&["tail", &topic, "--from", "earliest", "-o", "csv-flat"]);
    let tail = tail.args(&["--output-file", file.to_str().unwrap()]).spawn();
    tail.once_it_says("waiting for new records").interrupt().exits(130);
    assert!(fs::read_to_string(&file).unwrap().ends_with(",null,1,json\n"));
}
