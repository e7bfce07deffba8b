//! `ksift replay`

use std::io::{self, IsTerminal};
use std::num::NonZeroU64;

use anyhow::{anyhow, ensure};
use clap::{ArgGroup, Args};
use ksift_config::Store;
use ksift_engine::Query;
use ksift_engine::write::{self, Destination, Placement, Replay, Report, SendStop};
use serde::Serialize;

use super::confirm;
use super::follow::{FollowArgs, Follower};
use crate::connection::ConnectionArgs;
use crate::exit::Exit;
use crate::search::{QueryArgs, RangeArgs, counted};
use crate::show::{Grid, ListingArgs};

/// Copy the records that match, byte for byte
#[derive(Args)]
#[command(
    group(ArgGroup::new("destination").required(true)),
    mut_arg("newest", |arg| arg.hide(true)),
    mut_arg("recent", |arg| arg.hide(true)),
    mut_arg("select", |arg| arg.hide(true)),
    after_help = "\
Examples:
  ksift replay orders --from 1h -f '.value.status == \"FAILED\"' --into orders-retry
  ksift replay orders.dlq --into-header kafka_dlt-original-topic --placement murmur2 --dry-run
  ksift replay orders --cluster prod --into-cluster staging --into orders --records-per-second 500
  ksift replay --cursor k1... --into orders-retry --yes        resume

Exit status: 0 all matches acknowledged; 1 no match; 2 an error, or not all were; 130 interrupted."
)]
pub struct ReplayArgs {
    /// The topic to copy to
    #[arg(long, value_name = "TOPIC", group = "destination", help_heading = "Copying")]
    into: Option<String>,

    /// Copy each record to the topic that this header of it names
    #[arg(long, value_name = "NAME", group = "destination", help_heading = "Copying")]
    into_header: Option<String>,

    /// The saved cluster that the topic is in [default: the one that is read]
    #[arg(long, value_name = "NAME", help_heading = "Copying")]
    into_cluster: Option<String>,

    /// The same partition, or the key's by murmur2 (Java), crc32 (librdkafka) or fnv1a (Sarama)
    /// [default: same, if the topics have as many partitions]
    #[arg(long, value_name = "same|NAME", help_heading = "Copying")]
    placement: Option<Placement>,

    /// Keep the timestamps [default: the time of sending]
    #[arg(long, help_heading = "Copying")]
    keep_timestamp: bool,

    /// Do not look the schemas up in the other cluster's registry
    #[arg(long, help_heading = "Copying")]
    keep_schema_ids: bool,

    /// Send no faster than this
    #[arg(long, value_name = "N", help_heading = "Copying")]
    records_per_second: Option<NonZeroU64>,

    /// Count and check the matches, but send nothing
    #[arg(long, help_heading = "Copying")]
    dry_run: bool,

    /// Do not ask first
    #[arg(short, long, help_heading = "Copying")]
    yes: bool,

    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    range: RangeArgs,

    /// The zone of the times typed [default: local]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Where")]
    tz: Option<String>,

    #[command(flatten)]
    follow: FollowArgs,
}

#[derive(Serialize)]
struct Share<'a> {
    topic: &'a str,
    records: u64,
}

pub async fn run(args: ReplayArgs, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    ensure!(
        args.yes || args.dry_run || io::stdin().is_terminal(),
        "there is no terminal on which to ask for confirmation: add --yes, or --dry-run"
    );
    let from = connection.open()?;
    let brokers = (args.into_cluster.is_none() && from.cluster.client().is_offline())
        .then(|| connection.open_brokers())
        .transpose()?;
    let to = match &args.into_cluster {
        Some(name) => Store::of_user()?.get(name)?.set_up()?.into_cluster(),
        None => brokers.as_ref().unwrap_or(&from).cluster.clone(),
    };
    let into = args.into.map(Destination::Topic).or(args.into_header.map(Destination::Header));
    let replay = Replay {
        query: args.range.apply(Query { zone: args.tz, ..args.query.query()? }),
        cursor: args.query.cursor()?,
        limits: args.query.limits()?,
        into: into.expect("one of the two is required"),
        placement: args.placement,
        keep_timestamp: args.keep_timestamp,
        keep_schema_ids: args.keep_schema_ids,
        records_per_second: args.records_per_second,
    };
    let follower = Follower::new(&args.follow);
    let Some(planned) = follower.unless_interrupted(replay.plan(&from.cluster, &to)).await else {
        return Ok(Exit::Interrupted);
    };
    let plan = planned.map_err(|error| match error {
        write::Error::Placement { .. } => anyhow!("{error} (--placement same|murmur2|crc32|fnv1a)"),
        error => error.into(),
    })?;

    if args.dry_run || !args.yes {
        let report = follower.follow(plan.dry_run()).await;
        if args.dry_run || report.stop != SendStop::Done || report.total == Some(0) {
            return Ok(finish(&report, &follower));
        }
        let shares = shares(&report).into_iter();
        let shares =
            shares.map(|it| format!("{} into {}", counted(it.records, "record"), it.topic));
        let brokers = &to.client().settings().bootstrap[0];
        let question = format!("copy {} at {brokers}?", Vec::from_iter(shares).join(", "));
        let asking = tokio::task::spawn_blocking(move || confirm(&question));
        match follower.unless_interrupted(asking).await {
            None => return Ok(Exit::Interrupted),
            Some(answer) => ensure!(answer? == Some(true), "not confirmed; nothing was sent"),
        }
    }
    let report = follower.follow(plan.run()).await;
    Ok(finish(&report, &follower))
}

fn shares(report: &Report) -> Vec<Share<'_>> {
    let topics = report.replay.iter().flat_map(|replay| &replay.topics);
    topics.map(|(topic, &records)| Share { topic, records }).collect()
}

fn finish(report: &Report, follower: &Follower) -> Exit {
    let shares = shares(report);
    let is_empty = shares.iter().all(|share| share.records == 0);
    if report.stop == SendStop::Done && !is_empty {
        // The summary, with its cursor, matters more than a closed pipe.
        _ = ListingArgs::default().print(&shares, || {
            let mut grid = Grid::new(&["TOPIC", ">RECORDS"]);
            shares.iter().for_each(|it| grid.row([it.topic, &it.records.to_string()]));
            grid
        });
    }
    match follower.sum_up(report, "record") {
        Exit::Success if is_empty => Exit::NoMatch,
        exit => exit,
    }
}
