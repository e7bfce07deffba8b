//! `ksift demo`

use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use ksift_config::Profile;
use ksift_sandbox::demo::{self, Ports, SUGGESTIONS, TOPICS};
use ksift_server::GivenCluster;

use crate::exit::Exit;
use crate::show::Grid;
use crate::ui::UiArgs;

/// Run a sample cluster in memory, and the UI to try ksift on it
#[derive(Args)]
#[command(
    after_help = "Any command also takes --demo, which uses the same data without this one running."
)]
pub struct DemoArgs {
    /// The loopback port of its broker [default: a free one]
    #[arg(long, value_name = "PORT")]
    kafka_port: Option<u16>,

    /// The loopback port of its Schema Registry [default: a free one]
    #[arg(long, value_name = "PORT")]
    registry_port: Option<u16>,

    #[command(flatten)]
    ui: UiArgs,
}

pub async fn run(args: &DemoArgs) -> anyhow::Result<Exit> {
    let server = args.ui.bind()?;
    let ports =
        Ports { kafka: args.kafka_port.unwrap_or(0), registry: args.registry_port.unwrap_or(0) };
    let demo = demo::start(ports).context("cannot start the sample cluster")?;
    let (bootstrap, registry) = (demo.kafka.bootstrap(), demo.registry.url());
    // As it was typed, so that the commands work where ksift is not installed yet.
    let program = std::env::args().next().unwrap_or_else(|| "ksift".to_owned());

    let mut out = io::stdout();
    writeln!(
        out,
        "A sample Kafka cluster is running at {bootstrap}, with a registry at {registry}."
    )?;
    writeln!(out, "Press Ctrl-C to stop them.\n")?;
    let mut topics = Grid::new(&["TOPIC", "HOLDS"]);
    TOPICS.iter().for_each(|topic| topics.row([topic.name, topic.description]));
    writeln!(
        out,
        "{topics}\nTry these in another terminal:\n\n  export KSIFT_BOOTSTRAP={bootstrap} KSIFT_REGISTRY={registry}"
    )?;
    for suggestion in SUGGESTIONS {
        let words = [program.as_str()].into_iter().chain(suggestion.arguments.iter().copied());
        writeln!(out, "\n  # {}\n  {}", suggestion.purpose, shlex::try_join(words)?)?;
    }
    writeln!(out)?;
    args.ui.serve(server, Some(for_the_ui(&bootstrap, &registry)?)).await
}

fn for_the_ui(bootstrap: &str, registry: &str) -> anyhow::Result<GivenCluster> {
    let mut profile = Profile::default();
    profile.properties.set("bootstrap.servers", bootstrap);
    profile.properties.set("schema.registry.url", registry);
    let flags = ["-b", bootstrap, "-r", registry].map(str::to_owned).into();
    Ok(GivenCluster {
        name: "demo".to_owned(),
        cluster: profile.set_up()?.into_cluster(),
        profile,
        flags,
    })
}
