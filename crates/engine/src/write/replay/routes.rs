//! Which topic and partition each copy goes to.

use std::collections::BTreeMap;
use std::sync::Arc;

use ksift_kafka::Topic;

use super::{Destination, Placement, Replay};
use crate::archive::Row;
use crate::write::Error;
use crate::write::gate::Writable;
use crate::write::report::Halt;
use crate::{Cluster, Plan};

/// A source is a partition that is read, by its place in the plan.
#[derive(Clone)]
pub(super) struct Routes {
    header: Option<String>,
    placement: Option<Placement>,
    /// In order of topic and partition, each with the number of its topic's partitions.
    sources: Vec<(Arc<str>, i32, usize)>,
    /// The source of the last row, which is most likely that of the next.
    recent: usize,
    pub targets: Vec<Target>,
}

#[derive(Clone)]
pub(super) struct Target {
    pub to: Writable,
    pub records: u64,
}

impl Routes {
    pub fn new(replay: &Replay, plan: &Plan, topics: &[Topic]) -> Self {
        let widths = BTreeMap::from_iter(topics.iter().map(|it| (&it.name, it.partitions.len())));
        let sources = plan.marks.iter().map(|mark| &mark.partition);
        Self {
            header: match &replay.into {
                Destination::Topic(_) => None,
                Destination::Header(name) => Some(name.clone()),
            },
            placement: replay.placement,
            sources: sources.map(|at| (at.topic.clone(), at.index, widths[&at.topic])).collect(),
            recent: 0,
            targets: Vec::new(),
        }
    }

    /// Gives the topic's place among the targets.
    pub async fn admit(&mut self, cluster: &Cluster, topic: &str) -> Result<usize, Error> {
        self.targets.push(Target { to: Writable::admit(cluster, topic).await?, records: 0 });
        Ok(self.targets.len() - 1)
    }

    #[inline]
    pub fn source(&mut self, row: &Row<'_>) -> usize {
        let compare = |(topic, partition, _): &(Arc<str>, i32, usize)| {
            (topic.as_bytes(), *partition).cmp(&(row.topic, row.partition))
        };
        if compare(&self.sources[self.recent]).is_ne() {
            self.recent = self.sources.binary_search_by(compare).expect("a row is of the plan");
        }
        self.recent
    }

    pub fn source_topic(&self, source: usize) -> &str {
        &self.sources[source].0
    }

    /// The place of the topic that `row` goes to, which is admitted when it is first met.
    #[inline]
    pub async fn target(&mut self, cluster: &Cluster, row: &Row<'_>) -> Result<usize, Halt> {
        let Some(header) = &self.header else { return Ok(0) };
        let named = row.headers().filter(|(name, _)| *name == header.as_bytes()).last();
        let topic = named.and_then(|(_, value)| str::from_utf8(value?).ok());
        let topic = topic.filter(|topic| !topic.is_empty());
        let topic =
            topic.ok_or_else(|| Halt::invalid(format!("no header `{header}` names a topic")))?;
        match self.targets.iter().position(|target| *target.to.topic().name == *topic) {
            Some(known) => Ok(known),
            None => Ok(Box::pin(self.admit(cluster, topic)).await?),
        }
    }

    /// Whether the records of a source have a place in a target.
    #[inline]
    pub fn check(&self, source: usize, target: usize) -> Result<(), Error> {
        let (&(_, partition, from), to) = (&self.sources[source], &self.targets[target].to);
        match self.placement {
            None if from != to.width() => {
                Err(Error::Placement { topic: to.topic().name.to_string(), from, to: to.width() })
            }
            Some(Placement::Same) => to.check_partition(partition),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn partition(&self, source: usize, target: usize, key: Option<&[u8]>) -> i32 {
        let (partition, width) = (self.sources[source].1, self.targets[target].to.width());
        match (self.placement, key) {
            (Some(Placement::Hashed(partitioner)), Some(key)) => partitioner.partition(key, width),
            (Some(Placement::Hashed(_)), None) => partition % width as i32,
            _ => partition,
        }
    }

    pub fn counts(&self) -> BTreeMap<String, u64> {
        self.targets.iter().map(|it| (it.to.topic().name.to_string(), it.records)).collect()
    }
}
