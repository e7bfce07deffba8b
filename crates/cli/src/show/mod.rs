//! Output for people. Whatever came from a cluster passes through [`inert`] on its way to the screen.

mod detail;
mod grid;
mod inert;
mod line;
mod table;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::{Args, ColorChoice, ValueEnum};
use ksift_engine::output::{JsonLines, Raw};
use ksift_engine::{Plan, Render};
use serde::Serialize;

pub use detail::Detail;
pub use grid::Grid;
pub use table::Table;

/// Tells the user something, on standard error.
pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(inert::text).collect();
    _ = writeln!(io::stderr(), "ksift: {}", lines.join("\n"));
}

pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// How records are printed.
#[derive(Args)]
pub struct OutputArgs {
    /// [default: table on a terminal, else jsonl]
    #[arg(short, long, value_name = "FORM", help_heading = "Output")]
    output: Option<Output>,

    /// The zone of times typed and shown, such as UTC, Asia/Tokyo or +09:00 [default: local]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Output")]
    pub tz: Option<String>,

    /// When to colour a table
    #[arg(long, value_name = "WHEN", default_value_t, help_heading = "Output")]
    color: ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Output {
    Table,
    Jsonl,
    Raw,
}

impl OutputArgs {
    pub fn format(&self) -> Output {
        self.output.unwrap_or(if io::stdout().is_terminal() {
            Output::Table
        } else {
            Output::Jsonl
        })
    }

    pub fn has_colour(&self) -> bool {
        match self.color {
            ColorChoice::Auto => {
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        }
    }

    pub fn render(&self, plan: &Plan) -> Arc<dyn Render> {
        match self.format() {
            Output::Table => Arc::new(Table::new(plan, self.has_colour())),
            Output::Jsonl => Arc::new(JsonLines(plan.projection().cloned())),
            Output::Raw => Arc::new(Raw),
        }
    }
}

/// How topics and groups are printed.
#[derive(Args)]
pub struct ListingArgs {
    /// [default: table on a terminal, else jsonl]
    #[arg(short, long, value_name = "FORM")]
    output: Option<Listing>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Listing {
    Table,
    Jsonl,
}

impl ListingArgs {
    pub fn print(&self, items: &[impl Serialize], grid: impl FnOnce() -> Grid) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.output.map_or_else(|| io::stdout().is_terminal(), |form| form == Listing::Table) {
            write!(out, "{}", grid())?;
        } else {
            for item in items {
                serde_json::to_writer(&mut out, item)?;
                writeln!(out)?;
            }
        }
        out.flush()
    }
}
