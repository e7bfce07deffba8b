//! The clusters that a server offers, and the clients that its requests share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use ksift_config::{Profile, Store};
use ksift_engine::Cluster;
use tokio::sync::OnceCell;

use crate::app::blocking;
use crate::error::Result;

/// A cluster that the command line gave. It hides a saved one of the same name.
pub struct GivenCluster {
    pub name: String,
    pub profile: Profile,
    /// Made from `profile`.
    pub cluster: Cluster,
    /// The flags that reach it, with no secret among them.
    pub flags: Vec<String>,
}

/// The given cluster and the saved ones. The file is read for each request, so that a change made
/// on the command line holds at once.
pub struct Clusters {
    pub(crate) given: Option<GivenCluster>,
    pub(crate) store: Store,
    opened: Mutex<HashMap<String, Arc<Opened>>>,
}

struct Opened {
    profile: Profile,
    /// Requests wait on it together, as a secret's command may ask the user for something.
    cluster: OnceCell<Cluster>,
}

impl Clusters {
    pub fn new(given: Option<GivenCluster>, store: Store) -> Self {
        Self { given, store, opened: Mutex::default() }
    }

    pub(crate) fn given(&self, name: &str) -> Option<&GivenCluster> {
        self.given.as_ref().filter(|given| given.name == name)
    }

    pub(crate) async fn profile(&self, name: String) -> Result<Profile> {
        if let Some(given) = self.given(&name) {
            return Ok(given.profile.clone());
        }
        let store = self.store.clone();
        blocking(move || Ok(store.get(&name)?)).await
    }

    pub(crate) async fn open(&self, name: String) -> Result<Cluster> {
        if let Some(given) = self.given(&name) {
            return Ok(given.cluster.clone());
        }
        let profile = self.profile(name.clone()).await?;
        let opened = {
            let mut all = self.opened();
            let current = all.remove(&name).filter(|opened| opened.profile == profile);
            let opened =
                current.unwrap_or_else(|| Arc::new(Opened { profile, cluster: OnceCell::new() }));
            all.insert(name, opened.clone());
            opened
        };
        let profile = opened.profile.clone();
        let set_up = || blocking(move || Ok(profile.set_up()?.into_cluster()));
        opened.cluster.get_or_try_init(set_up).await.cloned()
    }

    /// Closes a removed cluster's connections, once the searches that use them have ended.
    pub(crate) fn close(&self, name: &str) {
        self.opened().remove(name);
    }

    fn opened(&self) -> MutexGuard<'_, HashMap<String, Arc<Opened>>> {
        self.opened.lock().expect("nothing panics under this lock")
    }
}
