//! Sends each payload to the reader for its format.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{
    Arena, Body, DecodeError, Decoded, Fields, Format, Formats, Part, Plain, Record, SchemaId,
    SetupError, Sources, Value, auto, json,
};

/// The formats of one query, shared by its threads.
#[derive(Clone, Debug)]
pub struct Decoders(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    formats: Formats,
    plain: [Plain; 3],
}

impl Decoders {
    pub fn new(formats: Formats, _sources: &Sources) -> Result<Self, SetupError> {
        let plain = [&formats.key, &formats.value, &formats.header].map(Plain::new);
        Ok(Self(Arc::new(Shared { formats, plain })))
    }

    pub fn formats(&self) -> &Formats {
        &self.0.formats
    }

    /// The test for payloads of `part` that can be searched without being decoded.
    #[inline]
    pub fn plain(&self, part: Part) -> &Plain {
        let [key, value, header] = &self.0.plain;
        match part {
            Part::Key => key,
            Part::Value => value,
            Part::Header(_) => header,
        }
    }

    /// A decoder for one thread. It is cheap to make.
    pub fn decoder(&self) -> Decoder {
        Decoder {
            decoders: self.clone(),
            arena: Arena::new(),
        }
    }
}

/// Decodes payloads one at a time, reusing its buffers.
#[derive(Debug)]
pub struct Decoder {
    decoders: Decoders,
    arena: Arena,
}

impl Decoder {
    /// The whole of `part`.
    pub fn decode<'a>(&'a mut self, record: &Record<'a>, part: Part) -> Decoded<'a> {
        self.arena.reset();
        let reading = read(&self.decoders, record, part, Fields::NONE, &self.arena);
        let bytes = record.bytes(part).unwrap_or_default();
        Decoded {
            format: reading.format,
            schema_id: reading.schema_id,
            body: match reading.content {
                Ok(Content::Null) => Body::Null,
                Ok(Content::Text(text)) => Body::Text(text),
                Ok(Content::Json(text, _)) => Body::Json(text),
                Ok(Content::Binary | Content::Base64) => Body::Bytes(bytes),
                Err(error) => Body::Undecodable { bytes, error },
            },
        }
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
        let bytes = record.bytes(part).unwrap_or_default();
        let reading = read(&self.decoders, record, part, fields, arena);
        Ok(match reading.content? {
            Content::Null => Value::Null,
            Content::Text(text) => Value::Text(text),
            Content::Json(_, value) => value,
            Content::Binary => Value::Bytes(bytes),
            Content::Base64 => Value::Text(arena.alloc_str(&BASE64_STANDARD.encode(bytes))),
        })
    }

    /// The schema that `part` names, whether or not it decodes.
    pub fn schema_id(&mut self, record: &Record<'_>, part: Part) -> Option<SchemaId> {
        self.arena.reset();
        read(&self.decoders, record, part, Fields::NONE, &self.arena).schema_id
    }
}

/// What a format's reader made of a payload.
pub(crate) struct Reading<'a> {
    format: &'static str,
    schema_id: Option<SchemaId>,
    content: Result<Content<'a>, DecodeError>,
}

pub(crate) enum Content<'a> {
    Null,
    Text(&'a str),
    /// The document as it was sent, and its wanted fields.
    Json(&'a str, Value<'a>),
    /// Bytes that Auto could make nothing of.
    Binary,
    /// Bytes that the user asked to see as base64.
    Base64,
}

impl<'a> Reading<'a> {
    #[inline]
    pub fn of(format: &Format, content: Content<'a>) -> Self {
        Self {
            format: format.name(),
            schema_id: None,
            content: Ok(content),
        }
    }

    pub fn failed(error: impl Into<DecodeError>) -> Self {
        Self {
            format: Format::Base64.name(),
            schema_id: None,
            content: Err(error.into()),
        }
    }
}

#[inline]
fn read<'a>(
    decoders: &Decoders,
    record: &Record<'a>,
    part: Part,
    fields: &Fields,
    arena: &'a Arena,
) -> Reading<'a> {
    let Some(bytes) = record.bytes(part) else {
        return Reading {
            format: "null",
            schema_id: None,
            content: Ok(Content::Null),
        };
    };
    let format = decoders.formats().of(part);
    let content = match format {
        Format::Auto => return auto::read(bytes, part, fields, arena),
        Format::Base64 => Ok(Content::Base64),
        Format::String => simdutf8::compat::from_utf8(bytes)
            .map(Content::Text)
            .map_err(DecodeError::malformed),
        Format::Json => json::document(bytes, fields, arena)
            .map(|(text, value)| Content::Json(text, value))
            .map_err(DecodeError::from),
    };
    content.map_or_else(Reading::failed, |content| Reading::of(format, content))
}
