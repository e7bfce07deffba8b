//! The benchmark broker's listeners with TLS and SCRAM: one near, and one behind a delay.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ksift_testkit::{Certificates, Cluster, ClusterBuilder, DelayLine, Sasl, tools};

pub const ROUND_TRIP: Duration = Duration::from_millis(30);

const NEAR: &str = "NEAR";
const FAR: &str = "FAR";
const USER: &str = "bench";
const PASSWORD: &str = "bench-password";

#[derive(Clone)]
pub struct Secured {
    pub near: String,
    pub far: String,
    pub login: Login,
}

/// The same settings in the form that each program takes.
#[derive(Clone)]
pub struct Login {
    /// For ksift and kcat.
    pub librdkafka: PathBuf,
    pub java: PathBuf,
    pub franz_go: [String; 3],
}

/// Starts `builder`'s broker with both listeners.
pub fn start(mut builder: ClusterBuilder) -> Result<(Cluster, Secured)> {
    let certificates = Certificates::get()?;
    let line = DelayLine::bind()?;
    let far = line.address()?.to_string();
    for listener in [NEAR, FAR] {
        builder = (builder.listener(listener, "SASL_SSL"))
            .certificate(listener, &certificates.path("broker.both.pem"))
            .logins(listener, &[Sasl::Scram512, Sasl::Plain(USER, PASSWORD)]);
    }
    let cluster = builder.scram_user(USER, PASSWORD).advertise(FAR, &far).start()?;
    line.serve(cluster.listener(FAR).parse()?, ROUND_TRIP);
    let secured =
        Secured { near: cluster.listener(NEAR), far, login: login(&certificates.path("ca.pem"))? };
    Ok((cluster, secured))
}

fn login(ca: &str) -> Result<Login> {
    let write = |name: &str, lines: String| {
        let path = tools::folder("bench")?.join(name);
        std::fs::write(
            &path,
            format!("security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n{lines}\n"),
        )?;
        anyhow::Ok(path)
    };
    let librdkafka =
        format!("ssl.ca.location={ca}\nsasl.username={USER}\nsasl.password={PASSWORD}");
    let java = format!(
        "ssl.truststore.type=PEM\nssl.truststore.location={ca}\n\
         sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
         username=\"{USER}\" password=\"{PASSWORD}\";"
    );
    Ok(Login {
        librdkafka: write("librdkafka.properties", librdkafka)?,
        java: write("java.properties", java)?,
        franz_go: [format!("-ca={ca}"), format!("-user={USER}"), format!("-password={PASSWORD}")],
    })
}
