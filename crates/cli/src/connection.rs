//! The flags that say which cluster is meant.

use anyhow::Context;
use clap::Args;
use ksift_engine::Cluster;
use ksift_formats::Sources;
use ksift_kafka::Settings;
use ksift_sandbox::demo::{self, Demo};

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// Brokers to start from
    #[arg(short, long, global = true, env = "KSIFT_BOOTSTRAP", value_name = "HOST:PORT,...")]
    bootstrap: Option<String>,

    /// Use the built-in sample cluster
    #[arg(long, global = true)]
    demo: bool,
}

pub struct Connection {
    pub cluster: Cluster,
    /// It stops when dropped.
    _demo: Option<Demo>,
}

impl ConnectionArgs {
    pub fn open(&self) -> anyhow::Result<Connection> {
        let demo = self.demo.then(|| demo::start(demo::Ports::default())).transpose()?;
        let bootstrap = demo
            .as_ref()
            .map(|demo| demo.kafka.bootstrap().to_owned())
            .or_else(|| self.bootstrap.clone());
        let bootstrap = bootstrap
            .context("no cluster given: pass -b HOST:PORT, set KSIFT_BOOTSTRAP, or try --demo")?;
        Ok(Connection {
            cluster: Cluster::new(Settings::new(&bootstrap)?, Sources::default()),
            _demo: demo,
        })
    }
}
