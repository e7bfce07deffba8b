//! Long work, as messages of JSON for either transport.
//!
//! A [`Stream`] is the client's end of a task on the engine's runtime. That of a search or a tail
//! moves its events through an outbox, and asks for more only as the client takes them.

pub mod event;
pub mod lines;
mod newest;
mod outbox;
pub mod request;
pub mod socket;

use std::sync::Arc;
use std::time::Duration;

use ksift_config::serve::Limits;
use ksift_engine::{Cluster, Event, Plan, Search};
use ksift_filter::Projection;
use serde::Serialize;
use tokio::sync::{Notify, mpsc};

use crate::app::{App, Task};
use crate::error::Result;
use crate::query::given;
use crate::row::JsonRows;
use event::{SearchEvent, Stop, Summary};
use outbox::Outbox;
use request::SearchRequest;

/// A page ends once its rows are this large, since a browser has to hold them all.
const MAX_PAGE_BYTES: usize = 256 << 20;
/// What a tail may hold back for a client that is behind.
const MAX_HELD_BYTES: usize = 16 << 20;

/// What one search may take of the server.
struct Bounds {
    timeout: Option<Duration>,
    /// Of a page of recent records, which is held whole.
    recent_bytes: usize,
    held_bytes: usize,
}

impl Bounds {
    fn of(app: &App) -> Self {
        let limits = app.team().ok().map(|team| team.limits);
        let share =
            |among: fn(&Limits) -> usize| limits.map_or(usize::MAX, |it| it.memory / among(&it));
        Self {
            timeout: limits.map(|limits| limits.timeout),
            recent_bytes: share(|limits| limits.workers).min(MAX_PAGE_BYTES),
            held_bytes: share(|limits| limits.tails).min(MAX_HELD_BYTES),
        }
    }
}

/// The task's end of a stream.
#[derive(Clone)]
pub struct Client(mpsc::Sender<String>);

impl Client {
    /// Waits for room. If the client has gone, so has the task.
    pub async fn tell(&self, event: &impl Serialize) {
        _ = self.0.send(serde_json::to_string(event).expect("an event is plain data")).await;
    }
}

/// Dropping it cancels the work.
pub struct Stream {
    messages: mpsc::Receiver<String>,
    task: Option<Task<()>>,
}

impl Stream {
    /// If `work` fails, the stream ends with an `error` event.
    pub fn spawn<W>(app: &App, work: impl FnOnce(Client) -> W) -> Self
    where
        W: Future<Output = Result<()>> + Send + 'static,
    {
        let (sender, messages) = mpsc::channel(2);
        Self { messages, task: Some(app.on_engine(work(Client(sender)))) }
    }

    /// Plans the search. Once `stop` is notified, it ends with a cursor.
    pub async fn search(
        app: &App,
        cluster: Cluster,
        request: SearchRequest,
        stop: Arc<Notify>,
    ) -> Result<Self> {
        let run = app.on_engine(Run::start(cluster, request, Bounds::of(app))).await?;
        Ok(Self::spawn(app, |client| async move {
            run.deliver(&client.0, &stop).await;
            Ok(())
        }))
    }

    /// The next event, as JSON.
    pub async fn next(&mut self) -> Option<String> {
        if let Some(message) = self.messages.recv().await {
            return Some(message);
        }
        // Even a panic must not look like the end of the matches.
        let error = self.task.take()?.await.err()?;
        Some(SearchEvent::Error { error }.json())
    }
}

struct Run {
    is_recent: bool,
    max_page_bytes: usize,
    rows: Arc<JsonRows>,
    search: Search,
    outbox: Outbox,
    /// Of the rows so far. A tail has no page.
    page_bytes: Option<usize>,
}

impl Run {
    async fn start(cluster: Cluster, request: SearchRequest, bounds: Bounds) -> Result<Self> {
        let (mut limits, trim) = (request.limits()?, request.trim()?);
        if !request.tail {
            limits.timeout = limits.timeout.into_iter().chain(bounds.timeout).min();
        }
        let mut outbox = Outbox::new(request.display()?, bounds.held_bytes);
        let (query, cursor) = (request.query.resolve(cluster.sources())?, given(&request.cursor));
        let planned = match request.tail {
            true => Plan::tail(&cluster, query, cursor).await,
            false => Plan::search(&cluster, query, cursor).await,
        };
        let plan = planned.map_err(|error| request.query.blame(error))?;

        let projection = plan.projection().cloned();
        let (from_ms, to_ms) = plan.window();
        outbox.push(&SearchEvent::Started {
            topics: plan.topics().into_iter().map(str::to_owned).collect(),
            columns: projection.iter().flat_map(Projection::labels).map(str::to_owned).collect(),
            from_ms,
            to_ms,
        });
        let is_recent = plan.query().recent;
        let rows = Arc::new(JsonRows::new(plan.matcher(), projection, trim));
        let search = plan.run(Some(rows.clone()), limits);
        let page_bytes = (!request.tail).then_some(0);
        let max_page_bytes = if is_recent { bounds.recent_bytes } else { MAX_PAGE_BYTES };
        Ok(Self { is_recent, max_page_bytes, rows, search, outbox, page_bytes })
    }

    async fn deliver(mut self, client: &mpsc::Sender<String>, stop: &Notify) {
        let summary = loop {
            let event = tokio::select! {
                biased;
                () = stop.notified() => {
                    self.search.cancel();
                    continue;
                }
                room = client.reserve(), if !self.outbox.is_empty() => {
                    let Some((room, message)) = room.ok().zip(self.outbox.pop()) else { return };
                    room.send(message);
                    continue;
                }
                event = self.search.next(), if self.outbox.has_room() => event,
            };
            match event {
                Event::Rows(rows) => {
                    self.page_bytes = self.page_bytes.map(|bytes| bytes + rows.bytes().len());
                    self.outbox.push_rows(&rows);
                }
                Event::Progress(progress) => self.outbox.push_progress(progress),
                Event::Sweeping => self.outbox.push(&SearchEvent::Sweeping),
                Event::Live => self.outbox.push(&SearchEvent::Live),
                Event::Problem(problem) => {
                    self.outbox.push(&SearchEvent::Problem { problem: (&problem).into() });
                }
                Event::Notice(message) => self.outbox.push(&SearchEvent::Notice { message }),
                Event::Done(summary) => break *summary,
            }
            if self.is_page_full() {
                self.search.cancel();
            }
        };
        let summary = self.conclude(summary).await;
        self.outbox.push(&SearchEvent::Done { summary });
        while let Some(message) = self.outbox.pop()
            && client.send(message).await.is_ok()
        {}
    }

    fn is_page_full(&self) -> bool {
        // Recent records stay in the engine until all are found.
        let held = if self.is_recent { self.rows.written() } else { 0 };
        self.page_bytes.is_some_and(|sent| sent.max(held) >= self.max_page_bytes)
    }

    async fn conclude(&mut self, summary: ksift_engine::Summary) -> Box<Summary> {
        let hints = self.search.hints(&summary).await;
        let mut summary = Box::new(Summary::new(summary, hints));
        if matches!(summary.stop, Stop::Cancelled) && self.is_page_full() {
            summary.stop = Stop::SizeLimit;
        }
        summary
    }
}
