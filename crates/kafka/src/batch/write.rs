//! Writing format 2 batches.

use std::io::{self, Write};

use lz4_flex::frame::{BlockMode, BlockSize, FrameEncoder, FrameInfo};

use super::header::{at, attribute};
use super::record::Clock;
use super::{Codec, MAX_BATCH_BYTES, Records, varint};

/// What a batch's header says, apart from what follows from its records.
#[derive(Debug, Clone, Copy, Default)]
pub struct BatchOptions {
    /// A producer leaves this and the leader epoch alone: the broker fills them in.
    pub base_offset: i64,
    pub leader_epoch: i32,
    pub codec: Codec,
    pub producer: Option<Producer>,
    /// The broker's time, which then stands for that of every record.
    pub log_append_time: Option<i64>,
}

/// The idempotent or transactional producer that a batch comes from.
#[derive(Debug, Clone, Copy)]
pub struct Producer {
    pub id: i64,
    pub epoch: i16,
    pub base_sequence: i32,
    pub transactional: bool,
}

/// How a transaction ended. The discriminant is the type in its control record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Abort = 0,
    Commit = 1,
}

/// Why a batch cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the batch takes more than {} MiB: send fewer or smaller records", MAX_BATCH_BYTES >> 20)]
    TooLarge,
    #[error("the batch spans {0} offsets, but must span from 1 to 2^31")]
    Span(i64),
    #[error("the batch cannot be compressed with {0}: {1}")]
    Compression(Codec, io::Error),
}

/// Gathers records into one batch.
#[derive(Debug, Default)]
pub struct BatchWriter {
    options: BatchOptions,
    control: bool,
    records: Vec<u8>,
    count: i64,
    /// The offsets taken so far, by records and by gaps.
    span: i64,
    /// The first timestamp and the greatest.
    times: Option<(i64, i64)>,
}

impl BatchWriter {
    pub fn new(options: BatchOptions) -> Self {
        Self { options, ..Self::default() }
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.records.reserve(bytes);
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.records.capacity()
    }

