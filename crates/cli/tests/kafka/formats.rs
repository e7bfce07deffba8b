//! Filters, projections and text search on one topic that mixes formats, with a registry and without.

use std::collections::BTreeMap;
use std::fs;

use ksift_sandbox::registry::Registry;
use ksift_testkit::tools;
use serde_json::{Value, json};

use crate::support::{Kafka, Ksift, Outcome, Record, client_source};

/// The formats of `clients/serialize.py` that Auto reads.
const DECODED: [&str; 6] = ["avro", "avro-by-header", "json", "json-schema", "msgpack", "protobuf"];

pub struct Mixed {
    pub kafka: Kafka,
    pub registry: Registry,
    pub topic: String,
}

impl Mixed {
    pub fn new() -> Self {
        let mut kafka = Kafka::shared();
        let (topic, registry) = (kafka.topic("mixed", 2), Registry::start().unwrap());
        let mut python = tools::python().unwrap();
        python.arg(client_source("serialize.py")).args([&kafka.bootstrap, &registry.url(), &topic]);
        assert!(python.status().unwrap().success());
        Self { kafka, registry, topic }
    }

    pub fn search(&self, arguments: &[&str]) -> Ksift {
        self.kafka.search(&self.topic, arguments).args(&["-r", &self.registry.url()])
    }
}

/// The keys found, by the format that each record was written in.
fn keys_by_format(outcome: &Outcome) -> BTreeMap<String, Vec<String>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in outcome.json_lines() {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let keys = found.entry(text(&row["headers"][0]["value"])).or_default();
        keys.push(text(&row["key"]));
        keys.sort();
    }
    found
}

