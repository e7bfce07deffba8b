//! The progress line, on standard error when that is a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use ksift_engine::Progress;

use super::report::ReportArgs;
use crate::show;

/// A search that ends sooner shows no progress.
pub const SHOWN_AFTER: Duration = Duration::from_millis(250);

pub struct ProgressLine {
    bar: Option<ProgressBar>,
    is_live: bool,
    shares_screen: bool,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self { bar: None, is_live: false, shares_screen: io::stdout().is_terminal() }
    }

    pub fn go_live(&mut self) {
        self.is_live = true;
        self.clear();
    }

    pub fn update(&mut self, progress: &Progress) {
        if progress.elapsed < SHOWN_AFTER || !io::stderr().is_terminal() {
            return;
        }
        let template = if self.is_live {
            "{spinner:.green} live: {wide_msg}"
        } else {
            "{bar:20.green/dim} {percent:>3}% {wide_msg}"
        };
        let style = || {
            ProgressStyle::with_template(template).expect("a valid template").progress_chars("━╸━")
        };
        let bar = self.bar.get_or_insert_with(|| ProgressBar::no_length().with_style(style()));

        let Progress { tally, total, remaining, elapsed, .. } = *progress;
        let (matched, scanned) = (HumanCount(tally.matched), HumanCount(tally.scanned));
        bar.set_length(total);
        bar.set_position(total - remaining);
        let outlook = match remaining {
            0 if self.is_live => String::new(),
            _ if self.is_live => format!(", {} behind", HumanCount(remaining)),
            _ => {
                let rate = HumanCount((tally.scanned as f64 / elapsed.as_secs_f64()) as u64);
                let left = Duration::try_from_secs_f64(
                    elapsed.as_secs_f64() * remaining as f64 / (total - remaining) as f64,
                );
                format!(
                    ", {rate}/s{}",
                    left.map(|left| format!(", {:#} left", HumanDuration(left)))
                        .unwrap_or_default()
                )
            }
        };
        bar.set_message(format!("{matched} matched of {scanned} scanned{outlook}"));
        bar.tick();
    }

    /// Keeps the line out of the way of rows that go to the same screen.
    pub fn around_output<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) if self.shares_screen => bar.suspend(write),
            _ => write(),
        }
    }

    pub fn note(&mut self, text: &str, report: &ReportArgs) {
        if report.is_for_people() {
            self.clear();
            show::note(text);
        }
    }

    fn clear(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.clear();
    }
}