    /// The bytes of the records so far, before compression.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.records.len()
    }

    /// The control batch that ends a transaction of the producer in `options`.
    pub fn marker(options: BatchOptions, marker: Marker, timestamp: i64) -> Self {
        let producer = options.producer.map(|producer| Producer { base_sequence: -1, ..producer });
        let options = BatchOptions { codec: Codec::None, producer, ..options };
        let mut writer = Self { control: true, ..Self::new(options) };
        // The key is a version and a type; the value, a version and the coordinator's epoch.
        writer.push(timestamp, Some(&[0, 0, 0, marker as u8]), Some(&[0; 6]), []);
        writer
    }

    /// Adds a record at the next offset. Headers keep their order, and names may repeat.
    #[inline]
    pub fn push<'a>(
        &mut self,
        timestamp: i64,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        headers: impl IntoIterator<Item = (&'a [u8], Option<&'a [u8]>), IntoIter: Clone>,
    ) {
        let (first, greatest) = self.times.get_or_insert((timestamp, timestamp));
        *greatest = timestamp.max(*greatest);
        let (time_delta, headers) = (timestamp.wrapping_sub(*first), headers.into_iter());

        let (count, in_headers) = headers.clone().fold((0, 0), |(count, size), (name, value)| {
            (count + 1, size + varint::field_size(Some(name)) + varint::field_size(value))
        });
        let numbers: usize = [time_delta, self.span, count].map(varint::size).iter().sum();
        let length = 1 + numbers + varint::field_size(key) + varint::field_size(value) + in_headers;

        let out = &mut self.records;
        varint::write(length as i64, out);
        out.push(0); // A record's attributes are unused.
        varint::write(time_delta, out);
        varint::write(self.span, out);
        varint::write_field(key, out);
        varint::write_field(value, out);
        varint::write(count, out);
        for (name, value) in headers {
            varint::write_field(Some(name), out);
            varint::write_field(value, out);
        }
        self.count += 1;
        self.span += 1;
    }

    /// Leaves offsets unused, as compaction does: before, between or after the records.
    pub fn skip(&mut self, offsets: u32) {
        self.span += i64::from(offsets);
    }

    /// The first `count` records and the rest, as two batches.
    pub(crate) fn split_at(&self, count: usize) -> [Self; 2] {
        let clock = Clock::Producer(self.times.map_or(0, |(first, _)| first));
        let mut halves = [Self::default(), Self::default()];
        let records = Records::new(&self.records, self.count as u32, 0, clock).flatten();
        for (place, record) in records.enumerate() {
            let half = &mut halves[usize::from(place >= count)];
            half.push(record.timestamp, record.key, record.value, record.headers().flatten());
        }
        halves
    }

    /// The batch as it goes on the wire.
    pub fn finish(self) -> Result<Vec<u8>, WriteError> {
        self.encode(self.options)
    }

    /// As [`finish`](Self::finish), for a batch whose `options` are known only when it is sent.
    pub(crate) fn encode(&self, options: BatchOptions) -> Result<Vec<u8>, WriteError> {
        let last_delta = i32::try_from(self.span - 1).ok().filter(|&delta| delta >= 0);
        let last_delta = last_delta.ok_or(WriteError::Span(self.span))?;
        if self.records.len() > MAX_BATCH_BYTES {
            return Err(WriteError::TooLarge);
        }
        let BatchOptions { base_offset, leader_epoch, codec, producer, log_append_time } = options;
        // Kafka leaves an emptied batch uncompressed.
        let codec = if self.count == 0 { Codec::None } else { codec };
        let producer = producer.unwrap_or(Producer {
            id: -1,
            epoch: -1,
            base_sequence: -1,
            transactional: false,
        });
        let (first_time, greatest_time) = self.times.unwrap_or((-1, -1));
        let flag = |set, bit| if set { bit } else { 0 };
        let attributes = codec as u8
            | flag(log_append_time.is_some(), attribute::LOG_APPEND_TIME)
            | flag(producer.transactional, attribute::TRANSACTIONAL)
            | flag(self.control, attribute::CONTROL);

        let mut batch = Vec::with_capacity(at::RECORDS + self.records.len());
        batch.extend(base_offset.to_be_bytes());
        batch.extend([0; 4]); // The length, once it is known.
        batch.extend(leader_epoch.to_be_bytes());
        batch.push(2);
        batch.extend([0; 4]); // The checksum, likewise.
        batch.extend([0, attributes]);
        batch.extend(last_delta.to_be_bytes());
        batch.extend(first_time.to_be_bytes());
        batch.extend(log_append_time.unwrap_or(greatest_time).to_be_bytes());
        batch.extend(producer.id.to_be_bytes());
        batch.extend(producer.epoch.to_be_bytes());
        batch.extend(producer.base_sequence.to_be_bytes());
        batch.extend((self.count as i32).to_be_bytes());
        compress(codec, &self.records, &mut batch)
            .map_err(|error| WriteError::Compression(codec, error))?;
        if batch.len() > MAX_BATCH_BYTES {
            return Err(WriteError::TooLarge);
        }

        let length = (batch.len() - at::LEADER_EPOCH) as i32;
        batch[at::LENGTH..at::LEADER_EPOCH].copy_from_slice(&length.to_be_bytes());
        let checksum = crc_fast::crc32_iscsi(&batch[at::ATTRIBUTES..]);
        batch[at::CRC..at::ATTRIBUTES].copy_from_slice(&checksum.to_be_bytes());
        Ok(batch)
    }
}

