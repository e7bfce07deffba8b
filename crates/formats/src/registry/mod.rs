//! The Schema Registry client. It blocks, caches, and never registers a schema.

mod api;
mod find;
mod http;
mod saved;
mod settings;
mod tls;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub use api::SchemaText;
pub use find::Version;
pub use saved::SavedSchema;
pub use settings::{HeaderSource, RegistrySettings};
pub use tls::http_agent;

use crate::outage::{blocking, lock};
use crate::schema::Schema;
use crate::{RegistryError, SchemaId, SetupError};
use http::Http;

/// A schema that is missing may be registered, or a right granted, at any time.
const MISS_LIFETIME: Duration = Duration::from_secs(30);

/// Past this many lookups the cache starts afresh, so that damaged ids cannot fill memory.
const MAX_CACHED: usize = 20_000;

/// A client for Confluent's API. Clones share their connections and their cache.
#[derive(Clone)]
pub struct Registry(Arc<Client>);

struct Client {
    http: Http,
    lookups: Mutex<HashMap<(SchemaId, String), Arc<Lookup>>>,
}

/// Threads that want the same schema at once all wait on one of these.
type Lookup = OnceLock<(Instant, Result<Arc<Schema>, RegistryError>)>;

impl Registry {
    /// Checks the settings. Nothing is sent until a schema is needed.
    pub fn new(settings: RegistrySettings) -> Result<Self, SetupError> {
        Ok(Self(Arc::new(Client { http: Http::new(settings)?, lookups: Mutex::default() })))
    }

    /// Knows these schemas and no others, and sends nothing.
    pub fn saved(schemas: Vec<SavedSchema>) -> Self {
        let http = Http::offline(saved::Saved(schemas));
        Self(Arc::new(Client { http, lookups: Mutex::default() }))
    }

    /// The address in use, without its credentials.
    pub fn url(&self) -> &str {
        self.0.http.url()
    }

    /// The subjects' names. This asks even a registry that was down a moment ago.
    pub fn subjects(&self) -> Result<Vec<String>, RegistryError> {
        blocking(|| self.0.http.get_now("/subjects", "the list of subjects"))
    }

    /// The text of the schema that a payload under `subject` names, even if it does not compile.
    pub fn schema_text(&self, id: SchemaId, subject: &str) -> Result<SchemaText, RegistryError> {
        blocking(|| self.0.http.schema_text(id, subject))
    }

    /// Finds out whether the registry answers and accepts the credentials.
    pub fn check(&self) -> Result<(), RegistryError> {
        self.subjects().map(drop)
    }

    pub(crate) fn schema(&self, id: SchemaId, subject: &str) -> Result<Arc<Schema>, RegistryError> {
        let key = (id, subject.to_owned());
        let lookup = {
            let mut lookups = lock(&self.0.lookups);
            match lookups.get(&key) {
                Some(lookup) if !has_expired(lookup) => lookup.clone(),
                _ => {
                    self.0.http.outage.check()?;
                    if lookups.len() >= MAX_CACHED {
                        lookups.clear();
                    }
                    lookups.entry(key).insert_entry(Arc::default()).get().clone()
                }
            }
        };
        let fetch = || {
            let schema = self.0.http.schema(id, subject).map(Arc::new);
            (Instant::now(), schema)
        };
        lookup.get().unwrap_or_else(|| blocking(|| lookup.get_or_init(fetch))).1.clone()
    }

    /// The schema, if it has been loaded already.
    pub(crate) fn loaded(&self, id: SchemaId, subject: &str) -> Option<Arc<Schema>> {
        lock(&self.0.lookups).get(&(id, subject.to_owned()))?.get()?.1.clone().ok()
    }

    /// A version of `subject`, by default the latest, and its id.
    pub(crate) fn version(
        &self,
        subject: &str,
        version: Option<u32>,
    ) -> Result<(u32, Schema), RegistryError> {
        blocking(|| self.0.http.version(subject, version))
    }
}

fn has_expired(lookup: &Lookup) -> bool {
    match lookup.get() {
        // How long these last is for the outage to say.
        Some((_, Err(RegistryError::Unreachable { .. } | RegistryError::Login { .. }))) => true,
        Some((when, Err(_))) => when.elapsed() > MISS_LIFETIME,
        _ => false,
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Registry").field(&self.url()).finish()
    }
}
