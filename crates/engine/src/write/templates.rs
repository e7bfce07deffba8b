//! Saved records: a folder with a JSON file for each. KafkIO's three text files are read too.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Error, Template, TemplateHeader, Typed};
use crate::near::NearNames;

const VERSION: u32 = 1;
const MAX_NAME_BYTES: usize = 128;
const MAX_FILE_BYTES: u64 = 64 << 20;
/// KafkIO's files are `PART.NAME.txt`.
const KAFKIO_PARTS: [&str; 3] = ["key", "value", "headers"];

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// The templates in one folder. Every call reads it anew, and may block.
#[derive(Debug, Clone)]
pub struct Templates {
    folder: PathBuf,
}

impl Templates {
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Their names, in order.
    pub fn list(&self) -> Result<Vec<String>, Error> {
        let entries = unless_missing(fs::read_dir(&self.folder)).map_err(at(&self.folder))?;
        let mut names = BTreeSet::new();
        for entry in entries.into_iter().flatten() {
            let file = entry.map_err(at(&self.folder))?.file_name();
            names.extend(file.to_str().and_then(name_in).map(str::to_owned));
        }
        Ok(names.into_iter().filter(|name| is_name(name)).collect())
    }

    pub fn load(&self, name: &str) -> Result<Template, Error> {
        let [own, key, value, headers] = self.files(name)?;
        if let Some(text) = read(&own)? {
            return parse(&text).map_err(|reason| at(&own)(io::Error::other(reason)));
        }
        match [read(&key)?, read(&value)?, read(&headers)?] {
            [None, None, None] => Err(self.unknown(name)),
            [key, value, headers] => Ok(from_kafkio(key, value, headers)),
        }
    }

    /// The file appears whole or not at all. It hides KafkIO's files of the same name.
    pub fn save(&self, name: &str, template: &Template, overwrite: bool) -> Result<(), Error> {
        let files = self.files(name)?;
        let exists = || Error::TemplateExists(name.to_owned());
        if !overwrite && files.iter().any(|file| file.exists()) {
            return Err(exists());
        }
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let mut file = NamedTempFile::new_in(&self.folder)?;
            let text =
                serde_json::to_string_pretty(&Versioned { version: VERSION, content: template })?;
            writeln!(file, "{text}")?;
            file.as_file().sync_all()?;
            let put =
                if overwrite { NamedTempFile::persist } else { NamedTempFile::persist_noclobber };
            put(file, &files[0]).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists if files[0].exists() => exists(),
            _ => at(&files[0])(error),
        })
    }

    pub fn delete(&self, name: &str) -> Result<(), Error> {
        let mut has_deleted = false;
        for file in self.files(name)? {
            has_deleted |= unless_missing(fs::remove_file(&file)).map_err(at(&file))?.is_some();
        }
        if has_deleted { Ok(()) } else { Err(self.unknown(name)) }
    }

    /// Its own file, and then KafkIO's.
    fn files(&self, name: &str) -> Result<[PathBuf; 4], Error> {
        if !is_name(name) {
            return Err(Error::TemplateName(name.to_owned()));
        }
        let [key, value, headers] = KAFKIO_PARTS.map(|part| format!("{part}.{name}.txt"));
        Ok([format!("{name}.json"), key, value, headers].map(|file| self.folder.join(file)))
    }

    fn unknown(&self, name: &str) -> Error {
        let names = self.list().unwrap_or_default();
        let near = NearNames::of(name, names.iter().map(String::as_str));
        Error::UnknownTemplate { name: name.to_owned(), near }
    }
}

/// No name leads out of the folder or hides its file, on any system.
fn is_name(name: &str) -> bool {
    let is_unsafe = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name.contains(is_unsafe)
}

fn name_in(file: &str) -> Option<&str> {
    file.strip_suffix(".json").or_else(|| {
        let (part, name) = file.strip_suffix(".txt")?.split_once('.')?;
        KAFKIO_PARTS.contains(&part).then_some(name)
    })
}

fn parse(text: &str) -> Result<Template, String> {
    let unreadable = |error| format!("it is not a template: {error}");
    match serde_json::from_str::<Versioned<()>>(text).map_err(unreadable)?.version {
        VERSION => serde_json::from_str(text).map_err(unreadable),
        other => Err(format!("it is a template of version {other}: use a newer ksift")),
    }
}

/// KafkIO keeps no nulls, so a missing value is an empty one and never a tombstone.
fn from_kafkio(key: Option<String>, value: Option<String>, headers: Option<String>) -> Template {
    let header = |line: &str| {
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        TemplateHeader { name: name.to_owned(), value: Some(value.into()) }
    };
    let headers = headers.unwrap_or_default();
    Template {
        key: key.as_deref().map(Typed::from),
        value: Some(value.as_deref().unwrap_or_default().into()),
        headers: headers
            .split(['\r', '\n'])
            .filter(|line| !line.trim().is_empty())
            .map(header)
            .collect(),
    }
}

/// UTF-8, or what a byte-order mark says. `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>, Error> {
    let read = |file: File| {
        if file.metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let mut decoding = DecodeReaderBytesBuilder::new();
        io::read_to_string(
            decoding.utf8_passthru(true).strip_bom(true).build(file.take(MAX_FILE_BYTES)),
        )
    };
    unless_missing(File::open(path).and_then(read)).map_err(at(path))
}

fn unless_missing<T>(done: io::Result<T>) -> io::Result<Option<T>> {
    match done {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        done => done.map(Some),
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    |error| Error::TemplateFile { path: path.to_owned(), error }
}
