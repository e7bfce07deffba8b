//! What a format's reader made of a payload, before it is shaped for showing or for filtering.

use crate::fault::Fault;
use crate::json::{self, Syntax};
use crate::sink::Sink;
use crate::{DecodeError, Fields, Format, SchemaId, Value};

pub(crate) struct Reading<'a> {
    /// The format that the payload turned out to have, if not the one that was chosen.
    pub format: Option<&'static Format>,
    pub schema_id: Option<SchemaId>,
    pub content: Result<Content<'a>, DecodeError>,
}

pub(crate) enum Content<'a> {
    Value(Value<'a>),
    /// The document as it was sent, and its wanted fields.
    Json(&'a str, Value<'a>),
    /// Whatever the sink now holds.
    InSink,
    /// Bytes that nothing could be made of.
    Binary,
    /// Bytes that the user asked to see as base64.
    Base64,
}

impl<'a> Content<'a> {
    #[inline]
    pub fn json<S: Sink<'a>>(bytes: &'a [u8], fields: &Fields, sink: &S) -> Result<Self, Syntax> {
        let fields = if S::WRITES_TEXT { Fields::NONE } else { fields };
        json::document(bytes, fields, sink.arena()).map(|(text, value)| Self::Json(text, value))
    }
}

impl<'a> Reading<'a> {
    #[inline]
    pub fn of(format: &'static Format, content: Content<'a>) -> Self {
        Self { format: Some(format), schema_id: None, content: Ok(content) }
    }

    #[inline]
    pub fn as_chosen(content: Result<Content<'a>, DecodeError>) -> Self {
        Self { format: None, schema_id: None, content }
    }

    pub fn failed(error: impl Into<DecodeError>) -> Self {
        Self::as_chosen(Err(error.into()))
    }

    #[inline]
    pub fn with_id(self, schema_id: Option<SchemaId>) -> Self {
        Self { schema_id, ..self }
    }
}

#[cold]
pub(crate) fn invalid(format: &Format, fault: Fault) -> DecodeError {
    DecodeError::malformed(format_args!("invalid {format}: {fault}"))
}
