//! Which partitions a query means.

use ksift_formats::{Encoder, Part, Target};
use ksift_kafka::{Partition, Topic};
use ksift_policy::Action;

use super::Scope;
use super::bounds::Start;
use crate::{COMMITTED, Error, Topics, catalog};

pub(super) struct Selection {
    /// In order of topic and index.
    pub partitions: Vec<Partition>,
    pub start: Start,
}

/// When `strict`, what the query names must exist. Later, topics may come and go.
pub(super) async fn select(scope: &Scope, strict: bool) -> Result<Selection, Error> {
    let (cluster, query) = (&scope.cluster, &scope.query);
    let mut start = Start::AsQueried;
    let mut topics = match &query.topics {
        Topics::Names(names) if names.is_empty() && cluster.client.is_offline() => {
            catalog::all_topics(cluster).await?
        }
        Topics::Names(names) if names.is_empty() => return Err(Error::NoTopics),
        Topics::Names(names) => by_name(scope, names.iter(), strict).await?,
        Topics::Regex(source) => {
            let regex = regex::Regex::new(source).map_err(Error::TopicRegex)?;
            let mut topics = catalog::all_topics(cluster).await?;
            topics.retain(|topic| {
                !topic.internal
                    && regex.is_match(&topic.name)
                    && cluster.allows(Action::Query, &topic.name)
            });
            // A tail can wait for the first.
            if topics.is_empty() && strict && !scope.follow {
                return Err(Error::NoTopicMatches(source.clone()));
            }
            topics
        }
        Topics::Group(name) => {
            let group =
                catalog::group(cluster, &catalog::named_group(cluster, name).await?).await?;
            if group.topics.is_empty() && strict {
                return Err(Error::IdleGroup(name.clone()));
            }
            let topics = by_name(scope, group.topics.iter(), strict).await?;
            if query.from.as_deref() == Some(COMMITTED) {
                start = Start::Committed(group);
            }
            topics
        }
    };
    topics.sort_by(|a, b| a.name.cmp(&b.name));
    topics.dedup_by(|a, b| a.name == b.name);

    let widest = topics.iter().max_by_key(|topic| topic.partitions.len());
    if let Some(widest) = widest.filter(|_| strict)
        && let count = widest.partitions.len()
        && let Some(beyond) = query.partitions.iter().find(|chosen| *chosen.end() as usize >= count)
    {
        let index = (count as i32).max(*beyond.start());
        return Err(Error::UnknownPartition { index, topic: format!("`{}`", widest.name), count });
    }

    let implied = scope.matcher.bounds().partition;
    let mut partitions = Vec::new();
    for topic in topics.into_iter().filter(|topic| !topic.partitions.is_empty()) {
        let of_key = partition_of_key(scope, &topic)?;
        partitions.extend(topic.partitions.into_iter().filter(|Partition { index, .. }| {
            (query.partitions.is_empty()
                || query.partitions.iter().any(|chosen| chosen.contains(index)))
                && implied.contains(&i64::from(*index))
                && of_key.is_none_or(|of_key| of_key == *index)
        }));
    }
    Ok(Selection { partitions, start })
}

async fn by_name(
    scope: &Scope,
    names: impl Iterator<Item = &String>,
    strict: bool,
) -> Result<Vec<Topic>, Error> {
    let names: Vec<_> = names.map(String::as_str).collect();
    names.iter().try_for_each(|name| scope.cluster.require(Action::Query, name))?;
    if strict {
        return catalog::named_topics(&scope.cluster, &names).await;
    }
    let mut topics = scope.cluster.client.topics(&names).await?;
    topics.retain(|topic| !matches!(topic, Err(ksift_kafka::Error::UnknownTopic(_))));
    Ok(topics.into_iter().collect::<Result<_, _>>()?)
}

fn partition_of_key(scope: &Scope, topic: &Topic) -> Result<Option<i32>, Error> {
    let Some(partitioner) = scope.query.partitioner else { return Ok(None) };
    let key = scope.query.conditions.key.as_ref();
    let key = key
        .ok_or_else(|| Error::contradiction("partitioner", "a partitioner needs a key to place"))?;
    if scope.cluster.masks().cover(&topic.name).is_some_and(|cover| cover.covers(Part::Key)) {
        let reason = "the keys are masked, so their partition cannot be worked out";
        return Err(Error::contradiction("partitioner", reason));
    }
    let target = Target {
        format: scope.query.formats.key.clone(),
        topic: topic.name.to_string(),
        part: Part::Key,
        ..Target::default()
    };
    let bytes = Encoder::new(&target, &scope.cluster.sources)?.encode(key)?;
    Ok(Some(partitioner.partition(&bytes, topic.partitions.len())))
}
