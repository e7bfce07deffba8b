//! A connection as two halves, so that requests can be sent while earlier ones await their responses.

use std::marker::PhantomData;
use std::time::Duration;

use kafka_protocol::protocol::{Decodable, HeaderVersion, StrBytes};
use tokio::io::{AsyncWriteExt, ReadHalf, WriteHalf};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::Instant;

use crate::buffers::Buffers;
use crate::connection::{Call, Connection, Stream, failure, garbled, read_body, write_frame};
use crate::{Address, Error};

pub(crate) struct Requests<R> {
    writer: WriteHalf<Box<dyn Stream>>,
    version: i16,
    client_id: StrBytes,
    last_id: i32,
    retires: Option<Instant>,
    frame: Vec<u8>,
    expected: UnboundedSender<i32>,
    kind: PhantomData<R>,
}

pub(crate) struct Responses<R> {
    reader: ReadHalf<Box<dyn Stream>>,
    version: i16,
    address: Address,
    timeout: Duration,
    /// How much longer than usual the next response may take.
    pause: Duration,
    buffers: Buffers,
    expected: UnboundedReceiver<i32>,
    kind: PhantomData<R>,
}

impl Connection {
    pub fn into_pipeline<R: Call>(self, version: i16) -> (Requests<R>, Responses<R>) {
        let Self { address, timeout, retires, stream, client_id, buffers, last_id, .. } = self;
        let ((reader, writer), (sent, expected)) = (tokio::io::split(stream), unbounded_channel());
        let (frame, pause, kind) = (Vec::new(), Duration::ZERO, PhantomData);
        (
            Requests { writer, version, client_id, last_id, retires, frame, expected: sent, kind },
            Responses { reader, version, address, timeout, pause, buffers, expected, kind },
        )
    }
}

impl<R: Call> Requests<R> {
    /// Whether the broker will soon end the login session. A first request always goes.
    pub fn has_retired(&self) -> bool {
        !self.frame.is_empty() && self.retires.is_some_and(|retires| Instant::now() >= retires)
    }

    /// If writing fails so does reading, which alone sees a TLS alert that says why.
    pub async fn send(&mut self, request: &R) {
        self.last_id = self.last_id.wrapping_add(1);
        self.frame.clear();
        write_frame(request, self.version, self.last_id, &self.client_id, &mut self.frame);
        _ = self.expected.send(self.last_id);
        if self.writer.write_all(&self.frame).await.is_ok() {
            _ = self.writer.flush().await;
        }
    }
}

impl<R: Call> Responses<R> {
    /// `None` once the other half is dropped and all its requests are answered.
    pub async fn next(&mut self) -> Result<Option<R::Response>, Error> {
        let Some(id) = self.expected.recv().await else { return Ok(None) };
        let (expected, silence) =
            ((id, R::Response::header_version(self.version)), self.timeout + self.pause);
        let body = read_body(&mut self.reader, expected, &self.buffers, silence).await;
        body.and_then(|mut body| R::Response::decode(&mut body, self.version).map_err(garbled))
            .map(Some)
            .map_err(|error| failure(&self.address, silence, error))
    }

    /// A broker that throttles ignores the connection for a time that it names (KIP-219).
    pub fn expect_pause(&mut self, millis: i32) {
        self.pause = Duration::from_millis(millis.try_into().unwrap_or(0));
    }
}
