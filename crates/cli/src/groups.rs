//! `ksift groups`

use clap::Args;
use ksift_engine::Cluster;
use ksift_engine::catalog::{self, GroupInfo};

use crate::exit::Exit;
use crate::show::{self, Grid, ListingArgs, or_dash};

/// List the consumer groups, or describe one
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift groups
  ksift groups billing
  ksift search --group billing --from committed -n 5     the records that it will read next")]
pub struct GroupsArgs {
    /// The group whose offsets and lag to show
    group: Option<String>,
    #[command(flatten)]
    listing: ListingArgs,
}

pub async fn run(args: GroupsArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    let (groups, missing) = catalog::groups(cluster, args.group.as_deref()).await?;
    args.listing.print(&groups, || {
        if args.group.is_some() { partitions(&groups[0]) } else { list(&groups) }
    })?;
    let missing = missing.iter().map(|error| format!("a broker's groups are missing: {error}"));
    let failed = groups
        .iter()
        .filter_map(|group| Some(format!("group {}: {}", group.name, group.error.as_ref()?)));
    let notes: Vec<_> = missing.chain(failed).collect();
    notes.iter().for_each(|note| show::note(note));
    Ok(Exit::unless(!notes.is_empty()))
}

fn list(groups: &[GroupInfo]) -> Grid {
    let mut grid = Grid::new(&["GROUP", "KIND", "STATE", ">MEMBERS", ">LAG", "TOPICS"]);
    for GroupInfo { name, kind, state, members, lag, topics, .. } in groups {
        grid.row([name, kind, state, &members.to_string(), &or_dash(*lag), &topics.join(", ")]);
    }
    grid
}

fn partitions(group: &GroupInfo) -> Grid {
    let mut grid = Grid::new(&["TOPIC", ">PARTITION", ">COMMITTED", ">END", ">LAG", "MEMBER"]);
    for at in &group.partitions {
        let member = or_dash(at.member.as_ref());
        grid.row([
            at.topic.clone(),
            at.partition.to_string(),
            or_dash(at.committed),
            or_dash(at.end),
            or_dash(at.lag),
            member,
        ]);
    }
    grid
}
