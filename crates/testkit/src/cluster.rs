//! A running cluster.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::ClusterBuilder;
use crate::broker::{self, Broker};
use crate::port::Port;
use crate::tools;

pub(crate) const PLAINTEXT: &str = "PLAINTEXT";

/// One broker's ports, by listener name.
pub(crate) type Listeners = BTreeMap<String, Port>;

/// The folder that holds a folder for each broker.
pub(crate) enum Home {
    Kept(PathBuf),
    Temporary(TempDir),
}

impl Home {
    pub(crate) fn kept(name: &str) -> Result<Self> {
        Ok(Self::Kept(tools::folder(&format!("clusters/{name}"))?))
    }

    pub(crate) fn temporary() -> Result<Self> {
        let clusters = tools::folder("clusters")?;
        Ok(Self::Temporary(TempDir::with_prefix_in("test-", clusters)?))
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Kept(path) => path,
            Self::Temporary(folder) => folder.path(),
        }
    }

    pub(crate) fn nodes(&self) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(self.path())?;
        entries.map(|entry| Ok(entry?.path())).collect()
    }
}

/// Real Kafka brokers on loopback, killed when this is dropped. Broker ids count from 1.
pub struct Cluster {
    // Fields drop in this order: the processes end before their ports and files are given up.
    brokers: Vec<Broker>,
    ports: Vec<Listeners>,
    _home: Home,
}

impl Cluster {
    pub fn builder() -> ClusterBuilder {
        ClusterBuilder::default()
    }

    pub(crate) fn new(brokers: Vec<Broker>, ports: Vec<Listeners>, home: Home) -> Self {
        Self { brokers, ports, _home: home }
    }

    pub(crate) fn launch(&mut self, spawn: fn(&mut Broker) -> Result<()>) -> Result<()> {
        // No broker serves until a majority of the controllers is up.
        self.brokers.iter_mut().try_for_each(spawn)?;
        self.brokers.iter_mut().try_for_each(Broker::wait_until_serving)
    }

    pub(crate) fn release(mut self) -> String {
        self.brokers.iter_mut().for_each(Broker::release);
        self.bootstrap()
    }

    /// Every broker's plain-text address, separated by commas.
    pub fn bootstrap(&self) -> String {
        self.listener(PLAINTEXT)
    }

    /// Every broker's address on the listener of this name, separated by commas.
    pub fn listener(&self, name: &str) -> String {
        let address = |ports: &Listeners| format!("127.0.0.1:{}", ports[name].number);
        self.ports.iter().map(address).collect::<Vec<_>>().join(",")
    }

    /// The folder of a partition's segment files on a broker.
    pub fn partition_folder(&self, id: usize, topic: &str, partition: i32) -> PathBuf {
        let data = self.brokers[id - 1].folder.join("data");
        data.join(format!("{topic}-{partition}"))
    }

    /// What a broker has logged since it was last started.
    pub fn log(&self, id: usize) -> Result<String> {
        self.brokers[id - 1].log()
    }

    /// Shuts a broker down in good order, handing its leaderships over.
    pub fn stop(&mut self, id: usize) -> Result<()> {
        self.brokers[id - 1].end(Signal::TERM)
    }

    /// Ends a broker as a crash would.
    pub fn kill(&mut self, id: usize) -> Result<()> {
        self.brokers[id - 1].end(Signal::KILL)
    }

    /// Freezes a broker: it accepts connections, but answers nothing until it is resumed.
    pub fn pause(&mut self, id: usize) -> Result<()> {
        self.brokers[id - 1].signal(Signal::STOP)
    }

    pub fn resume(&mut self, id: usize) -> Result<()> {
        self.brokers[id - 1].signal(Signal::CONT)
    }

    /// Starts a stopped or killed broker again, on the same ports and data, and waits until it serves.
    pub fn restart(&mut self, id: usize) -> Result<()> {
        let broker = &mut self.brokers[id - 1];
        broker.spawn_tethered()?;
        broker.wait_until_serving()
    }

    /// Stops the detached cluster of this name if it runs, and with `wipe` deletes its data.
    pub fn stop_detached(name: &str, wipe: bool) -> Result<()> {
        let home = Home::kept(name)?;
        let nodes = home.nodes()?;
        // The last of several nodes has no quorum to take its leave from, and would wait minutes.
        let orderly = nodes.len() == 1 && !wipe;
        let signal = if orderly { Signal::TERM } else { Signal::KILL };
        for node in &nodes {
            broker::stop_detached(node, signal)?;
        }
        if wipe {
            fs::remove_dir_all(home.path())?;
        }
        Ok(())
    }
}
