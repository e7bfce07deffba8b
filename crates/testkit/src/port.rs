//! Loopback ports that stay a cluster's own while one of its brokers is down.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, bail};

use crate::tools;

/// Below the range from which systems pick ephemeral ports, so no outgoing connection takes one.
const CANDIDATES: std::ops::Range<u16> = 21_000..30_000;

/// A port that no other cluster will choose while this value lives.
pub(crate) struct Port {
    pub(crate) number: u16,
    _lock: File,
}

impl Port {
    pub(crate) fn exactly(number: u16) -> Result<Self> {
        let lock = File::create(tools::folder("ports")?.join(number.to_string()))?;
        let taken = || format!("port {number} is in use");
        lock.try_lock().with_context(taken)?;
        TcpListener::bind((Ipv4Addr::LOCALHOST, number)).with_context(taken)?;
        Ok(Self { number, _lock: lock })
    }

    pub(crate) fn any() -> Result<Self> {
        // Checkouts with caches of their own cannot see each other's locks: start them apart.
        let start = std::process::id() as usize % 200 * 40;
        match CANDIDATES.skip(start).find_map(|n| Self::exactly(n).ok()) {
            Some(port) => Ok(port),
            None => bail!("no free port in {CANDIDATES:?}"),
        }
    }
}
