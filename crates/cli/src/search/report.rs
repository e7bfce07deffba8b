//! The closing summary, on standard error.

use std::io::{self, IsTerminal, Write};

use clap::{Args, ValueEnum};
use indicatif::{DecimalBytes, HumanCount};
use ksift_engine::{Progress, Stop, Summary};

use crate::show::{self, Grid};

const PROBLEMS_SHOWN: usize = 10;

#[derive(Args)]
pub struct ReportArgs {
    /// Add to the summary what was covered in each partition
    #[arg(long, help_heading = "Output")]
    context: bool,

    /// The form of the summary on standard error; `json` is one line, with everything
    #[arg(long, value_name = "FORM", default_value = "text", help_heading = "Output")]
    summary: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Form {
    Text,
    Json,
}

impl ReportArgs {
    pub fn is_for_people(&self) -> bool {
        self.summary == Form::Text
    }

    pub fn print(&self, summary: &Summary, is_tail: bool) {
        if !self.is_for_people() {
            _ = writeln!(
                io::stderr(),
                "{}",
                serde_json::to_string(summary).expect("a summary is plain data")
            );
            return;
        }
        if self.context {
            _ = write!(io::stderr(), "{}", context(&summary.progress));
        }
        show::note(&headline(summary, is_tail));
        self.caveats(summary).iter().for_each(|caveat| show::note(caveat));
        if let Some(cursor) = &summary.cursor {
            let purpose = if summary.stop == Stop::End {
                "for records produced later"
            } else {
                "to continue"
            };
            // After a complete search few want it, and it would push the results off the screen.
            if summary.stop == Stop::End && !self.context && io::stderr().is_terminal() {
                show::note(&format!("{purpose}, --context prints a cursor"));
            } else {
                show::note(&format!("{purpose}: --cursor {cursor}"));
            }
        }
        if let Some(cursor) = summary.newer_cursor.as_ref().filter(|_| self.context) {
            show::note(&format!("for records produced later: --cursor {cursor}"));
        }
    }

    fn caveats(&self, summary: &Summary) -> Vec<String> {
        let tally = summary.progress.tally;
        let shown = if self.context { usize::MAX } else { PROBLEMS_SHOWN };
        let mut caveats: Vec<_> = summary
            .problems
            .iter()
            .take(shown)
            .map(|problem| format!("not read: {problem}"))
            .collect();
        if let more @ 1.. = summary.problems.len().saturating_sub(shown) {
            caveats.push(format!("not read: {more} more, which --context lists"));
        }
        caveats.extend(summary.notices.iter().cloned());
        if let Some(reason) = &summary.unanswered_reason {
            caveats.push(format!(
                "{} may or may not match: {reason}",
                counted(tally.unanswered, "record")
            ));
        }
        if tally.undecodable > 0 {
            let count = counted(tally.undecodable, "undecodable record");
            caveats.push(format!("{count} among those decoded; --poison only finds them all"));
        }
        if summary.pending_offsets > 0 {
            let offsets = counted(summary.pending_offsets, "offset");
            let matches = summary
                .pending_matches
                .map_or("not searched".to_owned(), |count| counted(count, "pending match"));
            caveats.push(format!("{offsets} behind an open transaction, {matches}; --isolation uncommitted shows them"));
        }
        if summary.unswept_offsets > 0 {
            let offsets = counted(summary.unswept_offsets, "offset");
            caveats.push(format!(
                "{offsets} past the window's end not searched for late records, as --late asked"
            ));
        }
        caveats
    }
}

fn headline(summary: &Summary, is_tail: bool) -> String {
    let Progress { tally, total, covered, remaining, bytes, elapsed, ref partitions, .. } =
        summary.progress;
    let (matched, scanned) = (counted(tally.matched, "match"), counted(tally.scanned, "record"));
    let partitions = counted(partitions.len() as u64, "partition");
    let coverage = match is_tail {
        true if remaining == 0 => format!("followed {partitions}"),
        true => format!("followed {partitions}, {} behind", counted(remaining, "offset")),
        false => format!(
            "covered {} of {} in {partitions}",
            HumanCount(covered),
            counted(total, "offset")
        ),
    };
    let stop = match summary.stop {
        Stop::End if summary.has_holes() => "reached the end, but INCOMPLETE",
        Stop::End => "reached the end",
        Stop::Limit => "stopped at the limit",
        Stop::ScanLimit => "stopped at the scan limit",
        Stop::Timeout => "stopped at the time-out",
        Stop::Cancelled => "interrupted",
        Stop::Failed => "INCOMPLETE",
    };
    format!(
        "{matched} in {scanned} scanned ({}, {:.2} s); {coverage}; {stop}",
        DecimalBytes(bytes),
        elapsed.as_secs_f64()
    )
}

fn context(progress: &Progress) -> Grid {
    let mut grid = Grid::new(&[
        "TOPIC",
        ">PARTITION",
        ">START",
        ">END",
        ">SCANNED",
        ">MATCHED",
        ">UNDECODABLE",
        ">REMAINING",
        ">COVERED",
    ]);
    for at in &progress.partitions {
        let counts = [at.tally.scanned, at.tally.matched, at.tally.undecodable, at.remaining]
            .map(|count| count.to_string());
        let place = [
            at.topic.to_string(),
            at.partition.to_string(),
            at.start.to_string(),
            at.end.to_string(),
        ];
        grid.row(place.into_iter().chain(counts).chain([format!("{}%", at.percent)]));
    }
    grid
}

pub fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", HumanCount(count))
}
