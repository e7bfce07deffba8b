//! Short reads that are over at once: one record, a sample, or records that were seen before.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use ksift_filter::{Conditions, Matcher, Now};
use ksift_formats::{Body, Decoder, Decoders, Formats, Masked, Outgoing, Part, Record};

use crate::output::RowWriter;
use crate::{
    Cluster, Error, Event, Found, Isolation, Limits, OffsetRange, Plan, Query, Render, Search,
    Stop, Summary, Tally, Topics, catalog,
};

const SAMPLE_RECORDS: NonZeroU64 = NonZeroU64::new(100).unwrap();
/// A sample takes no further record once it holds this much.
const SAMPLE_BYTES: usize = 8 << 20;
const SAMPLE_TIME: Duration = Duration::from_secs(3);
/// Reading through this many offsets costs about as much as starting again after them.
const SHORT_GAP: i64 = 20_000;
pub(crate) const RUNS_AT_ONCE: usize = 4;

/// Some offsets of one partition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub topic: String,
    pub partition: i32,
    pub offsets: Vec<i64>,
}

impl Places {
    /// Groups records, each given as its topic, partition and offset, in order of topic.
    pub fn of<'a>(records: impl IntoIterator<Item = (&'a str, i32, i64)>) -> Vec<Self> {
        let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (topic, partition, offset) in records {
            grouped.entry((topic, partition)).or_default().push(offset);
        }
        let group = |((topic, partition), offsets): ((&str, _), _)| Self {
            topic: topic.to_owned(),
            partition,
            offsets,
        };
        grouped.into_iter().map(group).collect()
    }

    /// The query that spans one of the [`runs`].
    pub(crate) fn query(&self) -> Query {
        between(&self.topic, self.partition, self.offsets[0], self.offsets[self.offsets.len() - 1])
    }
}

/// Splits `places` into runs of rising offsets that are best read in one go.
pub(crate) fn runs(places: Vec<Places>) -> Vec<Places> {
    let mut runs = Vec::new();
    for Places { topic, partition, mut offsets } in places {
        offsets.sort_unstable();
        offsets.dedup();
        let run = |run: &[i64]| Places { topic: topic.clone(), partition, offsets: run.to_vec() };
        let is_near = |before: &i64, after: &i64| after.saturating_sub(*before) <= SHORT_GAP;
        runs.extend(offsets.chunk_by(is_near).map(run));
    }
    runs
}

/// The query for the offsets from `first` to `last` of one partition, whatever became of their
/// transactions.
pub fn between(topic: &str, partition: i32, first: i64, last: i64) -> Query {
    Query {
        topics: Topics::Names(vec![topic.to_owned()]),
        partitions: vec![partition..=partition],
        offsets: OffsetRange { first: Some(first), last: Some(last) },
        isolation: Isolation::Uncommitted,
        ..Query::default()
    }
}

impl Search {
    /// What may explain that a search ended with no match: the paths of its filter that none of
    /// the newest records has, or keys in another format.
    pub async fn hints(&mut self, summary: &Summary) -> Vec<String> {
        let Tally { scanned, matched, .. } = summary.progress.tally;
        let scope = self.scope.clone();
        let is_puzzling = matched == 0 && scanned > 0 && summary.stop != Stop::Cancelled;
        let Conditions { filter, key, .. } = &scope.query.conditions;
        let seeks_number = key.as_ref().is_some_and(|key| key.parse::<i64>().is_ok());
        if !is_puzzling || filter.is_none() && !seeks_number {
            return Vec::new();
        }
        let Ok(sample) = Sample::take(&scope.cluster, &scope.query).await else {
            return Vec::new();
        };
        sample.examine(|records, decoder| {
            let missing = scope.matcher.missing_paths(records, decoder);
            let of_keys = seeks_number.then(|| integer_keys(records, decoder)).flatten();
            missing.iter().map(ToString::to_string).chain(of_keys).collect()
        })
    }

