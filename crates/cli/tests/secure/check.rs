use ksift_sandbox::registry::Registry;

use crate::broker::{Client, PASSWORD, address, has_the_orders, login};
use crate::ksift::Outcome;

fn outcomes(check: &Outcome) -> Vec<String> {
    let words = |step: &serde_json::Value| {
        format!("{} {}", step["stage"], step["outcome"]).replace('"', "")
    };
    check.json_lines().iter().map(words).collect()
}

#[test]
fn a_sound_cluster_passes_every_step() {
    let registry = Registry::start().unwrap();
    registry.require_basic("alice", PASSWORD);
    let settings = format!(
        "{}schema.registry.url={}\nbasic.auth.credentials.source=SASL_INHERIT\ngroup.id=unused",
        login("SCRAM-SHA-512", "alice", PASSWORD),
        registry.url()
    );
    let client = Client::new("SASL", &settings);
    let stages =
        ["settings", "name", "connection", "tls", "login", "metadata", "broker", "registry"];
    assert_eq!(
        outcomes(&client.run(&["cluster", "check"]).exits(0)),
        stages.map(|stage| format!("{stage} passed"))
    );
    let table = client.run(&["cluster", "check", "-o", "table"]).exits(0);
    for words in [
        "of no use to ksift: group.id",
        "certificate of CN=broker, from CN=Test CA",
        "1 broker, 7 topics",
    ] {
        assert!(table.text().contains(words), "{}", table.text());
    }

    registry.require_basic("alice", "another");
    let check = client.run(&["cluster", "check"]).exits(2);
    assert_eq!(outcomes(&check)[6..], ["broker passed", "registry failed"]);
}

#[test]
fn an_advertised_address_that_cannot_be_reached_is_named_and_can_be_rewritten() {
    let client = Client::new("ASTRAY", "default.api.timeout.ms=100");
    let advice =
        format!("--rewrite {}=HOST:PORT", address("ASTRAY").replace("127.0.0.1", "127.0.0.2"));
    client.run(&["search", "orders"]).exits(2).says(&advice);
    let check = client.run(&["cluster", "check"]).exits(2);
    assert_eq!(
        outcomes(&check)[3..7],
        ["tls skipped", "login skipped", "metadata passed", "broker failed"]
    );
    assert!(check.text().contains(&advice), "{}", check.text());

    has_the_orders(client.run(&["search", "orders", "--rewrite", "127.0.0.2=127.0.0.1"]));
    client.run(&["cluster", "check", "--rewrite", "*=127.0.0.1"]).exits(0);
}

#[test]
fn a_bootstrap_address_that_is_down_fails_only_if_it_is_the_only_one() {
    let (up, down) = (address("PLAINTEXT"), address("PLAINTEXT").replace("127.0.0.1", "127.0.0.2"));
    let client = Client::new("PLAINTEXT", "");
    let alone = client.run(&["cluster", "check", "-b", &down]).exits(2);
    assert_eq!(
        outcomes(&alone),
        ["settings passed", "name passed", "connection failed", "registry skipped"]
    );
    let together = client.run(&["cluster", "check", "-b", &format!("{down},{up}")]).exits(0);
    assert_eq!(outcomes(&together)[2..4], ["connection passed", "connection warning"]);
}

#[test]
fn checks_that_the_settings_turn_off_are_warned_of() {
    let client =
        Client::new("TLS", "security.protocol=SSL\nenable.ssl.certificate.verification=false");
    assert_eq!(outcomes(&client.run(&["cluster", "check"]).exits(0))[1], "settings warning");
}
