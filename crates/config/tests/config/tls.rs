use std::fs;
use std::sync::Arc;

use ksift_testkit::Certificates;
use rustls::version::{TLS12, TLS13};
use rustls::{
    ClientConfig, ClientConnection, Connection, HandshakeKind, ServerConfig, ServerConnection,
};

use crate::support::{file, profile, refused, server, setup};

const CA: &str = "ssl.ca.location=@/ca.pem";
const STORE: &str = Certificates::STORE_PASSWORD;
const KEY: &str = Certificates::KEY_PASSWORD;

fn client(text: &str) -> Arc<ClientConfig> {
    setup(&format!("security.protocol=SSL\n{text}")).kafka.tls.unwrap()
}

/// A handshake in memory. It gives the client's end, or the first error.
fn shake(
    client: &Arc<ClientConfig>,
    host: &str,
    server: &Arc<ServerConfig>,
) -> Result<Connection, String> {
    let client = ClientConnection::new(client.clone(), host.to_owned().try_into().unwrap());
    let mut ends: [Connection; 2] =
        [client.unwrap().into(), ServerConnection::new(server.clone()).unwrap().into()];
    for (from, to) in [(0, 1), (1, 0)].repeat(3) {
        let mut flight = Vec::new();
        while ends[from].wants_write() {
            ends[from].write_tls(&mut flight).unwrap();
        }
        let mut flight = &flight[..];
        while !flight.is_empty() {
            ends[to].read_tls(&mut flight).unwrap();
            ends[to].process_new_packets().map_err(|error| error.to_string())?;
        }
    }
    let [client, server] = ends;
    assert!(!client.is_handshaking() && !server.is_handshaking());
    Ok(client)
}

#[test]
fn a_ca_is_read_from_every_kind_of_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(file("ca.pem"), folder.path().join("ca.crt")).unwrap();
    fs::write(folder.path().join("README"), "not a certificate").unwrap();
    let pem = fs::read_to_string(file("ca.pem")).unwrap();
    for text in [
        CA.to_owned(),
        "ssl.ca.location=@/ca.der".to_owned(),
        format!("ssl.ca.location={}", folder.path().display()),
        format!(
            "ssl.truststore.location=@/ca.p12\nssl.truststore.password={STORE}\nssl.truststore.type=JKS"
        ),
        format!("ssl.truststore.location=@/ca.jks\nssl.truststore.password={STORE}"),
        "ssl.truststore.location=@/ca.jks".to_owned(),
        format!("ssl.truststore.certificates={}", pem.trim().replace('\n', "\\\n  ")),
        format!("sasl.mechanisms=\nssl.ca.pem={}", pem.replace('\n', "\\n")),
    ] {
        shake(&client(&text), "localhost", &server("broker", false, &TLS13)).expect(&text);
    }
}

#[test]
fn a_client_key_is_read_from_every_kind_of_file() {
    let pair = |key: &str| {
        format!(
            "ssl.certificate.location=@/client.pem\nssl.key.location=@/client.{key}\nssl.key.password={KEY}"
        )
    };
    let store =
        |name: &str| format!("ssl.keystore.location=@/{name}\nssl.keystore.password={STORE}");
    let inline = |name: &str| fs::read_to_string(file(name)).unwrap().replace('\n', " ");
    let keys = [
        "key",
        "aes.key",
        "3des.key",
        "traditional-aes128.key",
        "traditional-aes256.key",
        "traditional-des3.key",
    ];
    let stores =
        ["client.both.pem", "client.p12", "client.legacy.p12", "client.openssl.p12", "two.p12"];
    let others = [
        format!("{}\nssl.key.password={KEY}", store("client.jks")),
        format!(
            "ssl.keystore.key={}\nssl.keystore.certificate.chain={} {}\nssl.key.password={KEY}",
            inline("client.aes.key"),
            inline("ca.pem"),
            inline("client.pem"),
        ),
    ];
    for text in keys.map(pair).into_iter().chain(stores.map(store)).chain(others) {
        shake(&client(&format!("{CA}\n{text}")), "localhost", &server("broker", true, &TLS13))
            .expect(&text);
    }
    shake(&client(CA), "localhost", &server("broker", true, &TLS13)).unwrap_err();
}

#[test]
fn a_store_or_key_that_cannot_be_used_is_named_with_the_reason() {
    let key =
        |name: &str| format!("ssl.certificate.location=@/client.pem\nssl.key.location=@/{name}");
    for (text, words) in [
        ("ssl.ca.location=@/absent.pem".to_owned(), "setting ssl.ca.location: "),
        ("ssl.ca.location=@/ca.key".to_owned(), "holds no certificate"),
        ("ssl.ca.location=@/extensions".to_owned(), "not PEM, DER, PKCS12 or JKS"),
        ("ssl.truststore.location=@/ca.p12".to_owned(), "its password is not given"),
        (
            "ssl.truststore.location=@/ca.jks\nssl.truststore.password=no-s3cret".to_owned(),
            "store's password is wrong",
        ),
        (
            "ssl.keystore.location=@/client.p12\nssl.keystore.password=no-s3cret".to_owned(),
            "store's password is wrong",
        ),
        (
            format!("ssl.keystore.location=@/client.jks\nssl.keystore.password={STORE}"),
            "key's password is wrong",
        ),
        ("ssl.keystore.location=@/ca.jks".to_owned(), "is it the trust store?"),
        (key("client.aes.key"), "its password is not given"),
        (key("client.3des.key\nssl.key.password=no-s3cret"), "key's password is wrong"),
        (
            key("client.traditional-aes256.key\nssl.key.password=no-s3cret"),
            "key's password is wrong",
        ),
        (key("stranger.key"), "belongs to none of the certificates"),
        ("ssl.key.location=@/client.key".to_owned(), "ssl.certificate.location: it is missing"),
        ("ssl.key.location=-----BEGIN PRIVATE KEY----- s3cret".to_owned(), "not its content"),
        ("ssl.enabled.protocols=TLSv1,TLSv1.1".to_owned(), "only TLSv1.2 and TLSv1.3"),
        (
            "ssl.cipher.suites=TLS_RSA_WITH_AES_128_CBC_SHA".to_owned(),
            "expected some of TLS_AES_128_GCM_SHA256",
        ),
    ] {
        refused(&format!("security.protocol=SSL\n{text}"), words);
    }
}

