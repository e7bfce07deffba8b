//! Java's regex grammar: alternatives, sequences, groups, flags and quantifiers.

use std::ops::Range;

use super::escape::Escape;
use super::reader::Reader;
use super::{Anchor, Node, named};
use crate::error::{MAX_DEPTH, Mistake};

/// Java's flags, but for `x`, which is the [`Reader`]'s.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub unicode_case: bool,
    pub unicode_classes: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub unix_lines: bool,
}

pub(super) struct Parser {
    pub reader: Reader,
    pub flags: Flags,
    /// The name, if any, of each capturing group opened so far.
    pub groups: Vec<Option<String>>,
    /// Checked at the end, since a back-reference may come before its group.
    pub references: Vec<(usize, Range<usize>)>,
    depth: usize,
}

pub(super) fn parse(source: &str, flags: Flags) -> Result<Node, Mistake> {
    let reader = Reader::new(source);
    let mut parser = Parser { reader, flags, groups: Vec::new(), references: Vec::new(), depth: 0 };
    let node = parser.alternatives()?;
    let end = parser.reader.position;
    if parser.reader.eat(")") {
        let mistake = parser.mistake(end, "this `)` closes no group");
        return Err(mistake.suggest(r"write \) for the character itself"));
    }
    match parser.references.into_iter().find(|(group, _)| *group > parser.groups.len()) {
        Some((group, span)) => Err(Mistake::new(span, format!("there is no group {group}"))),
        None => Ok(node),
    }
}

impl Parser {
    /// A mistake in what was read since the symbol at `start`.
    pub fn mistake(&self, start: usize, message: impl Into<String>) -> Mistake {
        Mistake::new(self.reader.since(start), message)
    }

