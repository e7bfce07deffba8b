//! The `${…}` placeholders of typed text.

mod java_time;
mod parse;

use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Error;
use super::outbox::now;

/// Every variable, as a text to try out.
pub const VARIABLE_EXAMPLES: &str = "\
counter, which advances at every use: ${counter} ${counter}
index, one number for the whole message: ${index} ${index}
random.int: ${random.int:1:100}
random.double: ${random.double:0.50:99.99}
random.uuid: ${random.uuid}
random.string: ${random.string:5:12}
random.bool: ${random.bool}
random.choice: ${random.choice:NEW:PAID:SHIPPED}
current.datetime: ${current.datetime:yyyy-MM-dd'T'HH:mm:ss}
current.datetime in a zone: ${current.datetime:EEE d MMM HH:mm:ss.SSS XXX:Asia/Tokyo}
epoch.millis: ${epoch.millis}
epoch.seconds: ${epoch.seconds}
anything else stays: ${unknown}
";

/// `text` as the first message would have it.
pub fn try_variables(text: &str, zone: Option<&str>) -> Result<String, Error> {
    let (mut variables, mut filled) = (Variables::new(fastrand::u64(..)), String::new());
    variables.begin_record(now());
    Pattern::parse(text, zone)?.fill(&mut variables, &mut filled);
    Ok(filled)
}

/// What changes from one use of a variable to the next.
pub(super) struct Variables {
    counter: u64,
    index: u64,
    now: i64,
    random: Rng,
}

impl Variables {
    pub fn new(seed: u64) -> Self {
        Self { counter: 0, index: 0, now: 0, random: Rng::with_seed(seed) }
    }

    /// All the times in one record are the same `now`, in epoch milliseconds.
    #[inline]
    pub fn begin_record(&mut self, now: i64) {
        (self.index, self.now) = (self.index + 1, now);
    }

    pub fn now(&self) -> i64 {
        self.now
    }
}

/// A text, cut at its variables.
pub(super) struct Pattern {
    /// Each variable after the text that precedes it.
    pieces: Vec<(String, Variable)>,
    end: String,
}

enum Variable {
    Counter,
    Index,
    /// From `low` to `high`, in units of the last of `places` decimal places.
    Number {
        low: i64,
        high: i64,
        places: u32,
    },
    Uuid,
    Letters {
        shortest: usize,
        longest: usize,
    },
    Choice(Vec<String>),
    /// With the time that it showed last, and how.
    DateTime {
        pattern: String,
        zone: TimeZone,
        last: (i64, String),
    },
    /// In units of this many milliseconds.
    Epoch(i64),
}

impl Pattern {
    pub fn has_variables(&self) -> bool {
        !self.pieces.is_empty()
    }

    #[inline]
    pub fn fill(&mut self, variables: &mut Variables, out: &mut String) {
        for (before, variable) in &mut self.pieces {
            out.push_str(before);
            variable.write(variables, out);
        }
        out.push_str(&self.end);
    }
}

