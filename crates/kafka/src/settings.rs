//! How to reach a cluster.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::Error;

/// All that a [`Client`](crate::Client) needs to know.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Brokers to ask first. One that answers is enough.
    pub bootstrap: Vec<Address>,
    pub client_id: String,
    /// Where this client runs, so that brokers can direct it to a replica nearby.
    pub rack: Option<String>,
    /// For opening a connection and for the broker's first answer on it.
    pub connect_timeout: Duration,
    /// How long a broker may stay silent in the middle of a request.
    pub request_timeout: Duration,
    /// How long a failing partition is tried before a search starts without it. Kafka takes nine
    /// seconds to replace a leader that died.
    pub start_patience: Duration,
    /// How long a failing partition is tried during a search before the rest of it is given up.
    pub read_patience: Duration,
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
            client_id: "ksift".to_owned(),
            rack: None,
            connect_timeout: Duration::from_secs(5),
            request_timeout: Duration::from_secs(30),
            start_patience: Duration::from_secs(12),
            read_patience: Duration::from_secs(30),
        })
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
        let bad = || Error::BadAddress(text.to_owned());
        let address = text.split_once("://").map_or(text, |(_, address)| address).trim();
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !address.ends_with(']') => {
                (host, port.parse().map_err(|_| bad())?)
            }
            _ => (address, 9092),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']');
        if host.is_empty() {
            return Err(bad());
        }
        Ok(Self { host: host.to_owned(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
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
}
