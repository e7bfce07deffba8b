//! From a record's named members, as any text file gives them, to a draft.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use ksift_formats::{Body, Decoded, Format, SchemaId};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Used;
use crate::output::members::{ESCAPED, KEY, KEY_BYTES, Names, SELECTED, VALUE};
use crate::write::{Draft, DraftHeader, Encoding, Payload};

const HEADER: Names = Names {
    body: "value",
    format: "format",
    schema_id: "schema_id",
    message_type: "message_type",
    error: "error",
};
/// What an export says of a record that is of no use in sending it.
const DESCRIPTIVE: [&str; 10] = [
    "topic",
    "offset",
    "age_ms",
    "key_size",
    "value_size",
    "size",
    "transaction",
    "late",
    KEY.error,
    VALUE.error,
];
const MAX_IGNORED_NAMES: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    /// Of a table, where there is no telling null from empty.
    Text(&'a str),
    /// Valid JSON.
    Json(&'a str),
}

impl<'a> Cell<'a> {
    /// `None` for null, or for a table's empty cell.
    fn present(self) -> Option<Self> {
        (!matches!(self, Self::Text("") | Self::Json("null"))).then_some(self)
    }

    /// A string's content, or else the JSON.
    fn text(self) -> Result<Cow<'a, str>, String> {
        match self {
            Self::Json(json) if json.starts_with('"') && json.contains('\\') => {
                serde_json::from_str(json)
                    .map(Cow::Owned)
                    .map_err(|_| "a string has half of a surrogate pair".to_owned())
            }
            Self::Json(json) if json.starts_with('"') => Ok(json[1..json.len() - 1].into()),
            Self::Json(json) => Ok(on_one_line(json).into()),
            Self::Text(text) => Ok(text.into()),
        }
    }
}

fn on_one_line(json: &str) -> String {
    let mut line = Vec::with_capacity(json.len());
    Decoded { format: "json", schema_id: None, body: Body::Json(json) }.write_json(&mut line);
    String::from_utf8(line).expect("only spaces are taken out")
}

/// Names that meant nothing, for the user to hear of.
#[derive(Default)]
pub(super) struct Ignored(BTreeSet<String>);

impl Ignored {
    pub fn notice(&self, what: &str) -> Option<String> {
        let names = Vec::from_iter(self.0.iter().map(|name| format!("`{name:.60}`")));
        (!names.is_empty()).then(|| format!("{what} left out: {}", names.join(", ")))
    }
}

/// Whether `name` is one that an export uses.
pub(super) fn is_known(name: &str) -> bool {
    let of_part = |names: Names| [names.body, names.format, names.schema_id, names.message_type];
    let others = ["headers", "partition", "timestamp", KEY_BYTES, ESCAPED];
    let mut known = of_part(KEY).into_iter().chain(of_part(VALUE)).chain(others).chain(DESCRIPTIVE);
    known.any(|known| known.eq_ignore_ascii_case(name))
}

/// In the order of the file. Names are matched in any case.
pub(super) struct Members<'a>(pub Vec<(Cow<'a, str>, Cell<'a>)>);

