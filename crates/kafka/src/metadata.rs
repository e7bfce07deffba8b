//! Topics, their partitions, and which broker leads each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::Arc;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use kafka_protocol::messages::{MetadataRequest, TopicName};
use uuid::Uuid;

use crate::connection::Call;
use crate::{Address, Client, Error};

const MAX_TOPIC_NAME_BYTES: usize = 249;

impl Call for MetadataRequest {
    // Before version 4, asking for a topic may create it.
    const SPOKEN: RangeInclusive<i16> = 4..=12;
}

pub type BrokerId = i32;

#[derive(Debug, Clone)]
pub struct Topic {
    pub name: Arc<str>,
    /// Kafka's own, such as `__consumer_offsets`.
    pub internal: bool,
    /// In order of index.
    pub partitions: Vec<Partition>,
}

/// A partition, and where it was when last looked up.
#[derive(Debug, Clone)]
pub struct Partition {
    pub topic: Arc<str>,
    /// Tells the topic from an earlier one of the same name. Nil before Kafka 2.8.
    pub topic_id: Uuid,
    pub index: i32,
    pub leader: Option<BrokerId>,
    /// Rises with each new leader; -1 if the broker does not tell.
    pub leader_epoch: i32,
    pub replicas: usize,
}

impl Partition {
    pub(crate) fn topic_name(&self) -> TopicName {
        topic_name(&self.topic)
    }
}

pub(crate) fn topic_name(name: &str) -> TopicName {
    TopicName(name.to_owned().into())
}

impl Client {
    /// Every topic that the user may describe, by name.
    pub async fn all_topics(&self) -> Result<Vec<Topic>, Error> {
        let topics = self.metadata(None).await?;
        // A topic that is deleted while it is listed is simply gone.
        topics.into_values().filter(|topic| !matches!(topic, Err(Error::UnknownTopic(_)))).collect()
    }

    /// The topics named, each with its own outcome, in the same order.
    pub async fn topics(&self, names: &[&str]) -> Result<Vec<Result<Topic, Error>>, Error> {
        let possible: Vec<_> =
            names.iter().copied().filter(|name| name.len() <= MAX_TOPIC_NAME_BYTES).collect();
        let found = self.metadata(Some(&possible)).await?;
        let outcome = |name: &&str| {
            found
                .get(*name)
                .cloned()
                .unwrap_or_else(|| Err(Error::UnknownTopic((*name).to_owned())))
        };
        Ok(names.iter().map(outcome).collect())
    }

    /// Looks up where `partitions` are now. The outcome for each says if its topic is gone.
    pub async fn relocate(
        &self,
        partitions: &mut [&mut Partition],
    ) -> Result<Vec<Result<(), Error>>, Error> {
        let names: BTreeSet<_> =
            partitions.iter().map(|partition| partition.topic.clone()).collect();
        let found =
            self.metadata(Some(&names.iter().map(|name| &**name).collect::<Vec<_>>())).await?;
        let place = |partition: &&mut Partition| (partition.leader, partition.leader_epoch);
        let before: Vec<_> = partitions.iter().map(place).collect();
        let relocate = |known: &mut &mut Partition| {
            let topic = found
                .get(&*known.topic)
                .ok_or(Error::Unanswered)?
                .as_ref()
                .map_err(Error::clone)?;
            let recreated = |now: &Partition| {
                !now.topic_id.is_nil() && !known.topic_id.is_nil() && now.topic_id != known.topic_id
            };
            if topic.partitions.first().is_some_and(recreated) {
                return Err(Error::TopicRecreated(known.topic.to_string()));
            }
            // The broker that answered may know less than one that answered earlier.
            let now = topic
                .partitions
                .binary_search_by_key(&known.index, |now| now.index)
                .map(|at| &topic.partitions[at]);
            if let Ok(now) = now
                && now.leader_epoch >= known.leader_epoch
            {
                **known = now.clone();
            }
            Ok(())
        };
        let outcomes = partitions.iter_mut().map(relocate).collect();
        if partitions.iter().map(place).zip(before).any(|(now, before)| now == before) {
            self.state().doubts_informant = true;
        }
        Ok(outcomes)
    }

    /// The id that the cluster gave itself, if it has one.
    pub async fn cluster_id(&self) -> Result<Option<String>, Error> {
        let request = MetadataRequest::default().with_topics(Some(Vec::new()));
        Ok(self.call_any(|_| request.clone()).await?.cluster_id.map(|id| id.to_string()))
    }

    /// Also notes the cluster's brokers.
    pub(crate) async fn metadata(
        &self,
        names: Option<&[&str]>,
    ) -> Result<BTreeMap<String, Result<Topic, Error>>, Error> {
        if let Some(store) = self.store() {
            return Ok(store.metadata());
        }
        let wanted =
            |name: &&str| MetadataRequestTopic::default().with_name(Some(topic_name(name)));
        let request = MetadataRequest::default()
            .with_topics(names.map(|names| names.iter().map(wanted).collect()))
            .with_allow_auto_topic_creation(false);
        let response = self.call_any(|_| request.clone()).await?;
        let brokers = response.brokers.iter().filter_map(|broker| {
            let address =
                Address { host: broker.host.to_string(), port: broker.port.try_into().ok()? };
            Some((broker.node_id.0, address))
        });
        // A broker that is just starting may know of none, not even of itself.
        if !response.brokers.is_empty() {
            self.state().brokers = brokers.collect();
        }
        let named = |topic: &MetadataResponseTopic| {
            let name = topic.name.as_ref()?.to_string();
            Some((name.clone(), read_topic(name, topic)))
        };
        Ok(response.topics.iter().filter_map(named).collect())
    }
}

fn read_topic(name: String, topic: &MetadataResponseTopic) -> Result<Topic, Error> {
    if topic.error_code == ResponseError::UnknownTopicOrPartition.code() {
        return Err(Error::UnknownTopic(name));
    }
    Error::check(topic.error_code)?;
    let name: Arc<str> = name.into();
    let mut partitions: Vec<_> = (topic.partitions.iter())
        .map(|partition| Partition {
            topic: name.clone(),
            topic_id: topic.topic_id,
            index: partition.partition_index,
            leader: Some(partition.leader_id.0).filter(|&leader| leader >= 0),
            leader_epoch: partition.leader_epoch,
            replicas: partition.replica_nodes.len(),
        })
        .collect();
    partitions.sort_by_key(|partition| partition.index);
    Ok(Topic { name, internal: topic.is_internal, partitions })
}

/// The places in `partitions` of those that each broker leads.
pub(crate) fn by_leader<'a>(
    partitions: impl IntoIterator<Item = (usize, &'a Partition)>,
) -> HashMap<BrokerId, Vec<usize>> {
    let mut led: HashMap<_, Vec<_>> = HashMap::new();
    for (place, partition) in partitions {
        if let Some(leader) = partition.leader {
            led.entry(leader).or_default().push(place);
        }
    }
    led
}
