//! What is said of a record, and under which names. The forms of output differ only in notation.

use jiff::tz::TimeZone;
use ksift_filter::{Gap, Projection, Projector};
use ksift_formats::{Arena, Decoded, Decoder, Part, Record, SchemaId, Sources, Value};

use super::keys::KeyCheck;
use super::{Field, Found, Layout, TextStyle, TimeStyle};
use crate::{Isolation, Plan, time};

/// The names of the members that describe the key, or the value.
pub(crate) struct Names {
    pub body: &'static str,
    pub format: &'static str,
    pub schema_id: &'static str,
    pub message_type: &'static str,
    pub error: &'static str,
}

pub(crate) const KEY: Names = Names {
    body: "key",
    format: "key_format",
    schema_id: "key_schema_id",
    message_type: "key_message_type",
    error: "key_error",
};
pub(crate) const VALUE: Names = Names {
    body: "value",
    format: "value_format",
    schema_id: "value_schema_id",
    message_type: "value_message_type",
    error: "value_error",
};
pub(crate) const KEY_BYTES: &str = "key_base64";
pub(crate) const SELECTED: &str = "selected";
/// Marks a record whose key, value and header values are all strings, whatever their formats.
pub(crate) const ESCAPED: &str = "escaped";
const SELECTED_ERROR: &str = "selected_error";
const TRANSACTION: &str = "transaction";
const LATE: &str = "late";

/// Writes down one record's members in some notation.
pub(super) trait Members {
    fn member(&mut self, name: &'static str, value: Value<'_>);
    fn part(&mut self, name: &'static str, decoded: &Decoded<'_>, style: TextStyle, arena: &Arena);
    /// Gives whether one of them is undecodable.
    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool;
    fn selected(&mut self, cells: &[(&str, Value<'_>)]);
}

/// What one query's rows have in common.
pub(crate) struct Shape {
    pub(super) layout: Layout,
    /// `None` if times are epoch milliseconds.
    zone: Option<TimeZone>,
    now: i64,
    projection: Option<Projection>,
    sources: Sources,
    shows_transactions: bool,
    may_be_late: bool,
}

impl Shape {
    pub fn new(plan: &Plan, layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            zone: match layout.time {
                TimeStyle::Unix => None,
                TimeStyle::Utc => Some(TimeZone::UTC),
                TimeStyle::Local => Some(plan.zone().clone()),
            },
            now: jiff::Timestamp::now().as_millisecond(),
            projection: plan.projection().cloned(),
            sources: plan.scope.cluster.sources.clone(),
            shows_transactions: plan.query().isolation == Isolation::Uncommitted,
            may_be_late: plan.window().1.is_some(),
        }
    }

    /// For records that are yet to be sent, and so have no offset.
    pub fn unsent(sources: &Sources) -> Self {
        let mut layout = Layout::default();
        layout.fields.retain(|field| *field != Field::Offset);
        let (zone, projection, sources) = (None, None, sources.clone());
        Self {
            layout,
            zone,
            now: 0,
            projection,
            sources,
            shows_transactions: false,
            may_be_late: false,
        }
    }

    pub(super) fn describer(&self) -> Describer<'_> {
        Describer {
            shape: self,
            fields: self.layout.fields.iter().fold(0, |set, &field| set | 1 << field as u16),
            projector: self.projection.as_ref().map(Projection::projector),
            keys: KeyCheck::new(&self.sources),
            arena: Arena::new(),
        }
    }

    /// Every member that a row may have, apart from a projection's, in the order for a table; and
    /// the place among them of the projection's.
    pub(super) fn columns(&self) -> (Vec<&'static str>, usize) {
        use Field::*;
        let shown = |fields: &'static [Field]| {
            fields.iter().filter(|field| self.layout.fields.contains(field)).map(|at| at.name())
        };
        let mut names = Vec::from_iter(shown(&[Topic, Partition, Offset, Timestamp, Age]));
        let place = names.len();
        if self.projection.is_none() {
            names.extend([KEY.body, VALUE.body].into_iter().chain(shown(&[Headers])));
            names.extend([KEY.format, VALUE.format, KEY.schema_id, VALUE.schema_id]);
            names.extend([KEY.message_type, VALUE.message_type, KEY_BYTES]);
        }
        names.extend(shown(&[KeySize, ValueSize, RecordSize]));
        names.extend([KEY.error, VALUE.error]);
        names.extend(self.projection.as_ref().map(|_| SELECTED_ERROR));
        names.extend(self.shows_transactions.then_some(TRANSACTION));
        names.extend(self.may_be_late.then_some(LATE));
        (names, place)
    }

    /// The headings of the projection's columns, kept apart from those of [`Self::columns`].
    pub(super) fn labels(&self) -> Vec<String> {
        let (taken, _) = self.columns();
        let heading = |label: &str| match taken.contains(&label) {
            true => format!("{SELECTED}.{label}"),
            false => label.to_owned(),
        };
        self.projection.iter().flat_map(Projection::labels).map(heading).collect()
    }
}

/// One thread's use of a [`Shape`].
pub(super) struct Describer<'a> {
    shape: &'a Shape,
    /// A bit for each that is shown.
    fields: u16,
    projector: Option<Projector>,
    keys: KeyCheck<'a>,
    arena: Arena,
}

