//! The prefilter at work on one batch.

use std::ops::Range;

use ksift_formats::{Part, Plain, SCHEMA_HEADER_MARKS};

use super::schemas::{RecentSchemas, Usable};
use super::{MAX_SIEVES, Prefilter, Sieve};

/// Says which records of one batch need no test.
///
/// It searches ahead to the next hit, and again only once that is passed. So a rare literal costs
/// one pass over the batch, and a common one at most one stop in each record.
pub struct Screen<'b> {
    prefilter: &'b Prefilter,
    sieves: &'b [Sieve],
    records: &'b [u8],
    /// Whether there is nothing to look for.
    is_idle: bool,
    topic: &'b str,
    key: Payloads<'b>,
    value: Payloads<'b>,
    hits: [NextHits; MAX_SIEVES],
}

/// For each of a sieve's searches, the place just past the first byte of its next hit: 0 before it
/// has run, and `usize::MAX` when there are no more.
#[derive(Clone, Copy, Default)]
struct NextHits {
    literal: usize,
    escape: usize,
}

impl NextHits {
    /// Moves on to the hits at or after `from`.
    #[inline]
    fn advance(&mut self, sieve: &Sieve, records: &[u8], from: usize) {
        let past = |hit: Option<usize>| hit.map_or(usize::MAX, |at| at + 1);
        if self.literal <= from {
            self.literal = past(sieve.literals.find(records, from));
        }
        if self.escape <= from {
            self.escape = past(sieve.escapes.find(records, from));
        }
    }

    #[inline]
    fn lie_beyond(self, end: usize) -> bool {
        end < self.literal.min(self.escape)
    }
}

impl<'b> Screen<'b> {
    #[inline]
    pub(crate) fn new(prefilter: &'b Prefilter, topic: &'b str, records: &'b [u8]) -> Self {
        let sieves = prefilter.sieves_for(records);
        let mut hits = [NextHits::default(); MAX_SIEVES];
        if let Some(first) = sieves.first() {
            hits[0].advance(first, records, 0);
        }
        let payloads = |part| Payloads {
            part,
            plain: prefilter.decoders.plain(part),
            recent: RecentSchemas::default(),
        };
        let (key, value) = (payloads(Part::Key), payloads(Part::Value));
        let is_idle = sieves.is_empty() && prefilter.key.is_none();
        Self { prefilter, sieves, records, is_idle, topic, key, value, hits }
    }

    /// True when no record of the batch can match. Ask before any call of [`Screen::rules_out`].
    /// Under Auto this is always false, since only a record's own bytes say what it holds.
    #[inline]
    pub fn rules_out_all(&self) -> bool {
        self.sieves.first().is_some_and(|first| first.always_applies)
            && self.hits[0].lie_beyond(self.records.len())
    }

    /// True when the record would neither match nor go unanswered. Call it in rising order of
    /// `span`, which is the record's place in the batch, headers included.
    #[inline]
    pub fn rules_out(
        &mut self,
        span: Range<usize>,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
    ) -> bool {
        if self.is_idle {
            return false;
        }
        let lacks_first = self.hits[0].lie_beyond(span.end)
            && key.is_none_or(|key| self.key.plain.holds(key))
            && value.is_none_or(|value| self.value.plain.holds(value));
        (lacks_first || self.fails_any(span.clone(), key, value))
            && !names_schema(after(value, &self.records[span]))
    }

    #[inline(never)]
    fn fails_any(&mut self, span: Range<usize>, key: Option<&[u8]>, value: Option<&[u8]>) -> bool {
        let Self { prefilter, topic, records, .. } = *self;
        if let Some(wanted) = &prefilter.key
            && key.is_none_or(|key| self.key.plain.holds(key) && !wanted.may_match_plain(key))
        {
            return true;
        }
        self.sieves.iter().zip(&mut self.hits).any(|(sieve, hits)| {
            (!sieve.parts.key || self.key.usable(key, prefilter, topic) & sieve.bit != 0)
                && (!sieve.parts.value
                    || self.value.usable(value, prefilter, topic) & sieve.bit != 0)
                && {
                    hits.advance(sieve, records, span.start);
                    hits.lie_beyond(span.end)
                }
        })
    }
}

/// What a screen knows about keys, or about values.
struct Payloads<'b> {
    part: Part,
    plain: &'b Plain,
    recent: RecentSchemas,
}

impl Payloads<'_> {
    #[inline]
    fn usable(&mut self, payload: Option<&[u8]>, prefilter: &Prefilter, topic: &str) -> Usable {
        let Some(payload) = payload.filter(|payload| !self.plain.holds(payload)) else {
            return Usable::MAX;
        };
        let Prefilter { schemas, requirements, decoders, .. } = prefilter;
        self.recent
            .usable(payload, || schemas.usable(requirements, decoders, topic, self.part, payload))
    }
}

/// The end of `record` that follows `value`, where the headers are; all of it if `value` is elsewhere.
#[inline]
fn after<'r>(value: Option<&[u8]>, record: &'r [u8]) -> &'r [u8] {
    let end =
        value.map(|value| value.as_ptr_range().end.addr().wrapping_sub(record.as_ptr().addr()));
    end.and_then(|end| record.get(end..)).unwrap_or(record)
}

/// Whether `headers` holds one of the marks. A search for their punctuation is several times
/// faster on so few bytes than a search for each mark.
#[inline]
fn names_schema(headers: &[u8]) -> bool {
    let [opens, closes] = SCHEMA_HEADER_MARKS;
    headers.len() >= opens.len().min(closes.len())
        && memchr::memchr2_iter(opens[0], closes[closes.len() - 1], headers)
            .any(|at| headers[at..].starts_with(opens) || headers[..=at].ends_with(closes))
}
