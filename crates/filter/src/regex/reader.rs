//! The characters of a regex, with `\Q…\E` resolved and, under `(?x)`, spacing skipped.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub character: char,
    /// Between `\Q` and `\E`, where nothing has a special meaning.
    pub quoted: bool,
    offset: usize,
}

pub(super) struct Reader {
    symbols: Vec<Symbol>,
    length: usize,
    /// The index of the next symbol. Setting it back reads symbols again.
    pub position: usize,
    /// The flag `x`.
    pub skips_comments: bool,
}

impl Reader {
    pub fn new(source: &str) -> Self {
        let mut symbols = Vec::new();
        let mut quoted = false;
        let mut characters = source.char_indices().peekable();
        while let Some((offset, character)) = characters.next() {
            let switch = if quoted { 'E' } else { 'Q' };
            if character == '\\' && characters.next_if(|&(_, c)| c == switch).is_some() {
                quoted = !quoted;
                continue;
            }
            symbols.push(Symbol { character, quoted, offset });
            // The second backslash of `\\Q` opens no quotation.
            if character == '\\'
                && !quoted
                && let Some((offset, character)) = characters.next()
            {
                symbols.push(Symbol { character, quoted, offset });
            }
        }
        Self { symbols, length: source.len(), position: 0, skips_comments: false }
    }

    pub fn peek(&mut self) -> Option<Symbol> {
        let mut in_comment = false;
        loop {
            let symbol = *self.symbols.get(self.position)?;
            match symbol.character {
                _ if !self.skips_comments => return Some(symbol),
                '\n' | '\r' if in_comment => in_comment = false,
                _ if in_comment => {}
                '#' if !symbol.quoted => in_comment = true,
                ' ' | '\t'..='\r' if !symbol.quoted => {}
                _ => return Some(symbol),
            }
            self.position += 1;
        }
    }

    pub fn take(&mut self) -> Option<Symbol> {
        self.peek().inspect(|_| self.position += 1)
    }

    /// The very next character, even if it is spacing: the one after a backslash.
    pub fn take_adjacent(&mut self) -> Option<char> {
        let symbol = self.symbols.get(self.position)?;
        self.position += 1;
        Some(symbol.character)
    }

    /// The next character, unless it is quoted.
    pub fn syntax(&mut self) -> Option<char> {
        self.peek().filter(|symbol| !symbol.quoted).map(|symbol| symbol.character)
    }

    /// Takes `expected` if it comes next.
    pub fn eat(&mut self, expected: &str) -> bool {
        let start = self.position;
        let found = expected.chars().all(|c| self.syntax() == Some(c) && self.take().is_some());
        if !found {
            self.position = start;
        }
        found
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut taken = String::new();
        while let Some(character) = self.syntax().filter(|&c| wanted(c)) {
            taken.push(character);
            self.position += 1;
        }
        taken
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        self.syntax()?.to_digit(radix).inspect(|_| self.position += 1)
    }

    /// The bytes of the source from the symbol at `start` up to the next one.
    pub fn since(&self, start: usize) -> Range<usize> {
        let offset = |index| self.symbols.get(index).map_or(self.length, |s: &Symbol| s.offset);
        offset(start)..offset(self.position)
    }
}
