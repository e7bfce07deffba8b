//! Topics and groups. The lists cost one round of requests however long they are, and the details
//! are for those asked about.

use axum::Json;
use axum::extract::State;
use ksift_engine::catalog::{self, GroupInfo, GroupPartitionInfo, PartitionInfo, TopicInfo};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::App;
use crate::error::{ApiError, Result};
use crate::extract::{Body, ClusterName, InPath, Target};

const MAX_NAMES: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct TopicList {
    /// In order of name.
    topics: Vec<TopicName>,
}

#[derive(Serialize, ToSchema)]
struct TopicName {
    name: String,
    partitions: usize,
    internal: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TopicNames {
    #[schema(max_items = 200)]
    names: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct TopicDetails {
    /// A topic that does not exist, or may not be seen, is left out.
    topics: Vec<TopicDetail>,
}

#[derive(Serialize, ToSchema)]
struct TopicDetail {
    name: String,
    internal: bool,
    /// Absent if the user may not see the topic's settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    compacted: Option<bool>,
    /// How many offsets its partitions span; absent if one of them failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    offsets: Option<i64>,
    partitions: Vec<PartitionDetail>,
}

#[derive(Serialize, ToSchema)]
struct PartitionDetail {
    partition: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    leader: Option<i32>,
    replicas: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    /// The first offset of the oldest open transaction, or else the end.
    #[serde(skip_serializing_if = "Option::is_none")]
    stable: Option<String>,
    /// The offset that the next record will get.
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct GroupList {
    groups: Vec<GroupName>,
    /// Of the brokers whose groups are missing.
    errors: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct GroupName {
    name: String,
    kind: String,
    state: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct NamedGroup {
    group: String,
}

#[derive(Serialize, ToSchema)]
pub struct GroupDetail {
    name: String,
    kind: String,
    state: String,
    members: usize,
    topics: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lag: Option<i64>,
    partitions: Vec<GroupPartition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct GroupPartition {
    topic: String,
    partition: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lag: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<String>,
}

/// List the topics
#[utoipa::path(get, path = "/api/clusters/{cluster}/topics", params(ClusterName), responses((status = OK, body = TopicList)))]
pub async fn list_topics(
    State(app): State<App>,
    Target(cluster): Target,
) -> Result<Json<TopicList>> {
    let all = app.on_engine(async move { Ok(catalog::all_topics(&cluster).await?) }).await?;
    let topics = all.iter().map(|topic| TopicName {
        name: topic.name.to_string(),
        partitions: topic.partitions.len(),
        internal: topic.internal,
    });
    Ok(Json(TopicList { topics: topics.collect() }))
}

/// Give the partitions and offsets of some topics
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/topic-details", params(ClusterName), request_body = TopicNames,
    responses((status = OK, body = TopicDetails)),
)]
pub async fn describe_topics(
    State(app): State<App>,
    Target(cluster): Target,
    Body(TopicNames { names }): Body<TopicNames>,
) -> Result<Json<TopicDetails>> {
    if names.len() > MAX_NAMES {
        return Err(ApiError::bad("names", format!("ask for at most {MAX_NAMES} topics at once")));
    }
    let describe = async move {
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let found = catalog::known_topics(&cluster, &names).await?;
        Ok(catalog::describe_topics(&cluster, &found).await)
    };
    let topics = app.on_engine(describe).await?.into_iter().map(TopicDetail::from).collect();
    Ok(Json(TopicDetails { topics }))
}

/// List the consumer groups
#[utoipa::path(get, path = "/api/clusters/{cluster}/groups", params(ClusterName), responses((status = OK, body = GroupList)))]
pub async fn list_groups(
    State(app): State<App>,
    Target(cluster): Target,
) -> Result<Json<GroupList>> {
    let (groups, errors) =
        app.on_engine(async move { Ok(cluster.client().groups().await?) }).await?;
    let groups = groups.into_iter().map(|group| GroupName {
        name: group.name,
        kind: group.kind,
        state: group.state,
    });
    Ok(Json(GroupList {
        groups: groups.collect(),
        errors: errors.iter().map(ToString::to_string).collect(),
    }))
}

/// Give a group's offsets and lag
#[utoipa::path(
    get, path = "/api/clusters/{cluster}/groups/{group}", params(ClusterName, NamedGroup),
    responses((status = OK, body = GroupDetail)),
)]
pub async fn describe_group(
    State(app): State<App>,
    Target(cluster): Target,
    InPath(NamedGroup { group }): InPath<NamedGroup>,
) -> Result<Json<GroupDetail>> {
    let describe = async move { Ok(catalog::groups(&cluster, Some(&group)).await?) };
    let (mut groups, _) = app.on_engine(describe).await?;
    Ok(Json(groups.remove(0).into()))
}

fn as_text(offset: Option<i64>) -> Option<String> {
    offset.map(|offset| offset.to_string())
}

impl From<TopicInfo> for TopicDetail {
    fn from(TopicInfo { name, internal, compacted, offsets, partitions }: TopicInfo) -> Self {
        let partitions = partitions.into_iter().map(|at: PartitionInfo| PartitionDetail {
            partition: at.partition,
            leader: at.leader,
            replicas: at.replicas,
            start: as_text(at.start),
            stable: as_text(at.stable),
            end: as_text(at.end),
            error: at.error,
        });
        Self {
            name: name.to_string(),
            internal,
            compacted,
            offsets,
            partitions: partitions.collect(),
        }
    }
}

impl From<GroupInfo> for GroupDetail {
    fn from(group: GroupInfo) -> Self {
        let GroupInfo { name, kind, state, members, topics, lag, partitions, error } = group;
        let partitions = partitions.into_iter().map(|at: GroupPartitionInfo| GroupPartition {
            topic: at.topic,
            partition: at.partition,
            committed: as_text(at.committed),
            end: as_text(at.end),
            lag: at.lag,
            member: at.member,
        });
        Self { name, kind, state, members, topics, lag, partitions: partitions.collect(), error }
    }
}
