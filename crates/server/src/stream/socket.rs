//! All of a page's streams on one WebSocket, since a browser allows only six HTTP/1.1 connections.
//!
//! A browser reads a socket as fast as it can, whether or not the page keeps up. So the page
//! acknowledges each message, and a stream that is too far ahead waits, while the others go on.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::sync::{Notify, Semaphore, mpsc};
use tokio::task::JoinSet;
use utoipa::ToSchema;

use super::Stream;
use super::event::SearchEvent;
use super::request::SearchRequest;
use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::extract::{self, MAX_BODY_BYTES};

const MAX_STREAMS: usize = 64;
/// How many messages of one stream may be unacknowledged.
const WINDOW: usize = 8;

#[derive(Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ClientMessage {
    /// Starts a stream, under an id that no running one has.
    Search {
        id: u32,
        cluster: String,
        // Read later, so that a mistake in it fails its own stream and not the socket.
        #[schema(value_type = SearchRequest)]
        request: serde_json::Value,
    },
    /// One more message of the stream has been dealt with.
    Ack { id: u32 },
    /// Ends the stream with a summary and a cursor.
    Stop { id: u32 },
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes what `addressed` writes")]
pub struct ServerMessage {
    id: u32,
    event: SearchEvent,
}

fn addressed(id: u32, event: &str) -> Message {
    Message::text(format!(r#"{{"id":{id},"event":{event}}}"#))
}

/// Open the WebSocket for searches and tails
///
/// The client sends `ClientMessage`s and gets `ServerMessage`s. A browser offers the subprotocols
/// `ksift` and `token.TOKEN`. Closing the socket cancels its streams.
#[utoipa::path(get, path = "/api/streams", responses((status = 101, description = "The socket is open.")))]
pub async fn streams(
    State(app): State<App>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let upgrade = upgrade.map_err(|error| ApiError::new(Code::BadRequest, error))?;
    let limited = upgrade.max_message_size(MAX_BODY_BYTES).max_frame_size(MAX_BODY_BYTES);
    Ok(limited.protocols(["ksift"]).on_upgrade(|socket| serve(app, socket)))
}

async fn serve(app: App, socket: WebSocket) {
    let (mut sink, incoming) = socket.split();
    let (outgoing, mut queued) = mpsc::channel(1);
    let session = Session { app, outgoing, controls: HashMap::new(), tasks: JoinSet::new() };
    // Apart from the listening, so that a stop is heard while a write waits.
    let write = async {
        while let Some(message) = queued.recv().await
            && sink.send(message).await.is_ok()
        {}
    };
    let objection = tokio::select! {
        objection = session.listen(incoming) => objection,
        () = write => None,
    };
    if let Some(reason) = objection {
        let frame = CloseFrame { code: close_code::POLICY, reason: reason.into() };
        _ = sink.send(Message::Close(Some(frame))).await;
    }
    _ = sink.close().await;
}

struct Session {
    app: App,
    outgoing: mpsc::Sender<Message>,
    controls: HashMap<u32, Arc<Control>>,
    /// Each gives its stream's id. Dropping them cancels the streams.
    tasks: JoinSet<u32>,
}

struct Control {
    credit: Semaphore,
    stop: Arc<Notify>,
}

impl Session {
    /// Ends with the socket, or with a reason to close it.
    async fn listen(mut self, mut incoming: SplitStream<WebSocket>) -> Option<&'static str> {
        loop {
            let message = tokio::select! {
                biased;
                Some(Ok(ended)) = self.tasks.join_next() => {
                    self.controls.remove(&ended);
                    continue;
                }
                message = incoming.next() => message?,
            };
            let message = match message {
                Ok(Message::Text(text)) => serde_json::from_str(&text).ok(),
                Ok(Message::Ping(_) | Message::Pong(_)) => continue,
                Ok(Message::Close(_)) => return None,
                Ok(Message::Binary(_)) | Err(_) => None,
            };
            match message {
                None => return Some("expected a ClientMessage, as text, within the size limit"),
                Some(ClientMessage::Search { id, .. }) if self.controls.contains_key(&id) => {
                    return Some("a running stream has that id");
                }
                Some(ClientMessage::Search { id, cluster, request }) => {
                    self.start(id, cluster, request).await
                }
                // A stream may end while these are on their way.
                Some(ClientMessage::Ack { id }) => {
                    let credit = self.controls.get(&id).map(|control| &control.credit);
                    if let Some(credit) =
                        credit.filter(|credit| credit.available_permits() < WINDOW)
                    {
                        credit.add_permits(1);
                    }
                }
                Some(ClientMessage::Stop { id }) => {
                    self.controls.get(&id).inspect(|control| control.stop.notify_one());
                }
            }
        }
    }

    async fn start(&mut self, id: u32, cluster: String, request: serde_json::Value) {
        let outgoing = self.outgoing.clone();
        if self.controls.len() >= MAX_STREAMS {
            let reason = format!("{MAX_STREAMS} streams are running: stop one first");
            let error = ApiError::new(Code::TooLarge, reason);
            _ = outgoing.send(addressed(id, &SearchEvent::Error { error }.json())).await;
            return;
        }
        let control = Arc::new(Control { credit: Semaphore::new(WINDOW), stop: Arc::default() });
        self.controls.insert(id, control.clone());
        let app = self.app.clone();
        self.tasks.spawn(async move {
            match control.open(&app, cluster, request).await {
                Ok(stream) => control.forward(id, stream, &outgoing).await,
                Err(error) => {
                    _ = outgoing.send(addressed(id, &SearchEvent::Error { error }.json())).await
                }
            }
            id
        });
    }
}

impl Control {
    async fn open(&self, app: &App, cluster: String, request: serde_json::Value) -> Result<Stream> {
        let opening = async {
            let request: SearchRequest = extract::deserialize(request)?;
            Stream::open(app, app.clusters.open(cluster).await?, request, self.stop.clone()).await
        };
        tokio::select! {
            stream = opening => stream,
            () = self.stop.notified() => {
                Err(ApiError::new(Code::Cancelled, "stopped before anything was read"))
            }
        }
    }

    async fn forward(&self, id: u32, mut stream: Stream, outgoing: &mpsc::Sender<Message>) {
        while let Some(event) = stream.next().await
            && let Ok(credit) = self.credit.acquire().await
            && outgoing.send(addressed(id, &event)).await.is_ok()
        {
            credit.forget();
        }
    }
}
