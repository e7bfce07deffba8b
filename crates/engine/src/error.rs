//! Why a query cannot start. What goes wrong later is a [`Problem`](crate::Problem) in its summary.

use crate::near::NearNames;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Kafka(#[from] ksift_kafka::Error),
    #[error(transparent)]
    Filter(#[from] ksift_filter::SyntaxError),
    #[error(transparent)]
    Formats(#[from] ksift_formats::SetupError),
    #[error("cannot work out the key's bytes, which the partitioner needs: {0}")]
    Key(#[from] ksift_formats::EncodeError),
    #[error("no topic given: name one or more, or choose them by regex or by group")]
    NoTopics,
    #[error("topic `{name}` not found{near}")]
    UnknownTopic { name: String, near: NearNames },
    #[error("topic `{name}`: {error}")]
    Topic { name: String, error: ksift_kafka::Error },
    /// The same whether or not the topic exists.
    #[error("not allowed: this takes {action} on the topic `{topic}`")]
    Forbidden { action: ksift_policy::Action, topic: String },
    #[error("a data policy covers the topic `{0}`, so its records cannot be had byte for byte")]
    Masked(String),
    #[error("bad topic regex: {0}")]
    TopicRegex(regex::Error),
    #[error("no topic matches the regex `{0}`")]
    NoTopicMatches(String),
    #[error("group `{name}` not found, or you may not describe it{near}")]
    UnknownGroup { name: String, near: NearNames },
    #[error("group `{0}` has no assignments and no committed offsets, so it names no topic")]
    IdleGroup(String),
    #[error("there is no partition {index}: {topic} has {count}, numbered from 0")]
    UnknownPartition { index: i32, topic: String, count: usize },
    #[error("cannot read `{text}` as {what}: {reason}")]
    BadValue { what: &'static str, text: String, reason: String },
    /// Parts of a query that contradict each other. `field` is the one to change.
    #[error("{reason}")]
    Contradiction { field: &'static str, reason: String },
    #[error("the cursor is damaged, or is not a ksift cursor: copy all of it")]
    DamagedCursor,
    #[error(
        "the cursor belongs to a search with different `{0}`: give the cursor alone, or with the same query"
    )]
    ForeignCursor(String),
}

impl Error {
    pub(crate) fn contradiction(field: &'static str, reason: &str) -> Self {
        Self::Contradiction { field, reason: reason.to_owned() }
    }

    pub(crate) fn bad_value(what: &'static str, text: &str, reason: impl ToString) -> Self {
        Self::BadValue { what, text: text.to_owned(), reason: reason.to_string() }
    }
}
