//! From a batch to its records.

use super::codec::Decompressor;
use super::header::at;
use super::record::Clock;
use super::{Batch, Codec, Damage, Records, legacy};

/// Decompresses batches one at a time. Keep one for each thread: it reuses its buffers.
#[derive(Default)]
pub struct Unpacker {
    decompressor: Decompressor,
    rewritten: Vec<u8>,
}

impl Unpacker {
    /// The records of `batch`, which has passed [`Batch::verify`]. Uncompressed ones are not copied.
    #[inline]
    pub fn records<'a>(&'a mut self, batch: Batch<'a>) -> Result<Records<'a>, Damage> {
        if batch.is_legacy() {
            return legacy::rewrite(batch, &mut self.decompressor, &mut self.rewritten);
        }
        let stored = &batch.bytes[at::RECORDS..];
        let bytes = match batch.codec()? {
            Codec::None => stored,
            codec => self.decompressor.run(codec, stored)?,
        };
        open(batch, bytes)
    }

    /// Gives back the memory that an unusually large batch took.
    pub fn trim(&mut self) {
        self.decompressor.trim();
        self.rewritten = Vec::new();
    }
}

/// The records of a format 2 batch, given their uncompressed bytes.
#[inline]
pub(super) fn open<'a>(batch: Batch<'_>, bytes: &'a [u8]) -> Result<Records<'a>, Damage> {
    const SMALLEST_RECORD: usize = 7;
    let count = batch.int(at::RECORD_COUNT).cast_unsigned();
    if count as usize > bytes.len() / SMALLEST_RECORD {
        return Err(Damage::Record);
    }
    let clock = if batch.has_append_time() {
        Clock::Broker(batch.long(at::MAX_TIMESTAMP))
    } else {
        Clock::Producer(batch.long(at::BASE_TIMESTAMP))
    };
    Ok(Records::new(bytes, count, batch.long(at::BASE_OFFSET), clock))
}
