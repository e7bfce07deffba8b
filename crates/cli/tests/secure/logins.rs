use std::time::Duration;

use ksift_testkit::TokenEndpoint;

use crate::broker::{Client, PASSWORD, SCOPE, discreet, login, produce};

const HOUR: Duration = Duration::from_secs(3600);
const UNENCRYPTED: &str = "security.protocol=SASL_PLAINTEXT";

fn oauth(endpoint: &TokenEndpoint, secret: &str, scope: &str) -> String {
    format!(
        "security.protocol=SASL_SSL\nssl.truststore.location=@/ca.jks\nsasl.mechanism=OAUTHBEARER\n\
         sasl.oauthbearer.token.endpoint.url={}\n\
         sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \\\n\
         clientId=\"alice\" clientSecret=\"{secret}\" scope=\"{scope}\" extension_logicalCluster=\"lkc-1\";",
        endpoint.url
    )
}

#[test]
fn each_password_mechanism_takes_the_right_password_alone() {
    for mechanism in ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] {
        Client::new("SASL", &login(mechanism, "alice", PASSWORD)).finds_the_orders();
        for (user, password) in [("alice", "no-s3cret"), ("nobody", PASSWORD)] {
            Client::new("SASL", &login(mechanism, user, password))
                .fails_at("login", "Authentication failed");
        }
    }
}

#[test]
fn a_login_works_without_tls() {
    let client =
        |password| Client::new("CLEAR", &(login("SCRAM-SHA-512", "alice", password) + UNENCRYPTED));
    client(PASSWORD).finds_the_orders();
    client("no-s3cret").fails_at("login", "invalid credentials");
}

#[test]
fn oauth_fetches_one_token_and_says_who_refused() {
    let endpoint = TokenEndpoint::start(HOUR).unwrap();
    let client = |secret, scope| Client::new("SASL", &oauth(&endpoint, secret, scope));
    client(TokenEndpoint::SECRET, SCOPE).finds_the_orders();
    assert_eq!(endpoint.grants().len(), 1);
    client("no-s3cret", SCOPE).fails_at("login", "answered 401 Unauthorized: invalid_client");
    client(TokenEndpoint::SECRET, "other").fails_at("login", "the broker refused the token");
}

#[test]
fn a_missing_login_is_recognised_with_the_mechanisms_on_offer() {
    Client::new("CLEAR", "")
        .fails_at("login", "security.protocol to SASL_PLAINTEXT, sasl.mechanism to SCRAM-SHA-512,");
    Client::new("SASL", "security.protocol=SSL\nssl.ca.location=@/ca.pem")
        .fails_at("login", "security.protocol to SASL_SSL");
}

#[test]
fn a_mechanism_that_is_not_enabled_is_recognised() {
    let plain = login("PLAIN", "alice", PASSWORD);
    Client::new("BRIEF", &plain).fails_at("login", "not enabled there");
    Client::new("CLEAR", &(plain + UNENCRYPTED))
        .fails_at("login", "set sasl.mechanism to SCRAM-SHA-512");
}

#[test]
fn a_login_where_none_is_wanted_is_recognised() {
    let plain = login("PLAIN", "alice", PASSWORD);
    Client::new("TLS", &plain).fails_at("login", "takes no login");
    Client::new("PLAINTEXT", &(plain + UNENCRYPTED)).fails_at("login", "takes no login");
}

/// Sends records to a tail one by one, more slowly than `lifetime`, and checks that each arrives.
fn outlasts_its_sessions(client: &Client, topic: &str, lifetime: Duration) {
    let mut tail = client.ksift(&["tail", topic, "--from", "earliest"]).spawn();
    for number in 0..4 {
        produce(topic, &number.to_string());
        assert_eq!(tail.take(1)[0].text(), number.to_string());
        std::thread::sleep(lifetime);
    }
    assert_eq!(discreet(tail.interrupt()).exits(130).text(), "");
}

#[test]
fn a_tail_logs_in_again_as_its_sessions_end() {
    let client = Client::new("BRIEF", &login("SCRAM-SHA-512", "alice", PASSWORD));
    assert!(
        client
            .run(&["cluster", "check"])
            .exits(0)
            .text()
            .contains("SCRAM-SHA-512, for 1 s at a time")
    );
    outlasts_its_sessions(&client, "live-scram", Duration::from_secs(1));
}

#[test]
fn a_long_send_logs_in_again_before_its_sessions_end() {
    let client = Client::new("BRIEF", &login("SCRAM-SHA-512", "alice", PASSWORD));
    let trickle =
        ["produce", "written", "--value", "${index}", "--repeat", "25", "--delay", "100ms"];
    client.run(&trickle).exits(0);
    assert_eq!(client.run(&["search", "written", "--count"]).exits(0).text(), "25\n");
}

#[test]
fn a_tail_renews_its_token() {
    let lifetime = Duration::from_secs(5);
    let endpoint = TokenEndpoint::start(lifetime).unwrap();
    let client = Client::new("BRIEF", &oauth(&endpoint, TokenEndpoint::SECRET, SCOPE));
    outlasts_its_sessions(&client, "live-oauth", lifetime / 2);
    assert!(endpoint.grants().len() >= 2);
}

/// No broker here checks AWS's signatures. These show that one is made and reaches a broker.
#[cfg(feature = "msk-iam")]
#[test]
fn msk_iam_signs_with_the_credentials_of_the_environment_or_says_that_there_are_none() {
    let iam = "security.protocol=SASL_SSL\nssl.truststore.location=@/ca.jks\nsasl.aws.region=eu-west-1\n\
               sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;";
    let home = tempfile::tempdir().unwrap();
    let mut client = Client::new("SASL", iam);
    client.variables.push(("HOME", home.path().display().to_string()));
    client.fails_at("login", "no AWS credentials");
    client.variables.extend([
        ("AWS_ACCESS_KEY_ID", "AKIDKSIFTTEST".into()),
        ("AWS_SECRET_ACCESS_KEY", "aws-s3cret".into()),
    ]);
    client.fails_at("login", "not enabled there");
    let handler = "sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler";
    let search =
        client.run(&["search", "orders", "-X", "sasl.mechanism=OAUTHBEARER", "-X", handler]);
    search.exits(2).says("the broker refused the token");
}