impl Variable {
    #[inline]
    fn write(&mut self, variables: &mut Variables, out: &mut String) {
        let (Variables { counter, index, now, random }, mut digits) =
            (variables, itoa::Buffer::new());
        match self {
            Self::Counter => {
                *counter += 1;
                out.push_str(digits.format(*counter));
            }
            Self::Index => out.push_str(digits.format(*index)),
            Self::Number { low, high, places: 0 } => {
                out.push_str(digits.format(random.i64(*low..=*high)));
            }
            Self::Number { low, high, places } => {
                let (units, one) = (random.i64(*low..=*high), 10_u64.pow(*places));
                out.push_str(if units < 0 { "-" } else { "" });
                out.push_str(digits.format(units.unsigned_abs() / one));
                out.push('.');
                // The added one keeps the fraction's leading zeros.
                out.push_str(&digits.format(units.unsigned_abs() % one + one)[1..]);
            }
            Self::Uuid => {
                let uuid = uuid::Builder::from_random_bytes(random.u128(..).to_le_bytes());
                out.push_str(uuid.as_uuid().hyphenated().encode_lower(&mut [0; 36]));
            }
            Self::Letters { shortest, longest } => {
                let length = random.usize(*shortest..=*longest);
                out.extend((0..length).map(|_| random.alphanumeric()));
            }
            Self::Choice(choices) => out.push_str(&choices[random.usize(..choices.len())]),
            Self::DateTime { pattern, zone, last } => {
                if last.0 != *now {
                    let time = Timestamp::from_millisecond(*now).expect("the clock's own time");
                    let shown = java_time::format(pattern, &time.to_zoned(zone.clone()));
                    *last = (*now, shown.expect("the pattern has been tried"));
                }
                out.push_str(&last.1);
            }
            Self::Epoch(unit) => out.push_str(digits.format(*now / *unit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// 2026-03-01T04:05:06.078Z
    const NOW: i64 = 1_772_337_906_078;

    fn copies(text: &str, count: usize) -> Vec<String> {
        let mut pattern = Pattern::parse(text, Some("Europe/Berlin")).unwrap();
        let mut variables = Variables::new(7);
        let copy = |_| {
            let mut filled = String::new();
            variables.begin_record(NOW);
            pattern.fill(&mut variables, &mut filled);
            filled
        };
        (0..count).map(copy).collect()
    }

    fn all_values(text: &str) -> Vec<String> {
        BTreeSet::from_iter(copies(text, 500)).into_iter().collect()
    }

    #[test]
    fn the_counter_advances_at_every_use_and_the_index_with_every_message() {
        assert_eq!(copies("${counter},${index},${counter},${index}", 2), ["1,1,2,1", "3,2,4,2"]);
    }

    #[test]
    fn random_values_reach_both_ends_of_their_range_and_no_further() {
        assert_eq!(all_values("${random.int:-1:1}"), ["-1", "0", "1"]);
        assert_eq!(all_values("${random.double:-0.01:0.01}"), ["-0.01", "0.00", "0.01"]);
        assert_eq!(all_values("${random.double:1.999:2}"), ["1.999", "2.000"]);
        assert_eq!(all_values("${random.bool}"), ["false", "true"]);
        assert_eq!(all_values("${random.choice:a b::ü}"), ["", "a b", "ü"]);
        let lengths =
            BTreeSet::from_iter(copies("${random.string:0:2}", 99).iter().map(String::len));
        assert_eq!(lengths, [0, 1, 2].into());
    }

    #[test]
    fn uuids_are_of_version_4_and_all_differ() {
        let uuids = all_values("${random.uuid}");
        assert_eq!(uuids.len(), 500);
        assert!(
            uuids.iter().all(|text| text.parse::<uuid::Uuid>().unwrap().get_version_num() == 4)
        );
    }

    #[test]
    fn times_follow_javas_letters_in_the_zone_asked_for() {
        for (text, expected) in [
            ("${epoch.millis} ${epoch.seconds}", "1772337906078 1772337906"),
            ("${current.datetime:yyyy-MM-dd'T'HH:mm:ss}", "2026-03-01T05:05:06"),
            ("${current.datetime:HH:mm:ss.SSSXXX:UTC}", "04:05:06.078Z"),
            ("${current.datetime:H:mm X Z z VV:Asia/Kolkata}", "9:35 +0530 +0530 IST Asia/Kolkata"),
            (
                "${current.datetime:EEEE d MMMM yy, h 'o''clock' a}",
                "Sunday 1 March 26, 5 o'clock AM",
            ),
            ("${current.datetime:EEE MMM D '100%' HH:dd/MM}", "Sun Mar 60 100% 05:01/03"),
        ] {
            assert_eq!(copies(text, 1), [expected], "{text}");
        }
    }

    #[test]
    fn what_is_no_variable_stays_as_typed() {
        let text = "$ ${} ${HOME} ${counters} ${index:1} ${random.name:1} $counter ${counter";
        assert_eq!(copies(text, 1), [text]);
        assert_eq!(copies("${a${index}} $${index}", 1), ["${a1} $1"]);
    }

    #[test]
    fn a_variable_with_impossible_arguments_is_an_error_that_names_it() {
        for bad in [
            "${random.int}",
            "${random.int:5:1}",
            "${random.int:1:2.5}",
            "${random.double:0:1e300}",
            "${random.double:NaN:1}",
            "${random.string:1:99999999999}",
            "${random.choice}",
            "${current.datetime:yyyy-MM-ddTHH}",
            "${current.datetime:'open}",
            "${current.datetime:HH:Europe/Berlinn}",
        ] {
            assert!(try_variables(bad, None).unwrap_err().to_string().contains(bad), "{bad}");
        }
    }

    #[test]
    fn the_examples_leave_only_the_unknown_placeholder() {
        assert_eq!(try_variables(VARIABLE_EXAMPLES, None).unwrap().matches("${").count(), 1);
    }
}
