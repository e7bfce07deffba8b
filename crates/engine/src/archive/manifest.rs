//! The start and the end of an archive. docs/export.md describes the format.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use ksift_formats::SavedSchema;
use ksift_kafka::batch::MAX_BATCH_BYTES;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::Status;

pub(crate) const MAGIC: &[u8; 8] = b"\x89KSIFT\r\n";
const VERSION: u32 = 1;
/// The magic and the version.
const OPENING_BYTES: u64 = 12;
/// The manifest's length and checksum, and the magic again.
const TRAILER_BYTES: u64 = 16;
/// Room for about a terabyte of records.
const MAX_MANIFEST_BYTES: usize = 256 << 20;
const MAX_PARTITIONS: usize = 1_000_000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// In order of name.
    pub topics: Vec<Topic>,
    pub schemas: Vec<SavedSchema>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Topic {
    pub name: String,
    /// The batches of each partition that the topic had, in order of offset.
    pub partitions: Vec<Vec<Block>>,
}

/// One batch. All its records have the same status.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Block {
    pub position: u64,
    pub size: u32,
    /// Of all its bytes. Kafka's own checksum leaves out the offset.
    pub crc: u32,
    pub first: i64,
    pub last: i64,
    pub max_timestamp: i64,
    pub status: Status,
}

pub(super) fn checksum(bytes: &[u8]) -> u32 {
    crc_fast::crc32_iscsi(bytes)
}

pub(super) fn opening() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_be_bytes()].concat()
}

impl Manifest {
    /// All that follows the last batch; `None` if that would be too much to read back.
    pub(super) fn ending(&self) -> Option<Vec<u8>> {
        let json = serde_json::to_vec(self).expect("a manifest is plain data");
        let numbers = [json.len() as u32, checksum(&json)].map(u32::to_be_bytes);
        (json.len() <= MAX_MANIFEST_BYTES).then(|| [&json, numbers.as_flattened(), MAGIC].concat())
    }

    pub(super) fn read(file: &mut File) -> Result<Self, Error> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut bytes_at = |position: u64, count: u64| {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(position))?;
            file.take(count).read_to_end(&mut bytes).map(|_| bytes)
        };
        let number = |bytes: &[u8]| bytes.first_chunk().copied().map(u32::from_be_bytes);

        let opening = bytes_at(0, OPENING_BYTES)?;
        match number(opening.strip_prefix(MAGIC).ok_or(Error::NotAnArchive)?) {
            Some(VERSION) => {}
            other => return Err(other.map_or(Error::Incomplete, Error::Version)),
        }
        let end = length.saturating_sub(TRAILER_BYTES).max(OPENING_BYTES);
        let trailer = bytes_at(end, TRAILER_BYTES)?;
        let numbers = trailer.strip_suffix(MAGIC).and_then(|numbers| numbers.split_at_checked(4));
        let numbers = numbers.and_then(|(size, crc)| number(size).zip(number(crc)));
        let (size, crc) = numbers.ok_or(Error::Incomplete)?;

        let damaged = |reason: &str| Error::Damaged(format!("its manifest {reason}"));
        let start = end.checked_sub(size.into()).filter(|_| size as usize <= MAX_MANIFEST_BYTES);
        let start = start.ok_or_else(|| damaged("has an impossible length"))?;
        let json = bytes_at(start, size.into())?;
        if checksum(&json) != crc {
            return Err(damaged("fails its checksum"));
        }
        let manifest: Self = serde_json::from_slice(&json)
            .map_err(|error| damaged(&format!("cannot be read: {error}")))?;
        manifest.is_sound(start).then_some(manifest).ok_or_else(|| damaged("does not fit the file"))
    }

    /// Whether all is in order, and the batches fill the file up to `end`.
    fn is_sound(&self, end: u64) -> bool {
        let partitions = || self.topics.iter().flat_map(|topic| &topic.partitions);
        let is_possible = |block: &Block| {
            (0..=block.last).contains(&block.first)
                && block.last < i64::MAX
                && block.last - block.first < i32::MAX.into()
                && block.size as usize <= MAX_BATCH_BYTES
                && block.position.saturating_add(block.size.into()) <= end
        };
        let bytes: u64 = partitions().flatten().map(|block| u64::from(block.size)).sum();
        self.topics.is_sorted_by(|a, b| a.name < b.name)
            && partitions().count() <= MAX_PARTITIONS
            && partitions().all(|blocks| blocks.is_sorted_by(|a, b| a.last < b.first))
            && partitions().flatten().all(is_possible)
            && OPENING_BYTES + bytes == end
    }
}
