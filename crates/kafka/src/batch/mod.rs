//! Record batches, read in place.
//!
//! [`Batches`] splits a partition's fetched bytes into [`Batch`]es, looking at headers only. An
//! [`Unpacker`] checks one batch and decompresses it into a buffer that it reuses, giving
//! [`Records`] that borrow from either. [`Aborts`] follows the batches of a committed fetch and
//! tells which belong to aborted transactions. The formats before Kafka 0.11 are rewritten as
//! modern records while they are unpacked, so that callers know one format. A [`BatchWriter`]
//! goes the other way.

mod aborts;
mod codec;
mod header;
mod legacy;
mod record;
mod unpack;
mod varint;
mod write;

pub use aborts::Aborts;
pub use header::{Batch, Batches, Codec};
pub use record::{Headers, Record, Records};
pub use unpack::Unpacker;
pub use write::{BatchOptions, BatchWriter, Marker, Producer, WriteError};

/// The most that one batch may hold, on the wire or decompressed. Brokers allow 1 MB by default.
pub const MAX_BATCH_BYTES: usize = 256 << 20;

/// The most records, and the most headers, in one batch. Each takes more memory than its few bytes.
pub const MAX_BATCH_ITEMS: usize = 4_000_000;

/// Why a batch cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the batch declares an impossible length")]
    Length,
    #[error("the batch declares impossible offsets")]
    Offsets,
    #[error("the batch has the unknown format version {0}")]
    Magic(u8),
    #[error("the batch fails its checksum")]
    Checksum,
    #[error("the batch uses the unknown compression type {0}")]
    UnknownCodec(u8),
    #[error("the batch's {0} data cannot be decompressed")]
    Compression(Codec),
    #[error("the batch decompresses to more than {} MiB", MAX_BATCH_BYTES >> 20)]
    TooLarge,
    #[error("the batch holds more than {MAX_BATCH_ITEMS} records or headers")]
    TooMany,
    #[error("the batch holds a malformed record")]
    Record,
}
