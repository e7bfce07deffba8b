//! Rules records out by searching a batch's raw bytes, before anything is decoded.
//!
//! # Why this never changes an answer
//!
//! A [`Requirement`] is a clause of literals, one of which is in the decoded text of any record
//! that a condition accepts. Decoded text is not always in the bytes, so a record is ruled out by
//! a requirement only when all of this is known:
//!
//! 1. Every payload that the condition reads is either plain, its text being its own bytes, or has a
//!    schema that is loaded and by which the literals can come only from stored strings, never from
//!    a field name, symbol or number. Either way the condition cannot go unanswered for want of a
//!    schema. No header names another schema.
//! 2. No literal occurs in the record's bytes, in any of its spellings. For a [`Threshold`], which is used
//!    on JSON alone, none occurs with a number after it that passes.
//! 3. No JSON escape in those bytes spells a character of a literal. An occurrence that appears only
//!    once escapes are resolved has at least one character that came from an escape.
//!
//! A [`Probe`] needs no literal. It reads Avro only as far as one member, and rules the record out if
//! that fails a required comparison. Should the rest be damaged, the filter would not match either.
//!
//! The searches take no notice of framing. A hit that straddles two fields only sends a record to
//! the full test, and so does every doubt. The sample of the topic's data decides what to search
//! for first and with which bytes, so it affects speed alone.

mod finder;
mod literal;
mod scanner;
mod schemas;
mod screen;
mod threshold;

use std::sync::{Mutex, OnceLock};

use ksift_formats::{Decoders, Format};

pub(crate) use self::literal::{Clause, Literal};
use self::scanner::{EscapeScanner, LiteralScanner, count_hits};
pub(crate) use self::schemas::Recent;
use self::schemas::{Schemas, Usable};
pub use self::screen::Screen;
pub(crate) use self::threshold::Threshold;
use crate::Parts;
use crate::key::ExactKey;
use crate::kjq::Probe;

/// How many of the first bytes read are used to tune the searches.
const SAMPLE_SIZE: usize = 16 * 1024;
/// How many requirements are tried on the sample, and how many of those are then used.
const MAX_CANDIDATES: usize = Usable::BITS as usize;
const MAX_SIEVES: usize = 4;

#[derive(Clone)]
pub(crate) struct Requirement {
    pub clause: Clause,
    /// Set if the clause is a member's name, which counts only where such a number follows it.
    pub threshold: Option<Threshold>,
    /// Every part that the condition reads.
    pub parts: Parts,
    /// Whether the condition also looks at escapes that a decoder wrote, which no payload holds.
    pub sees_written_escapes: bool,
}

/// The searches for one requirement.
struct Sieve {
    /// Which requirement it is.
    bit: Usable,
    parts: Parts,
    literals: LiteralScanner,
    escapes: EscapeScanner,
    /// Whether the chosen formats make every payload that the condition reads plain.
    always_applies: bool,
}

pub(crate) struct Prefilter {
    decoders: Decoders,
    key: Option<ExactKey>,
    probes: Vec<Probe>,
    requirements: Vec<Requirement>,
    /// Used until the sample is full.
    untuned: Vec<Sieve>,
    tuned: OnceLock<Vec<Sieve>>,
    sample: Mutex<Vec<u8>>,
    schemas: Schemas,
}

impl Prefilter {
    pub fn new(
        mut requirements: Vec<Requirement>,
        probes: Vec<Probe>,
        key: Option<ExactKey>,
        decoders: &Decoders,
    ) -> Self {
        // A screen is not shown header values, so they must be plain by their format alone.
        let header = &decoders.formats().header;
        let headers_are_plain = *header == Format::Auto || is_always_plain(header);
        requirements.retain(|requirement| headers_are_plain || !requirement.parts.headers);
        requirements.sort_by(|a, b| a.clause.chance().total_cmp(&b.clause.chance()));
        requirements.truncate(MAX_CANDIDATES);
        Self {
            decoders: decoders.clone(),
            key,
            probes,
            untuned: sieves(&requirements, decoders, &[]),
            tuned: if requirements.is_empty() { Vec::new().into() } else { OnceLock::new() },
            requirements,
            sample: Mutex::default(),
            schemas: Schemas::default(),
        }
    }

    pub fn switched_off(self) -> Self {
        Self::new(Vec::new(), Vec::new(), None, &self.decoders)
    }

    #[inline]
    fn sieves_for(&self, records: &[u8]) -> &[Sieve] {
        self.tuned.get().unwrap_or_else(|| self.learn_from(records))
    }

    /// A thread that finds another one tuning carries on untuned.
    #[cold]
    fn learn_from(&self, records: &[u8]) -> &Vec<Sieve> {
        let Ok(mut sample) = self.sample.try_lock() else { return &self.untuned };
        let wanted = SAMPLE_SIZE - sample.len();
        sample.extend_from_slice(&records[..records.len().min(wanted)]);
        if sample.len() < SAMPLE_SIZE {
            return &self.untuned;
        }
        self.tuned.get_or_init(|| sieves(&self.requirements, &self.decoders, &sample))
    }
}

/// Sieves for the requirements that are met least often in `sample`, the rarest first.
fn sieves(requirements: &[Requirement], decoders: &Decoders, sample: &[u8]) -> Vec<Sieve> {
    let formats = decoders.formats();
    let build = |(index, requirement): (usize, &Requirement)| {
        let Parts { key, value, .. } = requirement.parts;
        Some(Sieve {
            literals: LiteralScanner::new(requirement, sample)?,
            escapes: EscapeScanner::new(&requirement.clause, sample)?,
            always_applies: (!key || is_always_plain(&formats.key))
                && (!value || is_always_plain(&formats.value)),
            bit: 1 << index,
            parts: requirement.parts,
        })
    };
    let mut sieves: Vec<Sieve> = requirements.iter().enumerate().filter_map(build).collect();
    sieves.sort_by_cached_key(|sieve| count_hits(|from| sieve.literals.find(sample, from)));
    sieves.truncate(MAX_SIEVES);
    sieves
}

fn is_always_plain(format: &Format) -> bool {
    matches!(format, Format::String | Format::Json)
}
