//! What a Protobuf schema adds to a payload's bytes when it is shown.

use std::collections::BTreeSet;

use super::{Field, Kind, Known, Protobuf, Shape};
use crate::Step;
use crate::vocabulary::Words;

impl Protobuf {
    /// Covers every type that a message index can name.
    pub fn words(&self) -> Words {
        let mut words = Words::default();
        let mut pending = Vec::from_iter(self.indexable());
        let mut seen = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if !seen.insert(index) {
                continue;
            }
            let message = &self.messages[index];
            match message.known {
                Some(Known::Any) => {
                    words.add("@type");
                    pending.extend(0..self.messages.len());
                }
                Some(Known::Timestamp | Known::Duration) => words.times = true,
                Some(Known::FieldMask) => words.joined_by_commas = true,
                _ => {}
            }
            for field in &message.fields {
                words.add(&field.name.text);
                match field.kind {
                    Kind::Bytes => words.base64 = true,
                    Kind::Enum(e) => {
                        self.enums[e].iter().for_each(|(_, name)| words.add(&name.text))
                    }
                    Kind::Message(inner) => pending.push(inner),
                    _ => {}
                }
            }
        }
        words
    }

    fn indexable(&self) -> BTreeSet<usize> {
        let declared = self.declared().into_iter().map(|(message, _)| message);
        declared.flat_map(|m| self.messages[m].nested.iter().copied().chain([m])).collect()
    }

    /// Whether `path` can lead only to a string or to nothing, whichever type a payload names.
    pub fn is_string_at(&self, path: &[Step<'_>]) -> bool {
        self.indexable()
            .into_iter()
            .all(|message| self.leads_to_string(Kind::Message(message), path))
    }

    fn leads_to_string(&self, kind: Kind, path: &[Step<'_>]) -> bool {
        match (kind, path) {
            (Kind::String, []) => true,
            // Following every field of a message could multiply without end, so that is declined.
            (Kind::Message(message), [Step::Name(name), rest @ ..]) => {
                let message = &self.messages[message];
                let field = message.fields.iter().find(|field| *field.name.text == **name);
                message.known.is_none() && field.is_none_or(|field| self.holds_string(field, rest))
            }
            _ => false,
        }
    }

    fn holds_string(&self, field: &Field, path: &[Step<'_>]) -> bool {
        match (field.shape, field.kind, path) {
            (Shape::Map, Kind::Message(entry), [_, rest @ ..]) => {
                self.leads_to_string(self.messages[entry].fields[1].kind, rest)
            }
            (Shape::Repeated, kind, [_, rest @ ..]) => self.leads_to_string(kind, rest),
            (Shape::Map | Shape::Repeated | Shape::Packed, ..) => false,
            (_, kind, _) => self.leads_to_string(kind, path),
        }
    }
}
