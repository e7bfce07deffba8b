//! Where a partition's log starts and ends, and where a time or a leader's term ends in it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use futures_util::future::join_all;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::list_offsets_response::ListOffsetsPartitionResponse;
use kafka_protocol::messages::offset_for_leader_epoch_request::{
    OffsetForLeaderPartition, OffsetForLeaderTopic,
};
use kafka_protocol::messages::{
    ListOffsetsRequest, ListOffsetsResponse, OffsetForLeaderEpochRequest,
};
use tokio::time::sleep_until;

use crate::connection::Call;
use crate::metadata::by_leader;
use crate::{BrokerId, Client, Error, Partition, Retry};

/// The replica id of a client that is not a broker.
const CONSUMER: i32 = -1;

impl Call for ListOffsetsRequest {
    // Version 2 brought the isolation level.
    const SPOKEN: RangeInclusive<i16> = 2..=9;
}

impl Call for OffsetForLeaderEpochRequest {
    // Before version 3 only brokers may ask.
    const SPOKEN: RangeInclusive<i16> = 3..=4;
}

/// A place in a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lookup {
    /// The first offset that is still kept.
    Start,
    /// The first offset of the oldest open transaction, or else the end.
    Stable,
    /// The offset after the last replicated record.
    End,
    /// The first offset with this timestamp or a later one; `i64::MAX` if there is none.
    Time(i64),
    /// Not an offset, but the timestamp of the first record; `i64::MAX` if there is none.
    FirstTimestamp,
}

impl Client {
    /// The offsets of `lookups` in each of `partitions`, taken in that order and in one round trip.
    pub async fn offsets_once(
        &self,
        partitions: &[&Partition],
        lookups: &[Lookup],
    ) -> Vec<Result<Vec<i64>, Error>> {
        if let Some(store) = self.store() {
            return store.offsets(partitions, lookups);
        }
        let led = by_leader(partitions.iter().copied().enumerate());
        let ask = |(&leader, places): (&BrokerId, &Vec<usize>)| {
            self.offsets_at(
                leader,
                places.iter().map(|&place| partitions[place]).collect(),
                lookups,
            )
        };
        let answers = join_all(led.iter().map(ask).collect::<Vec<_>>()).await;
        in_places(partitions.len(), &led, answers)
    }

    /// The same, but partitions that fail are looked up again and retried.
    pub async fn offsets(
        &self,
        partitions: &mut [Partition],
        lookups: &[Lookup],
    ) -> Vec<Result<Vec<i64>, Error>> {
        let mut outcomes = vec![Err(Error::NoLeader); partitions.len()];
        let mut open: Vec<_> = (0..partitions.len()).collect();
        let mut retry = Retry::default();
        loop {
            let asked: Vec<_> = open.iter().map(|&place| &partitions[place]).collect();
            for (&place, outcome) in open.iter().zip(self.offsets_once(&asked, lookups).await) {
                outcomes[place] = outcome;
            }

            let mut again = None;
            open.retain(|&place| {
                let Err(error) = &outcomes[place] else { return false };
                let when = retry.after(error, self.start_patience(&partitions[place]));
                again = again.max(when);
                when.is_some()
            });
            let Some(again) = again else { return outcomes };
            sleep_until(again).await;

            let is_open = |place: &usize| open.binary_search(place).is_ok();
            let mut moved: Vec<_> = partitions
                .iter_mut()
                .enumerate()
                .filter(|(place, _)| is_open(place))
                .map(|(_, moved)| moved)
                .collect();
            let Ok(relocated) = self.relocate(&mut moved).await else { continue };
            for ((&place, partition), outcome) in open.iter().zip(moved).zip(relocated) {
                // Offsets are asked for by name, so a topic that is gone must not be asked again.
                if let Err(error) = outcome {
                    partition.leader = None;
                    outcomes[place] = Err(error);
                }
            }
        }
    }

    async fn offsets_at(
        &self,
        leader: BrokerId,
        partitions: Vec<&Partition>,
        lookups: &[Lookup],
    ) -> Vec<Result<Vec<i64>, Error>> {
        let requests =
            |_| lookups.iter().map(|&lookup| list_offsets(&partitions, lookup)).collect();
        let responses = match self.call_all(leader, requests).await {
            Ok(responses) => responses,
            Err(error) => return vec![Err(error); partitions.len()],
        };
        let answers: Vec<_> = responses.iter().map(answers_by_partition).collect();
        let outcome = |partition: &Partition| {
            let key = (&*partition.topic, partition.index);
            let answered = answers.iter().zip(lookups);
            answered
                .map(|(answers, &lookup)| {
                    read_answer(answers.get(&key).ok_or(Error::Unanswered)?, lookup)
                })
                .collect()
        };
        partitions.iter().map(|partition| outcome(partition)).collect()
    }

