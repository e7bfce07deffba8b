//! `ksift get`

use std::sync::Arc;

use clap::{Args, ValueEnum};
use ksift_engine::export::{Export, Layout};
use ksift_engine::output::Exact;
use ksift_engine::{Cluster, Limits, Plan, Query, lookup};

use crate::exit::Exit;
use crate::search::{FormatArgs, IsolationArg};
use crate::show::{self, Detail, OutputArgs};

/// Print one record, or its exact bytes
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift get orders -p 2 --offset 1042
  ksift get orders -p 2 --offset 1042 --part value > value.bin")]
pub struct GetArgs {
    topic: String,

    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..))]
    partition: i32,

    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    offset: i64,

    /// Write only this part, byte for byte
    #[arg(long, conflicts_with = "output")]
    part: Option<Part>,

    /// With `uncommitted`, an aborted or pending record is shown too
    #[arg(long, value_name = "LEVEL", default_value = "committed")]
    isolation: IsolationArg,

    #[command(flatten)]
    formats: FormatArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Key,
    Value,
}

impl From<Part> for ksift_formats::Part {
    fn from(part: Part) -> Self {
        match part {
            Part::Key => Self::Key,
            Part::Value => Self::Value,
        }
    }
}

pub async fn run(args: GetArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    let query = Query {
        isolation: args.isolation.into(),
        formats: args.formats.formats(),
        zone: args.output.tz.clone(),
        ..lookup::between(&args.topic, args.partition, args.offset, args.offset)
    };
    let plan = Plan::search(cluster, query, None).await?;
    let mut destination = args.output.destination()?;
    let limits = Limits::default();
    let (record, summary) = match (args.part, args.output.form()) {
        (Some(part), _) => plan.run(Some(Arc::new(Exact(part.into()))), limits).finish().await,
        (None, None) => {
            let detail = Detail::new(&plan, args.output.has_colour());
            plan.run(Some(Arc::new(detail)), limits).finish().await
        }
        (None, Some(form)) => {
            Export::start(plan, limits, form, &Layout::default()).await?.finish().await?
        }
    };
    if summary.progress.tally.matched > 0 {
        match args.part.map_or(Some(&*record), |_| Exact::part(&record)) {
            Some(bytes) => destination.write(bytes)?,
            None => show::note("that part of the record is null, which is not the same as empty"),
        }
        destination.finish(true)?;
    }
    summary.problems.iter().for_each(|problem| show::note(&format!("not read: {problem}")));
    summary.notices.iter().for_each(|notice| show::note(notice));
    if summary.pending_offsets > 0 {
        show::note("the offset lies behind an open transaction; --isolation uncommitted shows it");
    } else if summary.progress.tally.matched == 0 && summary.problems.is_empty() {
        let GetArgs { topic, partition, offset, isolation, .. } = args;
        show::note(
            &lookup::why_absent(cluster, &topic, partition, offset, isolation.into()).await?,
        );
    }
    Ok(Exit::of(&summary, false))
}
