//! Sends each payload to the reader for its format.

use std::sync::Arc;

use crate::by_schema::{self, DoubtfulMisses, RecentSchemas, Request};
use crate::frame::{Doubt, Frame};
use crate::plugin::Prepared;
use crate::reading::{Content, Reading, invalid};
use crate::sink::{Sink, TextSink, TreeSink};
use crate::{
    Arena, Body, DecodeError, Decoded, Fields, Format, Formats, Part, Plain, Record, SchemaId,
    SetupError, Sources, Value, Vocabulary, auto, consumer_offsets, parse_json, schemaless,
};

const PARTS: [Part; 3] = [Part::Key, Part::Value, Part::Header(0)];

/// The formats of one query, shared by its threads.
#[derive(Clone, Debug)]
pub struct Decoders(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    formats: Formats,
    sources: Sources,
    plain: [Plain; 3],
    misses: DoubtfulMisses,
}

impl Shared {
    #[inline]
    fn plain(&self, part: Part) -> &Plain {
        let [key, value, header] = &self.plain;
        match part {
            Part::Key => key,
            Part::Value => value,
            Part::Header(_) => header,
        }
    }
}

impl Decoders {
    pub fn new(formats: Formats, sources: &Sources) -> Result<Self, SetupError> {
        for part in PARTS {
            sources.plugin(formats.of(part))?;
            if let Some(local) = sources.local(part) {
                formats.of(part).check_suits(local.schema.kind())?;
            }
        }
        let plain =
            PARTS.map(|part| Plain::new(formats.of(part), part, sources.local(part).is_some()));
        let (sources, misses) = (sources.clone(), DoubtfulMisses::default());
        Ok(Self(Arc::new(Shared { formats, sources, plain, misses })))
    }

    pub fn formats(&self) -> &Formats {
        &self.0.formats
    }

    /// The test for payloads of `part` that can be searched without being decoded.
    #[inline]
    pub fn plain(&self, part: Part) -> &Plain {
        self.0.plain(part)
    }

    /// What can be known of the payloads in `topic` that share the first five bytes of `payload`,
    /// in records where no header [`crate::names_schema`]. It may wait for the registry.
    pub fn vocabulary(&self, topic: &str, part: Part, payload: &[u8]) -> Option<Arc<Vocabulary>> {
        let Shared { formats, sources, .. } = &*self.0;
        let applies = match (formats.of(part), part) {
            (Format::Auto, Part::Key | Part::Value) => topic != consumer_offsets::TOPIC,
            (Format::Avro | Format::Protobuf | Format::JsonSchema, _) => true,
            _ => false,
        };
        let frame = Frame::in_prefix(part, payload).filter(|frame| {
            applies && frame.doubt == Doubt::None && sources.local(part).is_none()
        })?;
        let schema = sources.registry()?.schema(frame.schema_id()?, &part.subject(topic)).ok()?;
        Some(Arc::new(Vocabulary(schema)))
    }

    /// Advice for the user, if `record` names a schema that the chosen formats pay no heed to.
    pub fn framing_notice(&self, record: &Record<'_>) -> Option<String> {
        [Part::Value, Part::Key].into_iter().find_map(|part| {
            let (format, name) = (self.formats().of(part), part.name());
            let origin = overlooked_frame(record, part, format)?.origin;
            Some(format!(
                "{name}s in {} have {origin} but are being read as {format}; \
                 set the {name} format to auto to decode them",
                record.topic
            ))
        })
    }

    /// A decoder for one thread. It is cheap to make.
    pub fn decoder(&self) -> Decoder {
        let (recent, prepared) = Default::default();
        let router = Router { shared: self.0.clone(), recent, prepared };
        Decoder { router, arena: Arena::new(), text: Vec::new() }
    }
}

/// Decodes payloads one at a time, reusing its buffers.
#[derive(Debug)]
pub struct Decoder {
    router: Router,
    arena: Arena,
    text: Vec<u8>,
}

