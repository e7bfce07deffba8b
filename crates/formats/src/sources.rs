//! Where schemas and custom formats come from.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::plugin::Plugin;
use crate::schema::LocalSchema;
use crate::{Format, Part, PluginConfig, Registry, SetupError};

/// What decoding and encoding need beyond the record itself. Clones share caches and processes.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    registry: Option<Registry>,
    key_schema: Option<LocalSchema>,
    value_schema: Option<LocalSchema>,
    plugins: BTreeMap<String, Arc<Plugin>>,
}

impl Sources {
    pub fn with_registry(self, registry: Registry) -> Self {
        Self { registry: Some(registry), ..self }
    }

    /// Loads the keys' schema, as [`Self::with_value_schema`] does the values'.
    pub fn with_key_schema(
        self,
        files: &[PathBuf],
        message_type: Option<&str>,
    ) -> Result<Self, SetupError> {
        Ok(Self { key_schema: LocalSchema::load(files, message_type)?, ..self })
    }

    /// Loads the values' schema from `.avsc` files, or from `.proto` files and descriptor sets.
    /// Values are of `message_type`, or else of the first type in the first file. With no files
    /// there is no local schema.
    pub fn with_value_schema(
        self,
        files: &[PathBuf],
        message_type: Option<&str>,
    ) -> Result<Self, SetupError> {
        Ok(Self { value_schema: LocalSchema::load(files, message_type)?, ..self })
    }

    /// Offers the format `plugin:NAME`. Its process starts when it is first needed.
    pub fn with_plugin(mut self, name: &str, config: PluginConfig) -> Result<Self, SetupError> {
        self.plugins.insert(name.to_owned(), Arc::new(Plugin::new(name, config)?));
        Ok(self)
    }

    pub fn registry(&self) -> Option<&Registry> {
        self.registry.as_ref()
    }

    /// The built-in formats, then the plug-ins.
    pub fn formats(&self) -> Vec<Format> {
        let plugins = self.plugins.keys().map(|name| Format::plugin(name));
        Format::BUILT_IN.iter().cloned().chain(plugins).collect()
    }

    #[inline]
    pub(crate) fn local(&self, part: Part) -> Option<&LocalSchema> {
        match part {
            Part::Key => self.key_schema.as_ref(),
            Part::Value => self.value_schema.as_ref(),
            Part::Header(_) => None,
        }
    }

    /// The plug-in behind `format`, if it names one.
    pub(crate) fn plugin(&self, format: &Format) -> Result<Option<&Arc<Plugin>>, SetupError> {
        let find = |name: &str| {
            self.plugins.get(name).ok_or_else(|| SetupError::UnknownPlugin(name.into()))
        };
        format.plugin_name().map(find).transpose()
    }
}
