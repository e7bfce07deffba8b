//! Consumer groups, seen from outside: what they read, and how far they have come.

mod members;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use futures_util::future::join_all;
use kafka_protocol::messages::describe_share_group_offsets_request::DescribeShareGroupOffsetsRequestGroup;
use kafka_protocol::messages::{
    DescribeShareGroupOffsetsRequest, GroupId, ListGroupsRequest, OffsetFetchRequest,
};
use tokio::time::sleep_until;

use crate::connection::Call;
use crate::{BrokerId, Client, Error, Retry};

impl Call for ListGroupsRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=5;
}

impl Call for OffsetFetchRequest {
    // Version 2 can ask for all topics. Version 8 only adds asking for several groups at once.
    const SPOKEN: RangeInclusive<i16> = 2..=7;
}

impl Call for DescribeShareGroupOffsetsRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=1;
}

/// A group as its coordinator lists it.
#[derive(Debug, Clone)]
pub struct GroupListing {
    pub name: String,
    /// `classic`, `consumer` (KIP-848), `share` or `streams`.
    pub kind: String,
    /// Such as `Stable` or `Empty`. Brokers before Kafka 2.6 do not list it.
    pub state: String,
    coordinator: BrokerId,
}

#[derive(Debug, Clone, Default)]
pub struct Group {
    pub state: String,
    pub members: usize,
    /// The topics that it subscribes to, is assigned or has committed offsets for.
    pub topics: BTreeSet<String>,
    /// By topic and index.
    pub partitions: BTreeMap<(String, i32), GroupPartition>,
}

#[derive(Debug, Clone, Default)]
pub struct GroupPartition {
    /// The next offset that the group will read.
    pub committed: Option<i64>,
    /// The client id and host of a member that it is assigned to.
    pub member: Option<String>,
}

impl Group {
    fn partition(&mut self, topic: &str, index: i32) -> &mut GroupPartition {
        self.topics.insert(topic.to_owned());
        self.partitions.entry((topic.to_owned(), index)).or_default()
    }

    fn commit(
        &mut self,
        topic: &str,
        index: i32,
        offset: i64,
        error_code: i16,
    ) -> Result<(), Error> {
        Error::check(error_code)?;
        if offset >= 0 {
            self.partition(topic, index).committed = Some(offset);
        }
        Ok(())
    }
}

impl Client {
    /// Every group that the user may describe, by name, and the errors of any brokers that could
    /// not list theirs.
    ///
    /// This is also how a group's coordinator is found. FindCoordinator would create the offsets
    /// topic on a cluster that has none yet.
    pub async fn groups(&self) -> Result<(Vec<GroupListing>, Vec<Error>), Error> {
        self.metadata(Some(&[])).await?;
        let brokers: Vec<_> = self.state().brokers.keys().copied().collect();
        let (mut groups, mut errors) = (Vec::new(), Vec::new());
        for listed in join_all(brokers.into_iter().map(|broker| self.groups_at(broker))).await {
            match listed {
                Ok(listed) => groups.extend(listed),
                Err(error) => errors.push(error),
            }
        }
        groups.sort_by(|a, b| a.name.cmp(&b.name));
        groups.dedup_by(|a, b| a.name == b.name);
        Ok((groups, errors))
    }

    async fn groups_at(&self, coordinator: BrokerId) -> Result<Vec<GroupListing>, Error> {
        let mut retry = Retry::default();
        let response = loop {
            let response = self.call(coordinator, |_| ListGroupsRequest::default()).await?;
            // A broker that has just started is still loading its groups.
            let Err(error) = Error::check(response.error_code) else { break response };
            sleep_until(retry.after(&error, self.settings().start_patience).ok_or(error)?).await;
        };
        let listings = response.groups.iter().map(|group| GroupListing {
            name: group.group_id.to_string(),
            kind: if group.group_type.is_empty() {
                "classic".to_owned()
            } else {
                group.group_type.to_lowercase()
            },
            state: group.group_state.to_string(),
            coordinator,
        });
        Ok(listings.collect())
    }

    /// A group's members, assignments and committed offsets.
    pub async fn group(&self, listing: &GroupListing) -> Result<Group, Error> {
        let id = GroupId(listing.name.clone().into());
        let mut group = members::describe(self, listing, &id).await?;
        if listing.kind == "share" {
            let wanted = DescribeShareGroupOffsetsRequestGroup::default()
                .with_group_id(id)
                .with_topics(None);
            let request = DescribeShareGroupOffsetsRequest::default().with_groups(vec![wanted]);
            for answer in self.call(listing.coordinator, |_| request.clone()).await?.groups {
                Error::check(answer.error_code)?;
                for (topic, at) in answer
                    .topics
                    .iter()
                    .flat_map(|topic| topic.partitions.iter().map(move |at| (topic, at)))
                {
                    group.commit(
                        &topic.topic_name,
                        at.partition_index,
                        at.start_offset,
                        at.error_code,
                    )?;
                }
            }
        } else {
            let request = OffsetFetchRequest::default().with_group_id(id).with_topics(None);
            let answer = self.call(listing.coordinator, |_| request.clone()).await?;
            Error::check(answer.error_code)?;
            for topic in &answer.topics {
                for at in &topic.partitions {
                    group.commit(
                        &topic.name,
                        at.partition_index,
                        at.committed_offset,
                        at.error_code,
                    )?;
                }
            }
        }
        Ok(group)
    }
}
