use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use ksift_sandbox::registry::Registry;
use ksift_testkit::TokenEndpoint;
use rustls::version::TLS13;
use rustls::{ServerConnection, StreamOwned};

use crate::support::{first_message, refused, server, setup};

fn subjects(url: &str, text: &str) -> Result<Vec<String>, String> {
    let sources = setup(&format!("schema.registry.url={url}\n{text}")).sources;
    sources.registry().unwrap().subjects().map_err(|error| error.to_string())
}

/// The URL of a server that wants a client certificate, and answers every request with `body`.
fn https(body: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let config = server("broker", true, &TLS13);
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = BufReader::new(StreamOwned::new(
                ServerConnection::new(config.clone()).unwrap(),
                socket,
            ));
            (&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = write!(
                stream.get_mut(),
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            );
            // Closing with a request's body unread would reset the connection.
            _ = std::io::copy(&mut stream, &mut std::io::sink());
        }
    });
    url
}

#[test]
fn a_password_reaches_the_registry_from_each_source() {
    let registry = Registry::start().unwrap();
    registry.require_basic("alice", "a:s3cret");
    let url = registry.url();
    for text in [
        "basic.auth.user.info=alice:a:s3cret",
        "basic.auth.credentials.source=USER_INFO\nschema.registry.basic.auth.user.info=alice:a:s3cret",
        "security.protocol=SASL_SSL\nbasic.auth.credentials.source=SASL_INHERIT\n\
         sasl.jaas.config=a.PlainLoginModule required username='alice' password='a:s3cret';",
    ] {
        subjects(&url, text).expect(text);
    }
    subjects(&url.replace("://", "://alice:a%3As3cret@"), "basic.auth.credentials.source=URL")
        .unwrap();
    let error = subjects(&url, "basic.auth.user.info=alice:no-s3cret").unwrap_err();
    assert!(error.contains("401") && !error.contains("s3cret"), "{error}");
    refused(
        &format!("schema.registry.url={url}\nbasic.auth.user.info=s3cret"),
        "expected USER:PASSWORD",
    );
}

#[test]
fn a_token_reaches_the_registry_from_each_source_with_the_pool_and_cluster() {
    let endpoint = TokenEndpoint::start(Duration::from_secs(3600)).unwrap();
    let (url, secret) = (&endpoint.url, TokenEndpoint::SECRET);
    for (text, token) in [
        ("bearer.auth.token=fixed\nbearer.auth.identity.pool.id=pool-2".to_owned(), "Bearer fixed"),
        (
            format!(
                "bearer.auth.credentials.source=OAUTHBEARER\nbearer.auth.issuer.endpoint.url={url}\n\
                 bearer.auth.client.id=alice\nbearer.auth.client.secret={secret}\nbearer.auth.identity.pool.id=pool-2"
            ),
            "Bearer ey",
        ),
        (
            format!(
                "security.protocol=SASL_SSL\nbearer.auth.credentials.source=SASL_OAUTHBEARER_INHERIT\n\
                 sasl.oauthbearer.token.endpoint.url={url}\nsasl.jaas.config=a.OAuthBearerLoginModule required \
                 clientId=alice clientSecret='{secret}' extension_identityPoolId=pool-2;"
            ),
            "Bearer ey",
        ),
    ] {
        let registry = Registry::start().unwrap();
        subjects(&registry.url(), &format!("{text}\nbearer.auth.logical.cluster=lsrc-1")).unwrap();
        let headers = &registry.requests()[0].headers;
        let header = |name: &str| {
            &headers.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).unwrap().1
        };
        assert!(header("authorization").starts_with(token), "{text}");
        assert_eq!(
            [header("confluent-identity-pool-id"), header("target-sr-cluster")],
            ["pool-2", "lsrc-1"]
        );
    }
}

#[test]
fn the_registry_has_tls_settings_of_its_own() {
    let url = https(r#"["orders-value"]"#);
    let stores = |prefix| {
        format!(
            "{prefix}ssl.truststore.location=@/ca.jks\n{prefix}ssl.keystore.location=@/client.both.pem"
        )
    };
    assert_eq!(subjects(&url, &stores("schema.registry.")).unwrap(), ["orders-value"]);
    let error = subjects(&url, &format!("security.protocol=SSL\n{}", stores(""))).unwrap_err();
    assert!(error.contains("UnknownIssuer"), "{error}");
}

#[test]
fn the_token_endpoint_has_tls_settings_of_its_own() {
    let text = format!(
        "security.protocol=SASL_SSL\nsasl.oauthbearer.token.endpoint.url={}\n\
         sasl.jaas.config=a.OAuthBearerLoginModule required clientId=a clientSecret=b",
        https(r#"{"access_token":"abc"}"#)
    );
    let trusting = format!(
        "{text} ssl.truststore.location='@/ca.jks' ssl.keystore.location='@/client.both.pem';"
    );
    assert_eq!(first_message(&setup(&trusting)), "n,,|auth=Bearer abc||");
    let failure = setup(&text).kafka.sasl.unwrap().start("broker").err().unwrap();
    assert!(failure.to_string().ends_with("goes in sasl.oauthbearer.ssl.ca.location"), "{failure}");
}
