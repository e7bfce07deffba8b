//! The formats that a user can name.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Part, SetupError};

/// How a payload's bytes stand for a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Format {
    /// Decided for each payload.
    #[default]
    Auto,
    String,
    Json,
    Base64,
}

impl Format {
    /// Every built-in format, in the order in which to offer them.
    pub const BUILT_IN: &[Format] = &[Self::Auto, Self::String, Self::Json, Self::Base64];

    /// The name that flags take and that output shows.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::String => "string",
            Self::Json => "json",
            Self::Base64 => "base64",
        }
    }
}

impl FromStr for Format {
    type Err = SetupError;

    fn from_str(name: &str) -> Result<Self, SetupError> {
        let lower = name.to_ascii_lowercase();
        let wanted = match lower.as_str() {
            "binary" | "bytes" => "base64",
            "text" => "string",
            other => other,
        };
        let found = Self::BUILT_IN.iter().find(|format| format.name() == wanted);
        found.cloned().ok_or_else(|| SetupError::UnknownFormat {
            name: name.to_owned(),
            known: Vec::from_iter(Self::BUILT_IN.iter().map(Self::name)).join(", "),
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl TryFrom<String> for Format {
    type Error = SetupError;

    fn try_from(name: String) -> Result<Self, SetupError> {
        name.parse()
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

/// The format chosen for each part of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Formats {
    pub key: Format,
    pub value: Format,
    pub header: Format,
}

impl Formats {
    #[inline]
    pub fn of(&self, part: Part) -> &Format {
        match part {
            Part::Key => &self.key,
            Part::Value => &self.value,
            Part::Header(_) => &self.header,
        }
    }
}
