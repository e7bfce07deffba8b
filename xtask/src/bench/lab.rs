//! The programs that the benchmark runs, and how each is called.
//!
//! The peers' settings are the fastest that trials found; the franz-go and Java peers hold theirs as
//! defaults. Each peer checks CRCs if its client does by default: those two do, and kcat does not.

use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use anyhow::{Context, Result};
use ksift_sandbox::registry::{Registry, Schema};
use ksift_testkit::tools::{self, ClassPath};

use super::job::{Job, Output, Question};
use super::secure::{Login, Secured};
use super::topic::{Encoding, NEEDLE, Shape, Topic};
use super::{java_peer, source};
use crate::system::{cargo, show};

/// librdkafka stops fetching for a second when its queue is full, so the queue holds more than that.
const KCAT_TUNING: &str =
    "-X fetch.wait.max.ms=10 -X queued.min.messages=600000 -X queued.max.messages.kbytes=2097151";

/// Kafka 4.4 refuses the SCRAM of librdkafka 2.0, which Debian's kcat has. PLAIN costs kcat less.
const KCAT_LOGIN: &str = "-X sasl.mechanism=PLAIN";

/// Several pipelines side by side, each on a slice of the topic, are three times as fast as one.
const KCAT_PIPELINES_PER_CORE: usize = 3;

const JVM_TUNING: [&str; 3] = ["-XX:+UseParallelGC", "-Xms512m", "-Xmx512m"];

#[derive(Clone)]
pub struct Lab {
    bootstrap: String,
    /// Tells the jobs on a secured listener from the same ones on others.
    remark: &'static str,
    login: Option<Login>,
    secured: Option<Secured>,
    full_size: u64,
    /// Cargo's target folder.
    target: PathBuf,
    java: ClassPath,
    registry: Rc<Registry>,
}

impl Lab {
    /// Builds every program.
    pub fn build(bootstrap: String, secured: Option<Secured>, full_size: u64) -> Result<Self> {
        let xtask = std::env::current_exe()?;
        let target = xtask.ancestors().nth(2).context("xtask is outside a target folder")?;
        let lab = Self {
            bootstrap,
            remark: "",
            login: None,
            secured,
            full_size,
            target: target.to_owned(),
            java: java_peer()?,
            registry: registry()?.into(),
        };
        show(&mut cargo(&["build", "--release", "--bins", "--examples"]))?;
        let mut go = tools::go("go")?;
        show(go.args(["build", "-o"]).arg(lab.built("")).arg("./...").current_dir(source("go")))?;
        Ok(lab)
    }

    /// The same programs on the near secured listener, and on the far one.
    pub fn secured(&self) -> Option<[Self; 2]> {
        let Secured { near, far, login } = self.secured.clone()?;
        let on = |(bootstrap, remark)| Self {
            bootstrap,
            remark,
            login: Some(login.clone()),
            ..self.clone()
        };
        Some([(near, " over TLS"), (far, " over TLS from afar")].map(on))
    }

    fn job(
        &self,
        label: &str,
        topic: &Topic,
        question: Question,
        command: &Command,
        output: Output,
    ) -> Job {
        Job::new(&format!("{label}{}", self.remark), topic, question, command, output)
    }

    /// A Go program, or a file that one has made.
    pub fn built(&self, name: &str) -> PathBuf {
        self.target.join("bench").join(name)
    }

    pub fn bootstrap(&self) -> &str {
        &self.bootstrap
    }

