//! Random logs with all that makes offsets and times awkward.

use ksift_sandbox::{Codec, Record, Sandbox};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

pub const NEEDLE: &str = "needle";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Committed,
    Aborted,
    Open,
    /// Joins the partition's long transaction, which aborts after its last batch.
    Interleaved,
}

#[derive(Debug, Clone)]
pub struct BatchSpec {
    kind: Kind,
    codec: Codec,
    /// Time since the last record, whether it holds the needle, whether compaction removes it.
    records: Vec<(i64, bool, bool)>,
}

#[derive(Debug, Clone)]
pub struct Logs {
    /// Spread over two topics.
    partitions: Vec<(Vec<BatchSpec>, i64)>,
    pub times_rise: bool,
    fetch_bytes: usize,
}

pub fn logs() -> impl Strategy<Value = Logs> {
    let kind = prop_oneof![20 => Just(Kind::Plain), 4 => Just(Kind::Committed), 4 => Just(Kind::Aborted), 4 => Just(Kind::Interleaved), 1 => Just(Kind::Open)];
    let record = (-6..9_i64, prop::bool::weighted(0.3), prop::bool::weighted(0.2));
    let batch = (kind, select(&Codec::ALL[..]), vec(record, 1..7))
        .prop_map(|(kind, codec, records)| BatchSpec { kind, codec, records });
    let partition = (vec(batch, 0..10), prop_oneof![Just(0), 0..5_i64]);
    (vec(partition, 1..7), any::<bool>(), select(&[1, 400, 1 << 30][..])).prop_map(
        |(partitions, times_rise, fetch_bytes)| Logs { partitions, times_rise, fetch_bytes },
    )
}

impl Logs {
    pub fn places(&self) -> impl Iterator<Item = (&'static str, i32)> {
        (0..self.partitions.len() as i32)
            .map(|place| if place < 4 { ("a", place) } else { ("b", place - 4) })
    }

    pub fn start(&self) -> Sandbox {
        let kafka = Sandbox::start(2).unwrap();
        let count = self.partitions.len() as i32;
        kafka.create_topic("a", count.min(4));
        if count > 4 {
            kafka.create_topic("b", count - 4);
        }
        for ((topic, index), (batches, deleted)) in self.places().zip(&self.partitions) {
            let partition = kafka.topic(topic).partition(index);
            let mut time = 1000;
            let mut long = None;
            for batch in batches {
                let records: Vec<_> = (batch.records.iter())
                    .map(|&(step, has_needle, doomed)| {
                        time += if self.times_rise { step.max(0) } else { step };
                        Record::new(if has_needle { NEEDLE } else { "hay" })
                            .key(if doomed { "old" } else { "new" })
                            .at(time)
                    })
                    .collect();
                let writer = partition.codec(batch.codec);
                match batch.kind {
                    Kind::Plain => _ = writer.append(records),
                    Kind::Committed => writer.begin().append(records).commit(),
                    Kind::Aborted => writer.begin().append(records).abort(),
                    Kind::Open => _ = writer.begin().append(records),
                    Kind::Interleaved => {
                        _ = long.get_or_insert_with(|| writer.begin()).append(records)
                    }
                }
            }
            long.inspect(|transaction| transaction.abort());
            partition.compact(|_, record| record.key.as_deref() != Some(b"old"));
            if batches.iter().all(|batch| batch.kind != Kind::Open) {
                partition.delete_before(partition.end_offset().min(*deleted));
            }
        }
        kafka.cap_fetch_bytes(self.fetch_bytes);
        kafka
    }
}
