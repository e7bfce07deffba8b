//! What starts a server, and what must not.

use std::process::Command;

use serde_json::json;

use super::Site;
use crate::server::{Reply, Server, ksift, texts};
use crate::support::{Kafka, Record};

#[track_caller]
fn assert_refused(command: &mut Command, words: &[&str]) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{said}");
    assert!(words.iter().all(|word| said.contains(word)) && !said.contains("s3cret"), "{said}");
}

#[test]
fn with_kpows_variables_nothing_is_allowed_until_one_says_so() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("plain", 1);
    kafka.produce([Record::new(&topic, "v")]);
    let site = Site::without_broker();
    let mut serve = ksift(&["serve"]);
    serve.envs([("PORT", "0"), ("BOOTSTRAP", &kafka.bootstrap), ("BOOTSTRAP_2", &kafka.bootstrap)]);
    serve.envs([("ENVIRONMENT_NAME_2", "Second site"), ("DEFAULT_VALUE_SERDES", "Transit / JSON")]);
    let search = json!({"query": {"topics": [topic]}});
    let team = site.start_with(&mut serve);
    Server::as_client(&team.host, "", "cluster-1").post("{c}/search", search).is(403);

    let team = site.start_with(serve.env("ALLOW_TOPIC_INSPECT", "true"));
    let user = Server::as_client(&team.host, "", "Second%20site");
    assert_eq!(texts(&user.rows(json!({"topics": [topic]}))), ["v"]);
    user.post("{c}/produce", json!({"topic": topic, "records": [{"value": {"text": "v"}}]}))
        .is(403);
    let session = user.get("/api/session").ok();
    assert_eq!(session["formats"]["value"], "transit-json");
    assert_eq!(session["user"]["clusters"].as_array().unwrap().len(), 2);
    Reply::from(user.send("GET", "{c}/topics", &[("host", "rebound.test")], b"")).is(403);
}

#[test]
fn it_does_not_listen_beyond_loopback_without_a_login() {
    // An address for documentation, which no machine has: even a failure of the guard binds nothing.
    let variables = [("BOOTSTRAP", "127.0.0.1:1"), ("KSIFT_LISTEN", "192.0.2.1")];
    assert_refused(ksift(&["serve"]).envs(variables), &["there is no login", "--no-login"]);
}

#[test]
fn a_bad_or_unsupported_variable_is_named() {
    let cases = [
        ("AUTH_PROVIDER_TYPE", "saml", "does not support"),
        ("SASL_JAAS_CONFIG_2", "s3cret", "SASL_JAAS_CONFIG_2"),
        ("SSL_UNHEARD_OF", "s3cret", "does not support"),
        ("ALLOW_TOPIC_INSPECT", "yes", "true or false"),
        ("SAMPLER_N_WORKERS", "0", "above 0"),
        ("KSIFT_SECRET", "s3cret", "32 characters"),
        ("DATA_POLICY_CONFIGURATION_FILE", "", "cannot read"),
        ("KSIFT_PROXY_USER_HEADER", "x-user", "anyone can send a header"),
        ("KSIFT_OIDC_ISSUER", "http://provider.test", "needs https"),
    ];
    for (name, value, words) in cases {
        let variables =
            [("BOOTSTRAP", "127.0.0.1:1"), ("BOOTSTRAP_2", "127.0.0.1:1"), (name, value)];
        assert_refused(ksift(&["serve"]).envs(variables), &[name, words]);
    }
}

#[test]
fn a_mistake_in_any_file_stops_the_start_with_its_line() {
    let cluster =
        "[clusters.a]\nid = 'a'\n[clusters.a.properties]\nbootstrap.servers = '127.0.0.1:1'\n";
    let policy = "policies:\n  - name: n\n    category: c\n    resources: [[cluster, '*']]\n    redaction: Blur\n";
    let cases = [
        ("ksift.toml", format!("port = 0\nalow_inspect = true\n{cluster}"), 2, "allow_inspect"),
        ("ksift.toml", format!("[limits]\n\nworkers = 'many'\n{cluster}"), 3, "limits.workers"),
        ("ksift.toml", format!("rbac_file = 'rbac.yaml'\n{cluster}"), 1, "need a login"),
        ("ksift.toml", format!("{cluster}\nsecurity.protocol = 'TLS'"), 6, "security.protocol"),
        ("ksift.toml", "\u{feff}port = 0\r\nsecret = 's3cret".to_owned(), 2, ""),
        ("users.toml", "[users.a]\nroles = []\npassword = 's3cret'".to_owned(), 3, "Argon2"),
        ("rbac.yaml", "admin_roles: [a]\ntenants: []".to_owned(), 2, "tenants"),
        ("masks.yaml", policy.to_owned(), 5, "Blur"),
    ];
    for (file, text, line, words) in cases {
        let site = Site::without_broker();
        let path = site.write(file, &text);
        let masks = [("DATA_POLICY_CONFIGURATION_FILE", &*path)];
        let mut serve = site.command(if file == "masks.yaml" { &masks } else { &[] });
        assert_refused(&mut serve, &[&format!("{file}, line {line}: "), words]);
    }
}
