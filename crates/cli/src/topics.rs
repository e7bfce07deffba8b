//! `ksift topics`

use clap::Args;
use ksift_engine::Cluster;
use ksift_engine::catalog::{self, TopicInfo};

use crate::exit::Exit;
use crate::show::{self, Grid, ListingArgs, or_dash};

/// List the topics, or describe one
#[derive(Args)]
#[command(after_help = "\
OFFSETS is the end less the start. Compaction and transaction markers make it more than the number of records, which `ksift search TOPIC --count` gives.

Examples:
  ksift topics
  ksift topics orders -o jsonl")]
pub struct TopicsArgs {
    /// The topic whose partitions to show
    topic: Option<String>,
    #[command(flatten)]
    listing: ListingArgs,
}

pub async fn run(args: TopicsArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    let topics = catalog::topics(cluster, args.topic.as_deref()).await?;
    args.listing.print(&topics, || {
        if args.topic.is_some() { partitions(&topics[0]) } else { list(&topics) }
    })?;
    let mut trouble = false;
    for topic in &topics {
        for (index, error) in
            topic.partitions.iter().filter_map(|at| Some((at.partition, at.error.as_ref()?)))
        {
            show::note(&format!("{} partition {index}: {error}", topic.name));
            trouble = true;
        }
    }
    Ok(Exit::unless(trouble))
}

fn list(topics: &[TopicInfo]) -> Grid {
    let mut grid = Grid::new(&["TOPIC", ">PARTITIONS", ">OFFSETS", "NOTES"]);
    for topic in topics {
        let notes = [(topic.compacted == Some(true), "compacted"), (topic.internal, "internal")];
        let notes: Vec<_> =
            notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
        grid.row([
            topic.name.to_string(),
            topic.partitions.len().to_string(),
            or_dash(topic.offsets),
            notes.join(", "),
        ]);
    }
    grid
}

fn partitions(topic: &TopicInfo) -> Grid {
    let mut grid =
        Grid::new(&[">PARTITION", ">LEADER", ">REPLICAS", ">START", ">END", ">OFFSETS", "NOTES"]);
    for at in &topic.partitions {
        let open = at.stable.filter(|_| at.stable < at.end);
        grid.row([
            at.partition.to_string(),
            or_dash(at.leader),
            at.replicas.to_string(),
            or_dash(at.start),
            or_dash(at.end),
            or_dash(at.end.zip(at.start).map(|(end, start)| end - start)),
            open.map(|offset| format!("open transaction at {offset}")).unwrap_or_default(),
        ]);
    }
    grid
}
