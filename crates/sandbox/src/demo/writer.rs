//! Puts records where a Java producer would, in order of time.

use ksift_kafka::Partitioner;

use super::TOPICS;
use crate::{Partition, Record, Sandbox};

const RECORDS_PER_BATCH: usize = 40;

pub fn partitions(kafka: &Sandbox, name: &str) -> impl Iterator<Item = Partition> + use<> {
    let count = TOPICS.iter().find(|topic| topic.name == name).map_or(0, |topic| topic.partitions);
    let topic = kafka.topic(name);
    (0..count).map(move |index| topic.partition(index))
}

pub fn publish(kafka: &Sandbox, topic: &str, mut records: Vec<Record>) {
    records.sort_by_key(|record| record.timestamp);
    let partitions: Vec<_> = partitions(kafka, topic).collect();
    let mut batches = vec![Vec::new(); partitions.len()];
    for record in records {
        let index = partition_of(&record, partitions.len());
        batches[index].push(record);
        if batches[index].len() == RECORDS_PER_BATCH {
            partitions[index].append(batches[index].drain(..));
        }
    }
    for (partition, rest) in partitions.iter().zip(batches) {
        partition.append(rest);
    }
}

/// A record with no key goes to any partition, but the same one in every run.
pub fn partition_of(record: &Record, partitions: usize) -> usize {
    match &record.key {
        Some(key) => Partitioner::Murmur2.partition(key, partitions) as usize,
        None => (record.timestamp % super::MINUTE) as usize % partitions,
    }
}
