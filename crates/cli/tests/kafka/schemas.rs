//! Writing by a registry's schemas. The expected bytes are those of Confluent's serializers.

use std::fs;

use ksift_sandbox::registry::{Registry, Schema};
use ksift_testkit::tools;
use tempfile::{TempDir, tempdir};

use crate::archives::Archive;
use crate::formats::Mixed;
use crate::produce::contents;
use crate::support::{Ksift, Record, client_source};

/// gzip's bytes hold the time.
const STABLE: [&str; 2] = ["-f", r#".header.as != "gzip""#];

fn is_stable(record: &Record) -> bool {
    record.headers[0].1.as_ref().unwrap().0 != b"gzip"
}

/// A second registry that has the schemas of [`Mixed`] under other ids, saved as the cluster `other`.
struct Crossing {
    mixed: Mixed,
    registry: Registry,
    config: TempDir,
    into: String,
}

impl Crossing {
    /// The registry has only a decoy so far, with an id that the source uses too.
    fn new() -> Self {
        let (mut mixed, registry) = (Mixed::new(), Registry::start().unwrap());
        registry.register("decoy-value", Schema::avro(r#""string""#));
        let into = mixed.kafka.topic("into", 2);
        let crossing = Self { mixed, registry, config: tempdir().unwrap(), into };
        let add = ["cluster", "add", "other", "-r", &crossing.registry.url()];
        crossing.configured(crossing.mixed.kafka.ksift(&add)).run().exits(0);
        crossing
    }

    fn configured(&self, ksift: Ksift) -> Ksift {
        ksift.env("KSIFT_CONFIG_DIR", self.config.path().to_str().unwrap())
    }

    /// Has Confluent's serializers register the schemas, and gives what they write with them.
    fn register(&mut self) -> Vec<Record> {
        let kafka = &mut self.mixed.kafka;
        let oracle = kafka.topic("oracle", 2);
        let mut python = tools::python().unwrap();
        python.arg(client_source("serialize.py"));
        assert!(
            python
                .args([&kafka.bootstrap, &self.registry.url(), &oracle])
                .status()
                .unwrap()
                .success()
        );
        contents(kafka.log(&oracle).into_iter().filter(is_stable).collect())
    }

    fn written(&mut self) -> Vec<Record> {
        contents(self.mixed.kafka.log(&self.into))
    }
}

#[test]
fn typed_json_becomes_the_bytes_that_confluents_serializers_write() {
    let mut mixed = Mixed::new();
    let (topic, url) = (mixed.kafka.topic("typed", 1), mixed.registry.url());
    let order = r#"{"id":9007199254740993,"city":"Town 1","amount":1.25,"paid":true}"#;
    let send = |arguments: &[&str]| mixed.kafka.send(&topic, &["-r", &url]).args(arguments).run();
    let requests = mixed.registry.requests().len();
    send(&["--value", order, "--value-subject", "AvroOrder"]).exits(0);
    send(&["--value", order, "--value-subject", "ProtoOrder"]).exits(0);
    let unfit = order.replace("true", "1");
    send(&["--value", &unfit, "--value-subject", "AvroOrder"]).exits(2).says("field paid");
    send(&["--value", order, "--value-format", "avro"]).exits(2).says(&format!("{topic}-value"));
    send(&["--value", order, "--value-format", "json", "--value-subject", "JsonOrder"])
        .exits(2)
        .says("no subject");
    assert!(mixed.registry.requests()[requests..].iter().all(|request| request.method == "GET"));

    let theirs = mixed.kafka.log(&mixed.topic);
    let theirs = theirs.into_iter().filter(|it| it.key.as_ref().unwrap().0 == b"K1");
    let theirs = Vec::from_iter(theirs.map(|record| record.value));
    let ours = Vec::from_iter(mixed.kafka.read(&topic).into_iter().map(|record| record.value));
    assert_eq!(ours, [theirs[1].clone(), theirs[3].clone()]);
}

#[test]
fn the_topics_own_subjects_are_the_default_and_their_example_can_be_sent() {
    let mut kafka = crate::support::Kafka::shared();
    let (topic, registry) = (kafka.topic("own", 1), Registry::start().unwrap());
    let proto = r#"syntax = "proto3"; message Money {} message Invoice { string id = 1; }"#;
    registry.register(&format!("{topic}-key"), Schema::avro(r#""long""#));
    registry.register(&format!("{topic}-value"), Schema::protobuf(proto));
    let send = |arguments: &[&str]| {
        kafka
            .send(&topic, &["-r", &registry.url(), "--message-type", "Invoice"])
            .args(arguments)
            .run()
    };
    let example = send(&["--example"]).exits(0).says("Money, Invoice");
    send(&["--key", "${index}", "--value", example.text()]).exits(0);
    assert_eq!(send(&["--subjects"]).exits(0).json_lines()[0]["name"], format!("{topic}-value"));
    let expected = Record::new("", b"\0\0\0\0\x02\x02\x02\x0a\x02id").key(b"\0\0\0\0\x01\x02");
    assert_eq!(contents(kafka.read(&topic)), [expected]);
}

#[test]
fn an_export_is_imported_as_the_same_bytes_wherever_the_schema_is_named() {
    let mut mixed = Mixed::new();
    let (into, folder) = (mixed.kafka.topic("into", 2), tempdir().unwrap());
    let file = folder.path().join("orders.jsonl");
    fs::write(&file, mixed.search(&[]).run().exits(0).stdout).unwrap();
    let import = ["--input", file.to_str().unwrap(), "--keep-partition", "--keep-timestamp"];
    mixed.kafka.send(&into, &import).args(&["-r", &mixed.registry.url()]).run().exits(0);
    assert_eq!(mixed.kafka.log(&into), mixed.kafka.log(&mixed.topic));
}

#[test]
fn a_replay_to_another_registry_rewrites_the_ids_or_sends_nothing() {
    let mut crossing = Crossing::new();
    let replay = |it: &Crossing| {
        let Mixed { kafka, registry, topic } = &it.mixed;
        let flags = ["-r", &registry.url(), "--into-cluster", "other", "--into", &it.into, "--yes"];
        it.configured(kafka.replay(topic, &flags).args(&STABLE))
    };
    replay(&crossing).run().exits(2).says("has no schema like").says("nothing was sent");
    assert_eq!(crossing.written(), []);

    let expected = crossing.register();
    replay(&crossing).run().exits(0).says("other schema ids");
    assert_eq!(crossing.written(), expected);
}

#[test]
fn an_archive_is_restored_under_the_ids_of_the_registry_that_it_goes_to() {
    let mut crossing = Crossing::new();
    let archive = Archive::of(crossing.mixed.search(&STABLE));
    let restore = |it: &Crossing, into: &str| {
        it.mixed.kafka.send(into, &["--input", archive.path(), "-r", &it.registry.url()])
    };
    restore(&crossing, &crossing.into).run().exits(2).says("has no schema like");
    let narrow = crossing.mixed.kafka.topic("narrow", 1);
    restore(&crossing, &narrow).run().exits(2).says("--partitioner");

    let expected = crossing.register();
    restore(&crossing, &crossing.into).run().exits(0);
    assert_eq!(crossing.written(), expected);

    let Mixed { kafka, topic, .. } = &mut crossing.mixed;
    let same = kafka.topic("same", 2);
    let replay =
        ["replay", "--archive", archive.path(), "--into", &same, "--keep-timestamp", "--yes"];
    kafka.ksift(&replay).run().exits(0).says("keep their schema ids");
    let stable = kafka.log(topic).into_iter().filter(is_stable);
    assert_eq!(contents(kafka.log(&same)), contents(stable.collect()));
}
