//! A text file that several readers go through, each at its own pace.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::Error;

/// A file's bytes as they are, unless a byte-order mark says that they are UTF-16.
pub(super) type Text = BufReader<DecodeReaderBytes<TextFile, Vec<u8>>>;

pub(super) struct TextFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl TextFile {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(Mutex::new(file)), position: 0 }
    }

    pub fn text(&self) -> Text {
        let bytes = Self { file: self.file.clone(), position: 0 };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        BufReader::with_capacity(64 << 10, text)
    }
}

impl Read for TextFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().expect("nothing panics under it");
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

/// `bytes` begin on `line`.
pub(super) fn utf8(bytes: &[u8], line: u64) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|error| {
        let line = line + newlines(&bytes[..error.valid_up_to()]);
        Error::at(line, "the text is not UTF-8: save the file as UTF-8, with binary data as base64")
    })
}

pub(super) fn newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