    pub fn binary(&self) -> PathBuf {
        self.target.join("release/ksift")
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
                .args(["-encoding", encoding.name(), "-codec", codec])
                .arg(format!("-schema={}", source("schemas/order.avsc").display()))
                .arg(format!("-schema-id={}", encoding as u32))
                .arg(format!("-records={}", topic.records))
                .arg(format!("-partitions={partitions}"))
                .arg(format!("-batch-bytes={batch_bytes}")),
        )
        .map(drop)
    }

    /// `ksift search`, which by default prints each match as a line of JSON.
    pub fn ksift(&self, topic: &Topic, question: Question, arguments: &[&str]) -> Job {
        let mut ksift = Command::new(self.binary());
        ksift.args(["search", &topic.name, "-b", &self.bootstrap]).args(arguments);
        if topic.shape.encoding != Encoding::Json {
            ksift.args(["-r", &self.registry.url()]);
        }
        if let Some(login) = &self.login {
            ksift.arg("-F").arg(&login.librdkafka);
        }
        let label = [&["ksift"], arguments].concat().join(" ");
        self.job(&label, topic, question, &ksift, Output::Lines)
    }

    /// `ksift ui` and curl, started for one search. `conditions` are members of the query's JSON.
    pub fn api(&self, topic: &Topic, question: Question, conditions: &str) -> Job {
        let request =
            format!(r#"{{"query":{{"topics":["{}"],{conditions}}},"limit":200000}}"#, topic.name);
        let mut script = Command::new(source("api-search.sh"));
        script.arg(self.binary()).args([&self.bootstrap, &request]);
        Job::new("ksift ui | curl", topic, question, &script, Output::Lines)
    }

    /// Fetches, checks and decompresses every batch, and does no more.
    pub fn floor(&self, topic: &Topic) -> Job {
        let mut floor = Command::new(self.target.join("release/examples/floor"));
        floor.args([&self.bootstrap, &topic.name]);
        floor.args(self.login.iter().map(|login| &login.librdkafka));
        self.job("floor", topic, Question::Everything, &floor, Output::Count)
    }

    /// ksift's engine reading the newest 100 records on secured connections that are already open.
    pub fn warm_newest(&self, topic: &Topic) -> Job {
        let mut warm = Command::new(self.target.join("release/examples/warm"));
        warm.args([&self.bootstrap, &topic.name])
            .args(self.login.iter().map(|login| &login.librdkafka));
        self.job(
            "ksift's engine, warm",
            topic,
            Question::Newest100,
            &warm,
            Output::CountAndOwnTimes,
        )
    }

    fn kcat_line(&self, topic: &Topic) -> String {
        let login = self
            .login
            .as_ref()
            .map(|login| format!(" -F {} {KCAT_LOGIN}", login.librdkafka.display()));
        let login = login.unwrap_or_default();
        format!("kcat -C -q -e{login} -b {} -t {} {KCAT_TUNING}", self.bootstrap, topic.name)
    }

    /// One kcat, printing a line for each record.
    pub fn kcat(&self, topic: &Topic, question: Question, arguments: &str) -> Job {
        let line = format!("{} {arguments}", self.kcat_line(topic));
        let mut kcat = Command::new("kcat");
        kcat.args(line.split(' ').skip(1));
        self.job(&format!("kcat {arguments}"), topic, question, &kcat, Output::Lines)
    }

    /// kcat piped to `filter`, a shell command that prints a line for each match, on all cores.
    pub fn kcat_into(&self, topic: &Topic, question: Question, filter: &str) -> Result<Job> {
        self.tuned_kcat_into(topic, question, "", filter)
    }

    /// The same with further arguments for kcat.
    pub fn tuned_kcat_into(
        &self,
        topic: &Topic,
        question: Question,
        tuning: &str,
        filter: &str,
    ) -> Result<Job> {
        let pipelines = KCAT_PIPELINES_PER_CORE * std::thread::available_parallelism()?.get();
        let slices: Vec<_> = match topic.shape.partitions {
            1 => {
                let each = topic.records.div_ceil(pipelines as u64);
                (0..pipelines as u64).map(|n| format!("-p 0 -o {} -c {each}", n * each)).collect()
            }
            partitions => (0..partitions).map(|partition| format!("-p {partition}")).collect(),
        };
        // rg fails when its slice has no match. A real failure shows as a wrong count.
        let pipeline = format!("{} {tuning} $0 | {filter}; true", self.kcat_line(topic));
        let spread = format!(r#"printf '%s\0' "$@" | xargs -0 -n 1 -P {pipelines} sh -c "$0""#);
        let mut shell = Command::new("sh");
        shell.args(["-c", &spread, &pipeline]).args(slices);
        let label = format!("kcat | {}", filter.split(' ').next().unwrap_or_default());
        Ok(self.job(&label, topic, question, &shell, Output::Lines))
    }

    /// The franz-go peer, with the flags of bench/go/cmd/scan.
    pub fn franz_go(&self, label: &str, topic: &Topic, question: Question, flags: &[&str]) -> Job {
        let mut scan = Command::new(self.built("scan"));
        scan.args(["-bootstrap", &self.bootstrap, "-topic", &topic.name]).args(flags);
        scan.args(self.login.iter().flat_map(|login| &login.franz_go));
        self.job(label, topic, question, &scan, Output::Count)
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
        java.args(self.login.iter().map(|login| format!("-Dsettings={}", login.java.display())));
        java.args(JVM_TUNING).args(["Scan", &self.bootstrap, &topic.name]).args(test);
        Ok(self.job(label, topic, question, &java, Output::CountAndOwnTimes))
    }
}

fn registry() -> Result<Registry> {
    let registry = Registry::start()?;
    let text = |file| std::fs::read_to_string(source("schemas").join(file));
    let (avro, protobuf) =
        (Schema::avro(text("order.avsc")?), Schema::protobuf(text("order.proto")?));
    registry.register_with_id("bench-avro-value", avro, Encoding::Avro as u32);
    registry.register_with_id("bench-protobuf-value", protobuf, Encoding::Protobuf as u32);
    Ok(registry)
}
