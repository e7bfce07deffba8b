//! What a query asks of each record, as the user gave it.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// All the conditions that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// Text that one of `parts` contains.
    pub text: Option<String>,
    /// A Java-style regex that is found in one of `parts`.
    pub regex: Option<String>,
    /// Whether `text` and `regex` fold Unicode case.
    pub ignore_case: bool,
    pub parts: Parts,
    /// The whole decoded text of the key.
    pub key: Option<String>,
    /// A kJQ filter.
    pub filter: Option<String>,
    pub poison: Poison,
}

/// A choice among a record's parts; all of them by default. Written as `key,value,headers`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parts {
    pub key: bool,
    pub value: bool,
    /// Both names and values.
    pub headers: bool,
}

/// What becomes of a record with an undecodable part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Poison {
    /// It is tested like any other.
    #[default]
    Retain,
    /// It never matches.
    Drop,
    /// No other record matches.
    Only,
}

/// The time that a filter's `now` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Now {
    /// Epoch milliseconds, the same for every page of a search.
    Fixed(i64),
    /// The clock, as each record is tested.
    Moving,
}

/// Ranges outside which no record matches. One may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub partition: RangeInclusive<i64>,
    pub offset: RangeInclusive<i64>,
    /// Epoch milliseconds; a record with no timestamp counts as -1.
    pub timestamp: RangeInclusive<i64>,
}

/// A word that names none of the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, not {word:?}")]
pub struct UnknownChoice {
    word: String,
    expected: &'static str,
}

impl Parts {
    pub const ALL: Self = Self { key: true, value: true, headers: true };
    pub const NONE: Self = Self { key: false, value: false, headers: false };
}

impl Default for Parts {
    fn default() -> Self {
        Self::ALL
    }
}

impl FromStr for Parts {
    type Err = UnknownChoice;

    fn from_str(list: &str) -> Result<Self, UnknownChoice> {
        let mut parts = Self::NONE;
        for word in list.split(',').map(str::trim) {
            match word {
                "key" => parts.key = true,
                "value" => parts.value = true,
                "headers" | "header" => parts.headers = true,
                _ => {
                    return Err(UnknownChoice {
                        word: word.into(),
                        expected: "key, value or headers",
                    });
                }
            }
        }
        Ok(parts)
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [(self.key, "key"), (self.value, "value"), (self.headers, "headers")];
        let chosen = names.into_iter().filter_map(|(chosen, name)| chosen.then_some(name));
        f.write_str(&chosen.collect::<Vec<_>>().join(","))
    }
}

impl FromStr for Poison {
    type Err = UnknownChoice;

    fn from_str(word: &str) -> Result<Self, UnknownChoice> {
        let found =
            [Self::Retain, Self::Drop, Self::Only].into_iter().find(|p| p.to_string() == word);
        found.ok_or_else(|| UnknownChoice { word: word.into(), expected: "retain, drop or only" })
    }
}

impl fmt::Display for Poison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Retain => "retain",
            Self::Drop => "drop",
            Self::Only => "only",
        })
    }
}

impl Default for Bounds {
    fn default() -> Self {
        let any = i64::MIN..=i64::MAX;
        Self { partition: any.clone(), offset: any.clone(), timestamp: any }
    }
}
