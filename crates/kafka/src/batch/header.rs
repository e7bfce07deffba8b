//! What a batch says about itself before it is checked or decompressed.

use std::fmt;

use super::{Damage, MAX_BATCH_BYTES};

/// Where the fields of a v2 batch header start.
pub(super) mod at {
    pub const BASE_OFFSET: usize = 0;
    pub const LENGTH: usize = 8;
    /// The length field counts the bytes from here on, in every format.
    pub const LEADER_EPOCH: usize = 12;
    pub const MAGIC: usize = 16;
    pub const CRC: usize = 17;
    /// The checksum covers the bytes from here on.
    pub const ATTRIBUTES: usize = 21;
    pub const LAST_OFFSET_DELTA: usize = 23;
    pub const BASE_TIMESTAMP: usize = 27;
    pub const MAX_TIMESTAMP: usize = 35;
    pub const PRODUCER_ID: usize = 43;
    pub const BASE_SEQUENCE: usize = 53;
    pub const RECORD_COUNT: usize = 57;
    pub const RECORDS: usize = 61;

    pub const LEGACY_CRC: usize = 12;
    pub const LEGACY_ATTRIBUTES: usize = 17;
    pub const LEGACY_TIMESTAMP: usize = 18;
}

/// The bits of a batch's attributes.
pub(super) mod attribute {
    pub const CODEC: u8 = 0x07;
    pub const LOG_APPEND_TIME: u8 = 0x08;
    pub const TRANSACTIONAL: u8 = 0x10;
    pub const CONTROL: u8 = 0x20;
    pub const DELETE_HORIZON: u8 = 0x40;
}

/// How a batch's records are compressed. The discriminant is the code in its attributes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Codec {
    #[default]
    None = 0,
    Gzip = 1,
    Snappy = 2,
    Lz4 = 3,
    Zstd = 4,
}

impl Codec {
    pub const ALL: [Self; 5] = [Self::None, Self::Gzip, Self::Snappy, Self::Lz4, Self::Zstd];

    pub fn name(self) -> &'static str {
        ["none", "gzip", "snappy", "lz4", "zstd"][self as usize]
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One whole batch, or one message of the formats before Kafka 0.11. It is not yet checked.
#[derive(Debug, Clone, Copy)]
pub struct Batch<'a> {
    /// At least as long as its format's header.
    pub(super) bytes: &'a [u8],
}

