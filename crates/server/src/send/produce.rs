//! Sending typed records, and records that were read from a topic.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use jiff::Timestamp;
use ksift_engine::lookup::Places;
use ksift_engine::write::{self, Draft, DraftHeader, Original, Produce, Records};
use ksift_engine::{Cluster, time};
use ksift_kafka::Partitioner;
use serde::Deserialize;
use tokio::sync::Notify;
use utoipa::ToSchema;

use super::content::{Content, Template};
use super::event::SendEvent;
use crate::app::App;
use crate::error::{ApiError, Result};
use crate::extract::{Body, ClusterName, Target};
use crate::place::Place;
use crate::query::{Query, given, partitioners};
use crate::stream::Stream;

/// Their originals are all held in memory.
const MAX_RECORDS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProduceRequest {
    topic: String,
    #[schema(min_items = 1, max_items = 1000)]
    records: Vec<NewRecord>,
    /// Where the records' originals are.
    source: Option<Source>,
    /// Of each record; by default one.
    #[schema(value_type = Option<u64>, minimum = 1)]
    copies: Option<NonZeroU64>,
    /// Between one record and the next.
    #[serde(default)]
    delay_ms: u32,
    /// Fill in `${…}` variables.
    #[serde(default)]
    substitute: bool,
    #[schema(schema_with = partitioners)]
    partitioner: Option<Partitioner>,
    /// Epoch milliseconds, a date-time or a duration ago. By default the time of sending.
    timestamp: Option<String>,
    /// In place of `timestamp`: that of each record's original.
    #[serde(default)]
    keep_timestamp: bool,
    /// For `timestamp` and for variables. By default the server's.
    zone: Option<String>,
    /// Check the records, and send none.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RecordSource)]
struct Source {
    cluster: String,
    /// Gives the formats.
    query: Query,
}

/// What is left out is taken from the original, byte for byte. With no original, the key is then
/// null, and the value cannot be left out.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRecord {
    original: Option<Place>,
    key: Option<Content>,
    value: Option<Content>,
    headers: Option<Vec<NewHeader>>,
    /// By default the key decides.
    partition: Option<i32>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewHeader {
    /// Which of the original's headers, from 0, gives what is left out.
    original: Option<usize>,
    name: Option<String>,
    value: Option<Content>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OriginalRequest {
    place: Place,
    /// Gives the formats.
    query: Query,
}

/// Produce or re-produce records
///
/// All are checked before the first is sent. Closing the connection cancels the rest.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/produce", params(ClusterName), request_body = ProduceRequest,
    responses((status = OK, description = "Events, one on each line.", body = SendEvent, content_type = "application/x-ndjson")),
)]
pub async fn produce(
    app: App,
    Target(cluster): Target,
    Body(request): Body<ProduceRequest>,
) -> Result<Stream> {
    open(&app, cluster, request, app.stop.clone()).await
}

/// Give a record as it would be typed, with its formats and subjects
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/original", params(ClusterName), request_body = OriginalRequest,
    responses((status = OK, body = Template)),
)]
pub async fn original(
    app: App,
    Target(cluster): Target,
    Body(OriginalRequest { place, query }): Body<OriginalRequest>,
) -> Result<Json<Template>> {
    let read = async move {
        let place @ (topic, ..) = place.read()?;
        let mut found = originals(&cluster, &cluster, topic, &[place], &query).await?;
        Ok(Json(found.remove(0).typed.into()))
    };
    app.on_engine(read).await
}

pub async fn open(
    app: &App,
    cluster: Cluster,
    request: ProduceRequest,
    stop: Arc<Notify>,
) -> Result<Stream> {
    if !(1..=MAX_RECORDS).contains(&request.records.len()) {
        let reason = format!("give from 1 to {MAX_RECORDS} records; import or replay takes more");
        return Err(ApiError::bad("records", reason));
    }
    let source = match &request.source {
        Some(source) => app.cluster(source.cluster.clone()).await?,
        None => cluster.clone(),
    };
    let start = async move {
        let places = request.records.iter().flat_map(|record| &record.original);
        let places = places.map(Place::read).collect::<Result<Vec<_>>>()?;
        let query = request.source.as_ref().map(|source| source.query.clone()).unwrap_or_default();
        let originals = originals(&source, &cluster, &request.topic, &places, &query).await?;
        Ok((request.job(originals)?.start(&cluster).await?, None))
    };
    super::open(app, start, stop).await
}

