//! Exports, as downloads.
//!
//! A script gets the file as the answer to its request. A page cannot save such an answer without
//! holding all of it, so it starts a [`Stream`] that tells the progress and gives a ticket, and
//! hands that to the browser's own download.

mod file;
mod request;

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::State;
use futures_util::TryStreamExt;
use ksift_engine::export::{self, Export};
use ksift_engine::{Cluster, Event, Limits, Plan};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use utoipa::{IntoParams, ToSchema};

pub use file::{Download, attachment};
pub use request::ExportRequest;

use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, InPath, Target};
use crate::stream::event::Progress;
use crate::stream::{Client, Stream};

/// `done` or `error` is the last.
#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ExportEvent {
    /// Of the search, when every match is exported.
    Progress { progress: Progress },
    /// The file can be fetched, once, from `/api/downloads/{ticket}`.
    Ready { ticket: String },
    /// The client has been given the whole file.
    Done { name: String, records: u64, bytes: u64, notices: Vec<String> },
    #[expect(dead_code, reason = "it describes how any stream fails")]
    Error { error: ApiError },
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Ticket {
    /// From an export's `ready` event.
    ticket: String,
}

/// Export every match, or some rows
///
/// If the export fails after its first byte, the response is broken off.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/export", params(ClusterName), request_body = ExportRequest,
    responses((status = OK, description = "The file.", content_type = "application/octet-stream")),
)]
pub async fn export_file(
    State(app): State<App>,
    Target(cluster): Target,
    Body(request): Body<ExportRequest>,
) -> Result<Download> {
    let begin = async move {
        let mut exporting = Exporting::start(cluster, request, None).await?;
        let first = exporting.next().await?;
        let (writer, download) = file::open(exporting.name.clone());
        // It ends when the download is dropped.
        tokio::spawn(exporting.write(first, writer));
        Ok(download)
    };
    app.on_engine(begin).await
}

/// Fetch an export that was started on the WebSocket
///
/// A browser's download cannot carry the token, so the ticket stands for it.
#[utoipa::path(
    get, path = "/api/downloads/{ticket}", params(Ticket), security(()),
    responses((status = OK, description = "The file.", content_type = "application/octet-stream")),
)]
pub async fn fetch_export(
    State(app): State<App>,
    InPath(Ticket { ticket }): InPath<Ticket>,
) -> Result<Download> {
    let reason = "the ticket has been used, or its export has ended: export again";
    app.downloads.take(&ticket).ok_or_else(|| ApiError::new(Code::Unauthorized, reason))
}

pub fn open(app: &App, cluster: Cluster, request: ExportRequest, stop: Arc<Notify>) -> Stream {
    let downloads = app.downloads.clone();
    Stream::spawn(app, |client| async move {
        let run = async {
            let mut exporting = Exporting::start(cluster, request, Some(client.clone())).await?;
            // What fails before the first byte leaves no broken file behind.
            let first = exporting.next().await?;
            let (writer, download) = file::open(exporting.name.clone());
            let claim = downloads.add(download);
            client.tell(&ExportEvent::Ready { ticket: claim.id.clone() }).await;
            exporting.write(first, writer).await
        };
        tokio::select! {
            done = run => client.tell(&done?).await,
            () = stop.notified() => return Err(ApiError::new(Code::Cancelled, "it was stopped")),
        }
        Ok(())
    })
}

enum Source {
    Matches(Box<Export>),
    Rows(export::Download),
}

struct Exporting {
    source: Source,
    client: Option<Client>,
    name: String,
    records: u64,
    notices: Vec<String>,
}

impl Exporting {
    async fn start(
        cluster: Cluster,
        request: ExportRequest,
        client: Option<Client>,
    ) -> Result<Self> {
        let ExportRequest { query: asked, form, limit, rows, layout } = request;
        let query = asked.resolve(cluster.sources())?;
        let layout = layout.map(Into::into).unwrap_or_default();
        let (source, stem, records) = if let Some(rows) = rows {
            let places = rows.in_order()?;
            let (stem, count) = (stem(places.iter().map(|at| &*at.topic)), places.len() as u64);
            (
                Source::Rows(export::rows(&cluster, &query, places, form, &layout).await?),
                stem,
                count,
            )
        } else {
            let plan = Plan::search(&cluster, query, None).await.map_err(|e| asked.blame(e))?;
            let (stem, limits) =
                (stem(plan.topics()), Limits { matches: limit, ..Limits::default() });
            (Source::Matches(Export::start(plan, limits, form, &layout).await?.into()), stem, 0)
        };
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
        let name = format!("{stem}-{time}.{}", form.extension());
        Ok(Self { source, client, name, records, notices: Vec::new() })
    }

    /// The next piece of the file. It fails unless the pieces so far are all of it.
    async fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let export = match &mut self.source {
            Source::Rows(pieces) => return Ok(pieces.try_next().await?),
            Source::Matches(export) => export,
        };
        loop {
            match (export.next().await?, &self.client) {
                (Event::Rows(piece), _) => return Ok(Some(piece.into())),
                (Event::Progress(progress), Some(client)) => {
                    let progress = Progress::new(progress, false);
                    client.tell(&ExportEvent::Progress { progress }).await;
                }
                (Event::Done(summary), _) => {
                    if let Some(reason) = export.shortfall() {
                        return Err(export::Error::Incomplete(reason).into());
                    }
                    (self.records, self.notices) =
                        (summary.progress.tally.matched, summary.notices);
                    return Ok(None);
                }
                _ => {}
            }
        }
    }

    async fn write(mut self, first: Option<Vec<u8>>, writer: file::Writer) -> Result<ExportEvent> {
        let (mut next, mut bytes) = (first, 0);
        while let Some(piece) = next {
            bytes += piece.len() as u64;
            writer.write(piece).await?;
            next = tokio::select! {
                next = self.next() => next?,
                error = writer.abandoned() => return Err(error),
            };
        }
        writer.end().await?;
        let Self { name, records, notices, .. } = self;
        Ok(ExportEvent::Done { name, records, bytes, notices })
    }
}

/// What a file's name begins with. The topics are found to exist, so it needs no escapes.
fn stem<'a>(topics: impl IntoIterator<Item = &'a str>) -> String {
    let topics = BTreeSet::from_iter(topics);
    topics.first().filter(|_| topics.len() == 1).map_or("records", |topic| topic).to_owned()
}
