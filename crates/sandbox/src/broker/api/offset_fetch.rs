//! OffsetFetch, in the versions that ask about one group.

use kafka_protocol::messages::offset_fetch_response::{
    OffsetFetchResponsePartition, OffsetFetchResponseTopic,
};
use kafka_protocol::messages::{OffsetFetchRequest, OffsetFetchResponse};

use super::call::{Call, code};
use super::{Answer, text};

impl Answer for OffsetFetchRequest {
    type Response = OffsetFetchResponse;

    fn answer(&self, call: &Call) -> OffsetFetchResponse {
        let group = call.group(&self.group_id);
        let stored = group.ok().flatten().map(|group| &group.offsets);
        let topic = |name: &str, partitions: Vec<i32>| {
            let partitions = partitions.into_iter().map(|index| {
                let offset = stored.and_then(|topics| topics.get(name)?.get(&index).copied());
                OffsetFetchResponsePartition::default()
                    .with_partition_index(index)
                    .with_committed_offset(offset.unwrap_or(-1))
            });
            OffsetFetchResponseTopic::default()
                .with_name(text(name))
                .with_partitions(partitions.collect())
        };
        let topics = match &self.topics {
            _ if group.is_err() => Vec::new(),
            Some(asked) => asked
                .iter()
                .map(|asked| topic(&asked.name, asked.partition_indexes.clone()))
                .collect(),
            None => stored
                .into_iter()
                .flatten()
                .map(|(name, offsets)| topic(name, offsets.keys().copied().collect()))
                .collect(),
        };
        OffsetFetchResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_error_code(code(&group))
            .with_topics(topics)
    }
}
