//! Turning matches into rows of output. Rows are written where the records are read, on every core.

pub(crate) mod cell;
pub(crate) mod csv;
pub(crate) mod edn;
pub(crate) mod flat;
mod json;
mod keys;
mod layout;
pub(crate) mod members;
mod style;

use ksift_formats::{Decoder, Part, Record};
use serde::{Deserialize, Serialize};

pub use json::Json;
pub use layout::{Field, Layout, TextStyle, TimeStyle};
pub(crate) use style::{text_of, write_pretty};

/// A matching record.
#[derive(Debug, Clone, Copy)]
pub struct Found<'a> {
    pub record: Record<'a>,
    pub status: Status,
    /// It lies past the offset at which the window's end first appears.
    pub late: bool,
}

impl Found<'_> {
    /// The bytes of its key, its value and its headers' names and values.
    pub fn size(&self) -> usize {
        let Record { key, value, headers, .. } = self.record;
        let in_headers = headers.iter().flat_map(|header| [Some(header.name), header.value]);
        [key, value].into_iter().chain(in_headers).flatten().map(<[u8]>::len).sum()
    }
}

/// What became of a record's transaction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Or it had none.
    Committed,
    Aborted,
    /// Its transaction, or an earlier one in the partition, is still open.
    Pending,
}

impl Status {
    /// `None` for the usual case.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Committed => None,
            Self::Aborted => Some("aborted"),
            Self::Pending => Some("pending"),
        }
    }
}

/// A form of output, shared by a search's threads.
pub trait Render: Send + Sync {
    /// A writer for the matches of one fetch.
    fn writer(&self) -> Box<dyn RowWriter + '_>;
}

pub trait RowWriter {
    /// Appends the row for `found`, and gives whether it met an undecodable part.
    fn write(&mut self, found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>) -> bool;
}

impl<F: FnMut(&Found<'_>, &mut Decoder, &mut Vec<u8>) -> bool> RowWriter for F {
    #[inline]
    fn write(&mut self, found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>) -> bool {
        self(found, decoder, out)
    }
}

/// Each value's bytes and a newline. A null value is an empty line.
pub struct Raw;

impl Render for Raw {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, _: &mut Decoder, out: &mut Vec<u8>| {
            out.extend_from_slice(found.record.value.unwrap_or_default());
            out.push(b'\n');
            false
        })
    }
}

/// One part, byte for byte.
pub struct Exact(pub Part);

impl Exact {
    /// The part in one of its rows; `None` if it is null.
    pub fn part(row: &[u8]) -> Option<&[u8]> {
        row.strip_prefix(&[1])
    }
}

impl Render for Exact {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, _: &mut Decoder, out: &mut Vec<u8>| {
            let bytes = found.record.bytes(self.0);
            out.push(u8::from(bytes.is_some()));
            out.extend_from_slice(bytes.unwrap_or_default());
            false
        })
    }
}

/// Empty rows, for a count that has to stop at a limit.
pub(crate) struct Blank;

impl Render for Blank {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|_: &Found<'_>, _: &mut Decoder, _: &mut Vec<u8>| false)
    }
}
