//! A value on each line.

use std::io::{BufRead, Read};

use ksift_formats::Format;

use super::text::{Text, utf8};
use super::{Error, MAX_RECORD_BYTES, Source};
use crate::write::{Draft, Payload};

pub(super) struct Lines {
    text: Text,
    bytes: Vec<u8>,
    line: u64,
    blank: u64,
}

impl Lines {
    pub fn new(text: Text) -> Self {
        Self { text, bytes: Vec::new(), line: 0, blank: 0 }
    }
}

impl Source for Lines {
    fn next(&mut self) -> Result<Option<(u64, Draft)>, Error> {
        loop {
            self.bytes.clear();
            self.line += 1;
            let mut text = (&mut self.text).take(MAX_RECORD_BYTES as u64);
            match text.read_until(b'\n', &mut self.bytes)? {
                0 => return Ok(None),
                MAX_RECORD_BYTES => return Err(Error::too_long(self.line)),
                _ => {}
            }
            let value = utf8(&self.bytes, self.line)?.trim_end_matches(['\n', '\r']);
            if value.contains('\r') {
                let reason = "a carriage return lies inside it: save the file with LF or CRLF";
                return Err(Error::at(self.line, reason));
            }
            if !value.trim_ascii().is_empty() {
                let value = Payload::text(value, Format::Auto);
                return Ok(Some((self.line, Draft { value, ..Draft::default() })));
            }
            self.blank += 1;
        }
    }

    fn notices(&self) -> Vec<String> {
        Vec::from_iter((self.blank > 0).then(|| format!("blank lines left out: {}", self.blank)))
    }
}
