//! Who a request is from.
//!
//! The server keeps no sessions: a login is a signed [`cookie`], which any replica with the same
//! secret accepts. It keeps only those that have logged out, until they would have expired.

mod cookie;
mod openid;
pub mod routes;
mod throttle;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use ksift_config::serve::{Accounts, Login, ProxyHeaders, TOKEN_PREFIX};
use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, watch};
use utoipa::ToSchema;

use super::gate::{Site, Source};
use crate::error::{ApiError, Code, Result};
use crate::{Token, guard};
use cookie::Cookies;
use openid::Provider;
use throttle::Throttle;

const SESSION: &str = "ksift-session";
/// Each check of a password takes a core and about 20 MB.
const CHECKS_AT_ONCE: usize = 2;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = LoginWay)]
pub enum Way {
    /// The server asks for no login.
    None,
    Password,
    Oidc,
    Proxy,
    Token,
}

impl Way {
    pub fn uses_cookie(self) -> bool {
        matches!(self, Self::Password | Self::Oidc)
    }
}

pub struct User {
    pub name: String,
    pub roles: Vec<String>,
    pub way: Way,
    pub address: IpAddr,
    expires: Option<Timestamp>,
    session: Option<String>,
}

impl User {
    /// Whose share of a queue their work counts towards.
    pub fn key(&self) -> Arc<str> {
        match self.way {
            Way::None => self.address.to_string().into(),
            _ => self.name.as_str().into(),
        }
    }
}

/// What the cookie holds.
#[derive(Serialize, Deserialize)]
struct Session {
    id: String,
    name: String,
    proof: Proof,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Proof {
    /// The hash's fingerprint. The roles are those in the users file now.
    Password(String),
    /// The roles that the provider gave.
    Oidc(Vec<String>),
}

pub struct Logins {
    is_required: bool,
    lifetime: Duration,
    accounts: Option<Arc<Accounts>>,
    provider: Option<Arc<Provider>>,
    proxy: Option<ProxyHeaders>,
    cookies: Cookies,
    throttle: Throttle,
    checks: Arc<Semaphore>,
    /// Sessions, with when each expires.
    logged_out: watch::Sender<HashMap<String, Timestamp>>,
}

pub fn required() -> ApiError {
    ApiError::new(
        Code::Unauthorized,
        "you are not logged in, or your login has ended: log in again",
    )
}

impl Logins {
    /// It asks the OpenID provider for its addresses, so it may block.
    pub(super) fn new(login: Login, secret: &str, site: &Site) -> Result<Self, String> {
        let callback = format!("{}api/login/callback", site.url());
        Ok(Self {
            is_required: login.is_required(),
            lifetime: login.lifetime,
            accounts: login.accounts.map(Arc::new),
            provider: login
                .openid
                .map(|it| Provider::discover(it, callback).map(Arc::new))
                .transpose()?,
            proxy: login.proxy,
            cookies: Cookies::new(secret, site),
            throttle: Throttle::default(),
            checks: Arc::new(Semaphore::new(CHECKS_AT_ONCE)),
            logged_out: Default::default(),
        })
    }

    pub(super) fn identify(&self, headers: &HeaderMap, source: Source) -> Option<User> {
        let Source { address, is_proxied } = source;
        let user = |way, name: &str, roles, expires| User {
            name: name.to_owned(),
            roles,
            way,
            address,
            expires,
            session: None,
        };
        if !self.is_required {
            return Some(user(Way::None, "anonymous", Vec::new(), None));
        }
        if let Some(shown) = guard::shown_token(headers).filter(|it| it.starts_with(TOKEN_PREFIX)) {
            let (name, token) = self.accounts.as_ref()?.token(shown)?;
            let is_current = token.expires.is_none_or(|end| Timestamp::now() < end);
            return is_current.then(|| user(Way::Token, name, token.roles.clone(), token.expires));
        }
        if let Some(proxy) = self.proxy.as_ref().filter(|_| is_proxied)
            && let Some(name) = only(headers, &proxy.user).filter(|name| !name.is_empty())
        {
            let roles = proxy.roles.as_ref().and_then(|name| only(headers, name)).unwrap_or("");
            let roles = roles.split(',').map(str::trim).filter(|role| !role.is_empty());
            // The proxy is not asked again while a stream runs.
            let expires = Some(Timestamp::now() + self.lifetime);
            return Some(user(Way::Proxy, name, roles.map(str::to_owned).collect(), expires));
        }
        let (Session { id, name, proof }, expires) = self.cookies.open(SESSION, headers)?;
        let (way, roles) = match proof {
            Proof::Password(fingerprint) => {
                let account = self.accounts.as_ref()?.users.get(&name)?;
                (account.fingerprint() == fingerprint)
                    .then(|| (Way::Password, account.roles.clone()))?
            }
            Proof::Oidc(roles) => self.provider.as_ref().map(|_| (Way::Oidc, roles))?,
        };
        let is_current = !self.logged_out.borrow().contains_key(&id);
        is_current.then(|| User { session: Some(id), ..user(way, &name, roles, Some(expires)) })
    }

    /// Resolves when the login expires, or its user logs out.
    pub async fn ended(&self, user: &User) {
        let left = user.expires.map(|end| Timestamp::now().duration_until(end));
        let left = left.map(|left| Duration::try_from(left).unwrap_or_default());
        let mut logged_out = self.logged_out.subscribe();
        let has_left =
            |all: &HashMap<_, _>| user.session.as_ref().is_some_and(|id| all.contains_key(id));
        tokio::select! {
            () = tokio::time::sleep(left.unwrap_or_default()), if left.is_some() => {}
            _ = logged_out.wait_for(has_left) => {}
        }
    }

    /// The value of a `Set-Cookie`.
    fn log_in(&self, name: String, proof: Proof) -> Result<HeaderValue> {
        let session = Session { id: Token::random().as_str().to_owned(), name, proof };
        self.cookies.set(SESSION, &session, self.lifetime)
    }

    fn log_out(&self, user: &User) {
        let Some((id, expires)) = user.session.clone().zip(user.expires) else { return };
        self.logged_out.send_modify(|all| {
            all.retain(|_, expires| *expires > Timestamp::now());
            all.insert(id, expires);
        });
    }
}

/// A proxy that adds its header to the client's, in place of replacing that, is not believed.
fn only<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    let first = values.next().filter(|_| values.next().is_none())?;
    str::from_utf8(first.as_bytes()).ok()
}
