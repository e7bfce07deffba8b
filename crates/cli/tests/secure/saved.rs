use std::fs;
use std::time::Duration;

use ksift_testkit::TokenEndpoint;
use tempfile::TempDir;

use crate::broker::{Client, PASSWORD, SCOPE, address, discreet, file, has_the_orders, login};
use crate::ksift::{Ksift, Outcome};

/// A folder for saved clusters.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn ksift(&self, arguments: &[&str]) -> Ksift {
        Ksift::new(arguments).env("KSIFT_CONFIG_DIR", self.0.path().to_str().unwrap())
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> Outcome {
        discreet(self.ksift(arguments).run())
    }

    fn file(&self) -> std::path::PathBuf {
        self.0.path().join("clusters.toml")
    }
}

#[test]
fn a_cluster_is_saved_listed_used_and_removed() {
    let home = Home::new();
    let client = Client::new("SASL", &login("SCRAM-SHA-512", "alice", PASSWORD));
    let add = ["cluster", "add", "prod", "-F", client.properties.path().to_str().unwrap()];
    home.run(&add).exits(0);
    home.run(&add).exits(2).says("--replace");
    home.run(
        &[&add[..], &["--replace", "--read-only", "--max-bytes-per-second", "9000000"]].concat(),
    )
    .exits(0);
    drop(client);

    let listed = &home.run(&["cluster", "list"]).exits(0).json_lines()[0];
    assert_eq!([&listed["name"], &listed["properties"]["sasl.password"]], ["prod", "********"]);
    let table = home.run(&["cluster", "list", "-o", "table"]).exits(0);
    assert!(table.text().contains("read-only, at most 9000000 bytes a second"), "{}", table.text());

    has_the_orders(home.run(&["search", "orders", "--cluster", "prod"]));
    home.run(&["cluster", "check", "prod"]).exits(0);
    home.run(&["topics", "--cluster", "prod", "-X", "sasl.password=no-s3cret"])
        .exits(2)
        .says("login");
    home.run(&["cluster", "remove", "prod"]).exits(0);
    home.run(&["topics", "--cluster", "prod"]).exits(2).says("no cluster is saved as `prod`");
}

#[test]
fn a_secret_from_the_environment_is_not_saved() {
    let home = Home::new();
    let client = Client::new("SASL", &login("PLAIN", "alice", PASSWORD));
    let properties = client.properties.path().to_str().unwrap();
    home.run(&[
        "cluster",
        "add",
        "prod",
        "-F",
        properties,
        "--from-env",
        "sasl.password=PROD_PASSWORD",
    ])
    .exits(0);
    assert!(!fs::read_to_string(home.file()).unwrap().contains(PASSWORD));
    let search = || home.ksift(&["search", "orders", "--cluster", "prod"]);
    search().run().exits(2).says("PROD_PASSWORD is not set");
    has_the_orders(search().env("PROD_PASSWORD", PASSWORD).run());
}

#[test]
fn a_token_comes_from_a_command_in_the_file() {
    let home = Home::new();
    let text = format!(
        "version = 1\n[clusters.prod.properties]\nbootstrap.servers = '{}'\nsecurity.protocol = 'SASL_SSL'\n\
         ssl.ca.location = '{}'\nsasl.mechanism = 'OAUTHBEARER'\nsasl.oauthbearer.token = {{ command = ['/bin/echo', '{}'] }}",
        address("SASL"),
        file("ca.pem"),
        TokenEndpoint::token(SCOPE, Duration::from_secs(3600)),
    );
    fs::write(home.file(), text).unwrap();
    has_the_orders(home.run(&["search", "orders", "--cluster", "prod"]));
    home.run(&["cluster", "list"]).exits(0);
}

#[test]
fn the_environment_names_a_cluster_only_when_nothing_else_does() {
    let home = Home::new();
    home.run(&["cluster", "add", "dev", "-b", &address("PLAINTEXT")]).exits(0);
    let with_variable =
        |arguments: &[&str]| home.ksift(arguments).env("KSIFT_BOOTSTRAP", &address("TLS")).run();
    with_variable(&["search", "orders"]).exits(2).says("expects TLS");
    has_the_orders(with_variable(&["search", "orders", "--cluster", "dev"]));
    has_the_orders(with_variable(&["search", "orders", "-b", &address("PLAINTEXT")]));
}

#[test]
fn a_setting_before_the_command_is_used_or_refused_but_never_dropped() {
    let before = ["-X", "security.protocol=SSL", "topics", "-b", &address("PLAINTEXT")];
    Home::new().run(&before).exits(2).says("without TLS");
    Home::new().run(&[&before[..], &["-X", "client.id=me"]].concat()).exits(2).says("every -X");
}
