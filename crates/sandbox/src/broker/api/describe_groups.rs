//! DescribeGroups.

use std::collections::BTreeMap;

use bytes::Bytes;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::consumer_protocol_assignment::TopicPartition;
use kafka_protocol::messages::describe_groups_response::{DescribedGroup, DescribedGroupMember};
use kafka_protocol::messages::{
    ConsumerProtocolAssignment, ConsumerProtocolSubscription, DescribeGroupsRequest,
    DescribeGroupsResponse,
};
use kafka_protocol::protocol::Encodable;

use super::{Answer, Call, text};

impl Answer for DescribeGroupsRequest {
    type Response = DescribeGroupsResponse;

    fn answer(&self, call: &Call) -> DescribeGroupsResponse {
        DescribeGroupsResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_groups(self.groups.iter().map(|name| describe(call, name)).collect())
    }
}

fn describe(call: &Call, name: &str) -> DescribedGroup {
    let described = DescribedGroup::default().with_group_id(text(name));
    match call.group(name) {
        Err(error) => described.with_error_code(error.code()),
        // Before v6 a missing group is no error (KIP-1043).
        Ok(None) if call.version < 6 => described.with_group_state(text("Dead")),
        Ok(None) => described
            .with_group_state(text("Dead"))
            .with_error_code(ResponseError::GroupIdNotFound.code()),
        Ok(Some(group)) => described
            .with_group_state(text(group.state()))
            .with_protocol_type(text("consumer"))
            .with_protocol_data(text(if group.members.is_empty() { "" } else { "range" }))
            .with_members(
                group.members.iter().map(|(client, topics)| member(client, topics)).collect(),
            ),
    }
}

fn member(client: &str, topics: &BTreeMap<String, Vec<i32>>) -> DescribedGroupMember {
    let subscription = ConsumerProtocolSubscription::default()
        .with_topics(topics.keys().map(|topic| text(topic)).collect());
    let assigned = topics.iter().map(|(topic, partitions)| {
        TopicPartition::default().with_topic(text(topic)).with_partitions(partitions.clone())
    });
    let assignment =
        ConsumerProtocolAssignment::default().with_assigned_partitions(assigned.collect());
    DescribedGroupMember::default()
        .with_member_id(text(&format!("{client}-member")))
        .with_client_id(text(client))
        .with_client_host(text("/127.0.0.1"))
        .with_member_metadata(embedded(&subscription))
        .with_member_assignment(embedded(&assignment))
}

/// The consumer protocol's messages travel as bytes, behind their own version number.
fn embedded(message: &impl Encodable) -> Bytes {
    let mut bytes = 0_i16.to_be_bytes().to_vec();
    message.encode(&mut bytes, 0).expect("topic names of a legal length");
    bytes.into()
}
