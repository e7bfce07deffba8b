//! Describes a cluster, and turns the description into each broker's settings and command.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::KAFKA_VERSION;
use crate::broker::{self, Broker};
use crate::cluster::{Cluster, Home, Listeners, PLAINTEXT};
use crate::port::Port;
use crate::tools::{self, ClassPath, QUICK_JVM};

const CONTROLLER: &str = "CONTROLLER";
const CLUSTER_ID: &str = "a3NpZnQtdGVzdC1rYWZrYQ";

/// Where a test cluster departs from Kafka's defaults. None of these changes how a fetch is served.
const SETTINGS: [(&str, &str); 9] = [
    ("process.roles", "broker,controller"),
    ("controller.listener.names", CONTROLLER),
    ("inter.broker.listener.name", PLAINTEXT),
    // Tests write records with old timestamps.
    ("log.retention.ms", "-1"),
    ("log.cleaner.backoff.ms", "500"),
    ("log.cleaner.dedupe.buffer.size", "8388608"),
    ("group.initial.rebalance.delay.ms", "0"),
    ("offsets.topic.num.partitions", "6"),
    ("transaction.state.log.num.partitions", "3"),
];

/// The JVM options of Kafka's own start script.
const SERVER_JVM: [&str; 5] = [
    "-Xms1g",
    "-Xmx1g",
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
];

/// Describes a KRaft cluster in which every node is both broker and controller.
///
/// By default: one broker, a plain-text listener on a free port, and data that is thrown away.
#[derive(Clone, Debug)]
pub struct ClusterBuilder {
    version: String,
    brokers: u16,
    first_port: Option<u16>,
    kept_as: Option<String>,
    protocols: BTreeMap<String, String>,
    settings: BTreeMap<String, String>,
    format_arguments: Vec<String>,
    logs_requests: bool,
    advertised: BTreeMap<String, String>,
    jvm_options: Vec<String>,
}

impl Default for ClusterBuilder {
    fn default() -> Self {
        let plain = |name: &str| (name.to_owned(), PLAINTEXT.to_owned());
        Self {
            version: KAFKA_VERSION.to_owned(),
            brokers: 1,
            first_port: None,
            kept_as: None,
            protocols: [plain(PLAINTEXT), plain(CONTROLLER)].into(),
            settings: BTreeMap::new(),
            format_arguments: Vec::new(),
            logs_requests: false,
            advertised: BTreeMap::new(),
            jvm_options: Vec::new(),
        }
    }
}

impl ClusterBuilder {
    /// Runs another release of Apache Kafka.
    pub fn version(mut self, version: &str) -> Self {
        self.version = version.to_owned();
        self
    }

    /// The number of brokers. Their ids count from 1.
    pub fn brokers(mut self, brokers: u16) -> Self {
        self.brokers = brokers;
        self
    }

    /// Puts the first broker's plain-text listener on this port, and the others on the next ones.
    pub fn first_port(mut self, port: u16) -> Self {
        self.first_port = Some(port);
        self
    }

    /// Keeps the data between runs under this name, and sets the JVM up for long, heavy use.
    pub fn kept_as(mut self, name: &str) -> Self {
        self.kept_as = Some(name.to_owned());
        self
    }

    /// Adds a listener with a security protocol, such as `SASL_SSL`, on a free port of each broker.
    pub fn listener(mut self, name: &str, protocol: &str) -> Self {
        self.protocols.insert(name.to_owned(), protocol.to_owned());
        self
    }

    /// Has a listener advertise `HOST:PORT`, or `HOST` with its own port, in place of its address.
    pub fn advertise(mut self, listener: &str, address: &str) -> Self {
        self.advertised.insert(listener.to_owned(), address.to_owned());
        self
    }

    pub fn jvm_option(mut self, option: &str) -> Self {
        self.jvm_options.push(option.to_owned());
        self
    }

    /// Sets a line of every broker's `server.properties`, overriding any default.
    pub fn setting(mut self, key: &str, value: impl ToString) -> Self {
        self.settings.insert(key.to_owned(), value.to_string());
        self
    }

    /// Adds an argument for `kafka-storage format`, such as `--add-scram=…`.
    pub fn format_argument(mut self, argument: &str) -> Self {
        self.format_arguments.push(argument.to_owned());
        self
    }

    /// Has each broker write every request and response to its [`Cluster::log`].
    pub fn log_requests(mut self) -> Self {
        self.logs_requests = true;
        self
    }

