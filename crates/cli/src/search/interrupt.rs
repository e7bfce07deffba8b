//! Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::Notify;

use crate::exit::Exit;
use crate::show;

/// After Ctrl-C, how long a reader of the output has to take what is being written.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Interrupt {
    signal: Notify,
    /// Counts the starts and the ends of writes, so it is odd during one.
    writes: AtomicU64,
}

impl Interrupt {
    pub fn listen() -> Arc<Self> {
        let interrupt = Arc::<Self>::default();
        tokio::spawn(interrupt.clone().watch());
        interrupt
    }

    /// A write to a pipe that nobody reads cannot be interrupted, so the process then ends from here.
    async fn watch(self: Arc<Self>) {
        if tokio::signal::ctrl_c().await.is_err() {
            return;
        }
        self.signal.notify_one();
        loop {
            let before = self.writes.load(Ordering::Relaxed);
            tokio::time::sleep(GRACE).await;
            if before % 2 == 1 && self.writes.load(Ordering::Relaxed) == before {
                show::note("interrupted while the output was blocked");
                std::process::exit(Exit::Interrupted as i32);
            }
        }
    }

    pub async fn comes(&self) {
        self.signal.notified().await;
    }

    pub fn around_write<T>(&self, write: impl FnOnce() -> T) -> T {
        self.writes.fetch_add(1, Ordering::Relaxed);
        let outcome = write();
        self.writes.fetch_add(1, Ordering::Relaxed);
        outcome
    }
}