    /// For each partition and epoch, the offset up to which today's log still holds what it held
    /// under that epoch's leader. A reader who was past it has read records that an unclean
    /// election discarded (KIP-320).
    ///
    /// `None` if the broker cannot tell.
    pub async fn ends_of_epochs(
        &self,
        asks: &[(&Partition, i32)],
    ) -> Vec<Result<Option<i64>, Error>> {
        let led = by_leader(asks.iter().map(|&(partition, _)| partition).enumerate());
        let ask = |(&leader, places): (&BrokerId, &Vec<usize>)| {
            self.ends_of_epochs_at(leader, places.iter().map(|&place| asks[place]).collect())
        };
        let answers = join_all(led.iter().map(ask).collect::<Vec<_>>()).await;
        in_places(asks.len(), &led, answers)
    }

    async fn ends_of_epochs_at(
        &self,
        leader: BrokerId,
        asks: Vec<(&Partition, i32)>,
    ) -> Vec<Result<Option<i64>, Error>> {
        let response = match self.call(leader, |_| offsets_for_epochs(&asks)).await {
            Ok(response) => response,
            Err(Error::Unsupported { .. }) => return vec![Ok(None); asks.len()],
            Err(error) => return vec![Err(error); asks.len()],
        };
        let mut answers = HashMap::new();
        for topic in &response.topics {
            let name = topic.topic.as_str();
            answers.extend(topic.partitions.iter().map(|end| ((name, end.partition), end)));
        }
        let outcome = |(partition, _): &(&Partition, i32)| {
            let answer = answers.get(&(&*partition.topic, partition.index));
            let answer = answer.ok_or(Error::Unanswered)?;
            Error::check(answer.error_code)?;
            Ok(Some(answer.end_offset).filter(|&end| end >= 0))
        };
        asks.iter().map(outcome).collect()
    }
}

/// Puts each leader's `answers` where its partitions stood among the `count` that were asked about.
fn in_places<T: Clone>(
    count: usize,
    led: &HashMap<BrokerId, Vec<usize>>,
    answers: Vec<Vec<Result<T, Error>>>,
) -> Vec<Result<T, Error>> {
    let mut outcomes = vec![Err(Error::NoLeader); count];
    for (&place, outcome) in led.values().flatten().zip(answers.into_iter().flatten()) {
        outcomes[place] = outcome;
    }
    outcomes
}

fn offsets_for_epochs(asks: &[(&Partition, i32)]) -> OffsetForLeaderEpochRequest {
    let wanted = |&(partition, epoch): &(&Partition, i32)| {
        OffsetForLeaderPartition::default()
            .with_partition(partition.index)
            .with_current_leader_epoch(partition.leader_epoch)
            .with_leader_epoch(epoch)
    };
    // The broker keeps only one entry for each topic.
    let mut topics: HashMap<&str, OffsetForLeaderTopic> = HashMap::new();
    for ask @ (partition, _) in asks {
        let topic = || OffsetForLeaderTopic::default().with_topic(partition.topic_name());
        topics.entry(&partition.topic).or_insert_with(topic).partitions.push(wanted(ask));
    }
    OffsetForLeaderEpochRequest::default()
        .with_replica_id(CONSUMER.into())
        .with_topics(topics.into_values().collect())
}

fn list_offsets(partitions: &[&Partition], lookup: Lookup) -> ListOffsetsRequest {
    let timestamp = match lookup {
        // Negative times are codes to the broker.
        Lookup::Start | Lookup::Time(..0) => -2,
        Lookup::Stable | Lookup::End => -1,
        Lookup::Time(time) => time,
        Lookup::FirstTimestamp => 0,
    };
    let wanted = |partition: &&Partition| {
        ListOffsetsPartition::default()
            .with_partition_index(partition.index)
            .with_current_leader_epoch(partition.leader_epoch)
            .with_timestamp(timestamp)
    };
    let topics = partitions.chunk_by(|a, b| a.topic == b.topic).map(|run| {
        ListOffsetsTopic::default()
            .with_name(run[0].topic_name())
            .with_partitions(run.iter().map(wanted).collect())
    });
    ListOffsetsRequest::default()
        .with_replica_id(CONSUMER.into())
        .with_isolation_level((lookup == Lookup::Stable).into())
        .with_topics(topics.collect())
}

fn answers_by_partition(
    response: &ListOffsetsResponse,
) -> HashMap<(&str, i32), &ListOffsetsPartitionResponse> {
    let answers = response.topics.iter().flat_map(|topic| {
        topic
            .partitions
            .iter()
            .map(|answer| ((topic.name.as_str(), answer.partition_index), answer))
    });
    answers.collect()
}

fn read_answer(answer: &ListOffsetsPartitionResponse, lookup: Lookup) -> Result<i64, Error> {
    Error::check(answer.error_code)?;
    match (answer.offset, lookup) {
        (0.., Lookup::FirstTimestamp) => Ok(answer.timestamp),
        (0.., _) => Ok(answer.offset),
        (_, Lookup::Time(_) | Lookup::FirstTimestamp) => Ok(i64::MAX),
        _ => Err(Error::Unanswered),
    }
}
