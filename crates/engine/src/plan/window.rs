//! A query's times, as epoch milliseconds.

use std::ops::Range;

use jiff::{Span, Timestamp, Zoned};
use ksift_kafka::Lookup;
use serde::{Deserialize, Serialize};

use super::{Scope, select};
use crate::{COMMITTED, EARLIEST, Error, Topics, time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Window {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<i64>,
    /// Late records are sought up to the offset at which this time first appears.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep_to: Option<i64>,
}

impl Window {
    pub const ALL: Self = Self { from: None, to: None, sweep_to: None };

    /// The timestamps wanted, or `None` for all.
    pub fn timestamps(&self) -> Option<Range<i64>> {
        self.from.or(self.to).map(|_| self.from.unwrap_or(i64::MIN)..self.to.unwrap_or(i64::MAX))
    }

    pub(super) async fn resolve(scope: &Scope) -> Result<Self, Error> {
        let query = &scope.query;
        let contradiction = |field, reason: &str| Err(Error::contradiction(field, reason));
        // A filter's latest time spares nothing: records up to the end of the log may be late.
        let implied = Some(*scope.matcher.bounds().timestamp.start()).filter(|&time| time > 0);
        if [&query.from, &query.to, &query.duration, &query.late].iter().all(|time| time.is_none())
        {
            return Ok(Self { from: implied, ..Self::ALL });
        }
        let at = |millis| {
            Timestamp::from_millisecond(millis).ok().map(|time| time.to_zoned(scope.zone().clone()))
        };
        let now = at(scope.now).expect("the present is a time");
        let length = query.duration.as_deref().map(time::span).transpose()?;
        let late = query.late.as_deref().map(time::span).transpose()?;
        let to = query.to.as_deref().map(|to| time::moment(to, &now)).transpose()?;
        let from = match query.from.as_deref() {
            Some(COMMITTED) if !matches!(query.topics, Topics::Group(_)) => {
                return contradiction(
                    "from",
                    "starting from `committed` needs a group whose offsets are meant",
                );
            }
            Some(COMMITTED) if length.is_some() => {
                return contradiction(
                    "duration",
                    "`committed` is not a time, so no duration can follow it",
                );
            }
            Some(EARLIEST) if length.is_some() => {
                Some(first_timestamp(scope).await?.and_then(at).unwrap_or_else(|| now.clone()))
            }
            None | Some(EARLIEST | COMMITTED) => None,
            Some(from) => Some(time::moment(from, &now)?),
        };
        let (from, to) = match (from, to, length) {
            (from, to, None) => (from, to),
            (Some(from), None, Some(length)) => {
                (Some(from.clone()), Some(from.saturating_add(length)))
            }
            (None, to, Some(length)) => {
                let to = to.unwrap_or(now);
                (Some(to.saturating_sub(length)), Some(to))
            }
            (Some(_), Some(_), Some(_)) => {
                return contradiction(
                    "duration",
                    "a window takes two of start, end and duration, not all three",
                );
            }
        };
        if let (Some(from), Some(to)) = (&from, &to)
            && from > to
        {
            return contradiction(
                "to",
                &format!("the window starts at {from:.3}, after it ends at {to:.3}"),
            );
        }
        let sweep_to =
            to.as_ref().zip(late).map(|(to, late): (&Zoned, Span)| to.saturating_add(late));
        Ok(Self {
            from: from.as_ref().map(millis).max(implied),
            to: to.as_ref().map(millis),
            sweep_to: sweep_to.as_ref().map(millis),
        })
    }
}

impl Scope {
    /// Words on times that were valid, but probably not meant as they were read.
    pub fn doubts_on_times(&self) -> impl Iterator<Item = String> {
        let (query, window) = (&self.query, &self.window);
        let shown = |millis| time::show(millis, self.zone());
        let in_1970 = [&query.from, &query.to].into_iter().flatten().filter_map(move |typed| {
            let millis = typed.trim().parse().ok().filter(|n| (1..1_000_000_000).contains(n))?;
            Some(format!(
                "`{typed}` was read as epoch milliseconds, which is {}: \
                 write a date as 2026-03-01, and a time ago as 15m",
                shown(millis)?
            ))
        });
        let ahead = window.from.filter(|&from| query.from.is_some() && from > self.now);
        let ahead = ahead.filter(|_| !self.follow).and_then(shown);
        in_1970.chain(ahead.map(|from| format!("the window starts in the future, at {from}")))
    }
}

/// The first whole millisecond that is not before `time`.
fn millis(time: &Zoned) -> i64 {
    (time.timestamp().as_nanosecond() + 999_999).div_euclid(1_000_000) as i64
}

/// The earliest among the timestamps of the partitions' first records.
async fn first_timestamp(scope: &Scope) -> Result<Option<i64>, Error> {
    let client = &scope.cluster.client;
    let mut partitions = select::select(scope, true).await?.partitions;
    let firsts = client.offsets(&mut partitions, &[Lookup::FirstTimestamp]).await;
    Ok(firsts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().min())
}
