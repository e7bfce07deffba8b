//! A record as any client sees it.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// 2026-01-01T00:00:00Z.
pub const T0: i64 = 1_767_225_600_000;
pub const MINUTE: i64 = 60_000;

/// Bytes that travel as base64, and that a failed assertion shows as text.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Bytes(pub Vec<u8>);

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        Self(BASE64_STANDARD.decode(text).unwrap())
    }
}

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let start = &self.0[..self.0.len().min(60)];
        write!(f, "\"{}\" ({} bytes)", start.escape_ascii(), self.0.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    /// To a producer, 0 means now. From a consumer, -1 means none.
    pub timestamp: i64,
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    pub headers: Vec<(String, Option<Bytes>)>,
}

impl Record {
    pub fn new(topic: &str, value: impl AsRef<[u8]>) -> Self {
        Self { value: Some(Bytes(value.as_ref().to_vec())), ..Self::tombstone(topic) }
    }

    pub fn tombstone(topic: &str) -> Self {
        Self { topic: topic.to_owned(), ..Self::default() }
    }

    pub fn key(self, key: impl AsRef<[u8]>) -> Self {
        Self { key: Some(Bytes(key.as_ref().to_vec())), ..self }
    }

    pub fn on(self, partition: i32) -> Self {
        Self { partition, ..self }
    }

    pub fn at(self, timestamp: i64) -> Self {
        Self { timestamp, ..self }
    }

    pub fn header(mut self, name: &str, value: Option<&[u8]>) -> Self {
        self.headers.push((name.to_owned(), value.map(|bytes| Bytes(bytes.to_vec()))));
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.value.as_ref().unwrap().0).unwrap()
    }

    /// Recovers the original bytes from a line of ksift's `jsonl`.
    pub fn from_jsonl(line: &str) -> Self {
        let shown: Shown =
            serde_json::from_str(line).unwrap_or_else(|e| panic!("{e}: {line:.500}"));
        let header = |header: ShownHeader| {
            let usual = if header.value.get() == "null" { "null" } else { "string" };
            (header.key, original(header.value, header.format.unwrap_or(usual)))
        };
        Self {
            topic: shown.topic,
            partition: shown.partition,
            offset: shown.offset,
            timestamp: shown.timestamp.unwrap_or(-1),
            key: original(shown.key, shown.key_format),
            value: original(shown.value, shown.value_format),
            headers: shown.headers.into_iter().map(header).collect(),
        }
    }
}

#[derive(Deserialize)]
struct Shown<'a> {
    topic: String,
    partition: i32,
    offset: i64,
    timestamp: Option<i64>,
    key: &'a RawValue,
    key_format: &'a str,
    value: &'a RawValue,
    value_format: &'a str,
    headers: Vec<ShownHeader<'a>>,
}

#[derive(Deserialize)]
struct ShownHeader<'a> {
    key: String,
    value: &'a RawValue,
    format: Option<&'a str>,
}

fn original(shown: &RawValue, format: &str) -> Option<Bytes> {
    let text = || serde_json::from_str::<String>(shown.get()).unwrap();
    match format {
        "null" => {
            assert_eq!(shown.get(), "null");
            None
        }
        "string" => Some(Bytes(text().into_bytes())),
        "base64" => Some(Bytes::from(text())),
        "json" => Some(Bytes(shown.get().into())),
        other => panic!("unexpected format {other}"),
    }
}

pub fn offsets(records: &[Record]) -> Vec<i64> {
    records.iter().map(|record| record.offset).collect()
}

pub fn values(records: &[Record]) -> Vec<&str> {
    records.iter().map(Record::text).collect()
}

/// The merged order, for records whose timestamps never fall within a partition.
pub fn by_time(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by_key(|r| (r.timestamp, r.topic.clone(), r.partition, r.offset));
    records
}

pub fn reversed(records: &[Record]) -> Vec<Record> {
    records.iter().rev().cloned().collect()
}
