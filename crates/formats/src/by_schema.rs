//! Reads payloads by a schema, from a registry or from local files.
//!
//! Auto has to weigh two mistakes here. Showing framed data as mere bytes makes a search miss it
//! and still claim to be complete. Taking an integer for a frame makes every search incomplete.
//! So a frame is believed unless it is in [`Doubt`], and only a key or an unusual id gets the
//! benefit of that doubt. If no registry settles it, a condition on that very part asks
//! [`crate::Decoder::doubt`] before it fails.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use crate::cursor::Cursor;
use crate::fault::Fault;
use crate::frame::{Doubt, Frame, Origin, PREFIX_BYTES};
use crate::outage::lock;
use crate::protobuf::take_indexes;
use crate::reading::{Content, Reading, invalid};
use crate::schema::{Definition, LocalSchema, Schema};
use crate::sink::{Sink, TreeSink};
use crate::{
    Arena, DecodeError, Fields, Format, Part, Record, Registry, RegistryError, SchemaId, Sources,
    Value,
};

/// A topic of int64 keys would otherwise cost a lookup for each key.
const MAX_DOUBTFUL_MISSES: usize = 32;
const MAX_RECENT_SCHEMAS: usize = 64;

/// The doubtful ids that one query has asked for in vain.
#[derive(Debug, Default)]
pub(crate) struct DoubtfulMisses(Mutex<HashSet<SchemaId>>);

/// One thread's schemas for one topic, which spare it the registry's lock.
#[derive(Debug, Default)]
pub(crate) struct RecentSchemas {
    topic: String,
    schemas: Vec<(SchemaId, Part, Arc<Schema>)>,
}

impl RecentSchemas {
    #[inline(always)]
    fn find(
        &mut self,
        request: &Request<'_, '_>,
        registry: &Registry,
        id: &SchemaId,
        doubt: Doubt,
    ) -> Result<&Schema, RegistryError> {
        let (topic, part) = (request.record.topic, request.part);
        if self.topic != topic || self.schemas.len() >= MAX_RECENT_SCHEMAS {
            *self = Self { topic: topic.to_owned(), schemas: Vec::new() };
        }
        let place = self.schemas.iter().position(|known| known.0 == *id && known.1 == part);
        if place.is_none() {
            self.schemas.push((*id, part, request.fetch(registry, *id, doubt)?));
        }
        Ok(&self.schemas[place.unwrap_or(self.schemas.len() - 1)].2)
    }
}

/// One payload to read, and the means to read it.
pub(crate) struct Request<'a, 'q> {
    pub record: &'q Record<'a>,
    pub part: Part,
    pub payload: &'a [u8],
    /// Auto, or a format that needs a schema.
    pub chosen: &'q Format,
    pub fields: &'q Fields,
    pub sources: &'q Sources,
    pub misses: &'q DoubtfulMisses,
}

