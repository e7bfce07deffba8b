//! Bearer tokens, from an OAuth token endpoint or from a setting, kept until they near their end.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use ksift_formats::http_agent;
use ksift_kafka::Secret;
use ksift_kafka::sasl::{Failure, Tokens};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value as Json;
use ureq::Agent;
use ureq::http::Uri;

use crate::properties::names::TOKEN_TLS;
use crate::properties::{Reader, Value, without_user_info};
use crate::{Error, files, tls};

/// For a token that does not say when it ends.
const ASSUMED_LIFETIME: Duration = Duration::from_secs(30);
const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const FORM_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'*');

/// The names of the settings of a client-credentials grant.
pub(crate) struct Grant {
    pub url: &'static str,
    pub id: &'static str,
    pub secret: &'static str,
    pub scope: &'static str,
}

const FOR_BROKERS: Grant = Grant {
    url: "sasl.oauthbearer.token.endpoint.url",
    id: "sasl.oauthbearer.client.id",
    secret: "sasl.oauthbearer.client.secret",
    scope: "sasl.oauthbearer.scope",
};

pub(crate) fn for_brokers(
    reader: &Reader,
    warnings: &mut Vec<String>,
) -> Result<Arc<dyn Tokens>, Error> {
    if let Some(token) = reader.value("sasl.oauthbearer.token") {
        return Ok(given(token));
    }
    reader.choice("sasl.oauthbearer.grant.type", &[("client_credentials", ())])?;
    let mut endpoint = Endpoint::new(reader, &FOR_BROKERS, TOKEN_TLS, warnings)?;
    endpoint
        .form
        .extend(reader.text("sasl.oauthbearer.audience")?.map(|audience| ("audience", audience)));
    endpoint.escape = reader.flag("sasl.oauthbearer.header.urlencode")?.unwrap_or(false);
    Ok(endpoint.tokens())
}

/// A token that is the setting's text, or that its variable or command gives when asked again.
pub(crate) fn given(value: &Value) -> Arc<dyn Tokens> {
    let value = value.clone();
    Cache::of(move || Token::read(&value.get().map_err(Failure::Final)?))
}

/// An OAuth 2 token endpoint, asked with client credentials (RFC 6749, section 4.4).
pub(crate) struct Endpoint {
    agent: Agent,
    url: Uri,
    tls_prefix: &'static str,
    id: String,
    secret: Secret,
    form: Vec<(&'static str, String)>,
    /// The RFC says to escape the credentials. Kafka's clients do so only on request.
    escape: bool,
}

impl Endpoint {
    pub fn new(
        reader: &Reader,
        grant: &Grant,
        tls_prefix: &'static str,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let url = reader.required(grant.url, "OAuth without a given token")?;
        let is_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https"));
        let agent = http_agent(&url, Some(tls::config(reader, tls_prefix, warnings)?));
        let url = url
            .parse()
            .ok()
            .filter(is_web)
            .ok_or_else(|| reader.unexpected(grant.url, "an http or https URL"))?;
        let mut form = vec![("grant_type", "client_credentials".to_owned())];
        form.extend(reader.text(grant.scope)?.map(|scope| ("scope", scope)));
        Ok(Self {
            agent,
            url,
            tls_prefix,
            id: reader.required(grant.id, "the token endpoint")?,
            secret: reader.required(grant.secret, "the token endpoint")?.into(),
            form,
            escape: false,
        })
    }

    pub fn tokens(self) -> Arc<dyn Tokens> {
        Cache::of(move || self.ask())
    }

