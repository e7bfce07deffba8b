//! JSON objects or EDN maps, in a list or one after another.
//!
//! Only brackets and strings are followed here, to find where each record ends. It is then parsed
//! on its own, so a file of any size takes the memory of one record.

use std::io::BufRead;

use ksift_formats::{Arena, parse_edn};

use super::members::{Ignored, Members};
use super::text::{Text, newlines, utf8};
use super::{Error, MAX_RECORD_BYTES, Source, Used};
use crate::write::Draft;

pub(super) struct Documents {
    text: Text,
    is_edn: bool,
    used: Used,
    line: u64,
    is_in_list: bool,
    record: Vec<u8>,
    ignored: Ignored,
}

/// Where a scan of one record has come to.
#[derive(Default)]
struct Scan {
    depth: usize,
    /// The byte that ends the string or the comment that it is in.
    until: Option<u8>,
    is_escaped: bool,
}

impl Scan {
    /// The length of the start of `bytes` that completes the record, if they do.
    fn end_in(&mut self, bytes: &[u8], is_edn: bool) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match (self.until, byte) {
                _ if self.is_escaped => self.is_escaped = false,
                (Some(b'"') | None, b'\\') => self.is_escaped = true,
                (Some(until), _) if byte == until => self.until = None,
                // A JSON string ends on its line. The parser will say so.
                (Some(_), b'\n') if !is_edn => return Some(at),
                (Some(_), _) => {
                    let rest = &bytes[at..];
                    at += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
                }
                (None, b'"') => self.until = Some(b'"'),
                (None, b';') if is_edn => self.until = Some(b'\n'),
                (None, b'{') => self.depth += 1,
                (None, b'}') if self.depth == 1 => return Some(at),
                (None, b'}') => self.depth -= 1,
                (None, _) => {}
            }
        }
        None
    }
}

impl Documents {
    pub fn new(text: Text, is_edn: bool, used: Used) -> Self {
        let (record, ignored) = Default::default();
        Self { text, is_edn, used, line: 1, is_in_list: false, record, ignored }
    }

    /// Moves to the start of the next record, and gives whether there is one.
    fn find_record(&mut self) -> Result<bool, Error> {
        while let Some(&byte) = self.text.fill_buf()?.first() {
            match byte {
                b'{' => return Ok(true),
                b'\n' => self.line += 1,
                b' ' | b'\t' | b'\r' | b',' => {}
                b'[' | b'(' if !self.is_in_list => self.is_in_list = true,
                b']' | b')' if self.is_in_list => self.is_in_list = false,
                b';' if self.is_edn => {
                    self.text.skip_until(b'\n')?;
                    self.line += 1;
                    continue;
                }
                _ => {
                    let found = byte.escape_ascii();
                    let shape = if self.is_edn {
                        ":key …, :value …"
                    } else {
                        r#""key":…,"value":…"#
                    };
                    let reason =
                        format!("expected a record such as {{{shape}}}, but found `{found}`");
                    return Err(Error::at(self.line, reason));
                }
            }
            self.text.consume(1);
        }
        match self.is_in_list {
            true => Err(Error::at(self.line, "the list is never closed: the file is incomplete")),
            false => Ok(false),
        }
    }

    /// One that is not closed is taken as far as it goes, for the parser to find the fault.
    fn take_record(&mut self) -> Result<(), Error> {
        self.record.clear();
        let mut scan = Scan::default();
        while self.record.len() < MAX_RECORD_BYTES {
            let bytes = self.text.fill_buf()?;
            let end = scan.end_in(bytes, self.is_edn);
            let taken = end.unwrap_or(bytes.len());
            self.record.extend_from_slice(&bytes[..taken]);
            self.text.consume(taken);
            if end.is_some() || taken == 0 {
                return Ok(());
            }
        }
        Err(Error::too_long(self.line))
    }
}

impl Source for Documents {
    fn next(&mut self) -> Result<Option<(u64, Draft)>, Error> {
        if !self.find_record()? {
            return Ok(None);
        }
        self.take_record()?;
        let line = self.line;
        self.line += newlines(&self.record);
        let mut json = utf8(&self.record, line)?;
        let converted;
        if self.is_edn {
            let arena = Arena::new();
            converted =
                parse_edn(json, &arena).map_err(|error| Error::at(line, error))?.to_string();
            json = &converted;
        }
        let members = Members::of_json(json).map_err(|error| {
            let message = error.to_string();
            let reason = message.split(" at line ").next().unwrap_or_default();
            let place = match line + error.line() as u64 - 1 {
                last if last > line => format!(" on line {last}"),
                _ => String::new(),
            };
            Error::at(line, format!("the record is not valid JSON: {reason}{place}"))
        })?;
        let draft = members
            .draft(self.used, &mut self.ignored)
            .map_err(|reason| Error::at(line, reason))?;
        Ok(Some((line, draft)))
    }

    fn notices(&self) -> Vec<String> {
        Vec::from_iter(self.ignored.notice("members"))
    }
}
