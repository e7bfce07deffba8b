//! Where a registry is, and how to log in to it.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use ureq::http::Uri;

use crate::SetupError;

/// Gives the headers for one request, such as a bearer token that is refreshed as it expires.
pub type HeaderSource = Arc<dyn Fn() -> Result<Vec<(String, String)>, String> + Send + Sync>;

/// How to reach a Schema Registry. Its `Debug` form shows nothing, as any part may be secret.
#[derive(Clone, Default)]
pub struct RegistrySettings {
    /// One URL, or several separated by commas to try in turn. `user:password@` may precede a host.
    pub url: String,
    /// The user and password, where the URL has none.
    pub basic: Option<(String, String)>,
    pub headers: Option<HeaderSource>,
    /// For a private authority or mutual TLS. The default trusts the system's roots.
    pub tls: Option<Arc<ClientConfig>>,
}

impl fmt::Debug for RegistrySettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RegistrySettings").finish_non_exhaustive()
    }
}

pub(super) struct Address {
    /// Free of credentials, so it may be shown.
    pub url: String,
    pub authorization: Option<String>,
}

impl RegistrySettings {
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// Adds a token that does not change.
    pub fn with_bearer_token(self, token: &str) -> Self {
        let header = ("Authorization".to_owned(), format!("Bearer {token}"));
        Self { headers: Some(Arc::new(move || Ok(vec![header.clone()]))), ..self }
    }

    pub(super) fn addresses(&self) -> Result<Vec<Address>, SetupError> {
        // A password may hold commas, so one that comes before an @ parts URLs only if a scheme
        // follows it.
        let mut urls: Vec<String> = Vec::new();
        for piece in self.url.split(',') {
            match urls.last_mut() {
                Some(last) if self.url.contains('@') && !piece.contains("://") => {
                    last.extend([",", piece])
                }
                _ => urls.push(piece.to_owned()),
            }
        }
        urls.iter().map(|url| self.address(url.trim())).collect()
    }

    fn address(&self, url: &str) -> Result<Address, SetupError> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        // Generated secrets often hold a slash, which a URL parser would take for the path.
        let (login, place) = rest.rsplit_once('@').map_or((None, rest), |(l, p)| (Some(l), p));
        let login = (login.map(|login| percent_decode_str(login).collect::<Vec<u8>>()))
            .or(self.basic.as_ref().map(|(user, password)| format!("{user}:{password}").into()));
        let scheme = match scheme.to_ascii_lowercase().as_str() {
            "https" => "https",
            "http" => "http",
            // Credentials never travel in the clear on a guess.
            "" if login.is_none() && self.headers.is_none() && self.tls.is_none() => "http",
            _ => return Err(SetupError::RegistryUrl("it must begin with http:// or https://")),
        };
        let url = format!("{scheme}://{}", place.trim_end_matches('/'));
        let is_sound = url.parse::<Uri>().is_ok_and(|uri| {
            let authority = uri.authority().map_or("", |authority| authority.as_str());
            uri.query().is_none() && (uri.port_u16().is_some() || uri.host() == Some(authority))
        });
        if !is_sound {
            return Err(SetupError::RegistryUrl("it should look like https://host:8081"));
        }
        let authorization = login.map(|login| format!("Basic {}", BASE64_STANDARD.encode(login)));
        Ok(Address { url, authorization })
    }
}
