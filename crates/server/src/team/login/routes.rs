//! Logging in and out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::http::header::{RETRY_AFTER, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::openid::{Attempt, Identity, Provider};
use super::{Proof, SESSION, Way};
use crate::app::{App, blocking};
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, InQuery};
use crate::team::Team;
use crate::team::gate::Source;
use crate::team::monitor::log;
use crate::team::subject::clipped;

const ATTEMPT: &str = "ksift-login";
/// How long a user may stay at the provider.
const ATTEMPT_LIFETIME: Duration = Duration::from_secs(900);
/// Of the page to go back to. It has to fit the attempt's cookie.
const MAX_QUERY_BYTES: usize = 2400;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    name: String,
    password: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Departure {
    /// The query of the UI's address to come back to, with its `?`.
    then: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Arrival {
    code: Option<String>,
    state: Option<String>,
    error: Option<String>,
}

/// Log in with a password
#[utoipa::path(
    post, path = "/api/login", tag = "serve", security(()), request_body = Credentials,
    responses((status = NO_CONTENT, description = "The cookie is set.")),
)]
pub async fn log_in(
    app: App,
    source: Option<Extension<Source>>,
    Body(Credentials { name, password }): Body<Credentials>,
) -> Result<Response> {
    let (team, Extension(source)) = (app.team()?, source.expect("the gate adds it"));
    let logins = &team.logins;
    let accounts = logins.accounts.clone().ok_or_else(|| not_offered("passwords"))?;
    // What is not a user's name may be a password in the wrong field.
    let known = accounts.users.contains_key(&name).then(|| name.clone());
    let note = |outcome| audit(team, source, Way::Password, outcome, json!({"user": known}));
    if let Err(wait) = logins.throttle.admit(clipped(&name), source.address, Instant::now()) {
        note("rejected")?;
        let seconds = wait.as_secs() + 1;
        let reason = format!("too many wrong passwords: try again in {} min", seconds.div_ceil(60));
        return Ok(
            ([(RETRY_AFTER, seconds)], ApiError::new(Code::Rejected, reason)).into_response()
        );
    }
    let (permit, claimed) = (logins.checks.clone().acquire_owned().await, name.clone());
    let check = move || {
        let _permit = permit;
        Ok(accounts.verify(&claimed, &password).map(|user| user.fingerprint()))
    };
    let Some(fingerprint) = blocking(check).await? else {
        note("denied")?;
        return Err(ApiError::new(Code::Unauthorized, "the name or the password is wrong"));
    };
    logins.throttle.forgive(clipped(&name), source.address);
    note("done")?;
    let cookie = logins.log_in(name, Proof::Password(fingerprint))?;
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response())
}

/// Log out, and end the login's streams
#[utoipa::path(post, path = "/api/logout", tag = "serve", security(()), responses((status = NO_CONTENT)))]
pub async fn log_out(app: App) -> Result<Response> {
    let team = app.team()?;
    if let Ok((_, user)) = app.member()
        && user.way.uses_cookie()
    {
        team.logins.log_out(user);
        _ = team.audit.write(
            Some(user),
            user.address,
            json!({"action": "logout", "outcome": "done"}),
        );
    }
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, team.logins.cookies.clear(SESSION))]).into_response())
}

/// Go to the OpenID provider to log in
#[utoipa::path(
    get, path = "/api/login/oidc", tag = "serve", security(()), params(Departure),
    responses((status = SEE_OTHER, description = "To the provider.")),
)]
pub async fn depart(app: App, InQuery(Departure { then }): InQuery<Departure>) -> Result<Response> {
    let team = app.team()?;
    // Only a query is taken, so that no link can lead from a login to another site.
    let is_query = |it: &String| {
        it.starts_with('?')
            && it.len() <= MAX_QUERY_BYTES
            && it.bytes().all(|c| c.is_ascii_graphic())
    };
    let (attempt, address) = provider(team)?.begin(then.filter(is_query).unwrap_or_default());
    let cookie = team.logins.cookies.set(ATTEMPT, attempt, ATTEMPT_LIFETIME)?;
    Ok(([(SET_COOKIE, cookie)], Redirect::to(&address)).into_response())
}

