//! `cargo xtask bench`.
//!
//! Each file in [`suites`] lists [`Row`]s: a [`Job`] for ksift, and the targets that it must meet
//! beside other jobs. A job is a program to run on a [`Topic`]. The chosen rows' jobs are run topic
//! by topic ([`schedule`]), each through [`measure`], and [`report`] prints their medians. The
//! [`Lab`] knows where the programs are and how each is called.

mod job;
mod lab;
mod measure;
mod report;
mod row;
mod schedule;
mod secure;
mod suites;
mod team;
mod topic;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;
use ksift_testkit::tools::{self, ClassPath};
use ksift_testkit::{Cluster, KAFKA_VERSION};
use regex::Regex;

use crate::system::{self, CURL, GNU_TIME, GO, JDK, JQ, KCAT, MAVEN, OPENSSL, RIPGREP};
use crate::web::{self, Web};
use job::Job;
use lab::Lab;
use row::Row;
use topic::Topic;

const TLS_WARM_UPS: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Measure only the rows whose name matches this regular expression
    #[arg(long, value_name = "PATTERN")]
    only: Option<Regex>,
    /// Records in a full-size topic; the slower shapes hold a fixed share of this
    #[arg(long, default_value_t = 20_000_000, value_parser = value_parser!(u64).range(100_000..))]
    records: u64,
    /// Timed runs of each program
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// How long the team's server is kept under load
    #[arg(long, default_value_t = 300, value_parser = value_parser!(u64).range(10..))]
    load_seconds: u64,
    /// Run only ksift and the floor
    #[arg(long)]
    skip_peers: bool,
    /// Use a running broker, and load any missing `bench-*` topics into it; leaves the TLS rows out
    #[arg(short, long, value_name = "HOST:PORT")]
    bootstrap: Option<String>,
    /// Build the programs, load the data and list the rows, but measure nothing
    #[arg(long)]
    prepare: bool,
}

impl Options {
    pub fn run(self) -> Result<()> {
        system::require(&[JDK, MAVEN, GO, KCAT, OPENSSL, RIPGREP, JQ, CURL, GNU_TIME])?;
        let (bootstrap, secured, _own_cluster) = match &self.bootstrap {
            Some(address) => (address.clone(), None, None),
            None => {
                let (cluster, secured) = secure::start(Cluster::builder().kept_as("bench"))?;
                (cluster.bootstrap(), Some(secured), Some(cluster))
            }
        };
        let lab = Lab::build(bootstrap.clone(), secured, self.records)?;
        let rows = self.choose(suites::all(&lab)?)?;
        let topics: BTreeSet<&Topic> = rows.iter().flat_map(Row::jobs).map(|j| &j.topic).collect();
        let web = self.wants(web::BENCH_ROW).then(Web::install).transpose()?;
        // All loading comes first, so that the broker is not still writing during a measurement.
        for topic in &topics {
            lab.load(topic)?;
        }
        let team = Vec::from_iter(team::ROWS.into_iter().filter(|row| self.wants(row.name)));
        for topic in BTreeSet::from_iter(team.iter().flat_map(|row| row.topics(&lab))) {
            lab.load(&topic)?;
        }
        if self.prepare {
            rows.iter().for_each(|row| println!("{}", row.name));
            team.iter().for_each(|row| println!("{}", row.name));
            web.inspect(|_| println!("{}", web::BENCH_ROW));
            return Ok(());
        }
        rustix::fs::sync();
        // A broker's TLS is slow until it has been compiled, which would fall on whoever ran first.
        if let Some(row) = rows.iter().find(|row| row.name.starts_with("TLS")) {
            (0..TLS_WARM_UPS).try_for_each(|_| measure::once(&row.ksift).map(drop))?;
        }
        let mut results = schedule::Results::default();
        for topic in topics {
            results.measure(&lab.floor(topic), &rows, self.runs)?;
        }
        if !rows.is_empty() {
            print!("{}", report::markdown(&rows, &results));
        }
        team::report(&team, &team::Setup { lab: &lab, bootstrap: &bootstrap, options: &self })?;
        web.map_or(Ok(()), |web| web.bench(&lab.binary(), &bootstrap))
    }

    fn wants(&self, row: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.is_match(row))
    }

    fn choose(&self, mut rows: Vec<Row>) -> Result<Vec<Row>> {
        let names: Vec<_> = rows
            .iter()
            .map(|row| &*row.name)
            .chain(team::ROWS.map(|row| row.name))
            .chain([web::BENCH_ROW])
            .collect();
        let any = names.iter().any(|name| self.wants(name));
        ensure!(any, "--only matches none of these rows:\n{}", names.join("\n"));
        rows.retain(|row| self.wants(&row.name));
        if self.skip_peers {
            rows.iter_mut().for_each(Row::drop_peers);
        }
        Ok(rows)
    }
}

/// A file or folder under `bench/`.
pub fn source(path: &str) -> PathBuf {
    tools::workspace().join("bench").join(path)
}

/// The Java peer, compiled, with its libraries.
pub fn java_peer() -> Result<ClassPath> {
    ClassPath::resolve(&source("java/pom.xml"), KAFKA_VERSION)?
        .compile(&[source("java/Scan.java"), source("java/Tests.java")])
}
