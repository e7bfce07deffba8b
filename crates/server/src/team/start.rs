//! From settings to a [`Team`]. Whatever could leave data exposed stops the start.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use ksift_config::serve::{Config, ServedCluster, TextFile};
use ksift_engine::{Budget, Cluster};
use ksift_policy::{ClusterName, DataPolicies, Rbac};
use tokio::runtime::{Builder, Handle, Runtime};

use super::audit::Audit;
use super::gate::Site;
use super::login::Logins;
use super::monitor::Counters;
use super::queue::Queues;
use super::shared::Library;
use super::{Served, Team};
use crate::Token;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Settings(#[from] ksift_config::Error),
    #[error(
        "anyone who can reach {0} could use the clusters, as there is no login: \
         set one up under [login], or pass --no-login if something else keeps strangers out"
    )]
    NoLogin(SocketAddr),
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error(
        "a policy may name cluster `{0}` by its id, which its brokers did not tell: {1}. \
         To start without them, give it as `id` (CLUSTER_ID)"
    )]
    ClusterId(String, Box<ksift_kafka::Error>),
    #[error("the default formats do not suit cluster `{0}`: {1}")]
    Formats(String, Box<ksift_engine::Error>),
    #[error("the OpenID provider: {0}")]
    OpenId(String),
    #[error("the audit log: {0}")]
    Audit(String),
    #[error("cannot start threads: {0}")]
    Threads(io::Error),
}

impl Team {
    /// `address` is the one that was bound. Long scans sift on `background`.
    pub(super) async fn start(
        config: Config,
        address: SocketAddr,
        background: Handle,
    ) -> Result<Self, StartError> {
        let (site, limits) = (Site::new(&config, address), config.limits);
        let secret = (config.secret.as_ref().map(|secret| secret.expose().to_owned()))
            .unwrap_or_else(|| Token::random().as_str().to_owned());
        let budget =
            Budget::new(limits.memory, limits.fetches, limits.bytes_per_second, background);

        let needs_ids = config.rbac.is_some() || config.data_policies.is_some();
        let (mut names, mut clusters) = (Vec::new(), Vec::<Cluster>::new());
        for ServedCluster { name, mut id, setup } in config.clusters {
            let cluster = setup.into_cluster();
            if needs_ids && id.is_none() {
                let asked = cluster.client().cluster_id().await;
                id = asked.map_err(|error| StartError::ClusterId(name.clone(), error.into()))?;
            }
            names.push(ClusterName { id, name });
            clusters.push(cluster);
        }
        let rbac = parse(&config.rbac, |text| Rbac::parse(text, &names))?
            .unwrap_or_else(|| Rbac::uniform(config.allow_inspect, config.allow_produce));
        let policies = parse(&config.data_policies, |text| {
            DataPolicies::parse(text, &names, secret.as_bytes())
        })?
        .unwrap_or_default();

        let counters = Arc::new(Counters::default());
        let topic = config.audit.topic.map(|(place, topic)| (clusters[place].clone(), topic));
        let serve = |(name, cluster): (ClusterName, Cluster)| {
            let masked = cluster.with_masks(policies.masks(&name), config.formats.usual.clone());
            let masked =
                masked.map_err(|error| StartError::Formats(name.name.clone(), error.into()))?;
            Ok::<_, StartError>(Served { cluster: masked.with_budget(budget.clone()), name })
        };
        Ok(Self {
            shared: Library::read(&config.shared)?,
            logins: Logins::new(config.login, &secret, &site).map_err(StartError::OpenId)?,
            audit: (Audit::open(config.audit.file, topic, counters.clone()).await)
                .map_err(StartError::Audit)?,
            clusters: names.into_iter().zip(clusters).map(serve).collect::<Result<_, _>>()?,
            queues: Queues::new(&limits),
            formats: config.formats,
            stopping: Default::default(),
            rbac,
            site,
            counters,
            limits,
        })
    }
}

fn parse<T>(
    file: &Option<TextFile>,
    parse: impl FnOnce(&str) -> Result<T, ksift_policy::Error>,
) -> Result<Option<T>, ksift_config::Error> {
    let Some(file) = file else { return Ok(None) };
    let blame = |it: ksift_policy::Error| file.error(it.line.map(|line| line as usize), it.message);
    parse(&file.text).map(Some).map_err(blame)
}

/// Threads that give way to all others. Only Linux has a priority for each thread.
pub(super) fn background() -> io::Result<Runtime> {
    let lower_priority = || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
    };
    Builder::new_multi_thread()
        .thread_name("scan")
        .on_thread_start(lower_priority)
        .enable_all()
        .build()
}
