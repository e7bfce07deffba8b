//! ListOffsets.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::list_offsets_request::ListOffsetsPartition;
use kafka_protocol::messages::list_offsets_response::{
    ListOffsetsPartitionResponse, ListOffsetsTopicResponse,
};
use kafka_protocol::messages::{ListOffsetsRequest, ListOffsetsResponse};

use super::call::{Call, code};
use super::{Answer, Cluster, Target};

const LATEST: i64 = -1;
const EARLIEST: i64 = -2;

impl Answer for ListOffsetsRequest {
    type Response = ListOffsetsResponse;

    fn answer(&self, call: &Call) -> ListOffsetsResponse {
        let committed = self.isolation_level == 1;
        let topics = self.topics.iter().map(|topic| {
            let partitions =
                topic.partitions.iter().map(|asked| look_up(call, &topic.name, asked, committed));
            ListOffsetsTopicResponse::default()
                .with_name(topic.name.clone())
                .with_partitions(partitions.collect())
        });
        ListOffsetsResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_topics(topics.collect())
    }

    fn targets(&self, _cluster: &Cluster) -> Vec<Target> {
        let topics = self.topics.iter().flat_map(|topic| {
            topic
                .partitions
                .iter()
                .map(|asked| Target::new(&topic.name, asked.partition_index, asked.timestamp))
        });
        topics.collect()
    }
}

fn look_up(
    call: &Call,
    topic: &str,
    asked: &ListOffsetsPartition,
    committed: bool,
) -> ListOffsetsPartitionResponse {
    let log = call.led_log(topic, asked.partition_index, asked.current_leader_epoch);
    let found = log.and_then(|log| match asked.timestamp {
        EARLIEST => Ok(Some(log.earliest())),
        LATEST => Ok(Some(log.latest(committed))),
        time @ 0.. => Ok(log.at_time(time, committed)),
        _ => Err(ResponseError::UnsupportedVersion),
    });
    let response = ListOffsetsPartitionResponse::default()
        .with_partition_index(asked.partition_index)
        .with_error_code(code(&found));
    // The defaults are -1, which is how Kafka says that no record is late enough.
    let Ok(Some(position)) = found else { return response };
    response
        .with_offset(position.offset)
        .with_timestamp(position.timestamp)
        .with_leader_epoch(if call.version >= 4 { position.epoch } else { -1 })
}
