//! An archive in the role of a broker: a compacted log, whose gaps are what did not match.

use ksift_kafka::batch::{BatchOptions, BatchWriter, Batches, Unpacker};
use ksift_kafka::{Ask, Error, Fetched, Isolation, Lookup, Partition, Store};

use super::{Archive, Block};
use crate::Status;

impl Store for Archive {
    fn topics(&self) -> Vec<(&str, usize)> {
        self.manifest.topics.iter().map(|topic| (&*topic.name, topic.partitions.len())).collect()
    }

    fn look_up(&self, partition: &Partition, lookup: Lookup) -> Result<i64, Error> {
        let blocks = self.blocks(partition)?;
        Ok(match lookup {
            Lookup::Start | Lookup::Time(..0) => blocks.first().map_or(0, |block| block.first),
            Lookup::Stable => stable(blocks),
            Lookup::End => end(blocks),
            Lookup::Time(time) => self.first_since(blocks, time)?.map_or(i64::MAX, |at| at.0),
            Lookup::FirstTimestamp => self.first_since(blocks, 0)?.map_or(i64::MAX, |at| at.1),
        })
    }

    fn fetch(&self, ask: &Ask, isolation: Isolation, may_exceed: bool) -> Result<Fetched, Error> {
        let blocks = self.blocks(&ask.partition)?;
        let (end, stable) = (end(blocks), stable(blocks));
        let readable_end = if isolation == Isolation::Committed { stable } else { end };
        let (mut batches, mut aborted) = (Vec::new(), Vec::new());
        for block in &blocks[blocks.partition_point(|block| block.last < ask.offset)..] {
            let fits = batches.len() + block.size as usize <= ask.max_bytes;
            if block.first >= readable_end || !(fits || may_exceed && batches.is_empty()) {
                break;
            }
            batches.extend(self.batch(block).map_err(unreadable)?.unwrap_or_else(|| ruin(block)));
            if block.status == Status::Aborted && isolation == Isolation::Committed {
                aborted.push((block.first, block.first));
            }
        }
        Ok(Fetched { batches: batches.into(), end, stable, nearby_replica: None, aborted })
    }
}

impl Archive {
    fn blocks(&self, partition: &Partition) -> Result<&[Block], Error> {
        let topics = &self.manifest.topics;
        let topic = topics.binary_search_by(|topic| topic.name.as_str().cmp(&partition.topic));
        let blocks = topic.ok().and_then(|at| topics[at].partitions.get(partition.index as usize));
        blocks.map(Vec::as_slice).ok_or_else(|| Error::UnknownTopic(partition.topic.to_string()))
    }

    /// The offset and the timestamp of the first record from `time` on.
    fn first_since(&self, blocks: &[Block], time: i64) -> Result<Option<(i64, i64)>, Error> {
        let Some(block) = blocks.iter().find(|block| block.max_timestamp >= time) else {
            return Ok(None);
        };
        let search = |bytes: Vec<u8>| {
            let mut unpacker = Unpacker::default();
            let records = unpacker.records(Batches::new(&bytes).next()?.ok()?).ok()?;
            let mut places = records.flatten().map(|record| (record.offset, record.timestamp));
            places.find(|&(_, timestamp)| timestamp >= time)
        };
        let found = self.batch(block).map_err(unreadable)?.and_then(search);
        found.map(Some).ok_or_else(|| unreadable("a batch fails its checksum"))
    }
}

fn end(blocks: &[Block]) -> i64 {
    blocks.last().map_or(0, |block| block.last + 1)
}

fn stable(blocks: &[Block]) -> i64 {
    let pending = blocks.iter().find(|block| block.status == Status::Pending);
    pending.map_or(end(blocks), |block| block.first)
}

/// Stands in for a damaged batch. It too fails its checksum, but its offsets are right, so that a
/// search names those and reads on.
fn ruin(block: &Block) -> Vec<u8> {
    let mut writer =
        BatchWriter::new(BatchOptions { base_offset: block.first, ..BatchOptions::default() });
    writer.skip((block.last - block.first + 1) as u32);
    let mut bytes = writer.finish().expect("the manifest's offsets were checked");
    *bytes.last_mut().expect("it has a header") ^= 1;
    bytes
}

fn unreadable(reason: impl ToString) -> Error {
    Error::Store(reason.to_string())
}
