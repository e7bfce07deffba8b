//! Decides whether to trust a server.
//!
//! webpki, which rustls uses, keeps to the rules of the public web. Private clusters have three
//! kinds of certificate that it refuses and that Java and OpenSSL accept, so ksift accepts them
//! too, but only under CAs that the user gave:
//!
//! - one that is itself in the trust store;
//! - X.509 version 1, signed directly by a CA in the trust store;
//! - one that names its host only in the common name.

use std::sync::LazyLock;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::prelude::{GeneralName, X509Certificate, X509Version};

use super::identity::parse;

/// Read at the first handshake that needs them, since that takes some milliseconds.
static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    IssuerAndName,
    Issuer,
    Nothing,
}

#[derive(Debug)]
pub(super) struct Verifier {
    /// If there are none, the system's are trusted.
    given: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    check: Check,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        given: Vec<CertificateDer<'static>>,
        check: Check,
        provider: &CryptoProvider,
    ) -> Result<Self, String> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(given.iter().cloned());
        if roots.is_empty() && !given.is_empty() {
            return Err("none of its certificates can be read".to_owned());
        }
        Ok(Self { given, roots, check, algorithms: provider.signature_verification_algorithms })
    }

    fn check_issuer(
        &self,
        der: &CertificateDer,
        certificate: &X509Certificate,
        intermediates: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        let is_given = self.given.contains(der);
        if !is_given && certificate.version() != X509Version::V1 {
            let roots = if self.given.is_empty() { &*SYSTEM_ROOTS } else { &self.roots };
            let parsed = ParsedCertificate::try_from(der)?;
            let verified = verify_server_cert_signed_by_trust_anchor(
                &parsed,
                roots,
                intermediates,
                now,
                self.algorithms.all,
            );
            // webpki would first object that a self-signed certificate is a CA's, which helps nobody.
            let is_self_signed = certificate.issuer() == certificate.subject();
            return verified.map_err(|error| {
                if is_self_signed { CertificateError::UnknownIssuer.into() } else { error }
            });
        }
        let has_signed = |ca: X509Certificate| {
            ca.subject() == certificate.issuer()
                && !limits_names(&ca)
                && certificate.verify_signature(Some(ca.public_key())).is_ok()
        };
        let (now, validity) = (now.as_secs().cast_signed(), certificate.validity());
        if !is_given && !self.given.iter().filter_map(parse).any(has_signed) {
            Err(CertificateError::UnknownIssuer.into())
        } else if now < validity.not_before.timestamp() {
            Err(CertificateError::NotValidYet.into())
        } else if now > validity.not_after.timestamp() {
            Err(CertificateError::Expired.into())
        } else {
            Ok(())
        }
    }

    fn check_name(
        &self,
        der: &CertificateDer,
        certificate: &X509Certificate,
        intermediates: &[CertificateDer],
        name: &ServerName,
    ) -> Result<(), Error> {
        let common_name =
            certificate.subject().iter_common_name().last().and_then(|name| name.as_str().ok());
        let has_dns_names = certificate.subject_alternative_name().map_or(true, |names| {
            names.is_some_and(|names| {
                names.value.general_names.iter().any(|name| matches!(name, GeneralName::DNSName(_)))
            })
        });
        // A CA's limits on names are only enforced on alternative names.
        let is_limited =
            || self.given.iter().chain(intermediates).filter_map(parse).any(|ca| limits_names(&ca));
        match (name, common_name) {
            (ServerName::DnsName(host), Some(common_name))
                if !has_dns_names
                    && !self.given.is_empty()
                    && covers(common_name, host.as_ref())
                    && !is_limited() =>
            {
                Ok(())
            }
            _ if has_dns_names || matches!(certificate.subject_alternative_name(), Ok(Some(_))) => {
                verify_server_name(&ParsedCertificate::try_from(der)?, name)
            }
            _ => Err(CertificateError::NotValidForNameContext {
                expected: name.to_owned(),
                presented: vec![certificate.subject().to_string()],
            }
            .into()),
        }
    }

    /// Checks a signature by a version 1 certificate, from which webpki cannot take the key.
    fn verify_by_bare_key(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Option<Result<HandshakeSignatureValid, Error>> {
        let certificate =
            parse(der).filter(|certificate| certificate.version() == X509Version::V1)?;
        let key = certificate.public_key().raw.into();
        Some(crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms))
    }
}

fn limits_names(ca: &X509Certificate) -> bool {
    !matches!(ca.name_constraints(), Ok(None))
}

/// `*` stands for one whole label, at the start.
fn covers(pattern: &str, host: &str) -> bool {
    match (pattern.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.eq_ignore_ascii_case(rest),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let certificate = parse(der).ok_or(CertificateError::BadEncoding)?;
        if self.check != Check::Nothing {
            self.check_issuer(der, &certificate, intermediates, now)?;
        }
        if self.check == Check::IssuerAndName {
            self.check_name(der, &certificate, intermediates, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_by_bare_key(message, der, signed).unwrap_or_else(|| {
            crypto::verify_tls12_signature(message, der, signed, &self.algorithms)
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_by_bare_key(message, der, signed).unwrap_or_else(|| {
            crypto::verify_tls13_signature(message, der, signed, &self.algorithms)
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
