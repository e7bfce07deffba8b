//! Archives, written from real Kafka and searched with no cluster.

use std::fs;

use ksift_sandbox::registry::Registry;
use serde_json::json;
use tempfile::{NamedTempFile, TempPath};

use crate::formats::Mixed;
use crate::support::{Kafka, Ksift, Record, T0, offsets, values};

/// It was written by the first version of the format, and is never written again.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kafka/version-1.ksift");

pub struct Archive(TempPath);

impl Archive {
    pub fn of(search: Ksift) -> Self {
        Self::holding(&search.args(&["-o", "archive"]).run().exits(0).stdout)
    }

    fn holding(bytes: &[u8]) -> Self {
        let path = NamedTempFile::new().unwrap().into_temp_path();
        fs::write(&path, bytes).unwrap();
        Self(path)
    }

    pub fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }

    fn search(&self, arguments: &[&str]) -> Ksift {
        Ksift::new(&["search", "--archive", self.path()]).args(arguments)
    }
}

#[test]
fn an_archive_gives_the_same_answers_as_the_cluster() {
    let mut kafka = Kafka::shared();
    let (topic, all) = kafka.orders(&[7, 0, 12]);
    let (from, to) = ((T0 + 4000).to_string(), (T0 + 15_000).to_string());
    let queries: [&[&str]; 8] = [
        &["--newest"],
        &["--recent", "-n", "5"],
        &["--text", "order 1"],
        &["--from", &from, "--to", &to],
        &["--from", "earliest", "--for", "5s", "--newest"],
        &["-p", "2", "--offset", "3..8"],
        &["--key", "ORD-5", "--partitioner", "murmur2"],
        &["-p", "1"],
    ];
    for direction in [&[][..], &["--newest"]] {
        let archive = Archive::of(kafka.search(&topic, direction));
        assert_eq!(archive.search(&[]).records(), all);
        for query in queries {
            let expected = kafka.search(&topic, query).records();
            assert_eq!(archive.search(&[&topic]).args(query).records(), expected, "{query:?}");
        }
        let cursor = archive.search(&["-n", "5"]).summarised().cursor().unwrap();
        assert_eq!(archive.search(&["--cursor", &cursor]).records(), all[5..]);
        archive.search(&["elsewhere"]).run().exits(2).says("not found");
    }
}

#[test]
fn an_archive_decodes_with_no_registry() {
    let mixed = Mixed::new();
    let query = ["-f", r#".value.city == "Köln""#];
    let expected = mixed.search(&query).run().exits(0);
    let archive = Archive::of(mixed.search(&["--value-format", "base64"]));
    let bare = mixed.kafka.search(&mixed.topic, &["-o", "archive"]).run().exits(0);
    let bare = Archive::holding(&bare.says("lacks schemas").stdout);
    bare.search(&query).run().exits(2).says("no registry");
    assert_eq!(
        bare.search(&query).args(&["-r", &mixed.registry.url()]).run().text(),
        expected.text()
    );

    drop(mixed.registry);
    assert_eq!(archive.search(&query).run().exits(0).text(), expected.text());
    let down = Registry::start().unwrap().url();
    let refused = mixed.kafka.search(&mixed.topic, &["-r", &down, "-o", "archive"]).run();
    refused.exits(2).says("cannot reach");
}

#[test]
fn aborted_and_pending_records_keep_their_labels() {
    let mut kafka = Kafka::shared();
    let topic = crate::transactions::payments(&mut kafka);
    let uncommitted = ["--isolation", "uncommitted"];
    let expected = kafka.search(&topic, &uncommitted).run().exits(0);
    let archive = Archive::of(kafka.search(&topic, &uncommitted));
    assert_eq!(archive.search(&uncommitted).run().exits(0).text(), expected.text());
    assert_eq!(values(&archive.search(&[]).run().says("open transaction").complete()), ["paid"]);
}

#[test]
fn damage_is_named_and_the_rest_is_searched() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("large", 1);
    kafka.produce((0..3).map(|n| Record::new(&topic, n.to_string().repeat(400_000))));
    let mut bytes = kafka.search(&topic, &["-o", "archive"]).run().exits(0).stdout;
    // The first batch's offset, which Kafka's own checksum leaves out.
    bytes[19] ^= 1;
    let archive = Archive::holding(&bytes);
    let outcome = archive.search(&[]).run().exits(2).says("offsets 0..0").says("checksum");
    assert_eq!(offsets(&outcome.records()), [1, 2]);
}

#[test]
fn an_archive_that_is_cut_short_or_is_none_is_refused() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[5]);
    let stopped = kafka.search(&topic, &["-o", "archive", "--scan-limit", "3"]).summarised();
    assert_eq!(stopped.cursor(), None);
    Archive::holding(&stopped.exits(2).stdout).search(&[]).run().exits(2);

    let whole = fs::read(VERSION_1).unwrap();
    Archive::holding(&whole[..whole.len() - 1]).search(&[]).run().exits(2).says("incomplete");
    Archive::holding(b"key,value\n").search(&[]).run().exits(2).says("not a ksift archive");
    let newer = [&whole[..11], &[2], &whole[12..]].concat();
    Archive::holding(&newer).search(&[]).run().exits(2).says("version 2");
    Ksift::new(&["tail", "--archive", VERSION_1]).run().exits(2).says("no new records");
}

#[test]
fn an_archive_of_version_1_is_still_read() {
    let search = ["search", "--archive", VERSION_1, "--isolation", "uncommitted"];
    let expected = json!([
        {"topic": "invoices", "partition": 0, "offset": 5, "timestamp": 1000,
         "key": "INV-1", "key_format": "string",
         "value": {"total": {"cents": 1250}}, "value_format": "avro", "value_schema_id": 2,
         "headers": [{"key": "hop", "value": "a"}, {"key": "hop", "value": null}]},
        {"topic": "invoices", "partition": 0, "offset": 6, "timestamp": 2000,
         "key": "INV-1", "key_format": "string", "value": null, "value_format": "null", "headers": []},
        {"topic": "invoices", "partition": 2, "offset": 0, "timestamp": 3000,
         "key": null, "key_format": "null", "value": "/wCA", "value_format": "base64", "headers": [],
         "transaction": "aborted"},
    ]);
    assert_eq!(json!(Ksift::new(&search).run().exits(0).json_lines()), expected);
}
