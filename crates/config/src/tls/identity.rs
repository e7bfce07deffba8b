//! The client's certificates for mutual TLS.

use std::sync::Arc;

use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::CertificateDer;
use rustls::sign::CertifiedKey;
use x509_parser::certificate::X509Certificate;

use super::stores::Keyed;

#[derive(Debug, Default)]
pub(super) struct Identities(Vec<Arc<CertifiedKey>>);

impl Identities {
    pub fn new(keys: Vec<Keyed>) -> Result<Self, String> {
        keys.into_iter().map(identity).collect::<Result<_, _>>().map(Self)
    }
}

/// rustls's own pairing refuses X.509 version 1, which `openssl x509 -req` long wrote and brokers take.
fn identity((key, mut chain): Keyed) -> Result<Arc<CertifiedKey>, String> {
    let key = any_supported_type(&key).map_err(
        |_| "expected an RSA key of 2048 to 4096 bits, or a P-256, P-384 or Ed25519 key",
    )?;
    let is_own = |certificate: &CertificateDer| {
        parse(certificate)
            .zip(key.public_key())
            .is_some_and(|(one, key)| one.public_key().raw == &*key)
    };
    let own = chain
        .iter()
        .position(is_own)
        .ok_or("the key belongs to none of the certificates given with it")?;
    chain[..=own].rotate_right(1);
    Ok(Arc::new(CertifiedKey::new(chain, key)))
}

pub(super) fn parse<'a>(certificate: &'a CertificateDer) -> Option<X509Certificate<'a>> {
    x509_parser::parse_x509_certificate(certificate).ok().map(|(_, parsed)| parsed)
}

impl ResolvesClientCert for Identities {
    /// Of several, the one from a CA that the server names.
    fn resolve(&self, authorities: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        let is_wanted = |identity: &&Arc<CertifiedKey>| {
            identity
                .cert
                .iter()
                .filter_map(parse)
                .any(|one| authorities.contains(&one.issuer().as_raw()))
        };
        self.0.iter().find(is_wanted).or(self.0.first()).cloned()
    }

    fn has_certs(&self) -> bool {
        !self.0.is_empty()
    }
}
