//! The pool of connections to a cluster's brokers.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, TryFutureExt};
use kafka_protocol::messages::MetadataRequest;
use tokio::time::{Instant, sleep};

use crate::connect::Connector;
use crate::connection::{Call, Connection};
use crate::{Address, BrokerId, Error, Partition, Progress, Settings, Store};

const MAX_IDLE_CONNECTIONS_PER_BROKER: usize = 32;
/// Load balancers drop idle connections without a word, Azure's after four minutes.
const MAX_IDLE_TIME: Duration = Duration::from_secs(180);
/// How long one broker has to answer before the next is asked as well.
const HEAD_START: Duration = Duration::from_millis(750);
const MAX_FETCHES: usize = 20;
/// Brokers that take this long to answer at best need more fetches under way than there are cores.
const DISTANT: Duration = Duration::from_millis(4);

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// A handle on one cluster. Clones share their connections.
///
/// A call has a connection to itself. A broker works through one connection's requests one at a
/// time, so calls that run side by side get a connection each, and dropping a call disturbs no other.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
}

struct Shared {
    connector: Connector,
    state: Mutex<State>,
    store: Option<Arc<dyn Store>>,
}

#[derive(Default)]
pub(crate) struct State {
    pub brokers: BTreeMap<BrokerId, Address>,
    /// Brokers that have asked for a pause, and until when.
    pub throttled: HashMap<BrokerId, Instant>,
    /// Since when each has sent nothing but such requests.
    pub starved: HashMap<BrokerId, Instant>,
    /// The broker that last answered what any broker can.
    informant: Option<Address>,
    /// Whether it told nothing new about a partition that fails. A broker that is cut off from the
    /// controller goes on giving its last view, so the next in turn is asked.
    pub doubts_informant: bool,
    /// The least time that any call has taken.
    round_trip: Option<Duration>,
    idle: HashMap<Address, Vec<(Connection, Instant)>>,
}

impl Client {
    /// Connects to nothing until the first call.
    pub fn new(settings: Settings) -> Self {
        Self::with_store(settings, None)
    }

    /// Reads topics, offsets and batches from `store`. Any other call fails.
    pub fn offline(store: Arc<dyn Store>) -> Self {
        Self::with_store(Settings::new("offline").expect("it has the form of a host"), Some(store))
    }

    fn with_store(settings: Settings, store: Option<Arc<dyn Store>>) -> Self {
        let connector = Connector::new(settings);
        Self { shared: Arc::new(Shared { connector, state: Mutex::default(), store }) }
    }

    pub fn is_offline(&self) -> bool {
        self.shared.store.is_some()
    }

    pub(crate) fn store(&self) -> Option<&(dyn Store + 'static)> {
        self.shared.store.as_deref()
    }

    pub fn settings(&self) -> &Settings {
        &self.shared.connector.settings
    }

    /// The cluster's brokers, at the addresses that they advertise.
    pub async fn brokers(&self) -> Result<BTreeMap<BrokerId, Address>, Error> {
        self.metadata(Some(&[])).await?;
        Ok(self.state().brokers.clone())
    }

    /// Opens a new connection and makes one request on it, noting in `progress` how far it got.
    pub async fn probe(&self, address: &Address, progress: &mut Progress) -> Result<(), Error> {
        let request = MetadataRequest::default()
            .with_topics(Some(Vec::new()))
            .with_allow_auto_topic_creation(false);
        self.call_on_new(address, &|_| vec![request.clone()], progress).await.map(drop)
    }

    /// How many fetches to keep under way. While one for each core is being read, another is on its
    /// way. Distant brokers need more.
    pub fn fetches_at_once(&self) -> usize {
        match self.state().round_trip {
            Some(time) if time > DISTANT => MAX_FETCHES,
            _ => (2 * *CORES).clamp(4, MAX_FETCHES),
        }
    }

