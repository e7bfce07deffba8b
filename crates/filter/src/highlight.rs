//! Shows why a record matched, part by part.

use std::fmt::Write;
use std::ops::Range;

use ksift_formats::Part;

use crate::kjq::Filter;
use crate::prefilter::Clause;
use crate::search::Search;
use crate::{Matcher, Parts};

/// Finds the text and the regex in the parts that they search, and the text that a filter requires
/// in the parts that it reads.
pub struct Highlighter {
    searches: Vec<(Search, Parts)>,
}

impl Matcher {
    pub fn highlighter(&self) -> Highlighter {
        let asked = self.searches.iter().map(|search| (search.clone(), self.parts));
        let required = self.filter.iter().flat_map(Filter::requirements).filter_map(|required| {
            let (search, _) = Search::regex(&as_regex(&required.clause), false).ok()?;
            Some((search, required.parts))
        });
        Highlighter { searches: asked.chain(required).collect() }
    }
}

impl Highlighter {
    /// The places in `shown`, which is the text of `part` or a header's name: in order, apart from
    /// each other and never empty.
    pub fn places(&self, part: Part, shown: &str) -> Vec<Range<usize>> {
        let applying = self.searches.iter().filter(|(_, parts)| match part {
            Part::Key => parts.key,
            Part::Value => parts.value,
            Part::Header(_) => parts.headers,
        });
        merged(applying.map(|(search, _)| search), shown)
    }
}

pub(crate) fn merged<'s>(
    searches: impl Iterator<Item = &'s Search>,
    shown: &str,
) -> Vec<Range<usize>> {
    let places = searches.flat_map(|search| search.find_all(shown));
    let mut places: Vec<_> = places.filter(|place| !place.is_empty()).collect();
    places.sort_unstable_by_key(|place| place.start);
    places.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    places
}

fn as_regex(clause: &Clause) -> String {
    let mut regex = String::new();
    for literal in clause.literals() {
        if !regex.is_empty() {
            regex.push('|');
        }
        for allowed in literal.places() {
            regex.push('[');
            allowed.iter().for_each(|&c| _ = write!(regex, r"\x{{{:x}}}", u32::from(c)));
            regex.push(']');
        }
    }
    regex
}