#[test]
fn a_condition_finds_the_same_orders_in_every_format() {
    let mixed = Mixed::new();
    let cases: [(&[&str], &[&str]); 7] = [
        (&["-f", r#".value.city == "Köln""#], &["K0", "K10", "K15", "K5"]),
        (&["--text", "Köln"], &["K0", "K10", "K15", "K5"]),
        (&["-i", "--text", "town 17"], &["K17"]),
        (&["--text", "9007199254740993"], &["K1"]),
        (&["-f", ".value.id == 9007199254740993"], &["K1"]),
        (&["-f", ".value.paid == false and .value.amount >= 16.25"], &["K16", "K18"]),
        (&["-f", ".partition == 1 and .offset < 7 and .value.paid"], &["K1"]),
    ];
    for (arguments, keys) in cases {
        let found = keys_by_format(&mixed.search(arguments).run().exits(0));
        assert_eq!(Vec::from_iter(found.keys()), DECODED, "{arguments:?}");
        assert!(found.values().all(|found| found == keys), "{arguments:?}: {found:?}");
    }

    let rows = mixed.search(&["--key", "K1"]).run().exits(0).json_lines();
    let formats: Vec<_> = rows.iter().map(|row| row["value_format"].as_str().unwrap()).collect();
    assert_eq!(formats, ["json", "avro", "avro", "protobuf", "json-schema", "msgpack", "base64"]);
    let order =
        json!({"id": 9_007_199_254_740_993_i64, "city": "Town 1", "amount": 1.25, "paid": true});
    assert!(rows[..6].iter().all(|row| row["value"] == order), "{rows:?}");
    assert!(rows[1]["value_schema_id"].is_u64() && rows[2]["value_schema_id"].is_string());

    let select = ["-f", ".value.amount == 3.25", "--select", ".key, twice: .value.amount * 2"];
    let selected = mixed.search(&select).run().exits(0).json_lines();
    assert_eq!(selected.len(), DECODED.len());
    assert!(selected.iter().all(|row| row["selected"] == json!({"key": "K3", "twice": 6.5})));
    let table = mixed.search(&select).args(&["-o", "table"]).run().exits(0);
    let lines: Vec<Vec<_>> =
        table.text().lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(
        lines[0].ends_with(&["key", "twice"]) && lines[1].ends_with(&["K3", "6.50"]),
        "{lines:?}"
    );

    mixed.search(&["-f", r#".value.cty == "Köln""#]).run().exits(1).says(".value.city");
    mixed.search(&["-f", ".value.city =="]).run().exits(2).says("at character 15");
}

#[test]
fn a_missing_registry_never_reads_as_no_match() {
    let Mixed { kafka, registry, topic } = Mixed::new();
    let url = registry.url();
    drop(registry);
    for condition in [["-f", r#".value.city == "Nowhere""#], ["--text", "Nowhere"]] {
        let without = kafka.search(&topic, &condition).summarised().exits(2);
        // Twenty each of Avro, Avro by header and Protobuf. JSON reads without its schema.
        assert_eq!(without.summary()["unanswered"], 60);
        kafka
            .search(&topic, &condition)
            .args(&["-r", &url])
            .run()
            .exits(2)
            .says("may or may not match");
    }
    let shown = kafka.search(&topic, &["--key", "K1"]).run().exits(0).json_lines();
    assert!(shown[1]["value_error"].as_str().unwrap().contains("registry"), "{shown:?}");
}

#[test]
fn poison_is_kept_dropped_or_shown_alone_with_its_reason_and_bytes() {
    let mut mixed = Mixed::new();
    let sound =
        mixed.kafka.read(&mixed.topic).into_iter().find(|record| record.offset == 1).unwrap();
    let cut_avro = &sound.value.unwrap().0[..12];
    let topic = mixed.kafka.topic("poison", 2);
    let records = [
        Record::new(&topic, cut_avro),
        Record::new(&topic, r#"{"a":"#).on(1),
        Record::new(&topic, r#"{"a":1}"#).on(1),
    ];
    mixed.kafka.produce(records);
    let search = |arguments: &[&str]| {
        mixed.kafka.search(&topic, arguments).args(&["-r", &mixed.registry.url()])
    };

    let only = search(&["--poison", "only"]).summarised().exits(0);
    assert!(only.json_lines().iter().all(|row| row["value_error"].is_string()));
    assert!(only.records().iter().any(|record| record.value.as_ref().unwrap().0 == cut_avro));
    let counts: Vec<_> =
        (0..2).map(|at| only.summary()["partitions"][at]["undecodable"].clone()).collect();
    assert_eq!(counts, [1, 1]);
    assert_eq!(search(&["-c"]).run().text(), "3\n");
    assert_eq!(search(&["-c", "--poison", "drop"]).run().text(), "1\n");
    assert_eq!(
        search(&["-c", "-f", ".value.a == 2 | not"]).run().says("2 undecodable").text(),
        "1\n"
    );
    search(&["--value-format", "string", "--text", "absent"])
        .run()
        .exits(1)
        .says("being read as string");
}

#[test]
fn a_local_schema_and_a_plug_in_decode_what_no_registry_knows() {
    let mut mixed = Mixed::new();
    let folder = tempfile::tempdir().unwrap();
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/gzip_json_plugin.py");
    let python = tools::python().unwrap();
    let saved = format!(
        "version = 1\n[clusters.t.properties]\n'bootstrap.servers' = '{}'\n\
         [clusters.t.plugins.gzip-json]\ncommand = [{:?}, {plugin:?}]\n",
        mixed.kafka.bootstrap,
        python.get_program()
    );
    let file = folder.path().join("clusters.toml");
    fs::write(&file, saved).unwrap();
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    let by_plugin = Ksift::new(&[
        "search",
        &mixed.topic,
        "--cluster",
        "t",
        "--value-format",
        "plugin:gzip-json",
    ])
    .args(&["-f", ".value.amount == 7.25"])
    .env("KSIFT_CONFIG_DIR", folder.path().to_str().unwrap());
    let found = keys_by_format(&by_plugin.run().exits(0));
    assert_eq!(found, BTreeMap::from([("gzip".to_owned(), vec!["K7".to_owned()])]));

    let schema = folder.path().join("visit.avsc");
    fs::write(
        &schema,
        r#"{"type":"record","name":"Visit","fields":[{"name":"count","type":"int"}]}"#,
    )
    .unwrap();
    let topic = mixed.kafka.topic("bare", 1);
    mixed.kafka.produce([Record::new(&topic, [0x54]), Record::new(&topic, [0x02])]);
    let bare = mixed
        .kafka
        .search(&topic, &["--schema", schema.to_str().unwrap(), "-f", ".value.count == 42"]);
    assert_eq!(bare.run().exits(0).json_lines()[0]["value"], json!({"count": 42}));
}

#[test]
fn a_runaway_regex_ends_the_search_and_names_its_record() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("runaway", 1);
    kafka.produce((0..500).map(|_| Record::new(&topic, "a".repeat(60) + "b")));
    let search = kafka.search(&topic, &["-e", r"^(a|aa)+\1(?<!a)b"]);
    search.run().exits(2).says("offsets 0..0").says("backtracked");
}
