//! The formats on offer, and what a cluster's registry holds.

use axum::Json;
use ksift_formats::{Format, Part, SchemaId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::records::KeyOrValue;
use crate::app::blocking;
use crate::error::{ApiError, Code, Result};
use crate::extract::{ClusterName, InPath, InQuery, Target};

#[derive(Serialize, ToSchema)]
pub struct FormatList {
    formats: Vec<String>,
    /// Those that can be written as they are.
    schemaless: Vec<String>,
    /// Those that can be written by a subject's schema.
    by_schema: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct SubjectList {
    /// Empty if the cluster has no registry.
    subjects: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct NamedSchema {
    /// A part's `schema_id`: a number or a GUID.
    id: String,
}

/// An id may belong to the context of the subject that uses it.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SchemaUse {
    /// The topic in which the id was found.
    topic: String,
    #[param(inline)]
    part: Option<KeyOrValue>,
}

#[derive(Serialize, ToSchema)]
pub struct SchemaText {
    /// `Avro`, `Protobuf` or `JSON Schema`.
    kind: String,
    text: String,
    /// The schemas that it uses, at any remove.
    references: Vec<SchemaReference>,
}

#[derive(Serialize, ToSchema)]
struct SchemaReference {
    name: String,
    text: String,
}

/// List the formats that can be read and written
#[utoipa::path(get, path = "/api/clusters/{cluster}/formats", params(ClusterName), responses((status = OK, body = FormatList)))]
pub async fn formats(Target(cluster): Target) -> Json<FormatList> {
    let all = cluster.sources().formats();
    let names =
        |wanted: fn(&&Format) -> bool| all.iter().filter(wanted).map(Format::to_string).collect();
    Json(FormatList {
        formats: names(|_| true),
        schemaless: names(|it| {
            it.can_write() && it.schema_kind().is_none() && **it != Format::Auto
        }),
        by_schema: names(|it| it.schema_kind().is_some()),
    })
}

/// List the registry's subjects
#[utoipa::path(get, path = "/api/clusters/{cluster}/subjects", params(ClusterName), responses((status = OK, body = SubjectList)))]
pub async fn subjects(Target(cluster): Target) -> Result<Json<SubjectList>> {
    let list = move || {
        let subjects =
            cluster.sources().registry().map(|registry| registry.subjects()).transpose()?;
        let shown = subjects.into_iter().flatten().filter(|it| cluster.shows_subject(it));
        Ok(Json(SubjectList { subjects: shown.collect() }))
    };
    blocking(list).await
}

/// Give a schema's text
#[utoipa::path(
    get, path = "/api/clusters/{cluster}/schemas/{id}", params(ClusterName, NamedSchema, SchemaUse),
    responses((status = OK, body = SchemaText)),
)]
pub async fn schema(
    Target(cluster): Target,
    InPath(NamedSchema { id }): InPath<NamedSchema>,
    InQuery(SchemaUse { topic, part }): InQuery<SchemaUse>,
) -> Result<Json<SchemaText>> {
    let id = (id.parse().map(SchemaId::Id).or_else(|_| id.parse().map(SchemaId::Guid)))
        .map_err(|_| ApiError::bad("id", "a schema's id is a number or a GUID"))?;
    let fetch = move || {
        let registry = (cluster.sources().registry())
            .ok_or_else(|| ApiError::new(Code::NotFound, "the cluster has no Schema Registry"))?;
        let subject = Part::from(part.unwrap_or_default()).subject(&topic);
        let found = registry.schema_text(id, &subject)?.readable();
        let references =
            found.references.into_iter().map(|(name, text)| SchemaReference { name, text });
        Ok(Json(SchemaText {
            kind: found.kind.to_string(),
            text: found.text,
            references: references.collect(),
        }))
    };
    blocking(fetch).await
}
