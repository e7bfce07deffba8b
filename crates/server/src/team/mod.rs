//! The same routes, served to a team.
//!
//! Every request passes the [`gate`]. It finds out through [`login`] who the [`User`] is, and
//! applies the route's entry in [`rules`]. A route gets its cluster from [`Team::cluster`] alone,
//! with the user's rights attached, and the engine enforces those wherever it resolves a topic.
//! Whatever reads or writes records is [`Work`]: it waits its turn in a [`queue`], ends with its
//! login, and is written to the [`audit`] log.

pub mod access;
mod audit;
mod gate;
mod listen;
pub mod login;
pub mod monitor;
mod queue;
mod rules;
pub mod shared;
mod start;
mod subject;
mod work;

use std::sync::Arc;

use ksift_config::serve::{Limits, OfferedFormats};
use ksift_engine::Cluster;
use ksift_policy::{Action, ClusterName, Rbac, Rights};
use tokio::sync::watch;

use crate::error::{ApiError, Code, Result};
use audit::Audit;
pub use listen::TeamServer;
use login::Logins;
pub use login::User;
use monitor::Counters;
use queue::Queues;
pub use start::StartError;
pub use work::{Deed, Work};

pub struct Team {
    clusters: Vec<Served>,
    rbac: Rbac,
    logins: Logins,
    site: gate::Site,
    queues: Queues,
    audit: Audit,
    counters: Arc<Counters>,
    shared: shared::Library,
    formats: OfferedFormats,
    pub limits: Limits,
    /// True once the server is shutting down.
    stopping: watch::Sender<bool>,
}

struct Served {
    name: ClusterName,
    /// With its masks, but with nobody's rights.
    cluster: Cluster,
}

pub fn not_offered() -> ApiError {
    ApiError::new(Code::Forbidden, "a team's server does not offer this")
}

impl Team {
    /// The only way from a request to a cluster.
    pub fn cluster(&self, user: &User, name: &str) -> Result<Cluster> {
        let (served, rights) = self.find(user, name)?;
        Ok(served.cluster.clone().with_rights(rights))
    }

    /// Each with whether it is read-only.
    pub fn cluster_names(&self, user: &User) -> impl Iterator<Item = (&str, bool)> {
        self.clusters_of(user).map(|(it, _)| (&*it.name.name, it.cluster.is_read_only()))
    }

    /// Resolves when the user's login ends.
    pub async fn logged_out(&self, user: &User) {
        self.logins.ended(user).await;
    }

    fn may_produce(&self, user: &User) -> bool {
        self.clusters_of(user).any(|(_, rights)| rights.may_ever(Action::Produce))
    }

    /// The clusters in which the user may do anything.
    fn clusters_of(&self, user: &User) -> impl Iterator<Item = (&Served, Rights)> {
        let admitted = self.clusters.iter().filter(|_| self.rbac.admits(&user.roles));
        let all = admitted.map(|served| (served, self.rbac.rights(&user.roles, &served.name)));
        all.filter(|(_, rights)| {
            [Action::Query, Action::Download, Action::Produce].iter().any(|&it| rights.may_ever(it))
        })
    }

    /// A cluster that is not there is refused as a forbidden one is.
    fn find(&self, user: &User, name: &str) -> Result<(&Served, Rights)> {
        self.clusters_of(user).find(|(served, _)| served.name.name == name).ok_or_else(|| {
            ApiError::new(Code::Forbidden, "you have no rights in a cluster of that name")
        })
    }

    /// Resolves once the server is shutting down.
    async fn stopped(&self) {
        _ = self.stopping.subscribe().wait_for(|&is_stopping| is_stopping).await;
    }
}
