//! What all requests share, and how their work gets off the HTTP thread.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use ksift_engine::Cluster;
use ksift_engine::import::Import;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::Clusters;
use crate::error::{ApiError, Code, Result};
use crate::export::Download;
use crate::held::Held;
use crate::team::{self, Team, User};

/// As an extractor, it also knows the request's user. As `State` it knows none, so on a team's
/// server it then gives no cluster.
#[derive(Clone)]
pub struct App {
    host: Host,
    /// Exports that wait for a browser to fetch them.
    pub downloads: Held<Download>,
    pub uploads: Held<Arc<Import>>,
    /// Notified when the request's stream is to end with its summary or report.
    pub stop: Arc<Notify>,
    engine: Handle,
}

#[derive(Clone)]
enum Host {
    Own(Arc<Clusters>),
    Team(Arc<Team>, Option<Arc<User>>),
}

impl FromRequestParts<App> for App {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        Ok(parts.extensions.get().unwrap_or(app).clone())
    }
}

impl App {
    pub fn new(clusters: Clusters, engine: Handle) -> Self {
        Self::of(Host::Own(Arc::new(clusters)), engine)
    }

    pub fn for_team(team: Arc<Team>, engine: Handle) -> Self {
        Self::of(Host::Team(team, None), engine)
    }

    fn of(host: Host, engine: Handle) -> Self {
        let (downloads, uploads, stop) = Default::default();
        Self { host, downloads, uploads, stop, engine }
    }

    /// For one request to a team's server.
    pub fn with_user(self, team: Arc<Team>, user: Option<Arc<User>>) -> Self {
        Self { host: Host::Team(team, user), stop: Arc::default(), ..self }
    }

    /// With the rights of the request's user, if the server has users.
    pub async fn cluster(&self, name: String) -> Result<Cluster> {
        if let Host::Own(clusters) = &self.host {
            return clusters.open(name).await;
        }
        let (team, user) = self.member()?;
        team.cluster(user, &name)
    }

    /// The settings and files of the person who started the server.
    pub fn own(&self) -> Result<&Arc<Clusters>> {
        match &self.host {
            Host::Own(clusters) => Ok(clusters),
            Host::Team(..) => Err(team::not_offered()),
        }
    }

    pub fn team(&self) -> Result<&Arc<Team>> {
        match &self.host {
            Host::Team(team, _) => Ok(team),
            Host::Own(_) => Err(ApiError::new(Code::NotFound, "only `ksift serve` has this route")),
        }
    }

    pub fn member(&self) -> Result<(&Arc<Team>, &Arc<User>)> {
        match &self.host {
            Host::Team(team, Some(user)) => Ok((team, user)),
            _ => Err(self.team().err().unwrap_or_else(team::login::required)),
        }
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
