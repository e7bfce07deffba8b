//! Finding the variables in a text.

use std::mem;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Pattern, Variable, java_time};
use crate::time;
use crate::write::Error;

/// Of all the random strings in one text together.
const MAX_LETTERS: usize = 16 << 20;
/// A `random.double` has as many decimal places as its bounds, within these.
const PLACES: (usize, usize) = (2, 9);
/// Up to here a double counts whole units exactly.
const MAX_UNITS: f64 = 9e15;

impl Pattern {
    /// `zone` is for the dates that name none.
    pub fn parse(text: &str, zone: Option<&str>) -> Result<Self, Error> {
        let (mut pieces, mut before, mut letters_left) = (Vec::new(), String::new(), MAX_LETTERS);
        let mut parts = text.split("${");
        before.extend(parts.next());
        for part in parts {
            let found = part.split_once('}').and_then(|(inside, after)| {
                Some((inside, variable(inside, zone, &mut letters_left).transpose()?, after))
            });
            let Some((inside, variable, after)) = found else {
                before.extend(["${", part]);
                continue;
            };
            let placeholder = format!("${{{inside}}}");
            let variable = variable.map_err(|reason| Error::Variable { placeholder, reason })?;
            pieces.push((mem::replace(&mut before, after.to_owned()), variable));
        }
        Ok(Self { pieces, end: before })
    }
}

/// `None` if what is `inside` the braces is no variable.
fn variable(
    inside: &str,
    zone: Option<&str>,
    letters_left: &mut usize,
) -> Result<Option<Variable>, String> {
    let (name, arguments) = match inside.split_once(':') {
        Some((name, arguments)) => (name, Some(arguments)),
        None => (inside, None),
    };
    let choice = |choices: &str| Variable::Choice(choices.split(':').map(str::to_owned).collect());
    Ok(Some(match (name, arguments) {
        ("counter", None) => Variable::Counter,
        ("index", None) => Variable::Index,
        ("random.uuid", None) => Variable::Uuid,
        ("random.bool", None) => choice("true:false"),
        ("epoch.millis", None) => Variable::Epoch(1),
        ("epoch.seconds", None) => Variable::Epoch(1000),
        ("random.int", _) => {
            let (low, high) = bounds(arguments, "whole numbers")?;
            Variable::Number { low, high, places: 0 }
        }
        ("random.double", _) => decimal(arguments)?,
        ("random.string", _) => {
            let (shortest, longest) = bounds(arguments, "lengths")?;
            *letters_left = (letters_left.checked_sub(longest))
                .ok_or_else(|| format!("random strings take {} MiB at most", MAX_LETTERS >> 20))?;
            Variable::Letters { shortest, longest }
        }
        ("random.choice", _) => choice(arguments.ok_or("expected choices, as in :NEW:PAID")?),
        ("current.datetime", _) => {
            date_time(arguments.ok_or("expected a pattern, as in :yyyy-MM-dd")?, zone)?
        }
        _ => return Ok(None),
    }))
}

fn bounds<T: FromStr + PartialOrd>(arguments: Option<&str>, what: &str) -> Result<(T, T), String> {
    let bounds = arguments.and_then(|both| both.split_once(':'));
    bounds
        .and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()))
        .filter(|(low, high)| low <= high)
        .ok_or_else(|| format!("expected :MIN:MAX, two {what} with the lower first"))
}

fn decimal(arguments: Option<&str>) -> Result<Variable, String> {
    let (low, high): (f64, f64) = bounds(arguments, "numbers")?;
    // An exponent hides places from the text, and trailing zeros hide them from the number.
    let spellings = format!("{}:{low}:{high}", arguments.unwrap_or_default());
    let fractions = spellings.split(':').filter_map(|bound| bound.split_once('.'));
    let places = fractions.map(|(_, digits)| digits.trim().len()).fold(PLACES.0, usize::max);
    let [low, high] = [low, high].map(|bound| (bound * 10_f64.powi(places as i32)).round());
    match places <= PLACES.1 && low.abs().max(high.abs()) <= MAX_UNITS {
        true => Ok(Variable::Number { low: low as i64, high: high as i64, places: places as u32 }),
        false => Err(format!("the bounds may have 15 digits, {} after the point", PLACES.1)),
    }
}

/// Patterns hold colons too, so what follows the last one is a zone only if it is a zone's name.
fn date_time(arguments: &str, zone: Option<&str>) -> Result<Variable, String> {
    let zoned = arguments.rsplit_once(':').and_then(|(pattern, name)| {
        let is_name = name == "UTC" || name.contains('/');
        Some((pattern, is_name.then(|| TimeZone::get(name).ok())??))
    });
    let (pattern, zone) = match zoned {
        Some(zoned) => zoned,
        None => (arguments, time::zone(zone).map_err(|error| error.to_string())?),
    };
    let last = (0, java_time::format(pattern, &Timestamp::UNIX_EPOCH.to_zoned(zone.clone()))?);
    Ok(Variable::DateTime { pattern: pattern.to_owned(), zone, last })
}
