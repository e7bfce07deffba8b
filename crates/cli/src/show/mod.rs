//! Output for people. Whatever came from a cluster passes through [`inert`] on its way to the screen.

mod destination;
mod detail;
mod grid;
mod inert;
mod line;
mod output;
mod table;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::{Args, ValueEnum};
use serde::Serialize;

pub use destination::Destination;
pub use detail::Detail;
pub use grid::Grid;
pub use output::OutputArgs;
pub use table::Table;

/// Tells the user something, on standard error.
pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(inert::text).collect();
    _ = writeln!(io::stderr(), "ksift: {}", lines.join("\n"));
}

pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// How topics and groups are printed.
#[derive(Args, Default)]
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
