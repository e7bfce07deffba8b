//! Finds the places in a batch where a clause may be met.

use std::ops::Range;

use super::finder::Finder;
use super::literal::{self, Clause, Literal};
use super::{Requirement, SAMPLE_SIZE, Threshold};
use crate::escapes;

/// Up to this length, `memmem` needs nothing but its pair of bytes.
const MAX_WINDOW: usize = 32;
/// The search for several needles tells candidates by at most this many leading bytes.
const FINGERPRINT: usize = 4;
/// Past this many literals, that search is an automaton, whose speed no choice of window improves.
const MAX_TUNED_LITERALS: usize = 32;
/// Rough nanoseconds: for a pass over the sample with one needle, with several, and for each stop.
const COSTS: (f64, f64, f64) = (200.0, 800.0, 15.0);
/// A search that stops more often than this in the sample is slower than testing every record.
const MAX_STOPS: usize = SAMPLE_SIZE / 48;
/// With more backslashes than this in the sample, stopping at each costs more than a finer search.
const FEW_BACKSLASHES: usize = 12;

/// Looks for a clause's literals as they are written. The search is for a window of each literal,
/// short enough for all its spellings to be listed; the rest is checked at each stop.
pub(super) struct LiteralScanner {
    finder: Finder,
    /// Each with the place at which its window starts.
    literals: Vec<(Literal, usize)>,
    threshold: Option<Threshold>,
}

impl LiteralScanner {
    /// `None` if the search would not pay, as for `\d{16}` where digits are everywhere.
    pub fn new(Requirement { clause, threshold, .. }: &Requirement, sample: &[u8]) -> Option<Self> {
        let count = clause.literals().len();
        let mut needles = Vec::new();
        let mut literals = Vec::new();
        for literal in clause.literals() {
            let window = cheapest_window(literal.places(), count, sample)?;
            needles.extend(spellings(&literal.places()[window.clone()]));
            literals.push((literal.clone(), window.start));
        }
        let finder = Finder::new(needles, sample)?;
        (count_hits(|from| finder.find(sample, from)) <= MAX_STOPS).then_some(Self {
            finder,
            literals,
            threshold: threshold.clone(),
        })
    }

    /// A place within the first literal whose window starts at or after `from`.
    pub fn find(&self, bytes: &[u8], from: usize) -> Option<usize> {
        find_where(&self.finder, bytes, from, |at| {
            self.literals.iter().any(|(literal, place)| {
                // The number is the likelier to fail, and the quicker to check.
                let is_met = |threshold: &Threshold| {
                    bytes
                        .get(at + threshold.name_length - place..)
                        .is_some_and(|rest| threshold.is_met_by(rest))
                };
                self.threshold.as_ref().is_none_or(is_met) && literal.lies_at(*place, bytes, at)
            })
        })
    }
}

fn cheapest_window(places: &[Vec<char>], literals: usize, sample: &[u8]) -> Option<Range<usize>> {
    // The SIMD search takes 64 needles in all, and is fastest with up to 32.
    let budgets: &[usize] = match literals {
        1 => &[1, 32],
        2 => &[32],
        3 | 4 => &[16],
        5..=8 => &[8],
        _ => &[16],
    };
    let starts = if literals > MAX_TUNED_LITERALS { 0..1 } else { 0..places.len() };
    let windows =
        starts.flat_map(|start| budgets.iter().map(move |&most| widest(places, start, most)));
    let cost = |window: &Range<usize>| {
        let (one_needle, several, stop) = COSTS;
        let window = &places[window.clone()];
        let (pass, telling) = match literals == 1 && window.iter().all(|allowed| allowed.len() == 1)
        {
            true => (one_needle, window),
            false => (several, &window[..window.len().min(FINGERPRINT)]),
        };
        let seen =
            (0..sample.len()).filter(|&at| literal::starts_with(&sample[at..], telling)).count();
        pass + stop * (seen as f64 + SAMPLE_SIZE as f64 * literal::chance(telling))
    };
    let costed = windows.filter(|window| !window.is_empty()).map(|window| (cost(&window), window));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, window)| window)
}

/// The longest window from `start` that has at most `most` spellings.
fn widest(places: &[Vec<char>], start: usize, most: usize) -> Range<usize> {
    let mut spellings = 1;
    let fitting = places[start..].iter().take(MAX_WINDOW).take_while(|allowed| {
        spellings *= allowed.len();
        spellings <= most
    });
    start..start + fitting.count()
}

fn spellings(places: &[Vec<char>]) -> impl Iterator<Item = Vec<u8>> {
    let extend = |prefixes: Vec<String>, allowed: &Vec<char>| {
        let longer =
            prefixes.iter().flat_map(|prefix| allowed.iter().map(move |c| format!("{prefix}{c}")));
        longer.collect()
    };
    places.iter().fold(vec![String::new()], extend).into_iter().map(String::into_bytes)
}

/// Looks for JSON escapes that spell a character of a clause's literals. Other backslashes are
/// common: in a batch's framing, that byte is the number 46.
pub(super) struct EscapeScanner {
    finder: Finder,
    /// In rising order.
    characters: Vec<char>,
}

impl EscapeScanner {
    pub fn new(clause: &Clause, sample: &[u8]) -> Option<Self> {
        let places = clause.literals().iter().flat_map(Literal::places);
        let mut characters: Vec<char> = places.flatten().copied().collect();
        characters.sort_unstable();
        characters.dedup();
        let needles = if memchr::memchr_iter(b'\\', sample).count() <= FEW_BACKSLASHES {
            vec![br"\".to_vec()]
        } else {
            let short =
                escapes::SHORT.iter().filter(|(character, _)| characters.contains(character));
            let short = short.map(|&(_, letter)| vec![b'\\', letter]);
            short
                .chain(characters.iter().map(|&character| long_escape_opening(character)))
                .collect()
        };
        Some(Self { finder: Finder::new(needles, sample)?, characters })
    }

    pub fn find(&self, bytes: &[u8], from: usize) -> Option<usize> {
        find_where(&self.finder, bytes, from, |at| {
            escapes::read(&bytes[at..])
                .is_some_and(|(c, _)| self.characters.binary_search(&c).is_ok())
        })
    }
}

/// The start of `\uXXXX`, up to two digits and short of any that has two cases.
fn long_escape_opening(character: char) -> Vec<u8> {
    let digits = format!("{:04x}", character.encode_utf16(&mut [0; 2])[0]);
    br"\u".iter().copied().chain(digits.bytes().take(2).take_while(u8::is_ascii_digit)).collect()
}

pub(super) fn count_hits(find_from: impl Fn(usize) -> Option<usize>) -> usize {
    std::iter::successors(find_from(0), |at| find_from(at + 1)).count()
}

#[inline]
fn find_where(
    finder: &Finder,
    bytes: &[u8],
    mut from: usize,
    wanted: impl Fn(usize) -> bool,
) -> Option<usize> {
    loop {
        let at = finder.find(bytes, from)?;
        if wanted(at) {
            return Some(at);
        }
        from = at + 1;
    }
}
