//! A running job, as its caller and as the job itself see it.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

use super::report::Halt;
use super::{Outcome, Report, SendProgress};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub enum SendEvent {
    Progress(SendProgress),
    /// A partition has begun to fail in a way that may pass, and is being tried again.
    Waiting(String),
    /// Only if they were asked for.
    Outcomes(Vec<Outcome>),
    /// The last event.
    Done(Box<Report>),
}

/// A running job. Dropping it cancels it.
pub struct Sending {
    events: mpsc::Receiver<SendEvent>,
    canceller: Canceller,
}

#[derive(Debug, Clone)]
pub struct Canceller(Arc<watch::Sender<bool>>);

impl Canceller {
    /// No further record is taken up. Those under way get a few seconds to be acknowledged.
    pub fn cancel(&self) {
        self.0.send_replace(true);
    }
}

impl Sending {
    /// A job has a thread to itself, since it reads files, asks registries and encodes.
    pub(super) fn spawn(job: impl AsyncFnOnce(&mut Link) -> Report + Send + 'static) -> Self {
        let (sender, events) = mpsc::channel(8);
        let (cancel, cancelled) = watch::channel(false);
        let (runtime, started) = (Handle::current(), Instant::now());
        let next_progress = started + PROGRESS_EVERY;
        let mut link = Link { events: sender, cancelled, started, next_progress };
        tokio::task::spawn_blocking(move || {
            runtime.block_on(async {
                let report = job(&mut link).await;
                let report = Report { elapsed_ms: link.elapsed_ms(), ..report };
                link.tell(SendEvent::Done(Box::new(report))).await;
            });
        });
        Self { events, canceller: Canceller(Arc::new(cancel)) }
    }

    /// Waits for the next event; there is none after `Done`. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> SendEvent {
        self.events.recv().await.expect("a job ends with its report")
    }

    pub fn cancel(&self) {
        self.canceller.cancel();
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    pub async fn finish(mut self) -> Box<Report> {
        loop {
            if let SendEvent::Done(report) = self.next().await {
                return report;
            }
        }
    }
}

impl Drop for Sending {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// The job's end of a [`Sending`].
pub(super) struct Link {
    events: mpsc::Sender<SendEvent>,
    cancelled: watch::Receiver<bool>,
    started: Instant,
    pub next_progress: Instant,
}

impl Link {
    pub async fn tell(&self, event: SendEvent) {
        _ = self.events.send(event).await;
    }

    /// Tells of progress if that is due, and gives whether it was. A busy caller misses some.
    pub fn progress(&mut self, checking: bool, done: u64, total: Option<u64>) -> bool {
        let now = Instant::now();
        let is_due = now >= self.next_progress;
        if is_due {
            self.next_progress = now + PROGRESS_EVERY;
            let progress = SendProgress { checking, done, total, elapsed_ms: self.elapsed_ms() };
            _ = self.events.try_send(SendEvent::Progress(progress));
        }
        is_due
    }

    pub fn check_cancelled(&self) -> Result<(), Halt> {
        if *self.cancelled.borrow() { Err(Halt::CANCELLED) } else { Ok(()) }
    }

    /// Runs `work`, unless the job is cancelled first.
    pub async fn unless_cancelled<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Halt> {
        tokio::select! {
            biased;
            _ = self.cancelled.wait_for(|cancelled| *cancelled) => Err(Halt::CANCELLED),
            done = work => Ok(done),
        }
    }

    fn elapsed_ms(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
