//! The settings of `ksift serve`, from a file and from variables, Kpow's among them.
//!
//! Both become one list of [`given`] texts, each of which knows where it was written, so that
//! every setting is read once and every error names its place. All is checked here but the policy
//! files, whose meaning depends on the clusters' ids.

mod accounts;
mod clusters;
mod given;
mod login;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;
use ksift_formats::{Format, Formats};
use ksift_kafka::Secret;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use ureq::http::Uri;

use crate::{Error, files};
pub use accounts::{Accounts, ApiToken, TOKEN_PREFIX, User, hash_password, new_token};
pub use clusters::ServedCluster;
use given::Given;
pub use login::{Login, OpenId, ProxyHeaders};

const MIN_SECRET_LENGTH: usize = 32;

pub struct Config {
    pub listen: SocketAddr,
    /// The address that users open. Its path is the prefix of every route.
    pub url: Option<Uri>,
    pub tls: Option<Arc<ServerConfig>>,
    /// Those whose headers are believed.
    pub proxies: Vec<IpNet>,
    pub secret: Option<Secret>,
    pub login: Login,
    /// Everybody's rights, unless there is `rbac`.
    pub allow_inspect: bool,
    pub allow_produce: bool,
    pub rbac: Option<TextFile>,
    pub data_policies: Option<TextFile>,
    /// The JSON files of the shared folder.
    pub shared: Vec<TextFile>,
    pub limits: Limits,
    pub audit: Audit,
    pub formats: OfferedFormats,
    pub clusters: Vec<ServedCluster>,
    pub warnings: Vec<String>,
}

pub struct TextFile {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// Searches that run at once.
    pub workers: usize,
    pub waiting: usize,
    pub tails: usize,
    pub timeout: Duration,
    /// Under way for one query.
    pub fetches: Option<NonZeroUsize>,
    pub memory: usize,
    pub bytes_per_second: Option<NonZeroU64>,
    pub upload_bytes: u64,
}

pub struct Audit {
    /// By default standard output.
    pub file: Option<PathBuf>,
    /// With the place of its cluster among the others.
    pub topic: Option<(usize, String)>,
}

pub struct OfferedFormats {
    pub usual: Formats,
    /// Empty for all.
    pub keys: Vec<Format>,
    pub values: Vec<Format>,
}

impl Config {
    /// A variable wins over the file. It reads key stores and secrets, so it may block.
    pub fn read(file: Option<&Path>, variables: &BTreeMap<String, String>) -> Result<Self, Error> {
        let given = Given::new(file, variables)?;
        let mut warnings = Vec::new();
        let clusters = clusters::read(&given, variables, &mut warnings)?;
        let config = Self {
            listen: SocketAddr::new(
                given.parsed("listen")?.unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST)),
                given.parsed("port")?.unwrap_or(3000),
            ),
            url: given.read("url", web_address)?,
            tls: tls(&given)?,
            proxies: given.list("proxies", network)?,
            secret: given.read("secret", secret)?,
            login: Login::read(&given)?,
            allow_inspect: given.flag("allow_inspect")?,
            allow_produce: given.flag("allow_produce")?,
            rbac: given.file("rbac_file")?,
            data_policies: given.file("data_policy_file")?,
            shared: given.path("shared_folder", json_files)?.unwrap_or_default(),
            limits: limits(&given)?,
            audit: audit(&given, &clusters)?,
            formats: formats(&given)?,
            clusters,
            warnings,
        };
        config.checked(&given)
    }

    /// Whether browsers reach the server over TLS, its own or a proxy's.
    pub fn is_https(&self) -> bool {
        self.url.as_ref().map_or(self.tls.is_some(), |url| url.scheme_str() == Some("https"))
    }

    fn checked(mut self, given: &Given) -> Result<Self, Error> {
        let has_login = self.login.is_required();
        if self.rbac.is_some() && !has_login {
            return Err(given.error("rbac_file", "roles need a login: set one up under [login]"));
        }
        if self.login.proxy.is_some() && self.proxies.is_empty() {
            let reason = "anyone can send a header: name the proxy's addresses in `proxies`";
            return Err(given.error("login.proxy.user_header", reason));
        }
        let is_exposed = !self.listen.ip().is_loopback();
        if self.login.openid.is_some() && is_exposed && self.url.is_none() {
            let reason = "the provider sends users back to this server: give its address as `url`";
            return Err(given.error("login.oidc.issuer", reason));
        }
        let allows = self.allow_inspect || self.allow_produce;
        let warnings = [
            (
                self.rbac.is_some() && allows,
                "allow_inspect and allow_produce have no effect beside an RBAC file",
            ),
            (
                self.rbac.is_none() && !allows,
                "nobody may do anything: set allow_inspect (ALLOW_TOPIC_INSPECT), or give an RBAC file",
            ),
            (
                self.secret.is_none() && (has_login || self.data_policies.is_some()),
                "there is no secret (KSIFT_SECRET), so logins and hashed fields hold only for this run",
            ),
            (
                is_exposed && !self.is_https(),
                "logins and records travel unencrypted: set up [tls], or give a proxy's https address as `url`",
            ),
            (
                given.has_variable("SAMPLER_POLL_MS"),
                "SAMPLER_POLL_MS has no effect: a search never polls",
            ),
        ];
        let due = warnings.into_iter().filter(|(is_due, _)| *is_due);
        self.warnings.extend(due.map(|(_, text)| text.to_owned()));
        Ok(self)
    }
}

