//! The commands that write: `ksift produce`, `ksift replay` and `ksift template`.

mod follow;
mod headers;
pub mod produce;
mod record;
pub mod replay;
pub mod template;

use std::io::{self, IsTerminal, Write};

/// Asks on the terminal. `None` if there is nobody to ask.
fn confirm(question: &str) -> Option<bool> {
    io::stdin().is_terminal().then(|| {
        _ = write!(io::stderr(), "ksift: {question} [y/N] ");
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        matches!(&*answer.trim().to_lowercase(), "y" | "yes")
    })
}