impl Decoder {
    /// The whole of `part`.
    pub fn decode<'a>(&'a mut self, record: &Record<'a>, part: Part) -> Decoded<'a> {
        let Some(bytes) = record.bytes(part) else {
            return Decoded { format: "null", schema_id: None, body: Body::Null };
        };
        if let Some(masked) = record.masked_as(part) {
            return masked.decode(bytes);
        }
        self.arena.reset();
        let mut sink = TextSink::new(&self.arena, &mut self.text);
        let reading = self.router.read(record, part, bytes, &Fields::ALL, &mut sink);
        let body = match reading.content {
            Ok(Content::Json(text, _)) => Body::Json(text),
            Ok(Content::Value(Value::Text(text))) => Body::Text(text),
            Ok(Content::Value(value)) => {
                sink.clear();
                sink.value(value);
                Body::Json(sink.finish())
            }
            Ok(Content::InSink) => unquoted(sink.finish(), &self.arena),
            Ok(Content::Binary | Content::Base64) => Body::Bytes(bytes),
            Err(error) => Body::Undecodable { bytes, error },
        };
        let format = match body {
            Body::Bytes(_) | Body::Undecodable { .. } => &Format::Base64,
            _ => reading.format.unwrap_or(self.router.shared.formats.of(part)),
        };
        Decoded { format: format.name(), schema_id: reading.schema_id, body }
    }

    /// A value that holds at least the wanted `fields` of `part`. It fails exactly when
    /// [`Decoder::decode`] finds the part undecodable.
    pub fn select<'a>(
        &mut self,
        record: &Record<'a>,
        part: Part,
        fields: &Fields,
        arena: &'a Arena,
    ) -> Result<Value<'a>, DecodeError> {
        let Some(bytes) = record.bytes(part) else { return Ok(Value::Null) };
        if let Some(masked) = record.masked_as(part) {
            return masked.value(bytes, arena);
        }
        let mut sink = TreeSink::new(arena);
        Ok(match self.router.read(record, part, bytes, fields, &mut sink).content? {
            Content::Json(_, value) | Content::Value(value) => value,
            Content::InSink => sink.finish(),
            Content::Binary => Value::Bytes(bytes),
            Content::Base64 => Value::base64(bytes, arena),
        })
    }

    /// The schema that `part` names, whether or not it decodes.
    pub fn schema_id(&mut self, record: &Record<'_>, part: Part) -> Option<SchemaId> {
        if let Some(masked) = record.masked_as(part) {
            return masked.decode(&[]).schema_id;
        }
        self.arena.reset();
        let mut sink = TreeSink::new(&self.arena);
        self.router.read(record, part, record.bytes(part)?, Fields::NONE, &mut sink).schema_id
    }

    /// Why a `part` that Auto shows as mere bytes may be something else: it could be framed, and
    /// there is no registry to say.
    #[cold]
    pub fn doubt(&self, record: &Record<'_>, part: Part) -> Option<DecodeError> {
        let Shared { formats, sources, .. } = &*self.router.shared;
        let frame = Frame::in_prefix(part, record.bytes(part)?)?;
        let has_schemas = sources.registry().is_some() || sources.local(part).is_some();
        (*formats.of(part) == Format::Auto && !has_schemas)
            .then(|| by_schema::unregistered(part, &frame, None))
    }

    /// Whether [`Decoder::prepare`] is worth calling.
    pub fn wants_batches(&self) -> bool {
        PARTS.iter().any(|part| matches!(self.router.shared.formats.of(*part), Format::Plugin(_)))
    }

    /// Hands plug-ins the payloads of `records` all at once, instead of one for each later call.
    pub fn prepare(&mut self, records: &[Record<'_>]) {
        let Shared { formats, sources, .. } = &*self.router.shared;
        self.router.prepared.clear();
        for part in PARTS {
            if let Ok(Some(plugin)) = sources.plugin(formats.of(part)) {
                self.router.prepared.add(plugin, records, part);
            }
        }
    }
}

/// A payload that is one string is text, so that an Avro key reads the same as a plain one.
fn unquoted<'a>(json: &'a str, arena: &'a Arena) -> Body<'a> {
    match json.starts_with('"').then(|| parse_json(json, arena)) {
        Some(Ok(Value::Text(text))) => Body::Text(text),
        _ => Body::Json(json),
    }
}

