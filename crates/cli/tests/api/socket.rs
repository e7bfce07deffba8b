//! The WebSocket, used as a page uses it.

use std::collections::{HashMap, VecDeque};
use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, HandshakeError, Message, WebSocket};

use crate::server::{HANG, Server};

pub struct Socket {
    pub inner: WebSocket<TcpStream>,
    cluster: String,
    /// Events that came while another stream was waited for. They are not acknowledged yet.
    pub waiting: HashMap<u64, VecDeque<Value>>,
}

impl Socket {
    pub fn open(server: &Server) -> Self {
        Self::try_open(server, &server.token, &format!("http://{}", server.host)).unwrap()
    }

    /// Fails with the status of the refusal.
    pub fn try_open(server: &Server, token: &str, origin: &str) -> Result<Self, u16> {
        let request =
            ClientRequestBuilder::new(format!("ws://{}/api/streams", server.host).parse().unwrap())
                .with_header("origin", origin)
                .with_sub_protocol("ksift")
                .with_sub_protocol(format!("token.{token}"));
        let stream = TcpStream::connect(&server.host).unwrap();
        stream.set_read_timeout(Some(HANG)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((inner, _)) => {
                Ok(Self { inner, cluster: server.cluster.clone(), waiting: HashMap::new() })
            }
            Err(HandshakeError::Failure(tungstenite::Error::Http(refusal))) => {
                Err(refusal.status().as_u16())
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub fn send(&mut self, message: Value) {
        self.inner.send(Message::text(message.to_string())).unwrap();
    }

    pub fn start(&mut self, id: u64, request: Value) {
        self.begin("search", id, request);
    }

    pub fn begin(&mut self, kind: &str, id: u64, request: Value) {
        self.send(json!({"type": kind, "id": id, "cluster": self.cluster, "request": request}));
    }

    pub fn stop(&mut self, id: u64) {
        self.send(json!({"type": "stop", "id": id}));
    }

    /// Reads until `count` events of the stream wait.
    pub fn receive(&mut self, id: u64, count: usize) {
        while self.waiting.get(&id).map_or(0, VecDeque::len) < count {
            let mut message: Value =
                serde_json::from_str(self.inner.read().unwrap().to_text().unwrap()).unwrap();
            self.waiting
                .entry(message["id"].as_u64().unwrap())
                .or_default()
                .push_back(message["event"].take());
        }
    }

    /// Acknowledges each event that is taken.
    pub fn events(&mut self, id: u64) -> impl Iterator<Item = Value> {
        std::iter::from_fn(move || {
            self.receive(id, 1);
            self.send(json!({"type": "ack", "id": id}));
            self.waiting.get_mut(&id)?.pop_front()
        })
    }

    #[track_caller]
    pub fn until(&mut self, id: u64, kind: &str) -> Value {
        let ends =
            |event: &Value| [kind, "done", "error"].iter().any(|kind| event["type"] == *kind);
        let event = self.events(id).find(ends).unwrap();
        assert_eq!(event["type"], kind, "{event}");
        event
    }
}
