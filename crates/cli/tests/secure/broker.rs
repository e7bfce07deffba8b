//! The broker that these tests share, and a client's settings for it.

use std::process::Command;
use std::sync::LazyLock;

use ksift_testkit::{Certificates, Cluster, Sasl, tools};
use tempfile::NamedTempFile;

use crate::ksift::{Ksift, Outcome};

/// Every secret in these tests holds this, and no output may.
const SECRET_MARK: &str = "s3cret";
pub const PASSWORD: &str = "pass-s3cret";
pub const SCOPE: &str = "kafka";

pub struct Broker {
    pub cluster: Cluster,
    #[cfg(feature = "kerberos")]
    pub realm: ksift_testkit::Realm,
}

pub static BROKER: LazyLock<Broker> = LazyLock::new(|| {
    let (plain, oauth) = (Sasl::Plain("alice", PASSWORD), Sasl::OAuthBearer { scope: SCOPE });
    let builder = Cluster::builder()
        .setting("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
        .setting("super.users", "User:ANONYMOUS;User:alice;User:CN=client")
        .scram_user("alice", PASSWORD)
        .scram_user("reader", PASSWORD)
        .listener("TLS", "SSL")
        .listener("MUTUAL", "SSL")
        .client_certificates("MUTUAL", &file("ca.pem"))
        // As Kafka's own manual long had people set it up.
        .listener("OLD", "SSL")
        .certificate("OLD", &file("version-1.both.pem"))
        .client_certificates("OLD", &file("ca.pem"))
        .listener_setting("OLD", "ssl.enabled.protocols", "TLSv1.2")
        .advertise("OLD", "localhost")
        .listener("SASL", "SASL_SSL")
        .logins("SASL", &[plain, Sasl::Scram256, Sasl::Scram512, oauth])
        .listener("BRIEF", "SASL_SSL")
        .logins("BRIEF", &[Sasl::Scram512, oauth])
        .listener_setting("BRIEF", "scram-sha-512.connections.max.reauth.ms", 1000)
        .listener_setting("BRIEF", "oauthbearer.connections.max.reauth.ms", 3_600_000)
        .listener("CLEAR", "SASL_PLAINTEXT")
        .logins("CLEAR", &[Sasl::Scram512])
        // Its port is bound on 127.0.0.1 alone.
        .listener("ASTRAY", "PLAINTEXT")
        .advertise("ASTRAY", "127.0.0.2");
    let builder = ["TLS", "MUTUAL", "SASL", "BRIEF"]
        .iter()
        .fold(builder, |builder, listener| builder.certificate(listener, &file("broker.both.pem")));
    #[cfg(feature = "kerberos")]
    let (builder, realm) = crate::kerberos::add_listener(builder);

    let cluster = builder.start().unwrap();
    let script = tools::workspace().join("crates/cli/tests/secure/prepare.py");
    tools::run(tools::python().unwrap().arg(script).arg(cluster.bootstrap())).unwrap();
    Broker {
        cluster,
        #[cfg(feature = "kerberos")]
        realm,
    }
});

pub fn file(name: &str) -> String {
    Certificates::get().unwrap().path(name)
}

pub fn address(listener: &str) -> String {
    BROKER.cluster.listener(listener)
}

pub fn produce(topic: &str, value: &str) {
    let script = r#"echo "$0" | kcat -P -b "$1" -t "$2""#;
    tools::run(Command::new("sh").args(["-c", script, value, &address("PLAINTEXT"), topic]))
        .unwrap();
}

/// The settings for a login with a password, over TLS.
pub fn login(mechanism: &str, user: &str, password: &str) -> String {
    format!(
        "security.protocol=SASL_SSL\nssl.ca.location=@/ca.pem\nsasl.mechanism={mechanism}\n\
         sasl.username={user}\nsasl.password={password}\n"
    )
}

/// A properties file for one listener.
pub struct Client {
    pub properties: NamedTempFile,
    pub variables: Vec<(&'static str, String)>,
}

impl Client {
    /// In `settings`, `@/` stands for the folder of certificates.
    pub fn new(listener: &str, settings: &str) -> Self {
        let properties = NamedTempFile::new().unwrap();
        let text = format!(
            "bootstrap.servers={}\n{}",
            address(listener),
            settings.replace("@/", &file(""))
        );
        std::fs::write(&properties, text).unwrap();
        Self { properties, variables: vec![("AWS_EC2_METADATA_DISABLED", "true".to_owned())] }
    }

    pub fn ksift(&self, arguments: &[&str]) -> Ksift {
        let ksift = Ksift::new(arguments).args(&["-F", self.properties.path().to_str().unwrap()]);
        self.variables.iter().fold(ksift, |ksift, (name, value)| ksift.env(name, value))
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        discreet(self.ksift(arguments).run())
    }

    #[track_caller]
    pub fn finds_the_orders(&self) {
        has_the_orders(self.run(&["search", "orders"]));
    }

    /// A search fails with `words`, and the check with the same at `stage`. Patience would last a
    /// day, so a failure that is retried shows as a hang.
    #[track_caller]
    pub fn fails_at(&self, stage: &str, words: &str) {
        let search = self.run(&["search", "orders", "-X", "default.api.timeout.ms=86400000"]);
        assert!(search.exits(2).says(words).stdout.is_empty());
        let steps = self.run(&["cluster", "check"]).exits(2).json_lines();
        let failed: Vec<_> = steps.iter().filter(|step| step["outcome"] == "failed").collect();
        let [step] = failed[..] else { panic!("{steps:?}") };
        assert!(
            step["stage"] == stage && step["detail"].as_str().unwrap().contains(words),
            "{step}"
        );
    }
}

#[track_caller]
pub fn has_the_orders(search: Outcome) {
    let mut values: Vec<_> =
        search.complete().iter().map(|record| record.text().to_owned()).collect();
    values.sort();
    assert_eq!(values, Vec::from_iter((0..9).map(|number| format!("orders-{number}"))));
}

/// Checks that no password or token was printed.
#[track_caller]
pub fn discreet(outcome: Outcome) -> Outcome {
    let printed = format!("{}{}", outcome.text(), outcome.stderr);
    assert!(!printed.contains(SECRET_MARK) && !printed.contains("eyJ"), "{printed}");
    outcome
}
