//! Regular expressions with the syntax and meaning of `java.util.regex`.
//!
//! [`parse`] reads Java's syntax into a [`Node`] tree in which flags and named classes are already
//! resolved. [`lower`] turns that tree into a pattern for a linear-time engine, which either gives
//! the answer or, for what only backtracking can decide, gates a backtracking engine.

mod class;
mod escape;
mod literals;
mod lower;
mod named;
mod parse;
mod reader;

use std::ops::Range;

use regex_automata::meta;
use regex_syntax::hir::{ClassUnicode, Hir};

use self::lower::Fidelity;
use self::parse::Flags;
use crate::Limit;
use crate::error::Mistake;
use crate::prefilter::Clause;

/// How many times one search may backtrack: some tens of milliseconds of work.
const BACKTRACK_LIMIT: usize = 2_000_000;
/// `(?!.*a)` is one step for the backtracking engine, however much text it reads. So in text longer
/// than `LONG_TEXT`, such a regex is allowed few steps.
const LONG_STEP_LIMIT: usize = 1000;
const LONG_TEXT: usize = 32 * 1024;

#[derive(Clone, Debug)]
enum Node {
    /// One character of a set; a literal character is a set of one.
    Class(ClassUnicode),
    Sequence(Vec<Node>),
    Either(Vec<Node>),
    /// `a{2,5}`, `a*?`
    Repeat {
        node: Box<Node>,
        min: u32,
        max: Option<u32>,
        greedy: bool,
    },
    /// `(a)`
    Capture(Box<Node>),
    /// `(?>a)`, and `a*+` around its repeat.
    Atomic(Box<Node>),
    /// `(?=a)`, `(?<!a)`
    Look {
        node: Box<Node>,
        behind: bool,
        negated: bool,
    },
    /// `\1`, `\k<name>`
    BackReference {
        group: usize,
        ignore_case: bool,
    },
    Anchor(Anchor),
}

/// `unix` is the flag `d`, under which only `\n` ends a line.
#[derive(Clone, Copy, Debug)]
enum Anchor {
    /// `\A`, `^`
    Start,
    /// `\z`
    End,
    /// `\Z`, `$`: the end, or just before a line break that ends the text.
    LastLineEnd { unix: bool },
    /// `(?m)^`
    LineStart { unix: bool },
    /// `(?m)$`
    LineEnd { unix: bool },
    /// `\b`, `\B`
    WordEdge { negated: bool, unicode: bool },
}

/// A compiled regex. A clone shares the program and has caches of its own.
#[derive(Clone)]
pub(crate) struct Pattern {
    /// Matches wherever the regex does, starting no later, and perhaps elsewhere too.
    linear: meta::Regex,
    fidelity: Fidelity,
    /// Absent when `linear` is exact.
    backtracking: Option<Backtracking>,
}

#[derive(Clone)]
struct Backtracking {
    regex: fancy_regex::Regex,
    for_long_text: Option<fancy_regex::Regex>,
    /// What each look-around that must hold looks for. Without these, `(?=.*a)(?=.*b)` would take
    /// quadratic time to fail.
    needs: Vec<meta::Regex>,
}

impl Backtracking {
    fn regex_for(&self, text: &str) -> &fancy_regex::Regex {
        self.for_long_text.as_ref().filter(|_| text.len() > LONG_TEXT).unwrap_or(&self.regex)
    }
}

impl Pattern {
    /// Also returns the literals that every match contains. `ignore_case` is Java's `(?iu)`.
    pub fn new(source: &str, ignore_case: bool) -> Result<(Self, Vec<Clause>), Mistake> {
        Mistake::check_length(source)?;
        let flags = Flags { ignore_case, unicode_case: ignore_case, ..Flags::default() };
        Self::compile(&parse::parse(source, flags)?, source)
    }

    /// The pattern that finds `text` itself, in any case.
    pub fn ignoring_case(text: &str) -> Result<(Self, Vec<Clause>), Mistake> {
        Mistake::check_length(text)?;
        let flags = Flags { ignore_case: true, unicode_case: true, ..Flags::default() };
        let characters = text.chars().map(|c| Node::Class(flags.range(c.into(), c.into())));
        Self::compile(&Node::Sequence(characters.collect()), text)
    }

    fn compile(node: &Node, source: &str) -> Result<(Self, Vec<Clause>), Mistake> {
        let build = |hir: &Hir| {
            meta::Builder::new().build_from_hir(hir).map_err(|_| {
                Mistake::new(0..source.len(), "this is too large to compile")
                    .suggest("use smaller counts in {…}")
            })
        };
        let (hir, fidelity) = lower::linear(node);
        let linear = build(&hir)?;
        let with_limit = |limit| {
            let mut builder = fancy_regex::RegexBuilder::new(&lower::backtracking(node));
            builder.backtrack_limit(limit).build().map_err(|error| {
                Mistake::new(0..source.len(), format!("this is not supported: {error}"))
            })
        };
        let backtracking = match fidelity {
            Fidelity::Exact => None,
            Fidelity::ExactOnOneLine | Fidelity::Approximate => Some(Backtracking {
                regex: with_limit(BACKTRACK_LIMIT)?,
                for_long_text: lower::has_long_steps(node)
                    .then(|| with_limit(LONG_STEP_LIMIT))
                    .transpose()?,
                needs: lower::looked_for(node).iter().map(build).collect::<Result<_, _>>()?,
            }),
        };
        Ok((Self { linear, fidelity, backtracking }, literals::required(node)))
    }

    pub fn is_match(&self, text: &str) -> Result<bool, Limit> {
        let Some(backtracking) = self.backtracking_for(text) else {
            return Ok(self.linear.is_match(text));
        };
        match self.linear.find(text) {
            Some(candidate) if backtracking.needs.iter().all(|need| need.is_match(text)) => {
                let start = text.floor_char_boundary(candidate.start());
                let found = backtracking.regex_for(text).find_from_pos(text, start);
                Ok(found.map_err(|_| Limit::Backtracking)?.is_some())
            }
            _ => Ok(false),
        }
    }

    /// The places of the matches, as far as the backtracking limit allows.
    pub fn find_all(&self, text: &str, most: usize) -> Vec<Range<usize>> {
        match self.backtracking_for(text) {
            None => self.linear.find_iter(text).take(most).map(|found| found.range()).collect(),
            Some(_) if self.is_match(text) != Ok(true) => Vec::new(),
            Some(backtracking) => {
                let matches = backtracking.regex_for(text).find_iter(text).map_while(Result::ok);
                matches.take(most).map(|found| found.range()).collect()
            }
        }
    }

    fn backtracking_for(&self, text: &str) -> Option<&Backtracking> {
        let backtracking = self.backtracking.as_ref()?;
        let exact = self.fidelity == Fidelity::ExactOnOneLine && is_one_line(text);
        (!exact).then_some(backtracking)
    }
}

/// Empty text does not count, because Java's `(?m)^` never matches at the end of the text.
fn is_one_line(text: &str) -> bool {
    let breaks = |c| matches!(c, '\u{85}' | '\u{2028}' | '\u{2029}');
    !text.is_empty()
        && memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none()
        && (text.is_ascii() || !text.contains(breaks))
}
