//! A Kafka record as borrowed bytes.

use crate::{Masked, MaskedAs};

/// One header. Names may repeat within a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    pub name: &'a [u8],
    pub value: Option<&'a [u8]>,
}

/// A record whose bytes still lie in the batch that it came in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record<'a> {
    pub topic: &'a str,
    pub partition: i32,
    pub offset: i64,
    /// Epoch milliseconds, or -1 when the record has none.
    pub timestamp: i64,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub headers: &'a [Header<'a>],
    /// The parts that a data policy has replaced.
    pub masked: &'a [Masked],
}

/// One of a record's payloads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Part {
    Key,
    #[default]
    Value,
    /// The value of the header at this position.
    Header(usize),
}

impl Part {
    /// The word for this part in flags, subjects and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Value => "value",
            Self::Header(_) => "header",
        }
    }

    /// The subject that holds the schemas of this part of `topic`, by the usual convention.
    pub fn subject(self, topic: &str) -> String {
        format!("{topic}-{}", self.name())
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub fn masked_as(&self, part: Part) -> Option<MaskedAs> {
        self.masked.iter().find(|masked| masked.part == part).map(|masked| masked.form)
    }

    /// The bytes of `part`, or `None` when it is null or there is no such header.
    #[inline]
    pub fn bytes(&self, part: Part) -> Option<&'a [u8]> {
        match part {
            Part::Key => self.key,
            Part::Value => self.value,
            Part::Header(index) => self.headers.get(index)?.value,
        }
    }
}
