//! The handles that fill and change topics. They hold names, so they follow a recreated topic.

use std::sync::Arc;

use ksift_kafka::batch::{Codec, Marker};

use super::Shared;
use super::log::{Log, Origin};
use super::record::{Record, now};

#[derive(Clone)]
pub struct Topic {
    shared: Arc<Shared>,
    name: String,
}

impl Topic {
    pub(super) fn new(shared: Arc<Shared>, name: &str) -> Self {
        Self { shared, name: name.into() }
    }

    pub fn partition(&self, index: i32) -> Partition {
        Partition { topic: self.clone(), index, codec: Codec::None, append_time: None }
    }

    pub fn add_partitions(&self, count: i32) {
        self.shared.change(|cluster| {
            let brokers = cluster.brokers.len();
            let logs = &mut cluster.topic_mut(&self.name).logs;
            for _ in 0..count {
                logs.push(Log::new((logs.len() % brokers) as i32));
            }
        });
    }

    /// Sets what DescribeConfigs reports. With `message.timestamp.type=LogAppendTime`, later batches
    /// are stamped with the clock, or with [`Partition::append_time`]. Produce requests are also held
    /// to `max.message.bytes` and `cleanup.policy`.
    pub fn configure(&self, name: &str, value: &str) -> &Self {
        self.shared.change(|cluster| {
            cluster.topic_mut(&self.name).configs.insert(name.into(), value.into())
        });
        self
    }

    fn stamps_batches(&self) -> bool {
        self.shared.cluster.lock().topic_mut(&self.name).stamps_batches()
    }
}

/// One partition, and how this handle writes to it.
#[derive(Clone)]
pub struct Partition {
    topic: Topic,
    index: i32,
    codec: Codec,
    append_time: Option<i64>,
}

impl Partition {
    /// A handle that compresses what it appends.
    pub fn codec(&self, codec: Codec) -> Self {
        Self { codec, ..self.clone() }
    }

    /// A handle whose batches are marked LogAppendTime, with this time.
    pub fn append_time(&self, timestamp: i64) -> Self {
        Self { append_time: Some(timestamp), ..self.clone() }
    }

    /// Appends one batch, and returns its first offset.
    pub fn append(&self, records: impl IntoIterator<Item = impl Into<Record>>) -> i64 {
        self.append_from(None, records)
    }

    /// Appends bytes that are served as they are, for the offsets from the log's end to `last_offset`.
    /// Time look-ups, compaction and [`records`](Self::records) do not see into them.
    pub fn append_raw(&self, bytes: impl Into<Vec<u8>>, last_offset: i64) {
        self.change(|log| log.append_raw(bytes.into(), last_offset));
    }

    /// Edits the stored bytes of the batch that holds `offset`.
    pub fn corrupt(&self, offset: i64, edit: impl FnOnce(&mut Vec<u8>)) {
        self.change(|log| log.corrupt(offset, edit));
    }

    /// A transaction of a new producer. It opens with its first append.
    pub fn begin(&self) -> Transaction {
        Transaction { partition: self.clone(), producer: self.change(Log::new_producer) }
    }

    /// Moves the log's end forward, as if compaction had removed every batch up to `offset`.
    pub fn skip_to(&self, offset: i64) {
        self.change(|log| log.skip_to(offset));
    }

    /// Removes the records that `keep` refuses, given their offsets. A batch keeps its range of
    /// offsets; one left empty is dropped, unless it is the last.
    pub fn compact(&self, keep: impl FnMut(i64, &Record) -> bool) {
        self.change(|log| log.compact(keep));
    }

    /// Moves the log's start forward, as retention or DeleteRecords does.
    pub fn delete_before(&self, offset: i64) {
        self.change(|log| log.delete_before(offset));
    }

    /// An unclean election: drops the batches that reach `offset` or beyond, and starts a leader epoch.
    pub fn truncate(&self, offset: i64) {
        self.change(|log| log.truncate(offset));
    }

    /// Moves the partition to another broker, or leaves it with no leader, in a new leader epoch.
    pub fn set_leader(&self, broker: Option<i32>) {
        self.change(|log| log.elect(broker));
    }

    /// The offset that the next record will get.
    pub fn end_offset(&self) -> i64 {
        self.change(|log| log.end)
    }

    /// What an uncommitted read should give: every record with its offset, aborted and pending too.
    pub fn records(&self) -> Vec<(i64, Record)> {
        self.change(|log| log.records(false))
    }

    /// What a committed read should give: nothing aborted, and nothing behind an open transaction.
    pub fn committed_records(&self) -> Vec<(i64, Record)> {
        self.change(|log| log.records(true))
    }

    fn append_from(
        &self,
        producer: Option<i64>,
        records: impl IntoIterator<Item = impl Into<Record>>,
    ) -> i64 {
        let append_time = self.append_time.or_else(|| self.topic.stamps_batches().then(now));
        let records = records.into_iter().map(Into::into).collect();
        self.change(|log| log.append(records, Origin { codec: self.codec, producer, append_time }))
    }

    fn change<T>(&self, change: impl FnOnce(&mut Log) -> T) -> T {
        let Self { topic, index, .. } = self;
        topic.shared.change(|cluster| {
            let log = cluster.topic_mut(&topic.name).logs.get_mut(*index as usize);
            change(log.unwrap_or_else(|| panic!("topic {} has no partition {index}", topic.name)))
        })
    }
}

/// One producer's transaction on one partition. Dropping it leaves it open. After a commit or an
/// abort, a further append opens the same producer's next transaction.
#[derive(Clone)]
pub struct Transaction {
    partition: Partition,
    producer: i64,
}

impl Transaction {
    /// Appends one batch.
    pub fn append(&self, records: impl IntoIterator<Item = impl Into<Record>>) -> &Self {
        self.partition.append_from(Some(self.producer), records);
        self
    }

    /// Writes the commit marker, which takes one offset and the timestamp of the record before it.
    pub fn commit(&self) {
        self.partition.change(|log| log.end_transaction(self.producer, Marker::Commit));
    }

    /// Writes the abort marker, likewise.
    pub fn abort(&self) {
        self.partition.change(|log| log.end_transaction(self.producer, Marker::Abort));
    }
}
