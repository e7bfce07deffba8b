//! Looking up which offsets of each partition a query must read.

use futures_util::{StreamExt, stream};
use ksift_kafka::batch::Batches;
use ksift_kafka::{Ask, Group, Lookup, Partition};

use super::{Leg, Mark, Phase, Scope};
use crate::read::TRUNCATED;
use crate::{Isolation, Problem};

const PROBES_AT_ONCE: usize = 8;

/// Where a partition that has not been planned before starts.
pub(super) enum Start {
    /// At the query's first time or offset, or else at the start of the log.
    AsQueried,
    /// With the next record.
    AtEnd,
    /// At the group's committed offset, or else at the start of the log.
    Committed(Group),
}

impl Start {
    fn committed(&self, partition: &Partition) -> Option<i64> {
        let Self::Committed(group) = self else { return None };
        group.partitions.get(&(partition.topic.to_string(), partition.index))?.committed
    }
}

/// Plans the `marks` that are not planned yet, and moves the ends of the others up to the present.
/// Gives a problem for each partition that does not answer.
pub(super) async fn look_up(scope: &Scope, marks: &mut [Mark], start: &Start) -> Vec<Problem> {
    let (client, window) = (&scope.cluster.client, &scope.window);
    // The stable offset is asked for before the end, so that it cannot overtake it.
    let mut lookups = vec![Lookup::Start, Lookup::Stable, Lookup::End];
    let began = marks.iter().any(|mark| mark.missed_start).then_some(scope.now);
    let times = [window.from, window.to, window.sweep_to, began];
    lookups.extend(times.into_iter().flatten().map(Lookup::Time));

    let mut partitions: Vec<_> = marks.iter().map(|mark| mark.partition.clone()).collect();
    let answers = client.offsets(&mut partitions, &lookups).await;
    let mut problems = Vec::new();
    for ((mark, partition), answer) in marks.iter_mut().zip(partitions).zip(answers) {
        mark.partition = partition;
        match answer {
            Ok(offsets) => {
                let mut of_times = offsets[3..].iter().copied();
                let [from, to, sweep_to, began] =
                    times.map(|time| time.and_then(|_| of_times.next()));
                let log = Log {
                    start: offsets[0],
                    stable: offsets[1],
                    end: offsets[2],
                    from,
                    to,
                    sweep_to,
                    began,
                };
                problems.extend(plan(scope, mark, &log, start));
            }
            Err(error) => {
                mark.missed_start |= matches!(start, Start::AtEnd);
                problems.push(mark.problem(None, error));
            }
        }
    }
    drop_needless_sweeps(scope, marks).await;
    problems
}

/// A partition's bounds, and the offsets at which the window's times first appear in it.
struct Log {
    start: i64,
    stable: i64,
    end: i64,
    from: Option<i64>,
    to: Option<i64>,
    sweep_to: Option<i64>,
    /// That of the time at which the query began.
    began: Option<i64>,
}

fn plan(scope: &Scope, mark: &mut Mark, log: &Log, start: &Start) -> Option<Problem> {
    let wanted = &scope.offsets;
    mark.stable = log.stable;
    mark.horizon = if scope.query.isolation == Isolation::Committed { log.stable } else { log.end };

    let committed = start.committed(&mark.partition);
    if !mark.planned {
        let asked = scope.query.offsets;
        // `0..` is a way of saying "from the start", and the lookup of one record explains itself.
        let is_range = asked.first != asked.last && asked.range() != (0..i64::MAX);
        let first = committed.or(is_range.then_some(0));
        let expired = |first: i64| Leg::new(first.max(wanted.start), log.start.min(wanted.end));
        mark.expired = first.map_or(0, |first| expired(first).len());
    }
    let reached = if mark.planned { mark[Phase::Main].offsets.start } else { 0 };
    let first = match start {
        _ if mark.planned => reached,
        _ if mark.missed_start => mark.horizon.min(log.began.unwrap_or(i64::MAX)),
        Start::AtEnd => mark.horizon,
        Start::AsQueried => log.start.max(log.from.unwrap_or(0)),
        Start::Committed(_) => log.start.max(log.from.max(committed).unwrap_or(0)),
    };
    let first = first.max(wanted.start).min(log.end);
    let whole_end = log.end.min(wanted.end);
    let end = whole_end.min(log.sweep_to.unwrap_or(i64::MAX));
    let shown_end = end.min(mark.horizon);
    let likely_end = shown_end.min(log.to.unwrap_or(i64::MAX));

    mark[Phase::Main].offsets = Leg::new(first, likely_end).offsets;
    mark[Phase::Late] = Leg::new(first.max(likely_end), shown_end);
    mark[Phase::Pending] =
        if scope.follow { Leg::default() } else { Leg::new(first.max(shown_end), end) };
    mark.unswept = Leg::new(first.max(end), whole_end).len();
    (mark.planned, mark.missed_start) = (true, false);
    (reached > log.end).then(|| mark.problem(Some(log.end..reached), TRUNCATED))
}

/// Where the broker sets the timestamps, no record is late. The topic's setting alone does not
/// show that, for it may have been changed since: the records just past the window must agree.
async fn drop_needless_sweeps(scope: &Scope, marks: &mut [Mark]) {
    let client = &scope.cluster.client;
    let mut sweeps: Vec<_> = marks.iter_mut().filter(|mark| mark[Phase::Late].len() > 0).collect();
    let mut topics: Vec<_> = sweeps.iter().map(|mark| &*mark.partition.topic).collect();
    topics.dedup();
    if topics.is_empty() {
        return;
    }
    let configs = client.topic_configs(&topics).await;
    sweeps.retain(|mark| {
        configs.get(&*mark.partition.topic).is_some_and(|config| config.log_append_time)
    });

    let probes: Vec<_> =
        sweeps.into_iter().map(|mark| drop_sweep_if_stamped(scope, mark)).collect();
    stream::iter(probes).buffer_unordered(PROBES_AT_ONCE).count().await;
}

async fn drop_sweep_if_stamped(scope: &Scope, mark: &mut Mark) -> Option<()> {
    let late = mark[Phase::Late].offsets.start;
    let asks = [Ask { partition: mark.partition.clone(), offset: late, max_bytes: 1 }];
    let (client, isolation) = (&scope.cluster.client, ksift_kafka::Isolation::Uncommitted);
    let fetched = client
        .fetch(mark.partition.leader?, &asks, isolation, 1, std::time::Duration::ZERO)
        .await
        .ok()?
        .pop()?
        .ok()?;
    if Batches::new(&fetched.batches).next()?.ok()?.has_append_time() {
        mark[Phase::Late] = Leg::new(late, late);
        mark[Phase::Pending] = Leg::default();
        mark.unswept = 0;
    }
    Some(())
}
