//! What a stream tells its client.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::error::ApiError;
use crate::row::Row;

/// `done` or `error` is the last. A client should pass over types that it does not know.
#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum SearchEvent {
    /// It waits for a worker of a team's server, which any stream on the WebSocket may have to.
    Queued {
        /// From 1, when it arrived.
        position: usize,
    },
    Started {
        topics: Vec<String>,
        /// The labels of each row's `cells`.
        columns: Vec<String>,
        /// The window's first millisecond.
        #[serde(skip_serializing_if = "Option::is_none")]
        from_ms: Option<i64>,
        /// The millisecond after the window.
        #[serde(skip_serializing_if = "Option::is_none")]
        to_ms: Option<i64>,
    },
    /// Matches, in their final order.
    #[expect(dead_code, reason = "it describes what `rows_json` joins from finished rows")]
    Rows {
        #[schema(value_type = Vec<Row>)]
        rows: Vec<Row<'static>>,
        /// How many matches just before these a tail left out.
        skipped: Option<u64>,
    },
    Progress {
        progress: Progress,
    },
    /// The window's likely range is done. Rows from now on are late records.
    Sweeping,
    /// A tail has passed its history, and waits for new records.
    Live,
    /// A tail could not read something, and goes on.
    Problem {
        problem: Problem,
    },
    /// Advice for the user of a tail. A search gives it among its summary's hints.
    Notice {
        message: String,
    },
    Done {
        summary: Box<Summary>,
    },
    Error {
        error: ApiError,
    },
}

impl SearchEvent {
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("an event is plain data")
    }

    pub fn rows_json<'a>(rows: impl IntoIterator<Item = &'a [u8]>, skipped: u64) -> String {
        let rows = Vec::from_iter(rows).join(&b',');
        let rows = String::from_utf8(rows).expect("rows are JSON");
        let skipped = if skipped > 0 { format!(r#""skipped":{skipped},"#) } else { String::new() };
        [r#"{"type":"rows","#, &skipped, r#""rows":["#, &rows, "]}"].concat()
    }
}

/// Counts of records.
#[derive(Serialize, ToSchema)]
struct Tally {
    scanned: u64,
    matched: u64,
    /// Among those that were decoded.
    undecodable: u64,
    /// Those that may or may not match.
    unanswered: u64,
}

/// The counts are of this run alone, so those of successive pages add up.
#[derive(Serialize, ToSchema)]
pub struct Progress {
    #[serde(flatten)]
    tally: Tally,
    /// Offsets in the range.
    total: u64,
    covered: u64,
    remaining: u64,
    /// Received from the brokers.
    bytes: u64,
    elapsed_ms: u64,
    /// The time that every unfinished partition has been read up to, in epoch milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    reached_ms: Option<i64>,
    /// About once a second, and always in a summary.
    #[serde(skip_serializing_if = "Option::is_none")]
    partitions: Option<Vec<Coverage>>,
}

#[derive(Serialize, ToSchema)]
struct Coverage {
    #[schema(value_type = String)]
    topic: Arc<str>,
    partition: i32,
    /// The first offset of the range.
    start: String,
    /// The offset after the range.
    end: String,
    #[serde(flatten)]
    tally: Tally,
    covered: u64,
    remaining: u64,
    percent: f64,
}

/// Something that could not be read.
#[derive(Serialize, ToSchema)]
pub struct Problem {
    topic: String,
    partition: i32,
    /// The place and the reason.
    message: String,
    /// The topic was deleted. A tail goes on, and follows a new topic of that name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The range is used up.
    End,
    Limit,
    ScanLimit,
    /// The page's rows became too large to send more.
    SizeLimit,
    Timeout,
    Cancelled,
    /// Some partitions could not be read to their end.
    Failed,
}

#[derive(Serialize, ToSchema)]
pub struct Summary {
    pub stop: Stop,
    /// A match may be missing from the part of the range that was searched.
    incomplete: bool,
    progress: Progress,
    problems: Vec<Problem>,
    /// Offsets of the range that lay behind an open transaction.
    pending_offsets: u64,
    /// Matches among those, unless the search stopped before counting them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pending_matches: Option<u64>,
    /// Offsets past the window's end that `late` left unsearched.
    unswept_offsets: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    unanswered_reason: Option<String>,
    /// What may explain a surprising result.
    hints: Vec<String>,
    /// Continues this search.
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
    /// After reading backwards: reads the records produced since, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    newer_cursor: Option<String>,
}

impl From<ksift_engine::Tally> for Tally {
    fn from(tally: ksift_engine::Tally) -> Self {
        let ksift_engine::Tally { scanned, matched, undecodable, unanswered } = tally;
        Self { scanned, matched, undecodable, unanswered }
    }
}

impl Progress {
    pub fn new(progress: ksift_engine::Progress, with_partitions: bool) -> Self {
        let coverage = |at: ksift_engine::Coverage| Coverage {
            topic: at.topic,
            partition: at.partition,
            start: at.start.to_string(),
            end: at.end.to_string(),
            tally: at.tally.into(),
            covered: at.covered,
            remaining: at.remaining,
            percent: at.percent,
        };
        Self {
            tally: progress.tally.into(),
            total: progress.total,
            covered: progress.covered,
            remaining: progress.remaining,
            bytes: progress.bytes,
            elapsed_ms: progress.elapsed.as_millis() as u64,
            reached_ms: progress.reached,
            partitions: with_partitions
                .then(|| progress.partitions.into_iter().map(coverage).collect()),
        }
    }
}

impl From<&ksift_engine::Problem> for Problem {
    fn from(problem: &ksift_engine::Problem) -> Self {
        let (topic, message) = (problem.topic.to_string(), problem.to_string());
        Self { topic, partition: problem.partition, message, deleted: problem.is_deletion() }
    }
}

impl Summary {
    pub fn new(summary: ksift_engine::Summary, hints: Vec<String>) -> Self {
        Self {
            stop: match summary.stop {
                ksift_engine::Stop::End => Stop::End,
                ksift_engine::Stop::Limit => Stop::Limit,
                ksift_engine::Stop::ScanLimit => Stop::ScanLimit,
                ksift_engine::Stop::Timeout => Stop::Timeout,
                ksift_engine::Stop::Cancelled => Stop::Cancelled,
                ksift_engine::Stop::Failed => Stop::Failed,
            },
            incomplete: summary.has_holes(),
            progress: Progress::new(summary.progress, true),
            problems: summary.problems.iter().map(Problem::from).collect(),
            pending_offsets: summary.pending_offsets,
            pending_matches: summary.pending_matches,
            unswept_offsets: summary.unswept_offsets,
            unanswered_reason: summary.unanswered_reason,
            hints: [summary.notices, hints].concat(),
            cursor: summary.cursor,
            newer_cursor: summary.newer_cursor,
        }
    }
}
