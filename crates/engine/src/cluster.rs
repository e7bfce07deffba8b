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
    read_only: bool,
}

impl Cluster {
    pub fn new(settings: Settings, sources: Sources) -> Self {
        Self::of_client(Client::new(settings), sources)
    }

    pub(crate) fn of_client(client: Client, sources: Sources) -> Self {
        Self { client, sources, pace: None, read_only: false }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn with_read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Whatever writes to the cluster must refuse if so.
    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    /// Caps what all queries on this cluster fetch together.
    pub fn with_max_bytes_per_second(self, rate: Option<NonZeroU64>) -> Self {
        Self { pace: rate.map(Pace::new), ..self }
    }
}
