//! Making of a record the record that may be shown.
//!
//! A covered part is decoded, masked and written out anew. None of its bytes are passed on, since
//! they may hold what decoding leaves out, such as a repeated name's first value.

use ksift_formats::{
    Arena, Decoder, Fields, Header, Masked, MaskedAs, Part, Record, Value, names_schema,
};
use ring::hmac;

use super::Rule;
use super::redaction::{FULL, Redaction};

/// Where a Protobuf `Any` of unknown type keeps its bytes, which may hold any field.
const ANY_BYTES: &str = "value";

/// All the policies on one topic.
#[derive(Debug)]
pub struct Cover {
    /// Of keys, values and headers.
    masks: [Option<Mask>; 3],
    key: hmac::Key,
}

#[derive(Debug, Default)]
struct Mask {
    whole: Option<Redaction>,
    fields: Vec<(String, Redaction)>,
}

impl Mask {
    /// Case and an EDN keyword's namespace make no difference.
    fn of_field(&self, name: &str) -> Option<Redaction> {
        let names = [name, name.rsplit('/').next().unwrap_or(name)];
        let is_meant = |field: &str| names.iter().any(|name| name.eq_ignore_ascii_case(field));
        let meant = self.fields.iter().filter(|(field, _)| is_meant(field));
        meant.map(|&(_, redaction)| redaction).reduce(Redaction::and)
    }
}

fn place(part: Part) -> usize {
    match part {
        Part::Key => 0,
        Part::Value => 1,
        Part::Header(_) => 2,
    }
}

impl Cover {
    pub(super) fn new<'r>(rules: impl Iterator<Item = &'r Rule>, key: hmac::Key) -> Self {
        let mut masks: [Option<Mask>; 3] = Default::default();
        for Rule { part, redaction, applied, .. } in rules {
            let mask = masks[place(*part)].get_or_insert_default();
            if applied.fields.is_empty() {
                mask.whole = Some(mask.whole.map_or(*redaction, |other| other.and(*redaction)));
            }
            mask.fields.extend(applied.fields.iter().map(|name| (name.clone(), *redaction)));
        }
        Self { masks, key }
    }

    pub fn covers(&self, part: Part) -> bool {
        self.masks[place(part)].is_some()
    }

    /// Whether masking a `part` that has fields may change more than some of them.
    pub fn covers_whole(&self, part: Part) -> bool {
        self.masks[place(part)].as_ref().is_some_and(|mask| mask.whole.is_some())
    }

    /// Whether masking `part` may replace a member called `name`.
    pub fn may_replace(&self, part: Part, name: &str) -> bool {
        let mask = self.masks[place(part)].as_ref();
        mask.is_some_and(|mask| name == ANY_BYTES || mask.of_field(name).is_some())
    }

    /// `decoder` must read the covered parts in formats that the user did not choose.
    pub fn mask<'a>(
        &self,
        record: &Record<'a>,
        decoder: &mut Decoder,
        arena: &'a Arena,
    ) -> Record<'a> {
        let mut masked = Vec::new();
        let mut shown = |part| match self.stand_in(record, part, decoder, arena) {
            Some((text, form)) => {
                masked.push(Masked { part, form });
                Some(arena.alloc_str(&text).as_bytes())
            }
            None => record.bytes(part),
        };
        let (key, value) = (shown(Part::Key), shown(Part::Value));
        let headers = record.headers.iter().enumerate();
        let headers = arena.alloc_slice_fill_iter(
            headers.map(|(index, header)| Header { value: shown(Part::Header(index)), ..*header }),
        );
        Record { key, value, headers, masked: arena.alloc_slice_copy(&masked), ..*record }
    }

    /// `None` if the part stays as it is.
    fn stand_in<'a>(
        &self,
        record: &Record<'a>,
        part: Part,
        decoder: &mut Decoder,
        arena: &'a Arena,
    ) -> Option<(String, MaskedAs)> {
        let mask = self.masks[place(part)].as_ref().filter(|_| record.bytes(part).is_some())?;
        let mut whole = mask.whole;
        if let Part::Header(index) = part {
            let name = Some(record.headers[index].name).filter(|name| !names_schema(name))?;
            let named = mask.of_field(&String::from_utf8_lossy(name));
            whole = whole.into_iter().chain(named).reduce(Redaction::and);
        }
        let withheld = |lacks_schema| (String::new(), MaskedAs::Withheld { lacks_schema });
        Some(match (decoder.select(record, part, &Fields::ALL, arena), whole) {
            (Err(error), _) => withheld(error.is_schema_unavailable()),
            (Ok(value), Some(redaction)) => (self.redact(value, redaction), MaskedAs::Text),
            (Ok(value @ (Value::Object(_) | Value::Array(_) | Value::Null)), None) => {
                let json = self.mask_fields(value, mask, arena).to_string();
                let named =
                    record.seeming_schema(part).and_then(|_| decoder.schema_id(record, part));
                (json, MaskedAs::Json { schema_id: named })
            }
            (Ok(Value::Bytes(_)), None) => withheld(decoder.doubt(record, part).is_some()),
            // A header is a field itself, and one that no policy names.
            (Ok(_), None) if matches!(part, Part::Header(_)) => return None,
            (Ok(_), None) => withheld(false),
        })
    }

    fn mask_fields<'a>(&self, value: Value<'a>, mask: &Mask, arena: &'a Arena) -> Value<'a> {
        let masked = |&(name, member): &(&'a str, Value<'a>)| {
            let opaque = (name == ANY_BYTES && is_opaque_any(value)).then_some(Redaction::Full);
            let shown = match (opaque.or_else(|| mask.of_field(name)), member) {
                (None, _) | (_, Value::Null) => self.mask_fields(member, mask, arena),
                (Some(redaction), _) => {
                    Value::Text(arena.alloc_str(&self.redact(member, redaction)))
                }
            };
            (name, shown)
        };
        match value {
            Value::Object(members) => {
                Value::Object(arena.alloc_slice_fill_iter(members.iter().map(masked)))
            }
            Value::Array(items) => {
                let items = items.iter().map(|&item| self.mask_fields(item, mask, arena));
                Value::Array(arena.alloc_slice_fill_iter(items))
            }
            _ => value,
        }
    }

    fn redact(&self, value: Value<'_>, redaction: Redaction) -> String {
        match value {
            Value::Text(text) => redaction.apply(text, &self.key),
            Value::Number(_) | Value::Bool(_) => redaction.apply(&value.to_string(), &self.key),
            _ => FULL.to_owned(),
        }
    }
}

fn is_opaque_any(value: Value<'_>) -> bool {
    matches!(value, Value::Object([("@type", Value::Text(url)), (ANY_BYTES, Value::Text(_))])
        if !url.contains("/google.protobuf."))
}
