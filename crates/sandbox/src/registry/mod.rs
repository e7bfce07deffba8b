//! An in-memory Schema Registry that speaks Confluent's API.
//!
//! It has ids, GUIDs, subjects, versions, references, contexts and soft deletes. It checks neither
//! syntax nor compatibility, so a test can register a broken schema.

mod api;
mod http;
mod protobuf;
mod schema;
mod store;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;

use crate::background::Background;
use crate::script::Script;
pub use schema::{Registered, Schema};
use store::Store;

/// A request that the registry received.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub method: String,
    /// The path and the query, as they were sent.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
}

/// What goes wrong with one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// This HTTP status, with an error in the registry's own form.
    Status(u16),
    /// Status 200 with this body, as a proxy's login page might be.
    Body(String),
    /// The right answer, but late.
    Delay(Duration),
}

#[derive(Default)]
struct Shared {
    store: Mutex<Store>,
    /// The `Authorization` header that every request must have.
    authorization: Mutex<Option<String>>,
    script: Script<Request, Fault>,
}

/// A running registry. It stops when dropped.
///
/// ```
/// use ksift_sandbox::registry::{Registry, Schema};
///
/// let registry = Registry::start()?;
/// let in_default = registry.register("orders-value", Schema::avro(r#""string""#));
/// let in_context = registry.register(":.staging:orders-value", Schema::avro(r#""long""#));
/// assert_eq!((in_default.id, in_context.id), (1, 1));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Registry {
    shared: Arc<Shared>,
    address: SocketAddr,
    _background: Background,
}

impl Registry {
    /// Starts on a free port.
    pub fn start() -> io::Result<Self> {
        Self::start_on(0)
    }

    /// Starts on this loopback port; 0 takes a free one.
    pub fn start_on(port: u16) -> io::Result<Self> {
        let background = Background::start()?;
        let (listener, address) = background.listen(port)?;
        let shared = Arc::<Shared>::default();
        background.spawn(http::serve(listener, shared.clone()));
        Ok(Self { shared, address, _background: background })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Adds a version to a subject, unless it has that schema already. `:.name:subject` is a subject
    /// in a context. Each context counts its ids from 1.
    pub fn register(&self, subject: &str, schema: Schema) -> Registered {
        self.shared.store.lock().register(subject, schema, None).registered
    }

    /// The same, with an id of the caller's choice, as an import gives.
    pub fn register_with_id(&self, subject: &str, schema: Schema, id: u32) -> Registered {
        self.shared.store.lock().register(subject, schema, Some(id)).registered
    }

    /// Soft-deletes a version: it is then found only by id, by GUID or with `deleted=true`.
    pub fn delete(&self, subject: &str, version: u32) {
        let deleted = self.shared.store.lock().delete(subject, Some(version));
        assert!(!deleted.is_empty(), "subject {subject} has no version {version}");
    }

    /// From now on, answers 401 to requests without this user and password.
    pub fn require_basic(&self, user: &str, password: &str) {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        *self.shared.authorization.lock() = Some(format!("Basic {encoded}"));
    }

    /// From now on, answers 401 to requests without this token.
    pub fn require_bearer(&self, token: &str) {
        *self.shared.authorization.lock() = Some(format!("Bearer {token}"));
    }

    /// Shows each request to `hook` before it is answered, in place of any earlier hook.
    pub fn on_request(&self, hook: impl FnMut(&Request) -> Option<Fault> + Send + 'static) {
        self.shared.script.set_hook(hook);
    }

    /// The requests received, oldest first; at most the last 100,000.
    pub fn requests(&self) -> Vec<Request> {
        self.shared.script.requests()
    }
}
