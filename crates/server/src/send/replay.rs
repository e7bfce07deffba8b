//! Copying every match to another topic.

use std::num::NonZeroU64;
use std::sync::Arc;

use ksift_engine::Cluster;
use ksift_engine::write::{Destination, Placement, Replay};
use serde::Deserialize;
use tokio::sync::Notify;
use utoipa::ToSchema;

use super::event::SendEvent;
use crate::app::App;
use crate::document::one_of;
use crate::error::{ApiError, Result};
use crate::extract::{Body, ClusterName, Target};
use crate::query::{Query, given};
use crate::stream::Stream;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplayRequest {
    query: Query,
    /// From a dry run, to copy just what it counted; or from a replay that stopped, to resume it.
    cursor: Option<String>,
    /// The topic to copy to.
    into: Option<String>,
    /// In place of `into`: the header that names each record's topic.
    into_header: Option<String>,
    /// By default the one that is read.
    into_cluster: Option<String>,
    #[schema(schema_with = placements)]
    placement: Option<Placement>,
    #[serde(default)]
    keep_timestamp: bool,
    /// Do not look schemas up in the other cluster's registry.
    #[serde(default)]
    keep_schema_ids: bool,
    #[schema(value_type = Option<u64>, minimum = 1)]
    records_per_second: Option<NonZeroU64>,
    /// Count and check the matches, and send none.
    #[serde(default)]
    dry_run: bool,
}

fn placements() -> utoipa::openapi::Object {
    one_of(["same", "murmur2", "crc32", "fnv1a"])
}

/// Copy every match, byte for byte
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/replay", params(ClusterName), request_body = ReplayRequest,
    responses((status = OK, description = "Events, one on each line.", body = SendEvent, content_type = "application/x-ndjson")),
)]
pub async fn replay(
    app: App,
    Target(cluster): Target,
    Body(request): Body<ReplayRequest>,
) -> Result<Stream> {
    open(&app, cluster, request, app.stop.clone()).await
}

pub async fn open(
    app: &App,
    from: Cluster,
    request: ReplayRequest,
    stop: Arc<Notify>,
) -> Result<Stream> {
    let to = match given(&request.into_cluster) {
        Some(name) => app.cluster(name.to_owned()).await?,
        None => from.clone(),
    };
    let into = match (given(&request.into), given(&request.into_header)) {
        (Some(topic), None) => Destination::Topic(topic.to_owned()),
        (None, Some(header)) => Destination::Header(header.to_owned()),
        _ => return Err(ApiError::bad("into", "name a topic, or else a header that names one")),
    };
    let start = async move {
        let replay = Replay {
            cursor: given(&request.cursor).map(str::to_owned),
            placement: request.placement,
            keep_timestamp: request.keep_timestamp,
            keep_schema_ids: request.keep_schema_ids,
            records_per_second: request.records_per_second,
            ..Replay::new(request.query.resolve(from.sources())?, into)
        };
        let plan = replay.plan(&from, &to).await?;
        Ok(if request.dry_run { (plan.dry_run(), Some(plan.cursor())) } else { (plan.run(), None) })
    };
    super::open(app, start, stop).await
}
