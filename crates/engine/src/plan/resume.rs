//! Bringing a cursor's marks up to date.

use ksift_kafka::Retry;

use super::bounds::{self, Start};
use super::{Mark, Scope};
use crate::read::{TRUNCATED, is_topic_gone};
use crate::{Error, Problem};

pub(super) async fn resume(
    scope: &Scope,
    stored: Vec<Mark>,
) -> Result<(Vec<Mark>, Vec<Problem>), Error> {
    let client = &scope.cluster.client;
    let mut partitions: Vec<_> = stored.iter().map(|mark| mark.partition.clone()).collect();
    let found = client.relocate(&mut partitions.iter_mut().collect::<Vec<_>>()).await?;

    let (mut marks, mut problems) = (Vec::new(), Vec::new());
    for ((mut mark, partition), found) in stored.into_iter().zip(partitions).zip(found) {
        let epoch = std::mem::replace(&mut mark.partition, partition).leader_epoch;
        match found {
            Err(gone) if is_topic_gone(&gone) => {
                if scope.grows() || !mark.is_done() {
                    problems.push(mark.problem(None, format!("{gone} since the cursor was made")));
                }
                continue;
            }
            Err(error) => {
                return Err(Error::Topic { name: mark.partition.topic.to_string(), error });
            }
            Ok(()) if epoch >= 0 && epoch != mark.partition.leader_epoch => {
                problems.extend(follow_truncation(scope, &mut mark, epoch).await);
            }
            Ok(()) => {}
        }
        marks.push(mark);
    }

    let (mut open, mut marks): (Vec<_>, Vec<_>) =
        marks.into_iter().partition(|mark| scope.grows() || !mark.planned);
    problems.extend(bounds::look_up(scope, &mut open, &Start::AsQueried).await);
    marks.extend(open);
    if scope.grows() {
        let (new, failed) = scope.discover(&marks).await?;
        marks.extend(new);
        problems.extend(failed);
    }
    marks.sort_by_key(|mark| (mark.partition.topic.clone(), mark.partition.index));
    Ok((marks, problems))
}

/// A new leader may have discarded the end of the log, and put other records at the same offsets.
async fn follow_truncation(scope: &Scope, mark: &mut Mark, epoch: i32) -> Option<Problem> {
    let client = &scope.cluster.client;
    let mut retry = Retry::default();
    let valid_end = loop {
        let error = match client.end_of_epoch(&mark.partition, epoch).await {
            Ok(end) => break end?,
            Err(error) => error,
        };
        let Some(again) = retry.after(&error, client.settings().start_patience) else {
            return Some(mark.problem(
                None,
                format!("cannot tell whether its new leader kept the whole log: {error}"),
            ));
        };
        tokio::time::sleep_until(again).await;
        _ = client.relocate(&mut [&mut mark.partition]).await;
    };
    if !mark.planned || mark.horizon <= valid_end {
        return None;
    }
    for leg in &mut mark.legs {
        leg.offsets = leg.offsets.start.min(valid_end)..leg.offsets.end.min(valid_end);
    }
    let discarded = valid_end..std::mem::replace(&mut mark.horizon, valid_end);
    Some(mark.problem(Some(discarded), TRUNCATED))
}
