//! Requests and responses on one open connection.

use std::collections::HashMap;
use std::io;
use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::{BufMut, Bytes};
use futures_util::FutureExt;
use kafka_protocol::messages::{ApiKey, RequestHeader, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, Request, StrBytes};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, timeout};

use crate::batch::MAX_BATCH_BYTES;
use crate::buffers::Buffers;
use crate::{Address, Error, tls};

/// The largest batch, and room for what else a fetch may bring.
const MAX_RESPONSE_BYTES: usize = MAX_BATCH_BYTES + (64 << 20);

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

/// A request that ksift makes, with the versions of it that ksift fills in correctly.
pub(crate) trait Call: Request<Response: Send> + Send + Sync {
    const SPOKEN: RangeInclusive<i16>;

    /// The newest version that can carry this very request.
    fn newest_version(&self) -> i16 {
        i16::MAX
    }
}

/// After an error, or a call that was dropped half way, a connection must not be used again.
pub(crate) struct Connection {
    pub address: Address,
    /// The versions that the broker offers, by API key.
    pub offered: HashMap<i16, RangeInclusive<i16>>,
    /// How long the broker may stay silent.
    pub timeout: Duration,
    /// When to stop using it, since the broker will soon end its login session.
    pub retires: Option<Instant>,
    pub stream: Box<dyn Stream>,
    pub client_id: StrBytes,
    pub buffers: Buffers,
    pub last_id: i32,
}

impl Connection {
    pub fn new(
        stream: Box<dyn Stream>,
        address: Address,
        client_id: &str,
        timeout: Duration,
        buffers: Buffers,
    ) -> Self {
        let client_id = client_id.to_owned().into();
        Self {
            address,
            offered: HashMap::new(),
            timeout,
            retires: None,
            stream,
            client_id,
            buffers,
            last_id: 0,
        }
    }

    /// The newest version of `R` that both sides speak.
    pub fn version<R: Call>(&self) -> Result<i16, Error> {
        let offered = self.offered.get(&R::KEY);
        let common =
            offered.and_then(|offered| R::SPOKEN.rev().find(|version| offered.contains(version)));
        common.ok_or_else(|| Error::Unsupported {
            address: self.address.clone(),
            api: ApiKey::try_from(R::KEY).expect("a request has a known key"),
        })
    }

    /// Sends all `requests` without waiting, so that they take one round trip together.
    pub async fn call<R: Call>(
        &mut self,
        requests: &[R],
        version: i16,
    ) -> Result<Vec<R::Response>, Error> {
        let bodies = self.exchange(requests, version).await?;
        bodies.into_iter().map(|body| self.decode(body, version)).collect()
    }

    pub fn decode<T: Decodable>(&self, mut body: Bytes, version: i16) -> Result<T, Error> {
        T::decode(&mut body, version)
            .map_err(|error| failure(&self.address, self.timeout, garbled(error)))
    }

    /// As [`call`](Self::call), but leaves the responses undecoded.
    pub async fn exchange<R: Call>(
        &mut self,
        requests: &[R],
        version: i16,
    ) -> Result<Vec<Bytes>, Error> {
        let (mut frames, mut ids) = (Vec::new(), Vec::new());
        for request in requests {
            self.last_id = self.last_id.wrapping_add(1);
            write_frame(request, version, self.last_id, &self.client_id, &mut frames);
            ids.push(self.last_id);
        }
        let (mut reader, mut writer) = tokio::io::split(&mut self.stream);
        let send = async {
            writer.write_all(&frames).await?;
            writer.flush().await
        };
        // A broker reads the next request only once its last response has left, so sending all
        // before reading any could block both sides.
        let receive = async {
            let mut bodies = Vec::with_capacity(ids.len());
            for id in ids {
                let expected = (id, R::Response::header_version(version));
                bodies.push(read_body(&mut reader, expected, &self.buffers, self.timeout).await?);
            }
            Ok(bodies)
        };
        // If writing fails so does reading, which alone sees a TLS alert that says why.
        let done = tokio::try_join!(send.map(|_: io::Result<()>| Ok(())), receive);
        done.map(|((), bodies)| bodies).map_err(|error| failure(&self.address, self.timeout, error))
    }
}

pub(crate) fn write_frame<R: Call>(
    request: &R,
    version: i16,
    id: i32,
    client_id: &StrBytes,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    out.put_u32(0);
    RequestHeader::default()
        .with_request_api_key(R::KEY)
        .with_request_api_version(version)
        .with_correlation_id(id)
        .with_client_id(Some(client_id.clone()))
        .encode(out, R::header_version(version))
        .and_then(|()| request.encode(out, version))
        .expect("a request holds only what its version allows");
    let (length, body) = out[start..].split_at_mut(size_of::<u32>());
    length.copy_from_slice(&(body.len() as u32).to_be_bytes());
}

/// The next response, which must have this correlation id and header version.
pub(crate) async fn read_body(
    reader: &mut (impl AsyncRead + Unpin),
    (id, header_version): (i32, i16),
    buffers: &Buffers,
    silence: Duration,
) -> io::Result<Bytes> {
    let mut frame = read_frame(reader, buffers, silence).await?;
    let header = ResponseHeader::decode(&mut frame, header_version).map_err(garbled)?;
    if header.correlation_id == id { Ok(frame) } else { Err(garbled("it answers another request")) }
}

/// Names what went wrong on a connection that was open.
pub(crate) fn failure(address: &Address, waited: Duration, error: io::Error) -> Error {
    let address = address.clone();
    if let Some(reason) = tls::cause(&error).and_then(tls::lasting_reason) {
        return Error::Tls { address, reason };
    }
    match error.kind() {
        io::ErrorKind::TimedOut => Error::Silent { address, waited },
        io::ErrorKind::InvalidData => Error::Garbled { address, reason: error.to_string() },
        io::ErrorKind::UnexpectedEof => {
            Error::Disconnected { address, reason: "the broker closed it".to_owned() }
        }
        _ => Error::Disconnected { address, reason: error.to_string() },
    }
}

/// The time-out is on silence, not on the whole response, so a slow link does not trip it.
async fn read_frame(
    reader: &mut (impl AsyncRead + Unpin),
    buffers: &Buffers,
    silence: Duration,
) -> io::Result<Bytes> {
    let length = timeout(silence, reader.read_u32()).await?? as usize;
    if length > MAX_RESPONSE_BYTES {
        return Err(garbled(format!("it declares a length of {length} bytes")));
    }
    let mut frame = buffers.take(length);
    let mut rest = reader.take(length as u64);
    while frame.len() < length {
        if timeout(silence, rest.read_buf(&mut frame)).await?? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(buffers.lend(frame))
}

pub(crate) fn garbled(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.to_string())
}
