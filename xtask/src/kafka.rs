//! `cargo xtask kafka`: a cluster to develop against.

use anyhow::Result;
use clap::{Subcommand, value_parser};
use ksift_testkit::{BOOTSTRAP_VARIABLE, Cluster};

const DEFAULT_PORT: u16 = 19092;

#[derive(Subcommand)]
pub enum Action {
    /// Start Kafka on loopback and leave it running; topics survive a restart
    Up {
        /// The number of brokers; to change it, first run `down --wipe`
        #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(1..=9))]
        brokers: u16,
        /// The first broker's port; the others take the next ones
        #[arg(long, default_value_t = DEFAULT_PORT)]
        port: u16,
    },
    /// Stop the cluster that `up` started
    Down {
        /// The port that `up` was given
        #[arg(long, default_value_t = DEFAULT_PORT)]
        port: u16,
        /// Delete its data too
        #[arg(long)]
        wipe: bool,
    },
}

impl Action {
    pub fn run(self) -> Result<()> {
        let name = |port| format!("dev-{port}");
        match self {
            Self::Up { brokers, port } => {
                let cluster = Cluster::builder().brokers(brokers).first_port(port);
                let bootstrap = cluster.kept_as(&name(port)).start_detached()?;
                println!("export KSIFT_BOOTSTRAP={bootstrap} {BOOTSTRAP_VARIABLE}={bootstrap}");
                Ok(())
            }
            Self::Down { port, wipe } => Cluster::stop_detached(&name(port), wipe),
        }
    }
}