    fn ask(&self) -> Result<Token, Failure> {
        let endpoint = format!("the token endpoint {}", without_user_info(&self.url.to_string()));
        let [id, secret] = [&self.id, self.secret.expose()].map(|text| match self.escape {
            true => utf8_percent_encode(text, FORM_ESCAPED).to_string(),
            false => text.to_owned(),
        });
        let basic = BASE64_STANDARD.encode(format!("{id}:{secret}"));
        let request = self.agent.post(&self.url).header("authorization", format!("Basic {basic}"));
        let response = request.header("accept", "application/json").send_form(self.form.clone());
        let response = response.map_err(|error| match tls_reason(&error) {
            Some(reason) => Failure::Final(format!("TLS with {endpoint} failed: {reason}. A private CA for it goes in {}ssl.ca.location", self.tls_prefix)),
            None => Failure::Passing(format!("cannot reach {endpoint}: {error}")),
        })?;
        let status = response.status();
        let body = files::read_all(response.into_body().into_reader()).map_err(|error| {
            Failure::Passing(format!("cannot read the answer of {endpoint}: {error}"))
        })?;
        let answer: Json = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return Token::of_answer(&answer);
        }
        let said =
            ["error", "error_description"].into_iter().filter_map(|field| answer[field].as_str());
        let said: String = said.map(|text| format!(": {text}")).collect();
        let said = [&basic, &secret, self.secret.expose()]
            .iter()
            .fold(said, |said, secret| said.replace(secret, Secret::MASK));
        let reason = format!("{endpoint} answered {status}{said}");
        let may_pass = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
        Err(if may_pass { Failure::Passing(reason) } else { Failure::Final(reason) })
    }
}

fn tls_reason(error: &ureq::Error) -> Option<String> {
    let ureq::Error::Io(error) = error else { return None };
    ksift_kafka::tls::cause(error).map(ToString::to_string)
}

/// Times are by the wall clock, which goes on while a laptop sleeps.
#[derive(Clone)]
struct Token {
    text: Secret,
    renew: SystemTime,
    ends: SystemTime,
}

impl Token {
    /// A bare token, or JSON such as a token endpoint or `az account get-access-token` gives.
    fn read(text: &str) -> Result<Self, Failure> {
        match serde_json::from_str(text) {
            Ok(answer @ Json::Object(_)) => Self::of_answer(&answer),
            _ => Self::new(text.trim(), None),
        }
    }

    fn of_answer(answer: &Json) -> Result<Self, Failure> {
        let text = answer["access_token"].as_str().or(answer["accessToken"].as_str());
        let text = text
            .ok_or_else(|| Failure::Final("the token's issuer gave no access_token".to_owned()))?;
        let seconds = &answer["expires_in"];
        let seconds = seconds.as_u64().or_else(|| seconds.as_str()?.parse().ok());
        Self::new(text, seconds.map(Duration::from_secs))
    }

    fn new(text: &str, stated: Option<Duration>) -> Result<Self, Failure> {
        if text.is_empty() || !text.bytes().all(|c| c.is_ascii_graphic()) {
            return Err(Failure::Final(
                "expected a token alone, with no spaces or other lines".to_owned(),
            ));
        }
        let now = SystemTime::now();
        let signed = jwt_end(text).map(|end| end.duration_since(now).unwrap_or_default());
        let lifetime = stated
            .into_iter()
            .chain(signed)
            .min()
            .unwrap_or(ASSUMED_LIFETIME)
            .min(LONGEST_LIFETIME);
        Ok(Self { text: text.into(), renew: now + lifetime / 4 * 3, ends: now + lifetime })
    }
}

fn jwt_end(token: &str) -> Option<SystemTime> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let seconds = serde_json::from_slice::<Json>(&claims).ok()?["exp"].as_f64()?;
    UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

struct Cache<F> {
    issue: F,
    /// Held while a token is issued, so that connections opening side by side share one.
    token: Mutex<Option<Token>>,
}

impl<F: Fn() -> Result<Token, Failure> + Send + Sync + 'static> Cache<F> {
    fn of(issue: F) -> Arc<dyn Tokens> {
        Arc::new(Self { issue, token: Mutex::default() })
    }
}

impl<F: Fn() -> Result<Token, Failure> + Send + Sync> Tokens for Cache<F> {
    fn token(&self, _host: &str) -> Result<Secret, Failure> {
        let mut kept = self.token.lock().expect("not poisoned");
        if let Some(token) = kept.as_ref().filter(|token| SystemTime::now() < token.renew) {
            return Ok(token.text.clone());
        }
        let token = match ((self.issue)(), kept.take()) {
            (Ok(new), _) => new,
            (Err(_), Some(old)) if SystemTime::now() < old.ends => old,
            (Err(failure), _) => return Err(failure),
        };
        Ok(kept.insert(token).text.clone())
    }

    fn forget(&self) {
        // If the lock is taken, a new token is on its way, and the caller must not block.
        if let Ok(mut kept) = self.token.try_lock() {
            *kept = None;
        }
    }
}

impl<F> fmt::Debug for Cache<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Secret::MASK)
    }
}
