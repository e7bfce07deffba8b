//! The broker: its state (`cluster`, `log`), the handles that change it, and the wire (`connection`, `api`).

mod api;
mod cluster;
mod connection;
mod fault;
mod group;
mod log;
mod record;
mod topic;

use std::io;
use std::sync::Arc;

use kafka_protocol::messages::ApiKey;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::background::Background;
use crate::script::Script;
use cluster::Cluster;
pub use fault::{Fault, Request, Target};
pub use group::Group;
pub use record::Record;
pub use topic::{Partition, Topic, Transaction};

/// What the handles and the connections have in common.
#[derive(Default)]
struct Shared {
    cluster: Mutex<Cluster>,
    changed: Notify,
    script: Script<Request, Fault>,
}

impl Shared {
    /// Changes the cluster, and wakes the fetches that wait for data.
    fn change<T>(&self, change: impl FnOnce(&mut Cluster) -> T) -> T {
        let result = change(&mut self.cluster.lock());
        self.changed.notify_waiters();
        result
    }
}

/// A running cluster. It stops when dropped.
///
/// ```
/// use ksift_sandbox::{ApiKey, Fault, Record, Sandbox};
///
/// let kafka = Sandbox::start(1)?;
/// let orders = kafka.create_topic("orders", 3);
/// orders.partition(0).append([Record::new("paid").key("ORD-1").at(1_000)]);
/// kafka.on_request(|request| (request.api == ApiKey::Fetch).then_some(Fault::Empty));
/// assert!(kafka.bootstrap().starts_with("127.0.0.1:"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Sandbox {
    shared: Arc<Shared>,
    pub(crate) background: Background,
}

impl Sandbox {
    /// Starts `brokers` brokers on free ports. Their ids count from 0.
    pub fn start(brokers: usize) -> io::Result<Self> {
        Self::start_on(&vec![0; brokers])
    }

    /// Starts one broker on each of these loopback ports; 0 takes a free one.
    pub fn start_on(ports: &[u16]) -> io::Result<Self> {
        assert!(!ports.is_empty(), "a cluster needs a broker");
        let background = Background::start()?;
        let shared = Arc::<Shared>::default();
        for (broker, &port) in (0..).zip(ports) {
            let (listener, address) = background.listen(port)?;
            shared.cluster.lock().brokers.push(address);
            background.spawn(connection::accept(listener, broker, shared.clone()));
        }
        Ok(Self { shared, background })
    }

    /// Every broker's `host:port`, in order of id, separated by commas.
    pub fn bootstrap(&self) -> String {
        let cluster = self.shared.cluster.lock();
        cluster.brokers.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
    }

    /// Creates a topic whose partition `p` is led by broker `p % brokers`. Topic ids follow the order
    /// of creation: they are the same in every run, and a recreated topic gets a new one.
    pub fn create_topic(&self, name: &str, partitions: i32) -> Topic {
        self.shared.change(|cluster| cluster.create_topic(name));
        let topic = self.topic(name);
        topic.add_partitions(partitions);
        topic
    }

    /// Deletes a topic, and the offsets that groups have committed for it.
    pub fn delete_topic(&self, name: &str) {
        self.shared.change(|cluster| cluster.delete_topic(name));
    }

    /// The topic of this name.
    pub fn topic(&self, name: &str) -> Topic {
        Topic::new(self.shared.clone(), name)
    }

    /// A consumer group, which exists once it has an offset or a member.
    pub fn group(&self, name: &str) -> Group {
        Group::new(self.shared.clone(), name)
    }

    /// Advertises and accepts `api` only up to version `max`, as an older broker would. Below the
    /// oldest version spoken, the API is withdrawn.
    pub fn cap_version(&self, api: ApiKey, max: i16) {
        self.shared.change(|cluster| cluster.version_caps.insert(api as i16, max));
    }

    /// The broker's `fetch.max.bytes`. At 1, each fetch returns a single batch.
    pub fn cap_fetch_bytes(&self, bytes: usize) {
        self.shared.change(|cluster| cluster.fetch_cap = Some(bytes));
    }

    /// Shows each request to `hook` before it is answered, in place of any earlier hook. The hook may
    /// change the cluster through handles that it owns; the answer then shows the change.
    pub fn on_request(&self, hook: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        self.shared.script.set_hook(hook);
    }

    /// The requests received, oldest first; at most the last 100,000.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.script.requests()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // A hook that owns handles would keep the cluster, and so itself, alive for ever.
        self.on_request(|_| None);
    }
}
