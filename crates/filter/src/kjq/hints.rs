//! Explains an empty result: which of a filter's paths the data does not have, or has only with
//! another type.

use std::collections::BTreeSet;
use std::fmt;

use ksift_formats::{Arena, Decoder, Record, Value};
use serde::Serialize;

use super::Filter;
use super::analyse::{Reads, compared_types};
use super::eval::{Evaluator, Item, Items, type_name};
use crate::path::{Path, Root};

const MAX_SUGGESTIONS: usize = 3;
/// Bounds the search for near names where objects are maps with many keys.
const MAX_KNOWN_PATHS: usize = 10_000;

/// A path that a filter reads and no sampled record has, or none with the type that it is
/// compared with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MissingPath {
    /// As far as its first step that was not found.
    pub path: String,
    /// Paths that the records do have, the likeliest first.
    pub near: Vec<String>,
    /// If the path is there: the type that the filter looks for, and one that the records have.
    pub types: Option<[&'static str; 2]>,
}

impl fmt::Display for MissingPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some([sought, found]) = self.types {
            let advice = match (sought, found) {
                ("string", "number") => "drop the quotes, or write a time as #dt \"…\"",
                (_, "string") => "put the value in quotes",
                (_, "bytes") => "name its format",
                _ => "compare what is in it",
            };
            let path = &self.path;
            return write!(
                f,
                "no sampled record has a {sought} at {path}, whose type is {found}: {advice}"
            );
        }
        write!(f, "no sampled record has {}", self.path)?;
        match self.near.is_empty() {
            true => Ok(()),
            false => write!(f, "; did you mean {}?", self.near.join(" or ")),
        }
    }
}

impl Filter {
    /// Says nothing of a part that could be decoded in none of the samples.
    pub fn missing_paths(&self, samples: &[Record<'_>], decoder: &mut Decoder) -> Vec<MissingPath> {
        let (everything, mut arena) = (Reads::everything(), Arena::new());
        let mut known = BTreeSet::new();
        let mut steps_found = vec![None; self.reads.paths.len()];
        let compared = compared_types(&self.test);
        let mut types_found = vec![BTreeSet::new(); compared.len()];
        for sample in samples {
            arena.reset();
            let mut evaluator = Evaluator::new(&everything, sample, decoder, &arena);
            for root in Root::ALL {
                let Ok(value) = evaluator.part(root) else { continue };
                list_paths(value, Path::new(root), &mut known);
                let paths = self.reads.paths.iter().zip(&mut steps_found);
                for (path, most) in paths.filter(|(path, _)| path.root == root) {
                    *most = Some(count_steps(value, &path.steps)).max(*most);
                }
            }
            for (operand, found) in compared.iter().zip(&mut types_found) {
                let values = evaluator.evaluate(operand.path, &Item::RECORD).unwrap_or(Items::NONE);
                found.extend(values.iter().map(|item| type_name(&item.to_value(&arena))));
            }
        }
        let missing = self.reads.paths.iter().zip(steps_found).filter_map(|(path, found)| {
            Some(Path { root: path.root, steps: path.steps.get(..=found?)?.to_vec() })
        });
        let describe = |path: Path| MissingPath {
            near: near(&path, &known),
            path: path.to_string(),
            types: None,
        };
        let mistyped = compared.iter().zip(types_found).filter_map(|(operand, found)| {
            let other = found.iter().find(|found| **found != "null")?;
            (!found.contains(operand.sought)).then(|| MissingPath {
                path: operand.name.clone(),
                near: Vec::new(),
                types: Some([operand.sought, other]),
            })
        });
        let missing = missing.collect::<BTreeSet<_>>().into_iter().map(describe);
        let mut hints = Vec::from_iter(missing.chain(mistyped));
        hints.dedup();
        hints
    }
}

/// How many of `steps` can be taken from `value`.
fn count_steps(value: &Value<'_>, steps: &[Option<String>]) -> usize {
    let Some((step, rest)) = steps.split_first() else { return 0 };
    let further = |next| 1 + count_steps(next, rest);
    let most = match value {
        Value::Array(items) if step.is_none() => items.iter().map(further).max(),
        Value::Object(members) => {
            let chosen =
                members.iter().filter(|(name, _)| step.as_ref().is_none_or(|step| step == name));
            chosen.map(|(_, member)| further(member)).max()
        }
        _ => None,
    };
    most.unwrap_or(0)
}

fn list_paths(value: &Value<'_>, at: Path, known: &mut BTreeSet<Path>) {
    match value {
        _ if known.len() >= MAX_KNOWN_PATHS => return,
        Value::Array(items) => {
            items.iter().for_each(|item| list_paths(item, at.clone().each(), known))
        }
        Value::Object(members) => {
            members
                .iter()
                .for_each(|(name, member)| list_paths(member, at.clone().member(name), known));
        }
        _ => {}
    }
    known.insert(at);
}

/// Similar names in the same place, and the same name in other places.
fn near(missing: &Path, known: &BTreeSet<Path>) -> Vec<String> {
    let Some((Some(name), parent)) = missing.steps.split_last() else { return Vec::new() };
    let score = |path: &Path| {
        let (other, other_parent) = path.steps.split_last()?;
        let distance = slip(name, other.as_ref()?)?;
        let beside = path.root == missing.root && other_parent == parent;
        (beside || distance == 0).then(|| (distance, !beside, path.steps.len(), path.to_string()))
    };
    let scored: BTreeSet<_> = known.iter().filter_map(score).collect();
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(.., path)| path).collect()
}

/// How many edits turn `typed` into `known`, case and separators aside, if so few that it may be a slip.
pub(super) fn slip(typed: &str, known: &str) -> Option<usize> {
    let [typed, known] = [typed, known].map(|name| name.to_lowercase().replace(['_', '-'], ""));
    let allowed = (typed.chars().count() / 3).min(3);
    let close_in_length = typed.chars().count().abs_diff(known.chars().count()) <= allowed;
    close_in_length
        .then(|| strsim::osa_distance(&typed, &known))
        .filter(|&distance| distance <= allowed)
}
