//! Real Apache Kafka, and other people's clients, for tests and the benchmark.
//!
//! [`tools`] downloads and builds what is needed, once, into one cache folder. A [`ClusterBuilder`]
//! starts brokers from those jars, on loopback, and gives a [`Cluster`], whose brokers end when it
//! is dropped or its process dies. Most tests need no cluster of their own: they use topics of their
//! own on the broker at [`shared_bootstrap`], which `cargo xtask test` starts.
//!
//! For secured listeners there are [`Certificates`], a [`TokenEndpoint`] and a Kerberos [`Realm`].

mod broker;
mod builder;
mod certificates;
mod cluster;
mod delay;
mod kerberos;
mod port;
mod secure;
mod tap;
mod tokens;
pub mod tools;

pub use builder::ClusterBuilder;
pub use certificates::Certificates;
pub use cluster::Cluster;
pub use delay::DelayLine;
pub use kerberos::Realm;
pub use secure::Sasl;
pub use tap::{Seen, Tap};
pub use tokens::TokenEndpoint;

/// The release of Apache Kafka that runs unless a test asks for another.
pub const KAFKA_VERSION: &str = "4.4.0";

/// The environment variable that holds the shared broker's address.
pub const BOOTSTRAP_VARIABLE: &str = "KSIFT_TEST_BOOTSTRAP";

/// The address of the broker that tests share.
///
/// # Panics
/// When there is none, so that a test that needs Kafka cannot pass without it.
pub fn shared_bootstrap() -> String {
    let address = std::env::var(BOOTSTRAP_VARIABLE).unwrap_or_else(|_| {
        panic!(
            "this test needs Kafka: run `cargo xtask test`, \
             or `cargo xtask kafka up` and set {BOOTSTRAP_VARIABLE} as it says"
        )
    });
    let first = address.split(',').next().unwrap_or_default();
    if let Err(error) = std::net::TcpStream::connect(first) {
        panic!("no broker answers at {BOOTSTRAP_VARIABLE}={address}: {error}");
    }
    address
}
