//! Bringing a cursor's marks up to date.
//!
//! A new leader may have discarded the end of the log, and put other records at the same offsets.
//! So a mark keeps its leader epoch until the log is known to be the same, or has been cut to fit.

use ksift_kafka::{Partition, Retry};
use ksift_policy::Action;

use super::bounds::{self, Start};
use super::{Mark, Scope};
use crate::read::{TRUNCATED, is_topic_gone};
use crate::{Error, Problem};

pub(super) async fn resume(
    scope: &Scope,
    mut stale: Vec<Mark>,
) -> Result<(Vec<Mark>, Vec<Problem>), Error> {
    // Anyone can make a cursor. Its topic ids are checked against these names when they are found.
    stale
        .iter()
        .try_for_each(|mark| scope.cluster.require(Action::Query, &mark.partition.topic))?;
    let is_planned = stale.iter().all(|mark| mark.planned);
    let start = if is_planned { Start::AsQueried } else { scope.start().await? };
    let (mut marks, mut problems) = (Vec::new(), Vec::new());
    while !stale.is_empty() {
        let (found, doubtful) = find(scope, std::mem::take(&mut stale), &mut problems).await?;
        let (open, closed): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|mark| scope.grows() || !mark.planned);
        marks.extend(closed.into_iter().chain(doubtful));

        let mut planned = open.clone();
        problems.extend(bounds::look_up(scope, &mut planned, &start).await);
        for (before, after) in open.into_iter().zip(planned) {
            // Looking up waits for an election, if one is under way.
            if has_new_leader(&before, &after.partition) {
                stale.push(before);
            } else {
                marks.push(after);
            }
        }
    }
    if scope.grows() {
        let (new, failed) = scope.discover(&marks).await?;
        marks.extend(new);
        problems.extend(failed);
    }
    marks.sort_by_key(|mark| (mark.partition.topic.clone(), mark.partition.index));
    Ok((marks, problems))
}

fn has_new_leader(mark: &Mark, now: &Partition) -> bool {
    let epoch = mark.partition.leader_epoch;
    mark.planned && epoch >= 0 && epoch != now.leader_epoch
}

/// Gives the marks that fit today's logs, then those whose new leaders did not answer in time.
/// Marks of topics that are gone are dropped.
async fn find(
    scope: &Scope,
    mut marks: Vec<Mark>,
    problems: &mut Vec<Problem>,
) -> Result<(Vec<Mark>, Vec<Mark>), Error> {
    let client = &scope.cluster.client;
    let (mut found, mut doubtful) = (Vec::new(), Vec::new());
    let mut retry = Retry::default();
    loop {
        let mut partitions: Vec<_> = marks.iter().map(|mark| mark.partition.clone()).collect();
        let located = client.relocate(&mut partitions.iter_mut().collect::<Vec<_>>()).await?;
        let mut elected = Vec::new();
        for ((mark, partition), located) in marks.drain(..).zip(partitions).zip(located) {
            match located {
                Err(gone) if is_topic_gone(&gone) => {
                    if scope.grows() || !mark.is_done() {
                        problems
                            .push(mark.problem(None, format!("{gone} since the cursor was made")));
                    }
                }
                Err(error) => {
                    return Err(Error::Topic { name: mark.partition.topic.to_string(), error });
                }
                Ok(()) if has_new_leader(&mark, &partition) => elected.push((mark, partition)),
                Ok(()) => found.push(Mark { partition, ..mark }),
            }
        }

        let asks: Vec<_> =
            elected.iter().map(|(mark, now)| (now, mark.partition.leader_epoch)).collect();
        let ends = client.ends_of_epochs(&asks).await;
        let mut again = None;
        for ((mut mark, partition), end) in elected.into_iter().zip(ends) {
            match end {
                Ok(end) => {
                    problems.extend(end.and_then(|end| cut(&mut mark, end)));
                    found.push(Mark { partition, ..mark });
                }
                Err(error) => match retry.after(&error, client.start_patience(&partition)) {
                    Some(at) => {
                        again = Some(at);
                        marks.push(mark);
                    }
                    None => {
                        let reason =
                            format!("cannot tell whether its log is still the same: {error}");
                        problems.push(mark.problem(None, reason));
                        doubtful.push(mark);
                    }
                },
            }
        }
        let Some(again) = again else { return Ok((found, doubtful)) };
        tokio::time::sleep_until(again).await;
    }
}

/// Drops from `mark` the offsets from `valid_end` on, and names them if there were any.
fn cut(mark: &mut Mark, valid_end: i64) -> Option<Problem> {
    if mark.horizon <= valid_end {
        return None;
    }
    for leg in &mut mark.legs {
        leg.offsets = leg.offsets.start.min(valid_end)..leg.offsets.end.min(valid_end);
    }
    let discarded = valid_end..std::mem::replace(&mut mark.horizon, valid_end);
    Some(mark.problem(Some(discarded), TRUNCATED))
}
