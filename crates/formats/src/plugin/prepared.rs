//! Plug-ins' answers for the batch in hand.

use std::collections::HashMap;

use super::{Plugin, item};
use crate::{Arena, DecodeError, Part, Record, Value, parse_json};

/// Keeps each call well inside its time-out, however large a batch is.
const MAX_ITEMS_IN_A_CALL: usize = 1000;

/// A payload's decoded JSON, or why there is none.
type Answer = Result<String, DecodeError>;

#[derive(Debug, Default)]
pub(crate) struct Prepared(HashMap<Key, Answer>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Key {
    topic: String,
    place: (i32, i64, Part),
    /// So that no answer can ever be given for other bytes than it was made from.
    payload: Vec<u8>,
}

impl Key {
    fn of(record: &Record<'_>, part: Part) -> Self {
        let payload = record.bytes(part).unwrap_or_default().to_vec();
        Self {
            topic: record.topic.to_owned(),
            place: (record.partition, record.offset, part),
            payload,
        }
    }
}

impl Prepared {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Decodes `part` of each record. Any header stands for them all.
    pub fn add(&mut self, plugin: &Plugin, records: &[Record<'_>], part: Part) {
        let payloads = records.iter().flat_map(|record| {
            let parts = match part {
                Part::Header(_) => (0..record.headers.len()).map(Part::Header).collect(),
                _ => vec![part],
            };
            parts
                .into_iter()
                .filter(|part| record.bytes(*part).is_some())
                .map(move |part| (record, part))
        });
        for payloads in Vec::from_iter(payloads).chunks(MAX_ITEMS_IN_A_CALL) {
            let keys = payloads.iter().map(|(record, part)| Key::of(record, *part));
            self.0.extend(keys.zip(decode(plugin, payloads)));
        }
    }

    /// The prepared answer, or else a fresh one.
    pub fn answer<'a>(
        &self,
        plugin: &Plugin,
        record: &Record<'_>,
        part: Part,
        arena: &'a Arena,
    ) -> Result<Value<'a>, DecodeError> {
        let prepared = self.0.get(&Key::of(record, part)).cloned();
        let json = prepared.unwrap_or_else(|| decode(plugin, &[(record, part)]).remove(0))?;
        parse_json(arena.alloc_str(&json), arena)
    }
}

fn decode(plugin: &Plugin, payloads: &[(&Record<'_>, Part)]) -> Vec<Answer> {
    let arena = Arena::new();
    let items = Vec::from_iter(payloads.iter().map(|(record, part)| {
        let bytes = Value::Bytes(record.bytes(*part).unwrap_or_default());
        item(record.topic, *part, record.headers, ("bytes", bytes), &arena)
    }));
    match plugin.call("decode", &items, &arena) {
        Ok(results) => {
            results.iter().map(|result| Ok(plugin.member(*result, "value")?.to_string())).collect()
        }
        Err(error) => vec![Err(error); payloads.len()],
    }
}
