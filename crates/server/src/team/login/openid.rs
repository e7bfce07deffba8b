//! OpenID Connect's code flow, with PKCE. Whatever asks the provider blocks.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk};
use jsonwebtoken::{DecodingKey, Validation};
use ksift_config::serve::OpenId;
use ring::digest::{SHA256, digest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::http::Response;

use crate::Token;

const MAX_ANSWER_BYTES: u64 = 1 << 20;
const USUAL_NAME_CLAIMS: [&str; 3] = ["email", "preferred_username", "sub"];

pub struct Provider {
    settings: OpenId,
    addresses: Addresses,
    callback: String,
}

#[derive(Deserialize)]
struct Addresses {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
}

/// One login under way. The browser keeps it in a cookie.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
    /// The query of the page to go back to.
    pub then: String,
}

pub struct Identity {
    pub name: String,
    /// The provider's own id for the user, which they cannot choose.
    pub subject: String,
    pub roles: Vec<String>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

impl Provider {
    pub fn discover(settings: OpenId, callback: String) -> Result<Self, String> {
        let issuer = settings.issuer.trim_end_matches('/');
        let url = format!("{issuer}/.well-known/openid-configuration");
        let addresses: Addresses = read(&url, settings.agent.get(&url).call())?;
        if addresses.issuer.trim_end_matches('/') != issuer {
            return Err(format!("{url} names another issuer, {}", addresses.issuer));
        }
        Ok(Self { settings, addresses, callback })
    }

    /// With the address to send the browser to.
    pub fn begin(&self, then: String) -> (Attempt, String) {
        let random = || Token::random().as_str().to_owned();
        let attempt =
            Attempt { state: random(), nonce: random(), verifier: random() + &random(), then };
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, attempt.verifier.as_bytes()));
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", &self.settings.client_id),
                ("redirect_uri", &self.callback),
                ("scope", &self.settings.scopes),
                ("state", &attempt.state),
                ("nonce", &attempt.nonce),
                ("code_challenge", &challenge),
                ("code_challenge_method", "S256"),
            ])
            .finish();
        let endpoint = &self.addresses.authorization_endpoint;
        let joint = if endpoint.contains('?') { '&' } else { '?' };
        (attempt, format!("{endpoint}{joint}{query}"))
    }

    pub fn finish(&self, attempt: &Attempt, code: &str) -> Result<Identity, String> {
        let OpenId { agent, name_claim, roles_claim, .. } = &self.settings;
        let tokens = self.redeem(attempt, code)?;
        let claims = self.verify(&tokens.id_token, &attempt.nonce)?;
        // Many providers keep their ID tokens small, and tell the rest on request.
        let mut more = Value::Null;
        if let Some(url) = &self.addresses.userinfo_endpoint
            && [roles_claim, name_claim.as_deref().unwrap_or("email")]
                .iter()
                .any(|it| claim(&claims, it).is_none())
        {
            let bearer = format!("Bearer {}", tokens.access_token);
            more = read(url, agent.get(url).header("authorization", bearer).call())?;
            if more["sub"] != claims["sub"] {
                return Err(format!("{url} speaks of another user"));
            }
        }
        let find = |name: &str| claim(&claims, name).or_else(|| claim(&more, name));
        let text = |name: &str| find(name)?.as_str().map(str::to_owned);
        let name = match name_claim {
            Some(name) => text(name),
            None => USUAL_NAME_CLAIMS.into_iter().find_map(text),
        };
        let roles = find(roles_claim)
            .map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        Ok(Identity {
            name: name.ok_or("the provider gave no claim with the user's name")?,
            subject: text("sub").unwrap_or_default(),
            roles: roles
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
        })
    }

    fn redeem(&self, attempt: &Attempt, code: &str) -> Result<Tokens, String> {
        let (OpenId { agent, client_id, client_secret, .. }, url) =
            (&self.settings, &self.addresses.token_endpoint);
        let mut request = agent.post(url);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.callback),
            ("code_verifier", &attempt.verifier),
        ];
        match client_secret {
            Some(secret) => {
                let [id, secret] = [client_id, secret.expose()].map(|text| {
                    String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()))
                });
                let basic = BASE64_STANDARD.encode(format!("{id}:{secret}"));
                request = request.header("authorization", format!("Basic {basic}"));
            }
            None => form.push(("client_id", client_id)),
        }
        read(url, request.send_form(form))
    }

    /// The keys are fetched for each login, so their rotation needs no care.
    fn verify(&self, id_token: &str, nonce: &str) -> Result<Value, String> {
        let refused = |error| format!("the ID token is refused: {error}");
        let header = jsonwebtoken::decode_header(id_token).map_err(refused)?;
        let url = &self.addresses.jwks_uri;
        let set: Value = read(url, self.settings.agent.get(url).call())?;
        let keys = set["keys"].as_array().into_iter().flatten().filter(|key| key["use"] != "enc");
        let key = (keys.filter_map(|key| Jwk::deserialize(key).ok()))
            // Anyone could sign with a published symmetric key.
            .filter(|key| !matches!(key.algorithm, AlgorithmParameters::OctetKey(_)))
            .find(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .ok_or_else(|| format!("the ID token is signed with no key of {url}"))?;

        let client_id = &self.settings.client_id;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.addresses.issuer]);
        validation.set_audience(&[client_id]);
        let key = DecodingKey::from_jwk(&key).map_err(refused)?;
        let claims =
            jsonwebtoken::decode::<Value>(id_token, &key, &validation).map_err(refused)?.claims;
        if claims["nonce"] != nonce || claims.get("azp").is_some_and(|party| party != client_id) {
            return Err("the ID token is of another login".to_owned());
        }
        Ok(claims)
    }
}

/// A name may hold dots, as a URL does, or be a path, as `realm_access.roles` is.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| name.split('.').try_fold(claims, |outer, step| outer.get(step)))
}

fn read<T: DeserializeOwned>(
    url: &str,
    answer: Result<Response<ureq::Body>, ureq::Error>,
) -> Result<T, String> {
    let (head, body) = answer.map_err(|error| format!("cannot reach {url}: {error}"))?.into_parts();
    let bytes = body.into_with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
    let bytes = bytes.map_err(|error| format!("cannot read the answer of {url}: {error}"))?;
    if !head.status.is_success() {
        let said = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
        let code = said["error"].as_str().unwrap_or_default();
        return Err(format!("{url} answered {} {code}", head.status).trim_end().to_owned());
    }
    // serde's own words could quote a token.
    serde_json::from_slice(&bytes)
        .map_err(|_| format!("{url} did not answer as OpenID Connect says"))
}
