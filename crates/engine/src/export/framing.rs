//! What makes a file of rows: what goes before, between and after them.

use super::Error;
use crate::Stop;

pub(crate) trait Framing: Send {
    /// Takes the next rows, and gives what can be written now.
    fn add(&mut self, rows: Vec<u8>) -> Result<Vec<u8>, Error>;

    /// After the last row: the next piece of the file, until that is empty. An export that is not
    /// complete gets no proper end.
    fn close(&mut self, is_complete: bool) -> Result<Vec<u8>, Error>;

    /// Whether the rows of a search that ended early, and so, can still be read from the file.
    fn keeps_rows(&self, _: Stop) -> bool {
        true
    }

    /// What the user should hear of the file, once it has all its rows.
    fn notice(&self) -> Option<String> {
        None
    }
}

/// Rows as they come, between an opening and a closing.
#[derive(Default)]
pub(super) struct List {
    opening: Vec<u8>,
    /// The bytes of each row that only part it from the one before.
    separator: usize,
    closing: &'static [u8],
    /// Whether a list of no rows is written too.
    may_be_empty: bool,
    is_open: bool,
    is_closed: bool,
}

impl List {
    pub fn headed(opening: Vec<u8>, may_be_empty: bool) -> Self {
        Self { opening, may_be_empty, ..Self::default() }
    }

    pub fn bracketed(separator: usize) -> Self {
        Self { separator, closing: b"\n]\n", ..Self::headed(b"[".into(), true) }
    }
}

impl Framing for List {
    fn add(&mut self, mut rows: Vec<u8>) -> Result<Vec<u8>, Error> {
        if !std::mem::replace(&mut self.is_open, true) {
            rows.splice(..self.separator, self.opening.drain(..));
        }
        Ok(rows)
    }

    fn close(&mut self, is_complete: bool) -> Result<Vec<u8>, Error> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Ok(Vec::new());
        }
        Ok(match (self.is_open, is_complete) {
            (true, true) => self.closing.into(),
            // The last row's line is ended all the same.
            (true, false) => self.closing.iter().copied().take(1).collect(),
            (false, true) if self.may_be_empty => {
                [&self.opening, self.closing.trim_ascii_start()].concat()
            }
            (false, _) => Vec::new(),
        })
    }
}
