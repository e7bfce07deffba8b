//! Watching a job that sends, and summing it up.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use ksift_engine::write::{Receipt, Report, SendEvent, SendProgress, SendStop, Sending};
use serde::Serialize;

use crate::exit::Exit;
use crate::search::{Interrupt, SHOWN_AFTER, SummaryForm, counted};
use crate::show;

const RANGES_SHOWN: usize = 20;

#[derive(Args)]
pub struct FollowArgs {
    /// The form of the summary on standard error; `json` is one line, with everything
    #[arg(long, value_name = "FORM", default_value = "text", help_heading = "Output")]
    summary: SummaryForm,
}

pub struct Follower {
    is_for_people: bool,
    interrupt: Arc<Interrupt>,
}

impl Follower {
    pub fn new(args: &FollowArgs) -> Self {
        Self {
            is_for_people: args.summary == SummaryForm::Text,
            interrupt: Interrupt::listen().also_terminate(),
        }
    }

    pub fn note(&self, text: &str) {
        if self.is_for_people {
            show::note(text);
        }
    }

    /// `None` after Ctrl-C.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            done = work => Some(done),
            () = self.interrupt.comes() => None,
        }
    }

    /// Whatever stops the job, its report is waited for: only that says what was written.
    pub async fn follow(&self, mut sending: Sending) -> Box<Report> {
        let bar = ProgressBar::no_length();
        loop {
            match self.unless_interrupted(sending.next()).await {
                None => sending.cancel(),
                Some(SendEvent::Progress(progress)) => draw(&bar, progress),
                Some(SendEvent::Waiting(why)) => {
                    bar.suspend(|| self.note(&format!("{why}; trying again")));
                }
                Some(SendEvent::Outcomes(outcomes)) => {
                    bar.suspend(|| self.interrupt.around_write(|| print_lines(&outcomes)));
                }
                Some(SendEvent::Done(report)) => {
                    bar.finish_and_clear();
                    return report;
                }
            }
        }
    }

    /// `unit` is what the numbers of the records count.
    pub fn sum_up(&self, report: &Report, unit: &str) -> Exit {
        if self.is_for_people {
            lines(report, unit).iter().for_each(|line| show::note(line));
        } else {
            let json = serde_json::to_string(report).expect("a report is plain data");
            _ = writeln!(io::stderr(), "{json}");
        }
        match report.stop {
            SendStop::Done => Exit::Success,
            SendStop::Cancelled => Exit::Interrupted,
            SendStop::Invalid | SendStop::Failed => Exit::Trouble,
        }
    }
}

/// A closed pipe is no reason to leave a job half done.
pub fn print_lines(items: &[impl Serialize]) {
    let mut out = io::BufWriter::new(io::stdout().lock());
    _ = items.iter().try_for_each(|item| {
        serde_json::to_writer(&mut out, item)?;
        writeln!(out)
    });
}

fn draw(bar: &ProgressBar, SendProgress { checking, done, total, elapsed_ms }: SendProgress) {
    if Duration::from_millis(elapsed_ms) < SHOWN_AFTER || !io::stderr().is_terminal() {
        return;
    }
    let template = match total {
        Some(_) => "{bar:20.green/dim} {percent:>3}% {human_pos} of {human_len} {msg}, {eta} left",
        None => "{spinner:.green} {human_pos} {msg}",
    };
    let style = ProgressStyle::with_template(template).expect("a valid template");
    bar.set_style(style.progress_chars("━╸━"));
    bar.update(|state| {
        state.set_len(total.unwrap_or(u64::MAX));
        state.set_pos(done);
    });
    bar.set_message(if checking { "checked" } else { "acknowledged" });
}

fn lines(report: &Report, unit: &str) -> Vec<String> {
    let mut lines = report.notices.clone();
    lines.extend(report.failure.iter().map(|failure| failure.message.clone()));
    lines.push(headline(report));
    for (fate, ranges) in [
        ("refused", &report.refused_records),
        ("of unknown outcome", &report.unknown_records),
        ("not sent", &report.unsent_records),
    ] {
        lines.extend((!ranges.is_empty()).then(|| format!("{fate}: {}", listed(ranges, unit))));
    }
    if let Some(replay) = &report.replay {
        if replay.translated > 0 {
            let count = counted(replay.translated, "record");
            lines.push(format!("the destination's registry has other schema ids for {count}"));
        }
        lines.extend(replay.cursor.iter().flat_map(|cursor| {
            let twice = counted(replay.may_repeat, "record");
            [
                format!("{twice} may be sent twice on resuming"),
                format!("to resume: --cursor {cursor}"),
            ]
        }));
    }
    lines
}

fn headline(report: &Report) -> String {
    let Report { stop, dry_run, total, acknowledged, refused, unknown, .. } = *report;
    let seconds = report.elapsed_ms as f64 / 1000.0;
    let ending = if stop == SendStop::Cancelled { "interrupted" } else { "INCOMPLETE" };
    match (stop, total) {
        (SendStop::Done, Some(total)) if dry_run => {
            format!("dry run: {} would be sent; nothing was", counted(total, "record"))
        }
        (SendStop::Done, _) => {
            let last = report.last.as_ref().filter(|_| report.replay.is_none());
            let place = last.map(|last| receipt(last, acknowledged)).unwrap_or_default();
            format!("{} acknowledged ({seconds:.2} s){place}", counted(acknowledged, "record"))
        }
        (SendStop::Cancelled, _) if acknowledged + refused + unknown == 0 => {
            "interrupted; nothing was sent".to_owned()
        }
        _ if acknowledged + refused + unknown == 0 => "nothing was sent".to_owned(),
        _ => {
            let of = total.map(|total| format!(" of {}", HumanCount(total))).unwrap_or_default();
            let [acknowledged, refused, unknown] = [acknowledged, refused, unknown].map(HumanCount);
            format!(
                "{ending}: {acknowledged}{of} acknowledged, {refused} refused, {unknown} of unknown \
                 outcome ({seconds:.2} s)"
            )
        }
    }
}

fn receipt(last: &Receipt, among: u64) -> String {
    let Receipt { topic, partition, offset, timestamp, key_size, value_size } = last;
    format!(
        "; {}{topic} partition {partition}, offset {}, timestamp {timestamp}, key size {key_size}, \
         value size {value_size}",
        if among > 1 { "the last in " } else { "" },
        show::or_dash(*offset)
    )
}

fn listed(ranges: &[[u64; 2]], unit: &str) -> String {
    let range = |&[first, last]: &[u64; 2]| match first == last {
        true => first.to_string(),
        false => format!("{first}-{last}"),
    };
    let shown = Vec::from_iter(ranges.iter().take(RANGES_SHOWN).map(range)).join(", ");
    let ending = if matches!(ranges, [[first, last]] if first == last) { "" } else { "s" };
    let more =
        if ranges.len() > RANGES_SHOWN { " and more, which --summary json lists" } else { "" };
    format!("{unit}{ending} {shown}{more}")
}
