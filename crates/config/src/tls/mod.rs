//! A TLS configuration from `ssl.*` settings, for brokers, the registry or a token endpoint.

mod identity;
mod jks;
mod pem;
mod stores;
mod verify;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ksift_kafka::Secret;
use rustls::pki_types::CertificateDer;
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedCipherSuite, SupportedProtocolVersion};

use crate::properties::Reader;
use crate::{Error, files};
use identity::Identities;
use stores::Passwords;
use verify::{Check, Verifier};

/// librdkafka's word for the system's CAs, in place of a path.
pub(crate) const SYSTEM_ROOTS: &str = "probe";

const TRUST_STORE: &str = "ssl.truststore.location";
const TRUSTED_TEXT: &str = "ssl.truststore.certificates";
const KEY_STORE: &str = "ssl.keystore.location";
const SUITES: &str = "ssl.cipher.suites";
const VERSIONS: &str = "ssl.enabled.protocols";

/// From the settings whose names start with `prefix`.
pub(crate) fn config(
    reader: &Reader,
    prefix: &str,
    warnings: &mut Vec<String>,
) -> Result<Arc<ClientConfig>, Error> {
    let tls = Tls { reader, prefix };
    let mut provider = ksift_kafka::tls::provider();
    tls.limit_suites(&mut provider.cipher_suites)?;
    let provider = Arc::new(provider);
    let verifier = Verifier::new(tls.trusted()?, tls.check(warnings)?, &provider)
        .map_err(|reason| tls.error(TRUST_STORE, reason))?;
    let identities = tls.identities()?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&tls.versions()?)
        .map_err(|_| tls.error(SUITES, "none of them goes with the enabled versions of TLS"))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_client_cert_resolver(Arc::new(identities));
    Ok(Arc::new(config))
}

struct Tls<'a> {
    reader: &'a Reader,
    prefix: &'a str,
}

