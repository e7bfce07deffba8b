//! A group's members and what each is assigned. Every kind of group has a request of its own.

use std::ops::RangeInclusive;

use bytes::{Buf, Bytes};
use kafka_protocol::messages::{
    ConsumerGroupDescribeRequest, ConsumerProtocolAssignment, DescribeGroupsRequest, GroupId,
    ShareGroupDescribeRequest, StreamsGroupDescribeRequest, TopicName,
};
use kafka_protocol::protocol::Decodable;

use super::{Group, GroupListing};
use crate::connection::Call;
use crate::{BrokerId, Client, Error};

impl Call for DescribeGroupsRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=5;
}

impl Call for ConsumerGroupDescribeRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=1;
}

impl Call for ShareGroupDescribeRequest {
    const SPOKEN: RangeInclusive<i16> = 1..=1;
}

impl Call for StreamsGroupDescribeRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=0;
}

impl Group {
    fn described(error_code: i16, state: &str, members: usize) -> Result<Self, Error> {
        Error::check(error_code)?;
        Ok(Self { state: state.to_owned(), members, ..Self::default() })
    }

    fn subscribe(&mut self, topics: &[TopicName]) {
        self.topics.extend(topics.iter().map(|topic| topic.to_string()));
    }

    fn assign(&mut self, topic: &str, partitions: &[i32], client_id: &str, host: &str) {
        for &index in partitions {
            self.partition(topic, index).member =
                Some(format!("{client_id} at {}", host.trim_start_matches('/')));
        }
    }
}

pub(super) async fn describe(
    client: &Client,
    listing: &GroupListing,
    id: &GroupId,
) -> Result<Group, Error> {
    let (coordinator, ids) = (listing.coordinator, vec![id.clone()]);
    match listing.kind.as_str() {
        "consumer" => consumer(client, coordinator, ids).await,
        "share" => share(client, coordinator, ids).await,
        "streams" => streams(client, coordinator, ids).await,
        _ => classic(client, coordinator, ids).await,
    }
}

async fn classic(
    client: &Client,
    coordinator: BrokerId,
    ids: Vec<GroupId>,
) -> Result<Group, Error> {
    let request = DescribeGroupsRequest::default().with_groups(ids);
    let answer = client
        .call(coordinator, |_| request.clone())
        .await?
        .groups
        .pop()
        .ok_or(Error::Unanswered)?;
    let mut group = Group::described(answer.error_code, &answer.group_state, answer.members.len())?;
    // Other protocols, such as Connect's, put other things in the assignment.
    for member in answer.members.iter().filter(|_| answer.protocol_type == *"consumer") {
        for assigned in read_assignment(member.member_assignment.clone()).assigned_partitions {
            group.assign(
                &assigned.topic,
                &assigned.partitions,
                &member.client_id,
                &member.client_host,
            );
        }
    }
    Ok(group)
}

/// Later versions only add fields at the end. During a rebalance the bytes are empty.
fn read_assignment(mut bytes: Bytes) -> ConsumerProtocolAssignment {
    // Any client can write these bytes, and the decoder reserves room for the topics they declare.
    let declared = bytes.try_get_i16().and_then(|_version| bytes.clone().try_get_u32());
    if !declared.is_ok_and(|topics| topics as usize <= bytes.len()) {
        return ConsumerProtocolAssignment::default();
    }
    ConsumerProtocolAssignment::decode(&mut bytes, 0).unwrap_or_default()
}

async fn consumer(
    client: &Client,
    coordinator: BrokerId,
    ids: Vec<GroupId>,
) -> Result<Group, Error> {
    let request = ConsumerGroupDescribeRequest::default().with_group_ids(ids);
    let answer = client
        .call(coordinator, |_| request.clone())
        .await?
        .groups
        .pop()
        .ok_or(Error::Unanswered)?;
    let mut group = Group::described(answer.error_code, &answer.group_state, answer.members.len())?;
    for member in &answer.members {
        for assigned in &member.assignment.topic_partitions {
            group.assign(
                &assigned.topic_name,
                &assigned.partitions,
                &member.client_id,
                &member.client_host,
            );
        }
    }
    Ok(group)
}

async fn share(client: &Client, coordinator: BrokerId, ids: Vec<GroupId>) -> Result<Group, Error> {
    let request = ShareGroupDescribeRequest::default().with_group_ids(ids);
    let answer = client
        .call(coordinator, |_| request.clone())
        .await?
        .groups
        .pop()
        .ok_or(Error::Unanswered)?;
    let mut group = Group::described(answer.error_code, &answer.group_state, answer.members.len())?;
    // A share group's members all read the same partitions, so none is named as the owner.
    for assigned in answer.members.iter().flat_map(|member| &member.assignment.topic_partitions) {
        group.subscribe(std::slice::from_ref(&assigned.topic_name));
    }
    Ok(group)
}

async fn streams(
    client: &Client,
    coordinator: BrokerId,
    ids: Vec<GroupId>,
) -> Result<Group, Error> {
    let request = StreamsGroupDescribeRequest::default().with_group_ids(ids);
    let answer = client
        .call(coordinator, |_| request.clone())
        .await?
        .groups
        .pop()
        .ok_or(Error::Unanswered)?;
    let mut group = Group::described(answer.error_code, &answer.group_state, answer.members.len())?;
    for subtopology in
        answer.topology.and_then(|topology| topology.subtopologies).unwrap_or_default()
    {
        group.subscribe(&subtopology.source_topics);
        let tasks = answer.members.iter().flat_map(|member| {
            member.assignment.active_tasks.iter().map(move |tasks| (member, tasks))
        });
        for (member, tasks) in
            tasks.filter(|(_, tasks)| tasks.subtopology_id == subtopology.subtopology_id)
        {
            for topic in &subtopology.source_topics {
                group.assign(topic, &tasks.partitions, &member.client_id, &member.client_host);
            }
        }
    }
    Ok(group)
}
