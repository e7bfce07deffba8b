//! Three real brokers, each behind a tap, and the clients that work on them.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use ksift_testkit::tools::{ClassPath, QUICK_JVM};
use ksift_testkit::{Cluster, KAFKA_VERSION, Tap};
use serde_json::{Value, json};

use crate::support::{Kafka, Ksift, Record, T0};

pub const EVERYWHERE: &[&[u8]] = &[&[1, 2, 3], &[2, 3, 1], &[3, 1, 2]];

pub struct Stage {
    pub kafka: Kafka,
    /// In order of broker. Only ksift goes through them.
    pub taps: Vec<Tap>,
    pub cluster: Cluster,
    admin: Child,
    admin_answers: BufReader<ChildStdout>,
    rewrites: Vec<String>,
    clock: i64,
}

impl Stage {
    pub fn start() -> Self {
        let cluster = Cluster::builder()
            .brokers(3)
            .setting("broker.session.timeout.ms", 4000)
            .setting("broker.heartbeat.interval.ms", 500)
            .setting("auto.leader.rebalance.enable", false)
            .setting("auto.create.topics.enable", false)
            .setting("unclean.leader.election.interval.ms", 500)
            .setting("quota.window.num", 3)
            .setting("replica.fetch.backoff.ms", 100)
            .setting(
                "replica.selector.class",
                "org.apache.kafka.common.replica.RackAwareReplicaSelector",
            )
            .start()
            .unwrap();
        let bootstrap = cluster.bootstrap();
        let tap = |broker: &str| {
            let tap = Tap::start(broker.parse().unwrap()).unwrap();
            (format!("{broker}={}", tap.address()), tap)
        };
        let (rewrites, taps) = bootstrap.split(',').map(tap).unzip();

        let source =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults/live_cluster/Admin.java");
        let classes = ClassPath::kafka(KAFKA_VERSION).unwrap().compile(&[source]).unwrap();
        let mut java = classes.java().unwrap();
        // It would warn of every broker that is down.
        java.args(QUICK_JVM).args([
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            "Admin",
            &bootstrap,
        ]);
        let mut admin = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let admin_answers = BufReader::new(admin.stdout.take().unwrap());
        Self {
            kafka: Kafka::at(bootstrap),
            taps,
            cluster,
            admin,
            admin_answers,
            rewrites,
            clock: T0,
        }
    }

    /// Runs a command of `Admin.java`.
    pub fn admin(&mut self, command: &str) {
        writeln!(self.admin.stdin.as_mut().unwrap(), "{command}").unwrap();
        let mut answer = String::new();
        self.admin_answers.read_line(&mut answer).unwrap();
        assert_eq!(answer.trim(), "done", "{command}");
    }

    /// On a loaded machine an election can take longer than ksift waits by default.
    pub fn ksift(&self, arguments: &[&str]) -> Ksift {
        let ksift = self.kafka.ksift(arguments).args(&["-X", "default.api.timeout.ms=120000"]);
        self.rewrites.iter().fold(ksift, |ksift, rewrite| ksift.args(&["--rewrite", rewrite]))
    }

    /// Writes `each` records to each of `partitions`, in small batches and later than all before.
    pub fn write(&mut self, topic: &str, partitions: std::ops::Range<i32>, each: usize) {
        let records = Vec::from_iter((0..each).flat_map(|_| partitions.clone()).map(|partition| {
            self.clock += 1;
            Record::new(topic, format!("event {:.<300}", self.clock)).on(partition).at(self.clock)
        }));
        self.kafka.produce_with(records, json!({"batch.num.messages": 10, "linger.ms": 20}));
    }

    pub fn call(&mut self, call: Value) {
        self.kafka.call(call)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        _ = self.admin.kill();
        _ = self.admin.wait();
    }
}