    /// Runs to the end, and gives all the rows at once.
    pub async fn finish(mut self) -> (Vec<u8>, Box<Summary>) {
        let mut all = Vec::new();
        loop {
            match self.next().await {
                Event::Rows(rows) => all.extend_from_slice(rows.bytes()),
                Event::Done(summary) => return (all, summary),
                _ => {}
            }
        }
    }
}

/// Auto shows a big-endian integer as bytes, which no number that is typed can equal.
fn integer_keys(records: &[Record<'_>], decoder: &mut Decoder) -> Option<String> {
    let bits = records.iter().find_map(|record| match decoder.decode(record, Part::Key).body {
        Body::Bytes(key) if matches!(key.len(), 2 | 4 | 8) => Some(key.len() * 8),
        _ => None,
    })?;
    Some(format!("the keys are binary: if they are numbers, add --key-format int{bits}"))
}

/// Says why a partition that could be read gave no record at `offset`.
pub async fn why_absent(
    cluster: &Cluster,
    topic: &str,
    partition: i32,
    offset: i64,
    isolation: Isolation,
) -> Result<String, Error> {
    let topics = catalog::topics(cluster, Some(topic)).await?;
    let at = topics[0].partitions.iter().find(|at| at.partition == partition);
    let reason = match at.and_then(|at| at.start.zip(at.end)) {
        Some((start, end)) if start == end => "the partition is empty".to_owned(),
        Some((start, end)) if !(start..end).contains(&offset) => {
            format!("the partition holds offsets {start}..{}", end - 1)
        }
        _ if isolation == Isolation::Committed => {
            "it was compacted away, or is a transaction marker, or was aborted (see --isolation)"
                .to_owned()
        }
        _ => "it was compacted away, or is a transaction marker".to_owned(),
    };
    Ok(format!("no record at offset {offset} of {topic} partition {partition}: {reason}"))
}

/// Copies of a few recent records, from which to tell what a topic's data looks like.
pub struct Sample {
    records: Vec<Copied>,
    decoders: Decoders,
}

struct Copied {
    topic: String,
    partition: i32,
    offset: i64,
    timestamp: i64,
    bytes: Outgoing,
    masked: Vec<Masked>,
}

impl Sample {
    /// From the end of the partitions of `query`, whatever its range and its conditions.
    pub async fn take(cluster: &Cluster, query: &Query) -> Result<Self, Error> {
        let recent = Query {
            topics: query.topics.clone(),
            partitions: query.partitions.clone(),
            formats: query.formats.clone(),
            recent: true,
            ..Query::default()
        };
        let plan = Plan::search(cluster, recent, None).await?;
        let (decoders, copier) = (plan.scope.decoders.clone(), Arc::new(Copier::default()));
        let limits = Limits {
            matches: Some(SAMPLE_RECORDS),
            timeout: Some(SAMPLE_TIME),
            ..Limits::default()
        };
        plan.run(Some(copier.clone()), limits).finish().await;
        let (records, _) = std::mem::take(&mut *copier.0.lock().expect("copying does not panic"));
        Ok(Self { records, decoders })
    }

    /// Decoding may wait for a registry.
    pub fn examine<T>(&self, look: impl FnOnce(&[Record<'_>], &mut Decoder) -> T) -> T {
        let headers =
            Vec::from_iter(self.records.iter().map(|it| Vec::from_iter(it.bytes.headers())));
        let records = self.records.iter().zip(&headers).map(|(copy, headers)| Record {
            topic: &copy.topic,
            partition: copy.partition,
            offset: copy.offset,
            timestamp: copy.timestamp,
            masked: &copy.masked,
            ..copy.bytes.as_record(headers)
        });
        look(&records.collect::<Vec<_>>(), &mut self.decoders.decoder())
    }
}

impl Copied {
    fn of(record: &Record<'_>) -> Self {
        let Record { topic, partition, offset, timestamp, .. } = *record;
        let (topic, bytes) = (topic.to_owned(), Outgoing::copy_of(record));
        Self { topic, partition, offset, timestamp, bytes, masked: record.masked.to_vec() }
    }
}

/// The copies so far, and their size. It sees records that were read ahead, too.
#[derive(Default)]
struct Copier(Mutex<(Vec<Copied>, usize)>);

impl Render for Copier {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, _: &mut Decoder, _: &mut Vec<u8>| {
            let (records, bytes) = &mut *self.0.lock().expect("copying does not panic");
            if *bytes < SAMPLE_BYTES {
                *bytes += size_of::<Copied>() + found.size();
                records.push(Copied::of(&found.record));
            }
            false
        })
    }
}

/// Which of some given records match a filter.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Retested {
    pub matches: Vec<Places>,
    /// Records that are gone or unreadable, or to which the filter could not be applied.
    pub untested: usize,
    /// Why the first of those was so.
    pub reason: Option<String>,
}