impl TextFile {
    fn read(path: PathBuf) -> Result<Self, String> {
        match files::read(&path) {
            Ok(bytes) => Ok(Self { text: files::text(&bytes), path }),
            Err(error) => Err(format!("cannot read {}: {error}", path.display())),
        }
    }

    /// For a mistake that another parser found in it.
    pub fn error(&self, line: Option<usize>, reason: String) -> Error {
        let path = self.path.clone();
        match line {
            Some(line) => Error::Line { path, line, reason },
            None => Error::File { path, reason },
        }
    }
}

fn web_address(text: &str) -> Result<Uri, &'static str> {
    let is_plain = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && !text.contains(['?', '#', '@', ';', ' '])
    };
    text.parse().ok().filter(is_plain).ok_or("expected an address such as https://example.org/path")
}

fn network(text: &str) -> Result<IpNet, String> {
    (text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)))
        .map_err(|_| format!("`{text}` is neither an IP address nor a network such as 10.0.0.0/8"))
}

fn secret(text: &str) -> Result<Secret, String> {
    (text.len() >= MIN_SECRET_LENGTH).then(|| text.into()).ok_or_else(|| {
        format!("it needs {MIN_SECRET_LENGTH} characters or more: try `openssl rand -hex 32`")
    })
}

fn json_files(folder: PathBuf) -> Result<Vec<TextFile>, String> {
    let listed = folder.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> =
        listed.map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    paths.into_iter().map(TextFile::read).collect()
}

fn tls(given: &Given) -> Result<Option<Arc<ServerConfig>>, Error> {
    const CERTIFICATE: &str = "tls.certificate";
    const KEY: &str = "tls.key";
    if !given.has_any("tls.") {
        return Ok(None);
    }
    let [chain, key] = [CERTIFICATE, KEY].map(|name| given.required(name, Given::file));
    let chain =
        CertificateDer::pem_slice_iter(chain?.text.as_bytes()).collect::<Result<Vec<_>, _>>();
    let chain = (chain.ok().filter(|chain| !chain.is_empty()))
        .ok_or_else(|| given.error(CERTIFICATE, "expected certificates in PEM form"))?;
    let key = PrivateKeyDer::from_pem_slice(key?.text.as_bytes())
        .map_err(|_| given.error(KEY, "expected an unencrypted private key in PEM form"))?;
    ServerConfig::builder_with_provider(Arc::new(ksift_kafka::tls::provider()))
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map(|config| Some(Arc::new(config)))
        .map_err(|error| given.error(KEY, format!("it does not go with the certificate: {error}")))
}

fn limits(given: &Given) -> Result<Limits, Error> {
    let count = |name, usual| Ok::<_, Error>(given.count(name)?.map_or(usual, NonZeroUsize::get));
    Ok(Limits {
        workers: count("limits.workers", 16)?,
        waiting: count("limits.waiting", 1000)?,
        tails: count("limits.tails", 200)?,
        timeout: Duration::from_millis(count("limits.timeout_ms", 7000)? as u64),
        fetches: given.count("limits.fetches")?,
        memory: count("limits.memory_mb", 256)?.saturating_mul(1 << 20),
        bytes_per_second: given.parsed("limits.bytes_per_second")?,
        upload_bytes: (count("limits.upload_mb", 100)? as u64) << 20,
    })
}

fn audit(given: &Given, clusters: &[ServedCluster]) -> Result<Audit, Error> {
    let place = given.read("audit.cluster", |name| {
        clusters.iter().position(|cluster| cluster.name == name).ok_or("no cluster has this name")
    })?;
    let topic = given.parsed("audit.topic")?.map(|topic| (place.unwrap_or(0), topic));
    Ok(Audit { file: given.path("audit.file", Ok)?, topic })
}

fn formats(given: &Given) -> Result<OfferedFormats, Error> {
    // Kpow writes `JSON Schema` and `Transit / JSON`.
    let format = |name: &str| {
        let words = name.split([' ', '/']).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("-").parse::<Format>()
    };
    let usual = |name| given.read(name, format).map(Option::unwrap_or_default);
    Ok(OfferedFormats {
        usual: Formats {
            key: usual("formats.key")?,
            value: usual("formats.value")?,
            header: usual("formats.headers")?,
        },
        keys: given.list("formats.offered_keys", format)?,
        values: given.list("formats.offered_values", format)?,
    })
}
