//! Listing and describing topics and groups.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use ksift_kafka::{BrokerId, Group, GroupListing, Lookup, Partition, Topic};
use ksift_policy::Action;
use serde::Serialize;

use crate::near::NearNames;
use crate::{Cluster, Error};

const GROUPS_AT_ONCE: usize = 8;

#[derive(Debug, Clone, Serialize)]
pub struct TopicInfo {
    pub name: Arc<str>,
    pub internal: bool,
    /// `None` if the user may not see the topic's settings.
    pub compacted: Option<bool>,
    /// The offsets between start and end, over all partitions; `None` if one of them failed.
    /// Compaction and transaction markers make it more than the number of records.
    pub offsets: Option<i64>,
    pub partitions: Vec<PartitionInfo>,
}

#[derive(Debug, Clone, Serialize)]
pub struct PartitionInfo {
    pub partition: i32,
    pub leader: Option<BrokerId>,
    pub replicas: usize,
    pub start: Option<i64>,
    /// The first offset of the oldest open transaction, or else the end.
    pub stable: Option<i64>,
    /// The offset that the next record will get.
    pub end: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct GroupInfo {
    pub name: String,
    pub kind: String,
    pub state: String,
    pub members: usize,
    pub topics: Vec<String>,
    /// Over the partitions with a committed offset; `None` if there is none, or one of them failed.
    pub lag: Option<i64>,
    pub partitions: Vec<GroupPartitionInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct GroupPartitionInfo {
    pub topic: String,
    pub partition: i32,
    pub committed: Option<i64>,
    pub end: Option<i64>,
    pub lag: Option<i64>,
    pub member: Option<String>,
}

/// The topic named, or every topic.
pub async fn topics(cluster: &Cluster, name: Option<&str>) -> Result<Vec<TopicInfo>, Error> {
    let topics = match name {
        Some(name) => named_topics(cluster, &[name]).await?,
        None => all_topics(cluster).await?,
    };
    Ok(describe_topics(cluster, &topics).await)
}

/// Every topic that the user may know of.
pub async fn all_topics(cluster: &Cluster) -> Result<Vec<Topic>, Error> {
    let mut topics = cluster.client.all_topics().await?;
    topics.retain(|topic| cluster.shows(&topic.name));
    Ok(topics)
}

/// Those of `names` that exist, and that the user may know of.
pub async fn known_topics(cluster: &Cluster, names: &[&str]) -> Result<Vec<Topic>, Error> {
    let shown = Vec::from_iter(names.iter().copied().filter(|name| cluster.shows(name)));
    Ok(cluster.client.topics(&shown).await?.into_iter().flatten().collect())
}

/// A group, less the topics that the user may not know of.
pub(crate) async fn group(
    cluster: &Cluster,
    listing: &GroupListing,
) -> Result<Group, ksift_kafka::Error> {
    let mut group = cluster.client.group(listing).await?;
    group.topics.retain(|topic| cluster.shows(topic));
    group.partitions.retain(|(topic, _), _| cluster.shows(topic));
    Ok(group)
}

/// Looks up the settings and offsets of `topics`.
pub async fn describe_topics(cluster: &Cluster, topics: &[Topic]) -> Vec<TopicInfo> {
    let names: Vec<_> = topics.iter().map(|topic| &*topic.name).collect();
    let (configs, partitions) =
        tokio::join!(cluster.client.topic_configs(&names), partitions(cluster, topics));
    let describe = |(topic, partitions): (&Topic, Vec<PartitionInfo>)| TopicInfo {
        name: topic.name.clone(),
        internal: topic.internal,
        compacted: configs.get(&*topic.name).map(|config| config.compacted),
        offsets: partitions.iter().map(|partition| Some(partition.end? - partition.start?)).sum(),
        partitions,
    };
    topics.iter().zip(partitions).map(describe).collect()
}

/// The partitions of each of `topics`, with their bounds.
async fn partitions(cluster: &Cluster, topics: &[Topic]) -> Vec<Vec<PartitionInfo>> {
    let mut all: Vec<_> = topics.iter().flat_map(|topic| topic.partitions.clone()).collect();
    let bounds =
        cluster.client.offsets(&mut all, &[Lookup::Start, Lookup::Stable, Lookup::End]).await;
    let describe = |(partition, bounds): (&Partition, &Result<Vec<i64>, ksift_kafka::Error>)| {
        let bound = |place: usize| bounds.as_ref().ok().map(|bounds| bounds[place]);
        PartitionInfo {
            partition: partition.index,
            leader: partition.leader,
            replicas: partition.replicas,
            start: bound(0),
            stable: bound(1),
            end: bound(2),
            error: bounds.as_ref().err().map(ToString::to_string),
        }
    };
    let mut described = all.iter().zip(&bounds).map(describe);
    topics.iter().map(|topic| described.by_ref().take(topic.partitions.len()).collect()).collect()
}

/// The group named, or every group; and the errors of brokers whose groups are missing.
pub async fn groups(
    cluster: &Cluster,
    name: Option<&str>,
) -> Result<(Vec<GroupInfo>, Vec<Error>), Error> {
    let (listings, errors) = match name {
        Some(name) => (vec![named_group(cluster, name).await?], Vec::new()),
        None => cluster.client.groups().await?,
    };
    let lookups: Vec<_> = listings.iter().map(|listing| group(cluster, listing)).collect();
    let groups: Vec<_> = stream::iter(lookups).buffered(GROUPS_AT_ONCE).collect().await;

    let mut names: Vec<_> =
        groups.iter().flatten().flat_map(|group| &group.topics).map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let topics = known_topics(cluster, &names).await?;
    let mut ends = HashMap::new();
    for (topic, partitions) in topics.iter().zip(partitions(cluster, &topics).await) {
        ends.extend(
            partitions.iter().filter_map(|at| Some(((&*topic.name, at.partition), at.end?))),
        );
    }

    let described = listings
        .into_iter()
        .zip(groups)
        .map(|(listing, group)| describe_group(listing, group, &ends));
    Ok((described.collect(), errors.into_iter().map(Error::from).collect()))
}

fn describe_group(
    listing: GroupListing,
    group: Result<Group, ksift_kafka::Error>,
    ends: &HashMap<(&str, i32), i64>,
) -> GroupInfo {
    let error = group.as_ref().err().map(ToString::to_string);
    let group = group.unwrap_or_else(|_| Group { state: listing.state, ..Group::default() });
    let partitions: Vec<_> = (group.partitions.into_iter())
        .map(|((topic, partition), at)| {
            let end = ends.get(&(&*topic, partition)).copied();
            let lag = end.zip(at.committed).map(|(end, committed)| (end - committed).max(0));
            GroupPartitionInfo {
                topic,
                partition,
                committed: at.committed,
                end,
                lag,
                member: at.member,
            }
        })
        .collect();
    let lags = partitions.iter().filter(|at| at.committed.is_some()).map(|at| at.lag);
    GroupInfo {
        name: listing.name,
        kind: listing.kind,
        state: group.state,
        members: group.members,
        topics: group.topics.into_iter().collect(),
        lag: lags.reduce(|sum, lag| Some(sum? + lag?)).flatten(),
        partitions,
        error,
    }
}

/// The topics named. Only if one is missing is the list of all topics loaded, for suggestions.
pub(crate) async fn named_topics(cluster: &Cluster, names: &[&str]) -> Result<Vec<Topic>, Error> {
    let mut hidden = names.iter().filter(|name| !cluster.shows(name));
    hidden.try_for_each(|name| cluster.require(Action::Query, name))?;
    let mut topics = Vec::new();
    for (name, topic) in names.iter().zip(cluster.client.topics(names).await?) {
        match topic {
            Ok(topic) => topics.push(topic),
            Err(ksift_kafka::Error::UnknownTopic(name)) => {
                let all = all_topics(cluster).await.unwrap_or_default();
                return Err(Error::UnknownTopic {
                    near: NearNames::of(&name, all.iter().map(|topic| &*topic.name)),
                    name,
                });
            }
            Err(error) => return Err(Error::Topic { name: (*name).to_owned(), error }),
        }
    }
    Ok(topics)
}

pub(crate) async fn named_group(cluster: &Cluster, name: &str) -> Result<GroupListing, Error> {
    let (listings, errors) = cluster.client.groups().await?;
    if let Some(listing) = listings.iter().find(|listing| listing.name == name) {
        return Ok(listing.clone());
    }
    // The broker that did not answer may be the one that has it.
    Err(errors.into_iter().next().map_or_else(
        || Error::UnknownGroup {
            name: name.to_owned(),
            near: NearNames::of(name, listings.iter().map(|listing| &*listing.name)),
        },
        Error::from,
    ))
}
