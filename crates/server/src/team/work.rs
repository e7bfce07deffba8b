//! One piece of reading or writing, from its place in a queue to its last audit line.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use ksift_policy::Action;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, mpsc, oneshot};

use super::queue::{Queue, Queues, Turn};
use super::{Team, User, login, subject};
use crate::Token;
use crate::error::{ApiError, Code, Result};
use crate::stream::event::SearchEvent;

/// After its time-out, a search has this long to hand over what it found.
const HANDOVER: Duration = Duration::from_secs(60);
/// The counts of a last event that the audit log keeps, each under its last step.
const COUNTS: &[&str] = &[
    "/summary/stop",
    "/summary/progress/scanned",
    "/summary/progress/matched",
    "/records",
    "/bytes",
    "/report/stop",
    "/report/acknowledged",
    "/report/refused",
    "/report/unknown",
];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    Search,
    Tail,
    View,
    Sample,
    Find,
    Download,
    Export,
    Produce,
    Import,
    Replay,
}

impl Deed {
    /// The right that it needs in the cluster that the request is addressed to.
    fn action(self) -> Action {
        match self {
            Self::Search | Self::Tail | Self::View | Self::Sample | Self::Find => Action::Query,
            Self::Download | Self::Export | Self::Replay => Action::Download,
            Self::Produce | Self::Import => Action::Produce,
        }
    }

    fn is_brief(self) -> bool {
        matches!(self, Self::Search | Self::View | Self::Sample | Self::Download)
    }

    fn queue(self, queues: &Queues) -> &Queue {
        match self {
            Self::Tail => &queues.tails,
            _ if self.is_brief() => &queues.searches,
            _ => &queues.jobs,
        }
    }
}

pub struct Work {
    // First, so that the audit line is written before a shutdown sees the turn end.
    entry: Entry,
    turn: Turn,
    has_come: Mutex<Option<oneshot::Receiver<()>>>,
}

/// Dropping it writes how the work ended.
struct Entry {
    team: Arc<Team>,
    user: Arc<User>,
    deed: Deed,
    began: Instant,
    fields: Mutex<Map<String, Value>>,
}

impl Team {
    /// Checks the user's right, and takes a place in a queue.
    pub fn begin(
        self: &Arc<Self>,
        user: &Arc<User>,
        deed: Deed,
        cluster: &str,
        request: &Value,
    ) -> Result<Work> {
        let deed = if deed == Deed::Search && request["tail"] == true { Deed::Tail } else { deed };
        let (team, began) = (self.clone(), Instant::now());
        let entry = Entry { team, user: user.clone(), deed, began, fields: Mutex::default() };
        entry.set("id", &Token::random().as_str()[..16]);
        entry.set("action", deed);
        entry.set("cluster", subject::clipped(cluster));
        entry.set("outcome", "disconnected");
        let subject = subject::of(request).map(|subject| entry.fields().extend(subject));
        let entered = (self.check(user, cluster, Some(deed.action()), request).and(subject))
            .and_then(|()| deed.queue(&self.queues).enter(user.key()));
        let (turn, has_come) = entered.inspect_err(|error| entry.fail(&json!(error)))?;
        Ok(Work { entry, turn, has_come: Mutex::new(Some(has_come)) })
    }
}

impl Work {
    /// Its place in the queue, if it has to wait.
    pub fn position(&self) -> Option<usize> {
        self.turn.position
    }

    /// Waits for its turn, and then for `task`, which must end soon after `stop` is notified.
    pub async fn run<T>(&self, stop: &Notify, task: impl Future<Output = Result<T>>) -> Result<T> {
        let Entry { team, user, deed, .. } = &self.entry;
        let overdue = async {
            tokio::time::sleep(team.limits.timeout + HANDOVER).await;
            Err(ApiError::new(Code::Cancelled, "it took too long, or its answer was not read"))
        };
        let wind_up = async {
            team.stopped().await;
            stop.notify_one();
            std::future::pending().await
        };
        let run = async {
            self.wait(stop).await?;
            tokio::select! {
                result = task => result,
                error = overdue, if deed.is_brief() => error,
                never = wind_up => never,
            }
        };
        let result = tokio::select! {
            biased;
            () = team.logins.ended(user) => Err(login::required()),
            result = run => result,
        };
        result.inspect_err(|error| self.entry.fail(&json!(error)))
    }

    async fn wait(&self, stop: &Notify) -> Result<()> {
        let Some(has_come) = self.has_come.lock().expect("not poisoned").take() else {
            return Ok(());
        };
        let Entry { team, user, .. } = &self.entry;
        tokio::select! {
            biased;
            () = team.stopped() => {
                return Err(ApiError::new(Code::Rejected, "the server is shutting down"));
            }
            _ = has_come => {}
            () = stop.notified() => return Err(ApiError::new(Code::Cancelled, "stopped in the queue")),
        }
        // Work that cannot be written down is not done.
        let mut fields = self.entry.fields().clone();
        fields.insert("outcome".to_owned(), json!("began"));
        team.audit.write(Some(user), user.address, fields.into())
    }

