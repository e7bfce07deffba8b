//! Reads the small files that settings name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Many times the largest bundle of CA certificates.
const MAX_FILE_BYTES: u64 = 4 << 20;

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_all(File::open(path)?)
}

pub(crate) fn read_all(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// UTF-8, or what a byte order mark says. Other bytes become U+FFFD.
pub(crate) fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
