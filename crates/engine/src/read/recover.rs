//! Getting a partition going again after a failed fetch, or saying what was lost.

use std::ops::Range;
use std::time::Duration;

use ksift_kafka::{Client, Error, Lookup, Partition};
use tokio::time::Instant;

use super::piece::Loss;
use super::{Health, Mode, Track};

pub(crate) const TRUNCATED: &str =
    "the log was truncated, and these offsets no longer hold the same records";
const DELETED: &str = "deleted before they could be read, by retention or on request";
/// How often a live tail tries a partition that has been failing for long.
const OVERDUE_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Report {
    pub track: usize,
    found: Result<Whereabouts, Error>,
}

struct Whereabouts {
    partition: Partition,
    log: Range<i64>,
    /// If the leader changed: where the log stops being the one that was being read.
    diverges_at: Option<i64>,
}

pub(crate) fn is_topic_gone(error: &Error) -> bool {
    matches!(error, Error::UnknownTopic(_) | Error::TopicRecreated(_))
}

/// Sets a time to try again, or gives the track up.
pub(super) fn note_failure(track: &mut Track, error: Error, mode: &Mode) {
    if track.health != Health::Sound {
        return;
    }
    track.replica = None;
    track.trouble = Some(error.clone());
    let patience = mode.scope.cluster.client.settings().read_patience;
    // The bounds are looked up again, which settles an offset that is out of range.
    let cause = if error.is_out_of_range() { &Error::NoData } else { &error };
    track.health = match track.retry.after(cause, patience) {
        Some(at) => Health::Troubled(at),
        None if mode.live && cause.patience(patience) == patience && !is_topic_gone(&error) => {
            track.overdue = Some(error);
            Health::Troubled(Instant::now() + OVERDUE_PAUSE)
        }
        None => Health::Failed(error),
    };
}

/// Looks up each partition's leader and bounds, once.
pub(super) async fn inquire(client: Client, troubled: Vec<(usize, Partition)>) -> Vec<Report> {
    let mut partitions: Vec<_> = troubled.iter().map(|(_, partition)| partition.clone()).collect();
    let located = client.relocate(&mut partitions.iter_mut().collect::<Vec<_>>()).await;
    let located = located.unwrap_or_else(|error| vec![Err(error); troubled.len()]);
    for (partition, _) in
        partitions.iter_mut().zip(&located).filter(|(_, located)| located.is_err())
    {
        partition.leader = None;
    }
    let logs =
        client.offsets_once(&Vec::from_iter(&partitions), &[Lookup::Start, Lookup::End]).await;

    let mut reports = Vec::new();
    let mut elected = Vec::new();
    for ((track, before), (partition, (located, log))) in
        troubled.into_iter().zip(partitions.iter().zip(located.into_iter().zip(logs)))
    {
        let found = located.and(log).map(|log| Whereabouts {
            partition: partition.clone(),
            log: log[0]..log[1],
            diverges_at: None,
        });
        if found.is_ok()
            && before.leader_epoch >= 0
            && partition.leader_epoch != before.leader_epoch
        {
            elected.push((reports.len(), (partition, before.leader_epoch)));
        }
        reports.push(Report { track, found });
    }
    let (places, asks): (Vec<_>, Vec<_>) = elected.into_iter().unzip();
    for (place, end) in places.into_iter().zip(client.ends_of_epochs(&asks).await) {
        match (&mut reports[place].found, end) {
            (Ok(found), Ok(end)) => found.diverges_at = end,
            (found, Err(error)) => *found = Err(error),
            (Err(_), Ok(_)) => {}
        }
    }
    reports
}

pub(super) fn apply(track: &mut Track, report: Report, mode: &Mode) {
    track.health = Health::Sound;
    let Whereabouts { partition, log, diverges_at } = match report.found {
        Ok(found) => found,
        Err(error) => return note_failure(track, error, mode),
    };
    // Brokers that tell epochs say where the log diverges. A new leader's end may merely lag.
    let valid_end =
        diverges_at.or((partition.leader_epoch == track.partition.leader_epoch).then_some(log.end));
    track.partition = partition;
    track.settled.valid_end = track.settled.valid_end.into_iter().chain(valid_end).min();

    let left = track.leg().offsets;
    let expected_end = if mode.live { left.start } else { left.end };
    if let Some(valid_end) = valid_end.filter(|&valid_end| valid_end < expected_end) {
        track.settled.losses.push((valid_end..expected_end, Loss::new(TRUNCATED)));
        track.restart(left.start.min(valid_end)..if mode.live { left.end } else { valid_end });
        (track.stable, track.log_end) = (track.stable.min(valid_end), valid_end);
    }
    track.lose(0..log.start, DELETED);
    track.settle();
}
