//! Values that are written out.

use jiff::{Span, Timestamp};
use ksift_formats::{Arena, Number, Value, parse_json};
use uuid::Uuid;

use super::{Parsed, Parser};
use crate::error::Mistake;
use crate::kjq::ast::{Constant, Expr};
use crate::kjq::eval::parse_instant;
use crate::{Now, escapes};

const WORDS: [(&str, Constant); 4] = [
    ("true", Constant::Bool(true)),
    ("false", Constant::Bool(false)),
    ("null", Constant::Null),
    ("nil", Constant::Null),
];

impl Parser<'_> {
    /// `None` if something else comes next.
    pub fn literal(&mut self) -> Parsed<Option<Expr>> {
        let start = self.cursor.skip_space();
        let rest = self.cursor.rest();
        let constant = if rest.starts_with('"') {
            Constant::Text(self.string()?)
        } else if rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            self.number()?
        } else if let Some(keyword) = self.keyword() {
            Constant::Text(keyword)
        } else if self.cursor.eat("#") {
            self.tagged(start)?
        } else if self.cursor.eat("[") {
            return Ok(Some(Expr::Array(self.list("]", Self::filter)?)));
        } else if self.cursor.eat("{") {
            return Ok(Some(Expr::Object(self.list("}", Self::object_member)?)));
        } else if self.cursor.eat_word("now") || rest.starts_with("now-") && self.cursor.eat("now")
        {
            let Now::Fixed(now) = self.now else { return Ok(Some(Expr::Clock)) };
            let now = Timestamp::from_millisecond(now);
            Constant::Instant(
                now.map_err(|_| self.cursor.mistake(start, "the query's time is out of range"))?,
            )
        } else if self.duration()?.is_some() {
            let mistake =
                self.cursor.mistake(start, "expected a time and + or - before a duration");
            return Err(mistake.suggest("compare two times, as in .timestamp > now - pt5m"));
        } else {
            let word = WORDS.into_iter().find(|(word, _)| self.cursor.eat_word(word));
            return Ok(word.map(|(_, constant)| Expr::Constant(constant)));
        };
        Ok(Some(Expr::Constant(constant)))
    }

    /// Reads a JSON string.
    pub fn string(&mut self) -> Parsed<String> {
        let start = self.cursor.skip_space();
        self.cursor.expect("\"")?;
        loop {
            self.cursor.take_while(|c| c != '"' && c != '\\');
            let (at, rest) = (self.cursor.at, self.cursor.rest());
            if self.cursor.eat_adjacent("\"") {
                break;
            }
            self.cursor.at += match escapes::read(rest.as_bytes()) {
                Some((_, length)) => length,
                None if rest.is_empty() => {
                    return Err(Mistake::new(
                        start..start + 1,
                        "expected a quote to close this text",
                    ));
                }
                None => {
                    let mistake =
                        Mistake::new(at..at + rest.ceil_char_boundary(2), "expected a JSON escape");
                    return Err(mistake.suggest(r#"double the backslash, as in test("\\d+")"#));
                }
            };
        }
        match parse_json(&self.cursor.source[start..self.cursor.at], &Arena::new()) {
            Ok(Value::Text(text)) => Ok(text.to_owned()),
            _ => Err(self.cursor.mistake(
                start,
                r"expected \n, \t or another escape in place of a control character",
            )),
        }
    }

    /// Reads `:name` or `:name.space/name`. A digit after the colon makes a slice, not a keyword.
    pub fn keyword(&mut self) -> Option<String> {
        let name = self.cursor.rest().strip_prefix(':')?;
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        self.cursor.at += 1;
        Some(self.cursor.take_while(|c| c.is_alphanumeric() || "_-/.?".contains(c)).to_owned())
    }

    /// Reads `pt5m` or `P1DT12H`, if that is what comes next.
    pub fn duration(&mut self) -> Parsed<Option<Span>> {
        let start = self.cursor.skip_space();
        let after_p = self.cursor.rest().strip_prefix(['p', 'P']).unwrap_or_default();
        if !after_p.trim_start_matches(['t', 'T']).starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(None);
        }
        let span = self.cursor.take_while(|c| c.is_ascii_alphanumeric() || c == '.').parse();
        span.map(Some)
            .map_err(|_| self.cursor.mistake(start, "expected a duration such as pt5m or p1dt12h"))
    }

    fn number(&mut self) -> Parsed<Constant> {
        let start = self.cursor.at;
        let belongs = |c: char| c.is_ascii_alphanumeric() || c == '.';
        self.cursor.eat_adjacent("-");
        if self.cursor.take_while(belongs).ends_with(['e', 'E'])
            && (self.cursor.eat_adjacent("-") || self.cursor.eat_adjacent("+"))
        {
            self.cursor.take_while(belongs);
        }
        let digits = &self.cursor.source[start..self.cursor.at];
        match Number::parse(digits) {
            Some(Number::Small { units, scale }) => Ok(Constant::Small { units, scale }),
            Some(_) => Ok(Constant::Digits(digits.to_owned())),
            None => {
                Err(self.cursor.mistake(start, "expected a number such as 12, 0.5 or 1e6").suggest(
                    r#"text goes in quotes, a time is #dt "2026-01-01", and five minutes are pt5m"#,
                ))
            }
        }
    }

    /// Reads what follows a `#`.
    fn tagged(&mut self, start: usize) -> Parsed<Constant> {
        let (constant, expected) = match self.cursor.take_name() {
            Some("dt" | "inst") => (
                parse_instant(&self.string()?).map(Constant::Instant),
                r#"#dt "2026-01-01T00:00:00Z""#,
            ),
            Some("uuid") => {
                let uuid =
                    Uuid::try_parse(&self.string()?).map(|uuid| Constant::Uuid(uuid.to_string()));
                (uuid.ok(), r#"#uuid "00000000-0000-0000-0000-000000000000""#)
            }
            _ => (None, r#"#dt "…" or #uuid "…""#),
        };
        constant.ok_or_else(|| self.cursor.mistake(start, format!("expected the form {expected}")))
    }

    fn object_member(&mut self) -> Parsed<(String, Expr)> {
        match self.label()? {
            Some(name) => Ok((name, self.filter()?)),
            None => Err(self.cursor.expected("a name and a colon")),
        }
    }

    fn list<T>(&mut self, closing: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(closing) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(&format!("`,` or `{closing}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}
