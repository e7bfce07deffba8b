//! What a match must contain.

use crate::path::Path;

/// Longer runs are split, which bounds the work of building and tuning a search.
const MAX_LENGTH: usize = 64;

/// Characters that stand side by side. Each place allows a few: `(?i)k` allows `k`, `K` and the
/// Kelvin sign.
#[derive(Clone, Debug, Default)]
pub(crate) struct Literal {
    places: Vec<Vec<char>>,
    /// The text that holds it, if a filter says.
    path: Option<Path>,
}

impl Literal {
    /// Literals that all occur wherever `text` does.
    pub fn pieces_of(text: &str) -> impl Iterator<Item = Self> {
        let mut characters = text.chars().peekable();
        std::iter::from_fn(move || {
            characters.peek()?;
            let mut piece = Self::default();
            while characters.next().is_some_and(|character| piece.push(vec![character])) {}
            Some(piece)
        })
    }

    /// Adds a place, unless the literal has to end here. U+FFFD ends it, because decoding writes
    /// that for bytes and escapes which spell no character.
    pub fn push(&mut self, allowed: Vec<char>) -> bool {
        let fits = self.places.len() < MAX_LENGTH
            && !allowed.is_empty()
            && !allowed.contains(&char::REPLACEMENT_CHARACTER);
        if fits {
            self.places.push(allowed);
        }
        fits
    }

    pub fn places(&self) -> &[Vec<char>] {
        &self.places
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_ref()
    }

    /// Whether the literal lies in `bytes` with its place number `place` starting at `at`.
    pub fn lies_at(&self, place: usize, bytes: &[u8], at: usize) -> bool {
        let (before, after) = self.places.split_at(place);
        let strip_back = |rest, allowed: &Vec<char>| {
            allowed
                .iter()
                .find_map(|c| <[u8]>::strip_suffix(rest, c.encode_utf8(&mut [0; 4]).as_bytes()))
        };
        starts_with(&bytes[at..], after)
            && before.iter().try_rfold(&bytes[..at], strip_back).is_some()
    }
}

pub(super) fn starts_with(bytes: &[u8], places: &[Vec<char>]) -> bool {
    let strip = |rest: &'_ [u8], c: &char| match rest.first() {
        Some(&byte) if byte.is_ascii() => (char::from(byte) == *c).then_some(1),
        _ => rest.starts_with(c.encode_utf8(&mut [0; 4]).as_bytes()).then(|| c.len_utf8()),
    };
    let step = |at: usize, allowed: &Vec<char>| {
        allowed.iter().find_map(|c| strip(&bytes[at..], c)).map(|length| at + length)
    };
    places.iter().try_fold(0, step).is_some()
}

/// A guess at the share of positions in ordinary data at which `places` would be found.
pub(super) fn chance(places: &[Vec<char>]) -> f64 {
    let each = places.iter().map(|allowed| (allowed.len() as f64 / 24.0).max(1.0 / 16.0));
    each.product()
}

/// Literals of which every match contains at least one. None of them is empty.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    literals: Vec<Literal>,
}

impl Clause {
    pub fn of(literal: Literal) -> Option<Self> {
        (!literal.places.is_empty()).then(|| Self { literals: vec![literal] })
    }

    /// What is required when one of several branches must match, given what each of them requires.
    /// Nothing is, if some branch requires nothing.
    pub fn either(branches: impl IntoIterator<Item = Vec<Self>>) -> Option<Self> {
        let mut literals = Vec::new();
        for clauses in branches {
            let rarest = clauses.into_iter().min_by(|a, b| a.chance().total_cmp(&b.chance()))?;
            literals.extend(rarest.literals);
        }
        (!literals.is_empty()).then_some(Self { literals })
    }

    /// Says where the literals lie, for those that do not know yet.
    pub fn at(mut self, path: &Path) -> Self {
        for literal in &mut self.literals {
            literal.path.get_or_insert_with(|| path.clone());
        }
        self
    }

    /// The clauses implied by a lone literal with quotes in it. Of `"id":"A-7"`, an Avro record
    /// holds only the `A-7`.
    pub fn between_quotes(&self) -> Vec<Self> {
        let is_quote = |allowed: &Vec<char>| allowed.contains(&'"');
        match self.literals.as_slice() {
            [Literal { places, path: None }] if places.iter().any(is_quote) => {
                let pieces = places.split(is_quote).filter(|piece| piece.len() > 1);
                pieces
                    .filter_map(|piece| Self::of(Literal { places: piece.to_vec(), path: None }))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    pub fn chance(&self) -> f64 {
        self.literals.iter().map(|literal| chance(&literal.places)).sum()
    }
}
