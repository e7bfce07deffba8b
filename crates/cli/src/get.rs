//! `ksift get`

use std::io::{self, Write};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use ksift_engine::output::RowWriter;
use ksift_engine::{
    Cluster, Event, Found, Isolation, Limits, OffsetRange, Plan, Query, Render, Topics, catalog,
};
use ksift_formats::Decoder;

use crate::exit::Exit;
use crate::search::{FormatArgs, IsolationArg};
use crate::show::{self, Detail, Output, OutputArgs};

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

/// A row is one byte that tells null from empty, and then the part.
impl Render for Part {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(move |found: &Found<'_>, _: &mut Decoder, out: &mut Vec<u8>| {
            let bytes = if let Self::Key = self { found.record.key } else { found.record.value };
            out.push(u8::from(bytes.is_some()));
            out.extend_from_slice(bytes.unwrap_or_default());
            false
        })
    }
}

pub async fn run(args: GetArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    let query = Query {
        topics: Topics::Names(vec![args.topic.clone()]),
        partitions: vec![args.partition..=args.partition],
        offsets: OffsetRange { first: Some(args.offset), last: Some(args.offset) },
        isolation: args.isolation.into(),
        formats: args.formats.formats(),
        zone: args.output.tz.clone(),
        ..Query::default()
    };
    let plan = Plan::search(cluster, query, None).await?;
    let render: Arc<dyn Render> = match (args.part, args.output.format()) {
        (Some(part), _) => Arc::new(part),
        (None, Output::Table) => Arc::new(Detail::new(&plan, args.output.has_colour())),
        (None, _) => args.output.render(&plan),
    };
    let mut search = plan.run(Some(render), Limits::default());
    let summary = loop {
        match search.next().await {
            Event::Rows(rows) => {
                let bytes = match rows.bytes() {
                    [0] if args.part.is_some() => {
                        show::note(
                            "that part of the record is null, which is not the same as empty",
                        );
                        &[]
                    }
                    bytes => &bytes[usize::from(args.part.is_some())..],
                };
                io::stdout().write_all(bytes)?;
                io::stdout().flush()?;
            }
            Event::Done(summary) => break summary,
            _ => {}
        }
    };
    summary.problems.iter().for_each(|problem| show::note(&format!("not read: {problem}")));
    summary.notices.iter().for_each(|notice| show::note(notice));
    if summary.pending_offsets > 0 {
        show::note("the offset lies behind an open transaction; --isolation uncommitted shows it");
    } else if summary.progress.tally.matched == 0 && summary.problems.is_empty() {
        show::note(&why_absent(&args, cluster).await?);
    }
    Ok(Exit::of(&summary, false))
}

async fn why_absent(args: &GetArgs, cluster: &Cluster) -> anyhow::Result<String> {
    let topics = catalog::topics(cluster, Some(&args.topic)).await?;
    let at = topics[0].partitions.iter().find(|at| at.partition == args.partition);
    let reason = match at.and_then(|at| at.start.zip(at.end)) {
        Some((start, end)) if start == end => "the partition is empty".to_owned(),
        Some((start, end)) if !(start..end).contains(&args.offset) => {
            format!("the partition holds offsets {start}..{}", end - 1)
        }
        _ if Isolation::from(args.isolation) == Isolation::Committed => {
            "it was compacted away, or is a transaction marker, or was aborted (see --isolation)"
                .to_owned()
        }
        _ => "it was compacted away, or is a transaction marker".to_owned(),
    };
    Ok(format!(
        "no record at offset {} of {} partition {}: {reason}",
        args.offset, args.topic, args.partition
    ))
}
