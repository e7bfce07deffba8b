//! The prefilter at work on one batch.

use std::ops::Range;

use ksift_formats::{Arena, Part, Plain};

use super::schemas::{Known, Recent, RecentSchemas, Usable};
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
    arena: &'b mut Arena,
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
    pub(crate) fn new(
        prefilter: &'b Prefilter,
        recent: &'b mut Recent,
        arena: &'b mut Arena,
        topic: &'b str,
        records: &'b [u8],
    ) -> Self {
        let sieves = prefilter.sieves_for(records);
        recent.begin_batch(topic);
        let payloads =
            |part, recent| Payloads { part, plain: *prefilter.decoders.plain(part), recent };
        Self {
            prefilter,
            sieves,
            records,
            is_idle: sieves.is_empty() && prefilter.key.is_none() && prefilter.probes.is_empty(),
            topic,
            key: payloads(Part::Key, &mut recent.key),
            value: payloads(Part::Value, &mut recent.value),
            hits: [NextHits::default(); MAX_SIEVES],
            arena,
        }
    }

    /// True when no record of the batch can match. Ask before any call of [`Screen::rules_out`].
    /// Under Auto this is always false, since only a record's own bytes say what it holds.
    #[inline]
    pub fn rules_out_all(&mut self) -> bool {
        self.sieves.first().filter(|first| first.always_applies).is_some_and(|first| {
            self.hits[0].advance(first, self.records, 0);
            self.hits[0].lie_beyond(self.records.len())
        })
    }

    /// True when the record would neither match nor go unanswered, unless one of its headers
    /// [`names_schema`](ksift_formats::names_schema). Call it in rising order of `span`, which is
    /// the record's place in the batch, headers included.
    #[inline(always)]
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
        lacks_first || self.fails_any(span, key, value)
    }

    #[inline(never)]
    fn fails_any(&mut self, span: Range<usize>, key: Option<&[u8]>, value: Option<&[u8]>) -> bool {
        let Self { prefilter, topic, records, .. } = *self;
        if let Some(wanted) = &prefilter.key
            && key.is_none_or(|key| self.key.plain.holds(key) && !wanted.may_match_plain(key))
        {
            return true;
        }
        let lacks_literal = self.sieves.iter().zip(&mut self.hits).any(|(sieve, hits)| {
            (!sieve.parts.key || self.key.usable(key, prefilter, topic) & sieve.bit != 0)
                && (!sieve.parts.value
                    || self.value.usable(value, prefilter, topic) & sieve.bit != 0)
                && {
                    hits.advance(sieve, records, span.start);
                    hits.lie_beyond(span.end)
                }
        });
        lacks_literal || !prefilter.probes.is_empty() && self.fails_probe(value)
    }

    #[inline]
    fn fails_probe(&mut self, value: Option<&[u8]>) -> bool {
        let Some(value) = value.filter(|value| !self.value.plain.holds(value)) else {
            return false;
        };
        let Some(known) = self.value.schema(value, self.prefilter, self.topic) else {
            return false;
        };
        self.arena.reset();
        self.prefilter.probes.iter().any(|probe| {
            let member = known.vocabulary.peek(value, &probe.path, self.arena);
            member.is_some_and(|member| !probe.accepts(&member))
        })
    }
}

/// What a screen knows about keys, or about values.
struct Payloads<'b> {
    part: Part,
    plain: Plain,
    recent: &'b mut RecentSchemas,
}

impl Payloads<'_> {
    #[inline]
    fn usable(&mut self, payload: Option<&[u8]>, prefilter: &Prefilter, topic: &str) -> Usable {
        match payload.filter(|payload| !self.plain.holds(payload)) {
            Some(payload) => self.schema(payload, prefilter, topic).map_or(0, |known| known.usable),
            None => Usable::MAX,
        }
    }

    #[inline]
    fn schema(&mut self, payload: &[u8], prefilter: &Prefilter, topic: &str) -> Option<&Known> {
        let Prefilter { schemas, requirements, decoders, .. } = prefilter;
        self.recent
            .find(payload, || schemas.know(requirements, decoders, topic, self.part, payload))
    }
}