impl Batch<'_> {
    /// The bytes it takes on the wire.
    #[inline]
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Its first offset. A compressed legacy message does not tell until it is unpacked.
    #[inline]
    pub fn first_offset(&self) -> Option<i64> {
        (!self.is_legacy_wrapper()).then(|| self.long(at::BASE_OFFSET))
    }

    /// The offset after its last one. Compaction may have removed the records before it.
    #[inline]
    pub fn end_offset(&self) -> i64 {
        let delta = if self.is_legacy() { 0 } else { self.int(at::LAST_OFFSET_DELTA) };
        self.long(at::BASE_OFFSET).saturating_add(i64::from(delta) + 1)
    }

    /// Whether it holds records that a producer wrote: not a transaction marker, nor the empty
    /// header that compaction leaves.
    #[inline]
    pub fn has_data(&self) -> bool {
        self.is_legacy() || (!self.is_control() && self.int(at::RECORD_COUNT) != 0)
    }

    /// How many records it holds, where the header tells.
    #[inline]
    pub fn record_count(&self) -> Option<u32> {
        u32::try_from((!self.is_legacy()).then(|| self.int(at::RECORD_COUNT))?).ok()
    }

    #[inline]
    pub fn is_transactional(&self) -> bool {
        !self.is_legacy() && self.has(attribute::TRANSACTIONAL)
    }

    /// The id of the idempotent producer that wrote it, and the number of its first record.
    pub fn sequence(&self) -> Option<(i64, i32)> {
        let numbers = || (self.long(at::PRODUCER_ID), self.int(at::BASE_SEQUENCE));
        (!self.is_legacy()).then(numbers).filter(|(producer, _)| *producer >= 0)
    }

    /// Whether the broker stamped it, so that all its records have its greatest timestamp.
    #[inline]
    pub fn has_append_time(&self) -> bool {
        self.magic() > 0 && self.has(attribute::LOG_APPEND_TIME)
    }

    /// The timestamp of its first record, where the header tells.
    #[inline]
    pub fn first_timestamp(&self) -> Option<i64> {
        if self.has_append_time() || (self.is_legacy() && !self.is_legacy_wrapper()) {
            self.max_timestamp()
        } else if self.is_legacy() || self.has(attribute::DELETE_HORIZON) {
            None
        } else {
            Some(self.long(at::BASE_TIMESTAMP)).filter(|&time| time >= 0)
        }
    }

    /// The greatest timestamp of its records, where the header tells. Redpanda has stored none.
    #[inline]
    pub fn max_timestamp(&self) -> Option<i64> {
        let time = match self.magic() {
            0 => -1,
            1 => self.long(at::LEGACY_TIMESTAMP),
            _ => self.long(at::MAX_TIMESTAMP),
        };
        (time >= 0).then_some(time)
    }

    #[inline]
    pub fn codec(&self) -> Result<Codec, Damage> {
        let code = self.attributes() & attribute::CODEC;
        Codec::ALL.get(usize::from(code)).copied().ok_or(Damage::UnknownCodec(code))
    }

    /// Compares the batch with its checksum, which covers all but its base offset and length.
    #[inline]
    pub fn verify(&self) -> Result<(), Damage> {
        let (stated, computed) = if self.is_legacy() {
            (self.int(at::LEGACY_CRC), crc_fast::crc32_iso_hdlc(&self.bytes[at::MAGIC..]))
        } else {
            (self.int(at::CRC), crc_fast::crc32_iscsi(&self.bytes[at::ATTRIBUTES..]))
        };
        if stated.cast_unsigned() == computed { Ok(()) } else { Err(Damage::Checksum) }
    }

    #[inline]
    pub(super) fn is_control(&self) -> bool {
        !self.is_legacy() && self.has(attribute::CONTROL)
    }

    #[inline]
    pub(super) fn magic(&self) -> u8 {
        self.bytes[at::MAGIC]
    }

    #[inline]
    pub(super) fn is_legacy(&self) -> bool {
        self.magic() < 2
    }

    #[inline]
    fn is_legacy_wrapper(&self) -> bool {
        self.is_legacy() && self.has(attribute::CODEC)
    }

    /// The low byte: no bit of the other is in use.
    #[inline]
    fn attributes(&self) -> u8 {
        self.bytes[if self.is_legacy() { at::LEGACY_ATTRIBUTES } else { at::ATTRIBUTES + 1 }]
    }

    #[inline]
    fn has(&self, bits: u8) -> bool {
        self.attributes() & bits != 0
    }

    #[inline]
    pub(super) fn int(&self, at: usize) -> i32 {
        i32::from_be_bytes(*self.bytes[at..].first_chunk().expect("within the header"))
    }

    #[inline]
    pub(super) fn long(&self, at: usize) -> i64 {
        i64::from_be_bytes(*self.bytes[at..].first_chunk().expect("within the header"))
    }
}

/// The whole batches in a partition's fetched bytes.
///
/// A broker cuts the last batch off at the byte limit; that one is left out. After damage nothing
/// follows, since the next batch cannot be found.
#[derive(Debug, Clone)]
pub struct Batches<'a> {
    rest: &'a [u8],
}

impl<'a> Batches<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    fn split(&mut self) -> Result<Option<Batch<'a>>, Damage> {
        let Some(&magic) = self.rest.get(at::MAGIC) else { return Ok(None) };
        let smallest = match magic {
            0 => 26,
            1 => 34,
            2 => at::RECORDS,
            _ => return Err(Damage::Magic(magic)),
        };
        let length = Batch { bytes: self.rest }.int(at::LENGTH).cast_unsigned();
        let size = at::LEADER_EPOCH.saturating_add(length as usize);
        if !(smallest..=MAX_BATCH_BYTES).contains(&size) {
            return Err(Damage::Length);
        }
        Ok(self.rest.split_off(..size).map(|bytes| Batch { bytes }))
    }
}

impl<'a> Iterator for Batches<'a> {
    type Item = Result<Batch<'a>, Damage>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.split().inspect_err(|_| self.rest = &[]).transpose()
    }
}