fn compress(codec: Codec, records: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    match codec {
        Codec::None => out.extend_from_slice(records),
        Codec::Gzip => {
            let mut encoder = flate2::write::GzEncoder::new(out, flate2::Compression::default());
            encoder.write_all(records)?;
            encoder.finish()?;
        }
        // Unframed, as librdkafka writes it; Java reads that too.
        Codec::Snappy => out.extend(snap::raw::Encoder::new().compress_vec(records)?),
        Codec::Lz4 => {
            // Java reads only independent blocks.
            let frame =
                FrameInfo::new().block_mode(BlockMode::Independent).block_size(BlockSize::Max64KB);
            let mut encoder = FrameEncoder::with_frame_info(frame, out);
            encoder.write_all(records)?;
            encoder.finish()?;
        }
        Codec::Zstd => out.extend(zstd::bulk::compress(records, zstd::DEFAULT_COMPRESSION_LEVEL)?),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::{Aborts, Batch, Batches, Unpacker};

    fn read(bytes: &[u8]) -> Batch<'_> {
        let batch = Batches::new(bytes).next().unwrap().unwrap();
        assert_eq!((batch.size(), batch.verify()), (bytes.len(), Ok(())));
        batch
    }

    fn offsets_and_times(bytes: &[u8]) -> Vec<(i64, i64)> {
        let mut unpacker = Unpacker::default();
        let records = unpacker.records(read(bytes)).unwrap().map(Result::unwrap);
        records.map(|record| (record.offset, record.timestamp)).collect()
    }

    #[test]
    fn nulls_empties_and_repeated_headers_survive_every_codec() {
        let large = b"more than one LZ4 block ".repeat(10_000);
        let parts: [Option<&[u8]>; 4] = [None, Some(b""), Some(b"\xff\x00"), Some(&large)];
        let headers = parts.map(|value| (&b"hop"[..], value));
        for codec in Codec::ALL {
            let mut writer = BatchWriter::new(BatchOptions { codec, ..BatchOptions::default() });
            for index in 0..4 {
                writer.push(0, parts[index], parts[3 - index], headers[..index].iter().copied());
            }
            let bytes = writer.finish().unwrap();
            assert_eq!(read(&bytes).codec(), Ok(codec));

            let mut unpacker = Unpacker::default();
            let records: Vec<_> =
                unpacker.records(read(&bytes)).unwrap().map(Result::unwrap).collect();
            assert_eq!(records.len(), 4);
            for (index, record) in records.iter().enumerate() {
                assert_eq!((record.key, record.value), (parts[index], parts[3 - index]));
                assert!(record.headers().map(Result::unwrap).eq(headers[..index].iter().copied()));
            }
        }
    }

    #[test]
    fn gaps_and_falling_timestamps_are_kept() {
        let mut writer =
            BatchWriter::new(BatchOptions { base_offset: 100, ..BatchOptions::default() });
        for (gap, time) in [(2, 500), (37, 900), (0, -1)] {
            writer.skip(gap);
            writer.push(time, None, None, []);
        }
        writer.skip(3);
        let bytes = writer.finish().unwrap();
        assert_eq!(offsets_and_times(&bytes), [(102, 500), (140, 900), (141, -1)]);
        assert_eq!((read(&bytes).end_offset(), read(&bytes).max_timestamp()), (145, Some(900)));
    }

    #[test]
    fn log_append_time_stands_for_every_record() {
        let mut writer =
            BatchWriter::new(BatchOptions { log_append_time: Some(7), ..BatchOptions::default() });
        writer.push(500, None, None, []);
        writer.push(900, None, None, []);
        assert_eq!(offsets_and_times(&writer.finish().unwrap()), [(0, 7), (1, 7)]);
    }

    #[test]
    fn only_an_abort_marker_ends_an_aborted_transaction() {
        let producer = Some(Producer { id: 9, epoch: 0, base_sequence: 0, transactional: true });
        let options = BatchOptions { producer, ..BatchOptions::default() };
        let mut writer = BatchWriter::new(options);
        writer.push(0, None, Some(b"refunded"), []);
        let data = writer.finish().unwrap();
        for (marker, still_aborted) in [(Marker::Abort, false), (Marker::Commit, true)] {
            let marker = BatchWriter::marker(options, marker, 0).finish().unwrap();
            let mut aborts = Aborts::new([(0, 9)]);
            assert!(!read(&marker).has_data());
            let verdicts = [&data, &marker, &data].map(|bytes| aborts.is_aborted(read(bytes)));
            assert_eq!(verdicts, [true, false, still_aborted]);
        }
    }

    #[test]
    fn a_batch_may_lack_records_but_not_offsets() {
        let mut emptied =
            BatchWriter::new(BatchOptions { codec: Codec::Zstd, ..BatchOptions::default() });
        emptied.skip(5);
        let bytes = emptied.finish().unwrap();
        assert_eq!((read(&bytes).end_offset(), bytes.len()), (5, at::RECORDS));
        assert!(matches!(BatchWriter::default().finish(), Err(WriteError::Span(0))));
    }
}
