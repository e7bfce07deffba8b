//! What every request passes: who is asking, from which site, and whether they may.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use ipnet::IpNet;
use ksift_config::serve::Config;
use ksift_policy::Action;
use serde_json::{Value, json};

use super::listen::Peer;
use super::login::Way;
use super::monitor::log;
use super::rules::{self, Rule};
use super::{Team, User};
use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::extract::{InPath, InQuery, MAX_BODY_BYTES, read_body};

/// Of a body from somebody who has not logged in.
const MAX_STRANGER_BYTES: usize = 8 << 10;
const BODY_PATIENCE: Duration = Duration::from_secs(60);

/// Where browsers find the server.
pub(super) struct Site {
    /// As a browser writes it: in lower case, and with no usual port.
    origin: String,
    is_configured: bool,
    /// Empty, or with a `/` at its start only.
    pub prefix: String,
    pub is_https: bool,
    proxies: Vec<IpNet>,
}

/// Where a request comes from.
#[derive(Clone, Copy)]
pub struct Source {
    /// The client's, also behind a trusted proxy.
    pub address: IpAddr,
    pub is_proxied: bool,
}

impl Site {
    pub fn new(config: &Config, bound: SocketAddr) -> Self {
        let (url, is_https) = (config.url.as_ref(), config.is_https());
        let (scheme, usual_port) = if is_https { ("https", ":443") } else { ("http", ":80") };
        let host = url.and_then(Uri::authority).map_or(bound.to_string(), Authority::to_string);
        let host = host.strip_suffix(usual_port).unwrap_or(&host).to_ascii_lowercase();
        Self {
            origin: format!("{scheme}://{host}"),
            is_configured: url.is_some(),
            prefix: url.map_or("", Uri::path).trim_end_matches('/').to_owned(),
            is_https,
            proxies: config.proxies.clone(),
        }
    }

    /// It ends with a `/`.
    pub fn url(&self) -> String {
        format!("{}{}/", self.origin, self.prefix)
    }

    /// Each proxy adds its own peer to the end, so the first stranger from there is the client.
    fn source(&self, Peer(peer): Peer, headers: &HeaderMap) -> Source {
        let is_proxy = |address: &IpAddr| self.proxies.iter().any(|net| net.contains(address));
        if !is_proxy(&peer) {
            return Source { address: peer, is_proxied: false };
        }
        let lists = headers.get_all("x-forwarded-for").iter().map(|it| it.to_str().unwrap_or(""));
        let hops = lists.flat_map(|list| list.split(',')).rev();
        let client = hops.map_while(|hop| hop.trim().parse().ok()).find(|hop| !is_proxy(hop));
        Source { address: client.unwrap_or(peer), is_proxied: true }
    }

    /// Stops a foreign page from acting with the login that its visitor's browser has here.
    fn check_origin(&self, parts: &Parts, way: Option<Way>) -> Result<()> {
        let host = parts.headers.get(HOST).and_then(|it| Authority::try_from(it.as_bytes()).ok());
        let is_own = |origin: &str| {
            let named = origin.split_once("://").map(|(_, host)| host);
            origin == self.origin
                || (!self.is_configured
                    && host.as_ref().is_some_and(|it| named == Some(it.as_str())))
        };
        let is_from_here = match parts.headers.get(ORIGIN) {
            Some(origin) => origin.to_str().is_ok_and(is_own),
            // A browser names it with every request that may change something.
            None => parts.method.is_safe() || !way.is_some_and(Way::uses_cookie),
        };
        // A foreign name can be pointed at this server. It gets no cookie or token, but the other
        // ways need none.
        let is_own_name = host.as_ref().is_some_and(|host| {
            let name = host.host().trim_matches(['[', ']']);
            let own = self.origin.parse::<Uri>().is_ok_and(|it| it.host() == Some(host.host()));
            own || name == "localhost" || name.parse::<IpAddr>().is_ok()
        });
        if is_from_here && (is_own_name || !matches!(way, Some(Way::None | Way::Proxy))) {
            return Ok(());
        }
        let reason = "this server answers only its own pages: if this is one, the server's `url` \
                      must be the address that you opened";
        Err(ApiError::new(Code::Forbidden, reason))
    }
}

/// A proxy may pass the prefix on or take it off.
pub(super) async fn strip_prefix(
    State(team): State<Arc<Team>>,
    mut request: Request,
    next: Next,
) -> Response {
    let prefix = &team.site.prefix;
    let whole = request.uri().path_and_query().map_or("", |it| it.as_str());
    match whole.strip_prefix(prefix).filter(|_| !prefix.is_empty()) {
        // The page finds its files relative to its own address.
        Some(rest) if rest.is_empty() || rest.starts_with('?') => {
            return Redirect::temporary(&format!("{prefix}/{rest}")).into_response();
        }
        Some(rest) if rest.starts_with('/') => {
            *request.uri_mut() = rest.parse().unwrap_or_default()
        }
        _ => {}
    }
    next.run(request).await
}