impl<'a> Members<'a> {
    pub fn of_json(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn get(&self, name: &str) -> Option<Cell<'a>> {
        let found = self.0.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|&(_, cell)| cell)
    }

    /// The member called `name` as `parse` reads it, unless it is absent or null.
    fn read<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let Some(cell) = self.get(name).and_then(Cell::present) else { return Ok(None) };
        let text = cell.text()?;
        let refusal = || format!("`{name}` is `{text:.60}`, but should be {expected}");
        parse(text.trim()).map(Some).ok_or_else(refusal)
    }

    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.read(name, "base64", |text| BASE64_STANDARD.decode(text).ok())
    }

    pub fn draft(&self, used: Used, ignored: &mut Ignored) -> Result<Draft, String> {
        if self.get(VALUE.body).is_none() {
            return Err(match self.get(SELECTED) {
                Some(_) => "the record was exported with a projection, so it has no `value`",
                None => {
                    "the record has no `value`; null writes a tombstone. To send each line of a \
                     file as a value, choose the input format `lines`"
                }
            }
            .to_owned());
        }
        if let (Some(Cell::Text("")), Some(Cell::Text(""))) =
            (self.get(VALUE.body), self.get(VALUE.format))
        {
            return Err("the row has neither a `value` nor a `value_format`".to_owned());
        }
        for (name, _) in &self.0 {
            if ignored.0.len() < MAX_IGNORED_NAMES && !is_known(name) {
                ignored.0.insert(name.to_string());
            }
        }
        let escaped = matches!(self.get(ESCAPED), Some(Cell::Json("true")));
        let key = match (self.bytes(KEY_BYTES)?, self.get(KEY.body)) {
            (Some(bytes), _) => Payload::bytes(bytes),
            (_, Some(Cell::Text(""))) if self.get(KEY.format).and_then(Cell::present).is_none() => {
                Payload::Null
            }
            _ => self.payload(&KEY, Format::Auto, escaped)?,
        };
        let time = "epoch milliseconds or a time with its offset, such as 2026-03-01T14:02:00Z";
        let timestamp = self.read("timestamp", time, |text| {
            let dated = || Some(text.parse::<jiff::Timestamp>().ok()?.as_millisecond());
            text.parse().ok().or_else(dated)
        });
        let timestamp =
            timestamp.or_else(|fault| if used.timestamp { Err(fault) } else { Ok(None) })?;
        let partition = self.read("partition", "a number from 0 up", |text| {
            text.parse().ok().filter(|&partition| partition >= 0)
        });
        Ok(Draft {
            key,
            value: self.payload(&VALUE, Format::Auto, escaped)?,
            headers: self.headers(escaped)?,
            partition: partition
                .or_else(|fault| if used.partition { Err(fault) } else { Ok(None) })?,
            timestamp: timestamp.filter(|&timestamp| timestamp >= 0),
        })
    }

    /// `usual` is its format if the file names none.
    fn payload(&self, names: &Names, usual: Format, escaped: bool) -> Result<Payload, String> {
        let Some(cell) = self.get(names.body) else { return Ok(Payload::Null) };
        let format = self.read(names.format, "a format's name", |name| match name {
            _ if name.eq_ignore_ascii_case("null") => Some(None),
            _ => name.parse::<Format>().ok().map(Some),
        })?;
        let format = match (format, cell) {
            (Some(None), Cell::Text("")) | (None | Some(None), Cell::Json("null")) => {
                return Ok(Payload::Null);
            }
            (Some(None), _) => {
                return Err(format!("`{}` is null, but `{}` is not", names.format, names.body));
            }
            (None | Some(Some(Format::Auto)), _) => return Ok(Payload::text(cell.text()?, usual)),
            // These have no null of their own.
            (Some(Some(Format::String | Format::Base64)), Cell::Json("null")) => {
                return Ok(Payload::Null);
            }
            (Some(Some(Format::Base64)), _) => {
                return Ok(Payload::bytes(self.bytes(names.body)?.unwrap_or_default()));
            }
            (Some(Some(format)), _) => format,
        };
        let encoding = Encoding {
            schema_id: self.read(names.schema_id, "an id or a GUID", |text| {
                text.parse().map(SchemaId::Id).or_else(|_| text.parse().map(SchemaId::Guid)).ok()
            })?,
            message_type: self.read(names.message_type, "a name", |name| Some(name.to_owned()))?,
            ..format.into()
        };
        Ok(match cell {
            Cell::Json(json) if !escaped && encoding.format != Format::String => {
                Payload::Shown { json: on_one_line(json), encoding }
            }
            _ => Payload::Text { text: cell.text()?.into(), encoding },
        })
    }

    fn headers(&self, escaped: bool) -> Result<Vec<DraftHeader>, String> {
        let (json, escaped) = match self.get("headers").and_then(Cell::present) {
            None => return Ok(Vec::new()),
            Some(Cell::Json(json)) => (json, escaped),
            Some(Cell::Text(json)) => (json.trim(), true),
        };
        let misshapen = |_| {
            r#"`headers` should be JSON such as [{"key":"source","value":"web"}] or {"source":"web"}"#
                .to_owned()
        };
        if json.starts_with('{') {
            let header = |(name, cell): (Cow<'_, str>, Cell<'_>)| {
                let value = Members(vec![(HEADER.body.into(), cell)]);
                let value = value.payload(&HEADER, Format::String, false)?;
                Ok(DraftHeader { name: name.into_owned().into(), value })
            };
            return Self::of_json(json).map_err(misshapen)?.0.into_iter().map(header).collect();
        }
        let headers: Vec<Members<'_>> = serde_json::from_str(json).map_err(misshapen)?;
        headers.iter().map(|header| header.header(escaped)).collect()
    }

    fn header(&self, escaped: bool) -> Result<DraftHeader, String> {
        let name = self.get("key").or_else(|| self.get("name")).and_then(Cell::present);
        let (name, _) =
            name.zip(self.get(HEADER.body)).ok_or("a header needs a `key` and a `value`")?;
        Ok(DraftHeader {
            name: self.bytes(KEY_BYTES)?.unwrap_or(name.text()?.into_owned().into()),
            value: self.payload(&HEADER, Format::String, escaped)?,
        })
    }
}

/// Values stay as they are spelled, so that numbers keep their digits and JSON its bytes.
impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor)
    }
}

struct MembersVisitor;

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::with_capacity(12);
        while let Some((Name(name), json)) = map.next_entry::<_, &RawValue>()? {
            members.push((name, Cell::Json(json.get())));
        }
        Ok(Members(members))
    }
}
