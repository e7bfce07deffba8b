//! One cluster, and what queries on it share.

use std::num::NonZeroU64;
use std::sync::Arc;

use ksift_formats::{Decoders, Formats, Sources};
use ksift_kafka::{Client, Settings};
use ksift_policy::{Action, Masks, Rights};

use crate::Error;
use crate::read::{Budget, Pace};

/// A cluster's connections, schemas and restrictions. Clones share them all.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) client: Client,
    pub(crate) sources: Sources,
    pub(crate) pace: Option<Pace>,
    pub(crate) budget: Option<Arc<Budget>>,
    read_only: bool,
    /// `None` leaves it to Kafka.
    rights: Option<Rights>,
    masks: Masks,
    /// By which the parts that the masks cover are read.
    pub(crate) masked_formats: Formats,
}

impl Cluster {
    pub fn new(settings: Settings, sources: Sources) -> Self {
        Self::of_client(Client::new(settings), sources)
    }

    pub(crate) fn of_client(client: Client, sources: Sources) -> Self {
        Self {
            client,
            sources,
            pace: None,
            budget: None,
            read_only: false,
            rights: None,
            masks: Masks::default(),
            masked_formats: Formats::default(),
        }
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

    /// Queries read what `masks` cover in `formats`, whichever they ask for.
    pub fn with_masks(self, masks: Masks, formats: Formats) -> Result<Self, Error> {
        Decoders::new(formats.clone(), &self.sources)?;
        Ok(Self { masks, masked_formats: formats, ..self })
    }

    pub fn masks(&self) -> &Masks {
        &self.masks
    }

    /// For whatever would hand on a record's own bytes.
    pub fn require_unmasked(&self, topic: &str) -> Result<(), Error> {
        self.masks.cover(topic).map_or(Ok(()), |_| Err(Error::Masked(topic.to_owned())))
    }

    /// The cluster as one user may use it.
    pub fn with_rights(self, rights: Rights) -> Self {
        Self { rights: Some(rights), ..self }
    }

    pub(crate) fn is_restricted(&self) -> bool {
        self.rights.is_some()
    }

    pub fn allows(&self, action: Action, topic: &str) -> bool {
        self.rights.as_ref().is_none_or(|rights| rights.allows(action, topic))
    }

    pub fn require(&self, action: Action, topic: &str) -> Result<(), Error> {
        let refusal = || Error::Forbidden { action, topic: topic.to_owned() };
        self.allows(action, topic).then_some(()).ok_or_else(refusal)
    }

    /// Whether the user may know of `topic`.
    pub fn shows(&self, topic: &str) -> bool {
        self.rights.as_ref().is_none_or(|rights| rights.shows(topic))
    }

    /// The same for a registry's subject, which is usually named after a topic.
    pub fn shows_subject(&self, subject: &str) -> bool {
        let without_context = subject.rsplit(':').next().unwrap_or(subject);
        without_context.rsplit_once('-').is_none_or(|(topic, _)| self.shows(topic))
    }

    /// Makes its queries share memory, threads and a fetch rate with all others under `budget`.
    pub fn with_budget(self, budget: Arc<Budget>) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// Caps what all queries on this cluster fetch together.
    pub fn with_max_bytes_per_second(self, rate: Option<NonZeroU64>) -> Self {
        Self { pace: rate.map(Pace::new), ..self }
    }
}
