//! The handle that sets a consumer group's offsets and members.

use std::sync::Arc;

use super::Shared;
use super::cluster::GroupState;

/// A classic consumer group.
#[derive(Clone)]
pub struct Group {
    shared: Arc<Shared>,
    name: String,
}

impl Group {
    pub(super) fn new(shared: Arc<Shared>, name: &str) -> Self {
        Self { shared, name: name.into() }
    }

    /// Sets the offset that the group would read next.
    pub fn commit(&self, topic: &str, partition: i32, offset: i64) -> &Self {
        self.change(|group| {
            group.offsets.entry(topic.into()).or_default().insert(partition, offset);
        })
    }

    /// Gives partitions to the member with this client id, which joins if it is new.
    pub fn assign(
        &self,
        client: &str,
        topic: &str,
        partitions: impl IntoIterator<Item = i32>,
    ) -> &Self {
        self.change(|group| {
            let member = group.members.entry(client.into()).or_default();
            member.entry(topic.into()).or_default().extend(partitions);
        })
    }

    fn change(&self, change: impl FnOnce(&mut GroupState)) -> &Self {
        self.shared.change(|cluster| change(cluster.groups.entry(self.name.clone()).or_default()));
        self
    }
}
