//! Produce, with the checks of size, keys and sequence numbers that a real broker makes.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::produce_request::PartitionProduceData;
use kafka_protocol::messages::produce_response::{PartitionProduceResponse, TopicProduceResponse};
use kafka_protocol::messages::{ProduceRequest, ProduceResponse};
use ksift_kafka::batch::{Batch, Batches, Damage, Unpacker};

use super::Answer;
use super::call::{Call, code};
use crate::broker::cluster::{Cluster, TopicState};
use crate::broker::log::Origin;
use crate::broker::record::now;
use crate::{Record, Target};

const DEFAULT_MAX_BATCH_BYTES: usize = 1_048_588;
const BATCHES_REMEMBERED: usize = 5;

impl Answer for ProduceRequest {
    type Response = ProduceResponse;

    fn answer(&self, call: &Call) -> ProduceResponse {
        let topics = self.topic_data.iter().map(|topic| {
            let partitions = topic.partition_data.iter().map(|data| {
                PartitionProduceResponse::default()
                    .with_index(data.index)
                    .with_base_offset(-1)
                    .with_error_code(code(&call.led_log(&topic.name, data.index, -1)))
            });
            TopicProduceResponse::default()
                .with_name(topic.name.clone())
                .with_partition_responses(partitions.collect())
        });
        ProduceResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_responses(topics.collect())
    }

    fn commit(&self, response: &mut ProduceResponse, cluster: &mut Cluster) {
        for (topic, answers) in self.topic_data.iter().zip(&mut response.responses) {
            let partitions = topic.partition_data.iter().zip(&mut answers.partition_responses);
            for (data, answer) in partitions.filter(|(_, answer)| answer.error_code == 0) {
                let topic = cluster.topic_mut(&topic.name);
                let append_time = topic.stamps_batches().then(now);
                let appended = append(topic, data, append_time);
                answer.error_code = code(&appended);
                answer.base_offset = appended.unwrap_or(-1);
                answer.log_append_time_ms = append_time.unwrap_or(-1);
            }
        }
    }

    fn is_awaited(&self) -> bool {
        self.acks != 0
    }

    fn targets(&self, _cluster: &Cluster) -> Vec<Target> {
        let targets = self.topic_data.iter().flat_map(|topic| {
            topic.partition_data.iter().map(|data| {
                let sequence = batch_in(data).and_then(|batch| batch.sequence());
                Target::new(&topic.name, data.index, sequence.map_or(-1, |(_, first)| first.into()))
            })
        });
        targets.collect()
    }
}

fn batch_in(data: &PartitionProduceData) -> Option<Batch<'_>> {
    let bytes = data.records.as_ref()?;
    Batches::new(bytes).next()?.ok().filter(|batch| batch.size() == bytes.len())
}

/// Gives the batch's first offset, which for a repeat is the one that it got before.
fn append(
    topic: &mut TopicState,
    data: &PartitionProduceData,
    append_time: Option<i64>,
) -> Result<i64, ResponseError> {
    let batch = batch_in(data).ok_or(ResponseError::InvalidRecord)?;
    let limit = topic.configs.get("max.message.bytes").and_then(|limit| limit.parse().ok());
    if batch.size() > limit.unwrap_or(DEFAULT_MAX_BATCH_BYTES) {
        return Err(ResponseError::MessageTooLarge);
    }
    let (codec, records) =
        batch.codec().ok().zip(records_of(batch).ok()).ok_or(ResponseError::CorruptMessage)?;
    let needs_keys = topic.configs["cleanup.policy"].contains("compact");
    if needs_keys && records.iter().any(|record| record.key.is_none()) {
        return Err(ResponseError::InvalidRecord);
    }
    let log = &mut topic.logs[data.index as usize];
    if let Some((producer, first)) = batch.sequence() {
        let numbers = first.into()..i64::from(first) + records.len() as i64;
        let earlier = log.sequences.entry(producer).or_default();
        if let Some((_, offset)) = earlier.iter().find(|(earlier, _)| *earlier == numbers) {
            return Ok(*offset);
        }
        if earlier.last().is_some_and(|(last, _)| last.end != numbers.start) {
            return Err(ResponseError::OutOfOrderSequenceNumber);
        }
        earlier.push((numbers, log.end));
        earlier.drain(..earlier.len().saturating_sub(BATCHES_REMEMBERED));
    }
    Ok(log.append(records, Origin { codec, producer: None, append_time }))
}

fn records_of(batch: Batch<'_>) -> Result<Vec<Record>, Damage> {
    batch.verify()?;
    let mut unpacker = Unpacker::default();
    let records = unpacker.records(batch)?.map(|record| {
        let record = record?;
        let headers = record.headers().map(|header| {
            header.map(|(name, value)| (String::from_utf8_lossy(name).into(), value.map(Vec::from)))
        });
        Ok(Record {
            timestamp: record.timestamp,
            key: record.key.map(Vec::from),
            value: record.value.map(Vec::from),
            headers: headers.collect::<Result<_, _>>()?,
        })
    });
    records.collect()
}