    /// Takes from an event what the audit log says of the work's topics and its end.
    pub fn observe(&self, event: &[u8]) {
        let kind = event.strip_prefix(br#"{"type":""#).unwrap_or_default();
        // A send that is cut off has no report, so its progress is all that tells how far it came.
        let is_send = matches!(self.entry.deed, Deed::Produce | Deed::Import | Deed::Replay);
        let is = |name: &str| kind.starts_with(name.as_bytes());
        if !(is("started") || is("done") || is("error") || (is_send && is("progress"))) {
            return;
        }
        let (entry, event) =
            (&self.entry, serde_json::from_slice::<Value>(event).unwrap_or_default());
        match event["type"].as_str() {
            Some("started") => entry.set("topics", &event["topics"]),
            Some("error") => entry.fail(&event["error"]),
            Some("done") => entry.set("outcome", "done"),
            _ if event["progress"]["checking"] == false => {
                entry.set("acknowledged", &event["progress"]["done"]);
            }
            _ => {}
        }
        for (path, count) in COUNTS.iter().filter_map(|path| Some((path, event.pointer(path)?))) {
            entry.set(path.rsplit('/').next().unwrap_or(path), count);
        }
        if let Some(copied) = event.pointer("/report/replay/topics") {
            entry.set("into_topics", copied);
        }
    }

    /// Does the work of an HTTP route, and stays with its body to the end.
    pub async fn answer(
        self,
        stop: Arc<Notify>,
        route: impl Future<Output = Response>,
    ) -> Response {
        let (head, mut body) = match self.run(&stop, async { Ok(route.await) }).await {
            Ok(response) => response.into_parts(),
            Err(error) => return error.into_response(),
        };
        if !head.status.is_success() {
            let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
            self.entry.fail(&serde_json::from_slice(&bytes).unwrap_or_default());
            body = bytes.into();
        } else if body.size_hint().exact().is_some() {
            self.entry.set("outcome", "done");
        } else {
            let has_events =
                head.headers.get(CONTENT_TYPE).is_some_and(|it| it == "application/x-ndjson");
            body = self.relay(stop, body, has_events);
        }
        Response::from_parts(head, body)
    }

    /// From a task of its own, so that the work ends with its login even if nobody reads.
    fn relay(self, stop: Arc<Notify>, body: Body, has_events: bool) -> Body {
        let (client, mut pieces) = mpsc::channel::<std::io::Result<Bytes>>(1);
        tokio::spawn(async move {
            let copy = async {
                let (mut body, mut bytes) = (body.into_data_stream(), 0);
                let broken = |_| ApiError::new(Code::Unavailable, "the answer was broken off");
                while let Some(piece) = body.try_next().await.map_err(broken)? {
                    if has_events {
                        self.observe(&piece);
                    } else {
                        bytes += piece.len();
                        self.entry.set("bytes", bytes);
                    }
                    if client.send(Ok(piece)).await.is_err() {
                        return Ok(());
                    }
                }
                if !has_events {
                    self.entry.set("outcome", "done");
                }
                Ok(())
            };
            let result = tokio::select! {
                result = self.run(&stop, copy) => result,
                () = client.closed() => Ok(()),
            };
            drop(self);
            let last = match result {
                Ok(()) => return,
                Err(error) if has_events => Ok((SearchEvent::Error { error }.json() + "\n").into()),
                Err(_) => Err(std::io::ErrorKind::UnexpectedEof.into()),
            };
            _ = client.send(last).await;
        });
        Body::from_stream(futures_util::stream::poll_fn(move |context| pieces.poll_recv(context)))
    }
}

impl Entry {
    fn fields(&self) -> std::sync::MutexGuard<'_, Map<String, Value>> {
        self.fields.lock().expect("nothing panics under this lock")
    }

    fn set(&self, name: &str, value: impl Serialize) {
        self.fields().insert(name.to_owned(), json!(value));
    }

    /// `error` is an [`ApiError`]. Only a denial's message is sure to quote nothing that was typed.
    fn fail(&self, error: &Value) {
        match error["code"].as_str() {
            Some("forbidden") => {
                self.set("outcome", "denied");
                self.set("reason", error["message"].as_str().map(subject::clipped));
            }
            Some("unauthorized") => self.set("outcome", "login_ended"),
            Some(code @ ("rejected" | "cancelled")) => self.set("outcome", code),
            code => {
                self.set("outcome", "failed");
                self.set("reason", code);
            }
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.set("ms", self.began.elapsed().as_millis());
        let fields = std::mem::take(&mut *self.fields());
        let (action, outcome) = (&fields["action"], &fields["outcome"]);
        let counters = &self.team.counters;
        counters.add(format!("ksift_work_total{{action={action},outcome={outcome}}}"), 1);
        let elapsed = self.began.elapsed().as_millis() as u64;
        counters.add(format!("ksift_work_milliseconds_total{{action={action}}}"), elapsed);
        _ = self.team.audit.write(Some(&self.user), self.user.address, fields.into());
    }
}
