//! A stored batch: the bytes that are served, beside what they were made from.

use bytes::Bytes;
use ksift_kafka::batch::{BatchOptions, BatchWriter, Codec, Marker, Producer};

use crate::Record;

/// How a batch of records was written.
#[derive(Clone, Copy)]
pub struct Origin {
    pub codec: Codec,
    /// Set inside a transaction.
    pub producer: Option<i64>,
    pub append_time: Option<i64>,
}

pub enum Content {
    Records(Origin, Vec<(i64, Record)>),
    Marker { timestamp: i64 },
    Raw,
}

pub struct Batch {
    pub first: i64,
    pub last: i64,
    pub epoch: i32,
    pub bytes: Bytes,
    pub content: Content,
}

impl Batch {
    /// Records may leave gaps among the offsets `first..=last`.
    pub fn of_records(
        first: i64,
        last: i64,
        epoch: i32,
        origin: Origin,
        mut records: Vec<(i64, Record)>,
    ) -> Self {
        let mut writer = BatchWriter::new(BatchOptions {
            base_offset: first,
            leader_epoch: epoch,
            codec: origin.codec,
            producer: origin.producer.map(transactional),
            log_append_time: origin.append_time,
        });
        let mut next = first;
        for (offset, record) in &mut records {
            writer.skip((*offset - next) as u32);
            let headers =
                record.headers.iter().map(|(name, value)| (name.as_bytes(), value.as_deref()));
            writer.push(record.timestamp, record.key.as_deref(), record.value.as_deref(), headers);
            // As on a real broker, the producer's timestamp stays in the bytes and readers must ignore it.
            record.timestamp = origin.append_time.unwrap_or(record.timestamp);
            next = *offset + 1;
        }
        writer.skip((last + 1 - next) as u32);
        Self {
            first,
            last,
            epoch,
            bytes: finish(writer),
            content: Content::Records(origin, records),
        }
    }

    pub fn of_marker(
        offset: i64,
        epoch: i32,
        producer: i64,
        marker: Marker,
        timestamp: i64,
    ) -> Self {
        let options = BatchOptions {
            base_offset: offset,
            leader_epoch: epoch,
            producer: Some(transactional(producer)),
            ..BatchOptions::default()
        };
        let bytes = finish(BatchWriter::marker(options, marker, timestamp));
        Self { first: offset, last: offset, epoch, bytes, content: Content::Marker { timestamp } }
    }

    pub fn records(&self) -> &[(i64, Record)] {
        match &self.content {
            Content::Records(_, records) => records,
            _ => &[],
        }
    }

    pub fn producer(&self) -> Option<i64> {
        match self.content {
            Content::Records(origin, _) => origin.producer,
            _ => None,
        }
    }

    /// Offsets with their timestamps. Kafka's time index does not tell markers from records.
    pub fn times(&self) -> impl Iterator<Item = (i64, i64)> {
        let marker = match self.content {
            Content::Marker { timestamp } => Some((self.first, timestamp)),
            _ => None,
        };
        self.records().iter().map(|(offset, record)| (*offset, record.timestamp)).chain(marker)
    }
}

fn transactional(id: i64) -> Producer {
    Producer { id, epoch: 0, base_sequence: 0, transactional: true }
}

fn finish(writer: BatchWriter) -> Bytes {
    writer.finish().expect("a batch that fits Kafka's format").into()
}
