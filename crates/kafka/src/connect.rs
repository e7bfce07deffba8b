//! Opening a connection: the name, the socket, TLS, the exchange of versions, and the login.

use std::collections::HashSet;
use std::io;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{ApiVersionsRequest, ApiVersionsResponse};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;

use crate::buffers::Buffers;
use crate::connection::{Call, Connection, Stream, failure};
use crate::sasl::Login;
use crate::{Address, Error, Settings, tls};

impl Call for ApiVersionsRequest {
    // Azure Event Hubs resets the connection on version 4.
    const SPOKEN: RangeInclusive<i16> = 0..=3;
}

/// How far the opening of a connection got. The fields are filled in order.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub resolved: Vec<SocketAddr>,
    pub connected: Option<SocketAddr>,
    pub tls: Option<tls::Session>,
    /// The broker has answered, and has accepted the login if there is one.
    pub greeted: bool,
    /// After this long the broker wants a new login.
    pub session_lifetime: Option<Duration>,
}

/// Opens connections to one cluster.
pub(crate) struct Connector {
    pub settings: Settings,
    buffers: Buffers,
    /// Addresses that have answered a request. A failure there is a fault, not a wrong setting.
    working: Mutex<HashSet<Address>>,
}

impl Connector {
    pub fn new(settings: Settings) -> Self {
        Self { settings, buffers: Buffers::default(), working: Mutex::default() }
    }

    pub fn note_working(&self, address: &Address) {
        self.working.lock().expect("not poisoned").insert(address.clone());
    }

    pub fn has_worked(&self, address: &Address) -> bool {
        self.working.lock().expect("not poisoned").contains(address)
    }

    pub async fn open(
        &self,
        address: &Address,
        progress: &mut Progress,
    ) -> Result<Connection, Error> {
        match self.greet(address, progress).await {
            Ok(mut connection) => {
                progress.greeted = true;
                connection.timeout = self.settings.request_timeout;
                Ok(connection)
            }
            Err(error) => Err(self.explain_opening(address, progress, error).await),
        }
    }

    async fn greet(&self, address: &Address, progress: &mut Progress) -> Result<Connection, Error> {
        let tls = self.settings.tls.as_ref();
        let mut connection = self.dial(address, tls, progress).await?;
        negotiate(&mut connection).await?;
        if let Some(mechanism) = &self.settings.sasl {
            progress.session_lifetime = Login { mechanism, address }.run(&mut connection).await?;
        }
        Ok(connection)
    }

    /// A connection on which nothing of Kafka's protocol has been said.
    pub async fn dial(
        &self,
        address: &Address,
        tls: Option<&Arc<ClientConfig>>,
        progress: &mut Progress,
    ) -> Result<Connection, Error> {
        let Settings { client_id, connect_timeout: waited, .. } = &self.settings;
        let socket = self.socket(address, progress).await?;
        let stream: Box<dyn Stream> = match tls {
            None => Box::new(socket),
            Some(config) => {
                let name = ServerName::try_from(address.host.clone()).map_err(|error| {
                    Error::Tls { address: address.clone(), reason: error.to_string() }
                })?;
                let stream = within(*waited, tls::handshake(config, name, socket)).await;
                let stream = stream.map_err(|error| failure(address, *waited, error))?;
                progress.tls = tls::Session::of(&stream);
                Box::new(stream)
            }
        };
        Ok(Connection::new(stream, address.clone(), client_id, *waited, self.buffers.clone()))
    }

    pub async fn socket(
        &self,
        address: &Address,
        progress: &mut Progress,
    ) -> Result<TcpStream, Error> {
        let route = self.settings.route(address);
        let waited = self.settings.connect_timeout;
        let connect = async {
            progress.resolved = lookup_host((route.host.as_str(), route.port)).await?.collect();
            let socket = TcpStream::connect(&*progress.resolved).await?;
            socket.set_nodelay(true)?;
            progress.connected = Some(socket.peer_addr()?);
            Ok(socket)
        };
        within(waited, connect).await.map_err(|error| {
            let mut reason = error.to_string();
            if route != *address {
                reason += &format!(" at {route}, to which it is rewritten");
            } else if !self.settings.bootstrap.contains(address) && !self.has_worked(address) {
                reason += &format!(
                    ". The cluster advertises this address: if it is reached another way from here, \
                     add --rewrite {address}=HOST:PORT"
                );
            } else if error.kind() == io::ErrorKind::TimedOut {
                return Error::Silent { address: address.clone(), waited };
            }
            Error::Unreachable { address: address.clone(), reason }
        })
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(limit, work).await?
}

pub(crate) async fn negotiate(connection: &mut Connection) -> Result<(), Error> {
    let request = [ApiVersionsRequest::default()
        .with_client_software_name("ksift".into())
        .with_client_software_version(env!("CARGO_PKG_VERSION").into())];
    let mut version = *ApiVersionsRequest::SPOKEN.end();
    let mut body = connection.exchange(&request, version).await?.remove(0);
    // An older broker refuses in the layout of version 0, which every broker speaks (KIP-511).
    if body.starts_with(&ResponseError::UnsupportedVersion.code().to_be_bytes()) {
        version = 0;
        body = connection.exchange(&request, version).await?.remove(0);
    }
    let response: ApiVersionsResponse = connection.decode(body, version)?;
    Error::check(response.error_code)?;
    connection.offered = response
        .api_keys
        .iter()
        .map(|api| (api.api_key, api.min_version..=api.max_version))
        .collect();
    Ok(())
}
