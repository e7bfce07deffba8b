//! Waiting for, and giving up on, something outside the process.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::runtime::{Handle, RuntimeFlavor};

/// Remembers that a service failed, so that the failure is paid for once and not for each record.
#[derive(Debug)]
pub(crate) struct Outage<E>(Mutex<Option<(Instant, E)>>);

const SHORTEST_REST: Duration = Duration::from_secs(5);

impl<E: Clone> Outage<E> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// The failure, while it is too soon to try again.
    pub fn check(&self) -> Result<(), E> {
        match &*lock(&self.0) {
            Some((until, error)) if Instant::now() < *until => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The rest grows with the cost of finding out, so a long scan spends little time waiting.
    pub fn begin(&self, error: E, took: Duration) {
        *lock(&self.0) = Some((Instant::now() + SHORTEST_REST.max(took * 10), error));
    }
}

/// Runs `wait` without holding up the other tasks of a tokio worker.
pub(crate) fn blocking<T>(wait: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(wait),
        _ => wait(),
    }
}

/// The locks here guard caches, which stay usable after a panic elsewhere.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
