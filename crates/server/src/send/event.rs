//! What a send tells its client.

use std::collections::BTreeMap;

use ksift_engine::write::{self, Fate, SendStop};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::Object;

use crate::document::one_of;
use crate::error::ApiError;
use crate::stream::event::Summary;

/// `done` or `error` is the last.
#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum SendEvent {
    Progress {
        progress: SendProgress,
    },
    /// Kafka's error, while the records are tried again.
    Waiting {
        message: String,
    },
    /// Of the first 200,000 records of an import, or of several given records.
    Outcomes {
        outcomes: Vec<Outcome>,
    },
    Done {
        report: Box<SendReport>,
    },
    #[expect(dead_code, reason = "it describes how any stream fails")]
    Error {
        error: ApiError,
    },
}

#[derive(Serialize, ToSchema)]
pub struct SendProgress {
    /// The records are being checked, and none has been sent.
    checking: bool,
    done: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<u64>,
    elapsed_ms: u64,
}

#[derive(Serialize, ToSchema)]
pub struct Outcome {
    /// The record's line in a file, or else its place among the others, from 1.
    number: u64,
    #[schema(schema_with = fates)]
    fate: Fate,
    partition: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<String>,
}

fn fates() -> Object {
    one_of([Fate::Acknowledged, Fate::Refused, Fate::Unknown, Fate::Unsent])
}

#[derive(Serialize, ToSchema)]
pub struct SendReport {
    #[schema(schema_with = stops)]
    stop: SendStop,
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<u64>,
    acknowledged: u64,
    refused: u64,
    /// Sent with no answer: they may or may not be in the topic.
    unknown: u64,
    elapsed_ms: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<SendFailure>,
    /// The last that was acknowledged.
    #[serde(skip_serializing_if = "Option::is_none")]
    last: Option<Receipt>,
    /// Ranges of the records' numbers, each as its first and last.
    refused_records: Vec<[u64; 2]>,
    unknown_records: Vec<[u64; 2]>,
    unsent_records: Vec<[u64; 2]>,
    notices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replayed>,
}

fn stops() -> Object {
    one_of([SendStop::Done, SendStop::Cancelled, SendStop::Invalid, SendStop::Failed])
}

#[derive(Serialize, ToSchema)]
struct SendFailure {
    message: String,
    /// Of the record at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u64>,
    /// `key`, `value` or `header`.
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    /// The path within that part.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Receipt {
    topic: String,
    partition: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<String>,
    timestamp: i64,
    /// In bytes, or -1 for null.
    key_size: i64,
    value_size: i64,
}

#[derive(Serialize, ToSchema)]
struct Replayed {
    /// How many records go to each topic.
    topics: BTreeMap<String, u64>,
    /// Records whose schema id was changed to that of the other registry.
    translated: u64,
    /// After a dry run: copies just what was counted. After a stop: copies the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
    /// Records that resuming may send a second time.
    may_repeat: u64,
    search: Summary,
}

impl From<write::SendProgress> for SendProgress {
    fn from(
        write::SendProgress { checking, done, total, elapsed_ms }: write::SendProgress,
    ) -> Self {
        Self { checking, done, total, elapsed_ms }
    }
}

impl From<write::Outcome> for Outcome {
    fn from(write::Outcome { number, fate, partition, offset }: write::Outcome) -> Self {
        Self { number, fate, partition, offset: offset.map(|offset| offset.to_string()) }
    }
}

impl SendReport {
    /// `counted` is the cursor for what a replay's dry run counted.
    pub fn new(report: write::Report, counted: Option<String>) -> Self {
        Self {
            stop: report.stop,
            dry_run: report.dry_run,
            total: report.total,
            acknowledged: report.acknowledged,
            refused: report.refused,
            unknown: report.unknown,
            elapsed_ms: report.elapsed_ms,
            failure: report.failure.map(|failure| SendFailure {
                message: failure.message,
                number: failure.number,
                part: failure.part.map(Into::into),
                field: failure.field,
            }),
            last: report.last.map(|last| Receipt {
                topic: last.topic.to_string(),
                partition: last.partition,
                offset: last.offset.map(|offset| offset.to_string()),
                timestamp: last.timestamp,
                key_size: last.key_size.into(),
                value_size: last.value_size.into(),
            }),
            refused_records: report.refused_records,
            unknown_records: report.unknown_records,
            unsent_records: report.unsent_records,
            notices: report.notices,
            replay: report.replay.map(|replay| Replayed {
                topics: replay.topics,
                translated: replay.translated,
                cursor: counted.or(replay.cursor),
                may_repeat: replay.may_repeat,
                search: Summary::new(replay.search, Vec::new()),
            }),
        }
    }
}
