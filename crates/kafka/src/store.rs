//! Logs that are kept somewhere other than on brokers, and read through the same [`Client`].
//!
//! [`Client`]: crate::Client

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use crate::{Ask, Error, Fetched, Isolation, Lookup, Partition, Topic};

/// Answers as a broker would. Its calls may wait for a disk, but for nothing slower.
pub trait Store: Send + Sync {
    /// Each topic's name and number of partitions.
    fn topics(&self) -> Vec<(&str, usize)>;

    fn look_up(&self, partition: &Partition, lookup: Lookup) -> Result<i64, Error>;

    /// Whole batches, within the size asked for; but at least one if it `may_exceed` that.
    fn fetch(&self, ask: &Ask, isolation: Isolation, may_exceed: bool) -> Result<Fetched, Error>;
}

impl dyn Store {
    pub(crate) fn metadata(&self) -> BTreeMap<String, Result<Topic, Error>> {
        let describe = |(name, count): (&str, usize)| {
            let topic = Arc::<str>::from(name);
            let partition = |index| Partition {
                topic: topic.clone(),
                topic_id: Uuid::nil(),
                index,
                leader: Some(0),
                leader_epoch: -1,
                replicas: 1,
            };
            let partitions = (0..).take(count).map(partition).collect();
            (name.to_owned(), Ok(Topic { name: topic, internal: false, partitions }))
        };
        self.topics().into_iter().map(describe).collect()
    }

    pub(crate) fn offsets(
        &self,
        partitions: &[&Partition],
        lookups: &[Lookup],
    ) -> Vec<Result<Vec<i64>, Error>> {
        let offsets =
            |partition| lookups.iter().map(move |&lookup| self.look_up(partition, lookup));
        partitions.iter().map(|partition| offsets(partition).collect()).collect()
    }

    pub(crate) fn fetch_all(
        &self,
        asks: &[Ask],
        isolation: Isolation,
        max_bytes: usize,
    ) -> Vec<Result<Fetched, Error>> {
        let mut sent = 0;
        let fetch = |ask: &Ask| {
            let max_bytes = ask.max_bytes.min(max_bytes.saturating_sub(sent));
            let fetched = self.fetch(&Ask { max_bytes, ..ask.clone() }, isolation, sent == 0);
            fetched.inspect(|fetched| sent += fetched.batches.len())
        };
        asks.iter().map(fetch).collect()
    }
}