/// The records at `places`, in that order, ready to be sent to `topic`.
async fn originals(
    from: &Cluster,
    to: &Cluster,
    topic: &str,
    places: &[(&str, i32, i64)],
    query: &Query,
) -> Result<Vec<Original>> {
    if BTreeSet::from_iter(places).len() < places.len() {
        return Err(ApiError::bad("original", "name each original once: `copies` repeats them"));
    }
    let formats = query.resolve_source(from.sources())?.formats;
    let mut found =
        write::originals(from, to, topic, Places::of(places.iter().copied()), &formats).await?;
    found.sort_by_cached_key(|at| {
        places.iter().position(|&place| place == (&at.topic, at.partition, at.offset))
    });
    Ok(found)
}

impl ProduceRequest {
    /// `originals` has one for each record that names one.
    fn job(self, originals: Vec<Original>) -> Result<Produce> {
        let zone = time::zone(given(&self.zone)).map_err(|error| ApiError::bad("zone", error))?;
        let now = Timestamp::now().to_zoned(zone);
        let timestamp = given(&self.timestamp).map(|text| time::moment(text, &now)).transpose();
        let timestamp = timestamp.map_err(|error| ApiError::bad("timestamp", error))?;
        let timestamp = timestamp.map(|time| time.timestamp().as_millisecond());

        let mut originals = originals.into_iter();
        let drafts = self.records.into_iter().map(|record| {
            let original = record.original.as_ref().and_then(|_| originals.next());
            let kept = original.as_ref().filter(|_| self.keep_timestamp).map(|it| it.timestamp);
            Ok(Draft { timestamp: kept.or(timestamp), ..record.over(original.map(|it| it.exact))? })
        });
        let drafts: Vec<_> = drafts.collect::<Result<_>>()?;
        Ok(Produce {
            outcomes: drafts.len() > 1,
            repeat: self.copies.map_or(1, NonZeroU64::get),
            delay: Duration::from_millis(self.delay_ms.into()),
            substitute: self.substitute,
            partitioner: self.partitioner.unwrap_or(Partitioner::Murmur2),
            zone: self.zone,
            dry_run: self.dry_run,
            ..Produce::new(self.topic, Records::of(drafts))
        })
    }
}

impl NewRecord {
    fn over(self, original: Option<Draft>) -> Result<Draft> {
        if self.value.is_none() && original.is_none() {
            let reason = r#"the record has no value; a tombstone is {"text": null}"#;
            return Err(ApiError::bad("value", reason));
        }
        let original = original.unwrap_or_default();
        let headers = self.headers.map(|headers| {
            headers.into_iter().map(|header| header.over(&original.headers)).collect::<Result<_>>()
        });
        Ok(Draft {
            key: self.key.map_or(original.key, Into::into),
            value: self.value.map_or(original.value, Into::into),
            headers: headers.transpose()?.unwrap_or(original.headers),
            partition: self.partition,
            timestamp: None,
        })
    }
}

impl NewHeader {
    fn over(self, originals: &[DraftHeader]) -> Result<DraftHeader> {
        let original = self.original.and_then(|index| originals.get(index)).cloned();
        let (name, value) = original.map(|header| (header.name, header.value)).unzip();
        match (self.name.map(String::into_bytes).or(name), self.value.map(Into::into).or(value)) {
            (Some(name), Some(value)) => Ok(DraftHeader { name, value }),
            _ => Err(ApiError::bad("headers", "a header needs a name and a value, or an original")),
        }
    }
}
