//! The rows of a CSV file, each with its line.

use std::io::BufRead;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::text::{Text, newlines, utf8};
use super::{Error, MAX_RECORD_BYTES};

/// No spreadsheet has more.
const MAX_CELLS: usize = 32_768;

pub(super) struct Rows {
    text: Text,
    parser: Reader,
    line: u64,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// How many cells there are up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether it is a first line such as `sep=;`, which tells Excel the delimiter.
    fn is_hint(&self) -> bool {
        let first = &self.cells[0];
        self.line == 1 && self.width() == 1 && first.len() <= 5 && first.starts_with("sep=")
    }
}

impl Rows {
    pub fn new(text: Text, delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self { text, parser, line: 1, bytes: vec![0; 1024], ends: vec![0; MAX_CELLS] }
    }

    /// The next that is not blank.
    pub fn next(&mut self) -> Result<Option<Row>, Error> {
        while let Some(&byte) = self.text.fill_buf()?.first() {
            // The parser would pass over these too, but they must not count as the row's lines.
            if matches!(byte, b'\r' | b'\n') {
                self.line += u64::from(byte == b'\n');
                self.text.consume(1);
            } else if let row = self.row()?
                && row.cells.iter().any(|cell| !cell.trim().is_empty())
                && !row.is_hint()
            {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn row(&mut self) -> Result<Row, Error> {
        let (line, mut length, mut count) = (self.line, 0, 0);
        loop {
            let input = self.text.fill_buf()?;
            // The parser takes the end of the file for a closing quote, but not a newline.
            let (is_at_end, input) =
                if input.is_empty() { (true, &b"\n"[..]) } else { (false, input) };
            let (result, read, written, ended) =
                self.parser.read_record(input, &mut self.bytes[length..], &mut self.ends[count..]);
            (length, count) = (length + written, count + ended);
            if !is_at_end {
                self.line += newlines(&input[..read]);
                self.text.consume(read);
            }
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::InputEmpty if is_at_end => {
                    return Err(Error::at(line, "a quote in this row is never closed"));
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull if length < MAX_RECORD_BYTES => {
                    self.bytes.resize(2 * self.bytes.len(), 0);
                }
                ReadRecordResult::OutputFull => return Err(Error::too_long(line)),
                ReadRecordResult::OutputEndsFull => {
                    return Err(Error::at(line, format!("the row has over {MAX_CELLS} cells")));
                }
            }
        }
        let mut start = 0;
        let cell =
            |&end| utf8(&self.bytes[std::mem::replace(&mut start, end)..end], line).map(From::from);
        Ok(Row { line, cells: self.ends[..count].iter().map(cell).collect::<Result<_, _>>()? })
    }
}
