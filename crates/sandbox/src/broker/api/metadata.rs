//! Metadata. It never creates a topic.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::metadata_response::{
    MetadataResponseBroker, MetadataResponsePartition, MetadataResponseTopic,
};
use kafka_protocol::messages::{BrokerId, MetadataRequest, MetadataResponse};

use super::call::{Call, code};
use super::{Answer, text};
use crate::broker::log::Log;

impl Answer for MetadataRequest {
    type Response = MetadataResponse;

    fn answer(&self, call: &Call) -> MetadataResponse {
        let brokers = (0..).zip(&call.cluster.brokers).map(|(id, address)| {
            MetadataResponseBroker::default()
                .with_node_id(BrokerId(id))
                .with_host(text(&address.ip().to_string()))
                .with_port(address.port().into())
        });
        let topics = match &self.topics {
            Some(asked) => asked.iter().map(|topic| asked_topic(call, topic)).collect(),
            None => call.cluster.topics.keys().map(|name| topic(call, name)).collect(),
        };
        MetadataResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_cluster_id(Some(text("ksift-sandbox")))
            .with_controller_id(BrokerId(0))
            .with_brokers(brokers.collect())
            .with_topics(topics)
    }
}

fn asked_topic(call: &Call, asked: &MetadataRequestTopic) -> MetadataResponseTopic {
    let name = asked.name.as_ref().map(|name| name.as_str());
    match name.or_else(|| call.cluster.topic_name(asked.topic_id)) {
        Some(name) => topic(call, name),
        None => MetadataResponseTopic::default()
            .with_name(None)
            .with_topic_id(asked.topic_id)
            .with_error_code(ResponseError::UnknownTopicId.code()),
    }
}

fn topic(call: &Call, name: &str) -> MetadataResponseTopic {
    let response = MetadataResponseTopic::default().with_name(Some(text(name)));
    match call.topic(name) {
        Ok(topic) => response
            .with_topic_id(topic.id)
            .with_is_internal(matches!(name, "__consumer_offsets" | "__transaction_state"))
            .with_partitions(
                (0..)
                    .zip(&topic.logs)
                    .map(|(index, log)| partition(call, name, index, log))
                    .collect(),
            ),
        Err(error) => response.with_error_code(error.code()),
    }
}

fn partition(call: &Call, topic: &str, index: i32, log: &Log) -> MetadataResponsePartition {
    let leader = call
        .scripted_for_partition(topic, index)
        .and(log.leader.ok_or(ResponseError::LeaderNotAvailable));
    let replicas: Vec<_> = log.leader.map(BrokerId).into_iter().collect();
    MetadataResponsePartition::default()
        .with_partition_index(index)
        .with_error_code(code(&leader))
        .with_leader_id(BrokerId(leader.unwrap_or(-1)))
        .with_leader_epoch(log.epoch())
        .with_isr_nodes(replicas.clone())
        .with_replica_nodes(replicas)
}
