//! A record as the API gives it. Rows are written on the engine's workers.
//!
//! Keys and values are text inside JSON strings, so that no client's parser rounds a number.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use ksift_engine::output::RowWriter;
use ksift_engine::{Found, Render, Status};
use ksift_filter::{Highlighter, Matcher, Projection, Projector};
use ksift_formats::{Body, Decoder, Record};
use serde::Serialize;
use utoipa::ToSchema;

use crate::document::one_of;
use crate::error::{ApiError, Result};

const MAX_TRIM: usize = 32 << 20;
/// A match that starts later than this many characters is out of sight in a list.
const IN_SIGHT: usize = 40;
const EXCERPT_BEFORE: usize = 20;
const EXCERPT_BYTES: usize = 200;
/// Beyond it, JavaScript's numbers skip integers.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Serialize, ToSchema)]
pub struct Row<'a> {
    topic: &'a str,
    partition: i32,
    /// In decimal.
    offset: String,
    /// Epoch milliseconds; null if the record has none.
    #[schema(required)]
    timestamp: Option<i64>,
    /// The exact digits of a timestamp beyond 2^53.
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp_text: Option<String>,
    /// The bytes of key, value and headers together.
    size: usize,
    key: Part,
    value: Part,
    headers: Vec<Header>,
    /// One for each column of the projection: text as it is, and anything else as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<Option<String>>>,
    /// Why some cells are null in place of their values.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells_error: Option<String>,
    /// A cell was cut at the trim size.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cells_trimmed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(schema_with = transactions)]
    transaction: Option<&'static str>,
    /// It lies past the offset at which the window's end first appears.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    late: bool,
}

fn transactions() -> utoipa::openapi::Object {
    one_of([Status::Aborted, Status::Pending].map(Status::label))
}

#[derive(Serialize, ToSchema)]
struct Header {
    name: String,
    /// The matches in `name`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<usize>,
    value: Part,
}

/// A key, a value, or a header's value.
#[derive(Serialize, ToSchema)]
struct Part {
    kind: PartKind,
    /// JSON is as it was sent, and bytes are base64.
    text: String,
    format: String,
    /// Its bytes in Kafka, or -1 if it is null.
    size: i64,
    /// `text` was cut at the trim size.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trimmed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_id: Option<String>,
    /// Why it could not be decoded.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// The start and the end of each match in `text`, in UTF-16 units.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<usize>,
    /// The text around the first match, if that is far from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<Excerpt>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum PartKind {
    Null,
    Text,
    Json,
    Bytes,
}

#[derive(Serialize, ToSchema)]
struct Excerpt {
    text: String,
    marks: Vec<usize>,
}

/// How many bytes of each part's text a row keeps.
#[derive(Clone, Copy)]
pub struct Trim(usize);

impl Trim {
    pub const WHOLE: Self = Self(usize::MAX);
    pub const USUAL: Self = Self(500_000);

    pub fn new(bytes: usize) -> Result<Self> {
        let reason = || ApiError::bad("trim", format!("the trim size is at most {MAX_TRIM} bytes"));
        (bytes <= MAX_TRIM).then_some(Self(bytes)).ok_or_else(reason)
    }

    fn text(self, text: &str) -> &str {
        &text[..text.floor_char_boundary(self.0)]
    }

    /// As many bytes as their base64 has room for.
    fn bytes(self, bytes: &[u8]) -> &[u8] {
        &bytes[..bytes.len().min(self.0 / 4 * 3)]
    }
}

/// Writes each match as a [`Row`] of JSON.
pub struct JsonRows {
    highlighter: Highlighter,
    projection: Option<Projection>,
    trim: Trim,
    written: AtomicUsize,
}

impl JsonRows {
    pub fn new(matcher: &Matcher, projection: Option<Projection>, trim: Trim) -> Self {
        Self { highlighter: matcher.highlighter(), projection, trim, written: AtomicUsize::new(0) }
    }

    /// The bytes of all rows so far, also of those that the search still holds.
    pub fn written(&self) -> usize {
        self.written.load(Ordering::Relaxed)
    }

