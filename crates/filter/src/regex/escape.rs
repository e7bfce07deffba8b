//! What follows a backslash.

use regex_syntax::hir::ClassUnicode;

use super::parse::Parser;
use super::{Anchor, Node, named};
use crate::error::Mistake;

pub(super) enum Escape {
    /// A code point, which may be half of a surrogate pair and so match nothing.
    Character(u32),
    Class(ClassUnicode),
    /// Not allowed between square brackets.
    Other(Node),
}

impl Parser {
    /// Reads the escape whose backslash, at `start`, was just taken.
    pub fn escape(&mut self, start: usize) -> Result<Escape, Mistake> {
        let Some(letter) = self.reader.take_adjacent() else {
            let mistake = self.mistake(start, "expected a character after the backslash");
            return Err(mistake.suggest(r"write \\ for a backslash"));
        };
        let anchor = |anchor| Escape::Other(Node::Anchor(anchor));
        let unicode = self.flags.unicode_classes;
        let code = |code: Option<u32>, parser: &Self, example: &str| {
            let expected =
                || parser.mistake(start, format!("expected a character such as {example}"));
            code.map(Escape::Character).ok_or_else(expected)
        };
        Ok(match letter {
            'a' => Escape::Character(0x07),
            'e' => Escape::Character(0x1B),
            'f' => Escape::Character(0x0C),
            'n' => Escape::Character(0x0A),
            'r' => Escape::Character(0x0D),
            't' => Escape::Character(0x09),
            '0' => code(self.octal(), self, r"\0101")?,
            'x' => code(self.hexadecimal(), self, r"\x41 or \x{1F600}")?,
            'u' => code(self.utf16(), self, r"\u0041")?,
            'c' => code(self.reader.take().map(|s| u32::from(s.character) ^ 64), self, r"\cA")?,
            'A' | 'G' => anchor(Anchor::Start),
            'z' => anchor(Anchor::End),
            'Z' => anchor(Anchor::LastLineEnd { unix: self.flags.unix_lines }),
            'b' if self.reader.eat("{g}") => return Err(self.unsupported(start)),
            'b' | 'B' => anchor(Anchor::WordEdge { negated: letter == 'B', unicode }),
            'X' | 'N' => return Err(self.unsupported(start)),
            'R' => Escape::Other(line_break()),
            'p' => Escape::Class(self.property(start)?),
            'P' => Escape::Class(named::complement(self.property(start)?)),
            'k' if self.reader.eat("<") => {
                let name = Some(self.group_name(start)?);
                let index = self.groups.iter().position(|group| *group == name);
                let index =
                    index.ok_or_else(|| self.mistake(start, "no earlier group has this name"))?;
                self.back_reference(index + 1, start)
            }
            '1'..='9' => {
                let group = self.group_number(letter as usize - '0' as usize);
                self.back_reference(group, start)
            }
            _ if letter.is_ascii_alphabetic() => match named::shorthand(letter, unicode) {
                Some(class) => Escape::Class(class),
                None => {
                    let mistake = self.mistake(start, format!(r"\{letter} is not an escape"));
                    return Err(mistake.suggest(r"write \\ for a backslash"));
                }
            },
            _ => Escape::Character(letter.into()),
        })
    }

    fn unsupported(&self, start: usize) -> Mistake {
        self.mistake(start, "graphemes and character names are not supported")
    }

    fn back_reference(&mut self, group: usize, start: usize) -> Escape {
        self.references.push((group, self.reader.since(start)));
        Escape::Other(Node::BackReference { group, ignore_case: self.flags.ignore_case })
    }

    /// As in Java, further digits count only while they name a group that is already open.
    fn group_number(&mut self, mut group: usize) -> usize {
        while let Some(digit) = self.reader.digit(10) {
            let longer = group * 10 + digit as usize;
            if longer > self.groups.len() {
                self.reader.position -= 1;
                break;
            }
            group = longer;
        }
        group
    }

    fn octal(&mut self) -> Option<u32> {
        let mut code = self.reader.digit(8)?;
        for _ in 0..2 {
            if code < 0o40
                && let Some(digit) = self.reader.digit(8)
            {
                code = code * 8 + digit;
            }
        }
        Some(code)
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        (0..count).try_fold(0, |code, _| Some(code * 16 + self.reader.digit(16)?))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.reader.eat("{") {
            return self.hex_digits(2);
        }
        let code =
            u32::from_str_radix(&self.reader.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
        (self.reader.eat("}") && code <= char::MAX.into()).then_some(code)
    }

    fn utf16(&mut self) -> Option<u32> {
        let first = self.hex_digits(4)?;
        let after_first = self.reader.position;
        if (0xD800..0xDC00).contains(&first)
            && self.reader.eat(r"\u")
            && let Some(second @ 0xDC00..0xE000) = self.hex_digits(4)
        {
            return Some(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00));
        }
        self.reader.position = after_first;
        Some(first)
    }

    /// Reads the `L` of `\pL` or the `{Alpha}` of `\p{Alpha}`.
    fn property(&mut self, start: usize) -> Result<ClassUnicode, Mistake> {
        let name = if self.reader.eat("{") {
            let name = self.reader.take_while(|c| c != '}');
            if !self.reader.eat("}") {
                return Err(self.mistake(start, "expected a `}` after the name of the class"));
            }
            name
        } else {
            self.reader.take().map(|symbol| symbol.character.to_string()).unwrap_or_default()
        };
        named::property(&name, self.flags).ok_or_else(|| {
            let message = match ["In", "blk=", "block="].iter().any(|p| name.starts_with(p)) {
                true => "Unicode blocks are not supported",
                false => "expected the name of a character class",
            };
            self.mistake(start, message)
                .suggest(r"names look like \p{Alpha}, \p{Lu} or \p{IsGreek}")
        })
    }
}

/// `\R`
fn line_break() -> Node {
    let pair = [r"\r", r"\n"].map(|set| Node::Class(named::set(set)));
    Node::Either(vec![Node::Sequence(pair.into()), Node::Class(named::set(named::VERTICAL_SPACE))])
}
