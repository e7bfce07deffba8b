//! What the queries of one server share, so that many fit its memory and none holds up another.
//!
//! Nobody waits for a share: each reader sizes its fetches by how many readers there are. One that
//! has fetched much is a long scan. Those share the fetches that one query would have, and sift on
//! other threads, which leaves the runtime's workers free for first pages.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tokio::runtime::Handle;

use super::Pace;

/// More than the usual first page needs.
const LONG_AFTER_BYTES: usize = 4 << 20;
/// With less, a reader would spend its time fetching the same batches again.
const MIN_SHARE_BYTES: usize = 512 << 10;

/// For [`crate::Cluster::with_budget`]. Several clusters may have the same.
#[derive(Debug)]
pub struct Budget {
    memory: usize,
    fetches: Option<NonZeroUsize>,
    pub(crate) pace: Option<Pace>,
    background: Handle,
    readers: AtomicUsize,
    scans: AtomicUsize,
}

impl Budget {
    /// `memory` is for fetches under way and rows that wait, and `fetches` is how many one query
    /// may have under way. `background` is a runtime with worker threads, best of low priority.
    pub fn new(
        memory: usize,
        fetches: Option<NonZeroUsize>,
        bytes_per_second: Option<NonZeroU64>,
        background: Handle,
    ) -> Arc<Self> {
        let (pace, (readers, scans)) = (bytes_per_second.map(Pace::new), Default::default());
        Arc::new(Self { memory, fetches, pace, background, readers, scans })
    }
}

/// One reader's part in a budget.
pub(super) struct Seat {
    budget: Arc<Budget>,
    fetched: usize,
    /// A live tail mostly waits, so it takes no fetches from the scans.
    is_live: bool,
}

impl Seat {
    pub fn take(budget: &Arc<Budget>, is_live: bool) -> Self {
        budget.readers.fetch_add(1, Relaxed);
        Self { budget: budget.clone(), fetched: 0, is_live }
    }

    pub fn note_fetched(&mut self, bytes: usize) {
        let was_scan = self.is_scan();
        self.fetched = self.fetched.saturating_add(bytes);
        if self.is_scan() && !was_scan {
            self.budget.scans.fetch_add(1, Relaxed);
        }
    }

    pub fn memory(&self) -> usize {
        (self.budget.memory / self.budget.readers.load(Relaxed)).max(MIN_SHARE_BYTES)
    }

    /// How many fetches may be under way, given the number that suits a query by itself.
    pub fn fetches(&self, alone: usize) -> usize {
        let alone = self.budget.fetches.map_or(alone, NonZeroUsize::get);
        if self.is_scan() { alone.div_ceil(self.budget.scans.load(Relaxed)) } else { alone }
    }

    /// Where to sift, if not where the fetch was made.
    pub fn background(&self) -> Option<Handle> {
        (self.fetched > LONG_AFTER_BYTES).then(|| self.budget.background.clone())
    }

    fn is_scan(&self) -> bool {
        !self.is_live && self.fetched > LONG_AFTER_BYTES
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.budget.readers.fetch_sub(1, Relaxed);
        self.budget.scans.fetch_sub(self.is_scan().into(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn readers_share_the_memory_and_long_scans_the_fetches() {
        let budget = Budget::new(64 << 20, None, None, Handle::current());
        let [first_page, mut tail, mut scan, mut other] =
            [false, true, false, false].map(|is_live| Seat::take(&budget, is_live));
        for seat in [&mut tail, &mut scan, &mut other] {
            seat.note_fetched(LONG_AFTER_BYTES + 1);
        }
        assert_eq!((first_page.memory(), first_page.fetches(4), scan.fetches(4)), (16 << 20, 4, 2));
        assert!(first_page.background().is_none() && scan.background().is_some());

        drop((first_page, tail, other));
        assert_eq!((scan.memory(), scan.fetches(4)), (64 << 20, 4));
    }
}
