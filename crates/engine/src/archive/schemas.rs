//! Gathering the schemas that an archive's records name.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use ksift_formats::{
    Decoder, Decoders, Encoder, Formats, Part, Record, Registry, RegistryError, SavedSchema,
    SchemaId, Sources, Target,
};

use super::rows;
use crate::output::RowWriter;
use crate::{Found, Render};

/// A schema, and the topic and part that name it. A registry may keep several contexts apart by those.
type Use = (SchemaId, String, Part);

/// Writes an archive's rows, and notes which schemas they name.
pub(super) struct Scribe {
    /// Auto's, whatever the query's formats, since the archive may be read with any.
    decoders: Decoders,
    sources: Sources,
    /// Those that have not been loaded yet.
    noted: Mutex<HashSet<Use>>,
}

impl Scribe {
    pub fn new(registry: Option<Registry>) -> Self {
        let sources = registry.into_iter().fold(Sources::default(), Sources::with_registry);
        let decoders = Decoders::new(Formats::default(), &sources).expect("Auto needs nothing");
        Self { decoders, sources, noted: Mutex::default() }
    }
}

impl Render for Scribe {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let (mut auto, mut last) = (self.decoders.decoder(), [None, None]);
        Box::new(move |found: &Found<'_>, _: &mut Decoder, out: &mut Vec<u8>| {
            let record @ Record { topic, .. } = &found.record;
            for (part, last) in [Part::Key, Part::Value].into_iter().zip(&mut last) {
                let is_last = |id, last: &Option<Use>| {
                    last.as_ref().is_some_and(|last| last.0 == id && last.1 == *topic)
                };
                // Only decoding tells a frame from a number that looks like one.
                if record.seeming_schema(part).is_some_and(|id| !is_last(id, last))
                    && let Some(id) = auto.schema_id(record, part)
                {
                    *last = Some((id, (*topic).to_owned(), part));
                    self.noted.lock().expect("nothing panics under it").extend(last.clone());
                }
            }
            rows::write(found, out);
            false
        })
    }
}

/// `None` for one that is not to be had.
#[derive(Default)]
pub(super) struct Schemas(HashMap<Use, Option<SavedSchema>>);

impl Schemas {
    /// Loads the schemas that `scribe` has noted. It fails if the registry does.
    pub fn load_new(&mut self, scribe: &Scribe) -> Result<(), RegistryError> {
        let noted = std::mem::take(&mut *scribe.noted.lock().expect("nothing panics under it"));
        for (id, topic, part) in noted {
            // A search by `--partitioner` writes its key by the latest schema of the subject.
            if self.load(&scribe.sources, (id, topic.clone(), part))? && part == Part::Key {
                let target = Target { topic: topic.clone(), part, ..Target::default() };
                let encoder = Encoder::new(&target, &scribe.sources);
                let Some(id) = encoder.ok().and_then(|encoder| encoder.schema_id()) else {
                    continue;
                };
                let latest = (SchemaId::Id(id), topic, part);
                self.load(&scribe.sources, latest.clone())?;
                self.0.get_mut(&latest).into_iter().flatten().for_each(|saved| saved.latest = true);
            }
        }
        Ok(())
    }

    /// Gives whether it was new.
    fn load(&mut self, sources: &Sources, used: Use) -> Result<bool, RegistryError> {
        if self.0.contains_key(&used) {
            return Ok(false);
        }
        let (id, subject) = (used.0, used.2.subject(&used.1));
        let saved = match sources.registry().map(|registry| registry.schema_text(id, &subject)) {
            None | Some(Err(RegistryError::NotFound { .. } | RegistryError::Unusable { .. })) => {
                None
            }
            Some(schema) => Some(SavedSchema { id, subject, latest: false, schema: schema? }),
        };
        self.0.insert(used, saved);
        Ok(true)
    }

    pub fn saved(&self) -> Vec<SavedSchema> {
        let mut saved = Vec::from_iter(self.0.values().flatten().cloned());
        saved.sort_by_cached_key(|saved| (saved.subject.clone(), saved.id.to_string()));
        saved
    }

    pub fn notice(&self, scribe: &Scribe) -> Option<String> {
        let missing = Vec::from_iter(self.0.iter().filter(|(_, saved)| saved.is_none()));
        let first = missing.iter().map(|((id, ..), _)| id.to_string()).min()?;
        let why = match scribe.sources.registry() {
            Some(_) => "the registry cannot supply",
            None => "were not loaded, as no registry was given",
        };
        Some(format!(
            "the archive lacks schemas that its records name and that {why}: {} in all, such as {first}",
            missing.len()
        ))
    }
}
