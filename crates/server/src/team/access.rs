//! What a user may do and what is hidden from them, so that the UI can explain it.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use ksift_formats::{Format, Part};
use ksift_policy::{Action, Applied};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::login::Way;
use super::{Team, User};
use crate::app::{App, blocking};
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, InPath};
use crate::query::PartName;

const MAX_TOPICS: usize = 10_000;

#[derive(Serialize, ToSchema)]
pub struct Session {
    /// Absent before a login.
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<SessionUser>,
    has_passwords: bool,
    has_oidc: bool,
    formats: OfferedFormats,
}

#[derive(Serialize, ToSchema)]
struct SessionUser {
    name: String,
    /// Of an OpenID provider's roles, only those that the server's rules name.
    roles: Vec<String>,
    login: Way,
    /// Whether one of the roles may use the server at all.
    admitted: bool,
    admin: bool,
    clusters: Vec<ClusterRights>,
}

#[derive(Serialize, ToSchema)]
struct ClusterRights {
    name: String,
    /// Each on at least one topic.
    rights: Rights,
}

#[derive(Serialize, ToSchema)]
struct Rights {
    query: bool,
    download: bool,
    produce: bool,
}

impl Rights {
    fn new(has: impl Fn(Action) -> bool) -> Self {
        Self {
            query: has(Action::Query),
            download: has(Action::Download),
            produce: has(Action::Produce),
        }
    }
}

/// What the UI starts with and lists. An empty list stands for all formats.
#[derive(Serialize, ToSchema)]
struct OfferedFormats {
    key: String,
    value: String,
    header: String,
    keys: Vec<String>,
    values: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessRequest {
    #[schema(max_items = 10_000)]
    topics: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Access {
    /// Each on all of the topics.
    rights: Rights,
    policies: Vec<Policy>,
}

#[derive(PartialEq, Serialize, ToSchema)]
struct Policy {
    name: String,
    category: String,
    part: &'static str,
    redaction: String,
    /// Empty if it covers the whole part.
    fields: Vec<String>,
}

impl From<Applied> for Policy {
    fn from(Applied { name, category, part, redaction, fields }: Applied) -> Self {
        Self { name, category, part, redaction, fields }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyTrial {
    cluster: String,
    /// It need not exist.
    topic: String,
    part: PartName,
    /// JSON, or plain text. A header is `NAME=VALUE`.
    sample: String,
}

#[derive(Serialize, ToSchema)]
pub struct TrialResult {
    /// As users would see it.
    shown: String,
    policies: Vec<Policy>,
}

/// Tell who is logged in and what they may do, or how to log in
#[utoipa::path(
    get, path = "/api/session", tag = "serve", security(()),
    responses((status = OK, body = Session), (status = NO_CONTENT, description = "The server is one person's own.")),
)]
pub async fn session(app: App) -> Response {
    let Ok(team) = app.team() else { return StatusCode::NO_CONTENT.into_response() };
    let (has_passwords, has_oidc) = team.logins.offered();
    let (offered, names) =
        (&team.formats, |all: &[Format]| all.iter().map(Format::to_string).collect());
    let formats = OfferedFormats {
        key: offered.usual.key.to_string(),
        value: offered.usual.value.to_string(),
        header: offered.usual.header.to_string(),
        keys: names(&offered.keys),
        values: names(&offered.values),
    };
    let user = app.member().ok().map(|(_, user)| describe(team, user));
    Json(Session { user, has_passwords, has_oidc, formats }).into_response()
}

fn describe(team: &Team, user: &User) -> SessionUser {
    let clusters = team.clusters_of(user).map(|(served, rights)| ClusterRights {
        name: served.name.name.clone(),
        rights: Rights::new(|action| rights.may_ever(action)),
    });
    SessionUser {
        name: user.name.clone(),
        roles: user.roles.clone(),
        login: user.way,
        admitted: team.rbac.admits(&user.roles),
        admin: team.rbac.is_admin(&user.roles),
        clusters: clusters.collect(),
    }
}

/// Tell the user's rights on some topics, and the data policies that cover them
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/access", tag = "serve", params(ClusterName), request_body = AccessRequest,
    responses((status = OK, body = Access)),
)]
pub async fn access(
    app: App,
    InPath(ClusterName { cluster }): InPath<ClusterName>,
    Body(AccessRequest { topics }): Body<AccessRequest>,
) -> Result<Json<Access>> {
    let (team, user) = app.member()?;
    let (served, rights) = team.find(user, &cluster)?;
    if topics.len() > MAX_TOPICS {
        return Err(ApiError::bad("topics", format!("name at most {MAX_TOPICS} topics")));
    }
    let mut policies = Vec::new();
    let visible = topics.iter().filter(|topic| rights.shows(topic));
    for policy in visible.flat_map(|topic| served.cluster.masks().applied(topic)).map(Policy::from)
    {
        if !policies.contains(&policy) {
            policies.push(policy);
        }
    }
    let rights = Rights::new(|action| topics.iter().all(|topic| rights.allows(action, topic)));
    Ok(Json(Access { rights, policies }))
}

/// Try the data policies on a sample
#[utoipa::path(
    post, path = "/api/policy-trial", tag = "serve", request_body = PolicyTrial,
    responses((status = OK, body = TrialResult)),
)]
pub async fn try_policies(
    app: App,
    Body(PolicyTrial { cluster, topic, part, sample }): Body<PolicyTrial>,
) -> Result<Json<TrialResult>> {
    let (team, user) = app.member()?;
    let served = team.clusters.iter().find(|served| served.name.name == cluster);
    let served = served
        .ok_or_else(|| ApiError::new(Code::NotFound, "no cluster has that name").at("cluster"))?;
    // A trial tells the keyed hash of a guess, so it leaves a trace.
    let event = serde_json::json!({
        "action": "policy_trial", "outcome": "done", "cluster": cluster, "topics": [super::subject::clipped(&topic)],
    });
    team.audit.write(Some(user), user.address, event)?;
    let cluster = served.cluster.clone();
    let run = move || {
        let policies = cluster.masks().applied(&topic).into_iter().map(Policy::from).collect();
        let part = match part {
            PartName::Key => Part::Key,
            PartName::Value => Part::Value,
            PartName::Headers => Part::Header(0),
        };
        let shown = ksift_engine::mask_sample(&cluster, &topic, part, &sample)
            .map_err(|reason| ApiError::bad("sample", format!("it would be withheld: {reason}")))?;
        Ok(Json(TrialResult { shown, policies }))
    };
    blocking(run).await
}
