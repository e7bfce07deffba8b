//! librdkafka, through kcat, is the judge of the protocol and of the batches.

use std::process::Command;

use ksift_sandbox::{Codec, Record, Sandbox};
use ksift_testkit::tools;
use serde_json::{Value, json};

pub fn kcat(kafka: &Sandbox, arguments: &[&str]) -> String {
    // kcat retries for ever when it dislikes a broker.
    let mut command = Command::new("timeout");
    tools::run(command.args(["30", "kcat", "-b", &kafka.bootstrap()]).args(arguments)).unwrap()
}

fn consume(kafka: &Sandbox, format: &str, more: &[&str]) -> String {
    kcat(
        kafka,
        &[
            &[
                "-C",
                "-t",
                "t",
                "-e",
                "-q",
                "-X",
                "check.crcs=true",
                "-X",
                "fetch.wait.max.ms=1",
                "-f",
                format,
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
fn lists_brokers_topics_and_leaders() {
    let kafka = Sandbox::start(3).unwrap();
    kafka.create_topic("t", 3).add_partitions(1);
    let listing: Value = serde_json::from_str(&kcat(&kafka, &["-L", "-J"])).unwrap();
    let partitions = listing["topics"][0]["partitions"].as_array().unwrap();
    assert_eq!(listing["brokers"].as_array().unwrap().len(), 3);
    assert_eq!(
        partitions.iter().map(|partition| partition["leader"].clone()).collect::<Value>(),
        json!([0, 1, 2, 0])
    );
}

#[test]
fn reads_every_codec_from_several_brokers() {
    let kafka = Sandbox::start(3).unwrap();
    let topic = kafka.create_topic("t", 5);
    let mut expected = Vec::new();
    for (index, codec) in (0..).zip(Codec::ALL) {
        let record = Record::new("x".repeat(70_000))
            .at(9)
            .header("hop", "a")
            .null_header("id")
            .header("hop", "b");
        topic.partition(index).codec(codec).append([record, Record::tombstone("k").at(4)]);
        expected.extend([
            format!("{index} 0 9 -1 70000 hop=a,id=NULL,hop=b"),
            format!("{index} 1 4 1 -1 "),
        ]);
    }
    let output = consume(&kafka, "%p %o %T %K %S %h\n", &[]);
    let mut lines: Vec<_> = output.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, expected);
}

#[test]
fn agrees_on_transactions_compaction_and_retention() {
    let kafka = Sandbox::start(1).unwrap();
    kafka.cap_fetch_bytes(100);
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.append(["expired", "kept", "compacted"]);
    partition.skip_to(10);
    let (good, bad) = (partition.begin(), partition.begin());
    bad.append(["refunded"]);
    good.append(["paid"]).commit();
    bad.append(["refunded"]).abort();
    bad.append(["retried"]).commit();
    partition.begin().append(["open"]);
    partition.append(["behind"]);
    partition.compact(|offset, _| offset != 2);
    partition.delete_before(1);

    let lines = |records: Vec<(i64, Record)>| -> String {
        let values = records
            .into_iter()
            .map(|(offset, record)| (offset, String::from_utf8(record.value.unwrap()).unwrap()));
        values.map(|(offset, value)| format!("{offset} {value}\n")).collect()
    };
    let committed = consume(&kafka, "%o %s\n", &[]);
    assert_eq!(committed, "1 kept\n11 paid\n15 retried\n");
    assert_eq!(committed, lines(partition.committed_records()));
    assert_eq!(
        consume(&kafka, "%o %s\n", &["-X", "isolation.level=read_uncommitted"]),
        lines(partition.records())
    );
}

#[test]
fn seeks_by_time_and_sees_the_append_time() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.append([10, 20].map(|time| Record::new("x").at(time)));
    partition.append_time(99).append([1, 2].map(|time| Record::new("x").at(time)));
    assert_eq!(consume(&kafka, "%o@%T ", &["-o", "s@15"]), "1@20 2@99 3@99 ");
}
