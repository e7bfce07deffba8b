//! Development tasks, run as `cargo xtask TASK`. See docs/development.md.

mod kafka;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Start or stop a local Apache Kafka
    #[command(subcommand)]
    Kafka(kafka::Action),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Kafka(action) => action.run(),
    }
}
