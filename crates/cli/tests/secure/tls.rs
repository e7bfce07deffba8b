use ksift_testkit::Certificates;

use crate::broker::{Client, address};

const TLS: &str = "security.protocol=SSL\nssl.ca.location=@/ca.pem\n";
const STORE: &str = Certificates::STORE_PASSWORD;
const KEY: &str = Certificates::KEY_PASSWORD;

fn identity(name: &str) -> String {
    format!("{TLS}ssl.certificate.location=@/{name}.pem\nssl.key.location=@/{name}.key\n")
}

fn by_name(listener: &str, host: &str) -> String {
    format!("bootstrap.servers={}\n", address(listener).replace("127.0.0.1", host))
}

#[test]
fn large_fetches_arrive_whole() {
    let mut records = Client::new("TLS", TLS).run(&["search", "large"]).complete();
    records.sort_by_key(|record| (record.offset, record.partition));
    assert_eq!(records.len(), 60);
    for (number, record) in records.iter().enumerate() {
        assert!(record.text() == format!("{number:07} ").repeat(40_000), "{record:?}");
    }
}

#[test]
fn the_systems_roots_are_trusted_unless_a_ca_is_given() {
    let mut client = Client::new("TLS", "security.protocol=SSL");
    client.fails_at("tls", "not signed by a trusted CA");
    client.variables.push(("SSL_CERT_FILE", crate::broker::file("ca.pem")));
    client.finds_the_orders();
    client
        .run(&["topics", "-X", &format!("ssl.ca.location={}", crate::broker::file("other-ca.pem"))])
        .exits(2);
}

#[test]
fn the_host_name_is_checked_even_where_it_is_rewritten() {
    let at = |host: &str, more: &str| {
        Client::new(
            "TLS",
            &format!("{TLS}{}ksift.rewrite={host}=127.0.0.1\n{more}", by_name("TLS", host)),
        )
    };
    at("broker.test", "").finds_the_orders();
    at("elsewhere.test", "").fails_at("tls", "not valid for name \"elsewhere.test\"");
    at("elsewhere.test", "ssl.endpoint.identification.algorithm=").finds_the_orders();
}

#[test]
fn mutual_tls_works_with_pem_and_with_both_kinds_of_store() {
    let stores = |kind| {
        format!(
            "security.protocol=SSL\nssl.truststore.location=@/ca.{kind}\nssl.truststore.password={STORE}\n\
             ssl.keystore.location=@/client.{kind}\nssl.keystore.password={STORE}\nssl.key.password={KEY}"
        )
    };
    let encrypted =
        format!("{}ssl.key.location=@/client.aes.key\nssl.key.password={KEY}", identity("client"));
    for settings in [identity("client"), encrypted, stores("p12"), stores("jks")] {
        Client::new("MUTUAL", &settings).finds_the_orders();
    }
}

#[test]
fn a_missing_or_untrusted_client_certificate_is_named() {
    for settings in [TLS.to_owned(), identity("stranger")] {
        Client::new("MUTUAL", &settings).fails_at("tls", "client certificate");
        Client::new("OLD", &(settings + &by_name("OLD", "localhost")))
            .fails_at("tls", "client certificate");
    }
}

#[test]
fn tls_1_2_with_version_1_certificates_works() {
    let settings = identity("client-version-1") + &by_name("OLD", "localhost");
    Client::new("OLD", &settings).finds_the_orders();
    Client::new("OLD", &(settings + "ssl.enabled.protocols=TLSv1.3"))
        .fails_at("tls", "ssl.enabled.protocols");
}

#[test]
fn tls_against_a_plaintext_port_is_recognised() {
    for listener in ["PLAINTEXT", "CLEAR"] {
        Client::new(listener, TLS).fails_at("tls", "speaks Kafka's protocol without TLS");
    }
}

#[test]
fn plaintext_against_a_tls_port_is_recognised() {
    for listener in ["TLS", "MUTUAL", "SASL"] {
        Client::new(listener, "").fails_at("tls", "expects TLS");
    }
}
