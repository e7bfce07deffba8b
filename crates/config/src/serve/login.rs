//! The ways in which users may log in. Any of them may be combined.

use std::net::IpAddr;
use std::time::Duration;

use ksift_engine::time;
use ksift_formats::http_agent;
use ksift_kafka::Secret;
use ureq::Agent;
use ureq::http::{HeaderName, Uri};

use super::given::Given;
use super::{Accounts, web_address};
use crate::properties::Reader;
use crate::{Error, Properties, tls};

const USUAL_LIFETIME: Duration = Duration::from_secs(8 * 3600);
const LONGEST_LIFETIME: Duration = Duration::from_secs(366 * 24 * 3600);

pub struct Login {
    pub lifetime: Duration,
    pub accounts: Option<Accounts>,
    pub openid: Option<OpenId>,
    pub proxy: Option<ProxyHeaders>,
}

pub struct OpenId {
    pub issuer: String,
    pub client_id: String,
    /// A public client has none.
    pub client_secret: Option<Secret>,
    /// Separated by spaces.
    pub scopes: String,
    pub name_claim: Option<String>,
    pub roles_claim: String,
    /// It trusts the provider's certificate.
    pub agent: Agent,
}

pub struct ProxyHeaders {
    pub user: HeaderName,
    pub roles: Option<HeaderName>,
}

impl Login {
    pub(super) fn read(given: &Given) -> Result<Self, Error> {
        let lifetime = |text: &str| match time::duration(text) {
            Ok(lifetime) if !lifetime.is_zero() && lifetime <= LONGEST_LIFETIME => Ok(lifetime),
            _ => Err("expected a duration such as 8h, of at most a year"),
        };
        let proxy = || {
            let user = given.required("login.proxy.user_header", Given::parsed)?;
            Ok::<_, Error>(ProxyHeaders { user, roles: given.parsed("login.proxy.roles_header")? })
        };
        Ok(Self {
            lifetime: given.read("login.lifetime", lifetime)?.unwrap_or(USUAL_LIFETIME),
            accounts: given.file("login.users_file")?.as_ref().map(Accounts::parse).transpose()?,
            openid: given.has_any("login.oidc.").then(|| OpenId::read(given)).transpose()?,
            proxy: given.has_any("login.proxy.").then(proxy).transpose()?,
        })
    }

    pub fn is_required(&self) -> bool {
        self.accounts.is_some() || self.openid.is_some() || self.proxy.is_some()
    }
}

impl OpenId {
    fn read(given: &Given) -> Result<Self, Error> {
        let issuer = |text: &str| match web_address(text)? {
            url if url.scheme_str() == Some("https") || is_loopback(&url) => Ok(text.to_owned()),
            _ => Err("a provider beyond this machine needs https"),
        };
        let issuer = given.required("login.oidc.issuer", |given, name| given.read(name, issuer))?;
        let trust = given.path("login.oidc.ca", |path| {
            let mut properties = Properties::default();
            properties.set("ssl.ca.location", &path.display().to_string());
            let config =
                Reader::new(&properties).and_then(|it| tls::config(&it, "", &mut Vec::new()));
            config.map_err(|error| error.to_string())
        })?;
        let mut scopes = given.list("login.oidc.scopes", str::parse::<String>)?;
        if scopes.is_empty() {
            scopes = vec!["profile".to_owned(), "email".to_owned()];
        }
        scopes.retain(|scope| scope != "openid");
        scopes.insert(0, "openid".to_owned());
        Ok(Self {
            agent: http_agent(&issuer, trust),
            issuer,
            client_id: given.required("login.oidc.client_id", Given::parsed)?,
            client_secret: given.parsed::<String>("login.oidc.client_secret")?.map(Secret::from),
            scopes: scopes.join(" "),
            name_claim: given.parsed("login.oidc.name_claim")?,
            roles_claim: given.parsed("login.oidc.roles_claim")?.unwrap_or("roles".to_owned()),
        })
    }
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
