use std::time::Duration;

use ksift_kafka::sasl::Failure;
use ksift_testkit::TokenEndpoint;

use crate::support::{first_message, refused, setup};

const OAUTH: &str = "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\n";
const HOUR: Duration = Duration::from_secs(3600);

fn librdkafka(endpoint: &TokenEndpoint, secret: &str) -> String {
    format!(
        "{OAUTH}sasl.oauthbearer.method=oidc\nsasl.oauthbearer.token.endpoint.url={}\n\
         sasl.oauthbearer.client.id=alice\nsasl.oauthbearer.client.secret={secret}\n\
         sasl.oauthbearer.scope=kafka\nsasl.oauthbearer.extensions=logicalCluster=lkc-1,identityPoolId=pool-2",
        endpoint.url
    )
}

#[test]
fn java_and_librdkafka_spellings_ask_for_the_same_token_and_send_the_extensions() {
    let endpoint = TokenEndpoint::start(HOUR).unwrap();
    let java = format!(
        "{OAUTH}sasl.oauthbearer.token.endpoint.url={}\n\
         sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler\n\
         sasl.jaas.config=a.OAuthBearerLoginModule required clientId='alice' clientSecret='{}' scope='kafka' \
         extension_logicalCluster='lkc-1' extension_identityPoolId='pool-2';",
        endpoint.url,
        TokenEndpoint::SECRET,
    );
    for text in [java, librdkafka(&endpoint, TokenEndpoint::SECRET)] {
        let message = first_message(&setup(&text));
        assert!(message.starts_with("n,,|auth=Bearer ey"), "{message}");
        assert!(message.ends_with(".|identityPoolId=pool-2|logicalCluster=lkc-1||"), "{message}");
    }
    assert_eq!(endpoint.grants(), ["grant_type=client_credentials&scope=kafka"; 2]);
}

#[test]
fn connections_share_a_token_until_it_is_refused() {
    let endpoint = TokenEndpoint::start(HOUR).unwrap();
    let setup = setup(&librdkafka(&endpoint, TokenEndpoint::SECRET));
    std::thread::scope(|scope| (0..12).for_each(|_| _ = scope.spawn(|| first_message(&setup))));
    assert_eq!(endpoint.grants().len(), 1);
    setup.kafka.sasl.as_ref().unwrap().refused();
    first_message(&setup);
    assert_eq!(endpoint.grants().len(), 2);
}

#[test]
fn a_token_that_has_ended_is_renewed_and_an_outage_may_pass() {
    let endpoint = TokenEndpoint::start(Duration::ZERO).unwrap();
    let mechanism = setup(&librdkafka(&endpoint, TokenEndpoint::SECRET)).kafka.sasl.unwrap();
    let grants_after_start = || mechanism.start("broker").map(|_| endpoint.grants().len());
    assert_eq!(grants_after_start(), Ok(1));
    std::thread::sleep(Duration::from_millis(2));
    endpoint.set_down(true);
    assert!(
        matches!(grants_after_start(), Err(Failure::Passing(reason)) if reason.contains("503"))
    );
    endpoint.set_down(false);
    assert_eq!(grants_after_start(), Ok(2));
}

#[test]
fn a_wrong_secret_is_final_and_is_not_repeated_even_if_the_endpoint_does() {
    let endpoint = TokenEndpoint::start(HOUR).unwrap();
    let mechanism = setup(&librdkafka(&endpoint, "no-s3cret")).kafka.sasl.unwrap();
    let Err(Failure::Final(reason)) = mechanism.start("broker") else { panic!("not final") };
    assert!(
        reason.ends_with("401 Unauthorized: invalid_client: unknown alice:********"),
        "{reason}"
    );
}

#[test]
fn a_given_token_may_be_bare_or_json() {
    for token in
        ["abc", r#"{"access_token": "abc", "expires_in": "60"}"#, r#"{"accessToken": "abc"}"#]
    {
        let setup = setup(&format!("{OAUTH}sasl.oauthbearer.token={token}"));
        assert_eq!(first_message(&setup), "n,,|auth=Bearer abc||");
    }
}

#[test]
fn oauth_settings_that_cannot_work_are_refused() {
    refused(OAUTH, "sasl.oauthbearer.token.endpoint.url: it is missing");
    refused(
        &format!("{OAUTH}sasl.oauthbearer.token.endpoint.url=file:///token"),
        "an http or https URL",
    );
    refused(
        &format!("{OAUTH}sasl.oauthbearer.token=s3cret\nsasl.oauthbearer.extensions=auth=x"),
        "NAME=VALUE pairs",
    );
}
