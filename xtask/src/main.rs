//! Development tasks, run as `cargo xtask TASK`. See docs/development.md.

mod bench;
mod kafka;
mod system;
mod test;
mod web;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the formatters' checks, the linters and all tests, against a Kafka of their own
    Test(test::Options),
    /// Start or stop a local Apache Kafka
    #[command(subcommand)]
    Kafka(kafka::Action),
    /// Measure ksift and its peers on real Kafka, and compare the figures with the targets
    Bench(bench::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(options) => options.run(),
        Task::Kafka(action) => action.run(),
        Task::Bench(options) => options.run(),
    }
}
