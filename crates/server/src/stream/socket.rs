//! All of a page's streams on one WebSocket, since a browser allows only six HTTP/1.1 connections.
//!
//! A browser reads a socket as fast as it can, whether or not the page keeps up. So the page
//! acknowledges each message, and a stream that is too far ahead waits, while the others go on.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Notify, Semaphore, mpsc};
use tokio::task::JoinSet;
use utoipa::ToSchema;

use super::Stream;
use super::event::SearchEvent;
use super::request::SearchRequest;
use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::export::{self, ExportEvent, ExportRequest};
use crate::extract::{MAX_BODY_BYTES, deserialize};
use crate::send::event::SendEvent;
use crate::send::import::{self, ImportRequest};
use crate::send::produce::{self, ProduceRequest};
use crate::send::replay::{self, ReplayRequest};
use crate::team::{Deed, Work};

const MAX_STREAMS: usize = 64;
/// How many messages of one stream may be unacknowledged.
const WINDOW: usize = 8;

/// A message with a `request` starts a stream, under an id that no running one has.
// The request is read later, so that a mistake in it fails its own stream and not the socket.
#[derive(Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ClientMessage {
    /// Gives `SearchEvent`s.
    Search {
        id: u32,
        cluster: String,
        #[schema(value_type = SearchRequest)]
        request: Value,
    },
    /// Gives `ExportEvent`s.
    Export {
        id: u32,
        cluster: String,
        #[schema(value_type = ExportRequest)]
        request: Value,
    },
    /// Gives `SendEvent`s.
    Produce {
        id: u32,
        cluster: String,
        #[schema(value_type = ProduceRequest)]
        request: Value,
    },
    /// Gives `SendEvent`s.
    Import {
        id: u32,
        cluster: String,
        #[schema(value_type = ImportRequest)]
        request: Value,
    },
    /// Gives `SendEvent`s.
    Replay {
        id: u32,
        cluster: String,
        #[schema(value_type = ReplayRequest)]
        request: Value,
    },
    /// One more message of the stream has been dealt with.
    Ack { id: u32 },
    /// Ends the stream, with its summary or report.
    Stop { id: u32 },
}

