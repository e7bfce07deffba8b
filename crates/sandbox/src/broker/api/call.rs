//! What a handler knows of the request in hand, and the checks that several of them make.

use kafka_protocol::ResponseError;

use crate::Fault;
use crate::broker::cluster::{Cluster, GroupState, TopicState};
use crate::broker::log::Log;

pub struct Call<'a> {
    pub cluster: &'a Cluster,
    pub broker: i32,
    pub version: i16,
    pub fault: Option<&'a Fault>,
}

impl Call<'_> {
    pub fn throttle_ms(&self) -> i32 {
        match self.fault {
            Some(Fault::Throttle(time)) => time.as_millis() as i32,
            _ => 0,
        }
    }

    /// The error scripted for every part of the answer.
    pub fn scripted(&self) -> Result<(), ResponseError> {
        match self.fault {
            Some(Fault::Error(error)) => Err(*error),
            _ => Ok(()),
        }
    }

    pub fn scripted_for_partition(&self, topic: &str, partition: i32) -> Result<(), ResponseError> {
        match self.fault {
            Some(Fault::PartitionError(name, index, error))
                if name == topic && *index == partition =>
            {
                Err(*error)
            }
            _ => Ok(()),
        }
    }

    pub fn topic(&self, topic: &str) -> Result<&TopicState, ResponseError> {
        self.scripted()?;
        match self.fault {
            Some(Fault::TopicError(name, error)) if name == topic => Err(*error),
            _ => self.cluster.topics.get(topic).ok_or(ResponseError::UnknownTopicOrPartition),
        }
    }

    /// A log that this broker leads in the epoch that the client knows; -1 skips that check (KIP-320).
    pub fn led_log(&self, topic: &str, partition: i32, epoch: i32) -> Result<&Log, ResponseError> {
        self.scripted_for_partition(topic, partition)?;
        match self.topic(topic)?.logs.get(partition as usize) {
            None => Err(ResponseError::UnknownTopicOrPartition),
            Some(log) if log.leader != Some(self.broker) => Err(ResponseError::NotLeaderOrFollower),
            Some(log) if epoch > log.epoch() => Err(ResponseError::UnknownLeaderEpoch),
            Some(log) if (0..log.epoch()).contains(&epoch) => Err(ResponseError::FencedLeaderEpoch),
            Some(log) => Ok(log),
        }
    }

    /// A group that this broker coordinates, or would if it existed.
    pub fn group(&self, group: &str) -> Result<Option<&GroupState>, ResponseError> {
        self.scripted()?;
        if self.cluster.coordinator(group) != self.broker {
            return Err(ResponseError::NotCoordinator);
        }
        Ok(self.cluster.groups.get(group))
    }
}

/// A result's error code on the wire.
pub fn code<T>(result: &Result<T, ResponseError>) -> i16 {
    result.as_ref().err().map_or(0, ResponseError::code)
}
