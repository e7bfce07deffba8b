//! Pipes and paths.

use super::{Parsed, Parser, nearest};
use crate::kjq::ast::{Expr, Field, Stage};
use crate::path::{Path, Root};

pub const FIELDS: [(&str, Field); 13] = [
    ("key", Field::Part(Root::Key)),
    ("value", Field::Part(Root::Value)),
    ("header", Field::Part(Root::Headers)),
    ("headers", Field::Part(Root::Headers)),
    ("topic", Field::Topic),
    ("partition", Field::Partition),
    ("offset", Field::Offset),
    ("timestamp", Field::Timestamp),
    ("size", Field::Size),
    ("key-size", Field::KeySize),
    ("value-size", Field::ValueSize),
    ("key-schema-id", Field::KeySchemaId),
    ("value-schema-id", Field::ValueSchemaId),
];

/// The stages of a pipe, as far as it has been read.
pub(super) struct Pipe {
    pub stages: Vec<Stage>,
    /// Whether what flows through is still the record.
    pub at_record: bool,
}

impl Pipe {
    /// Adds a stage that needs a value, which the record then has to become.
    pub fn push(&mut self, stage: Stage) {
        self.leave_record();
        self.stages.push(stage);
    }

    fn leave_record(&mut self) {
        if std::mem::take(&mut self.at_record) {
            self.stages.push(Stage::Field(Field::Whole));
        }
    }
}

impl Parser<'_> {
    pub fn piped(&mut self) -> Parsed<Expr> {
        let head = match self.cursor.eat("(") {
            true => Some(self.filter().and_then(|inner| self.cursor.expect(")").map(|()| inner))?),
            false => self.literal()?,
        };
        let mut pipe = Pipe { stages: Vec::new(), at_record: self.at_record && head.is_none() };
        match head {
            Some(_) => self.steps(&mut pipe)?,
            None => self.path_or_call(&mut pipe, "a path, a value or a function")?,
        }
        loop {
            let end = self.cursor.at;
            if self.cursor.sees("||") || self.cursor.eat_piped_not() || !self.cursor.eat("|") {
                self.cursor.at = end;
                pipe.leave_record();
                return Ok(head.unwrap_or(Expr::Input).piped(pipe.stages));
            }
            if self.cursor.sees("(") {
                let mistake = self.cursor.expected("a path or a function");
                return Err(mistake.suggest("to test the piped value, write select(…)"));
            }
            self.path_or_call(&mut pipe, "a path or a function")?;
        }
    }

    fn path_or_call(&mut self, pipe: &mut Pipe, wanted: &str) -> Parsed<()> {
        let start = self.cursor.skip_space();
        if self.cursor.eat(".") {
            // With nothing after it, the dot is the input itself.
            if !self.step_after_dot(pipe, start)? {
                return Ok(());
            }
        } else if self.cursor.rest().starts_with(char::is_alphabetic) {
            self.call(pipe)?;
        } else {
            return Err(self.cursor.expected(wanted));
        }
        self.steps(pipe)
    }

    fn steps(&mut self, pipe: &mut Pipe) -> Parsed<()> {
        loop {
            let start = self.cursor.at;
            if self.cursor.eat_adjacent("[") {
                self.bracket(pipe, start)?;
            } else if self.cursor.eat_adjacent(".") {
                if !self.step_after_dot(pipe, start)? {
                    return Err(self.cursor.mistake(start, "expected a name after the dot"));
                }
            } else if !self.cursor.eat_adjacent("?") {
                return Ok(());
            }
        }
    }

    /// False if no step follows.
    fn step_after_dot(&mut self, pipe: &mut Pipe, start: usize) -> Parsed<bool> {
        if self.cursor.eat_adjacent("[") {
            self.bracket(pipe, start)?;
        } else if self.cursor.rest().starts_with('"') {
            let name = self.string()?;
            self.member(pipe, name, start)?;
        } else if let Some(name) = self.cursor.take_name() {
            self.member(pipe, name.to_owned(), start)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads what follows a `[`.
    fn bracket(&mut self, pipe: &mut Pipe, start: usize) -> Parsed<()> {
        let name = if self.cursor.sees("\"") { Some(self.string()?) } else { self.keyword() };
        if let Some(name) = name {
            self.cursor.expect("]")?;
            return self.member(pipe, name, start);
        }
        let from = self.whole_number()?;
        let stage = match (from, self.cursor.eat(":")) {
            (_, true) => Stage::Slice(from, self.whole_number()?),
            (Some(index), false) => Stage::Index(index),
            (None, false) if self.cursor.sees("]") => Stage::Each,
            (None, false) => {
                return Err(self.cursor.expected("an index, a slice, a quoted name or `]`"));
            }
        };
        self.cursor.expect("]")?;
        if pipe.at_record {
            let mistake = self.cursor.mistake(start, "expected a field of the record");
            let written = self.cursor.source[start..self.cursor.at].trim_start_matches('.');
            return Err(mistake.suggest(format!("did you mean .value{written}?")));
        }
        pipe.push(stage);
        Ok(())
    }

    fn whole_number(&mut self) -> Parsed<Option<i64>> {
        let start = self.cursor.skip_space();
        let digits = self.cursor.take_while(|c| c.is_ascii_digit() || c == '-');
        let number = (!digits.is_empty()).then(|| digits.parse()).transpose();
        number.map_err(|_| self.cursor.mistake(start, "expected a whole number"))
    }

    fn member(&mut self, pipe: &mut Pipe, name: String, start: usize) -> Parsed<()> {
        if !std::mem::take(&mut pipe.at_record) {
            pipe.push(Stage::Member(name));
            return Ok(());
        }
        if let Some(&(_, field)) = FIELDS.iter().find(|(known, _)| *known == name) {
            pipe.push(Stage::Field(field));
            return Ok(());
        }
        let in_value = Path::new(Root::Value).member(&name);
        let hint = match nearest(&name, FIELDS.map(|(known, _)| known)) {
            Some(field) => format!("did you mean .{field}, or {in_value}?"),
            None => format!("did you mean {in_value}?"),
        };
        let expected =
            "expected a field of the record, such as .key, .value, .header or .timestamp";
        Err(self.cursor.mistake(start, expected).suggest(hint))
    }
}
