//! Sending the records of an uploaded file.

use std::sync::Arc;

use ksift_engine::Cluster;
use ksift_engine::write::{ImportOptions, Produce, Records};
use ksift_kafka::Partitioner;
use serde::Deserialize;
use tokio::sync::Notify;
use utoipa::ToSchema;

use super::content::Encoding;
use super::event::SendEvent;
use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, Target};
use crate::query::partitioners;
use crate::stream::Stream;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportRequest {
    /// The id of an upload.
    file: String,
    topic: String,
    /// In place of what the file says.
    #[serde(default)]
    key: Encoding,
    #[serde(default)]
    value: Encoding,
    /// Use the file's partitions. By default only an archive's are used, and the topic must then
    /// have as many.
    keep_partition: Option<bool>,
    /// Use the file's timestamps. By default only an archive's are used.
    keep_timestamp: Option<bool>,
    /// Do not look an archive's schemas up in the registry.
    #[serde(default)]
    keep_schema_ids: bool,
    #[schema(schema_with = partitioners)]
    partitioner: Option<Partitioner>,
    /// Check the records, and send none.
    #[serde(default)]
    dry_run: bool,
}

/// Import an uploaded file
///
/// The whole file is checked before its first record is sent.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/import", params(ClusterName), request_body = ImportRequest,
    responses((status = OK, description = "Events, one on each line.", body = SendEvent, content_type = "application/x-ndjson")),
)]
pub async fn import(
    app: App,
    Target(cluster): Target,
    Body(request): Body<ImportRequest>,
) -> Result<Stream> {
    open(&app, cluster, request, app.stop.clone()).await
}

pub async fn open(
    app: &App,
    cluster: Cluster,
    request: ImportRequest,
    stop: Arc<Notify>,
) -> Result<Stream> {
    let gone = || ApiError::new(Code::NotFound, "the file is no longer held: choose it again");
    let file = app.uploads.get(&request.file).ok_or_else(|| gone().at("file"))?;
    let options = ImportOptions {
        key: request.key.into(),
        value: request.value.into(),
        keep_partition: request.keep_partition,
        keep_timestamp: request.keep_timestamp,
        keep_schema_ids: request.keep_schema_ids,
        ..ImportOptions::default()
    };
    let job = Produce {
        partitioner: request.partitioner.unwrap_or(Partitioner::Murmur2),
        dry_run: request.dry_run,
        outcomes: !request.dry_run,
        ..Produce::new(request.topic, Records::of_import(file, options))
    };
    super::open(app, async move { Ok((job.start(&cluster).await?, None)) }, stop).await
}
