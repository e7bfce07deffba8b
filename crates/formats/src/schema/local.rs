//! Schemas in local files.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Definition, Schema};
use crate::SetupError;
use crate::avro::Avro;
use crate::fault::Fault;
use crate::protobuf::Protobuf;

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub(crate) struct LocalSchema {
    pub schema: Arc<Schema>,
    /// The Protobuf type of a payload that has no message indexes.
    pub message: usize,
    /// Whether the user chose that type, which then holds whatever a payload's indexes say.
    pub is_chosen: bool,
}

impl LocalSchema {
    pub fn load(paths: &[PathBuf], message_type: Option<&str>) -> Result<Option<Self>, SetupError> {
        if paths.is_empty() {
            return Ok(None);
        }
        let failure = |paths: &[PathBuf], fault: Fault| SetupError::SchemaFile {
            path: Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join(", "),
            reason: fault.to_string(),
        };
        let files = paths.iter().map(|path| match read(path) {
            Ok(bytes) => Ok((path.as_path(), bytes)),
            Err(fault) => Err(failure(std::slice::from_ref(path), fault)),
        });
        let files = files.collect::<Result<Vec<_>, _>>()?;
        Self::parse(&files, message_type).map(Some).map_err(|fault| failure(paths, fault))
    }

    fn parse(files: &[(&Path, Vec<u8>)], message_type: Option<&str>) -> Result<Self, Fault> {
        let avro_files = files.iter().filter(|(path, bytes)| is_avro(path, bytes)).count();
        let (definition, message) = if avro_files == files.len() {
            let texts = Vec::from_iter(files.iter().map(|(_, bytes)| without_comments(bytes)));
            let texts = Vec::from_iter(texts.iter().map(String::as_str));
            (Definition::Avro(Avro::parse(&texts, message_type)?), 0)
        } else if avro_files == 0 {
            let protobuf = Protobuf::from_files(files)?;
            let message = protobuf.message_named(message_type)?;
            (Definition::Protobuf(protobuf), message)
        } else {
            return Err(Fault::new("the files must be all Avro or all Protobuf"));
        };
        Ok(Self {
            schema: Arc::new(Schema::new(definition)),
            message,
            is_chosen: message_type.is_some(),
        })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path).map_err(Fault::new)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Fault::new)?;
    match bytes.len() as u64 {
        ..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(Fault::new("the file is over 64 MB")),
    }
}

/// A file's text, in the encoding that its byte order mark names, or else UTF-8.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// By its extension; failing that, by whether it is JSON.
fn is_avro(path: &Path, bytes: &[u8]) -> bool {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "avsc" || extension == "json" => true,
        _ => serde_json::from_str::<serde::de::IgnoredAny>(&text_of(bytes)).is_ok(),
    }
}

/// Avro's own tools allow comments in a schema file. They become spaces, so positions still hold.
fn without_comments(bytes: &[u8]) -> String {
    let mut bytes = text_of(bytes).into_bytes();
    let (mut at, mut quoted) = (0, false);
    while at < bytes.len() {
        let closer: &[u8] = match (quoted, &bytes[at..]) {
            (false, [b'/', b'/', ..]) => b"\n",
            (false, [b'/', b'*', ..]) => b"*/",
            _ => {
                quoted ^= bytes[at] == b'"';
                at += if bytes[at] == b'\\' { 2 } else { 1 };
                continue;
            }
        };
        let length = memchr::memmem::find(&bytes[at + 2..], closer);
        let end = length.map_or(bytes.len(), |length| at + 2 + length + closer.len());
        bytes[at..end].fill(b' ');
        at = end;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
