//! How to reach a cluster.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use crate::Error;
use crate::batch::Codec;
use crate::sasl::Mechanism;

/// All that a [`Client`](crate::Client) needs to know.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Brokers to ask first. One that answers is enough.
    pub bootstrap: Vec<Address>,
    /// Shared by all connections, so that later ones resume the TLS session of the first.
    pub tls: Option<Arc<rustls::ClientConfig>>,
    pub sasl: Option<Arc<dyn Mechanism>>,
    /// Where to connect in place of a broker's own address. The first that applies is used.
    pub rewrites: Vec<Rewrite>,
    pub client_id: String,
    /// Where this client runs, so that brokers can direct it to a replica nearby.
    pub rack: Option<String>,
    /// For opening a connection and for the broker's first answer on it.
    pub connect_timeout: Duration,
    /// How long a broker may stay silent in the middle of a request.
    pub request_timeout: Duration,
    /// How long a failing partition is tried before a search starts without it, unless another
    /// replica may take it over.
    pub start_patience: Duration,
    /// How long a failing partition is tried during a search before the rest of it is given up.
    pub read_patience: Duration,
    /// How long a batch that keeps failing is sent again.
    pub write_patience: Duration,
    /// For the batches that are produced.
    pub codec: Codec,
}

impl Settings {
    /// The defaults, for a list such as `kafka-1:9092,kafka-2:9092`.
    pub fn new(bootstrap: &str) -> Result<Self, Error> {
        let addresses = bootstrap.split([',', ' ']).filter(|address| !address.is_empty());
        let addresses = addresses.map(str::parse).collect::<Result<Vec<_>, _>>()?;
        if addresses.is_empty() {
            return Err(Error::BadAddress(bootstrap.to_owned()));
        }
        Ok(Self {
            bootstrap: addresses,
            tls: None,
            sasl: None,
            rewrites: Vec::new(),
            client_id: "ksift".to_owned(),
            rack: None,
            connect_timeout: Duration::from_secs(5),
            request_timeout: Duration::from_secs(30),
            start_patience: Duration::from_secs(12),
            read_patience: Duration::from_secs(30),
            write_patience: Duration::from_secs(120),
            codec: Codec::Lz4,
        })
    }

    /// Where the socket for the broker at `address` goes. TLS and Kerberos still expect the
    /// broker's own name there.
    pub fn route(&self, address: &Address) -> Address {
        let rewritten = self.rewrites.iter().find_map(|rewrite| rewrite.apply(address));
        rewritten.unwrap_or_else(|| address.clone())
    }
}

/// A broker's host and port.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl FromStr for Address {
    type Err = Error;

    /// Reads `host`, `host:port` or `[::1]:port`. As in Kafka's own clients, a listener name such
    /// as `PLAINTEXT://` may come first, and has no effect.
    fn from_str(text: &str) -> Result<Self, Error> {
        let (host, port) = host_and_port(text).ok_or_else(|| Error::BadAddress(text.to_owned()))?;
        Ok(Self { host, port: port.unwrap_or(9092) })
    }
}

fn host_and_port(text: &str) -> Option<(String, Option<u16>)> {
    let address = text.split_once("://").map_or(text, |(_, address)| address).trim();
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !address.ends_with(']') => (host, Some(port.parse().ok()?)),
        _ => (address, None),
    };
    let host = host.trim_start_matches('[').trim_end_matches(']');
    (!host.is_empty()).then(|| (host.to_owned(), port))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

/// `FROM=TO`, for a broker behind a tunnel or in a container.
///
/// A side without a port stands for every port, and the host `*` on the left for every host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    from: (String, Option<u16>),
    to: (String, Option<u16>),
}

impl Rewrite {
    fn apply(&self, address: &Address) -> Option<Address> {
        let (host, port) = &self.from;
        let applies = (host == "*" || host.eq_ignore_ascii_case(&address.host))
            && port.is_none_or(|port| port == address.port);
        let (host, port) = &self.to;
        applies.then(|| Address { host: host.clone(), port: port.unwrap_or(address.port) })
    }
}

impl FromStr for Rewrite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let sides = text.split_once('=');
        let sides = sides.and_then(|(from, to)| host_and_port(from).zip(host_and_port(to)));
        let (from, to) = sides.ok_or_else(|| Error::BadRewrite(text.to_owned()))?;
        Ok(Self { from, to })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bootstrap_lists_are_read_as_kafka_clients_read_them() {
        let settings = Settings::new("a:1, PLAINTEXT://b:2,[::1]:3,c,[::2]").unwrap();
        let shown: Vec<_> = settings.bootstrap.iter().map(Address::to_string).collect();
        assert_eq!(shown, ["a:1", "b:2", "[::1]:3", "c:9092", "[::2]:9092"]);
    }

    #[test]
    fn an_address_with_no_host_or_a_bad_port_is_refused() {
        for bad in ["", ",", ":9092", "a:port", "a:70000"] {
            assert!(matches!(Settings::new(bad), Err(Error::BadAddress(_))), "{bad}");
        }
    }

    #[test]
    fn the_first_rewrite_that_applies_routes_an_address() {
        let mut settings = Settings::new("a:1").unwrap();
        let rules = ["a:1=tunnel:11", "B=[::1]", "*:7=any:77"];
        settings.rewrites = rules.map(|rule| rule.parse().unwrap()).into();
        let route = |address: &str| settings.route(&address.parse().unwrap()).to_string();
        assert_eq!(
            ["a:1", "a:2", "b:7", "c:7"].map(route),
            ["tunnel:11", "a:2", "[::1]:7", "any:77"]
        );
    }
}