#[test]
fn a_damaged_java_store_is_an_error_wherever_the_damage_is() {
    let whole = fs::read(file("client.jks")).unwrap();
    let copy = tempfile::NamedTempFile::new().unwrap();
    let text = format!(
        "security.protocol=SSL\nssl.keystore.location={}\nssl.keystore.password={STORE}\nssl.key.password={KEY}",
        copy.path().display()
    );
    for at in 0..whole.len() - 4 {
        let mut overwritten = whole.clone();
        overwritten[at..at + 4].fill(0xff);
        for damaged in [&whole[..at], &overwritten] {
            fs::write(&copy, damaged).unwrap();
            assert!(profile(&text).unwrap().set_up().is_err(), "at {at}");
        }
    }
}

#[test]
fn a_server_is_trusted_exactly_when_a_given_ca_vouches_for_its_name() {
    const ANY_NAME: &str = "ssl.ca.location=@/ca.pem\nssl.endpoint.identification.algorithm=";
    let cases = [
        ("broker", "broker.test", CA, None),
        ("broker", "127.0.0.1", CA, None),
        ("broker", "elsewhere.test", CA, Some("not valid for name")),
        ("broker", "elsewhere.test", ANY_NAME, None),
        ("broker", "localhost", "", Some("UnknownIssuer")),
        ("broker", "localhost", "ssl.ca.location=@/other-ca.pem", Some("UnknownIssuer")),
        (
            "broker",
            "localhost",
            "ssl.endpoint.identification.algorithm=none",
            Some("UnknownIssuer"),
        ),
        ("broker", "elsewhere.test", "enable.ssl.certificate.verification=false", None),
        ("client", "client", CA, Some("extended key usage")),
        ("expired", "localhost", CA, Some("xpired")),
        ("expired", "localhost", "ssl.ca.location=@/expired.pem", Some("xpired")),
        ("self-signed", "localhost", "ssl.ca.location=@/self-signed.pem", None),
        (
            "self-signed",
            "elsewhere.test",
            "ssl.ca.location=@/self-signed.pem",
            Some("not valid for name"),
        ),
        ("self-signed", "localhost", CA, Some("UnknownIssuer")),
        ("common-name", "localhost", CA, None),
        ("common-name", "elsewhere.test", CA, Some("not valid for name")),
        ("other-names", "localhost", CA, Some("not valid for name")),
        (
            "beyond-limits",
            "localhost",
            "ssl.ca.location=@/limited-ca.pem",
            Some("not valid for name"),
        ),
        ("version-1", "localhost", CA, None),
        ("version-1", "127.0.0.1", CA, Some("not valid for name")),
        ("version-1", "localhost", "", Some("UnknownIssuer")),
        ("forged", "localhost", ANY_NAME, Some("UnknownIssuer")),
    ];
    for (certificate, host, text, refusal) in cases {
        for version in [&TLS12, &TLS13] {
            let error = shake(&client(text), host, &server(certificate, false, version)).err();
            let as_expected = match (&error, refusal) {
                (Some(error), Some(words)) => error.contains(words),
                (error, words) => error.is_none() && words.is_none(),
            };
            assert!(as_expected, "{certificate} at {host} with {text}: {error:?}");
        }
    }
}

#[test]
fn the_fastest_suite_comes_first_and_later_connections_resume() {
    let (client, server) = (client(CA), server("broker", false, &TLS13));
    let [first, second] = [(); 2].map(|()| shake(&client, "localhost", &server).unwrap());
    assert_eq!(
        first.negotiated_cipher_suite().unwrap().suite().as_str(),
        Some("TLS13_AES_128_GCM_SHA256")
    );
    assert_eq!(second.handshake_kind(), Some(HandshakeKind::Resumed));
}

#[test]
fn versions_and_suites_can_be_limited() {
    let only_new = client(&format!("{CA}\nssl.enabled.protocols=TLSv1.3"));
    shake(&only_new, "localhost", &server("broker", false, &TLS12)).unwrap_err();
    let only_256 = client(&format!(
        "{CA}\nssl.cipher.suites=TLS_RSA_WITH_AES_128_CBC_SHA, TLS_AES_256_GCM_SHA384"
    ));
    let connection = shake(&only_256, "localhost", &server("broker", false, &TLS13)).unwrap();
    assert_eq!(
        connection.negotiated_cipher_suite().unwrap().suite().as_str(),
        Some("TLS13_AES_256_GCM_SHA384")
    );
}
