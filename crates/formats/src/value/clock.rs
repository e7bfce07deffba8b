//! Dates and times that are stored as counts and shown as ISO 8601 text.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::StdFmtWrite;
use jiff::fmt::temporal::{DateTimePrinter, Pieces};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use crate::fault::Fault;
use crate::{Arena, Value};

/// What a count stands for. The number is how many digits of a second its unit has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Days since 1970.
    Date,
    TimeOfDay(u8),
    Instant(u8),
    /// A date and time in no particular zone.
    Local(u8),
}

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const NANOS_IN_A_DAY: i64 = 86_400_000_000_000;
const NANOS_IN_A_SECOND: i64 = 1_000_000_000;

impl Clock {
    fn nanos_in_unit(self) -> i64 {
        match self {
            Self::Date => NANOS_IN_A_DAY,
            Self::TimeOfDay(digits) | Self::Instant(digits) | Self::Local(digits) => {
                10_i64.pow(9 - u32::from(digits))
            }
        }
    }

    /// The text for `count`, or the bare number when no calendar reaches that far.
    pub fn show<'a>(self, count: i64, arena: &'a Arena) -> Value<'a> {
        let text = match self {
            Self::Date => count.checked_mul(86_400).and_then(|s| self.text(s, 0, arena)),
            _ => {
                let unit = self.nanos_in_unit();
                let per_second = NANOS_IN_A_SECOND / unit;
                let nanos = count.rem_euclid(per_second) * unit;
                self.text(count.div_euclid(per_second), nanos as i32, arena)
            }
        };
        text.map_or(count.into(), Value::Text)
    }

    /// An instant with no fixed unit, shown with as many groups of three digits as it needs.
    pub fn instant(seconds: i64, nanos: i32, arena: &Arena) -> Option<Value<'_>> {
        let is_fraction = (0..NANOS_IN_A_SECOND).contains(&nanos.into());
        let clock = is_fraction.then(|| Self::Instant(Self::digits_for(nanos)))?;
        clock.text(seconds, nanos, arena).map(Value::Text)
    }

    pub fn digits_for(nanos: i32) -> u8 {
        match nanos {
            0 => 0,
            _ if nanos % 1_000_000 == 0 => 3,
            _ if nanos % 1_000 == 0 => 6,
            _ => 9,
        }
    }

    /// Fractions have a fixed width, so that the texts sort as the times do.
    fn text(self, seconds: i64, nanos: i32, arena: &Arena) -> Option<&str> {
        let civil = match Timestamp::new(seconds, nanos) {
            Ok(instant) => Offset::UTC.to_datetime(instant),
            // A `Timestamp` ends just short of 9999-12-31, which is how databases say "never".
            Err(_) => EPOCH.checked_add(SignedDuration::new(seconds, nanos)).ok()?,
        };
        let printer = |digits| DateTimePrinter::new().precision(Some(digits));
        let mut text = bumpalo::collections::String::with_capacity_in(36, arena);
        let out = StdFmtWrite(&mut text);
        match self {
            Self::Date => printer(0).print_date(&civil.date(), out),
            Self::TimeOfDay(_) if !(0..86_400).contains(&seconds) => return None,
            Self::TimeOfDay(digits) => printer(digits).print_time(&civil.time(), out),
            Self::Instant(digits) | Self::Local(digits) => {
                printer(digits).print_datetime(&civil, out)
            }
        }
        .ok()?;
        if let Self::Instant(_) = self {
            text.push('Z');
        }
        Some(text.into_bump_str())
    }

    /// The count for ISO 8601 `text`. Digits that the unit cannot hold are refused, not dropped.
    pub fn count(self, text: &str) -> Result<i128, Fault> {
        let since_1970 = |civil: DateTime| civil.duration_since(EPOCH);
        let instant = |pieces: Pieces<'_>| {
            let local = since_1970(pieces.date().to_datetime(pieces.time()?));
            Some(local - pieces.to_numeric_offset()?.duration_since(Offset::UTC))
        };
        let (elapsed, example) = match self {
            Self::Date => {
                (text.parse::<Date>().ok().map(|date| since_1970(date.into())), "2026-01-31")
            }
            Self::TimeOfDay(_) => {
                (text.parse::<Time>().ok().map(|time| time.duration_since(Time::MIN)), "09:30:00")
            }
            Self::Instant(_) => {
                (Pieces::parse(text).ok().and_then(instant), "2026-01-31T09:30:00Z")
            }
            Self::Local(_) => (text.parse().ok().map(since_1970), "2026-01-31T09:30:00"),
        };
        let expected = || Fault::expected(format_args!("text like {example}"), &Value::Text(text));
        let nanos = elapsed.ok_or_else(expected)?.as_nanos();
        let unit = i128::from(self.nanos_in_unit());
        match nanos % unit {
            0 => Ok(nanos / unit),
            _ => Err(Fault::new(format_args!("{text} is finer than the field can hold"))),
        }
    }
}
