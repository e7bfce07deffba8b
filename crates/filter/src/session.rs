//! Tests one record after another.

use ksift_formats::{Arena, Body, Decoder, Part, Record};

use crate::key::ExactKey;
use crate::kjq::Filter;
use crate::prefilter::Recent;
use crate::search::Search;
use crate::verdict::{self, Answer, without_part};
use crate::{Matcher, Parts, Poison, Screen, Unanswered, Verdict};

/// One thread's use of a [`Matcher`].
pub struct Session<'m> {
    matcher: &'m Matcher,
    /// Copies, because a regex that is shared takes a lock to reach its caches.
    searches: Vec<Search>,
    filter: Option<Filter>,
    recent: Recent,
    buffer: String,
    arena: Arena,
}

/// One record under test.
struct Trial<'t, 'r> {
    record: &'t Record<'r>,
    decoder: &'t mut Decoder,
    undecodable: bool,
    doubt: Option<Unanswered>,
}

impl<'m> Session<'m> {
    pub(crate) fn new(matcher: &'m Matcher) -> Self {
        Self {
            matcher,
            searches: matcher.searches.clone(),
            filter: matcher.filter.clone(),
            recent: Recent::default(),
            buffer: String::new(),
            arena: Arena::new(),
        }
    }

    /// `records` is the decompressed records section of one batch of `topic`, framing included.
    #[inline]
    pub fn screen<'b>(&'b mut self, topic: &'b str, records: &'b [u8]) -> Screen<'b> {
        Screen::new(&self.matcher.prefilter, &mut self.recent, &mut self.arena, topic, records)
    }

    /// For a matcher of masked records: the verdict on what `mask` makes of `record`, and that
    /// record, unless it fails on what masking would leave alone.
    pub fn test_masked<'r>(
        &mut self,
        record: &Record<'_>,
        decoder: &mut Decoder,
        mask: impl FnOnce(&mut Decoder) -> Record<'r>,
    ) -> Option<(Verdict, Record<'r>)> {
        self.arena.reset();
        if let (Some(filter), Some(masking)) = (&self.filter, &self.matcher.masking)
            && filter.fails_on_spared(record, decoder, &self.arena, &**masking)
        {
            return None;
        }
        let masked = mask(decoder);
        let mut verdict = self.test(&masked, decoder);
        verdict.undecodable &= verdict.matched || !self.matcher.screens_hidden_text;
        Some((verdict, masked))
    }

    /// A record that plainly fails one condition is not unanswered, whatever became of the others.
    pub fn test(&mut self, record: &Record<'_>, decoder: &mut Decoder) -> Verdict {
        if let Some(filter) = self.filter.as_ref().filter(|_| self.matcher.has_only_filter()) {
            self.arena.reset();
            let mut undecodable = false;
            return match filter.test(record, decoder, &self.arena, &mut undecodable) {
                Ok(matched) => Verdict { matched, undecodable, unanswered: None },
                Err(doubt) => Verdict { matched: false, undecodable, unanswered: Some(doubt) },
            };
        }
        self.test_each_condition(record, decoder)
    }

    #[inline(never)]
    fn test_each_condition(&mut self, record: &Record<'_>, decoder: &mut Decoder) -> Verdict {
        let mut trial = Trial { record, decoder, undecodable: false, doubt: None };
        let possible = self.may_match(&mut trial);
        let unanswered = trial.doubt.filter(|_| possible);
        Verdict {
            matched: possible && unanswered.is_none(),
            undecodable: trial.undecodable,
            unanswered,
        }
    }

    fn may_match(&mut self, trial: &mut Trial<'_, '_>) -> bool {
        let Matcher { key, parts, poison, .. } = self.matcher;
        let buffer = &mut self.buffer;
        if *poison == Poison::Only && trial.is_sound() == Ok(true) {
            return false;
        }
        self.arena.reset();
        key.iter().all(|key| trial.allows(|trial| trial.has_key(key, buffer)))
            && self
                .filter
                .iter()
                .all(|filter| trial.allows(|trial| trial.filter(filter, &self.arena)))
            && self
                .searches
                .iter()
                .all(|search| trial.allows(|trial| trial.search(search, *parts, buffer)))
            && (*poison != Poison::Drop || trial.allows(Trial::is_sound))
    }
}

impl Trial<'_, '_> {
    /// False if the condition fails. A doubt is noted, and lets the test go on.
    #[inline]
    fn allows(&mut self, condition: impl FnOnce(&mut Self) -> Answer) -> bool {
        condition(self).unwrap_or_else(|doubt| {
            self.doubt.get_or_insert(doubt);
            true
        })
    }

    fn examine<T>(&mut self, part: Part, look: impl FnOnce(&Body<'_>) -> T) -> T {
        let decoded = self.decoder.decode(self.record, part);
        self.undecodable |= decoded.error().is_some();
        look(&decoded.body)
    }

    fn has_key(&mut self, key: &ExactKey, buffer: &mut String) -> Answer {
        let (answer, is_bytes) = self
            .examine(Part::Key, |body| (key.matches(body, buffer), matches!(body, Body::Bytes(_))));
        // Whoever gives a key of this length in base64 takes the keys for bytes.
        let may_be_meant = answer == Ok(false) && is_bytes && !key.is_base64_like(self.record.key);
        let doubt = may_be_meant.then(|| self.decoder.doubt(self.record, Part::Key)).flatten();
        doubt.map_or(answer, |doubt| without_part(&doubt))
    }

    fn filter(&mut self, filter: &Filter, arena: &Arena) -> Answer {
        filter.test(self.record, self.decoder, arena, &mut self.undecodable)
    }

    fn payloads(&self, parts: Parts) -> impl Iterator<Item = Part> + use<> {
        let headers = if parts.headers { self.record.headers.len() } else { 0 };
        let chosen = [parts.value.then_some(Part::Value), parts.key.then_some(Part::Key)];
        chosen.into_iter().flatten().chain((0..headers).map(Part::Header))
    }

    fn search(&mut self, search: &Search, parts: Parts, buffer: &mut String) -> Answer {
        let record = self.record;
        let in_payloads = self.payloads(parts).map(|part| {
            let payload = record.bytes(part).unwrap_or_default();
            self.examine(part, |body| search.in_body(body, payload, buffer))
        });
        let headers = record.headers.iter().filter(|_| parts.headers);
        verdict::any(in_payloads.chain(headers.map(|header| search.in_bytes(header.name))))
    }

    /// Whether every part decodes.
    fn is_sound(&mut self) -> Answer {
        let is_damaged = self.payloads(Parts::ALL).map(|part| {
            self.examine(part, |body| match body {
                Body::Undecodable { error, .. } => without_part(error).and(Ok(true)),
                _ => Ok(false),
            })
        });
        verdict::any(is_damaged).map(|damaged| !damaged)
    }
}
