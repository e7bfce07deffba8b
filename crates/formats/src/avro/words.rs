//! What an Avro schema adds to a payload's bytes when it is shown in the plain notation.

use super::{Avro, DURATION_PARTS, Meaning, Type};
use crate::Step;
use crate::vocabulary::Words;

impl Avro {
    pub fn words(&self) -> Words {
        let mut words = Words::default();
        add_words(&self.root, &mut words);
        for field in self.records.iter().flat_map(|record| &record.fields) {
            words.add(&field.name.text);
            add_words(&field.kind, &mut words);
        }
        words
    }

    /// Whether `path` can lead only to a string or to nothing.
    pub fn is_string_at(&self, path: &[Step<'_>]) -> bool {
        let mut reached = vec![&self.root];
        for step in path {
            let mut next = Vec::new();
            for kind in without_unions(reached) {
                match kind {
                    Type::Array(item) | Type::Map(item) => next.push(&**item),
                    Type::Record(index) => next.extend(
                        (self.records[*index].fields.iter())
                            .filter(|field| step.admits(&field.name.text))
                            .map(|field| &field.kind),
                    ),
                    Type::Null => {}
                    _ => return false,
                }
            }
            next.sort_by_key(|kind| std::ptr::from_ref(*kind));
            next.dedup_by_key(|kind| std::ptr::from_ref(*kind));
            reached = next;
        }
        without_unions(reached).iter().all(|kind| matches!(kind, Type::String { .. } | Type::Null))
    }
}

fn without_unions(mut kinds: Vec<&Type>) -> Vec<&Type> {
    let mut plain = Vec::new();
    while let Some(kind) = kinds.pop() {
        match kind {
            Type::Union(branches) => kinds.extend(branches.iter().map(|branch| &branch.kind)),
            _ => plain.push(kind),
        }
    }
    plain
}

fn add_words(kind: &Type, words: &mut Words) {
    match kind {
        Type::Int(Some(_)) | Type::Long(Some(_)) => words.times = true,
        Type::Bytes { meaning: Meaning::Uuid, .. } => words.uuids = true,
        Type::Bytes { meaning: Meaning::Duration, .. } => {
            DURATION_PARTS.iter().for_each(|part| words.add(part));
        }
        Type::Bytes { meaning: Meaning::Opaque, .. } => words.base64 = true,
        Type::Enum(symbols) => symbols.iter().for_each(|symbol| words.add(&symbol.text)),
        Type::Array(item) | Type::Map(item) => add_words(item, words),
        Type::Union(branches) => branches.iter().for_each(|branch| add_words(&branch.kind, words)),
        _ => {}
    }
}
