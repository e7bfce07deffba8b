//! Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

#[cfg(unix)]
use tokio::signal::unix;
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
        let listener = interrupt.clone();
        tokio::spawn(async move {
            if tokio::signal::ctrl_c().await.is_ok() {
                listener.raise().await;
            }
        });
        interrupt
    }

    /// Takes SIGTERM for Ctrl-C, where ending with no summary would lose track of what was written.
    pub fn also_terminate(self: Arc<Self>) -> Arc<Self> {
        #[cfg(unix)]
        if let Ok(mut terminate) = unix::signal(unix::SignalKind::terminate()) {
            let interrupt = self.clone();
            tokio::spawn(async move {
                terminate.recv().await;
                interrupt.raise().await;
            });
        }
        self
    }

    /// A write to a pipe that nobody reads cannot be interrupted, so the process then ends from here.
    async fn raise(&self) {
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
