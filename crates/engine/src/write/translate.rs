//! Schema ids belong to a registry. This finds what another registry calls the same schema, for
//! replay, for restoring an archive and for re-producing alike.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ksift_formats::{
    Decoder, Decoders, Format, Formats, Part, Record, Registry, RegistryError, SchemaId, SchemaText,
};

use super::Error;
use super::subjects::rank;
use crate::Cluster;

/// Looking through a subject takes a request for each of its versions.
const MAX_SUBJECTS_SEARCHED: usize = 500;

/// Whether the ids in the records of `from` may mean something else in `to`.
pub(super) fn crosses_registries(from: &Cluster, to: &Cluster) -> bool {
    let url = |cluster: &Cluster| cluster.sources.registry().map(|it| it.url().to_owned());
    url(from) != url(to)
}

/// The schemas that the records of one cluster name.
pub(super) struct SourceSchemas {
    registry: Option<Registry>,
    decoder: Decoder,
    known: HashMap<(SchemaId, String), Arc<SchemaText>>,
}

impl SourceSchemas {
    /// Of `formats`, only those count that say a part is a number, which may look like a frame.
    /// Reading a framed part as text does not make its id any less an id.
    pub fn new(from: &Cluster, formats: &Formats) -> Self {
        use Format::{Auto, Double, Float, Int32, Int64, Uuid, UuidBinary};
        let heeded = |format: &Format| match format {
            Int32 | Int64 | Float | Double | Uuid | UuidBinary => format.clone(),
            _ => Auto,
        };
        let formats =
            Formats { key: heeded(&formats.key), value: heeded(&formats.value), header: Auto };
        let decoders =
            Decoders::new(formats, &from.sources).expect("these formats suit any sources");
        let registry = from.sources.registry().cloned();
        Self { registry, decoder: decoders.decoder(), known: HashMap::new() }
    }

    pub fn named_by(
        &mut self,
        record: &Record<'_>,
        part: Part,
    ) -> Result<Option<(SchemaId, Arc<SchemaText>)>, Error> {
        let seeming = record.seeming_schema(part);
        let Some(id) = seeming.and_then(|_| self.decoder.decode(record, part).schema_id) else {
            return Ok(None);
        };
        let schema = match self.known.entry((id, part.subject(record.topic))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let registry = self.registry.as_ref().ok_or(Error::UnknownSchema(id))?;
                let schema = registry.schema_text(id, &new.key().1)?;
                new.insert(Arc::new(schema))
            }
        };
        Ok(Some((id, schema.clone())))
    }
}

/// Finds schemas in the destination's registry. It never registers one.
pub(super) struct Translator {
    registry: Option<Registry>,
    /// By the id at the source, which may stand for several schemas in as many contexts.
    found: HashMap<SchemaId, Vec<Found>>,
    has_kept_ids: bool,
}

struct Found {
    schema: Arc<SchemaText>,
    topic: String,
    part: Part,
    id: SchemaId,
}

impl Translator {
    pub fn new(to: &Cluster) -> Self {
        Self {
            registry: to.sources.registry().cloned(),
            found: HashMap::new(),
            has_kept_ids: false,
        }
    }

    /// Whether `part` seems to name a schema, and there is a registry to find it in.
    pub fn needs_look_up(&mut self, record: &Record<'_>, part: Part) -> bool {
        let seems_to = record.seeming_schema(part).is_some();
        self.has_kept_ids |= seems_to && self.registry.is_none();
        seems_to && self.registry.is_some()
    }

    /// The id to give a `part` that goes to `topic`, and that names `schema` as `id`.
    pub fn find(
        &mut self,
        schema: &Arc<SchemaText>,
        id: SchemaId,
        topic: &str,
        part: Part,
    ) -> Result<SchemaId, Error> {
        let Some(registry) = &self.registry else {
            self.has_kept_ids = true;
            return Ok(id);
        };
        let found = self.found.entry(id).or_default();
        let is_it = |it: &&Found| it.part == part && it.topic == topic && it.schema == *schema;
        if let Some(known) = found.iter().find(is_it) {
            return Ok(known.id);
        }
        let id = look_up(registry, schema, id, topic, part)?;
        found.push(Found { schema: schema.clone(), topic: topic.to_owned(), part, id });
        Ok(id)
    }

    pub fn notice(&self) -> Option<String> {
        let notice = "the destination has no registry, so the records keep their schema ids";
        self.has_kept_ids.then(|| notice.to_owned())
    }
}

fn look_up(
    registry: &Registry,
    schema: &SchemaText,
    id: SchemaId,
    topic: &str,
    part: Part,
) -> Result<SchemaId, Error> {
    let subject = part.subject(topic);
    if unless_absent(registry.schema_text(id, &subject))?.is_some_and(|it| it.is_same_as(schema)) {
        return Ok(id);
    }
    let search =
        |subject: &str| unless_absent(registry.find(schema, subject, id)).map(Option::flatten);
    if let Some(found) = search(&subject)? {
        return Ok(found);
    }
    let others = rank(registry.subjects()?, topic, part);
    // An id of another context would mean nothing to the topic's readers.
    let is_usable = |name: &&String| **name != subject && !name.starts_with(":.");
    for other in others.iter().map(|it| &it.name).filter(is_usable).take(MAX_SUBJECTS_SEARCHED) {
        if let Some(found) = search(other)? {
            return Ok(found);
        }
    }
    let (url, is_sure) = (registry.url().to_owned(), others.len() <= MAX_SUBJECTS_SEARCHED);
    Err(Error::AbsentSchema { url, id, subject, is_sure })
}

/// What the user may not read, or the registry cannot give whole, is of no use either.
fn unless_absent<T>(answer: Result<T, RegistryError>) -> Result<Option<T>, RegistryError> {
    use RegistryError::{Forbidden, NotFound, Unusable};
    match answer {
        Err(NotFound { .. } | Forbidden { .. } | Unusable { .. }) => Ok(None),
        answer => answer.map(Some),
    }
}
