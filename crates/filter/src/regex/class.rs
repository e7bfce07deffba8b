//! Character classes in square brackets, and case folding.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::escape::Escape;
use super::named;
use super::parse::{Flags, Parser};
use crate::error::Mistake;

impl Flags {
    /// The characters that the code points `low..=high` match under these flags.
    pub fn range(self, low: u32, high: u32) -> ClassUnicode {
        // Java's ranges may begin or end among the surrogates, which UTF-8 text cannot hold.
        let low = char::from_u32(low).unwrap_or('\u{E000}');
        let high = char::from_u32(high).unwrap_or('\u{D7FF}');
        let mut class = ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high)));
        if self.ignore_case && self.unicode_case {
            class.case_fold_simple();
        } else if self.ignore_case {
            let letters = (low..=high.min('z')).filter(char::is_ascii_alphabetic);
            let cases = letters.flat_map(|c| [c.to_ascii_lowercase(), c.to_ascii_uppercase()]);
            class.union(&ClassUnicode::new(cases.map(|c| ClassUnicodeRange::new(c, c))));
        }
        class
    }
}

impl Parser {
    /// Reads the class whose `[`, at `start`, was just taken.
    pub fn class(&mut self, start: usize) -> Result<ClassUnicode, Mistake> {
        let opening = self.reader.since(start);
        let negated = self.reader.eat("^");
        // The operands of `&&`, each a union; an empty one is `None` and does not count.
        let mut operands: Vec<Option<ClassUnicode>> = vec![None];
        loop {
            if self.reader.peek().is_none() {
                let mistake = Mistake::new(opening, "expected a `]` to close this class");
                return Err(mistake.suggest(r"write \[ for the character itself"));
            }
            // A `]` that comes first is an ordinary character.
            if !matches!(operands[..], [None]) && self.reader.eat("]") {
                break;
            }
            if self.reader.eat("&&") {
                operands.push(None);
            } else if let Some(operand) = operands.last_mut() {
                operand.get_or_insert_with(ClassUnicode::empty).union(&self.class_item()?);
            }
        }
        let common = operands.into_iter().flatten().reduce(|mut common, operand| {
            common.intersect(&operand);
            common
        });
        let class = common.ok_or_else(|| self.mistake(start, "expected characters beside `&&`"))?;
        Ok(if negated { named::complement(class) } else { class })
    }

    fn class_item(&mut self) -> Result<ClassUnicode, Mistake> {
        let start = self.reader.position;
        if self.reader.eat("[") {
            return self.nested(start, |parser| parser.class(start));
        }
        let low = match self.class_member()? {
            Escape::Character(code) => code,
            Escape::Class(class) => return Ok(class),
            Escape::Other(_) => return Err(self.mistake(start, "this cannot stand in a class")),
        };
        let after_low = self.reader.position;
        let is_range = self.reader.eat("-")
            && self.reader.peek().is_some()
            && !matches!(self.reader.syntax(), Some('[' | ']'));
        if !is_range {
            self.reader.position = after_low;
            return Ok(self.flags.range(low, low));
        }
        match self.class_member()? {
            Escape::Character(high) if low <= high => Ok(self.flags.range(low, high)),
            _ => Err(self
                .mistake(start, "expected a range from a lower character to a higher one")
                .suggest(r"write \- for the character itself")),
        }
    }

    fn class_member(&mut self) -> Result<Escape, Mistake> {
        let start = self.reader.position;
        match self.reader.take() {
            Some(symbol) if symbol.character == '\\' && !symbol.quoted => self.escape(start),
            Some(symbol) => Ok(Escape::Character(symbol.character.into())),
            None => Err(self.mistake(start, "expected a character")),
        }
    }
}
