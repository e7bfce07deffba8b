//! Everything that the brokers know. They share one copy, so their views never differ.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use uuid::Uuid;

use super::log::Log;

/// The high bits of every topic id, which keep it clear of those that Kafka reserves.
const TOPIC_ID_PREFIX: u64 = 0x6b73_6966_7400_4000;

#[derive(Default)]
pub struct Cluster {
    /// Indexed by broker id.
    pub brokers: Vec<SocketAddr>,
    pub topics: BTreeMap<String, TopicState>,
    pub groups: BTreeMap<String, GroupState>,
    /// The newest version allowed, by API key.
    pub version_caps: BTreeMap<i16, i16>,
    pub fetch_cap: Option<usize>,
    /// How many producer ids have been given out.
    pub producers: i64,
    topics_created: u64,
}

pub struct TopicState {
    pub id: Uuid,
    pub configs: BTreeMap<String, String>,
    pub logs: Vec<Log>,
}

#[derive(Default)]
pub struct GroupState {
    /// Committed offsets, by topic and then by partition.
    pub offsets: BTreeMap<String, BTreeMap<i32, i64>>,
    /// Assigned partitions, by client id and then by topic.
    pub members: BTreeMap<String, BTreeMap<String, Vec<i32>>>,
}

impl Cluster {
    pub fn create_topic(&mut self, name: &str) {
        assert!(!self.topics.contains_key(name), "topic {name} exists already");
        self.topics_created += 1;
        let defaults = [("cleanup.policy", "delete"), ("message.timestamp.type", "CreateTime")];
        let topic = TopicState {
            id: Uuid::from_u64_pair(TOPIC_ID_PREFIX, self.topics_created),
            configs: defaults.map(|(name, value)| (name.into(), value.into())).into(),
            logs: Vec::new(),
        };
        self.topics.insert(name.into(), topic);
    }

    pub fn delete_topic(&mut self, name: &str) {
        assert!(self.topics.remove(name).is_some(), "there is no topic {name}");
        for group in self.groups.values_mut() {
            group.offsets.remove(name);
        }
    }

    pub fn topic_mut(&mut self, name: &str) -> &mut TopicState {
        self.topics.get_mut(name).unwrap_or_else(|| panic!("there is no topic {name}"))
    }

    pub fn topic_name(&self, id: Uuid) -> Option<&str> {
        self.topics.iter().find(|(_, topic)| topic.id == id).map(|(name, _)| name.as_str())
    }

    /// Groups are spread over the brokers, so a client that asks only one of them misses some.
    pub fn coordinator(&self, group: &str) -> i32 {
        (group.bytes().map(usize::from).sum::<usize>() % self.brokers.len()) as i32
    }
}

impl TopicState {
    /// Whether the broker sets the timestamps.
    pub fn stamps_batches(&self) -> bool {
        self.configs["message.timestamp.type"] == "LogAppendTime"
    }
}

impl GroupState {
    pub fn state(&self) -> &'static str {
        if self.members.is_empty() { "Empty" } else { "Stable" }
    }
}
