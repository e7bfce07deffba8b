//! Given the same batches, the sandbox and Apache Kafka answer alike.

use std::net::TcpStream;
use std::time::Duration;

use kafka_protocol::messages::create_topics_request::CreatableTopic;
use kafka_protocol::messages::delete_records_request::{
    DeleteRecordsPartition, DeleteRecordsTopic,
};
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::{
    CreateTopicsRequest, DeleteRecordsRequest, DeleteTopicsRequest, ListOffsetsRequest,
    ProduceRequest, TopicName,
};
use ksift_sandbox::{Codec, Record, ResponseError, Sandbox};

use crate::wire::{Wire, fetch_from};

const TIMEOUT_MS: i32 = 30_000;

fn produce(real: &mut Wire, topic: &TopicName, partition: PartitionProduceData) {
    let topics = vec![
        TopicProduceData::default().with_name(topic.clone()).with_partition_data(vec![partition]),
    ];
    let request =
        ProduceRequest::default().with_acks(-1).with_timeout_ms(TIMEOUT_MS).with_topic_data(topics);
    // A new topic takes a moment to reach its leader.
    for _ in 0..300 {
        let code = real.ask(9, &request).responses[0].partition_responses[0].error_code;
        match ResponseError::try_from_code(code) {
            None => return,
            Some(ResponseError::UnknownTopicOrPartition | ResponseError::NotLeaderOrFollower) => {
                std::thread::sleep(Duration::from_millis(100))
            }
            Some(error) => panic!("Kafka refused the batch: {error}"),
        }
    }
    panic!("the topic never got a leader");
}

#[test]
fn fetches_and_look_ups_give_the_same_answers() {
    let now = Record::new("").timestamp;
    let topic = TopicName(format!("sandbox-{now}").into());
    let mut real = Wire(TcpStream::connect(ksift_testkit::shared_bootstrap()).unwrap());
    let creatable = CreatableTopic::default()
        .with_name(topic.clone())
        .with_num_partitions(2)
        .with_replication_factor(1);
    assert_eq!(
        real.ask(7, &CreateTopicsRequest::default().with_topics(vec![creatable])).topics[0]
            .error_code,
        0
    );
    let kafka = Sandbox::start(1).unwrap();
    let copy = kafka.create_topic(&topic, 2);
    let mut sandbox = Wire::to(&kafka, 0);
    let fetch = |offsets: &[i64], partition_limit| {
        let mut request = fetch_from(offsets, partition_limit);
        request.topics[0].topic = topic.clone();
        request
    };

    // Kafka checks each batch as it takes it, so this also tests the batch writer.
    for (index, codec) in
        [0, 1].into_iter().flat_map(|index| Codec::ALL.map(|codec| (index, codec)))
    {
        let records = [1, 0]
            .map(|late| Record::new("value").header("h", "v").at(now + 10 * codec as i64 + late));
        let offset = copy.partition(index).codec(codec).append(records);
        let mut request = fetch(&[offset], 1);
        request.topics[0].partitions[0].partition = index;
        let mut batch = sandbox.fetch(&request).remove(0).records.unwrap().to_vec();
        batch[..8].fill(0); // A producer's base offset.
        produce(
            &mut real,
            &topic,
            PartitionProduceData::default().with_index(index).with_records(Some(batch.into())),
        );
    }
    copy.partition(0).delete_before(1);
    let cut = DeleteRecordsTopic::default()
        .with_name(topic.clone())
        .with_partitions(vec![DeleteRecordsPartition::default().with_offset(1)]);
    real.ask(
        2,
        &DeleteRecordsRequest::default().with_timeout_ms(TIMEOUT_MS).with_topics(vec![cut]),
    );

    for offsets in [[0, 0], [1, 0], [5, 9], [10, 3], [11, 10]] {
        for limits in [(1, 1), (50, 9999), (150, 9999), (150, 200), (9999, 300), (9999, 9999)] {
            let request = fetch(&offsets, limits.0).with_max_bytes(limits.1);
            let [expected, got] = [&mut real, &mut sandbox].map(|wire| {
                let partitions = wire.fetch(&request).into_iter();
                let answers = partitions.map(|data| {
                    (data.error_code, data.log_start_offset, data.high_watermark, data.records)
                });
                answers.collect::<Vec<_>>()
            });
            assert_eq!(got, expected, "from {offsets:?} within {limits:?}");
        }
    }
    for time in [-2, -1, 0, now, now + 1, now + 11, now + 12, now + 41, now + 42] {
        let asked = vec![ListOffsetsPartition::default().with_timestamp(time)];
        let topics =
            vec![ListOffsetsTopic::default().with_name(topic.clone()).with_partitions(asked)];
        let request =
            ListOffsetsRequest::default().with_replica_id((-1).into()).with_topics(topics);
        assert_eq!(sandbox.ask(7, &request), real.ask(7, &request), "at {time}, now being {now}");
    }
    real.ask(
        5,
        &DeleteTopicsRequest::default().with_timeout_ms(TIMEOUT_MS).with_topic_names(vec![topic]),
    );
}