    pub fn nested<T>(
        &mut self,
        start: usize,
        parse: impl FnOnce(&mut Self) -> Result<T, Mistake>,
    ) -> Result<T, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::too_deep(self.reader.since(start)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn alternatives(&mut self) -> Result<Node, Mistake> {
        let mut branches = vec![self.sequence()?];
        while self.reader.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Either(branches) })
    }

    fn sequence(&mut self) -> Result<Node, Mistake> {
        let mut nodes = Vec::new();
        while self.reader.peek().is_some() && !matches!(self.reader.syntax(), Some('|' | ')')) {
            if let Some(atom) = self.atom()? {
                nodes.push(self.quantified(atom)?);
            }
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    /// `None` for a change of flags such as `(?i)`, which matches nothing itself.
    fn atom(&mut self) -> Result<Option<Node>, Mistake> {
        let start = self.reader.position;
        let Some(symbol) = self.reader.take() else { return Ok(None) };
        let flags = self.flags;
        let unix = flags.unix_lines;
        let literal = |code: u32| Node::Class(flags.range(code, code));
        Ok(Some(match symbol.character {
            character if symbol.quoted => literal(character.into()),
            '(' => return self.nested(start, |parser| parser.group(start)),
            '[' => Node::Class(self.class(start)?),
            '.' if flags.dot_all => Node::Class(named::anything()),
            '.' => Node::Class(named::complement(named::line_breaks(unix))),
            '^' if flags.multiline => Node::Anchor(Anchor::LineStart { unix }),
            '^' => Node::Anchor(Anchor::Start),
            '$' if flags.multiline => Node::Anchor(Anchor::LineEnd { unix }),
            '$' => Node::Anchor(Anchor::LastLineEnd { unix }),
            '\\' => match self.escape(start)? {
                Escape::Character(code) => literal(code),
                Escape::Class(class) => Node::Class(class),
                Escape::Other(node) => node,
            },
            character @ ('*' | '+' | '?' | '{') => {
                let message = format!("expected something to repeat before `{character}`");
                let hint = format!(r"write \{character} for the character itself");
                return Err(self.mistake(start, message).suggest(hint));
            }
            character => literal(character.into()),
        }))
    }

    fn group(&mut self, start: usize) -> Result<Option<Node>, Mistake> {
        let opening = self.reader.since(start);
        let outer = (self.flags, self.reader.skips_comments);
        let looks =
            [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let node = if let Some((_, behind, negated)) =
            looks.into_iter().find(|(prefix, ..)| self.reader.eat(prefix))
        {
            Node::Look { node: Box::new(self.alternatives()?), behind, negated }
        } else if self.reader.eat("?>") {
            Node::Atomic(Box::new(self.alternatives()?))
        } else if self.reader.eat("?<") {
            let name = Some(self.group_name(start)?);
            if self.groups.contains(&name) {
                return Err(self.mistake(start, "an earlier group has this name"));
            }
            self.groups.push(name);
            Node::Capture(Box::new(self.alternatives()?))
        } else if self.reader.eat("?") {
            self.change_flags();
            if self.reader.eat(")") {
                return Ok(None);
            }
            if !self.reader.eat(":") {
                let unknown = self.reader.position;
                self.reader.take();
                let expected = "expected `:`, `)` or one of the flags i, m, s, d, u, x and U";
                return Err(self.mistake(unknown, expected));
            }
            self.alternatives()?
        } else {
            self.groups.push(None);
            Node::Capture(Box::new(self.alternatives()?))
        };
        if !self.reader.eat(")") {
            let mistake = Mistake::new(opening, "expected a `)` to close this group");
            return Err(mistake.suggest(r"write \( for the character itself"));
        }
        (self.flags, self.reader.skips_comments) = outer;
        Ok(Some(node))
    }

    /// Reads `name>`.
    pub fn group_name(&mut self, start: usize) -> Result<String, Mistake> {
        let name = self.reader.take_while(|c| c.is_ascii_alphanumeric());
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) && self.reader.eat(">") {
            return Ok(name);
        }
        Err(self.mistake(start, "expected a letter, then letters or digits, then `>`"))
    }

    fn change_flags(&mut self) {
        let mut on = true;
        loop {
            match self.reader.syntax() {
                Some('-') if on => on = false,
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multiline = on,
                Some('s') => self.flags.dot_all = on,
                Some('d') => self.flags.unix_lines = on,
                Some('u') => self.flags.unicode_case = on,
                Some('x') => self.reader.skips_comments = on,
                Some('U') => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                _ => return,
            }
            self.reader.position += 1;
        }
    }

    fn quantified(&mut self, atom: Node) -> Result<Node, Mistake> {
        let (min, max) = match self.reader.syntax() {
            Some('{') => self.counts()?,
            _ if self.reader.eat("?") => (0, Some(1)),
            _ if self.reader.eat("*") => (0, None),
            _ if self.reader.eat("+") => (1, None),
            _ => return Ok(atom),
        };
        let greedy = !self.reader.eat("?");
        let possessive = greedy && self.reader.eat("+");
        // Java does not go back into an earlier turn of a possessive group, even to reach `min`.
        let is_group = !matches!(atom, Node::Class(_));
        let atom = if possessive && is_group { Node::Atomic(Box::new(atom)) } else { atom };
        let repeat = Node::Repeat { node: Box::new(atom), min, max, greedy };
        Ok(if possessive { Node::Atomic(Box::new(repeat)) } else { repeat })
    }

    /// Reads `{2}`, `{2,}` or `{2,5}`.
    fn counts(&mut self) -> Result<(u32, Option<u32>), Mistake> {
        let start = self.reader.position;
        self.reader.take();
        let low = self.reader.take_while(|c| c.is_ascii_digit());
        let high = match self.reader.eat(",") {
            true => self.reader.take_while(|c| c.is_ascii_digit()),
            false => low.clone(),
        };
        match (self.reader.eat("}"), low.parse(), high.parse()) {
            (true, Ok(min), _) if high.is_empty() => Ok((min, None)),
            (true, Ok(min), Ok(max)) if min <= max => Ok((min, Some(max))),
            _ => Err(self
                .mistake(start, "expected a count such as {2}, {2,} or {2,5}")
                .suggest(r"write \{ for the character itself")),
        }
    }
}
