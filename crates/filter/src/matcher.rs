//! A query's conditions, compiled.

use std::ops::Range;
use std::sync::Arc;

use ksift_formats::{Decoder, Decoders, Part, Record};

use crate::key::ExactKey;
use crate::kjq::Filter;
use crate::prefilter::{Clause, Prefilter, Requirement};
use crate::search::Search;
use crate::{Bounds, Conditions, Masking, MissingPath, Now, Parts, Poison, Session, SyntaxError};

/// One for each query, shared by its threads.
pub struct Matcher {
    pub(crate) key: Option<ExactKey>,
    pub(crate) searches: Vec<Search>,
    pub(crate) filter: Option<Filter>,
    pub(crate) parts: Parts,
    pub(crate) poison: Poison,
    pub(crate) prefilter: Prefilter,
    pub(crate) masking: Option<Arc<dyn Masking>>,
    /// Whether hidden text can decide that a record is tested, so that its damage must not be counted.
    pub(crate) screens_hidden_text: bool,
}

impl Matcher {
    pub fn new(
        conditions: &Conditions,
        decoders: &Decoders,
        now: Now,
    ) -> Result<Self, SyntaxError> {
        let &Conditions { ignore_case, parts, poison, .. } = conditions;
        let text = conditions.text.iter().map(|text| Search::text(text, ignore_case));
        let regex = conditions.regex.iter().map(|regex| Search::regex(regex, ignore_case));
        let (mut searches, mut requirements) = (Vec::new(), Vec::new());
        for compiled in text.chain(regex) {
            let (search, clauses) = compiled?;
            let sees_written_escapes = search.sees_written_escapes;
            let pieces: Vec<_> = clauses.iter().flat_map(Clause::between_quotes).collect();
            let clauses = clauses.into_iter().chain(pieces);
            requirements.extend(clauses.map(|clause| Requirement {
                clause,
                threshold: None,
                parts,
                sees_written_escapes,
            }));
            searches.push(search);
        }
        let filter =
            conditions.filter.as_deref().map(|filter| Filter::new(filter, now)).transpose()?;
        requirements.extend(filter.iter().flat_map(Filter::requirements));
        let key = conditions.key.as_deref().map(ExactKey::new);
        let probes = filter.as_ref().map(Filter::probes).unwrap_or_default();
        let prefilter = Prefilter::new(requirements, probes, key.clone(), decoders);
        let matcher = Self {
            key,
            searches,
            filter,
            parts,
            poison,
            prefilter,
            masking: None,
            screens_hidden_text: false,
        };
        // Whoever asks for the undecodable records is owed a count of them all.
        Ok(if poison == Poison::Only { matcher.without_prefilter() } else { matcher })
    }

    /// For records that are screened as they are stored, but tested once they are masked.
    pub fn for_masked(
        conditions: &Conditions,
        decoders: &Decoders,
        now: Now,
        masking: Arc<dyn Masking>,
    ) -> Result<Self, SyntaxError> {
        let matcher = Self::new(conditions, decoders, now)?;
        let filter = matcher.filter.as_ref().filter(|filter| {
            matcher.poison != Poison::Only && filter.is_plain_and_spared(&*masking)
        });
        let key = matcher.key.clone().filter(|_| !masking.covers(Part::Key));
        let requirements = filter.iter().flat_map(|filter| filter.requirements()).collect();
        let probes = filter.map(Filter::probes).unwrap_or_default();
        let prefilter = Prefilter::new(requirements, probes, key, decoders);
        let screens_hidden_text = filter.is_some();
        Ok(Self { prefilter, masking: Some(masking), screens_hidden_text, ..matcher })
    }

    /// True when records need not be tested at all.
    pub fn matches_everything(&self) -> bool {
        self.filter.is_none() && self.has_only_filter()
    }

    /// Whether there is no condition, but perhaps for a filter.
    #[inline]
    pub(crate) fn has_only_filter(&self) -> bool {
        self.key.is_none() && self.searches.is_empty() && self.poison == Poison::Retain
    }

    /// The same matcher, with screens that rule out nothing.
    pub fn without_prefilter(self) -> Self {
        Self { prefilter: self.prefilter.switched_off(), ..self }
    }

    /// Scratch space for one thread. It is cheap to make.
    pub fn session(&self) -> Session<'_> {
        Session::new(self)
    }

    /// Where the text and the regex match in `shown`: in order, apart from each other and never empty.
    pub fn highlights(&self, shown: &str) -> Vec<Range<usize>> {
        crate::highlight::merged(self.searches.iter(), shown)
    }

    /// What the filter implies about where matches lie, so that less can be fetched.
    pub fn bounds(&self) -> Bounds {
        self.filter.as_ref().map(Filter::bounds).unwrap_or_default()
    }

    /// The filter's paths that none of `samples` has, to explain why nothing matched.
    pub fn missing_paths(&self, samples: &[Record<'_>], decoder: &mut Decoder) -> Vec<MissingPath> {
        self.filter
            .as_ref()
            .map(|filter| filter.missing_paths(samples, decoder))
            .unwrap_or_default()
    }
}
