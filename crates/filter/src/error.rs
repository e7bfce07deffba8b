//! Mistakes in a regex, filter or projection, as data that a terminal and an editor can both show.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// The longest regex, filter or projection, in bytes.
pub(crate) const MAX_LENGTH: usize = 64 * 1024;
/// How deeply groups, brackets and operators may nest. It bounds every recursion over a syntax tree.
pub(crate) const MAX_DEPTH: usize = 48;
/// How many characters of the input are quoted on each side of a mistake.
const CONTEXT: usize = 40;

/// Which kind of input holds the mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Text,
    Regex,
    Filter,
    Projection,
}

/// A mistake and its place. `Display` renders it for a terminal, with a mark under the place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SyntaxError {
    pub language: Language,
    pub input: String,
    /// Byte offsets into `input`; empty where something is missing.
    pub span: Range<usize>,
    /// What was expected, or what is wrong.
    pub message: String,
    pub suggestion: Option<String>,
}

/// A [`SyntaxError`] that does not yet know its input, as the parsers pass it around.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub span: Range<usize>,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Mistake {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), suggestion: None }
    }

    pub fn suggest(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: Some(suggestion.into()), ..self }
    }

    pub fn too_deep(span: Range<usize>) -> Self {
        Self::new(span, format!("expected at most {MAX_DEPTH} levels of nesting"))
    }

    pub fn check_length(input: &str) -> Result<(), Self> {
        if input.len() <= MAX_LENGTH {
            return Ok(());
        }
        let excess = input.floor_char_boundary(MAX_LENGTH)..input.len();
        Err(Self::new(excess, format!("expected at most {MAX_LENGTH} bytes")))
    }

    pub fn within(self, language: Language, input: &str) -> SyntaxError {
        let Self { span, message, suggestion } = self;
        SyntaxError { language, input: input.to_owned(), span, message, suggestion }
    }
}

impl SyntaxError {
    /// Where the mistake starts, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.input[..self.span.start].chars().count() + 1
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = match self.language {
            Language::Text => "search text",
            Language::Regex => "regex",
            Language::Filter => "filter",
            Language::Projection => "projection",
        };
        let before = self.column() - 1;
        let skipped = before.saturating_sub(CONTEXT);
        let marked = self.input[self.span.clone()].chars().count().clamp(1, CONTEXT);
        let excerpt: String = (self.input.chars().skip(skipped))
            .take(before - skipped + marked + CONTEXT)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        writeln!(f, "bad {language} at character {}: {}", self.column(), self.message)?;
        writeln!(f, "  {excerpt}")?;
        write!(f, "  {}{}", " ".repeat(before - skipped), "^".repeat(marked))?;
        match &self.suggestion {
            Some(suggestion) => write!(f, "\n  hint: {suggestion}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for SyntaxError {}
