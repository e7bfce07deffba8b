//! Fetch. No session is ever granted (KIP-227), so every request names all its partitions.

use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::fetch_response::{
    AbortedTransaction, FetchableTopicResponse, PartitionData,
};
use kafka_protocol::messages::{FetchRequest, FetchResponse};

use super::{Answer, Call, Cluster, Fault, Target};

/// Kafka's default for `fetch.max.bytes`.
const BROKER_LIMIT: usize = 55 << 20;

impl Answer for FetchRequest {
    type Response = FetchResponse;

    fn answer(&self, call: &Call) -> FetchResponse {
        let response = FetchResponse::default().with_throttle_time_ms(call.throttle_ms());
        let limit =
            (self.max_bytes.max(0) as usize).min(call.cluster.fetch_cap.unwrap_or(BROKER_LIMIT));
        let committed = self.isolation_level == 1;
        let mut reader = match call.fault {
            Some(Fault::FetchError(error)) => return response.with_error_code(error.code()),
            Some(Fault::Throttle(_)) => return response,
            Some(Fault::Empty) => Reader { call, committed, room: 0, may_exceed: false },
            _ => Reader { call, committed, room: limit, may_exceed: true },
        };
        response.with_responses(self.topics.iter().map(|topic| reader.topic(topic)).collect())
    }

    fn targets(&self, cluster: &Cluster) -> Vec<Target> {
        let topics = self.topics.iter().flat_map(|topic| {
            let name = name(topic, cluster).unwrap_or_default();
            topic
                .partitions
                .iter()
                .map(|asked| Target::new(name, asked.partition, asked.fetch_offset))
        });
        topics.collect()
    }

    fn patience(&self, response: &FetchResponse) -> Duration {
        let partitions = || response.responses.iter().flat_map(|topic| &topic.partitions);
        let bytes: usize = partitions()
            .filter_map(|data| data.records.as_ref())
            .map(|records| records.len())
            .sum();
        if bytes as i64 >= self.min_bytes.into() || partitions().any(|data| data.error_code != 0) {
            return Duration::ZERO;
        }
        Duration::from_millis(self.max_wait_ms.max(0) as u64)
    }
}

/// Up to v12 a topic is asked for by name; later, by id.
fn name<'a>(topic: &'a FetchTopic, cluster: &'a Cluster) -> Result<&'a str, ResponseError> {
    if topic.topic_id.is_nil() {
        return Ok(&topic.topic);
    }
    cluster.topic_name(topic.topic_id).ok_or(ResponseError::UnknownTopicId)
}

/// Shares the response's bytes among its partitions, in the order asked.
struct Reader<'a> {
    call: &'a Call<'a>,
    committed: bool,
    room: usize,
    /// Only the first partition with data may go over the limits.
    may_exceed: bool,
}

impl Reader<'_> {
    fn topic(&mut self, topic: &FetchTopic) -> FetchableTopicResponse {
        let name = name(topic, self.call.cluster);
        let partitions = topic.partitions.iter().map(|asked| {
            let data = name.and_then(|name| self.partition(name, asked)).unwrap_or_else(|error| {
                PartitionData::default().with_error_code(error.code()).with_high_watermark(-1)
            });
            data.with_partition_index(asked.partition)
        });
        FetchableTopicResponse::default()
            .with_topic(topic.topic.clone())
            .with_topic_id(topic.topic_id)
            .with_partitions(partitions.collect())
    }

    fn partition(
        &mut self,
        topic: &str,
        asked: &FetchPartition,
    ) -> Result<PartitionData, ResponseError> {
        let log = self.call.led_log(topic, asked.partition, asked.current_leader_epoch)?;
        if !(log.start..=log.end).contains(&asked.fetch_offset) {
            return Err(ResponseError::OffsetOutOfRange);
        }
        let limit = self.room.min(asked.partition_max_bytes.max(0) as usize);
        let slice = log.read(asked.fetch_offset, self.committed, limit, self.may_exceed);
        self.room = self.room.saturating_sub(slice.bytes.len());
        self.may_exceed &= slice.bytes.is_empty();

        let aborted = log.aborted(slice.offsets).map(|(producer, first)| {
            AbortedTransaction::default().with_producer_id(producer.into()).with_first_offset(first)
        });
        Ok(PartitionData::default()
            .with_high_watermark(log.end)
            .with_last_stable_offset(log.readable_end(true))
            .with_log_start_offset(log.start)
            .with_aborted_transactions(self.committed.then(|| aborted.collect()))
            .with_records(Some(slice.bytes.into())))
    }
}
