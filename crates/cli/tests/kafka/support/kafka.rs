//! A test's view of a cluster, through Confluent's Python client and Apache's Java client.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use ksift_testkit::tools::{self, ClassPath, QUICK_JVM};
use ksift_testkit::{KAFKA_VERSION, shared_bootstrap};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Ksift, Record, T0, by_time};

pub fn client_source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kafka/clients").join(name)
}

/// Runs a class in `clients/`.
pub fn java(class: &str) -> Command {
    let sources = ["Client.java", "Segments.java"].map(client_source);
    let classes = ClassPath::kafka(KAFKA_VERSION).unwrap().compile(&sources).unwrap();
    let mut java = classes.java().unwrap();
    java.args(QUICK_JVM).arg(class);
    java
}

/// One run of `clients/client.py`, whose methods these mirror. Its topics go when it is dropped.
pub struct Kafka {
    pub bootstrap: String,
    /// Starts every topic and group name, to keep tests apart.
    pub prefix: String,
    client: Child,
    answers: BufReader<ChildStdout>,
    topics: Vec<String>,
}

impl Kafka {
    pub fn shared() -> Self {
        Self::at(shared_bootstrap())
    }

    pub fn at(bootstrap: String) -> Self {
        let mut python = tools::python().unwrap();
        python.arg(client_source("client.py")).arg(&bootstrap);
        let mut client = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(client.stdout.take().unwrap());
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let prefix = format!("t{seconds:x}x{:x}x", client.id());
        Self { bootstrap, prefix, client, answers, topics: Vec::new() }
    }

    /// A `ksift` command aimed at this cluster.
    pub fn ksift(&self, arguments: &[&str]) -> Ksift {
        Ksift::new(arguments).args(&["-b", &self.bootstrap])
    }

    pub fn search(&self, topic: &str, arguments: &[&str]) -> Ksift {
        self.ksift(&["search", topic]).args(arguments)
    }

    /// Calls a method of the Python client: `["name", arguments…]`.
    pub fn call<T: DeserializeOwned>(&mut self, call: Value) -> T {
        let requests = self.client.stdin.as_mut().unwrap();
        requests.write_all(format!("{call}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        assert!(!answer.is_empty(), "client.py failed in {}; its traceback is above", call[0]);
        serde_json::from_str(&answer).unwrap()
    }

    pub fn name(&self, name: &str) -> String {
        format!("{}-{name}", self.prefix)
    }

    pub fn topic(&mut self, name: &str, partitions: usize) -> String {
        self.topic_with(name, &vec![&[1][..]; partitions], json!({}))
    }

    /// `replicas` lists each partition's brokers, the leader first.
    pub fn topic_with(&mut self, name: &str, replicas: &[&[u8]], config: Value) -> String {
        let topic = self.name(name);
        self.call::<()>(json!(["create_topic", topic, replicas, config]));
        self.topics.push(topic.clone());
        topic
    }

    /// A topic of `order N` records in small batches, with `sizes[p]` in partition `p`, dealt out
    /// in turn a second apart from [`T0`]. Gives them in time order, as a consumer reads them.
    pub fn orders(&mut self, sizes: &[usize]) -> (String, Vec<Record>) {
        let topic = self.topic("orders", sizes.len());
        let rounds = 0..sizes.iter().copied().max().unwrap();
        let turns =
            rounds.flat_map(|round| (0..).zip(sizes).filter(move |(_, size)| round < **size));
        let order = |(n, (partition, _)): (i64, _)| {
            let record = Record::new(&topic, format!("order {n}")).key(format!("ORD-{n}"));
            record.on(partition).at(T0 + 1000 * n)
        };
        self.produce_with((0..).zip(turns).map(order), json!({"batch.num.messages": 4}));
        let records = by_time(self.read(&topic));
        assert_eq!(records.len(), sizes.iter().sum::<usize>());
        (topic, records)
    }

    pub fn delete_topic(&mut self, topic: &str) {
        self.topics.retain(|own| own != topic);
        self.call(json!(["delete_topics", [topic]]))
    }

    pub fn produce(&mut self, records: impl IntoIterator<Item = Record>) {
        self.produce_with(records, json!({}));
    }

    /// `settings` are librdkafka's.
    pub fn produce_with(&mut self, records: impl IntoIterator<Item = Record>, settings: Value) {
        self.call(json!(["produce", Vec::from_iter(records), settings]))
    }

    /// What a consumer of committed records sees.
    pub fn read(&mut self, topic: &str) -> Vec<Record> {
        self.call(json!(["read", topic, "read_committed"]))
    }

    /// Reads until the broker's background work has made `condition` hold.
    pub fn read_when(&mut self, topic: &str, condition: impl Fn(&[Record]) -> bool) -> Vec<Record> {
        let start = Instant::now();
        loop {
            let records = self.read(topic);
            if condition(&records) {
                return records;
            }
            assert!(
                start.elapsed().as_secs() < 120,
                "{topic} still holds {} records",
                records.len()
            );
            std::thread::sleep(Duration::from_millis(500));
        }
    }

    /// Has Java's client write a batch with each of `codecs` to partition 0, and read it all.
    pub fn through_java(&self, topic: &str, codecs: &[&str]) -> Vec<Record> {
        let read = tools::run(java("Client").args([&self.bootstrap, topic]).args(codecs));
        serde_json::from_str(&read.unwrap()).unwrap()
    }

    pub fn begin(&mut self, producer: &str) {
        self.call(json!(["begin", self.name(producer)]))
    }

    pub fn produce_in(&mut self, producer: &str, records: impl IntoIterator<Item = Record>) {
        self.call(json!(["produce_in", self.name(producer), Vec::from_iter(records)]))
    }

    pub fn commit(&mut self, producer: &str, topic: &str) {
        self.call(json!(["finish", self.name(producer), true, topic]))
    }

    pub fn abort(&mut self, producer: &str, topic: &str) {
        self.call(json!(["finish", self.name(producer), false, topic]))
    }
}

impl Drop for Kafka {
    fn drop(&mut self) {
        // A failed test's topics stay, to be looked at. A private cluster may be down by now.
        let is_shared =
            std::env::var(ksift_testkit::BOOTSTRAP_VARIABLE).is_ok_and(|b| b == self.bootstrap);
        if is_shared && !self.topics.is_empty() && !std::thread::panicking() {
            self.call::<()>(json!(["delete_topics", self.topics]));
        }
        // Both fail only if the client has already ended.
        let _ = self.client.kill();
        let _ = self.client.wait();
    }
}