    /// How long `partition` is tried before a search starts without it.
    ///
    /// Kafka takes nine seconds to replace a leader that died, and longer if its controller died
    /// too. That is worth waiting for only if there is another replica, and if the cluster can be
    /// reached at the addresses that it advertises.
    pub fn start_patience(&self, partition: &Partition) -> Duration {
        let Settings { start_patience, read_patience, .. } = *self.settings();
        let has_worked = |address| self.shared.connector.has_worked(address);
        let may_fail_over = partition.replicas > 1 && self.state().brokers.values().any(has_worked);
        if may_fail_over { read_patience } else { start_patience }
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

    /// A connection to a broker that does not go back to the pool.
    pub(crate) async fn own_connection(&self, broker: BrokerId) -> Result<Connection, Error> {
        let address = self.state().brokers.get(&broker).cloned().ok_or(Error::NoLeader)?;
        match self.take_idle(&address) {
            Some(connection) => Ok(connection),
            None => Box::pin(self.shared.connector.open(&address, &mut Progress::default())).await,
        }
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
        let mut errors = Vec::new();
        loop {
            calls.extend(untried.next().map(|address| {
                self.call_at(address, &requests).map_ok(move |responses| (address, responses))
            }));
            tokio::select! {
                answer = calls.next() => match answer {
                    Some(Ok((address, mut responses))) => {
                        let mut state = self.state();
                        (state.informant, state.doubts_informant) = (Some(address.clone()), false);
                        return Ok(responses.remove(0));
                    }
                    // The other brokers would refuse too, and repeats can lock an account.
                    Some(Err(error @ Error::Login { .. })) => return Err(error),
                    Some(Err(error)) => errors.push(error),
                    None => return Err(most_telling(errors)),
                },
                () = sleep(HEAD_START), if untried.len() > 0 => {}
            }
        }
    }

    /// Every address known, from the informant on, and first those with a connection open.
    fn candidates(&self) -> Vec<Address> {
        let state = self.state();
        let bootstrap = &self.settings().bootstrap;
        let advertised = state.brokers.values().filter(|address| !bootstrap.contains(address));
        let mut addresses: Vec<_> = bootstrap.iter().chain(advertised).cloned().collect();
        let informant = addresses.iter().position(|known| Some(known) == state.informant.as_ref());
        addresses.rotate_left(informant.map_or(0, |at| at + usize::from(state.doubts_informant)));
        if !state.doubts_informant {
            addresses.sort_by_key(|address| state.idle.get(address).is_none_or(Vec::is_empty));
        }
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
        self.call_on_new(address, requests, &mut Progress::default()).await
    }

    async fn call_on_new<R: Call>(
        &self,
        address: &Address,
        requests: &(impl Fn(i16) -> Vec<R> + Sync),
        progress: &mut Progress,
    ) -> Result<Vec<R::Response>, Error> {
        if self.is_offline() {
            return Err(Error::Offline);
        }
        let connector = &self.shared.connector;
        // Boxed, since a handshake's state would otherwise swell the future of every call.
        let connection = Box::pin(connector.open(address, progress)).await?;
        let answer = self.call_on(connection, requests).await;
        match answer {
            Ok(_) => connector.note_working(address),
            Err(error) => return Err(Box::pin(connector.explain_call(address, error)).await),
        }
        answer
    }

    async fn call_on<R: Call>(
        &self,
        mut connection: Connection,
        requests: &(impl Fn(i16) -> Vec<R> + Sync),
    ) -> Result<Vec<R::Response>, Error> {
        let version = connection.version::<R>()?;
        let requests = requests(version);
        let version = requests.iter().map(R::newest_version).fold(version, i16::min);
        let started = Instant::now();
        let responses = connection.call(&requests, version).await?;
        let took = started.elapsed();
        let mut state = self.state();
        state.round_trip = Some(state.round_trip.map_or(took, |least| least.min(took)));
        let idle = state.idle.entry(connection.address.clone()).or_default();
        if idle.len() < MAX_IDLE_CONNECTIONS_PER_BROKER {
            idle.push((connection, Instant::now()));
        }
        Ok(responses)
    }

    fn take_idle(&self, address: &Address) -> Option<Connection> {
        let mut state = self.state();
        let idle = state.idle.get_mut(address)?;
        let now = Instant::now();
        idle.retain(|(connection, since)| {
            now - *since < MAX_IDLE_TIME && connection.retires.is_none_or(|retires| now < retires)
        });
        idle.pop().map(|(connection, _)| connection)
    }
}

/// The first error that blames the settings, which says more than that another broker is down.
fn most_telling(errors: Vec<Error>) -> Error {
    let first = errors.into_iter().min_by_key(|error| !error.patience(Duration::MAX).is_zero());
    first.unwrap_or(Error::BadAddress(String::new()))
}
