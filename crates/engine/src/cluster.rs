//! One cluster, and what queries on it share.

use std::num::NonZeroU64;

use ksift_formats::Sources;
use ksift_kafka::{Client, Settings};

use crate::read::Pace;

/// A cluster's connections, schemas and restrictions. Clones share them all.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) sources: Sources,
    pub(crate) pace: Option<Pace>,
}

impl Cluster {
    pub fn new(settings: Settings, sources: Sources) -> Self {
        Self { client: Client::new(settings), sources, pace: None }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Caps what all queries on this cluster fetch together.
    pub fn with_max_bytes_per_second(self, rate: Option<NonZeroU64>) -> Self {
        Self { pace: rate.map(Pace::new), ..self }
    }
}
