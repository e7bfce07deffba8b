//! The paths that some records have, and the words of the language: what an editor can offer.

use std::collections::{BTreeMap, BTreeSet};

use ksift_formats::{Arena, Decoder, Record, Value};

use super::analyse::Reads;
use super::eval::{Evaluator, type_name};
use super::parse;
use crate::path::{Path, Root};

/// Bounds the outline where objects are maps with many keys.
const MAX_PATHS: usize = 2_000;
const MAX_EXAMPLE_BYTES: usize = 100;

/// A path that at least one record has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownPath {
    /// As it is written in a filter.
    pub path: String,
    /// As the function `type` names them.
    pub types: BTreeSet<&'static str>,
    /// How many records have it.
    pub count: usize,
    /// The first short text, number or boolean that was found there, as JSON.
    pub example: Option<String>,
}

/// The paths in the decodable parts of `samples`, each after its parent.
pub fn outline(samples: &[Record<'_>], decoder: &mut Decoder) -> Vec<KnownPath> {
    let (everything, mut arena) = (Reads::everything(), Arena::new());
    let mut outline = Outline::default();
    for sample in samples {
        arena.reset();
        outline.sample += 1;
        let mut evaluator = Evaluator::new(&everything, sample, decoder, &arena);
        for root in Root::ALL {
            if let Ok(value) = evaluator.part(root) {
                outline.add(value, Path::new(root));
            }
        }
    }
    outline.paths.into_values().map(|(known, _)| known).collect()
}

#[derive(Default)]
struct Outline {
    /// Each with the last sample that had it, so that an array's elements count once.
    paths: BTreeMap<Path, (KnownPath, usize)>,
    sample: usize,
}

impl Outline {
    fn add(&mut self, value: &Value<'_>, at: Path) {
        if self.paths.len() >= MAX_PATHS && !self.paths.contains_key(&at) {
            return;
        }
        let new = |at: &Path| (KnownPath { path: at.to_string(), ..KnownPath::default() }, 0);
        let (known, last_sample) = self.paths.entry(at.clone()).or_insert_with_key(new);
        known.types.insert(type_name(value));
        known.count += usize::from(std::mem::replace(last_sample, self.sample) != self.sample);
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add(item, at.clone().each())),
            Value::Object(members) => {
                members.iter().for_each(|(name, member)| self.add(member, at.clone().member(name)));
            }
            Value::Text(_) | Value::Number(_) | Value::Bool(_) if known.example.is_none() => {
                known.example =
                    Some(value.to_string()).filter(|json| json.len() <= MAX_EXAMPLE_BYTES);
            }
            _ => {}
        }
    }
}

/// The fields of a record, without their dots.
pub fn record_fields() -> impl Iterator<Item = &'static str> {
    parse::FIELDS.into_iter().map(|(name, _)| name)
}

pub fn function_names() -> impl Iterator<Item = &'static str> {
    parse::function_names()
}

/// The words that are neither fields nor functions.
pub const KEYWORDS: [&str; 7] = ["and", "or", "not", "true", "false", "null", "now"];
