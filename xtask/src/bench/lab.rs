//! The programs that the benchmark runs, and how each is called.
//!
//! The peers' settings are the fastest that trials found; the franz-go and Java peers hold theirs as
//! defaults. Each peer checks CRCs if its client does by default: those two do, and kcat does not.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use ksift_testkit::tools::{self, ClassPath};

use super::job::{Job, Output, Question};
use super::topic::{NEEDLE, Shape, Topic};
use super::{java_peer, source};
use crate::system::{cargo, show};

const KCAT_TUNING: [&str; 6] = [
    "fetch.wait.max.ms=10",
    "fetch.max.bytes=8388608",
    "max.partition.fetch.bytes=1048576",
    // This librdkafka pauses for a second when its queue is full, so the queue must never fill.
    "queued.min.messages=10000000",
    "queued.max.messages.kbytes=2097151",
    "fetch.error.backoff.ms=1",
];

const JVM_TUNING: [&str; 3] = ["-XX:+UseParallelGC", "-Xms512m", "-Xmx512m"];

pub struct Lab {
    bootstrap: String,
    full_size: u64,
    /// Cargo's target folder.
    target: PathBuf,
    java: ClassPath,
}

impl Lab {
    /// Builds every program.
    pub fn build(bootstrap: String, full_size: u64) -> Result<Self> {
        let xtask = std::env::current_exe()?;
        let target = xtask.ancestors().nth(2).context("xtask is outside a target folder")?;
        let lab = Self { bootstrap, full_size, target: target.to_owned(), java: java_peer()? };
        show(&mut cargo(&["build", "--release", "-p", "ksift"]))?;
        show(&mut cargo(&["build", "--release", "-p", "ksift-engine", "--example", "floor"]))?;
        let mut go = tools::go("go")?;
        show(go.args(["build", "-o"]).arg(lab.built("")).arg("./...").current_dir(source("go")))?;
        Ok(lab)
    }

    /// A Go program, or a file that one has made.
    pub fn built(&self, name: &str) -> PathBuf {
        self.target.join("bench").join(name)
    }

    pub fn topic(&self, shape: Shape) -> Topic {
        Topic::new(shape, self.full_size)
    }

    /// Fills the topic unless it is full already.
    pub fn load(&self, topic: &Topic) -> Result<()> {
        let Shape { encoding, codec, partitions, batch_bytes, .. } = topic.shape;
        eprintln!("loading {}", topic.name);
        tools::run(
            Command::new(self.built("load"))
                .args(["-bootstrap", &self.bootstrap, "-topic", &topic.name, "-needle", NEEDLE])
                .args(["-encoding", encoding, "-codec", codec])
                .arg(format!("-records={}", topic.records))
                .arg(format!("-partitions={partitions}"))
                .arg(format!("-batch-bytes={batch_bytes}")),
        )
        .map(drop)
    }

    /// `ksift search`, printing each match as a line of JSON.
    pub fn ksift(&self, topic: &Topic, question: Question, arguments: &[&str]) -> Job {
        let mut ksift = Command::new(self.target.join("release/ksift"));
        ksift.args(["search", &topic.name, "-b", &self.bootstrap, "-o", "jsonl"]).args(arguments);
        let label = [&["ksift"], arguments].concat().join(" ");
        Job::new(&label, topic, question, &ksift, Output::Lines)
    }

    /// Fetches, checks and decompresses every batch, and does no more.
    pub fn floor(&self, topic: &Topic) -> Job {
        let mut floor = Command::new(self.target.join("release/examples/floor"));
        floor.args([&self.bootstrap, &topic.name]);
        Job::new("floor", topic, Question::Everything, &floor, Output::Count)
    }

    /// kcat, followed by `rest`: more arguments, or a pipe. It must print a line for each match.
    pub fn kcat(&self, label: &str, topic: &Topic, question: Question, rest: &str) -> Job {
        let tuning = KCAT_TUNING.map(|setting| format!("-X {setting}")).join(" ");
        let script = format!(r#"kcat -C -q -e -b "$0" -t "$1" {tuning} {rest}"#);
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &script, &self.bootstrap, &topic.name]);
        Job::new(label, topic, question, &shell, Output::Lines)
    }

    /// The franz-go peer, with the flags of bench/go/cmd/scan.
    pub fn franz_go(&self, label: &str, topic: &Topic, question: Question, flags: &[&str]) -> Job {
        let mut scan = Command::new(self.built("scan"));
        scan.args(["-bootstrap", &self.bootstrap, "-topic", &topic.name]).args(flags);
        Job::new(label, topic, question, &scan, Output::Count)
    }

    /// The Java peer, with the last arguments of bench/java/Scan.java.
    pub fn java(
        &self,
        label: &str,
        topic: &Topic,
        question: Question,
        test: &[&str],
    ) -> Result<Job> {
        let mut java = self.java.java()?;
        java.args(JVM_TUNING).args(["Scan", &self.bootstrap, &topic.name]).args(test);
        Ok(Job::new(label, topic, question, &java, Output::CountAndOwnTimes))
    }
}
