//! The Schema Registry client's settings, by the names that Confluent's clients use.

use std::sync::Arc;

use ksift_formats::{Registry, RegistrySettings};
use ksift_kafka::sasl::Tokens;

use crate::login::token::{self, Endpoint, Grant};
use crate::properties::Reader;
use crate::properties::names::REGISTRY_TLS;
use crate::{Error, login, tls};

const URL: &str = "schema.registry.url";
const USER_INFO: &str = "basic.auth.user.info";
const BEARER_SOURCE: &str = "bearer.auth.credentials.source";
const TOKEN: &str = "bearer.auth.token";
const GRANT: Grant = Grant {
    url: "bearer.auth.issuer.endpoint.url",
    id: "bearer.auth.client.id",
    secret: "bearer.auth.client.secret",
    scope: "bearer.auth.scope",
};

/// What Confluent Cloud wants beside a token: the header, and the setting that gives it.
const POOL_HEADER: (&str, &str) = ("Confluent-Identity-Pool-Id", "bearer.auth.identity.pool.id");
const CLUSTER_HEADER: (&str, &str) = ("target-sr-cluster", "bearer.auth.logical.cluster");

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Given,
    Endpoint,
    /// The same as for the brokers.
    Inherited,
}

pub(crate) fn client(
    reader: &Reader,
    warnings: &mut Vec<String>,
) -> Result<Option<Registry>, Error> {
    let Some(url) = reader.text(URL)? else { return Ok(None) };
    let mut settings = RegistrySettings::new(url);
    settings.basic = basic(reader)?;
    if let Some((tokens, headers)) = bearer(reader, warnings)? {
        if settings.basic.is_some() {
            return Err(
                reader.error(USER_INFO, "give the registry a password or a bearer token, not both")
            );
        }
        settings.headers = Some(Arc::new(move || {
            let token = tokens.token("").map_err(|failure| failure.to_string())?;
            let authorization = ("Authorization".to_owned(), format!("Bearer {}", token.expose()));
            Ok(headers.iter().cloned().chain([authorization]).collect())
        }));
    }
    if ["ssl.", "enable.ssl."]
        .iter()
        .any(|start| reader.first_under(&format!("{REGISTRY_TLS}{start}")).is_some())
    {
        settings.tls = Some(tls::config(reader, REGISTRY_TLS, warnings)?);
    }
    Registry::new(settings).map(Some).map_err(|error| reader.error(URL, error))
}

fn basic(reader: &Reader) -> Result<Option<(String, String)>, Error> {
    const PURPOSE: &str = "basic.auth.credentials.source";
    let sources = [
        ("USER_INFO", Some(Source::Given)),
        ("SASL_INHERIT", Some(Source::Inherited)),
        ("URL", None),
    ];
    let user_info = match reader.choice(PURPOSE, &sources)?.flatten() {
        Some(Source::Inherited) => {
            return Ok(Some((
                reader.required("sasl.username", PURPOSE)?,
                reader.required("sasl.password", PURPOSE)?,
            )));
        }
        Some(_) => Some(reader.required(USER_INFO, PURPOSE)?),
        None => reader.text(USER_INFO)?,
    };
    let split = |text: String| match text.split_once(':') {
        Some((user, password)) => Ok((user.to_owned(), password.to_owned())),
        None => Err(reader.error(USER_INFO, "expected USER:PASSWORD")),
    };
    user_info.map(split).transpose()
}

type Bearer = (Arc<dyn Tokens>, Vec<(String, String)>);

fn bearer(reader: &Reader, warnings: &mut Vec<String>) -> Result<Option<Bearer>, Error> {
    let sources = [
        ("STATIC_TOKEN", Source::Given),
        ("OAUTHBEARER", Source::Endpoint),
        ("SASL_OAUTHBEARER_INHERIT", Source::Inherited),
    ];
    let implied = || {
        let given = reader.value(TOKEN).map(|_| Source::Given);
        given.or(reader.value(GRANT.url).map(|_| Source::Endpoint))
    };
    let Some(source) = reader.choice(BEARER_SOURCE, &sources)?.or_else(implied) else {
        return Ok(None);
    };
    let tokens = match source {
        Source::Given => {
            token::given(reader.value(TOKEN).ok_or_else(|| reader.missing(TOKEN, BEARER_SOURCE))?)
        }
        Source::Endpoint => Endpoint::new(reader, &GRANT, REGISTRY_TLS, warnings)?.tokens(),
        Source::Inherited => token::for_brokers(reader, warnings)?,
    };
    let mut pool = reader.text(POOL_HEADER.1)?;
    if source == Source::Inherited {
        pool = pool.or(login::extensions(reader)?.remove("identityPoolId"));
    }
    let headers = [(POOL_HEADER.0, pool), (CLUSTER_HEADER.0, reader.text(CLUSTER_HEADER.1)?)];
    let headers = headers.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Ok(Some((tokens, headers.collect())))
}
