//! Saved clusters: one TOML file that only its owner can read, and that is replaced in one step.

pub(crate) mod format;

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, path};

use etcetera::BaseStrategy;
use ksift_engine::write::Templates;
use tempfile::NamedTempFile;

use crate::properties::Value;
use crate::{Error, Profile, Properties, files};
use format::Document;

const FILE_NAME: &str = "clusters.toml";
const MAX_NAME_BYTES: usize = 64;

/// The saved clusters in one folder. Every call reads the file anew, and may block.
#[derive(Debug, Clone)]
pub struct Store {
    path: PathBuf,
}

impl Store {
    /// In `$KSIFT_CONFIG_DIR`, or else in `ksift` under the user's configuration folder.
    pub fn of_user() -> Result<Self, Error> {
        let chosen = env::var_os("KSIFT_CONFIG_DIR").filter(|folder| !folder.is_empty());
        let usual = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("ksift"));
        chosen.map(PathBuf::from).or_else(usual).map(Self::in_folder).ok_or(Error::NoConfigFolder)
    }

    pub fn in_folder(folder: impl AsRef<Path>) -> Self {
        let path = folder.as_ref().join(FILE_NAME);
        Self { path: path::absolute(&path).unwrap_or(path) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The saved records, in a folder beside the clusters.
    pub fn templates(&self) -> Templates {
        Templates::in_folder(self.path.with_file_name("templates"))
    }

    pub fn list(&self) -> Result<BTreeMap<String, Profile>, Error> {
        self.read()?.all()
    }

    pub fn get(&self, name: &str) -> Result<Profile, Error> {
        self.read()?.get(name)
    }

    /// Saves a cluster under a new name. Settings that ksift ignores are left out.
    pub fn add(&self, name: &str, profile: &Profile) -> Result<(), Error> {
        let properties = fit_to_save(name, profile)?;
        self.edit(|document| {
            if document.has(name) {
                return Err(Error::ClusterExists(name.to_owned()));
            }
            document.put(name, profile, Some(&properties));
            Ok(())
        })
    }

    /// As [`add`](Self::add), but a cluster of that name gives way, and keeps only its plug-ins.
    ///
    /// Properties that come back exactly as they were serialised, masks included, keep their
    /// secrets. After any change the secrets must be given again, or the change could send them to
    /// another host.
    pub fn replace(&self, name: &str, profile: &Profile) -> Result<(), Error> {
        self.edit(|document| {
            let unchanged = document
                .get(name)
                .is_ok_and(|saved| profile.properties.is_copy_of(&saved.properties));
            let properties = if unchanged { None } else { Some(fit_to_save(name, profile)?) };
            document.put(name, profile, properties.as_ref());
            Ok(())
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.edit(|document| document.remove(name))
    }

    fn read(&self) -> Result<Document<'_>, Error> {
        let read = File::open(&self.path).and_then(|file| {
            refuse_if_shared(&file)?;
            files::read_all(file)
        });
        match read {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Document::parse("", &self.path)
            }
            read => Document::parse(
                &files::text(&read.map_err(|error| self.error(&error))?),
                &self.path,
            ),
        }
    }

    fn edit(&self, change: impl FnOnce(&mut Document) -> Result<(), Error>) -> Result<(), Error> {
        let _lock = self.lock().map_err(|error| self.error(&error))?;
        let mut document = self.read()?;
        change(&mut document)?;
        self.write(&document.text()).map_err(|error| self.error(&error))
    }

    /// Keeps two writers from losing each other's change.
    fn lock(&self) -> io::Result<File> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder_of(&self.path))?;
        let lock = File::create(self.path.with_extension("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    fn write(&self, text: &str) -> io::Result<()> {
        // If the file is a link, the link stays.
        let target = fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone());
        // Only its owner can read a temporary file, from its first byte on.
        let mut file = NamedTempFile::new_in(folder_of(&target))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    }

    fn error(&self, error: &io::Error) -> Error {
        Error::File { path: self.path.clone(), reason: error.to_string() }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The properties, checked as far as they can be today, with paths that hold from any folder.
fn fit_to_save(name: &str, profile: &Profile) -> Result<Properties, Error> {
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if !is_name || name.len() > MAX_NAME_BYTES {
        return Err(Error::BadClusterName(name.to_owned()));
    }
    // A variable may be set only later, and a command may ask the user something.
    if profile.properties.used().all(|(_, value)| matches!(value, Value::Text(_))) {
        profile.set_up()?;
    } else if !profile.properties.has("bootstrap.servers") {
        return Err(Error::NoBootstrap);
    }
    profile.properties.ignored()?;
    let mut properties = profile.properties.clone();
    properties.anchor(&env::current_dir().unwrap_or_default());
    Ok(properties)
}

/// The file can name commands, so whoever can write it can act as its reader.
pub(crate) fn refuse_if_shared(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o002 != 0 {
        return Err(io::Error::other("any user can write to it: make it private with chmod 600"));
    }
    Ok(())
}