impl Tls<'_> {
    fn name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn text(&self, name: &str) -> Result<Option<String>, Error> {
        self.reader.text(&self.name(name))
    }

    fn secret(&self, name: &str) -> Result<Option<Secret>, Error> {
        self.reader.secret(&self.name(name))
    }

    fn error(&self, name: &str, reason: impl ToString) -> Error {
        self.reader.error(&self.name(name), reason)
    }

    /// Gives `parse` the file at `path`, which the setting `name` led to.
    fn file<T>(
        &self,
        name: &str,
        path: &Path,
        parse: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, Error> {
        if path.to_string_lossy().contains("-----BEGIN") {
            return Err(self.error(name, "expected the path of a file, not its content"));
        }
        let parsed =
            files::read(path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
        parsed.map_err(|reason| self.error(name, format!("{}: {reason}", path.display())))
    }

    /// From the setting `inline` if it is given, or else from the file that `location` names.
    fn text_or_file<T>(
        &self,
        [inline, location]: [&str; 2],
        parse: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        match (self.text(inline)?, self.text(location)?) {
            (None, None) => Ok(None),
            (Some(text), None) => {
                parse(text.as_bytes()).map(Some).map_err(|reason| self.error(inline, reason))
            }
            (None, Some(path)) => self.file(location, Path::new(&path), parse).map(Some),
            (Some(_), Some(_)) => {
                Err(self.error(inline, format!("give it or {location}, not both")))
            }
        }
    }

    /// None stands for the system's.
    fn trusted(&self) -> Result<Vec<CertificateDer<'static>>, Error> {
        let password = self.secret("ssl.truststore.password")?;
        let parse = |bytes: &[u8]| stores::certificates(bytes, password.as_ref());
        let mut trusted = match self.text(TRUSTED_TEXT)? {
            Some(text) => {
                parse(text.as_bytes()).map_err(|reason| self.error(TRUSTED_TEXT, reason))?
            }
            None => Vec::new(),
        };
        let Some(path) = self.text(TRUST_STORE)?.filter(|path| path != SYSTEM_ROOTS) else {
            return Ok(trusted);
        };
        if let Ok(folder) = fs::read_dir(&path) {
            // A folder of CAs holds other files too.
            let files = folder.flatten().map(|entry| entry.path()).filter(|path| path.is_file());
            trusted.extend(files.flat_map(|path| self.file(TRUST_STORE, &path, parse)).flatten());
            if trusted.is_empty() {
                return Err(
                    self.error(TRUST_STORE, format!("the folder {path} holds no certificate"))
                );
            }
        } else {
            trusted.extend(self.file(TRUST_STORE, Path::new(&path), parse)?);
        }
        Ok(trusted)
    }

    fn check(&self, warnings: &mut Vec<String>) -> Result<Check, Error> {
        let verification = self.name("enable.ssl.certificate.verification");
        let identification = self.name("ssl.endpoint.identification.algorithm");
        let names = self
            .reader
            .choice(&identification, &[("https", true), ("none", false), ("", false)])?;
        Ok(if self.reader.flag(&verification)? == Some(false) {
            warnings.push(format!("{verification}=false lets anybody pose as the server"));
            Check::Nothing
        } else if names == Some(false) {
            warnings.push(format!("{identification} turns the check of host names off"));
            Check::Issuer
        } else {
            Check::IssuerAndName
        })
    }

    fn identities(&self) -> Result<Identities, Error> {
        const KEY: [&str; 2] = ["ssl.keystore.key", "ssl.key.location"];
        const CHAIN: [&str; 2] = ["ssl.keystore.certificate.chain", "ssl.certificate.location"];
        let passwords = Passwords {
            store: self.secret("ssl.keystore.password")?,
            key: self.secret("ssl.key.password")?,
        };
        let key = self.text_or_file(KEY, |bytes| stores::key(bytes, passwords.of_key()))?;
        let chain = self.text_or_file(CHAIN, |bytes| stores::certificates(bytes, None))?;
        match (self.text(KEY_STORE)?, key, chain) {
            (None, None, None) => Ok(Identities::default()),
            (None, Some(key), Some(chain)) => {
                Identities::new(vec![(key, chain)]).map_err(|reason| self.error(KEY[1], reason))
            }
            (None, Some(_), None) => {
                Err(self.error(CHAIN[1], "it is missing, though a key is given"))
            }
            (None, None, Some(_)) => {
                Err(self.error(KEY[1], "it is missing, though a certificate is given"))
            }
            (Some(path), None, None) => self.file(KEY_STORE, Path::new(&path), |bytes| {
                Identities::new(stores::keys(bytes, &passwords)?)
            }),
            (Some(_), ..) => {
                Err(self.error(KEY_STORE, "give a key store or a key and certificate, not both"))
            }
        }
    }

    fn versions(&self) -> Result<Vec<&'static SupportedProtocolVersion>, Error> {
        // In Java, ssl.protocol names the newest version to use.
        let choices = [("TLSv1.3", true), ("TLSv1.2", false), ("TLS", true), ("SSL", true)];
        let newest = self.reader.choice(&self.name("ssl.protocol"), &choices)?.unwrap_or(true);
        let enabled = self.reader.list(&self.name(VERSIONS))?;
        let is_enabled =
            |name| enabled.is_empty() || enabled.iter().any(|one| one.eq_ignore_ascii_case(name));
        let old = is_enabled("TLSv1.2");
        let new = is_enabled("TLSv1.3") && (newest || !old);
        match [(new, &TLS13), (old, &TLS12)] {
            [(false, _), (false, _)] => {
                Err(self.error(VERSIONS, "ksift speaks only TLSv1.2 and TLSv1.3"))
            }
            versions => {
                Ok(versions.into_iter().filter_map(|(on, version)| on.then_some(version)).collect())
            }
        }
    }

    fn limit_suites(&self, suites: &mut Vec<SupportedCipherSuite>) -> Result<(), Error> {
        let wanted = self.reader.list(&self.name(SUITES))?;
        let standard_name = |suite: &SupportedCipherSuite| {
            suite.suite().as_str().unwrap_or_default().replace("TLS13_", "TLS_")
        };
        let spoken: Vec<_> = suites.iter().map(standard_name).collect();
        suites.retain(|suite| wanted.is_empty() || wanted.contains(&standard_name(suite)));
        if suites.is_empty() {
            return Err(self.error(SUITES, format!("expected some of {}", spoken.join(", "))));
        }
        Ok(())
    }
}
