//! A place within a record's decoded parts.

use std::fmt;

use ksift_formats::{Step, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    Key,
    Value,
    /// The object of each header name's last value.
    Headers,
}

impl Root {
    pub const ALL: [Self; 3] = [Self::Key, Self::Value, Self::Headers];
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path {
    pub root: Root,
    /// A member's name, or `None` for any element or member.
    pub steps: Vec<Option<String>>,
}

impl Path {
    pub fn new(root: Root) -> Self {
        Self { root, steps: Vec::new() }
    }

    pub fn member(mut self, name: &str) -> Self {
        self.steps.push(Some(name.to_owned()));
        self
    }

    pub fn each(mut self) -> Self {
        self.steps.push(None);
        self
    }

    pub fn as_steps(&self) -> Vec<Step<'_>> {
        self.steps.iter().map(|step| step.as_deref().map_or(Step::Each, Step::Name)).collect()
    }
}

/// As it is written in a filter.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.root {
            Root::Key => ".key",
            Root::Value => ".value",
            Root::Headers => ".header",
        })?;
        self.steps.iter().try_for_each(|step| match step {
            None => f.write_str("[]"),
            Some(name) if !name.is_empty() && bare_name(name) == name => write!(f, ".{name}"),
            Some(name) => write!(f, ".{}", Value::Text(name)),
        })
    }
}

/// The name at the start of `text` that needs no quotes. It may hold `-` and `/`, but the
/// operator `//` ends it, and so does either character when no more of a name follows.
pub(crate) fn bare_name(text: &str) -> &str {
    let belongs = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '@' | '-' | '/');
    let name = &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())];
    let name = name.split_once("//").map_or(name, |(before, _)| before);
    if name.starts_with(['-', '/']) { "" } else { name.trim_end_matches(['-', '/']) }
}