    /// Starts the brokers and waits until all serve. They never outlive this process.
    pub fn start(self) -> Result<Cluster> {
        let mut cluster = self.lay_out(true)?;
        cluster.launch(Broker::spawn_tethered)?;
        Ok(cluster)
    }

    /// Starts brokers that run until [`Cluster::stop_detached`], and gives their addresses.
    pub fn start_detached(self) -> Result<String> {
        ensure!(self.kept_as.is_some(), "a detached cluster needs a name");
        let mut cluster = self.lay_out(false)?;
        cluster.launch(Broker::spawn_detached)?;
        Ok(cluster.release())
    }

    fn lay_out(&self, tethered: bool) -> Result<Cluster> {
        let home = match &self.kept_as {
            Some(name) => Home::kept(name)?,
            None => Home::temporary()?,
        };
        let running = home.nodes()?.iter().any(|node| broker::is_running(node));
        ensure!(!running, "this cluster is already running");

        let launcher = tools::workspace().join("crates/testkit/java/Broker.java");
        let classes = ClassPath::kafka(&self.version)?.compile(&[launcher])?;
        let ports = (0..self.brokers).map(|index| self.reserve_ports(index));
        let ports: Vec<Listeners> = ports.collect::<Result<_>>()?;
        let mut brokers = Vec::new();
        for id in 1..=ports.len() {
            let folder = home.path().join(id.to_string());
            fs::create_dir_all(&folder)?;
            let file = folder.join("server.properties");
            fs::write(&file, self.properties(id, &folder, &ports))?;
            let command = self.command(&classes, &file, tethered)?;
            brokers.push(Broker::new(folder, command));
        }
        Ok(Cluster::new(brokers, ports, home))
    }

    fn reserve_ports(&self, index: u16) -> Result<Listeners> {
        let reserve = |name: &String| {
            let port = match self.first_port {
                Some(first) if name == PLAINTEXT => Port::exactly(first.saturating_add(index))?,
                _ => Port::any()?,
            };
            Ok((name.clone(), port))
        };
        self.protocols.keys().map(reserve).collect()
    }

    fn properties(&self, id: usize, folder: &Path, ports: &[Listeners]) -> String {
        let own = &ports[id - 1];
        let url = |(name, port): (&String, &Port)| format!("{name}://127.0.0.1:{}", port.number);
        let advertised = own.iter().filter(|(name, _)| *name != CONTROLLER);
        let advertised = advertised.map(|(name, port)| match self.advertised.get(name) {
            Some(address) if address.contains(':') => format!("{name}://{address}"),
            Some(host) => format!("{name}://{host}:{}", port.number),
            None => url((name, port)),
        });
        let protocols = self.protocols.iter().map(|(name, p)| format!("{name}:{p}"));
        let voters = (1..).zip(ports);
        let voters = voters.map(|(id, p)| format!("{id}@127.0.0.1:{}", p[CONTROLLER].number));
        let replicas = self.brokers.min(3).to_string();

        let mut settings = BTreeMap::from(SETTINGS.map(|(key, value)| (key, value.to_owned())));
        settings.extend([
            ("node.id", id.to_string()),
            ("broker.rack", format!("rack-{id}")),
            ("log.dirs", folder.join("data").display().to_string()),
            ("listeners", commas(own.iter().map(url))),
            ("advertised.listeners", commas(advertised)),
            ("listener.security.protocol.map", commas(protocols)),
            ("controller.quorum.voters", commas(voters)),
            ("offsets.topic.replication.factor", replicas.clone()),
            ("transaction.state.log.replication.factor", replicas),
            ("transaction.state.log.min.isr", "1".to_owned()),
        ]);
        settings.extend(self.settings.iter().map(|(k, v)| (k.as_str(), v.clone())));
        let lines = settings.iter().map(|(k, v)| format!("{k}={v}\n"));
        lines.collect()
    }

    fn command(&self, classes: &ClassPath, properties: &Path, tethered: bool) -> Result<Command> {
        let mut java = classes.java()?;
        match self.kept_as {
            Some(_) => java.args(SERVER_JVM),
            None => java.args(QUICK_JVM),
        };
        if self.logs_requests {
            java.arg("-Dorg.slf4j.simpleLogger.log.kafka.request.logger=debug");
        }
        // This logger announces that the broker has started.
        java.arg("-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info")
            .arg("-Dorg.slf4j.simpleLogger.showDateTime=true")
            .arg(format!("-Dksift.tethered={tethered}"))
            .args(&self.jvm_options)
            .arg("Broker")
            .arg(properties)
            .args(["--cluster-id", CLUSTER_ID])
            .args(&self.format_arguments);
        Ok(java)
    }
}

fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}
