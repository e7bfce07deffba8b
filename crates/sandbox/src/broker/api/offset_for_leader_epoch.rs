//! OffsetForLeaderEpoch, by which a client learns whether a log was truncated under it.

use kafka_protocol::messages::offset_for_leader_epoch_response::{
    EpochEndOffset, OffsetForLeaderTopicResult,
};
use kafka_protocol::messages::{OffsetForLeaderEpochRequest, OffsetForLeaderEpochResponse};

use super::call::{Call, code};
use super::{Answer, Cluster, Target};

impl Answer for OffsetForLeaderEpochRequest {
    type Response = OffsetForLeaderEpochResponse;

    fn answer(&self, call: &Call) -> OffsetForLeaderEpochResponse {
        let topics = self.topics.iter().map(|topic| {
            let partitions = topic.partitions.iter().map(|asked| {
                let log = call.led_log(&topic.topic, asked.partition, asked.current_leader_epoch);
                let (epoch, end) =
                    log.ok().and_then(|log| log.epoch_end(asked.leader_epoch)).unwrap_or((-1, -1));
                EpochEndOffset::default()
                    .with_partition(asked.partition)
                    .with_error_code(code(&log))
                    .with_leader_epoch(epoch)
                    .with_end_offset(end)
            });
            OffsetForLeaderTopicResult::default()
                .with_topic(topic.topic.clone())
                .with_partitions(partitions.collect())
        });
        OffsetForLeaderEpochResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_topics(topics.collect())
    }

    fn targets(&self, _cluster: &Cluster) -> Vec<Target> {
        let topics = self.topics.iter().flat_map(|topic| {
            topic
                .partitions
                .iter()
                .map(|asked| Target::new(&topic.topic, asked.partition, asked.leader_epoch.into()))
        });
        topics.collect()
    }
}
