//! Times, durations and zones as people type them.

use std::time::Duration;

use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, Zoned, civil};

use crate::Error;

const TIME_FORMS: &str = "expected `now`, epoch milliseconds, a date or date-time such as \
    2026-03-01 or 2026-03-01T14:02:00Z, a time today such as 14:02, or a duration ago such as 15m or PT15M";

/// A zone by its IANA name, `UTC`, `local`, or an offset such as `+09:00`. The default is the system's.
pub fn zone(name: Option<&str>) -> Result<TimeZone, Error> {
    let Some(name) = name.filter(|name| !name.eq_ignore_ascii_case("local")) else {
        return Ok(TimeZone::system());
    };
    // People write UTC+9 for nine hours east, where POSIX, and so the parser, means west.
    let offset = ["UTC", "GMT"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .filter(|rest| rest.starts_with(['+', '-']));
    let spelled = match offset.unwrap_or(name).as_bytes() {
        &[sign @ (b'+' | b'-'), hour] => format!("{}0{}", sign as char, hour as char),
        b"Z" => "UTC".to_owned(),
        _ => offset.unwrap_or(name).to_owned(),
    };
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(&spelled).map_err(|_| {
        Error::bad_value(
            "a time zone",
            name,
            "expected a name such as Europe/Berlin or UTC, or an offset such as +09:00",
        )
    })
}

/// A length of time, in ISO 8601 (`P1DT2H`) or short form (`1d 2h`). Its months are calendar months.
pub fn span(text: &str) -> Result<Span, Error> {
    if text.trim() == "0" {
        return Ok(Span::new());
    }
    let span = text.trim().parse::<Span>().ok().filter(|span| !span.is_negative());
    span.ok_or_else(|| {
        Error::bad_value(
            "a duration",
            text,
            "expected one such as 30s, 15m, 2h30m, 7d, PT15M or P1M",
        )
    })
}

/// A [`span`] to wait for.
pub fn duration(text: &str) -> Result<Duration, Error> {
    let signed = span(text)?.to_duration(SpanRelativeTo::days_are_24_hours());
    signed
        .map(|signed| signed.unsigned_abs())
        .map_err(|_| Error::bad_value("a duration", text, "the largest unit is weeks"))
}

/// A point in time, in the zone of `now`.
pub fn moment(text: &str, now: &Zoned) -> Result<Zoned, Error> {
    let bad = |reason: &str| Error::bad_value("a time", text, reason);
    let zone = now.time_zone();
    let typed = text.trim();
    if typed.eq_ignore_ascii_case("now") {
        return Ok(now.clone());
    }
    if !typed.is_empty() && typed.bytes().all(|byte| byte.is_ascii_digit()) {
        if typed.len() == 10 {
            return Err(bad(&format!(
                "it is probably seconds, but Kafka counts milliseconds: try {typed}000"
            )));
        }
        if let Ok(date) = typed.parse::<civil::Date>() {
            return Err(bad(&format!("it could be a date or epoch milliseconds: try {date}")));
        }
        let time = typed.parse().ok().and_then(|millis| Timestamp::from_millisecond(millis).ok());
        return time
            .map(|time| time.to_zoned(zone.clone()))
            .ok_or_else(|| bad("it is too large for epoch milliseconds"));
    }

    let in_zone = |time: civil::DateTime| {
        zone.to_ambiguous_zoned(time).unambiguous().map_err(|_| {
            bad("the clocks changed then, so it happened twice or not at all: add an offset such as +01:00")
        })
    };
    // Logs and git put a space before the zone.
    let dated = match typed.rsplit_once(' ') {
        Some((time, "UTC")) => format!("{time}Z"),
        Some((time, offset)) if offset.starts_with(['+', '-']) => format!("{time}{offset}"),
        _ => typed.to_owned(),
    };
    if let Ok(pieces) = Pieces::parse(&dated) {
        let time = match (pieces.time(), pieces.offset(), pieces.time_zone_annotation()) {
            (_, _, Some(_)) => dated.parse::<Zoned>().map(|time| time.timestamp()),
            (_, Some(_), _) => dated.parse::<Timestamp>(),
            (Some(time), ..) => return in_zone(pieces.date().to_datetime(time)),
            (None, ..) => pieces.date().to_zoned(zone.clone()).map(|time| time.timestamp()),
        };
        return time
            .map(|time| time.to_zoned(zone.clone()))
            .map_err(|error| bad(&error.to_string()));
    }
    if let Some(time) = typed.parse::<civil::Time>().ok().filter(|_| typed.contains(':')) {
        return in_zone(now.date().to_datetime(time));
    }
    // "15m", "-15m" and "15m ago" can only mean the same.
    let ago = typed.parse::<Span>().map_err(|_| bad(TIME_FORMS))?;
    now.checked_sub(ago.abs()).map_err(|_| bad("it is too long ago"))
}

/// A timestamp to the millisecond, with its offset, in a form that [`moment`] reads back exactly.
/// `None` if it lies beyond the year 9999.
pub fn show(millis: i64, zone: &TimeZone) -> Option<String> {
    let time = Timestamp::from_millisecond(millis).ok()?;
    let offset = zone.to_offset(time);
    Some(if offset.is_zero() {
        format!("{time:.3}")
    } else {
        format!("{:.3}", time.display_with_offset(offset))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now() -> Zoned {
        "2026-03-31T12:00:00+02:00[Europe/Berlin]".parse().unwrap()
    }

    fn utc(text: &str) -> String {
        moment(text, &now()).unwrap().timestamp().to_string()
    }

    fn refusal(text: &str) -> String {
        moment(text, &now()).unwrap_err().to_string()
    }

    #[test]
    fn times_without_a_zone_are_in_the_querys_zone() {
        assert_eq!(utc("2026-01-05"), "2026-01-04T23:00:00Z");
        assert_eq!(utc("2026-01-05 14:02"), "2026-01-05T13:02:00Z");
        assert_eq!(utc("2026-07-05T14:02:03.5"), "2026-07-05T12:02:03.5Z");
        assert_eq!(utc("09:30"), "2026-03-31T07:30:00Z");
    }

    #[test]
    fn times_with_a_zone_keep_it() {
        assert_eq!(utc("2026-01-05T14:02:00+09:00"), "2026-01-05T05:02:00Z");
        assert_eq!(utc("2026-01-05 14:02:00 UTC"), "2026-01-05T14:02:00Z");
        assert_eq!(utc("2026-01-05 14:02:00 +0900"), "2026-01-05T05:02:00Z");
        assert_eq!(utc("2026-01-05T14:02[Asia/Tokyo]"), "2026-01-05T05:02:00Z");
        assert_eq!(utc("1767225600001"), "2026-01-01T00:00:00.001Z");
    }

    #[test]
    fn durations_count_back_from_now_by_the_calendar() {
        for ago in ["15m", "PT15M", "pt15m", "15m ago", "-15m"] {
            assert_eq!(utc(ago), "2026-03-31T09:45:00Z", "{ago}");
        }
        assert_eq!(utc("P1M"), "2026-02-28T11:00:00Z");
        assert_eq!(utc("P3Y6M4DT12H30M5S"), "2022-09-25T21:29:55Z");
    }

    #[test]
    fn doubtful_times_are_refused_with_the_cause() {
        assert!(refusal("1767225600").contains("try 1767225600000"));
        assert!(refusal("1767225600000000").contains("too large"));
        assert!(refusal("2025-10-26 02:30").contains("clocks changed"));
        assert!(refusal("01/02/2026").contains("expected `now`"));
        assert!(refusal("2026-02-30").contains("2026-02-30"));
    }

    #[test]
    fn a_shown_time_reads_back_exactly() {
        for name in ["UTC", "Asia/Tokyo", "UTC+9", "-03:30", "Europe/Berlin"] {
            let shown = show(1_761_438_600_123, &zone(Some(name)).unwrap()).unwrap();
            assert_eq!(
                moment(&shown, &now()).unwrap().timestamp().as_millisecond(),
                1_761_438_600_123
            );
        }
        assert_eq!(
            show(0, &zone(Some("UTC+9")).unwrap()).unwrap(),
            "1970-01-01T09:00:00.000+09:00"
        );
    }
}
