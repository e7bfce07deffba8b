//! What only a live tail does: looking out for new partitions and stalled ones, and deciding when
//! to give up.

use std::sync::Arc;
use std::time::Duration;

use ksift_kafka::{Client, Lookup, Partition};
use tokio::task::JoinSet;

use crate::plan::{Mark, Scope};
use crate::read::{Health, Reader, is_topic_gone};
use crate::{Isolation, Topics};

/// A transaction that stays open for this long is worth a word.
const STALL: Duration = Duration::from_secs(5);

pub(super) enum Finding {
    Partitions(Vec<Mark>),
    Notice(String),
}

/// A tail's tasks beside its reading. Each ends with its first finding.
#[derive(Default)]
pub(super) struct Lookout(JoinSet<Finding>);

impl Lookout {
    /// Looks for partitions that are new, or could not be planned before.
    pub fn discover(&mut self, scope: &Arc<Scope>, known: &[Mark]) {
        // A pattern means listing every topic, which is more work for a large cluster.
        let is_named = matches!(scope.query.topics, Topics::Names(_));
        let pause = Duration::from_secs(if is_named { 1 } else { 2 });
        let (scope, known) = (scope.clone(), known.to_vec());
        self.0.spawn(async move {
            loop {
                tokio::time::sleep(pause).await;
                // What fails now is found, from its start, the next time.
                let (mut new, _) = scope.discover(&known).await.unwrap_or_default();
                new.extend(scope.plan_again(&known).await);
                new.retain(|mark| mark.planned);
                if !new.is_empty() {
                    return Finding::Partitions(new);
                }
            }
        });
    }

    /// A partition that waits for a transaction would otherwise look like an idle one.
    pub fn watch_transactions(&mut self, scope: &Scope, marks: &[Mark]) {
        if scope.query.isolation == Isolation::Committed {
            let partitions = marks.iter().map(|mark| mark.partition.clone()).collect();
            self.0.spawn(first_stall(scope.cluster.client.clone(), partitions));
        }
    }

    pub fn found(&mut self) -> Option<Finding> {
        self.0.try_join_next()?.ok()
    }

    /// `None` at once if nothing is being looked for. It may be cancelled.
    pub async fn wait(&mut self) -> Option<Finding> {
        self.0.join_next().await?.ok()
    }

    pub fn stop(&mut self) {
        self.0.abort_all();
    }
}

async fn first_stall(client: Client, mut partitions: Vec<Partition>) -> Finding {
    let mut open_at = vec![None; partitions.len()];
    loop {
        tokio::time::sleep(STALL).await;
        let logs = client.offsets(&mut partitions, &[Lookup::Stable, Lookup::End]).await;
        for ((partition, log), before) in partitions.iter().zip(logs).zip(&mut open_at) {
            let now = log.ok().filter(|log| log[0] < log[1]).map(|log| log[0]);
            if let Some(offset) = now.filter(|_| now == *before) {
                return Finding::Notice(format!(
                    "a transaction that stays open holds back {} partition {} from offset \
                     {offset} on; --isolation uncommitted does not wait for it",
                    partition.topic, partition.index
                ));
            }
            *before = now;
        }
    }
}

/// A tail outlasts a partition's outage, and a topic's deletion if others may match. It ends when
/// it is refused, or can read nothing at all.
pub(super) fn has_failed(reader: &Reader) -> bool {
    let tracks = reader.tracks.iter().filter(|track| !track.is_used_up());
    let mut anything_overdue = false;
    let mut anything_sound = false;
    for track in tracks.filter(|_| reader.mode().live) {
        match &track.health {
            Health::Failed(error) if !is_topic_gone(error) => return true,
            Health::Failed(_) => {}
            _ if track.overdue.is_some() => anything_overdue = true,
            _ => anything_sound = true,
        }
    }
    anything_overdue && !anything_sound
}
