//! What a form needs while a record is typed: subjects, message types, examples and variables.

use axum::Json;
use ksift_engine::write::{self, Described, Relation, Subject};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::records::KeyOrValue;
use crate::app::blocking;
use crate::document::one_of;
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, InQuery, Target};
use crate::query::given;
use crate::send::content::Encoding;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TopicPart {
    topic: String,
    #[param(inline)]
    part: KeyOrValue,
}

#[derive(Serialize, ToSchema)]
pub struct RankedSubjects {
    /// The likeliest first. Empty if the cluster has no registry.
    subjects: Vec<RankedSubject>,
}

#[derive(Serialize, ToSchema)]
struct RankedSubject {
    name: String,
    #[schema(schema_with = relations)]
    relation: Relation,
}

fn relations() -> utoipa::openapi::Object {
    one_of([Relation::Topic, Relation::Record, Relation::OtherTopic, Relation::Other])
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EncodingRequest {
    topic: String,
    part: KeyOrValue,
    encoding: Encoding,
}

#[derive(Serialize, ToSchema)]
pub struct EncodingInfo {
    /// What would be written; never `auto`.
    format: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_id: Option<u32>,
    /// Those of a Protobuf schema.
    message_types: Vec<String>,
    /// The one that would be written.
    #[serde(skip_serializing_if = "Option::is_none")]
    message_type: Option<String>,
    /// Text that fits the schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct VariablesRequest {
    /// By default, an example of each variable.
    text: Option<String>,
    zone: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Substitution {
    text: String,
    result: String,
}

/// List the subjects that could encode a topic's keys or values
#[utoipa::path(
    get, path = "/api/clusters/{cluster}/ranked-subjects", params(ClusterName, TopicPart),
    responses((status = OK, body = RankedSubjects)),
)]
pub async fn ranked_subjects(
    Target(cluster): Target,
    InQuery(TopicPart { topic, part }): InQuery<TopicPart>,
) -> Result<Json<RankedSubjects>> {
    let subjects = blocking(move || Ok(write::subjects(&cluster, &topic, part.into())?)).await?;
    let ranked = |Subject { name, relation }| RankedSubject { name, relation };
    Ok(Json(RankedSubjects { subjects: subjects.into_iter().map(ranked).collect() }))
}

/// Tell what an encoding would write, with an example
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/encoding", params(ClusterName), request_body = EncodingRequest,
    responses((status = OK, body = EncodingInfo)),
)]
pub async fn describe_encoding(
    Target(cluster): Target,
    Body(EncodingRequest { topic, part, encoding }): Body<EncodingRequest>,
) -> Result<Json<EncodingInfo>> {
    let encoding = write::Encoding::from(encoding);
    if encoding.subject.as_ref().is_some_and(|subject| !cluster.shows_subject(subject)) {
        let reason = "the subject is that of a topic on which you have no right";
        return Err(ApiError::new(Code::Forbidden, reason).at("subject"));
    }
    let describe = move || Ok(write::describe(&cluster, &topic, part.into(), &encoding)?);
    let Described { format, schema_id, message_types, message_type, example } =
        blocking(describe).await?;
    let format = format.to_string();
    Ok(Json(EncodingInfo { format, schema_id, message_types, message_type, example }))
}

/// Fill in the variables of a text
#[utoipa::path(post, path = "/api/variables", request_body = VariablesRequest, responses((status = OK, body = Substitution)))]
pub async fn try_variables(
    Body(VariablesRequest { text, zone }): Body<VariablesRequest>,
) -> Result<Json<Substitution>> {
    let text = text.unwrap_or_else(|| write::VARIABLE_EXAMPLES.to_owned());
    let fill = move || {
        let result = write::try_variables(&text, given(&zone))?;
        Ok(Json(Substitution { text, result }))
    };
    blocking(fill).await
}
