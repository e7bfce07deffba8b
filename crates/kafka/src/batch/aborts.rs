//! Which batches belong to aborted transactions.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::header::at;
use super::{Batch, unpack};

/// Follows one partition's batches through one committed fetch.
///
/// The broker sends aborted data like any other, with a list of the aborted transactions that
/// overlap the response. That list includes those that began before the fetch offset, so each
/// response can be judged alone, wherever it starts.
#[derive(Debug, Default)]
pub struct Aborts {
    /// First offset and producer of the transactions not yet reached, the earliest last.
    ahead: Vec<(i64, i64)>,
    /// The producers that are inside an aborted transaction here.
    aborting: HashSet<i64>,
}

impl Aborts {
    /// `transactions` are pairs of first offset and producer id, in any order.
    pub fn new(transactions: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut ahead: Vec<_> = transactions.into_iter().collect();
        ahead.sort_unstable_by_key(|&transaction| Reverse(transaction));
        Self { ahead, aborting: HashSet::new() }
    }

    /// Whether `batch` holds aborted records. Call it for every batch, in offset order.
    #[inline]
    pub fn is_aborted(&mut self, batch: Batch<'_>) -> bool {
        if !batch.is_transactional() {
            return false;
        }
        while let Some((_, producer)) = self.ahead.pop_if(|(first, _)| *first < batch.end_offset())
        {
            self.aborting.insert(producer);
        }
        let producer = batch.long(at::PRODUCER_ID);
        if is_abort_marker(batch) {
            self.aborting.remove(&producer);
        }
        !batch.is_control() && self.aborting.contains(&producer)
    }
}

/// A control record's key is a version and a type, of 16 bits each; type 0 aborts. Brokers never
/// compress control batches.
fn is_abort_marker(batch: Batch<'_>) -> bool {
    let marker = || unpack::open(batch, &batch.bytes[at::RECORDS..]).ok()?.next()?.ok()?.key;
    batch.is_control() && matches!(marker(), Some([_, _, 0, 0, ..]))
}
