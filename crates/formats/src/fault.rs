//! A failure inside a structured value, which gathers the path to it as the stack unwinds.

use std::fmt;

use crate::{MAX_DEPTH, Value};

/// Boxed, so that the readers' results fit in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    reason: String,
    /// Innermost step first.
    steps: Vec<String>,
}

/// Enough of a path to find the place; a runaway recursion would fill a screen.
const SHOWN_STEPS: usize = 12;

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new(Details { reason: reason.to_string(), steps: Vec::new() }))
    }

    /// `found` is the user's own input, so the message may quote it.
    #[cold]
    pub fn expected(what: impl fmt::Display, found: &Value<'_>) -> Self {
        let mut found = found.to_string();
        if let Some((end, _)) = found.char_indices().nth(40) {
            found.replace_range(end.., "…");
        }
        Self::new(format_args!("expected {what}, found {found}"))
    }

    #[cold]
    pub fn in_field(mut self, name: &str) -> Self {
        self.0.steps.push(format!(".{name}"));
        self
    }

    #[cold]
    pub fn in_element(mut self, index: usize) -> Self {
        self.0.steps.push(format!("[{index}]"));
        self
    }

    /// How many steps into the value the failure lies.
    pub fn depth(&self) -> usize {
        self.0.steps.len()
    }

    /// Such as `items[2].qty`; empty for the value as a whole.
    pub fn path(&self) -> String {
        let steps = self.0.steps.iter().rev().take(SHOWN_STEPS);
        let more = if self.depth() > SHOWN_STEPS { "…" } else { "" };
        let path: String = steps.map(String::as_str).chain([more]).collect();
        path.strip_prefix('.').unwrap_or(&path).to_owned()
    }

    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.depth() {
            0 => f.write_str(self.reason()),
            _ => write!(f, "field {}: {}", self.path(), self.reason()),
        }
    }
}

/// The depth inside a container that opens at `depth`.
#[inline]
pub(crate) fn deeper(depth: usize) -> Result<usize, Fault> {
    match depth < MAX_DEPTH {
        true => Ok(depth + 1),
        false => Err(Fault::new(format_args!("nested more than {MAX_DEPTH} levels deep"))),
    }
}
