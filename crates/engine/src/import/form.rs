//! The forms of file that can be imported.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, archive};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// Each line is a value.
    Lines,
    Jsonl,
    Json,
    Csv,
    Edn,
    Archive,
}

impl Form {
    pub const ALL: [Self; 6] =
        [Self::Lines, Self::Jsonl, Self::Json, Self::Csv, Self::Edn, Self::Archive];

    pub fn name(self) -> &'static str {
        ["lines", "jsonl", "json", "csv", "edn", "archive"][self as usize]
    }

    /// The form that a file's extension stands for.
    pub fn of_file(name: &Path) -> Option<Self> {
        match &*name.extension()?.to_str()?.to_ascii_lowercase() {
            "txt" | "log" => Some(Self::Lines),
            "ndjson" => Some(Self::Jsonl),
            "tsv" => Some(Self::Csv),
            archive::EXTENSION => Some(Self::Archive),
            other => other.parse().ok(),
        }
    }
}

impl FromStr for Form {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = if name == "json-escaped" { "json" } else { name };
        Self::ALL.into_iter().find(|form| form.name() == wanted).ok_or_else(|| {
            let reason = format!("expected one of {}", Self::ALL.map(Self::name).join(", "));
            Error::bad_value("a form of input", name, reason)
        })
    }
}
