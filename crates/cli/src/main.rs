//! The `ksift` command: arguments in, text out.
//!
//! Each subcommand is a module with its arguments and a `run`. They turn arguments into a query
//! for the engine, and [`show`] what comes back. Standard output carries data only.

mod cluster;
mod connection;
mod demo;
mod exit;
mod get;
mod groups;
mod search;
mod serve;
mod show;
mod topics;
mod ui;
mod write;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use connection::ConnectionArgs;
use exit::Exit;

/// ripgrep for Kafka: find one record among billions, or watch a topic live.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  ksift demo                                          try it on a sample cluster
  ksift ui -b kafka:9092                              search in the browser
  ksift topics -b kafka:9092                          list the topics
  ksift search orders -b kafka:9092 --text ORD-42     find the records that hold some text
  ksift tail logs -b kafka:9092 -e 'ERROR|WARN'       watch for errors

Exit status: 0 matches found, or done; 1 no match in the whole range; 2 an error, or an answer that may be missing records; 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Subcommand)]
enum Command {
    Search(search::SearchArgs),
    Tail(search::TailArgs),
    Get(get::GetArgs),
    Produce(write::produce::ProduceArgs),
    Replay(write::replay::ReplayArgs),
    Template(write::template::TemplateArgs),
    Topics(topics::TopicsArgs),
    Groups(groups::GroupsArgs),
    Cluster(cluster::ClusterArgs),
    Ui(ui::UiArgs),
    Serve(serve::ServeArgs),
    Demo(demo::DemoArgs),
}

fn main() -> ExitCode {
    let exit = run(Cli::parse()).unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return Exit::Success;
        }
        show::note(&format!("{error:#}"));
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}

fn run(Cli { command, connection }: Cli) -> anyhow::Result<Exit> {
    let runtime = tokio::runtime::Runtime::new()?;
    let exit = runtime.block_on(async {
        match command {
            Command::Search(args) => search::search(args, &connection.open()?.cluster).await,
            Command::Tail(args) => search::tail(args, &connection.open()?.cluster).await,
            Command::Get(args) => get::run(args, &connection.open()?.cluster).await,
            Command::Produce(args) => write::produce::run(args, connection).await,
            Command::Replay(args) => write::replay::run(args, &connection).await,
            Command::Template(args) => write::template::run(args, connection),
            Command::Topics(args) => topics::run(args, &connection.open()?.cluster).await,
            Command::Groups(args) => groups::run(args, &connection.open()?.cluster).await,
            Command::Cluster(args) => cluster::run(args, &connection).await,
            Command::Ui(args) => ui::run(&args, &connection).await,
            Command::Serve(args) => serve::run(args).await,
            Command::Demo(args) => demo::run(&args).await,
        }
    });
    // Work that a search no longer needs is not waited for.
    runtime.shutdown_background();
    exit
}
