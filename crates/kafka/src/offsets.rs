//! Where a partition's log starts and ends, and where a time or a leader's term ends in it.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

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
    ///
    /// Partitions that fail are looked up again and retried for as long as `patience` lasts.
    pub async fn offsets(
        &self,
        partitions: &mut [Partition],
        lookups: &[Lookup],
        patience: Duration,
    ) -> Vec<Result<Vec<i64>, Error>> {
        let mut outcomes = vec![Err(Error::NoLeader); partitions.len()];
        let mut open: Vec<_> = (0..partitions.len()).collect();
        let mut retry = Retry::default();
        loop {
            let led = by_leader(open.iter().map(|&place| (place, &partitions[place])));
            let ask = |(&leader, places): (&BrokerId, &Vec<usize>)| {
                self.offsets_at(
                    leader,
                    places.iter().map(|&place| &partitions[place]).collect(),
                    lookups,
                )
            };
            let answers = join_all(led.iter().map(ask).collect::<Vec<_>>()).await;
            for (&place, outcome) in led.values().flatten().zip(answers.into_iter().flatten()) {
                outcomes[place] = outcome;
            }

            let mut again = None;
            open.retain(|&place| {
                let when =
                    outcomes[place].as_ref().err().and_then(|error| retry.after(error, patience));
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

    /// The offset up to which today's log still holds what it held under the leader of `epoch`.
    /// A reader who was past it has read records that an unclean election discarded (KIP-320).
    ///
    /// `None` if the broker cannot tell.
    pub async fn end_of_epoch(
        &self,
        partition: &Partition,
        epoch: i32,
    ) -> Result<Option<i64>, Error> {
        let wanted = OffsetForLeaderPartition::default()
            .with_partition(partition.index)
            .with_current_leader_epoch(partition.leader_epoch)
            .with_leader_epoch(epoch);
        let topic = OffsetForLeaderTopic::default()
            .with_topic(partition.topic_name())
            .with_partitions(vec![wanted]);
        let request = OffsetForLeaderEpochRequest::default()
            .with_replica_id(CONSUMER.into())
            .with_topics(vec![topic]);
        let response =
            match self.call(partition.leader.ok_or(Error::NoLeader)?, |_| request.clone()).await {
                Err(Error::Unsupported { .. }) => return Ok(None),
                response => response?,
            };
        let answer = response
            .topics
            .first()
            .and_then(|topic| topic.partitions.first())
            .ok_or(Error::Unanswered)?;
        Error::check(answer.error_code)?;
        Ok(Some(answer.end_offset).filter(|&end| end >= 0))
    }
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
