//! `ksift cluster`

use std::num::NonZeroU64;

use anyhow::ensure;
use clap::{Args, Subcommand};
use ksift_config::{Profile, Step, Store};
use serde::Serialize;

use crate::connection::ConnectionArgs;
use crate::exit::Exit;
use crate::show::{self, Grid, ListingArgs, or_dash};

/// Save connections, and find out why one fails
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift cluster check -F client.properties
  ksift cluster add prod -F client.properties --read-only
  ksift search orders --cluster prod --text ORD-42")]
pub struct ClusterArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Save what the connection flags say under a name, for --cluster
    Add(AddArgs),
    /// List the saved clusters, without their secrets
    List(ListingArgs),
    /// Forget a saved cluster
    Remove { name: String },
    /// Try a connection step by step: name, socket, TLS, login, each broker, the registry
    Check {
        /// A saved cluster [default: what the connection flags say]
        #[arg(conflicts_with = "cluster")]
        name: Option<String>,
        #[command(flatten)]
        listing: ListingArgs,
    },
}

#[derive(Args)]
struct AddArgs {
    name: String,

    /// Take a setting from an environment variable at each use, so that no secret is saved
    #[arg(long, value_name = "NAME=VARIABLE")]
    from_env: Vec<String>,

    /// Never write to this cluster
    #[arg(long)]
    read_only: bool,

    /// Never fetch faster than this from this cluster
    #[arg(long, value_name = "N")]
    max_bytes_per_second: Option<NonZeroU64>,

    /// Overwrite a saved cluster of this name
    #[arg(long)]
    replace: bool,
}

#[derive(Serialize)]
struct Named {
    name: String,
    #[serde(flatten)]
    profile: Profile,
}

pub async fn run(args: ClusterArgs, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    match args.action {
        Action::Add(args) => add(args, connection)?,
        Action::List(listing) => list(&listing)?,
        Action::Remove { name } => Store::of_user()?.remove(&name)?,
        Action::Check { name, listing } => {
            let (profile, _demo) = connection.profile(name.as_deref())?;
            let report = ksift_config::check(&profile.set_up()?).await;
            listing.print(&report.steps, || steps(&report.steps))?;
            return Ok(Exit::unless(!report.passed));
        }
    }
    Ok(Exit::Success)
}

fn add(args: AddArgs, connection: &ConnectionArgs) -> anyhow::Result<()> {
    let (mut profile, demo) = connection.profile(None)?;
    ensure!(demo.is_none(), "the sample cluster cannot be saved: it ends with the command");
    args.from_env.iter().try_for_each(|pair| profile.properties.set_variable(pair))?;
    profile.read_only |= args.read_only;
    profile.max_bytes_per_second = args.max_bytes_per_second.or(profile.max_bytes_per_second);
    let (store, name) = (Store::of_user()?, &args.name);
    if args.replace { store.replace(name, &profile) } else { store.add(name, &profile) }?;
    show::note(&format!(
        "saved in {}; try it with: ksift cluster check {name}",
        store.path().display()
    ));
    Ok(())
}

fn list(listing: &ListingArgs) -> anyhow::Result<()> {
    let saved = Store::of_user()?.list()?.into_iter();
    let saved: Vec<_> = saved.map(|(name, profile)| Named { name, profile }).collect();
    Ok(listing.print(&saved, || {
        let mut grid = Grid::new(&["NAME", "BOOTSTRAP", "SECURITY", "REGISTRY", "NOTES"]);
        for Named { name, profile } in &saved {
            let shown = |name| or_dash(profile.properties.show(name));
            let rate =
                profile.max_bytes_per_second.map(|rate| format!("at most {rate} bytes a second"));
            let notes: Vec<_> =
                profile.read_only.then(|| "read-only".to_owned()).into_iter().chain(rate).collect();
            let [bootstrap, security, registry] =
                ["bootstrap.servers", "security.protocol", "schema.registry.url"].map(shown);
            grid.row([name, &bootstrap, &security, &registry, &notes.join(", ")]);
        }
        grid
    })?)
}

fn steps(steps: &[Step]) -> Grid {
    let mut grid = Grid::new(&["STEP", "OUTCOME", "DETAIL"]);
    for Step { stage, outcome, detail } in steps {
        let [stage, outcome] =
            [format!("{stage:?}"), format!("{outcome:?}")].map(|word| word.to_lowercase());
        grid.row([&stage, &outcome, detail]);
    }
    grid
}
