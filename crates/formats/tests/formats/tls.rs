#![allow(deprecated, reason = "ring is the only provider in the build, so it need not be named")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use ksift_formats::{Registry, RegistrySettings};
use ksift_testkit::Certificates;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::support::assert_has;

fn path(file: &str) -> String {
    Certificates::get().unwrap().path(file)
}

fn identity(name: &str) -> (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>) {
    let certificate = CertificateDer::from_pem_file(path(&format!("{name}.pem"))).unwrap();
    (vec![certificate], PrivateKeyDer::from_pem_file(path(&format!("{name}.key"))).unwrap())
}

fn authority() -> Arc<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(identity("ca").0);
    roots.into()
}

/// The URL of a registry with one subject, which wants a client certificate.
fn serve(name: &str) -> String {
    let (chain, key) = identity(name);
    let clients = WebPkiClientVerifier::builder(authority()).build().unwrap();
    let config = ServerConfig::builder().with_client_cert_verifier(clients);
    let config = Arc::new(config.with_single_cert(chain, key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let connection = ServerConnection::new(config.clone()).unwrap();
            let mut stream = StreamOwned::new(connection, socket.unwrap());
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty())
            {
                let response =
                    b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 5\r\n\r\n[\"a\"]";
                stream.write_all(response).unwrap();
            }
        }
    });
    url
}

fn subjects(url: &str, tls: Option<ClientConfig>) -> Result<Vec<String>, String> {
    let settings = RegistrySettings { tls: tls.map(Arc::new), ..RegistrySettings::new(url) };
    Registry::new(settings).unwrap().subjects().map_err(|error| error.to_string())
}

fn as_client() -> Option<ClientConfig> {
    let (chain, key) = identity("client");
    ClientConfig::builder()
        .with_root_certificates(authority())
        .with_client_auth_cert(chain, key)
        .ok()
}

#[test]
fn a_private_authority_and_a_client_certificate_are_used() {
    let url = serve("broker");
    assert_eq!(subjects(&url, as_client()), Ok(vec!["a".to_owned()]));
    let anonymous =
        ClientConfig::builder().with_root_certificates(authority()).with_no_client_auth();
    assert_has(&subjects(&url, Some(anonymous)).unwrap_err(), "cannot reach the Schema Registry");
}

#[test]
fn an_unknown_issuer_or_another_hosts_certificate_is_refused() {
    assert_has(&subjects(&serve("broker"), None).unwrap_err(), "UnknownIssuer");
    assert_has(&subjects(&serve("other-names"), as_client()).unwrap_err(), "not valid for name");
}
