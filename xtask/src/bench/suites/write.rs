//! Producing, importing and replaying. Every program writes with lz4, idempotence and acks from all
//! replicas, to a topic that is new for each run; the broker then says how many records it holds.

use std::process::Command;

use anyhow::Result;

use crate::bench::job::Output;
use crate::bench::job::Question::Everything;
use crate::bench::row::{Row, Target};
use crate::bench::topic::{LZ4, LZ4_TENTH, Shape};
use crate::bench::{Job, Lab, Topic};

const MEGABYTES: f64 = 256.0;
const SCRATCH: &str = "bench-written";
/// 500,000 records by default.
const MADE: Shape = Shape { divisor: 40, ..LZ4 };
/// Enough to fill every buffer, and ten times that.
const SMALL: Shape = Shape { divisor: 20, ..LZ4 };
const LARGE: Shape = Shape { divisor: 2, ..LZ4 };

/// bench/go/cmd/produce makes the same records.
const TEMPLATE: &str = concat!(
    r#"{"order_id":"ORD-${index}","customer":"customer-${random.int:1:100000}","#,
    r#""status":"${random.choice:NEW:PAID:SHIPPED}","quantity":${random.int:1:9},"#,
    r#""amount":${random.double:5:5000},"currency":"EUR","gift":${random.bool},"#,
    r#""trace":"${random.uuid}","placed_at":"${current.datetime:yyyy-MM-dd'T'HH:mm:ss}"}"#,
);

/// kcat is let off the headers, which it cannot copy.
const KCAT_PRODUCER: &str = r"-P -K '\t' -z lz4 -X acks=all -X enable.idempotence=true \
    -X partitioner=murmur2 -X linger.ms=20 -X queue.buffering.max.messages=1000000";

pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    let growth = |name, job: fn(&Lab, &Topic) -> Job| {
        let [small, large] = [SMALL, LARGE].map(|shape| job(lab, &lab.topic(shape)));
        Row::new(format!("{name}, memory at ten times the records"), large)
            .target(Target::Memory(MEGABYTES))
            .target(Target::SameMemory(small))
    };
    let faster = |times, peer| Target::Faster { times, peers: vec![peer], floor: None };
    let (made, copied) = (&lab.topic(MADE), &lab.topic(LZ4_TENTH));
    Ok(vec![
        Row::new("produce, templated JSON", produce(lab, made))
            .target(faster(2.0, kcat_produce(lab, made)))
            .target(faster(1.0, franz_go(lab, made))),
        Row::new("replay, a whole topic", replay(lab, copied))
            .target(faster(2.0, kcat_replay(lab, copied)?)),
        growth("import", import),
        growth("replay", replay),
    ])
}

/// `topic` only says how many records to make.
fn produce(lab: &Lab, topic: &Topic) -> Job {
    let mut ksift = ksift(lab, &["produce", SCRATCH, "--key", "ORD-${index}", "--value", TEMPLATE]);
    ksift.arg(format!("--repeat={}", topic.records));
    writing(lab, "ksift produce", topic, &ksift, ":")
}

fn franz_go(lab: &Lab, topic: &Topic) -> Job {
    let mut program = Command::new(lab.built("produce"));
    program.args(["-bootstrap", lab.bootstrap(), "-topic", SCRATCH]);
    program.arg(format!("-records={}", topic.records));
    writing(lab, "franz-go loop", topic, &program, ":")
}

fn kcat_produce(lab: &Lab, topic: &Topic) -> Job {
    let lines = format!("'{}' -records={}", lab.built("produce").display(), topic.records);
    let line = format!(r#"exec kcat {KCAT_PRODUCER} -b "$1" -t {SCRATCH} -l "$2""#);
    let mut shell = Command::new("sh");
    shell.args(["-c", &line, "sh", lab.bootstrap()]).arg(lab.built("input"));
    writing(lab, "kcat -P", topic, &shell, &lines)
}

fn import(lab: &Lab, topic: &Topic) -> Job {
    let record = format!(r#"{{"key":"K&","value":{{"n":&,"note":"{}"}}}}"#, "parcel ".repeat(20));
    let lines = format!("seq {} | sed 's/.*/{record}/'", topic.records);
    let mut ksift = ksift(lab, &["produce", SCRATCH, "--input-format", "jsonl", "--input"]);
    writing(lab, "ksift produce --input", topic, ksift.arg(lab.built("input")), &lines)
}

fn replay(lab: &Lab, topic: &Topic) -> Job {
    let ksift = ksift(lab, &["replay", &topic.name, "--into", SCRATCH, "--yes"]);
    writing(lab, "ksift replay", topic, &ksift, ":")
}

/// A pipeline for each partition, which keeps the records in theirs.
fn kcat_replay(lab: &Lab, topic: &Topic) -> Result<Job> {
    let producer = format!("kcat {KCAT_PRODUCER} -b {} -t {SCRATCH} $0", lab.bootstrap());
    let pipelines = lab.tuned_kcat_into(topic, Everything, r"-K '\t'", &producer)?;
    let mut shell = Command::new(&pipelines.words[0]);
    Ok(writing(lab, "kcat -C | kcat -P", topic, shell.args(&pipelines.words[1..]), ":"))
}

fn ksift(lab: &Lab, arguments: &[&str]) -> Command {
    let mut ksift = Command::new(lab.binary());
    ksift.args(["-b", lab.bootstrap()]).args(arguments);
    ksift
}

/// `input` is a shell command that prints the program's input file.
fn writing(lab: &Lab, label: &str, topic: &Topic, program: &Command, input: &str) -> Job {
    let [scratch, file] = ["scratch", "input"].map(|name| lab.built(name).display().to_string());
    let scratch = format!("'{scratch}' {} {SCRATCH}", lab.bootstrap());
    let before = format!("{input} > '{file}' && {scratch} {} && sync", topic.shape.partitions);
    let around = Some([before, format!("rm '{file}' && {scratch}")]);
    Job { around, ..Job::new(label, topic, Everything, program, Output::Count) }
}
