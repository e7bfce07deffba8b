//! Listeners with TLS and logins.

use crate::ClusterBuilder;

/// Where Kafka's login modules are.
const MODULES: &str = "org.apache.kafka.common.security";

/// A way of logging in that a listener takes.
#[derive(Clone, Copy, Debug)]
pub enum Sasl<'a> {
    /// With its one user's name and password.
    Plain(&'a str, &'a str),
    /// For the users given to [`ClusterBuilder::scram_user`].
    Scram256,
    Scram512,
    /// Takes unsigned JWTs that have this scope and have not expired.
    OAuthBearer {
        scope: &'a str,
    },
    /// As this service principal, whose key is in this keytab.
    Kerberos {
        principal: &'a str,
        keytab: &'a str,
    },
}

impl Sasl<'_> {
    fn name_and_jaas(self) -> (&'static str, String) {
        let scram = || format!("{MODULES}.scram.ScramLoginModule required;");
        match self {
            Self::Plain(user, password) => (
                "PLAIN",
                format!("{MODULES}.plain.PlainLoginModule required user_{user}=\"{password}\";"),
            ),
            Self::Scram256 => ("SCRAM-SHA-256", scram()),
            Self::Scram512 => ("SCRAM-SHA-512", scram()),
            Self::OAuthBearer { scope } => (
                "OAUTHBEARER",
                format!(
                    "{MODULES}.oauthbearer.OAuthBearerLoginModule required \
                     unsecuredLoginStringClaim_sub=\"broker\" unsecuredValidatorRequiredScope=\"{scope}\";"
                ),
            ),
            Self::Kerberos { principal, keytab } => (
                "GSSAPI",
                format!(
                    "com.sun.security.auth.module.Krb5LoginModule required isInitiator=false \
                     useKeyTab=true storeKey=true keyTab=\"{keytab}\" principal=\"{principal}\";"
                ),
            ),
        }
    }
}

impl ClusterBuilder {
    /// Sets `key` for one listener alone.
    pub fn listener_setting(self, listener: &str, key: &str, value: impl ToString) -> Self {
        self.setting(&format!("listener.name.{}.{key}", listener.to_lowercase()), value)
    }

    /// Has a listener show the certificate in a PEM file, which also holds its key.
    pub fn certificate(self, listener: &str, file: &str) -> Self {
        self.listener_setting(listener, "ssl.keystore.type", "PEM").listener_setting(
            listener,
            "ssl.keystore.location",
            file,
        )
    }

    /// Has a listener require client certificates from the CA in a PEM file.
    pub fn client_certificates(self, listener: &str, ca_file: &str) -> Self {
        self.listener_setting(listener, "ssl.client.auth", "required")
            .listener_setting(listener, "ssl.truststore.type", "PEM")
            .listener_setting(listener, "ssl.truststore.location", ca_file)
    }

    pub fn logins(mut self, listener: &str, mechanisms: &[Sasl]) -> Self {
        let mut names = Vec::new();
        for (name, jaas) in mechanisms.iter().map(|mechanism| mechanism.name_and_jaas()) {
            self = self.listener_setting(
                listener,
                &format!("{}.sasl.jaas.config", name.to_lowercase()),
                jaas,
            );
            names.push(name);
        }
        self.listener_setting(listener, "sasl.enabled.mechanisms", names.join(","))
    }

    /// Adds a user of both SCRAM mechanisms to a new cluster.
    pub fn scram_user(self, user: &str, password: &str) -> Self {
        ["SCRAM-SHA-256", "SCRAM-SHA-512"].iter().fold(self, |builder, mechanism| {
            builder.format_argument(&format!(
                "--add-scram={mechanism}=[name={user},password={password}]"
            ))
        })
    }
}
