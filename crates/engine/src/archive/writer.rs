//! Sorting a search's rows back into their partitions' batches.

use std::collections::BTreeMap;
use std::sync::Arc;

use ksift_kafka::batch::{BatchOptions, BatchWriter, Codec, Producer};

use super::manifest::{self, Block, Manifest, Topic};
use super::rows::Row;
use super::schemas::{Schemas, Scribe};
use crate::export::Error;
use crate::export::framing::Framing;
use crate::{Plan, Render, Status, Stop, catalog};

/// Before compression. A search of the archive unpacks at least this much of a partition.
const BATCH_BYTES: usize = 512 << 10;
/// Over all partitions. With many, their batches come out smaller.
const MAX_WAITING_BYTES: usize = 24 << 20;

pub(crate) struct Writer {
    scribe: Arc<Scribe>,
    schemas: Schemas,
    topics: BTreeMap<Vec<u8>, Vec<Log>>,
    waiting_bytes: usize,
    out: Output,
    is_closed: bool,
}

struct Output {
    /// Not yet handed over.
    bytes: Vec<u8>,
    /// All so far.
    length: u64,
}

#[derive(Default)]
struct Log {
    blocks: Vec<Block>,
    /// The rows of the next batch. They follow on from each other, upwards or downwards.
    rows: Vec<u8>,
    /// The status, the phase and the offset of the first of them.
    first: Option<(Status, bool, i64)>,
}

impl Writer {
    pub async fn new(plan: &Plan, topics: &[&str]) -> Result<Self, Error> {
        let cluster = &plan.scope.cluster;
        let logs = |topic: ksift_kafka::Topic| {
            let logs = topic.partitions.iter().map(|_| Log::default());
            (topic.name.as_bytes().to_vec(), logs.collect())
        };
        let opening = manifest::opening();
        Ok(Self {
            scribe: Arc::new(Scribe::new(cluster.sources.registry().cloned())),
            schemas: Schemas::default(),
            topics: catalog::named_topics(cluster, topics).await?.into_iter().map(logs).collect(),
            waiting_bytes: 0,
            out: Output { length: opening.len() as u64, bytes: opening },
            is_closed: false,
        })
    }

    pub fn render(&self) -> Arc<dyn Render> {
        self.scribe.clone()
    }

    /// `bytes` are those of `row`.
    fn put(&mut self, row: &Row<'_>, bytes: &[u8]) -> Result<(), Error> {
        // A tail finds new topics and partitions.
        let logs = match self.topics.get_mut(row.topic) {
            Some(logs) => logs,
            None => self.topics.entry(row.topic.to_vec()).or_default(),
        };
        let partition = row.partition as usize;
        logs.resize_with(logs.len().max(partition + 1), Log::default);
        let log = &mut logs[partition];
        // Late records are read apart from the others, so a batch of both could span other batches.
        let is_alike = log.first.is_none_or(|(status, late, offset)| {
            (status, late) == (row.status, row.late) && offset.abs_diff(row.offset) < 1 << 30
        });
        if !is_alike || log.rows.len() + bytes.len() > BATCH_BYTES {
            self.waiting_bytes -= log.flush(&mut self.out)?;
        }
        log.first.get_or_insert((row.status, row.late, row.offset));
        log.rows.extend_from_slice(bytes);
        self.waiting_bytes += bytes.len();
        if self.waiting_bytes > MAX_WAITING_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.waiting_bytes = 0;
        self.topics.values_mut().flatten().try_for_each(|log| log.flush(&mut self.out).map(drop))
    }

    fn manifest(&mut self) -> Result<Manifest, Error> {
        let mut manifest = Manifest { topics: Vec::new(), schemas: self.schemas.saved() };
        for (name, logs) in std::mem::take(&mut self.topics) {
            let name = String::from_utf8_lossy(&name).into_owned();
            let mut partitions = Vec::from_iter(logs.into_iter().map(|log| log.blocks));
            partitions.iter_mut().for_each(|blocks| blocks.sort_by_key(|block| block.first));
            if !partitions.iter().all(|blocks| blocks.is_sorted_by(|a, b| a.last < b.first)) {
                return Err(offsets_repeat());
            }
            manifest.topics.push(Topic { name, partitions });
        }
        Ok(manifest)
    }
}

impl Framing for Writer {
    fn add(&mut self, rows: Vec<u8>) -> Result<Vec<u8>, Error> {
        self.schemas.load_new(&self.scribe).map_err(|error| {
            Error::Archive(format!("{error}. Without a registry, it is written without schemas"))
        })?;
        let mut rest = &rows[..];
        while !rest.is_empty() {
            let before = rest;
            let row = Row::take(&mut rest);
            self.put(&row, &before[..before.len() - rest.len()])?;
        }
        Ok(std::mem::take(&mut self.out.bytes))
    }

    fn notice(&self) -> Option<String> {
        self.schemas.notice(&self.scribe)
    }

    fn close(&mut self, is_complete: bool) -> Result<Vec<u8>, Error> {
        if std::mem::replace(&mut self.is_closed, true) || !is_complete {
            return Ok(Vec::new());
        }
        self.flush()?;
        let too_large = || Error::Archive("it has too many batches: export less at a time".into());
        let ending = self.manifest()?.ending().ok_or_else(too_large)?;
        Ok([std::mem::take(&mut self.out.bytes), ending].concat())
    }

    fn keeps_rows(&self, _: Stop) -> bool {
        false
    }
}

impl Log {
    /// Makes a batch of the rows that wait, and gives their size.
    fn flush(&mut self, out: &mut Output) -> Result<usize, Error> {
        let Some((status, ..)) = self.first.take() else { return Ok(0) };
        let bytes = std::mem::take(&mut self.rows);
        let mut rest = &bytes[..];
        let mut rows =
            Vec::from_iter(std::iter::from_fn(|| (!rest.is_empty()).then(|| Row::take(&mut rest))));
        rows.sort_by_key(|row| row.offset);
        let first = rows[0].offset;
        // Each such batch is a transaction of its own, which the manifest says the fate of.
        let producer = Producer { id: first, epoch: 0, base_sequence: 0, transactional: true };
        let mut writer = BatchWriter::new(BatchOptions {
            base_offset: first,
            codec: Codec::Zstd,
            producer: (status != Status::Committed).then_some(producer),
            ..BatchOptions::default()
        });
        let (mut last, mut max_timestamp) = (first - 1, i64::MIN);
        for row in &rows {
            writer.skip(u32::try_from(row.offset - last - 1).map_err(|_| offsets_repeat())?);
            writer.push(row.timestamp, row.key, row.value, row.headers());
            (last, max_timestamp) = (row.offset, max_timestamp.max(row.timestamp));
        }
        let batch = writer.finish().map_err(|error| Error::Archive(error.to_string()))?;
        let (position, size, crc) = (out.length, batch.len() as u32, manifest::checksum(&batch));
        self.blocks.push(Block { position, size, crc, first, last, max_timestamp, status });
        out.length += u64::from(size);
        out.bytes.extend(batch);
        Ok(bytes.len())
    }
}

fn offsets_repeat() -> Error {
    Error::Archive("offsets repeat, as a topic was recreated or truncated meanwhile".into())
}
