//! Records that a client has seen in a list: one of them whole, its exact bytes, or which of them
//! match another filter.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use ksift_engine::output::Exact;
use ksift_engine::{Cluster, Isolation, Limits, Plan, Render, lookup};
use ksift_filter::{Matcher, Now};
use ksift_formats::{Decoders, Formats, Part};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::export::attachment;
use crate::extract::{Body, ClusterName, InPath, InQuery, Target};
use crate::place::{Places, read_offset, read_rows};
use crate::query::Query;
use crate::row::{JsonRows, Row, Trim};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordRequest {
    topic: String,
    partition: i32,
    offset: String,
    /// Gives the formats, the marks and the cells. The record need not match it.
    query: Option<Query>,
    /// By default each part is whole.
    trim: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum KeyOrValue {
    Key,
    #[default]
    Value,
}

impl From<KeyOrValue> for Part {
    fn from(part: KeyOrValue) -> Self {
        match part {
            KeyOrValue::Key => Self::Key,
            KeyOrValue::Value => Self::Value,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct PartPath {
    topic: String,
    partition: i32,
    offset: String,
    #[param(inline)]
    part: KeyOrValue,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Slice {
    /// The first byte wanted.
    start: Option<usize>,
    /// The most bytes wanted.
    length: Option<usize>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FindRequest {
    /// Gives the formats.
    query: Query,
    /// In kJQ.
    filter: String,
    /// At most 200,000 offsets in all.
    rows: Vec<Places>,
}

#[derive(Serialize, ToSchema)]
pub struct FindResult {
    /// A partition may appear more than once.
    matches: Vec<Places>,
    /// Records that are gone or unreadable, or to which the filter could not be applied.
    untested: usize,
    /// Why the first of those was so.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// Give one record
///
/// An aborted or pending record is given too, with its label.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/record", params(ClusterName), request_body = RecordRequest,
    responses((status = OK, body = Row)),
)]
pub async fn record(
    State(app): State<App>,
    Target(cluster): Target,
    Body(request): Body<RecordRequest>,
) -> Result<Response> {
    let RecordRequest { topic, partition, offset, query, trim } = request;
    let place = Place { topic, partition, offset: read_offset("offset", &offset)? };
    let (query, trim) = (query.unwrap_or_default(), trim.map_or(Ok(Trim::WHOLE), Trim::new)?);
    let read = async move {
        let ksift_engine::Query { conditions, formats, .. } = query.resolve(cluster.sources())?;
        let decoders =
            Decoders::new(formats.clone(), cluster.sources()).map_err(ksift_engine::Error::from)?;
        let matcher = Matcher::new(&conditions, &decoders, Now::Moving)?;
        let rows = JsonRows::new(&matcher, query.projection()?, trim);
        place.read(&cluster, formats, Arc::new(rows)).await
    };
    Ok(([(CONTENT_TYPE, "application/json")], app.on_engine(read).await?).into_response())
}

/// Download a key or a value, byte for byte
#[utoipa::path(
    get, path = "/api/clusters/{cluster}/topics/{topic}/partitions/{partition}/offsets/{offset}/{part}",
    params(ClusterName, PartPath, Slice),
    responses(
        (status = OK, description = "The bytes.", content_type = "application/octet-stream"),
        (status = NO_CONTENT, description = "The part is null, which is not the same as empty."),
    ),
)]
pub async fn download(
    State(app): State<App>,
    Target(cluster): Target,
    InPath(PartPath { topic, partition, offset, part }): InPath<PartPath>,
    InQuery(Slice { start, length }): InQuery<Slice>,
) -> Result<Response> {
    let (part, offset) = (Part::from(part), read_offset("offset", &offset)?);
    if cluster.masks().cover(&topic).is_some_and(|cover| cover.covers(part)) {
        return Err(ksift_engine::Error::Masked(topic).into());
    }
    // The topic will be found to exist, so its name holds nothing that needs an escape.
    let name = format!("{topic}-{partition}-{offset}-{}.bin", part.name());
    let place = Place { topic, partition, offset };
    let read = async move { place.read(&cluster, Formats::default(), Arc::new(Exact(part))).await };
    let row = Bytes::from(app.on_engine(read).await?);
    let Some(mut bytes) = Exact::part(&row).map(|part| row.slice_ref(part)) else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let mut wanted = bytes.split_off(start.unwrap_or(0).min(bytes.len()));
    wanted.truncate(length.unwrap_or(usize::MAX));
    Ok(attachment(&name, wanted.into()))
}

/// Tell which of some records match a filter
///
/// The records are read again, so the answer is exact also for rows that were trimmed.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/find", params(ClusterName), request_body = FindRequest,
    responses((status = OK, body = FindResult)),
)]
pub async fn find(
    State(app): State<App>,
    Target(cluster): Target,
    Body(FindRequest { query, filter, rows }): Body<FindRequest>,
) -> Result<Json<FindResult>> {
    let places = read_rows(rows)?;
    let retest = async move {
        let formats = query.resolve_source(cluster.sources())?.formats;
        let lookup::Retested { matches, untested, reason } =
            lookup::retest(&cluster, places, &formats, &filter).await?;
        Ok(Json(FindResult {
            matches: matches.into_iter().map(Places::from).collect(),
            untested,
            reason,
        }))
    };
    app.on_engine(retest).await
}

struct Place {
    topic: String,
    partition: i32,
    offset: i64,
}

impl Place {
    /// The record's row, or why there is none.
    async fn read(
        self,
        cluster: &Cluster,
        formats: Formats,
        render: Arc<dyn Render>,
    ) -> Result<Vec<u8>> {
        let Self { topic, partition, offset } = self;
        let query =
            ksift_engine::Query { formats, ..lookup::between(&topic, partition, offset, offset) };
        let plan = Plan::search(cluster, query, None).await?;
        let (row, summary) = plan.run(Some(render), Limits::default()).finish().await;
        if !row.is_empty() {
            return Ok(row);
        }
        if let Some(problem) = summary.problems.first() {
            return Err(ApiError::new(Code::Unavailable, format!("not read: {problem}")));
        }
        let reason =
            lookup::why_absent(cluster, &topic, partition, offset, Isolation::Uncommitted).await?;
        Err(ApiError::new(Code::NotFound, reason).at("offset"))
    }
}