pub(super) async fn pass(
    State((app, team)): State<(App, Arc<Team>)>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let (started, (mut parts, body)) = (Instant::now(), request.into_parts());
    let peer = *parts.extensions.get().expect("each connection adds it");
    let source = team.site.source(peer, &parts.headers);
    parts.extensions.insert(source);
    let user = team.logins.identify(&parts.headers, source).map(Arc::new);
    let (method, route) = (parts.method.clone(), route.as_str());
    let mut asked = json!({"method": method.as_str(), "route": route});

    let passage = Passage {
        app: app.with_user(team.clone(), user.clone()),
        team: &team,
        user: user.as_ref(),
    };
    let answer = passage.run(rules::of(&method, route), parts, body, next, &mut asked).await;
    let response = answer.unwrap_or_else(|error| {
        if error.code() == Code::Forbidden {
            team.audit.denial(user.as_deref(), source.address, asked, &error);
        }
        error.into_response()
    });
    if route.starts_with("/api/") {
        let status = response.status().as_u16();
        team.counters.add(format!(r#"ksift_requests_total{{status="{status}"}}"#), 1);
        let (user, ms) = (user.as_ref().map(|user| &user.name), started.elapsed().as_millis());
        let method = method.as_str();
        let fields =
            json!({"method": method, "route": route, "status": status, "ms": ms, "user": user});
        log(if status == 500 { "error" } else { "info" }, "request", fields);
    }
    response
}

struct Passage<'a> {
    app: App,
    team: &'a Arc<Team>,
    user: Option<&'a Arc<User>>,
}

impl Passage<'_> {
    /// `asked` gains what a refusal's audit line should say. Work is audited by itself.
    async fn run(
        self,
        rule: Rule,
        mut parts: Parts,
        body: Body,
        next: Next,
        asked: &mut Value,
    ) -> Result<Response> {
        let Self { app, team, user } = self;
        team.site.check_origin(&parts, user.map(|user| user.way))?;
        parts.extensions.insert(app.clone());
        if matches!(rule, Rule::Anyone) {
            let body = buffer(body, MAX_STRANGER_BYTES).await?;
            return Ok(next.run(Request::from_parts(parts, body.into())).await);
        }
        let user = user.ok_or_else(super::login::required)?;
        let refusal = |reason| Err(ApiError::new(Code::Forbidden, reason));
        if !team.rbac.admits(&user.roles) {
            return refusal("none of your roles may use this server");
        }
        let body = match rule {
            Rule::Nobody => return Err(super::not_offered()),
            Rule::Admin if !team.rbac.is_admin(&user.roles) => {
                return refusal("this needs one of the server's admin roles");
            }
            Rule::Uploader => {
                if !team.may_produce(user) {
                    return refusal("importing needs the right TOPIC_PRODUCE");
                }
                body
            }
            Rule::Anyone | Rule::Member | Rule::Admin => buffer(body, MAX_BODY_BYTES).await?.into(),
            Rule::Reader | Rule::Holder(_) | Rule::Work(_) => {
                let bytes = buffer(body, MAX_BODY_BYTES).await?;
                let (cluster, request) = arguments(&app, &mut parts, &bytes).await?;
                if let Rule::Work(deed) = rule {
                    let request_again = Request::from_parts(parts, bytes.into());
                    return Ok(match team.begin(user, deed, &cluster, &request) {
                        Ok(work) => work.answer(app.stop.clone(), next.run(request_again)).await,
                        Err(error) => error.into_response(),
                    });
                }
                asked["cluster"] = super::subject::clipped(&cluster).into();
                let action = if let Rule::Holder(action) = rule { Some(action) } else { None };
                team.check(user, &cluster, action, &request)?;
                bytes.into()
            }
        };
        Ok(next.run(Request::from_parts(parts, body)).await)
    }
}

impl Team {
    /// The first check, which needs no broker. With no `action`, any right will do.
    pub(super) fn check(
        &self,
        user: &User,
        cluster: &str,
        action: Option<Action>,
        request: &Value,
    ) -> Result<()> {
        let (_, rights) = self.find(user, cluster)?;
        let refusal = |reason: String| Err(ApiError::new(Code::Forbidden, reason));
        match (action, request["topic"].as_str().map(super::subject::clipped)) {
            (Some(action), Some(topic)) if !rights.allows(action, topic) => {
                Err(ksift_engine::Error::Forbidden { action, topic: topic.into() }.into())
            }
            (Some(action), _) if !rights.may_ever(action) => {
                refusal(format!("your roles have the right {action} on no topic of this cluster"))
            }
            (None, Some(topic)) if !rights.shows(topic) => {
                refusal(format!("your roles have no right on topic `{topic}`"))
            }
            _ => Ok(()),
        }
    }
}

async fn buffer(body: Body, limit: usize) -> Result<Bytes> {
    let read = tokio::time::timeout(BODY_PATIENCE, read_body(body, limit)).await;
    read.map_err(|_| ApiError::new(Code::BadRequest, "the body took over a minute to arrive"))?
}

/// The cluster's name, and what the route will read: a POST's body, or a GET's parameters.
async fn arguments(app: &App, parts: &mut Parts, body: &[u8]) -> Result<(String, Value)> {
    type Named = BTreeMap<String, String>;
    let InPath::<Named>(mut path) = InPath::from_request_parts(parts, app).await?;
    let cluster = path.remove("cluster").unwrap_or_default();
    if !parts.method.is_safe() {
        // The route says what is wrong with a body that is not JSON.
        let request = serde_json::from_slice(body).unwrap_or_default();
        return Ok((cluster, request));
    }
    let InQuery::<Named>(mut named) = InQuery::from_request_parts(parts, app).await?;
    named.extend(path);
    Ok((cluster, json!(named)))
}
