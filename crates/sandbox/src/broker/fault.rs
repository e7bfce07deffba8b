//! What the hook sees of a request, and what it can make go wrong.

use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::ApiKey;

/// A request that a broker received.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The id of the broker that received it.
    pub broker: i32,
    pub api: ApiKey,
    pub version: i16,
    /// The partitions that the request names, in the order asked.
    pub partitions: Vec<Target>,
}

/// One partition of a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// Empty if the request gave a topic id that is not known.
    pub topic: String,
    pub partition: i32,
    /// The offset to fetch from, the timestamp to look up, the epoch whose end is asked, or the
    /// first sequence number of the batch produced.
    pub position: i64,
}

impl Target {
    pub fn new(topic: &str, partition: i32, position: i64) -> Self {
        Self { topic: topic.into(), partition, position }
    }
}

/// What goes wrong with one request.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Every partition, topic or group in the answer has this error.
    Error(ResponseError),
    /// Every mention of this topic has this error; the rest of the answer is sound.
    TopicError(String, ResponseError),
    /// This topic's partition has this error; the rest of the answer is sound.
    PartitionError(String, i32, ResponseError),
    /// A fetch (v7 and up) fails as a whole: the response has this error and no partitions.
    FetchError(ResponseError),
    /// The answer comes late, and so do those behind it on the connection.
    Delay(Duration),
    /// As a broker over its quota: answers at once with this throttle time (a fetch with no
    /// partitions), then ignores the connection for that long.
    Throttle(Duration),
    /// A fetch is answered at once, with its partitions but no records.
    Empty,
    /// The connection is closed with no answer. What was produced stays in the log.
    Cut,
    /// The connection is closed halfway through the answer.
    CutMidResponse,
    /// The answer's frame claims this length. The connection stays open.
    FrameLength(i32),
}
