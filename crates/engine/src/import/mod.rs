//! Reading records from a file, to be sent.
//!
//! An [`Import`] is an open file of some [`Form`]. Each [`Reader`] goes through it from the start
//! and gives [`Draft`]s, one at a time, so that a file can be checked whole and then sent. JSON, EDN
//! and CSV all come down to a record's named members, which [`members`] makes sense of.

mod archived;
mod csv;
mod documents;
mod form;
mod lines;
mod members;
mod rows;
mod text;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

pub use form::Form;
use text::TextFile;

use crate::archive::{self, Archive};
use crate::write::Draft;

/// Of one record in a text file. It stops a bracket or a quote that is never closed from taking in
/// the whole file.
const MAX_RECORD_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("cannot read {path}: {error}")]
    Open { path: String, error: io::Error },
    #[error(transparent)]
    Archive(#[from] archive::Error),
    #[error(
        "the input's name does not tell its format: choose one of {}",
        Form::ALL.map(Form::name).join(", ")
    )]
    UnknownForm,
    #[error("line {line}: {reason}")]
    Line { line: u64, reason: String },
}

impl Error {
    pub fn line(&self) -> Option<u64> {
        match self {
            Self::Line { line, .. } => Some(*line),
            _ => None,
        }
    }

    fn at(line: u64, reason: impl ToString) -> Self {
        Self::Line { line, reason: reason.to_string() }
    }

    fn too_long(line: u64) -> Self {
        let limit = MAX_RECORD_BYTES >> 20;
        Self::at(line, format!("the record that begins here does not end within {limit} MiB"))
    }
}

pub struct Import {
    form: Form,
    input: Input,
}

enum Input {
    Text(TextFile),
    Archive(Arc<Archive>),
}

/// Which of a file's columns the sender goes by. A spreadsheet mangles timestamps, and that is an
/// error only if they are used.
#[derive(Debug, Clone, Copy, Default)]
pub struct Used {
    pub partition: bool,
    pub timestamp: bool,
}

/// What a whole file holds.
pub struct Preview {
    pub count: u64,
    pub notices: Vec<String>,
    pub first: Vec<(u64, Draft)>,
}

impl Import {
    /// Without a `form`, an archive is known by its content and anything else by its extension.
    /// Standard input, which is `-`, and other pipes are copied to a temporary file first.
    pub fn open(path: &Path, form: Option<Form>) -> Result<Self, Error> {
        let named = |error| Error::Open { path: path.display().to_string(), error };
        let mut file = match path.to_str() {
            Some("-") => copy_of(io::stdin().lock()),
            _ => File::open(path).and_then(|file| match file.metadata()?.is_file() {
                true => Ok(file),
                false => copy_of(file),
            }),
        }
        .map_err(named)?;
        let mut opening = Vec::new();
        file.rewind()?;
        (&file).take(archive::MAGIC.len() as u64).read_to_end(&mut opening)?;
        let form = match opening == archive::MAGIC {
            true => Form::Archive,
            false => form.or_else(|| Form::of_file(path)).ok_or(Error::UnknownForm)?,
        };
        let input = match form {
            Form::Archive => Input::Archive(Arc::new(Archive::of_file(file)?)),
            _ => Input::Text(TextFile::new(file)),
        };
        Ok(Self { form, input })
    }

    pub fn form(&self) -> Form {
        self.form
    }

    /// How many partitions an archive's topics had, if it is the same for all of them.
    pub fn partitions(&self) -> Option<i32> {
        let Input::Archive(archive) = &self.input else { return None };
        let topics = &archive.manifest.topics;
        let count = topics.first()?.partitions.len();
        topics.iter().all(|topic| topic.partitions.len() == count).then_some(count as i32)
    }

    /// Starts from the beginning. Readers do not disturb each other.
    pub fn read(&self, used: Used) -> Result<Reader, Error> {
        let source: Box<dyn Source> = match (&self.input, self.form) {
            (Input::Archive(archive), _) => Box::new(archived::Archived::new(archive.clone())),
            (Input::Text(file), Form::Lines) => Box::new(lines::Lines::new(file.text())),
            (Input::Text(file), Form::Csv) => Box::new(csv::Csv::new(file, used)?),
            (Input::Text(file), form) => {
                Box::new(documents::Documents::new(file.text(), form == Form::Edn, used))
            }
        };
        Ok(Reader { source, has_failed: false })
    }

    /// Reads the whole file, and keeps its `first` few records.
    pub fn preview(&self, first: usize) -> Result<Preview, Error> {
        let mut reader = self.read(Used::default())?;
        let first = reader.by_ref().take(first).collect::<Result<Vec<_>, _>>()?;
        let count = reader.try_fold(first.len() as u64, |count, next| next.map(|_| count + 1))?;
        Ok(Preview { count, notices: reader.notices(), first })
    }
}

fn copy_of(mut pipe: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut file)?;
    Ok(file)
}

trait Source: Send {
    fn next(&mut self) -> Result<Option<(u64, Draft)>, Error>;

    fn notices(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Each record with the line on which it begins, or in an archive with its number. Nothing follows
/// an error.
pub struct Reader {
    source: Box<dyn Source>,
    has_failed: bool,
}

impl Reader {
    /// What has been passed over or assumed so far.
    pub fn notices(&self) -> Vec<String> {
        self.source.notices()
    }
}

impl Iterator for Reader {
    type Item = Result<(u64, Draft), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        self.source.next().inspect_err(|_| self.has_failed = true).transpose()
    }
}