/// Come back from the OpenID provider
#[utoipa::path(
    get, path = "/api/login/callback", tag = "serve", security(()), params(Arrival),
    responses((status = SEE_OTHER, description = "To the UI, with the cookie set.")),
)]
pub async fn arrive(
    app: App,
    source: Option<Extension<Source>>,
    headers: HeaderMap,
    InQuery(arrival): InQuery<Arrival>,
) -> Result<Response> {
    let (team, Extension(source)) = (app.team()?, source.expect("the gate adds it"));
    let (home, used) = (team.site.url(), (SET_COOKIE, team.logins.cookies.clear(ATTEMPT)));
    match complete(team, provider(team)?.clone(), source, &headers, arrival).await {
        Ok((cookie, then)) => {
            let cookies = AppendHeaders([used, (SET_COOKIE, cookie)]);
            Ok((cookies, Redirect::to(&(home + &then))).into_response())
        }
        // A person reads this, in place of the UI.
        Err(error) => {
            let reason = error.message();
            log("warning", "a login failed", json!({"reason": reason}));
            audit(team, source, Way::Oidc, "denied", json!({}))?;
            let text = format!("The login failed: {reason}.\n\nOpen {home} to try again.\n");
            Ok((StatusCode::UNAUTHORIZED, text).into_response())
        }
    }
}

/// The session's cookie, and the query to go back to.
async fn complete(
    team: &Team,
    provider: Arc<Provider>,
    source: Source,
    headers: &HeaderMap,
    Arrival { code, state, error }: Arrival,
) -> Result<(HeaderValue, String)> {
    let failure = |reason: &str| ApiError::new(Code::Unauthorized, reason);
    let attempt = team.logins.cookies.open::<Attempt>(ATTEMPT, headers);
    let (attempt, _) = (attempt.filter(|(attempt, _)| Some(&attempt.state) == state.as_ref()))
        .ok_or_else(|| failure("it was not begun in this browser, or it took too long"))?;
    let said = clipped(error.as_deref().unwrap_or("nothing"));
    let code = code.ok_or_else(|| failure(&format!("the provider answered {said}")))?;
    let then = attempt.then.clone();
    let finish = move || provider.finish(&attempt, &code).map_err(|reason| failure(&reason));
    let Identity { name, subject, mut roles } = blocking(finish).await?;
    // A user may be in hundreds of groups, which no cookie would hold.
    roles.retain(|role| team.rbac.names(role));
    let fields = json!({"user": name, "subject": subject, "roles": roles});
    let cookie = team.logins.log_in(name, Proof::Oidc(roles))?;
    audit(team, source, Way::Oidc, "done", fields)?;
    Ok((cookie, then))
}

fn provider(team: &Team) -> Result<&Arc<Provider>> {
    team.logins.provider.as_ref().ok_or_else(|| not_offered("OpenID Connect"))
}

fn not_offered(way: &str) -> ApiError {
    ApiError::new(Code::NotFound, format!("this server has no login with {way}"))
}

fn audit(team: &Team, source: Source, way: Way, outcome: &str, mut event: Value) -> Result<()> {
    event["action"] = json!("login");
    event["login"] = json!(way);
    event["outcome"] = json!(outcome);
    team.counters.add(format!(r#"ksift_logins_total{{outcome="{outcome}"}}"#), 1);
    team.audit.write(None, source.address, event)
}

impl super::Logins {
    /// Whether users can log in with a password, and through OpenID Connect.
    pub fn offered(&self) -> (bool, bool) {
        (self.accounts.as_ref().is_some_and(|it| !it.users.is_empty()), self.provider.is_some())
    }
}