#[derive(Debug)]
struct Router {
    shared: Arc<Shared>,
    recent: RecentSchemas,
    prepared: Prepared,
}

impl Router {
    #[inline]
    fn read<'a>(
        &mut self,
        record: &Record<'a>,
        part: Part,
        payload: &'a [u8],
        fields: &Fields,
        sink: &mut impl Sink<'a>,
    ) -> Reading<'a> {
        let Shared { formats, sources, misses, .. } = &*self.shared;
        let chosen = formats.of(part);
        let request = Request { record, part, payload, chosen, fields, sources, misses };
        let content = match (chosen, part) {
            (Format::Auto, Part::Header(_)) => return auto::read(payload, part, fields, sink),
            (Format::Auto, _)
                if record.topic == consumer_offsets::TOPIC
                    && !self.shared.plain(part).holds(payload) =>
            {
                return consumer_offsets::read(record, part, payload, sink.arena());
            }
            (Format::ConsumerOffsets, _) => {
                return consumer_offsets::read(record, part, payload, sink.arena());
            }
            (
                Format::Auto
                | Format::Avro
                | Format::AvroStrict
                | Format::Protobuf
                | Format::JsonSchema,
                _,
            ) => {
                return read_by_schema(&request, &mut self.recent, sink);
            }
            (Format::Plugin(_), _) => {
                let plugin =
                    sources.plugin(chosen).ok().flatten().expect("checked by Decoders::new");
                let json = self.prepared.answer(plugin, record, part, sink.arena());
                return Reading::as_chosen(json.map(Content::Value));
            }
            (Format::Base64, _) => Ok(Content::Base64),
            (Format::Json, _) => Content::json(payload, fields, sink).map_err(DecodeError::from),
            _ => schemaless::read(chosen, payload, sink.arena())
                .map(Content::Value)
                .map_err(|fault| invalid(chosen, fault)),
        };
        let Some(frame) = overlooked_frame(record, part, chosen) else {
            return Reading::as_chosen(content);
        };
        let advice = |_| {
            DecodeError::malformed(format_args!("not {chosen}: it has {}; use auto", frame.origin))
        };
        Reading::as_chosen(content.map_err(advice)).with_id(frame.schema_id())
    }
}

/// Tries a local schema, then the payload's frame, then for Auto whatever needs no schema.
#[inline]
fn read_by_schema<'a>(
    request: &Request<'a, '_>,
    recent: &mut RecentSchemas,
    sink: &mut impl Sink<'a>,
) -> Reading<'a> {
    let Request { record, part, payload, chosen, fields, sources, .. } = *request;
    let mut failure = None;
    if let Some(local) =
        sources.local(part).filter(|_| Frame::in_headers(record, part, payload).is_none())
    {
        let reading = request.read_bare(local, sink);
        if reading.content.is_ok() && !request.also_reads_framed(recent, sink.arena()) {
            return reading;
        }
        failure = reading.content.is_err().then_some(reading);
        sink.clear();
    }
    if let Some(frame) = &Frame::find(record, part, payload)
        && let Some(reading) = request.read_framed(frame, recent, sink)
    {
        return reading;
    }
    if *chosen != Format::Auto {
        let unframed = || {
            DecodeError::malformed(format_args!("not {chosen}: it has no Schema Registry framing"))
        };
        return failure.unwrap_or_else(|| Reading::failed(unframed()));
    }
    let reading = auto::read(payload, part, fields, sink);
    failure.filter(|_| matches!(reading.content, Ok(Content::Binary))).unwrap_or(reading)
}

/// A frame that is beyond doubt, under a format that makes no use of it.
#[inline]
fn overlooked_frame<'a>(record: &Record<'a>, part: Part, format: &Format) -> Option<Frame<'a>> {
    let frame = Frame::find(record, part, record.bytes(part)?)?;
    let is_heeded = format.schema_kind().is_some()
        || matches!(
            format,
            Format::Auto | Format::ProtobufRaw | Format::ConsumerOffsets | Format::Plugin(_)
        );
    (frame.doubt == Doubt::None && !is_heeded).then_some(frame)
}
