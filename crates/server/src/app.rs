//! What all requests share, and how their work gets off the HTTP thread.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use ksift_engine::import::Import;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use crate::Clusters;
use crate::error::{ApiError, Code, Result};
use crate::export::Download;
use crate::held::Held;

#[derive(Clone)]
pub struct App {
    pub clusters: Arc<Clusters>,
    /// Exports that wait for a browser to fetch them.
    pub downloads: Held<Download>,
    pub uploads: Held<Arc<Import>>,
    engine: Handle,
}

impl App {
    pub fn new(clusters: Clusters, engine: Handle) -> Self {
        let (downloads, uploads) = Default::default();
        Self { clusters: Arc::new(clusters), downloads, uploads, engine }
    }

    /// Starts `work` on the engine's runtime, to which the connections to brokers belong.
    pub fn on_engine<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Task<T> {
        Task(self.engine.spawn(work))
    }
}

/// Starts `work` that waits for a file or a registry, or that may compute for long.
pub fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Task<T> {
    Task(tokio::task::spawn_blocking(work))
}

/// Work on another thread. Dropping it cancels the work.
pub struct Task<T>(JoinHandle<Result<T>>);

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let lost = |error| Err(ApiError::new(Code::Internal, format!("a fault in ksift: {error}")));
        Pin::new(&mut self.0).poll(context).map(|joined| joined.unwrap_or_else(lost))
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}
