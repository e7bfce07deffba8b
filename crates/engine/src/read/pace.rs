//! A cap on bytes fetched per second.

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

/// Clones share one allowance.
#[derive(Debug, Clone)]
pub(crate) struct Pace {
    bytes_per_second: NonZeroU64,
    paid_until: Arc<Mutex<Instant>>,
}

impl Pace {
    pub fn new(bytes_per_second: NonZeroU64) -> Self {
        Self { bytes_per_second, paid_until: Arc::new(Mutex::new(Instant::now())) }
    }

    /// A fetch size that keeps the flow even.
    pub fn fetch_bytes(&self) -> usize {
        usize::try_from(self.bytes_per_second.get() / 20).unwrap_or(usize::MAX)
    }

    /// Charges a fetch that began at `started`, and gives the time until which its job must wait.
    pub fn charge(&self, bytes: usize, started: Instant) -> Instant {
        let mut paid_until = self.paid_until.lock().expect("not poisoned");
        *paid_until = started.max(*paid_until)
            + Duration::from_secs_f64(bytes as f64 / self.bytes_per_second.get() as f64);
        *paid_until
    }
}
