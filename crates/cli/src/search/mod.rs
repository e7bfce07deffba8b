//! `ksift search` and `ksift tail`

mod args;
mod progress;
mod report;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::Args;
use ksift_engine::{Cluster, Event, Limits, Plan, Query, Search, Summary};
use tokio::sync::Notify;

pub use args::{FormatArgs, IsolationArg};
use args::{QueryArgs, RangeArgs};
use progress::ProgressLine;
use report::ReportArgs;

use crate::exit::Exit;
use crate::show::{self, Output, OutputArgs, Table};

/// After Ctrl-C, how long a reader of the output has to take what is being written.
const GRACE: Duration = Duration::from_secs(1);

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
    if query.select.is_some() && args.output.format() == Output::Raw {
        bail!("-o raw prints the values' own bytes, so --select cannot apply to it");
    }
    let (limits, cursor) = (args.query.limits()?, args.query.cursor()?);
    let interrupt = listen_for_interrupt();
    let planning = async {
        let cursor = cursor.as_deref();
        if is_tail {
            Plan::tail(cluster, query, cursor).await
        } else {
            Plan::search(cluster, query, cursor).await
        }
    };
    // Even the shortest time-out leaves time to connect, so that it can end with a cursor.
    let patience =
        limits.timeout.map_or(Duration::MAX, |timeout| timeout.max(Duration::from_secs(1)));
    let plan = tokio::select! {
        plan = tokio::time::timeout(patience, planning) => {
            plan.ok().context("timed out before the cluster had said where to read; nothing was searched")??
        }
        () = interrupt.notified() => return Ok(Exit::Interrupted),
    };

    let is_table = args.output.format() == Output::Table && !args.count;
    let heading = is_table.then(|| Table::new(&plan, args.output.has_colour()).heading());
    let render = (!args.count).then(|| args.output.render(&plan));
    let timeout = limits.timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
    let mut search = plan.run(render, Limits { timeout, ..limits });
    let mut summary = print_events(&mut search, heading, &args.report, &interrupt).await?;
    let hints = search.hints(&summary).await;
    summary.notices.extend(hints);

    if args.count {
        writeln!(io::stdout(), "{}", summary.progress.tally.matched)?;
    }
    args.report.print(&summary, is_tail);
    Ok(Exit::of(&summary, is_tail))
}

async fn print_events(
    search: &mut Search,
    mut heading: Option<String>,
    report: &ReportArgs,
    interrupt: &Notify,
) -> io::Result<Box<Summary>> {
    let mut progress = ProgressLine::new();
    let mut out = io::stdout().lock();
    loop {
        let event = tokio::select! {
            biased;
            () = interrupt.notified() => {
                search.cancel();
                continue;
            }
            event = search.next() => event,
        };
        match event {
            Event::Rows(rows) if rows.bytes().is_empty() => {}
            Event::Rows(rows) => progress.around_output(|| {
                out.write_all(heading.take().unwrap_or_default().as_bytes())?;
                out.write_all(rows.bytes())?;
                out.flush()
            })?,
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

/// A write to a pipe that nobody reads cannot be interrupted, so the process then ends from here.
fn listen_for_interrupt() -> Arc<Notify> {
    let interrupt = Arc::new(Notify::new());
    let signalled = interrupt.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            signalled.notify_one();
            tokio::time::sleep(GRACE).await;
            show::note("interrupted while the output was blocked");
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    interrupt
}
