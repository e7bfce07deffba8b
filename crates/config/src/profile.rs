//! All that is written down about one cluster, and the same made ready for use.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use ksift_engine::Cluster;
use ksift_formats::{PluginConfig, Sources};
use ksift_kafka::Settings;
use serde::{Deserialize, Serialize};

use crate::properties::Reader;
use crate::{Error, Properties, brokers, registry};

/// A cluster as the user describes it.
///
/// This is what an API takes and gives. Serialising masks the secrets. Nothing that is
/// deserialised, and no method, can set a command or a plug-in: only the file of saved clusters can.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub properties: Properties,
    /// Nothing may be produced to the cluster.
    pub read_only: bool,
    /// A cap on what all queries on the cluster fetch together.
    pub max_bytes_per_second: Option<NonZeroU64>,
    #[serde(skip)]
    pub(crate) plugins: BTreeMap<String, PluginConfig>,
}

/// What the clients of a cluster need.
#[derive(Debug, Clone)]
pub struct Setup {
    pub kafka: Settings,
    /// With the registry and the plug-ins.
    pub sources: Sources,
    pub read_only: bool,
    pub max_bytes_per_second: Option<NonZeroU64>,
    /// The names of the settings that are of no use to ksift, such as `group.id`.
    pub ignored: Vec<String>,
    /// Where the settings, as asked, give up some security.
    pub warnings: Vec<String>,
}

impl Profile {
    /// Checks every setting, reads key stores and fetches secrets, so it may block. It connects to
    /// nothing: tokens are fetched when they are needed.
    pub fn set_up(&self) -> Result<Setup, Error> {
        let ignored = self.properties.ignored()?;
        let reader = Reader::new(&self.properties)?;
        let mut warnings = Vec::new();
        let kafka = brokers::settings(&reader, &mut warnings)?;
        let registry = registry::client(&reader, &mut warnings)?;
        let mut sources = registry.into_iter().fold(Sources::default(), Sources::with_registry);
        for (name, plugin) in &self.plugins {
            sources = sources.with_plugin(name, plugin.clone())?;
        }
        warnings.dedup();
        let Self { read_only, max_bytes_per_second, .. } = *self;
        Ok(Setup { kafka, sources, read_only, max_bytes_per_second, ignored, warnings })
    }
}

impl Setup {
    pub fn into_cluster(self) -> Cluster {
        Cluster::new(self.kafka, self.sources)
            .with_read_only(self.read_only)
            .with_max_bytes_per_second(self.max_bytes_per_second)
    }
}
