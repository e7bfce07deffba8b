//! Listing, adding, removing and checking clusters.
//!
//! Settings from a request are plain text. They may name key stores on this machine, as a pasted
//! `client.properties` does, because the token's holder is the user who started the server. They
//! can name no command, variable or plug-in.

use std::collections::BTreeMap;
use std::path::Path;

use axum::Json;
use axum::http::StatusCode;
use ksift_config::{Outcome, Profile, Properties, Stage, Step};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{App, blocking};
use crate::document::one_of;
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, InPath};

#[derive(Serialize, ToSchema)]
pub struct ClusterList {
    /// The one from the command line is first.
    clusters: Vec<ClusterInfo>,
    /// Why the saved clusters are missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ClusterInfo {
    name: String,
    /// False for the one from the command line, which cannot be removed.
    saved: bool,
    read_only: bool,
    bootstrap: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    registry: Option<String>,
    /// With secrets masked.
    properties: BTreeMap<String, String>,
}

impl ClusterInfo {
    fn new(name: &str, profile: &Profile, saved: bool) -> Self {
        let shown = profile.properties.shown();
        Self {
            name: name.to_owned(),
            saved,
            read_only: profile.read_only,
            bootstrap: profile.properties.show("bootstrap.servers").unwrap_or_default(),
            registry: profile.properties.show("schema.registry.url"),
            properties: shown.into_iter().map(|(name, text)| (name.to_owned(), text)).collect(),
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCluster {
    name: String,
    /// Let a saved cluster of this name give way.
    #[serde(default)]
    replace: bool,
    settings: ClusterSettings,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClusterSettings {
    /// The text of a properties file, of Java's or of librdkafka's.
    properties_text: Option<String>,
    /// Settings that are laid over those.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    properties: Option<Properties>,
    #[serde(default)]
    read_only: bool,
}

impl ClusterSettings {
    fn profile(self) -> Result<Profile> {
        let text = self.properties_text.unwrap_or_default();
        let pasted =
            Properties::parse(text.trim_start_matches('\u{feff}'), Path::new("properties"));
        let mut profile = Profile::default();
        profile.properties = pasted.map_err(|error| ApiError::bad("properties_text", error))?;
        profile.properties.override_with(self.properties.unwrap_or_default());
        profile.read_only = self.read_only;
        Ok(profile)
    }
}

#[derive(Serialize, ToSchema)]
pub struct CheckReport {
    /// No step failed.
    passed: bool,
    steps: Vec<CheckStep>,
}

#[derive(Serialize, ToSchema)]
struct CheckStep {
    #[schema(schema_with = stages)]
    stage: Stage,
    #[schema(schema_with = outcomes)]
    outcome: Outcome,
    /// What was found, or what went wrong and what to try.
    detail: String,
}

fn stages() -> utoipa::openapi::Object {
    use Stage::*;
    one_of([Settings, Name, Connection, Tls, Login, Metadata, Broker, Registry])
}

fn outcomes() -> utoipa::openapi::Object {
    one_of([Outcome::Passed, Outcome::Skipped, Outcome::Warning, Outcome::Failed])
}

/// List the clusters
#[utoipa::path(get, path = "/api/clusters", responses((status = OK, body = ClusterList)))]
pub async fn list_clusters(app: App) -> Result<Json<ClusterList>> {
    if let Ok((team, user)) = app.member() {
        // How a cluster is reached is the operator's business.
        let named = |(name, read_only)| ClusterInfo {
            read_only,
            ..ClusterInfo::new(name, &Profile::default(), false)
        };
        let clusters = team.cluster_names(user).map(named).collect();
        return Ok(Json(ClusterList { clusters, error: None }));
    }
    let own = app.own()?;
    let store = own.store.clone();
    let saved = blocking(move || Ok(store.list())).await?;
    let given = own.given.iter().map(|given| ClusterInfo::new(&given.name, &given.profile, false));
    let visible = saved.iter().flatten().filter(|(name, _)| own.given(name).is_none());
    let clusters =
        given.chain(visible.map(|(name, profile)| ClusterInfo::new(name, profile, true)));
    Ok(Json(ClusterList {
        clusters: clusters.collect(),
        error: saved.err().map(|error| error.to_string()),
    }))
}

/// Save a cluster
#[utoipa::path(post, path = "/api/clusters", request_body = NewCluster, responses((status = CREATED, body = ClusterInfo)))]
pub async fn add_cluster(
    app: App,
    Body(NewCluster { name, replace, settings }): Body<NewCluster>,
) -> Result<(StatusCode, Json<ClusterInfo>)> {
    refuse_if_given(&app, &name)?;
    let store = app.own()?.store.clone();
    let save = move || {
        let profile = settings.profile()?;
        if replace { store.replace(&name, &profile) } else { store.add(&name, &profile) }?;
        Ok((StatusCode::CREATED, Json(ClusterInfo::new(&name, &store.get(&name)?, true))))
    };
    blocking(save).await
}

/// Remove a saved cluster
#[utoipa::path(delete, path = "/api/clusters/{cluster}", params(ClusterName), responses((status = NO_CONTENT)))]
pub async fn remove_cluster(
    app: App,
    InPath(ClusterName { cluster }): InPath<ClusterName>,
) -> Result<StatusCode> {
    refuse_if_given(&app, &cluster)?;
    let remove = move || {
        app.own()?.store.remove(&cluster)?;
        app.own()?.close(&cluster);
        Ok(StatusCode::NO_CONTENT)
    };
    blocking(remove).await
}

fn refuse_if_given(app: &App, name: &str) -> Result<()> {
    let reason = format!("`{name}` is the cluster that ksift was started with");
    app.own()?.given(name).map_or(Ok(()), |_| Err(ApiError::new(Code::Conflict, reason).at("name")))
}

/// Try settings step by step, without saving them
#[utoipa::path(post, path = "/api/cluster-check", request_body = ClusterSettings, responses((status = OK, body = CheckReport)))]
pub async fn check_settings(
    app: App,
    Body(settings): Body<ClusterSettings>,
) -> Result<Json<CheckReport>> {
    app.own()?;
    check(&app, move || settings.profile()).await
}

/// Try a cluster step by step
#[utoipa::path(post, path = "/api/clusters/{cluster}/check", params(ClusterName), responses((status = OK, body = CheckReport)))]
pub async fn check_cluster(
    app: App,
    InPath(ClusterName { cluster }): InPath<ClusterName>,
) -> Result<Json<CheckReport>> {
    let profile = app.own()?.profile(cluster).await?;
    check(&app, || Ok(profile)).await
}

async fn check(
    app: &App,
    profile: impl FnOnce() -> Result<Profile> + Send + 'static,
) -> Result<Json<CheckReport>> {
    let setup = blocking(|| Ok(profile()?.set_up()?)).await?;
    let report = app.on_engine(async move { Ok(ksift_config::check(&setup).await) }).await?;
    let step = |Step { stage, outcome, detail }| CheckStep { stage, outcome, detail };
    Ok(Json(CheckReport {
        passed: report.passed,
        steps: report.steps.into_iter().map(step).collect(),
    }))
}
