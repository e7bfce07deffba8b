//! Text and regex search within a decoded part.

use std::ops::Range;

use ksift_formats::Body;
use memchr::memmem::Finder;

use crate::error::{Language, SyntaxError};
use crate::escapes;
use crate::prefilter::{Clause, Literal};
use crate::regex::Pattern;
use crate::verdict::{self, Answer, without_part};

/// How many matches are located in one text. A large value could hold millions.
const MAX_PLACES: usize = 1000;

#[derive(Clone)]
pub(crate) struct Search {
    needle: Needle,
    /// Whether to look at the escapes that ksift itself writes when it shows Avro and the like as
    /// JSON. Text with a backslash was probably copied from there; other text should not find the
    /// `n` of a `\n` that the record never held.
    pub sees_written_escapes: bool,
}

#[derive(Clone)]
enum Needle {
    Exact(Box<Finder<'static>>),
    Pattern(Box<Pattern>),
}

impl Search {
    /// Also returns the literals that every match contains.
    pub fn text(text: &str, ignore_case: bool) -> Result<(Self, Vec<Clause>), SyntaxError> {
        let (needle, required) = if ignore_case {
            let compiled = Pattern::ignoring_case(text);
            let (pattern, required) = compiled.map_err(|m| m.within(Language::Text, text))?;
            (Needle::Pattern(Box::new(pattern)), required)
        } else {
            let finder = Finder::new(text).into_owned();
            (
                Needle::Exact(Box::new(finder)),
                Literal::pieces_of(text).filter_map(Clause::of).collect(),
            )
        };
        Ok((Self { needle, sees_written_escapes: text.contains('\\') }, required))
    }

    pub fn regex(source: &str, ignore_case: bool) -> Result<(Self, Vec<Clause>), SyntaxError> {
        let compiled = Pattern::new(source, ignore_case);
        let (pattern, required) = compiled.map_err(|m| m.within(Language::Regex, source))?;
        Ok((
            Self { needle: Needle::Pattern(Box::new(pattern)), sees_written_escapes: false },
            required,
        ))
    }

    /// Searches `body`, which was decoded from `payload`.
    pub fn in_body(&self, body: &Body<'_>, payload: &[u8], buffer: &mut String) -> Answer {
        match body {
            Body::Null => Ok(false),
            Body::Text(text) => self.in_text(text),
            Body::Json(json) => {
                let Some(resolved) = escapes::resolve(json, buffer) else {
                    return self.in_text(json);
                };
                let was_sent = payload.as_ptr_range().contains(&json.as_ptr());
                let escaped = (was_sent || self.sees_written_escapes).then_some(*json);
                verdict::any(escaped.into_iter().chain([resolved]).map(|text| self.in_text(text)))
            }
            Body::Bytes(bytes) => self.in_bytes(bytes),
            Body::Undecodable { bytes, error } => {
                verdict::any([self.in_bytes(bytes), without_part(error)])
            }
        }
    }

    /// A regex sees U+FFFD in place of what is not UTF-8, so that `.` steps over it.
    pub fn in_bytes(&self, bytes: &[u8]) -> Answer {
        match &self.needle {
            Needle::Exact(finder) => Ok(finder.find(bytes).is_some()),
            Needle::Pattern(pattern) => Ok(pattern.is_match(&String::from_utf8_lossy(bytes))?),
        }
    }

    fn in_text(&self, text: &str) -> Answer {
        match &self.needle {
            Needle::Exact(_) => self.in_bytes(text.as_bytes()),
            Needle::Pattern(pattern) => Ok(pattern.is_match(text)?),
        }
    }

    /// The places of the first matches in `shown`, as it stands and with its escapes resolved.
    pub fn find_all(&self, shown: &str) -> Vec<Range<usize>> {
        let find = |text: &str| match &self.needle {
            Needle::Exact(finder) => finder
                .find_iter(text.as_bytes())
                .take(MAX_PLACES)
                .map(|at| at..at + finder.needle().len())
                .collect(),
            Needle::Pattern(pattern) => pattern.find_all(text, MAX_PLACES),
        };
        let mut places: Vec<_> = find(shown);
        if let Some(resolved) = escapes::resolve(shown, &mut String::new()) {
            let mut unresolve = escapes::unresolver(shown);
            places.extend(
                find(resolved).into_iter().map(|at| unresolve(at.start)..unresolve(at.end)),
            );
        }
        places
    }
}
