//! Opening a connection: the socket, then the exchange of versions.

use std::ops::RangeInclusive;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{ApiVersionsRequest, ApiVersionsResponse};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::buffers::Buffers;
use crate::connection::{Call, Connection};
use crate::{Address, Error, Settings};

impl Call for ApiVersionsRequest {
    // Azure Event Hubs resets the connection on version 4.
    const SPOKEN: RangeInclusive<i16> = 0..=3;
}

pub(crate) async fn open(
    address: &Address,
    settings: &Settings,
    buffers: &Buffers,
) -> Result<Connection, Error> {
    let unreachable = |reason: String| Error::Unreachable { address: address.clone(), reason };
    let waited = settings.connect_timeout;
    let socket = timeout(waited, TcpStream::connect((address.host.as_str(), address.port)))
        .await
        .map_err(|_| Error::Silent { address: address.clone(), waited })?
        .and_then(|socket| socket.set_nodelay(true).map(|()| socket))
        .map_err(|error| unreachable(error.to_string()))?;
    let mut connection = Connection::new(
        Box::new(socket),
        address.clone(),
        &settings.client_id,
        waited,
        buffers.clone(),
    );
    negotiate(&mut connection).await?;
    connection.timeout = settings.request_timeout;
    Ok(connection)
}

async fn negotiate(connection: &mut Connection) -> Result<(), Error> {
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
