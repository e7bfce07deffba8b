//! What an editor needs as the user types: mistakes, and words to complete.

use axum::Json;
use axum::extract::State;
use ksift_engine::lookup::Sample;
use ksift_filter::Projection;
use ksift_filter::outline::{self, KnownPath};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::{App, blocking};
use crate::error::{ApiError, Result};
use crate::extract::{Body, ClusterName, Target};
use crate::query::Query;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct QueryRequest {
    query: Query,
}

#[derive(Serialize, ToSchema)]
pub struct QueryCheck {
    /// One for each bad field.
    errors: Vec<ApiError>,
    /// The labels of the projection, if it is sound.
    columns: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct FieldList {
    /// How many records were looked at.
    sampled: usize,
    /// Each after its parent.
    fields: Vec<Field>,
}

#[derive(Serialize, ToSchema)]
struct Field {
    /// As it is written in kJQ, such as `.value.items[].sku`.
    path: String,
    types: Vec<&'static str>,
    /// How many of the sampled records have it.
    count: usize,
    /// A short value, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<String>,
}

/// The words of kJQ.
#[derive(Serialize, ToSchema)]
pub struct Language {
    /// Of a record, such as `.timestamp`.
    fields: Vec<String>,
    functions: Vec<&'static str>,
    keywords: Vec<&'static str>,
}

/// Find the mistakes in a query, without asking a broker
#[utoipa::path(post, path = "/api/query-check", request_body = QueryRequest, responses((status = OK, body = QueryCheck)))]
pub async fn check_query(
    Body(QueryRequest { query }): Body<QueryRequest>,
) -> Result<Json<QueryCheck>> {
    let check = move || {
        let projection = query.projection().ok().flatten();
        let columns = projection.iter().flat_map(Projection::labels).map(str::to_owned).collect();
        Ok(Json(QueryCheck { errors: query.mistakes(), columns }))
    };
    blocking(check).await
}

/// List the fields of the newest records
///
/// Only the query's topics, partitions and formats count.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/fields", params(ClusterName), request_body = QueryRequest,
    responses((status = OK, body = FieldList)),
)]
pub async fn fields(
    State(app): State<App>,
    Target(cluster): Target,
    Body(QueryRequest { query }): Body<QueryRequest>,
) -> Result<Json<FieldList>> {
    let list = async move {
        let resolved = query.resolve_source(cluster.sources())?;
        let sample = Sample::take(&cluster, &resolved).await.map_err(|error| query.blame(error))?;
        Ok(Json(sample.examine(|records, decoder| FieldList {
            sampled: records.len(),
            fields: outline::outline(records, decoder).into_iter().map(Field::from).collect(),
        })))
    };
    app.on_engine(list).await
}

impl From<KnownPath> for Field {
    fn from(KnownPath { path, types, count, example }: KnownPath) -> Self {
        Self { path, types: types.into_iter().collect(), count, example }
    }
}

/// List the words of kJQ
#[utoipa::path(get, path = "/api/language", responses((status = OK, body = Language)))]
pub async fn language() -> Json<Language> {
    Json(Language {
        fields: outline::record_fields().map(|name| format!(".{name}")).collect(),
        functions: outline::function_names().collect(),
        keywords: outline::KEYWORDS.into(),
    })
}