impl<'a> Request<'a, '_> {
    /// Reads a payload that has a frame. `None` means that Auto takes the frame for a coincidence.
    #[inline]
    pub fn read_framed(
        &self,
        frame: &Frame<'a>,
        recent: &mut RecentSchemas,
        sink: &mut impl Sink<'a>,
    ) -> Option<Reading<'a>> {
        let mut reading = match (&frame.origin, self.sources.registry()) {
            (Origin::Confluent(id), Some(registry)) => {
                match recent.find(self, registry, id, frame.doubt) {
                    Ok(schema) => self.read_body(schema, frame, None, sink),
                    Err(refusal) => self.read_unregistered(frame, Some(refusal), sink)?,
                }
            }
            _ => self.read_unregistered(frame, None, sink)?,
        };
        if self.is_scalar_key(frame) && matches!(reading.content, Err(DecodeError::Malformed(_))) {
            return None;
        }
        reading.schema_id = frame.schema_id();
        Some(reading)
    }

    /// Reads a payload that has no frame.
    pub fn read_bare(&self, local: &LocalSchema, sink: &mut impl Sink<'a>) -> Reading<'a> {
        let format = local.schema.kind().format(self.chosen);
        let read = match &local.schema.definition {
            Definition::Avro(avro) => avro.read(self.payload, format.notation(), self.fields, sink),
            Definition::Protobuf(protobuf) => {
                protobuf.read(local.message, self.payload, self.fields, sink)
            }
            Definition::Json(_) => return self.read_json(self.payload, sink),
        };
        outcome(format, read)
    }

    /// Zeros are sound Avro, so some framed payloads read as bare ones too, with their fields
    /// shifted. Far fewer bare ones both begin like a frame and read as one.
    #[inline]
    pub fn also_reads_framed(&self, recent: &mut RecentSchemas, arena: &'a Arena) -> bool {
        Frame::in_prefix(self.part, self.payload)
            .filter(|frame| frame.doubt != Doubt::UnusualId)
            .is_some_and(|frame| self.is_sound(frame, recent, arena))
    }

    #[cold]
    fn is_sound(&self, frame: Frame<'a>, recent: &mut RecentSchemas, arena: &'a Arena) -> bool {
        let (trial, frame) =
            (Request { fields: Fields::NONE, ..*self }, Frame { doubt: Doubt::Bare, ..frame });
        let reading = trial.read_framed(&frame, recent, &mut TreeSink::new(arena));
        reading.is_some_and(|reading| reading.content.is_ok())
    }

    #[inline]
    fn is_scalar_key(&self, frame: &Frame<'_>) -> bool {
        frame.doubt == Doubt::Scalar && self.part == Part::Key && *self.chosen == Format::Auto
    }

    #[cold]
    fn fetch(
        &self,
        registry: &Registry,
        id: SchemaId,
        doubt: Doubt,
    ) -> Result<Arc<Schema>, RegistryError> {
        let subject = self.part.subject(self.record.topic);
        if doubt == Doubt::None || doubt != Doubt::Bare && *self.chosen != Format::Auto {
            return registry.schema(id, &subject);
        }
        if lock(&self.misses.0).len() >= MAX_DOUBTFUL_MISSES {
            let what = format!("schemas for the last {MAX_DOUBTFUL_MISSES} payloads like this one");
            let missing = RegistryError::NotFound { url: registry.url().to_owned(), what };
            return registry.loaded(id, &subject).ok_or(missing);
        }
        registry.schema(id, &subject).inspect_err(|error| {
            if matches!(error, RegistryError::NotFound { .. }) {
                lock(&self.misses.0).insert(id);
            }
        })
    }

    /// `message` overrides the type that a Protobuf payload's indexes name.
    #[inline(always)]
    fn read_body(
        &self,
        schema: &Schema,
        frame: &Frame<'a>,
        message: Option<usize>,
        sink: &mut impl Sink<'a>,
    ) -> Reading<'a> {
        let (kind, format) = (schema.kind(), schema.kind().format(self.chosen));
        if let Some(needed) = self.chosen.schema_kind().filter(|needed| *needed != kind) {
            let reason = format_args!("its schema is {kind}, not {needed}: use auto or {format}");
            return Reading::failed(DecodeError::malformed(reason));
        }
        let read = match &schema.definition {
            Definition::Json(_) => return self.read_json(frame.body, sink),
            Definition::Avro(avro) if avro.is_bare_bytes() => {
                return Reading::of(
                    format,
                    Content::Value(Value::base64(frame.body, sink.arena())),
                );
            }
            Definition::Avro(avro) => avro.read(frame.body, format.notation(), self.fields, sink),
            Definition::Protobuf(protobuf) => {
                let mut body = Cursor(frame.body);
                let indexes = frame.indexes.map_or_else(|| take_indexes(&mut body), Ok);
                indexes
                    .and_then(|indexes| message.map_or_else(|| protobuf.message_at(indexes), Ok))
                    .and_then(|message| protobuf.read(message, body.0, self.fields, sink))
            }
        };
        outcome(format, read)
    }

    fn read_json(&self, body: &'a [u8], sink: &impl Sink<'a>) -> Reading<'a> {
        Content::json(body, self.fields, sink)
            .map_or_else(Reading::failed, |content| Reading::of(&Format::JsonSchema, content))
    }

    /// Makes what it can of a frame whose schema no registry supplied.
    #[inline(never)]
    fn read_unregistered(
        &self,
        frame: &Frame<'a>,
        refusal: Option<RegistryError>,
        sink: &mut impl Sink<'a>,
    ) -> Option<Reading<'a>> {
        let is_auto = *self.chosen == Format::Auto;
        // JSON needs no schema to be read, and no Avro or Protobuf is a JSON container by chance.
        if matches!(frame.body, [b'{' | b'[', ..]) && is_auto || *self.chosen == Format::JsonSchema
        {
            let reading = self.read_json(frame.body, sink);
            if reading.content.is_ok() || !is_auto {
                return Some(reading);
            }
        }
        let local = self.sources.local(self.part).filter(|local| match frame.origin {
            Origin::Confluent(_) => true,
            Origin::Glue { is_compressed: true, .. } => false,
            // These put a preamble of their own before Protobuf.
            _ => matches!(local.schema.definition, Definition::Avro(_)),
        });
        if let Some(local) = local {
            let message = local.is_chosen.then_some(local.message);
            let reading = self.read_body(&local.schema, frame, message, sink);
            return Some(match &reading.content {
                Err(error) if frame.doubt == Doubt::None => {
                    Reading::failed(misfit(error, frame, refusal))
                }
                _ => reading,
            });
        }
        let is_excused = is_auto && frame.doubt == Doubt::UnusualId || self.is_scalar_key(frame);
        let is_bytes = match refusal {
            Some(RegistryError::NotFound { .. }) => is_excused,
            Some(_) => false,
            // Where the values are framed, a short key is probably framed too.
            None => is_excused && !(self.is_scalar_key(frame) && self.value_is_framed()),
        };
        (!is_bytes).then(|| Reading::failed(unregistered(self.part, frame, refusal)))
    }

    fn value_is_framed(&self) -> bool {
        let frame =
            self.record.value.and_then(|value| Frame::find(self.record, Part::Value, value));
        frame.is_some_and(|frame| frame.doubt == Doubt::None)
    }
}

