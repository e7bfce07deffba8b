//! The one place that decides whether a topic may be written to.

use ksift_kafka::Topic;
use ksift_policy::Action;

use super::Error;
use crate::{Cluster, catalog};

/// A topic that has passed the gate. Nothing else can be sent to.
#[derive(Debug, Clone)]
pub(super) struct Writable(Topic);

impl Writable {
    /// Never creates the topic.
    pub async fn admit(cluster: &Cluster, name: &str) -> Result<Self, Error> {
        Self::admit_cluster(cluster)?;
        cluster.require(Action::Produce, name)?;
        let topic = catalog::named_topics(cluster, &[name]).await?.remove(0);
        if topic.internal {
            return Err(Error::InternalTopic(name.to_owned()));
        }
        if topic.partitions.is_empty() {
            let error = ksift_kafka::Error::NoLeader;
            return Err(crate::Error::Topic { name: name.to_owned(), error }.into());
        }
        Ok(Self(topic))
    }

    /// For a job that learns its topics later, and should be refused at once.
    pub fn admit_cluster(cluster: &Cluster) -> Result<(), Error> {
        if cluster.is_read_only() { Err(Error::ReadOnly) } else { Ok(()) }
    }

    pub fn topic(&self) -> &Topic {
        &self.0
    }

    pub fn width(&self) -> usize {
        self.0.partitions.len()
    }

    pub fn check_partition(&self, index: i32) -> Result<(), Error> {
        let count = self.width();
        match usize::try_from(index).is_ok_and(|index| index < count) {
            true => Ok(()),
            false => {
                let topic = format!("`{}`", self.0.name);
                Err(crate::Error::UnknownPartition { index, topic, count }.into())
            }
        }
    }
}
