use bytes::Buf;
use kafka_protocol::messages::offset_fetch_request::OffsetFetchRequestTopic;
use kafka_protocol::messages::{
    ConsumerProtocolAssignment, DescribeGroupsRequest, FindCoordinatorRequest, ListGroupsRequest,
    OffsetFetchRequest,
};
use kafka_protocol::protocol::Decodable;
use ksift_sandbox::{ResponseError, Sandbox};

use crate::wire::{Wire, text};

/// Two brokers and the group `g`, with the id of its coordinator.
fn with_group() -> (Sandbox, usize) {
    let kafka = Sandbox::start(2).unwrap();
    kafka.create_topic("t", 2);
    kafka.group("g").commit("t", 1, 7).assign("worker", "t", [0, 1]);
    let mut wire = Wire::to(&kafka, 0);
    let single = wire.ask(0, &FindCoordinatorRequest::default().with_key(text("g")));
    let several =
        wire.ask(6, &FindCoordinatorRequest::default().with_coordinator_keys(vec![text("g")]));
    assert_eq!(single.port, several.coordinators[0].port);
    (kafka, single.node_id.0 as usize)
}

#[test]
fn only_the_coordinator_lists_and_describes_a_group() {
    let (kafka, coordinator) = with_group();
    let describe = DescribeGroupsRequest::default().with_groups(vec![text("g")]);

    let mut other = Wire::to(&kafka, 1 - coordinator);
    assert_eq!(other.ask(5, &ListGroupsRequest::default()).groups, []);
    assert_eq!(other.ask(5, &describe).groups[0].error_code, ResponseError::NotCoordinator.code());

    let mut wire = Wire::to(&kafka, coordinator);
    for version in 0..=5 {
        assert_eq!(
            wire.ask(version, &ListGroupsRequest::default()).groups[0].group_id.as_str(),
            "g"
        );
        let mut bytes =
            wire.ask(version + 1, &describe).groups.remove(0).members.remove(0).member_assignment;
        let version = bytes.get_i16();
        let assignment = ConsumerProtocolAssignment::decode(&mut bytes, version).unwrap();
        assert_eq!(assignment.assigned_partitions[0].partitions, [0, 1]);
    }
}

#[test]
fn committed_offsets_come_all_together_or_as_asked() {
    let (kafka, coordinator) = with_group();
    let mut wire = Wire::to(&kafka, coordinator);
    for version in 2..=7 {
        let response = wire.ask(
            version,
            &OffsetFetchRequest::default().with_group_id(text("g")).with_topics(None),
        );
        let offsets = response.topics[0]
            .partitions
            .iter()
            .map(|found| (found.partition_index, found.committed_offset));
        assert!(offsets.eq([(1, 7)]));
    }
    let asked =
        OffsetFetchRequestTopic::default().with_name(text("t")).with_partition_indexes(vec![0, 1]);
    let response = wire.ask(
        7,
        &OffsetFetchRequest::default().with_group_id(text("g")).with_topics(Some(vec![asked])),
    );
    assert!(response.topics[0].partitions.iter().map(|found| found.committed_offset).eq([-1, 7]));
}
