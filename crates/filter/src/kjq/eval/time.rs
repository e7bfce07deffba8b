//! Instants. Whatever names no zone is in UTC, so a filter means the same on every machine.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use ksift_formats::Number;

const NANOSECONDS_PER_MILLISECOND: i32 = 1_000_000;
/// The last millisecond of the year 9999.
const END_OF_CALENDAR: i64 = 253_402_300_799_999;

/// Reads an ISO 8601 date or date-time.
pub(in crate::kjq) fn parse_instant(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

/// Databases say "never" with 9999-12-31, which lies a day past the last instant, and must still be
/// later than any other.
pub(super) fn from_text(text: &str) -> Option<Timestamp> {
    let is_never = || text.starts_with("9999-") && Pieces::parse(text).is_ok();
    parse_instant(text).or_else(|| is_never().then_some(Timestamp::MAX))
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
        let never = (0..=END_OF_CALENDAR).contains(&whole).then_some(Timestamp::MAX);
        return Timestamp::from_millisecond(whole).ok().or(never);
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