impl ClientMessage {
    /// What it starts, on which cluster, and the request.
    fn work(&self) -> Option<(Deed, &str, &Value)> {
        Some(match self {
            Self::Search { cluster, request, .. } => (Deed::Search, cluster, request),
            Self::Export { cluster, request, .. } => (Deed::Export, cluster, request),
            Self::Produce { cluster, request, .. } => (Deed::Produce, cluster, request),
            Self::Import { cluster, request, .. } => (Deed::Import, cluster, request),
            Self::Replay { cluster, request, .. } => (Deed::Replay, cluster, request),
            Self::Ack { .. } | Self::Stop { .. } => return None,
        })
    }
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes what `addressed` writes")]
pub struct ServerMessage {
    id: u32,
    event: Event,
}

#[derive(ToSchema)]
#[serde(untagged)]
#[schema(as = StreamEvent)]
#[expect(dead_code, reason = "it describes what `addressed` writes")]
enum Event {
    Search(SearchEvent),
    Export(ExportEvent),
    Send(SendEvent),
}

enum Request {
    Search(SearchRequest),
    Export(ExportRequest),
    Produce(ProduceRequest),
    Import(ImportRequest),
    Replay(ReplayRequest),
}

fn addressed(id: u32, event: &str) -> Message {
    Message::text(format!(r#"{{"id":{id},"event":{event}}}"#))
}

/// Open the WebSocket for searches, tails, exports and sends
///
/// The client sends `ClientMessage`s and gets `ServerMessage`s. A browser offers the subprotocols
/// `ksift` and `token.TOKEN`. Closing the socket cancels its streams.
#[utoipa::path(get, path = "/api/streams", responses((status = 101, description = "The socket is open.")))]
pub async fn streams(
    app: App,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let upgrade = upgrade.map_err(|error| ApiError::new(Code::BadRequest, error))?;
    let limited = upgrade.max_message_size(MAX_BODY_BYTES).max_frame_size(MAX_BODY_BYTES);
    Ok(limited.protocols(["ksift"]).on_upgrade(|socket| serve(app, socket)))
}

async fn serve(app: App, socket: WebSocket) {
    let (mut sink, incoming) = socket.split();
    let (outgoing, mut queued) = mpsc::channel(1);
    let member = app.member().ok().map(|(team, user)| (team.clone(), user.clone()));
    let logged_out = async {
        let (team, user) = member?;
        team.logged_out(&user).await;
        Some("the login has ended")
    };
    let session = Session { app, outgoing, controls: HashMap::new(), tasks: JoinSet::new() };
    // Apart from the listening, so that a stop is heard while a write waits.
    let write = async {
        while let Some(message) = queued.recv().await
            && sink.send(message).await.is_ok()
        {}
    };
    let objection = tokio::select! {
        objection = session.listen(incoming) => objection,
        Some(reason) = logged_out => Some(reason),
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
            let message: Option<ClientMessage> = match message {
                Ok(Message::Text(text)) => serde_json::from_str(&text).ok(),
                Ok(Message::Ping(_) | Message::Pong(_)) => continue,
                Ok(Message::Close(_)) => return None,
                Ok(Message::Binary(_)) | Err(_) => None,
            };
            let Some(message) = message else {
                return Some("expected a ClientMessage, as text, within the size limit");
            };
            let work = message.work().zip(self.app.member().ok());
            let work = work.map(|((deed, cluster, request), (team, user))| {
                team.begin(user, deed, cluster, request)
            });
            let (id, cluster, request) = match message {
                ClientMessage::Search { id, cluster, request } => {
                    (id, cluster, deserialize(request).map(Request::Search))
                }
                ClientMessage::Export { id, cluster, request } => {
                    (id, cluster, deserialize(request).map(Request::Export))
                }
                ClientMessage::Produce { id, cluster, request } => {
                    (id, cluster, deserialize(request).map(Request::Produce))
                }
                ClientMessage::Import { id, cluster, request } => {
                    (id, cluster, deserialize(request).map(Request::Import))
                }
                ClientMessage::Replay { id, cluster, request } => {
                    (id, cluster, deserialize(request).map(Request::Replay))
                }
                // A stream may end while these are on their way.
                ClientMessage::Ack { id } => {
                    self.controls.get(&id).inspect(|control| control.acknowledge());
                    continue;
                }
                ClientMessage::Stop { id } => {
                    self.controls.get(&id).inspect(|control| control.stop.notify_one());
                    continue;
                }
            };
            if self.controls.contains_key(&id) {
                return Some("a running stream has that id");
            }
            self.start(id, cluster, request, work).await;
        }
    }

    async fn start(
        &mut self,
        id: u32,
        cluster: String,
        request: Result<Request>,
        work: Option<Result<Work>>,
    ) {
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
            let tell =
                async |event: SearchEvent| _ = outgoing.send(addressed(id, &event.json())).await;
            let run = async {
                let work = work.transpose()?;
                let serve = async {
                    let stream = control.open(&app, cluster, request).await?;
                    control.forward(id, stream, &outgoing, work.as_ref()).await;
                    Ok(())
                };
                let Some(work) = &work else { return serve.await };
                if let Some(position) = work.position() {
                    tell(SearchEvent::Queued { position }).await;
                }
                work.run(&control.stop, serve).await
            };
            if let Err(error) = run.await {
                tell(SearchEvent::Error { error }).await;
            }
            id
        });
    }
}

impl Control {
    fn acknowledge(&self) {
        if self.credit.available_permits() < WINDOW {
            self.credit.add_permits(1);
        }
    }

    async fn open(&self, app: &App, cluster: String, request: Result<Request>) -> Result<Stream> {
        let opening = async {
            let (request, stop) = (request?, self.stop.clone());
            let cluster = app.cluster(cluster).await?;
            match request {
                Request::Search(request) => Stream::search(app, cluster, request, stop).await,
                Request::Export(request) => Ok(export::open(app, cluster, request, stop)),
                Request::Produce(request) => produce::open(app, cluster, request, stop).await,
                Request::Import(request) => import::open(app, cluster, request, stop).await,
                Request::Replay(request) => replay::open(app, cluster, request, stop).await,
            }
        };
        tokio::select! {
            // A send that has begun must end with its report.
            biased;
            stream = opening => stream,
            () = self.stop.notified() => {
                Err(ApiError::new(Code::Cancelled, "stopped before it began"))
            }
        }
    }

    async fn forward(
        &self,
        id: u32,
        mut stream: Stream,
        outgoing: &mpsc::Sender<Message>,
        work: Option<&Work>,
    ) {
        let observe = |event: &String| work.iter().for_each(|it| it.observe(event.as_bytes()));
        while let Some(event) = stream.next().await.inspect(observe)
            && let Ok(credit) = self.credit.acquire().await
            && outgoing.send(addressed(id, &event)).await.is_ok()
        {
            credit.forget();
        }
    }
}
