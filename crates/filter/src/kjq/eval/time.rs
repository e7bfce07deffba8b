//! Instants. Whatever names no zone is in UTC, so a filter means the same on every machine.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use ksift_formats::Number;

const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;

/// Reads an ISO 8601 date or date-time.
pub(in crate::kjq) fn parse_instant(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

pub(in crate::kjq) fn shift(instant: Timestamp, span: Span) -> Option<Timestamp> {
    // Days and months have a length only in a calendar.
    instant.to_zoned(TimeZone::UTC).checked_add(span).ok().map(|zoned| zoned.timestamp())
}

/// Since the epoch; exact to the nanosecond between the years 1678 and 2261.
pub(in crate::kjq) fn milliseconds(instant: Timestamp) -> Number<'static> {
    match i64::try_from(instant.as_nanosecond()) {
        Ok(units) if decimals(instant) > 3 => Number::Small { units, scale: 6 },
        _ => instant.as_millisecond().into(),
    }
}

pub(super) fn from_milliseconds(number: Number<'_>) -> Option<Timestamp> {
    if let Some(whole) = number.to_i64() {
        return Timestamp::from_millisecond(whole).ok();
    }
    let number = number.to_f64();
    let whole = Timestamp::from_millisecond(number.trunc() as i64).ok()?;
    // A double holds today's epoch milliseconds to about a microsecond.
    whole.checked_add(Span::new().microseconds((number.fract() * 1000.0).round() as i64)).ok()
}

/// How many decimals its seconds need: 0, 3 or 9.
pub(super) fn decimals(instant: Timestamp) -> usize {
    match instant.subsec_nanosecond() {
        0 => 0,
        nanoseconds if nanoseconds % NANOSECONDS_PER_MILLISECOND == 0 => 3,
        _ => 9,
    }
}
