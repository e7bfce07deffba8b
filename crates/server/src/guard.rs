//! Keeps other sites and other local users out.
//!
//! The token stops both. It travels in a header and never in a cookie, since a browser sends a
//! host's cookies to every port, and so to any local user who listens on one. The checks of `Host`
//! and `Origin` stop a foreign page even earlier, also one whose name was pointed at 127.0.0.1.

use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, SEC_WEBSOCKET_PROTOCOL, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use crate::error::{ApiError, Code, Result};

const MIN_TOKEN_LENGTH: usize = 32;
const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Each is added to every response that has none of its own.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; \
         img-src 'self' data:; connect-src 'self'; worker-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// The secret that a request must show.
#[derive(Clone)]
pub struct Token(Arc<str>);

#[derive(Debug, thiserror::Error)]
#[error("a token is at least {MIN_TOKEN_LENGTH} letters, digits, `-` and `_`")]
pub struct WeakToken;

impl Token {
    pub fn random() -> Self {
        let random = ring::rand::generate::<[u8; 16]>(&ring::rand::SystemRandom::new());
        let bytes = random.expect("the system gives random numbers").expose();
        Self(format!("{:032x}", u128::from_le_bytes(bytes)).into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Token {
    type Err = WeakToken;

    fn from_str(text: &str) -> Result<Self, WeakToken> {
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        (is_plain && text.len() >= MIN_TOKEN_LENGTH).then(|| Self(text.into())).ok_or(WeakToken)
    }
}

pub async fn require_token(State(token): State<Token>, request: Request, next: Next) -> Response {
    let shown = shown_token(request.headers()).unwrap_or_default();
    if shown.as_bytes().ct_eq(token.0.as_bytes()).into() {
        return next.run(request).await;
    }
    let reason = "the token is missing or out of date: open the address that ksift printed";
    ([(WWW_AUTHENTICATE, "Bearer")], ApiError::new(Code::Unauthorized, reason)).into_response()
}

/// A page cannot add a header to a WebSocket's handshake, but it can offer a subprotocol.
pub fn shown_token(headers: &HeaderMap) -> Option<&str> {
    let text = |name| headers.get(name)?.to_str().ok();
    let Some(authorization) = text(AUTHORIZATION) else {
        let mut offered = text(SEC_WEBSOCKET_PROTOCOL)?.split(',');
        return offered.find_map(|protocol| protocol.trim().strip_prefix("token."));
    };
    let (scheme, token) = authorization.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

pub async fn same_origin_only(request: Request, next: Next) -> Response {
    match check_origin(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    }
}

pub async fn add_headers(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Any port will do, so that a tunnel or a development proxy may stand in front.
fn check_origin(headers: &HeaderMap) -> Result<()> {
    let refusal = |reason| ApiError::new(Code::Forbidden, reason);
    let host = (headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok()))
        .filter(|host| LOOPBACK_NAMES.iter().any(|name| name.eq_ignore_ascii_case(host.host())))
        .ok_or_else(|| refusal("this server answers only as 127.0.0.1 or localhost"))?;
    match headers.get(ORIGIN) {
        Some(origin) if *origin != format!("http://{host}") => {
            Err(refusal("this server answers only its own pages"))
        }
        _ => Ok(()),
    }
}