/// Reads the records at `places` again, and puts them to a kJQ `filter`.
pub async fn retest(
    cluster: &Cluster,
    places: Vec<Places>,
    formats: &Formats,
    filter: &str,
) -> Result<Retested, Error> {
    let conditions = Conditions { filter: Some(filter.to_owned()), ..Conditions::default() };
    let decoders = Decoders::new(formats.clone(), &cluster.sources)?;
    let matcher = Arc::new(Matcher::new(&conditions, &decoders, Now::Moving)?);
    let read = |places| {
        let run = Run { places, matcher: matcher.clone(), doubt: Mutex::default() };
        Arc::new(run).read(cluster, formats)
    };
    let runs = Vec::from_iter(runs(places).into_iter().map(read));

    let mut all = Retested::default();
    let mut runs = stream::iter(runs).buffered(RUNS_AT_ONCE);
    while let Some(run) = runs.next().await.transpose()? {
        all.matches.extend(run.matches);
        all.untested += run.untested;
        all.reason = all.reason.or(run.reason);
    }
    Ok(all)
}

/// Offsets in rising order that lie close together. Its row for a record that it could test is
/// the offset, and then whether it matched.
struct Run {
    places: Places,
    matcher: Arc<Matcher>,
    doubt: Mutex<Option<String>>,
}

impl Run {
    async fn read(
        self: Arc<Self>,
        cluster: &Cluster,
        formats: &Formats,
    ) -> Result<Retested, Error> {
        let Places { topic, partition, offsets } = &self.places;
        let query = Query { formats: formats.clone(), ..self.places.query() };
        let plan = Plan::search(cluster, query, None).await?;
        let (rows, summary) = plan.run(Some(self.clone()), Limits::default()).finish().await;

        let (tested, _) = rows.as_chunks::<9>();
        let untested = offsets.len() - tested.len();
        let reason = (untested > 0).then(|| {
            let doubt = self.doubt.lock().expect("nothing panics under it").take();
            let unread = summary.problems.first().map(ToString::to_string);
            doubt.or(unread).unwrap_or_else(|| "deleted or compacted away since".to_owned())
        });
        let matched = tested.iter().filter(|[.., matched]| *matched == 1);
        let offsets: Vec<_> = matched.map(|[offset @ .., _]| i64::from_le_bytes(*offset)).collect();
        let matches = (!offsets.is_empty()).then(|| Places {
            topic: topic.clone(),
            partition: *partition,
            offsets,
        });
        Ok(Retested { matches: matches.into_iter().collect(), untested, reason })
    }
}

impl Render for Run {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut session = self.matcher.session();
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            if self.places.offsets.binary_search(&found.record.offset).is_err() {
                return false;
            }
            let verdict = session.test(&found.record, decoder);
            if let Some(doubt) = verdict.unanswered {
                self.doubt
                    .lock()
                    .expect("nothing panics under it")
                    .get_or_insert(doubt.to_string());
            } else {
                out.extend_from_slice(&found.record.offset.to_le_bytes());
                out.push(verdict.matched.into());
            }
            verdict.undecodable
        })
    }
}
