//! Requests to a registry: retries, failover, and noticing that it is down.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::Agent;

use super::saved::{self, Saved};
use super::settings::{Address, HeaderSource, RegistrySettings};
use super::tls::http_agent;
use crate::outage::Outage;
use crate::{RegistryError, SetupError};

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const MAX_RESPONSE_BYTES: u64 = 64 << 20;

pub(super) struct Http {
    servers: Vec<(Address, Agent)>,
    headers: Option<HeaderSource>,
    /// The server that answered last.
    preferred: AtomicUsize,
    pub outage: Outage<RegistryError>,
    /// Set in place of servers.
    pub saved: Option<Saved>,
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

#[derive(Deserialize)]
struct Refusal {
    error_code: u32,
    #[serde(default)]
    message: String,
}

impl Http {
    pub fn new(settings: RegistrySettings) -> Result<Self, SetupError> {
        let servers = settings.addresses()?.into_iter().map(|address| {
            let agent = http_agent(&address.url, settings.tls.clone());
            (address, agent)
        });
        Ok(Self {
            servers: servers.collect(),
            headers: settings.headers,
            preferred: AtomicUsize::new(0),
            outage: Outage::new(),
            saved: None,
        })
    }

    pub fn offline(saved: Saved) -> Self {
        let (servers, headers, preferred) = Default::default();
        Self { servers, headers, preferred, outage: Outage::new(), saved: Some(saved) }
    }

    pub fn url(&self) -> &str {
        let server = self.servers.get(self.preferred.load(Ordering::Relaxed));
        server.map_or(saved::PLACE, |(address, _)| &address.url)
    }

    /// Asks for `path`, which messages call `what`, unless the registry is known to be down.
    pub fn get<T: DeserializeOwned>(&self, path: &str, what: &str) -> Result<T, RegistryError> {
        self.outage.check()?;
        let started = Instant::now();
        self.get_now(path, what).inspect_err(|error| {
            if matches!(error, RegistryError::Unreachable { .. } | RegistryError::Login { .. }) {
                self.outage.begin(error.clone(), started.elapsed());
            }
        })
    }

    pub fn get_now<T: DeserializeOwned>(&self, path: &str, what: &str) -> Result<T, RegistryError> {
        let first = self.preferred.load(Ordering::Relaxed);
        let mut answer = self.ask(first, path, what);
        for other in (first + 1..self.servers.len()).chain(0..first) {
            if let Err(RegistryError::Unreachable { .. }) = answer {
                answer = self.ask(other, path, what);
                self.preferred.store(other, Ordering::Relaxed);
            }
        }
        answer
    }

    fn ask<T: DeserializeOwned>(
        &self,
        server: usize,
        path: &str,
        what: &str,
    ) -> Result<T, RegistryError> {
        let (address, agent) = self.servers.get(server).ok_or_else(|| saved::lacks(what))?;
        let (url, what) = (address.url.clone(), what.to_owned());
        let mut headers = match self.headers.as_ref().map_or(Ok(Vec::new()), |source| source()) {
            Ok(headers) => headers,
            Err(reason) => return Err(RegistryError::Login { url, reason }),
        };
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Authorization")) {
            headers
                .extend(address.authorization.clone().map(|value| ("Authorization".into(), value)));
        }
        let Response { status, body, .. } = match persist(agent, &format!("{url}{path}"), &headers)
        {
            Ok(response) => response,
            Err(ureq::Error::Io(error)) => {
                return Err(RegistryError::Unreachable { url, reason: error.to_string() });
            }
            Err(error) => {
                return Err(RegistryError::Unreachable { url, reason: error.to_string() });
            }
        };
        let refusal = serde_json::from_slice::<Refusal>(&body).ok();
        let reason = match (status, refusal) {
            (200, _) => match serde_json::from_slice(&body) {
                Ok(answer) => return Ok(answer),
                Err(_) => "its answer is not that of a Schema Registry".to_owned(),
            },
            (401, _) => {
                let reason = match headers.is_empty() {
                    true => "it wants credentials (HTTP 401), as in https://USER:PASSWORD@host",
                    false => "it refused the credentials (HTTP 401)",
                };
                return Err(RegistryError::Login { url, reason: reason.to_owned() });
            }
            (403, _) => return Err(RegistryError::Forbidden { url, what }),
            (404, Some(Refusal { error_code: 40400.., .. })) => {
                return Err(RegistryError::NotFound { url, what });
            }
            // Older registries have no GUIDs, which says nothing of their other schemas.
            (404, _) if path.starts_with("/schemas/guids/") => {
                return Err(RegistryError::NotFound { url, what });
            }
            (404, _) => {
                "HTTP 404, which is not the answer of a Schema Registry; check the URL's path"
                    .into()
            }
            (400 | 422, Some(Refusal { message, .. })) => {
                return Err(RegistryError::Unusable { what, reason: message });
            }
            (_, Some(Refusal { message, .. })) => format!("HTTP {status}: {message}"),
            (_, None) => format!("HTTP {status}"),
        };
        Err(RegistryError::Unreachable { url, reason })
    }
}

/// Retries what may pass in a moment. A refused connection or a time-out will not.
fn persist(
    agent: &Agent,
    url: &str,
    headers: &[(String, String)],
) -> Result<Response, ureq::Error> {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    for attempt in 0..RETRIES {
        let asked_for = match send(agent, url, headers) {
            Ok(Response { status: 408 | 429 | 500 | 502 | 503 | 504, retry_after, .. }) => {
                retry_after
            }
            Err(ureq::Error::Io(error))
                if matches!(
                    error.kind(),
                    BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
                ) =>
            {
                None
            }
            settled => return settled,
        };
        std::thread::sleep(
            asked_for.unwrap_or(FIRST_PAUSE * 3_u32.pow(attempt)).min(LONGEST_PAUSE),
        );
    }
    send(agent, url, headers)
}

fn send(agent: &Agent, url: &str, headers: &[(String, String)]) -> Result<Response, ureq::Error> {
    let request =
        agent.get(url).header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    let mut response =
        headers.iter().fold(request, |r, (name, value)| r.header(name, value)).call()?;
    let retry_after =
        response.headers().get("Retry-After").and_then(|v| v.to_str().ok()?.parse().ok());
    Ok(Response {
        status: response.status().as_u16(),
        retry_after: retry_after.map(Duration::from_secs),
        body: response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec()?,
    })
}
