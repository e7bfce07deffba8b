//! `ksift search` and `ksift tail`

mod args;
mod interrupt;
mod progress;
mod report;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Args;
use ksift_engine::export::{Export, Layout};
use ksift_engine::{Cluster, Event, Limits, Plan, Query, Summary};

pub use args::{FormatArgs, IsolationArg, QueryArgs, RangeArgs};
pub use interrupt::Interrupt;
use progress::ProgressLine;
pub use progress::SHOWN_AFTER;
use report::ReportArgs;
pub use report::{Form as SummaryForm, counted};

use crate::exit::Exit;
use crate::show::{Destination, OutputArgs, Table};

/// Print the records that match
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift search orders --text ORD-42                    every record that holds this text
  ksift search orders --newest -n 20                   the newest 20
  ksift search orders payments --key ORD-42            one key, in two topics
  ksift search payments -f '.value.amount > 500' --select '.key, .value.amount'
  ksift search logs --from 15m -i -e 'time(d )?out'    a regex, in the last 15 minutes
  ksift search orders --from '2026-03-01 14:00' --for 30m --tz Europe/Berlin --count
  ksift search orders -p 3 --offset 1000..1050 -o raw
  ksift search orders --from 1d -o csv-flat --output-file orders.csv
  ksift search orders --output-file orders.ksift       an archive, with exact bytes and schemas
  ksift search --archive orders.ksift --text ORD-42    the same search, with no cluster

Exit status: 0 matches found; 1 no match in the whole range; 2 an error, or an answer that may be missing records; 130 interrupted.")]
pub struct SearchArgs {
    #[command(flatten)]
    common: CommonArgs,
    #[command(flatten)]
    range: RangeArgs,
}

/// Print new records that match, as they arrive
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift tail orders                                    every new record
  ksift tail --topic-regex '^logs' --text ERROR        topics created later join in
  ksift tail orders --from 10m                         history first, with no gap
  ksift tail orders --key ORD-42 -n 1 --timeout 30s    wait for one record

Exit status: as for search, but a time-out is 0 if anything matched, and else 1.")]
pub struct TailArgs {
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Args)]
struct CommonArgs {
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Print only the number of matches
    #[arg(short, long, conflicts_with = "output", help_heading = "Output")]
    count: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub async fn search(args: SearchArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    run(&args.common, args.range.apply(args.common.query.query()?), cluster, false).await
}

pub async fn tail(args: TailArgs, cluster: &Cluster) -> anyhow::Result<Exit> {
    ensure!(!cluster.client().is_offline(), "an archive gets no new records: use `ksift search`");
    run(&args.common, args.common.query.query()?, cluster, true).await
}

async fn run(
    args: &CommonArgs,
    query: Query,
    cluster: &Cluster,
    is_tail: bool,
) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let query = Query { zone: args.output.tz.clone(), ..query };
    let (limits, cursor) = (args.query.limits()?, args.query.cursor()?);
    let mut destination = args.output.destination()?;
    let interrupt = Interrupt::listen();
    let starting = async {
        let cursor = cursor.as_deref();
        let plan = if is_tail {
            Plan::tail(cluster, query, cursor).await?
        } else {
            Plan::search(cluster, query, cursor).await?
        };
        let timeout = limits.timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
        start(args, plan, Limits { timeout, ..limits }).await
    };
    // Even the shortest time-out leaves time to connect, so that it can end with a cursor.
    let patience =
        limits.timeout.map_or(Duration::MAX, |timeout| timeout.max(Duration::from_secs(1)));
    let mut export = tokio::select! {
        export = tokio::time::timeout(patience, starting) => {
            export.ok().context("timed out before the cluster had said where to read; nothing was searched")??
        }
        () = interrupt.comes() => return Ok(Exit::Interrupted),
    };

    let mut summary = write_events(&mut export, &mut destination, &args.report, &interrupt).await?;
    let hints = export.hints(&summary).await;
    summary.notices.extend(hints);
    if args.count {
        destination.write(format!("{}\n", summary.progress.tally.matched).as_bytes())?;
    }
    summary.notices.extend(destination.finish(export.is_complete())?);
    args.report.print(&summary, is_tail);
    Ok(Exit::of(&summary, is_tail))
}

async fn start(args: &CommonArgs, plan: Plan, limits: Limits) -> anyhow::Result<Export> {
    Ok(match args.output.form() {
        _ if args.count => Export::plain(plan.run(None, limits), String::new()),
        Some(form) => Export::start(plan, limits, form, &Layout::default()).await?,
        None => {
            let table = Table::new(&plan, args.output.has_colour());
            let heading = table.heading();
            Export::plain(plan.run(Some(Arc::new(table)), limits), heading)
        }
    })
}

async fn write_events(
    export: &mut Export,
    destination: &mut Destination,
    report: &ReportArgs,
    interrupt: &Interrupt,
) -> anyhow::Result<Box<Summary>> {
    let mut progress = ProgressLine::new();
    loop {
        let event = tokio::select! {
            biased;
            () = interrupt.comes() => {
                export.cancel();
                continue;
            }
            event = export.next() => event?,
        };
        match event {
            Event::Rows(rows) => progress
                .around_output(|| interrupt.around_write(|| destination.write(rows.bytes())))?,
            Event::Progress(now) => progress.update(&now),
            Event::Sweeping => progress.note("the window's usual range is done; looking further for late records (--late 0 skips this)", report),
            Event::Live => {
                progress.go_live();
                progress.note("waiting for new records", report);
            }
            Event::Problem(problem) => progress.note(&format!("not read: {problem}"), report),
            Event::Notice(notice) => progress.note(&notice, report),
            Event::Done(summary) => return Ok(summary),
        }
    }
}
