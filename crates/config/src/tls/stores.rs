//! Certificates and keys from PEM, DER, PKCS12 or JKS. The content tells which: since Java 9,
//! `keytool` writes PKCS12 whatever a file is called.

use ksift_kafka::Secret;
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12Archive, Pkcs12ImportPolicy};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::{jks, pem};
use crate::files;

const JCEKS_MAGIC: [u8; 4] = [0xce; 4];
const DER_SEQUENCE: u8 = 0x30;

/// A private key with its certificates.
pub(super) type Keyed = (PrivateKeyDer<'static>, Vec<CertificateDer<'static>>);

pub(super) struct Passwords {
    pub store: Option<Secret>,
    pub key: Option<Secret>,
}

impl Passwords {
    pub fn of_key(&self) -> Option<&Secret> {
        self.key.as_ref().or(self.store.as_ref())
    }
}

enum Form {
    Pem(String),
    Der,
    Jks,
}

fn form(bytes: &[u8]) -> Result<Form, String> {
    match files::text(bytes) {
        _ if bytes.starts_with(&jks::MAGIC) => Ok(Form::Jks),
        _ if bytes.starts_with(&JCEKS_MAGIC) => Err(
            "it is a JCEKS store: convert it with keytool -importkeystore -deststoretype PKCS12"
                .into(),
        ),
        text if text.contains("-----BEGIN") => Ok(Form::Pem(text)),
        _ if bytes.starts_with(&[DER_SEQUENCE]) => Ok(Form::Der),
        _ => Err("it is not PEM, DER, PKCS12 or JKS".into()),
    }
}

/// All certificates in a file, of which there is at least one.
pub(super) fn certificates(
    bytes: &[u8],
    password: Option<&Secret>,
) -> Result<Vec<CertificateDer<'static>>, String> {
    let certificates = match form(bytes)? {
        Form::Pem(text) => pem::certificates(&text)?,
        Form::Jks => jks::entries(bytes, password)?
            .into_iter()
            .flat_map(|entry| entry.certificates)
            .collect(),
        Form::Der if x509_parser::parse_x509_certificate(bytes).is_ok() => {
            vec![bytes.to_vec().into()]
        }
        Form::Der => {
            let archive = Pkcs12Archive::from_pkcs12(bytes, password.map_or("", Secret::expose));
            let archive = archive.map_err(|error| pkcs12_reason(&error, password))?;
            archive.certs.iter().map(|bag| bag.cert.as_der().to_vec().into()).collect()
        }
    };
    if certificates.is_empty() { Err("it holds no certificate".into()) } else { Ok(certificates) }
}

/// The key in a file of its own.
pub(super) fn key(
    bytes: &[u8],
    password: Option<&Secret>,
) -> Result<PrivateKeyDer<'static>, String> {
    match form(bytes)? {
        Form::Pem(text) => pem::key(&text, password),
        _ => PrivateKeyDer::try_from(bytes.to_vec()).map_err(|_| {
            "it is not a key in PEM or DER. A key store goes in ssl.keystore.location".into()
        }),
    }
}

/// The keys in a key store, of which there is at least one.
pub(super) fn keys(bytes: &[u8], passwords: &Passwords) -> Result<Vec<Keyed>, String> {
    let keys: Vec<Keyed> = match form(bytes)? {
        Form::Pem(text) => vec![(pem::key(&text, passwords.of_key())?, pem::certificates(&text)?)],
        Form::Jks => {
            let open = |entry: jks::Entry| {
                let key = jks::recover(entry.protected_key?, passwords.of_key());
                Some(key.map(|key| (PrivateKeyDer::Pkcs8(key.into()), entry.certificates)))
            };
            let entries = jks::entries(bytes, passwords.store.as_ref())?;
            entries.into_iter().filter_map(open).collect::<Result<_, _>>()?
        }
        Form::Der => {
            let password = passwords.store.as_ref().or(passwords.key.as_ref());
            let store = KeyStore::from_pkcs12(
                bytes,
                password.map_or("", Secret::expose),
                Pkcs12ImportPolicy::Strict,
            );
            let store = store.map_err(|error| pkcs12_reason(&error, password))?;
            let keyed = |(_, entry): (_, &KeyStoreEntry)| {
                let KeyStoreEntry::PrivateKeyChain(chain) = entry else { return None };
                let certificates = chain.certs().iter().map(|one| one.as_der().to_vec().into());
                Some((
                    PrivateKeyDer::Pkcs8(chain.key().as_der().to_vec().into()),
                    certificates.collect(),
                ))
            };
            store.entries().filter_map(keyed).collect()
        }
    };
    if keys.is_empty() {
        Err("it holds no private key: is it the trust store?".into())
    } else {
        Ok(keys)
    }
}

fn pkcs12_reason(error: &p12_keystore::error::Error, password: Option<&Secret>) -> String {
    match error {
        p12_keystore::error::Error::MacError(_) => password_reason("store", password),
        _ => format!("it cannot be read as PKCS12: {error}"),
    }
}

/// `locked` is the thing that did not open.
pub(super) fn password_reason(locked: &str, password: Option<&Secret>) -> String {
    match password {
        Some(_) => format!("the {locked}'s password is wrong"),
        None => format!("the {locked} is encrypted, and its password is not given"),
    }
}
