//! Archives: records as they were in Kafka, with their schemas, in one file.
//!
//! The file is Kafka's own record batches, one after another, and then a [`manifest`] that says
//! which partition each belongs to. A [`Writer`] makes one from a search's rows. An [`Archive`]
//! answers a client's calls in place of brokers, so it is searched by the same code as a cluster.

mod manifest;
mod rows;
mod schemas;
mod store;
mod writer;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use ksift_formats::{Registry, Sources};
use ksift_kafka::Client;

pub(crate) use manifest::{Block, MAGIC, Manifest};
pub(crate) use rows::{Row, write as write_row};
pub(crate) use writer::Writer;

use crate::Cluster;

pub(crate) const EXTENSION: &str = "ksift";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a plain file, which an archive must be to be searched")]
    NotAFile,
    #[error("it is not a ksift archive: write one with `-o archive`")]
    NotAnArchive,
    #[error("it is an archive of version {0}, which this ksift cannot read: use a newer one")]
    Version(u32),
    #[error("the archive is incomplete: its export was interrupted, or the file was cut short")]
    Incomplete,
    #[error("the archive is damaged: {0}")]
    Damaged(String),
}

/// An archive whose manifest has been checked. Its batches are checked as they are read.
pub struct Archive {
    file: Mutex<File>,
    pub(crate) manifest: Manifest,
    /// `None` if it holds no schema.
    pub(crate) registry: Option<Registry>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Self::of_file(file) } else { Err(Error::NotAFile) }
    }

    pub(crate) fn of_file(mut file: File) -> Result<Self, Error> {
        let manifest = Manifest::read(&mut file)?;
        let has_schemas = !manifest.schemas.is_empty();
        let registry = has_schemas.then(|| Registry::saved(manifest.schemas.clone()));
        Ok(Self { file: Mutex::new(file), manifest, registry })
    }

    /// A read-only cluster of the archive's topics. Its schemas, if it has any, take the place of
    /// the registry of `sources`.
    pub fn into_cluster(self, sources: Sources) -> Cluster {
        let sources = self.registry.clone().into_iter().fold(sources, Sources::with_registry);
        Cluster::of_client(Client::offline(Arc::new(self)), sources).with_read_only(true)
    }

    /// The bytes of a batch, or `None` if they are not those that were written.
    pub(crate) fn batch(&self, block: &Block) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = vec![0; block.size as usize];
        {
            let mut file = self.file.lock().expect("nothing panics under it");
            file.seek(SeekFrom::Start(block.position))?;
            file.read_exact(&mut bytes)?;
        }
        Ok((manifest::checksum(&bytes) == block.crc).then_some(bytes))
    }
}
