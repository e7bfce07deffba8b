//! The choices of how records are laid out in a file.

use serde::{Deserialize, Serialize};

/// The default is what the command line prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// Key and value are always written, and so is whatever it takes to read them aright.
    pub fields: Vec<Field>,
    pub time: TimeStyle,
    pub key_style: TextStyle,
    pub value_style: TextStyle,
}

impl Default for Layout {
    fn default() -> Self {
        use Field::{Headers, Offset, Partition, Timestamp, Topic};
        Self {
            fields: vec![Topic, Partition, Offset, Timestamp, Headers],
            time: TimeStyle::default(),
            key_style: TextStyle::default(),
            value_style: TextStyle::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Topic,
    Partition,
    Offset,
    Timestamp,
    Age,
    Headers,
    KeySize,
    ValueSize,
    RecordSize,
}

impl Field {
    /// Its name in a file.
    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::Topic => "topic",
            Self::Partition => "partition",
            Self::Offset => "offset",
            Self::Timestamp => "timestamp",
            Self::Age => "age_ms",
            Self::Headers => "headers",
            Self::KeySize => "key_size",
            Self::ValueSize => "value_size",
            Self::RecordSize => "size",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeStyle {
    /// Epoch milliseconds.
    #[default]
    Unix,
    Utc,
    /// In the query's zone.
    Local,
}

/// How a key or a value is written if it is JSON.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextStyle {
    #[default]
    Raw,
    /// Indented, in the forms that allow it.
    Pretty,
    /// The same, with members in order of name.
    Sorted,
}
