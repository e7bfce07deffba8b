//! Where records go: standard output, or a file that is replaced only by a complete export.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

pub enum Destination {
    Stdout,
    /// Such as a named pipe, which cannot be replaced.
    Device(File),
    /// The draft lies beside the file, under a name that says what it is.
    File {
        draft: NamedTempFile,
        path: PathBuf,
    },
}

impl Destination {
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::Stdout);
        };
        Self::create(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn create(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        // This also refuses a folder, and a file that the user may not write.
        let opened = old.as_ref().map(|_| File::options().append(true).open(path)).transpose()?;
        if let (Some(device), Some(false)) = (opened, old.as_ref().map(fs::Metadata::is_file)) {
            return Ok(Self::Device(device));
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (folder, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let prefix = format!("{:.50}.", name.to_string_lossy());
        let draft = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))?;
        old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        Ok(Self::File { draft, path })
    }

    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        match self {
            Self::Stdout => {
                let mut out = io::stdout().lock();
                Ok(out.write_all(bytes).and_then(|()| out.flush())?)
            }
            Self::Device(device) => Ok(device.write_all(bytes)?),
            Self::File { draft, path } => (draft.as_file().write_all(bytes))
                .with_context(|| format!("cannot write {}", path.display())),
        }
    }

    /// Puts a complete file in its place. For any other, it gives what the user should be told.
    pub fn finish(self, is_complete: bool) -> anyhow::Result<Option<String>> {
        let Self::File { draft, path } = self else { return Ok(None) };
        let failed = || format!("cannot write {}", path.display());
        if is_complete {
            draft.as_file().sync_data().with_context(failed)?;
            draft.persist(&path).map_err(io::Error::from).with_context(failed)?;
            return Ok(None);
        }
        let mut notice = format!("{} was not written, as the export is incomplete", path.display());
        if draft.as_file().metadata()?.len() > 0 {
            notice += &format!("; what there is of it is in {}", draft.keep()?.1.display());
        }
        Ok(Some(notice))
    }
}
