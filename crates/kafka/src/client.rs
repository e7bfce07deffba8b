//! The pool of connections to a cluster's brokers.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};

use crate::buffers::Buffers;
use crate::connection::{Call, Connection};
use crate::{Address, BrokerId, Error, Settings, connect};

const MAX_IDLE_CONNECTIONS_PER_BROKER: usize = 32;
/// Load balancers drop idle connections without a word, Azure's after four minutes.
const MAX_IDLE_TIME: Duration = Duration::from_secs(180);
/// How long one broker has to answer before the next is asked as well.
const HEAD_START: Duration = Duration::from_millis(750);

/// A handle on one cluster. Clones share their connections.
///
/// A call has a connection to itself. A broker works through one connection's requests one at a
/// time, so calls that run side by side get a connection each, and dropping a call disturbs no other.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
}

struct Shared {
    settings: Settings,
    buffers: Buffers,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub brokers: BTreeMap<BrokerId, Address>,
    /// Brokers that have asked for a pause, and until when.
    pub throttled: HashMap<BrokerId, Instant>,
    idle: HashMap<Address, Vec<(Connection, Instant)>>,
}

impl Client {
    /// Connects to nothing until the first call.
    pub fn new(settings: Settings) -> Self {
        Self {
            shared: Arc::new(Shared {
                settings,
                buffers: Buffers::default(),
                state: Mutex::default(),
            }),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().expect("not poisoned")
    }

    /// Sends one request to a broker. `request` is given the negotiated version.
    pub(crate) async fn call<R: Call>(
        &self,
        broker: BrokerId,
        request: impl Fn(i16) -> R + Sync,
    ) -> Result<R::Response, Error> {
        Ok(self.call_all(broker, |version| vec![request(version)]).await?.remove(0))
    }

    /// Sends several requests to a broker in one round trip.
    pub(crate) async fn call_all<R: Call>(
        &self,
        broker: BrokerId,
        requests: impl Fn(i16) -> Vec<R> + Sync,
    ) -> Result<Vec<R::Response>, Error> {
        let address = self.state().brokers.get(&broker).cloned().ok_or(Error::NoLeader)?;
        self.call_at(&address, &requests).await
    }

    /// Sends a request that any broker can answer, and takes the first answer.
    pub(crate) async fn call_any<R: Call>(
        &self,
        request: impl Fn(i16) -> R + Sync,
    ) -> Result<R::Response, Error> {
        let requests = |version| vec![request(version)];
        let addresses = self.candidates();
        let mut untried = addresses.iter();
        let mut calls = FuturesUnordered::new();
        let mut first_error = None;
        loop {
            calls.extend(untried.next().map(|address| self.call_at(address, &requests)));
            tokio::select! {
                answer = calls.next() => match answer {
                    Some(Ok(mut responses)) => return Ok(responses.remove(0)),
                    Some(Err(error)) => _ = first_error.get_or_insert(error),
                    None => return Err(first_error.unwrap_or(Error::BadAddress(String::new()))),
                },
                () = sleep(HEAD_START), if untried.len() > 0 => {}
            }
        }
    }

    /// Every address known, first those with a connection open.
    fn candidates(&self) -> Vec<Address> {
        let state = self.state();
        let bootstrap = &self.settings().bootstrap;
        let advertised = state.brokers.values().filter(|address| !bootstrap.contains(address));
        let mut addresses: Vec<_> = bootstrap.iter().chain(advertised).cloned().collect();
        addresses.sort_by_key(|address| state.idle.get(address).is_none_or(Vec::is_empty));
        addresses
    }

    async fn call_at<R: Call>(
        &self,
        address: &Address,
        requests: &(impl Fn(i16) -> Vec<R> + Sync),
    ) -> Result<Vec<R::Response>, Error> {
        if let Some(connection) = self.take_idle(address) {
            match self.call_on(connection, requests).await {
                // The broker closed it while it was idle, and most likely its fellows too.
                Err(Error::Disconnected { .. }) => _ = self.state().idle.remove(address),
                answer => return answer,
            }
        }
        let connection = connect::open(address, self.settings(), &self.shared.buffers).await?;
        self.call_on(connection, requests).await
    }

    async fn call_on<R: Call>(
        &self,
        mut connection: Connection,
        requests: &(impl Fn(i16) -> Vec<R> + Sync),
    ) -> Result<Vec<R::Response>, Error> {
        let version = connection.version::<R>()?;
        let responses = connection.call(&requests(version), version).await?;
        let mut state = self.state();
        let idle = state.idle.entry(connection.address.clone()).or_default();
        if idle.len() < MAX_IDLE_CONNECTIONS_PER_BROKER {
            idle.push((connection, Instant::now()));
        }
        Ok(responses)
    }

    fn take_idle(&self, address: &Address) -> Option<Connection> {
        let mut state = self.state();
        let idle = state.idle.get_mut(address)?;
        idle.retain(|(_, since)| since.elapsed() < MAX_IDLE_TIME);
        idle.pop().map(|(connection, _)| connection)
    }
}
