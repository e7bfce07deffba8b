//! A place in the source, and what to say about whatever stands there unexpectedly.

use std::ops::Range;

use super::Parsed;
use crate::error::Mistake;
use crate::path::bare_name;

/// What people bring from other languages, each with the way to say it here.
const HABITS: [(&[&str], &str); 8] = [
    (&["=", "==="], "write == to compare"),
    (&["&&", "&", "AND"], "write `and`"),
    (&["||", "OR"], "write `or`"),
    (&["!", "NOT"], "write `not` before a test, or `| not` after it"),
    (&["'", "“", "‘"], "put text in plain double quotes"),
    (&["=~", "~", "like", "LIKE"], r#"match a regex with | test("…")"#),
    (&["in", "IN"], "test for membership with | within([…])"),
    (&["<", "<=", ">", ">=", "==", "!="], "a test holds one comparison; join tests with `and`"),
];

pub(super) struct Cursor<'s> {
    pub source: &'s str,
    /// A byte offset. Setting it back reads the source again.
    pub at: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, at: 0 }
    }

    pub fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    /// Returns the place of what comes next. A byte order mark counts as spacing, for the sake of
    /// filters that are kept in files.
    pub fn skip_space(&mut self) -> usize {
        let rest = self.rest().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        self.at = self.source.len() - rest.len();
        self.at
    }

    pub fn sees(&mut self, sign: &str) -> bool {
        self.skip_space();
        self.rest().starts_with(sign)
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.sees(sign) && self.eat_adjacent(sign)
    }

    /// Takes `sign` only if no spacing comes before it.
    pub fn eat_adjacent(&mut self, sign: &str) -> bool {
        let found = self.rest().starts_with(sign);
        self.at += if found { sign.len() } else { 0 };
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.skip_space();
        bare_name(self.rest()) == word && self.eat_adjacent(word)
    }

    pub fn eat_piped_not(&mut self) -> bool {
        let start = self.at;
        let found = self.eat("|") && self.eat_word("not");
        if !found {
            self.at = start;
        }
        found
    }

    pub fn take_name(&mut self) -> Option<&'s str> {
        let name = bare_name(self.rest());
        self.at += name.len();
        (!name.is_empty()).then_some(name)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn expect_end(&mut self, otherwise: &str) -> Parsed<()> {
        if self.skip_space() == self.source.len() { Ok(()) } else { Err(self.expected(otherwise)) }
    }

    /// A mistake in what was read since `start`.
    pub fn mistake(&self, start: usize, message: impl Into<String>) -> Mistake {
        Mistake::new(start..self.at, message)
    }

    /// The mistake that what comes next is not `wanted`.
    pub fn expected(&mut self, wanted: &str) -> Mistake {
        let span = self.next_token();
        let found = &self.source[span.clone()];
        let mistake = Mistake::new(span, format!("expected {wanted}"));
        match HABITS.iter().find(|(habits, _)| habits.contains(&found)) {
            Some((_, advice)) => mistake.suggest(*advice),
            None => mistake,
        }
    }

    /// The name, the run of operator signs or the single character that comes next.
    pub fn next_token(&mut self) -> Range<usize> {
        let start = self.skip_space();
        let rest = self.rest();
        let signs = rest.len() - rest.trim_start_matches(['=', '!', '<', '>', '&', '|', '~']).len();
        start..start + bare_name(rest).len().max(signs).max(rest.ceil_char_boundary(1))
    }
}
