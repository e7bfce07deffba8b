//! What the prefilter may conclude from the bytes of a payload that has a schema.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use ksift_formats::{Decoders, Part, Vocabulary};

use super::{Literal, Requirement};
use crate::path::Root;

/// The bytes of a payload that name its schema. One that only looks framed, as an integer may, is
/// read as bytes, for which every requirement holds.
type Prefix = [u8; 5];
/// How many schemas a thread remembers for each part.
const RECENT: usize = 8;

/// A bit for each of the prefilter's requirements: set if it may rule the payload out.
pub(super) type Usable = u8;

/// What has been worked out for one schema.
#[derive(Clone)]
pub(super) struct Known {
    pub usable: Usable,
    pub vocabulary: Arc<Vocabulary>,
}

/// The same for each topic's schemas, shared by a query's threads.
#[derive(Default)]
pub(super) struct Schemas(RwLock<HashMap<String, OfTopic>>);

type OfTopic = HashMap<(Part, Prefix), Known>;

impl Schemas {
    /// `None` if the payload names no schema that can be had. That is asked again for each batch,
    /// since a registry may come back.
    #[cold]
    pub fn know(
        &self,
        requirements: &[Requirement],
        decoders: &Decoders,
        topic: &str,
        part: Part,
        payload: &[u8],
    ) -> Option<Known> {
        let name = (part, *payload.first_chunk()?);
        let topics = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = topics.get(topic).and_then(|schemas| schemas.get(&name)) {
            return Some(known.clone());
        }
        drop(topics);
        let vocabulary = decoders.vocabulary(topic, part, payload)?;
        let root = if part == Part::Key { Root::Key } else { Root::Value };
        let usable = requirements.iter().enumerate().filter(|(_, requirement)| {
            let mut literals = requirement.clause.literals().iter();
            vocabulary.is_json()
                || !requirement.sees_written_escapes
                    && requirement.threshold.is_none()
                    && literals.all(|literal| is_stored(literal, root, &vocabulary))
        });
        let known = Known { usable: usable.map(|(index, _)| 1 << index).sum(), vocabulary };
        let mut topics = self.0.write().unwrap_or_else(PoisonError::into_inner);
        topics.entry(topic.to_owned()).or_default().insert(name, known.clone());
        Some(known)
    }
}

/// Whether `literal`, where it is met in the decoded part at `root`, is also in that part's bytes.
fn is_stored(literal: &Literal, root: Root, vocabulary: &Vocabulary) -> bool {
    if literal
        .path()
        .is_some_and(|path| path.root != root || vocabulary.is_literal_at(&path.as_steps()))
    {
        return true;
    }
    // A piece that the decoder cannot have made up lies in a stored string. So does the rest of the
    // literal, unless a quote ends that string.
    let places = literal.places();
    !places.iter().any(|allowed| allowed.contains(&'"'))
        && places.split(|allowed| !is_one_letter(allowed)).filter(|piece| !piece.is_empty()).any(
            |piece| {
                let text: String = piece.iter().map(|allowed| allowed[0]).collect();
                vocabulary.is_literal(&text, piece.iter().any(|allowed| allowed.len() > 1))
            },
        )
}

/// Whether the characters differ in case alone.
fn is_one_letter(allowed: &[char]) -> bool {
    let folded = |c: &char| c.to_lowercase().flat_map(char::to_uppercase);
    allowed.windows(2).all(|pair| folded(&pair[0]).eq(folded(&pair[1])))
}

/// One thread's answers for the topic that it last screened, which spare it a lock for each record.
#[derive(Default)]
pub(crate) struct Recent {
    topic: String,
    pub(super) key: RecentSchemas,
    pub(super) value: RecentSchemas,
}

impl Recent {
    #[inline]
    pub(super) fn begin_batch(&mut self, topic: &str) {
        if self.topic != topic {
            *self = Self { topic: topic.to_owned(), ..Self::default() };
        }
        (self.key.has_given_up, self.value.has_given_up) = (false, false);
    }
}

#[derive(Default)]
pub(super) struct RecentSchemas {
    slots: [Option<(Prefix, Known)>; RECENT],
    /// Set, until the next batch, by a payload with no schema. In a format such as MessagePack all
    /// are so, each with another prefix.
    has_given_up: bool,
}

impl RecentSchemas {
    #[inline]
    pub fn find(
        &mut self,
        payload: &[u8],
        look_up: impl FnOnce() -> Option<Known>,
    ) -> Option<&Known> {
        let &prefix @ [.., last]: &Prefix = payload.first_chunk()?;
        let slot = &mut self.slots[usize::from(last) % RECENT];
        if slot.as_ref().is_none_or(|(held, _)| *held != prefix) {
            let known = (!self.has_given_up).then(look_up).flatten();
            self.has_given_up = known.is_none();
            *slot = Some((prefix, known?));
        }
        slot.as_ref().map(|(_, known)| known)
    }
}
