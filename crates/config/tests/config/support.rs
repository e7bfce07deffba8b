use std::path::Path;
use std::sync::Arc;

use ksift_config::{Error, Profile, Properties, Setup};
use ksift_testkit::Certificates;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{RootCertStore, ServerConfig, SupportedProtocolVersion};

pub fn file(name: &str) -> String {
    Certificates::get().unwrap().path(name)
}

/// From a properties file's text, in which `@/` stands for the folder of certificates.
pub fn profile(text: &str) -> Result<Profile, Error> {
    let text = if text.contains("@/") { text.replace("@/", &file("")) } else { text.to_owned() };
    let mut profile = Profile::default();
    profile.properties.set("bootstrap.servers", "127.0.0.1:1");
    profile.properties.override_with(Properties::parse(&text, Path::new("client.properties"))?);
    Ok(profile)
}

#[track_caller]
pub fn setup(text: &str) -> Setup {
    profile(text).unwrap().set_up().unwrap()
}

/// Checks that the settings are refused with `words`, and that no secret is in the error.
#[track_caller]
pub fn refused(text: &str, words: &str) {
    let error = profile(text).and_then(|profile| profile.set_up()).expect_err(text);
    assert!(error.to_string().contains(words), "{text}\n{error}");
    assert!(!format!("{error} {error:?}").contains("s3cret"), "{error}");
}

/// What the client would first say to log in, with `|` for each separator.
#[track_caller]
pub fn first_message(setup: &Setup) -> String {
    let turn = setup.kafka.sasl.as_ref().unwrap().start("broker").unwrap();
    String::from_utf8(turn.message).unwrap().replace(['\0', '\x01'], "|")
}

/// A server that shows the certificate `name`, and may require one from the test CA.
pub fn server(
    name: &str,
    mutual: bool,
    version: &'static SupportedProtocolVersion,
) -> Arc<ServerConfig> {
    let provider = Arc::new(ksift_kafka::tls::provider());
    let certificate =
        |name: &str| CertificateDer::from_pem_file(file(&format!("{name}.pem"))).unwrap();
    let key = PrivateKeyDer::from_pem_file(file(&format!("{name}.key"))).unwrap();
    let identity = CertifiedKey::new(
        vec![certificate(name)],
        provider.key_provider.load_private_key(key).unwrap(),
    );
    let mut roots = RootCertStore::empty();
    roots.add(certificate("ca")).unwrap();
    let clients = match mutual {
        true => WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .unwrap(),
        false => WebPkiClientVerifier::no_client_auth(),
    };
    let builder =
        ServerConfig::builder_with_provider(provider).with_protocol_versions(&[version]).unwrap();
    builder
        .with_client_cert_verifier(clients)
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
        .into()
}
