//! Cookies that their holder can read but not change. Each is a JSON Web Token.

use std::time::Duration;

use axum::http::header::COOKIE;
use axum::http::{HeaderMap, HeaderValue};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use ring::hmac;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{ApiError, Code, Result};
use crate::team::gate::Site;

/// A browser drops a larger one without a word.
const MAX_BYTES: usize = 4000;

pub struct Cookies {
    signing: EncodingKey,
    checking: DecodingKey,
    /// Tells a browser to take the cookie only from this host, and only over TLS.
    name_prefix: &'static str,
    attributes: String,
}

#[derive(Serialize, Deserialize)]
struct Claims<T> {
    /// The cookie's name, so that one kind cannot pass for another.
    aud: String,
    exp: i64,
    content: T,
}

impl Cookies {
    pub fn new(secret: &str, site: &Site) -> Self {
        // The secret also keys the hashes that users see, so each use derives a key of its own.
        let key = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"cookies"), secret.as_bytes());
        let (name_prefix, secure) = match (site.is_https, site.prefix.is_empty()) {
            (true, true) => ("__Host-", "; Secure"),
            (true, false) => ("__Secure-", "; Secure"),
            (false, _) => ("", ""),
        };
        Self {
            signing: EncodingKey::from_secret(key.as_ref()),
            checking: DecodingKey::from_secret(key.as_ref()),
            name_prefix,
            attributes: format!("Path={}/; HttpOnly; SameSite=Lax{secure}", site.prefix),
        }
    }

    pub fn set(&self, name: &str, content: impl Serialize, life: Duration) -> Result<HeaderValue> {
        let claims =
            Claims { aud: name.to_owned(), exp: (Timestamp::now() + life).as_second(), content };
        let signed = jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing);
        let signed = signed.expect("the claims are plain data");
        if signed.len() > MAX_BYTES {
            return Err(ApiError::new(Code::TooLarge, "your name and roles do not fit a cookie"));
        }
        Ok(self.header(name, &signed, life))
    }

    pub fn clear(&self, name: &str) -> HeaderValue {
        self.header(name, "", Duration::ZERO)
    }

    /// With when it expires. `None` if it is missing, forged or has expired.
    pub fn open<T: DeserializeOwned>(
        &self,
        name: &str,
        headers: &HeaderMap,
    ) -> Option<(T, Timestamp)> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_audience(&[name]);
        let lines = headers.get_all(COOKIE).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        let start = format!("{}{name}=", self.name_prefix);
        let open = |cookie: &str| {
            let signed = cookie.trim().strip_prefix(&start)?;
            let read =
                jsonwebtoken::decode::<Claims<T>>(signed, &self.checking, &validation).ok()?;
            let expires = Timestamp::from_second(read.claims.exp).ok()?;
            (Timestamp::now() < expires).then_some((read.claims.content, expires))
        };
        lines.into_iter().find_map(|line| line.split(';').find_map(open))
    }

    fn header(&self, name: &str, value: &str, life: Duration) -> HeaderValue {
        let Self { name_prefix, attributes, .. } = self;
        let text = format!("{name_prefix}{name}={value}; Max-Age={}; {attributes}", life.as_secs());
        text.try_into().expect("the path is that of a parsed address")
    }
}
