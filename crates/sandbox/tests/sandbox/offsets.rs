use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::offset_for_leader_epoch_request::{
    OffsetForLeaderPartition, OffsetForLeaderTopic,
};
use kafka_protocol::messages::{
    DescribeConfigsRequest, ListOffsetsRequest, OffsetForLeaderEpochRequest,
};
use ksift_sandbox::{Record, Sandbox};

use crate::wire::{Wire, text};

#[test]
fn look_ups_respect_the_log_start_and_the_isolation_level() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.append([90, 30, 10, 40].map(|time| Record::new("x").at(time)));
    partition.begin().append([Record::new("open").at(50)]);
    partition.delete_before(1);
    let mut wire = Wire::to(&kafka, 0);

    for version in 2..=10 {
        for (isolation, expected) in [(0, [1, 5, 1, 3, 4, -1]), (1, [1, 4, 1, 3, -1, -1])] {
            let found = [-2, -1, 10, 31, 41, 51].map(|time| {
                let asked = vec![ListOffsetsPartition::default().with_timestamp(time)];
                let topics =
                    vec![ListOffsetsTopic::default().with_name(text("t")).with_partitions(asked)];
                let request = ListOffsetsRequest::default()
                    .with_isolation_level(isolation)
                    .with_topics(topics);
                wire.ask(version, &request).topics[0].partitions[0].offset
            });
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn truncation_ends_the_old_epoch_at_a_batch_boundary() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    partition.append(["a", "b"]);
    partition.append(["c", "d"]);
    partition.set_leader(Some(0));
    partition.append(["e"]);
    partition.truncate(3);
    assert_eq!(partition.append(["f", "g", "h"]), 2);

    let ends = [0, 1, 2, 3].map(|epoch| {
        let asked = vec![OffsetForLeaderPartition::default().with_leader_epoch(epoch)];
        let topics =
            vec![OffsetForLeaderTopic::default().with_topic(text("t")).with_partitions(asked)];
        let response =
            Wire::to(&kafka, 0).ask(4, &OffsetForLeaderEpochRequest::default().with_topics(topics));
        let end = &response.topics[0].partitions[0];
        (end.leader_epoch, end.end_offset)
    });
    assert_eq!(ends, [(0, 2), (0, 2), (2, 5), (-1, -1)]);
}

#[test]
fn a_log_append_time_topic_says_so_and_stamps_its_records() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka
        .create_topic("t", 1)
        .configure("message.timestamp.type", "LogAppendTime")
        .partition(0);
    let before = Record::new("").timestamp;
    partition.append([Record::new("x").at(5)]);
    assert!(partition.records()[0].1.timestamp >= before);

    let resource = DescribeConfigsResource::default()
        .with_resource_type(2)
        .with_resource_name(text("t"))
        .with_configuration_keys(Some(vec![text("message.timestamp.type")]));
    let response = Wire::to(&kafka, 0)
        .ask(4, &DescribeConfigsRequest::default().with_resources(vec![resource]));
    let values: Vec<_> =
        response.results[0].configs.iter().map(|config| config.value.as_deref()).collect();
    assert_eq!(values, [Some("LogAppendTime")]);
}