impl Describer<'_> {
    /// Gives whether it met an undecodable part.
    #[inline]
    pub fn describe(
        &mut self,
        found: &Found<'_>,
        decoder: &mut Decoder,
        to: &mut impl Members,
    ) -> bool {
        self.arena.reset();
        let record = &found.record;
        self.field(Field::Topic, || Value::Text(record.topic), to);
        self.field(Field::Partition, || i64::from(record.partition).into(), to);
        self.field(Field::Offset, || record.offset.into(), to);
        let timestamp = Some(record.timestamp).filter(|&timestamp| timestamp != -1);
        let shown = self.shape.zone.as_ref().and_then(|zone| time::show(timestamp?, zone));
        let number = |number: Option<i64>| number.map_or(Value::Null, Value::from);
        self.field(
            Field::Timestamp,
            || shown.as_deref().map_or(number(timestamp), Value::Text),
            to,
        );
        let age = || number(timestamp.map(|timestamp| self.shape.now.saturating_sub(timestamp)));
        self.field(Field::Age, age, to);

        let undecodable = match &mut self.projector {
            Some(projector) => selected(record, projector, decoder, to),
            None => {
                let in_key = self.part(record, Part::Key, decoder, to);
                let in_value = self.part(record, Part::Value, decoder, to);
                let shows_headers = self.shows(Field::Headers);
                in_key | in_value | (shows_headers && to.headers(record, decoder, &self.arena))
            }
        };

        let size = |bytes: Option<&[u8]>| bytes.map_or(-1, |bytes| bytes.len() as i64).into();
        self.field(Field::KeySize, || size(record.key), to);
        self.field(Field::ValueSize, || size(record.value), to);
        self.field(Field::RecordSize, || (found.size() as i64).into(), to);
        if let Some(label) = found.status.label() {
            to.member(TRANSACTION, Value::Text(label));
        }
        if found.late {
            to.member(LATE, Value::Bool(true));
        }
        undecodable
    }

    #[inline(always)]
    fn shows(&self, field: Field) -> bool {
        self.fields & 1 << field as u16 != 0
    }

    #[inline(always)]
    fn field<'v>(&self, field: Field, value: impl FnOnce() -> Value<'v>, to: &mut impl Members) {
        if self.shows(field) {
            to.member(field.name(), value());
        }
    }

    #[inline(always)]
    fn part(
        &mut self,
        record: &Record<'_>,
        part: Part,
        decoder: &mut Decoder,
        to: &mut impl Members,
    ) -> bool {
        let Shape { layout, sources, .. } = self.shape;
        let (names, style) = match part {
            Part::Key => (&KEY, layout.key_style),
            _ => (&VALUE, layout.value_style),
        };
        let decoded = decoder.decode(record, part);
        to.part(names.body, &decoded, style, &self.arena);
        to.member(names.format, Value::Text(decoded.format));
        match decoded.schema_id {
            Some(SchemaId::Id(id)) => to.member(names.schema_id, i64::from(id).into()),
            Some(guid) => to.member(names.schema_id, Value::Text(&guid.to_string())),
            None => {}
        }
        let is_protobuf = decoded.format == "protobuf";
        let message_type = is_protobuf.then(|| sources.message_type(record, part)).flatten();
        if let Some(name) = &message_type {
            to.member(names.message_type, Value::Text(name));
        }
        if let Some(error) = decoded.error() {
            to.member(names.error, Value::Text(&error.to_string()));
        }
        if let (Part::Key, Some(bytes)) = (part, record.key)
            && !self.keys.is_restorable(record, &decoded, message_type, style, &self.arena)
        {
            to.member(KEY_BYTES, Value::Bytes(bytes));
        }
        decoded.error().is_some()
    }
}

fn selected(
    record: &Record<'_>,
    projector: &mut Projector,
    decoder: &mut Decoder,
    to: &mut impl Members,
) -> bool {
    let (cells, gap) = projector.row(record, decoder);
    to.selected(cells);
    let Some(gap) = gap else { return false };
    let name = match gap {
        Gap::Undecodable { part: Part::Key, .. } => KEY.error,
        Gap::Undecodable { part: Part::Value, .. } => VALUE.error,
        _ => SELECTED_ERROR,
    };
    to.member(name, Value::Text(&gap.to_string()));
    matches!(gap, Gap::Undecodable { .. })
}

/// The members of one header, whose value is `decoded`.
#[inline(always)]
pub(super) fn describe_header(
    name: &[u8],
    decoded: &Decoded<'_>,
    arena: &Arena,
    to: &mut impl Members,
) {
    match str::from_utf8(name) {
        Ok(name) => to.member("key", Value::Text(name)),
        Err(_) => {
            to.member("key", Value::Text(&String::from_utf8_lossy(name)));
            to.member(KEY_BYTES, Value::Bytes(name));
        }
    }
    to.part("value", decoded, TextStyle::Raw, arena);
    if !matches!(decoded.format, "null" | "string") {
        to.member("format", Value::Text(decoded.format));
    }
    if let Some(error) = decoded.error() {
        to.member("error", Value::Text(&error.to_string()));
    }
}