    fn row<'a>(
        &self,
        found: &Found<'a>,
        decoder: &mut Decoder,
        projector: Option<&mut Projector>,
    ) -> Row<'a> {
        use ksift_formats::Part::{Header as HeaderAt, Key, Value};
        let record = &found.record;
        let headers = record.headers.iter().enumerate().map(|(place, header)| {
            let name = String::from_utf8_lossy(header.name).into_owned();
            let matches = self.highlighter.places(HeaderAt(place), &name);
            let value = self.part(record, HeaderAt(place), decoder);
            Header { marks: marks(&name, 0..name.len(), &matches), name, value }
        });
        let headers = headers.collect();
        let (mut cells, gap) = projector.map(|projector| projector.cells(record, decoder)).unzip();
        let mut cells_trimmed = false;
        for cell in cells.iter_mut().flatten().flatten() {
            let kept = self.trim.text(cell).len();
            cells_trimmed |= kept < cell.len();
            cell.truncate(kept);
        }
        let timestamp = record.timestamp;
        Row {
            topic: record.topic,
            partition: record.partition,
            offset: record.offset.to_string(),
            timestamp: (timestamp != -1).then_some(timestamp),
            timestamp_text: (timestamp.unsigned_abs() > MAX_SAFE_INTEGER)
                .then(|| timestamp.to_string()),
            size: found.size(),
            key: self.part(record, Key, decoder),
            value: self.part(record, Value, decoder),
            headers,
            cells,
            cells_error: gap.flatten().map(|gap| gap.to_string()),
            cells_trimmed,
            transaction: found.status.label(),
            late: found.late,
        }
    }

    fn part(&self, record: &Record<'_>, part: ksift_formats::Part, decoder: &mut Decoder) -> Part {
        let decoded = decoder.decode(record, part);
        let mut shown = Part {
            kind: PartKind::Null,
            text: String::new(),
            format: decoded.format.to_owned(),
            size: record.bytes(part).map_or(-1, |bytes| bytes.len() as i64),
            trimmed: false,
            schema_id: decoded.schema_id.map(|id| id.to_string()),
            error: decoded.error().map(ToString::to_string),
            marks: Vec::new(),
            excerpt: None,
        };
        match decoded.body {
            Body::Null => {}
            Body::Bytes(bytes) | Body::Undecodable { bytes, .. } => {
                let kept = self.trim.bytes(bytes);
                shown.kind = PartKind::Bytes;
                shown.text = BASE64_STANDARD.encode(kept);
                shown.trimmed = kept.len() < bytes.len();
            }
            Body::Text(text) | Body::Json(text) => {
                let (kept, matches) = (self.trim.text(text), self.highlighter.places(part, text));
                let is_json = matches!(decoded.body, Body::Json(_));
                shown.kind = if is_json { PartKind::Json } else { PartKind::Text };
                shown.text = kept.to_owned();
                shown.trimmed = kept.len() < text.len();
                shown.marks = marks(text, 0..kept.len(), &matches);
                shown.excerpt = excerpt(text, kept.len(), &matches);
            }
        }
        shown
    }
}

impl Render for JsonRows {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut projector = self.projection.as_ref().map(Projection::projector);
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            let row = self.row(found, decoder, projector.as_mut());
            let start = out.len();
            serde_json::to_writer(&mut *out, &row).expect("a row is plain data");
            self.written.fetch_add(out.len() - start, Ordering::Relaxed);
            let in_headers = row.headers.iter().map(|header| &header.value);
            [&row.key, &row.value].into_iter().chain(in_headers).any(|part| part.error.is_some())
        })
    }
}

/// The pieces of `matches` that lie `within` the text, in UTF-16 units from there.
fn marks(text: &str, within: Range<usize>, matches: &[Range<usize>]) -> Vec<usize> {
    let (mut byte, mut units) = (within.start, 0);
    let inside = matches.iter().take_while(|found| found.start < within.end);
    let ends = inside.flat_map(|found| [found.start, found.end.min(within.end)]);
    let to_units = |end| {
        units += text[std::mem::replace(&mut byte, end)..end].encode_utf16().count();
        units
    };
    ends.map(to_units).collect()
}

fn excerpt(text: &str, kept: usize, matches: &[Range<usize>]) -> Option<Excerpt> {
    let first = matches.first()?.start;
    let before = || text[..first].char_indices().rev().map(|(at, _)| at);
    if first < kept && before().nth(IN_SIGHT).is_none() {
        return None;
    }
    let start = before().take(EXCERPT_BEFORE).last().unwrap_or(0);
    let within = start..text.floor_char_boundary(first + EXCERPT_BYTES);
    Some(Excerpt { text: text[within.clone()].to_owned(), marks: marks(text, within, matches) })
}