/// A payload that does not fit the local schema may be sound under the one that it names.
#[cold]
fn misfit(error: &DecodeError, frame: &Frame<'_>, refusal: Option<RegistryError>) -> DecodeError {
    let refusal = refusal.map(|refusal| format!("; {refusal}")).unwrap_or_default();
    DecodeError::unavailable(format_args!(
        "it has {} and does not fit the schema given, which may be another version ({error}){refusal}",
        frame.origin
    ))
}

/// Why the schema that `frame` names cannot be had, and what to try.
pub(crate) fn unregistered(
    part: Part,
    frame: &Frame<'_>,
    refusal: Option<RegistryError>,
) -> DecodeError {
    let flag = if part == Part::Key { "--key-schema" } else { "--schema" };
    let (part, origin) = (part.name(), frame.origin);
    let reason = match (refusal, origin) {
        (Some(refusal), _) => refusal.to_string(),
        (None, Origin::Confluent(id)) => {
            format!(
                "it names schema {id}, but no registry was given: add --registry URL or {flag} FILE"
            )
        }
        (None, Origin::Glue { is_compressed: true, .. }) => {
            format!("it has {origin}, which needs a plug-in")
        }
        (None, _) => {
            format!("it has {origin}, which ksift cannot look up: for Avro, add {flag} FILE")
        }
    };
    let (content, format) = match (frame.doubt, PREFIX_BYTES + frame.body.len()) {
        (Doubt::None | Doubt::Bare, _) => return DecodeError::unavailable(reason),
        (_, 8) => ("a number", Format::Int64),
        (Doubt::Scalar, _) => ("a UUID", Format::Uuid),
        (Doubt::UnusualId, _) => ("plain bytes", Format::Base64),
    };
    DecodeError::unavailable(format_args!("{reason} (for {content}, use --{part}-format {format})"))
}

#[inline]
fn outcome<'a>(format: &'static Format, read: Result<(), Fault>) -> Reading<'a> {
    match read {
        Ok(()) => Reading::of(format, Content::InSink),
        Err(fault) => Reading::failed(invalid(format, fault)),
    }
}
