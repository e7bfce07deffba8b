//! Raw fetches: a partition's batches as the broker stores them.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::Bytes;
use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::fetch_response::PartitionData;
use kafka_protocol::messages::{FetchRequest, FetchResponse};
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use crate::batch::Aborts;
use crate::connection::Call;
use crate::{BrokerId, Client, Error, Partition};

/// From this version on, topics go by id.
const BY_ID: i16 = 13;
/// How many times longer than a failing broker a throttling one is waited for.
const PATIENCE_WITH_QUOTAS: u32 = 10;

impl Call for FetchRequest {
    const SPOKEN: RangeInclusive<i16> = 4..=17;

    /// A cluster that is half upgraded offers fetching by id, but has given its topics none.
    fn newest_version(&self) -> i16 {
        if self.topics.iter().any(|topic| topic.topic_id.is_nil()) { BY_ID - 1 } else { i16::MAX }
    }
}

/// How far a fetch reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Isolation {
    /// To the end of the log, with no word on which transactions were aborted.
    Uncommitted = 0,
    /// To the oldest open transaction. Aborted records are sent too, but named.
    Committed = 1,
}

/// What to fetch from one partition.
#[derive(Debug, Clone)]
pub struct Ask {
    pub partition: Partition,
    pub offset: i64,
    pub max_bytes: usize,
}

/// One partition's part of a fetch response.
#[derive(Debug, Clone)]
pub struct Fetched {
    /// Starts with the batch that holds the offset asked for, or with the next one. It may be
    /// empty although the log has more: that proves nothing.
    pub batches: Bytes,
    /// The offset after the last replicated record.
    pub end: i64,
    /// The first offset of the oldest open transaction, or else the end.
    pub stable: i64,
    /// A broker in the client's rack to ask in place of this one (KIP-392).
    pub nearby_replica: Option<BrokerId>,
    /// The first offset and the producer of each aborted transaction among the batches.
    pub aborted: Vec<(i64, i64)>,
}

impl Fetched {
    /// Knows of no aborted transaction unless the fetch was [`Isolation::Committed`].
    pub fn aborts(&self) -> Aborts {
        Aborts::new(self.aborted.iter().copied())
    }
}

impl Client {
    /// Fetches `asks`, each for another partition, from one broker. The outcomes are in the same order.
    ///
    /// Only the first partition with data gets a batch that is larger than it asked for, so put
    /// the most pressing first. If no partition has data, the broker waits up to `max_wait`.
    pub async fn fetch(
        &self,
        broker: BrokerId,
        asks: &[Ask],
        isolation: Isolation,
        max_bytes: usize,
        max_wait: Duration,
    ) -> Result<Vec<Result<Fetched, Error>>, Error> {
        if let Some(store) = self.store() {
            return Ok(store.fetch_all(asks, isolation, max_bytes));
        }
        // A throttled broker answers at once and counts on the client to pause (KIP-219).
        let pause = self.state().throttled.get(&broker).copied();
        if let Some(until) = pause.filter(|&until| until > Instant::now()) {
            sleep_until(until).await;
        }
        let request = FetchRequest::default()
            .with_max_wait_ms(max_wait.as_millis() as i32)
            .with_min_bytes(1)
            .with_max_bytes(byte_limit(max_bytes))
            .with_isolation_level(isolation as i8)
            .with_rack_id(self.settings().rack.clone().unwrap_or_default().into());
        let response = self.call(broker, |_| request.clone().with_topics(topics(asks))).await?;
        self.note_throttle(broker, &response)?;
        Error::check(response.error_code)?;

        // A response names a topic either way, and leaves the other field empty.
        let mut answers = HashMap::new();
        for topic in &response.responses {
            for answer in &topic.partitions {
                answers
                    .insert((topic.topic.as_str(), topic.topic_id, answer.partition_index), answer);
            }
        }
        let outcome = |Ask { partition, .. }: &Ask| {
            let by_id = answers.get(&("", partition.topic_id, partition.index));
            let answer =
                by_id.or_else(|| answers.get(&(&*partition.topic, Uuid::nil(), partition.index)));
            // A throttled response lists no partitions.
            answer.map_or(Err(Error::Unanswered), |answer| read_partition(answer))
        };
        Ok(asks.iter().map(outcome).collect())
    }

    /// A broker over its quota withholds a whole response, so a batch that is larger than the quota
    /// allows at once never comes.
    fn note_throttle(&self, broker: BrokerId, response: &FetchResponse) -> Result<(), Error> {
        let mut state = self.state();
        if !response.responses.is_empty() {
            state.starved.remove(&broker);
        }
        let Ok(millis @ 1..) = u64::try_from(response.throttle_time_ms) else { return Ok(()) };
        let now = Instant::now();
        let until = now + Duration::from_millis(millis);
        let since = *state.starved.entry(broker).or_insert(now);
        let limit = self.settings().read_patience.saturating_mul(PATIENCE_WITH_QUOTAS);
        if until - since > limit {
            state.starved.remove(&broker);
            return Err(Error::Starved { limit });
        }
        state.throttled.insert(broker, until);
        Ok(())
    }

    /// Whether `broker` has lately asked for a pause, which explains an empty answer.
    pub fn is_throttled(&self, broker: BrokerId) -> bool {
        self.state()
            .throttled
            .get(&broker)
            .is_some_and(|until| until.elapsed() < Duration::from_secs(1))
    }
}

fn topics(asks: &[Ask]) -> Vec<FetchTopic> {
    let wanted = |ask: &Ask| {
        FetchPartition::default()
            .with_partition(ask.partition.index)
            .with_current_leader_epoch(ask.partition.leader_epoch)
            .with_fetch_offset(ask.offset)
            .with_partition_max_bytes(byte_limit(ask.max_bytes))
    };
    let topic = |run: &[Ask]| {
        FetchTopic::default()
            .with_topic(run[0].partition.topic_name())
            .with_topic_id(run[0].partition.topic_id)
            .with_partitions(run.iter().map(wanted).collect())
    };
    // A tail may ask for a deleted topic and its successor of the same name together.
    let is_same_topic = |Ask { partition: a, .. }: &Ask, Ask { partition: b, .. }: &Ask| {
        a.topic == b.topic && a.topic_id == b.topic_id
    };
    asks.chunk_by(is_same_topic).map(topic).collect()
}

fn byte_limit(bytes: usize) -> i32 {
    bytes.try_into().unwrap_or(i32::MAX)
}

fn read_partition(answer: &PartitionData) -> Result<Fetched, Error> {
    Error::check(answer.error_code)?;
    let aborted = answer.aborted_transactions.iter().flatten();
    Ok(Fetched {
        batches: answer.records.clone().unwrap_or_default(),
        end: answer.high_watermark,
        stable: if answer.last_stable_offset < 0 {
            answer.high_watermark
        } else {
            answer.last_stable_offset
        },
        nearby_replica: Some(answer.preferred_read_replica.0).filter(|&replica| replica >= 0),
        aborted: aborted
            .map(|transaction| (transaction.first_offset, transaction.producer_id.0))
            .collect(),
    })
}
