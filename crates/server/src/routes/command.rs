//! The command line that does what a search request does.

use axum::Json;
use ksift_engine::{Isolation, Order};
use ksift_filter::{Parts, Poison};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::app::App;
use crate::error::{ApiError, Code, Result};
use crate::extract::{Body, ClusterName, InPath};
use crate::query::given;
use crate::stream::request::SearchRequest;

#[derive(Serialize, ToSchema)]
pub struct CommandLine {
    /// Quoted for a POSIX shell. It holds no secret.
    command: String,
}

/// Write a search as a `ksift` command
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/command", params(ClusterName), request_body = SearchRequest,
    responses((status = OK, body = CommandLine)),
)]
pub async fn command(
    app: App,
    InPath(ClusterName { cluster }): InPath<ClusterName>,
    Body(request): Body<SearchRequest>,
) -> Result<Json<CommandLine>> {
    let own = app.own().ok();
    if let Some(own) = own {
        own.profile(cluster.clone()).await?;
    }
    let connection = match own.and_then(|own| own.given(&cluster)) {
        Some(given) => given.flags.clone(),
        None => vec!["--cluster".to_owned(), cluster],
    };
    let mut words =
        vec!["ksift".to_owned(), if request.tail { "tail" } else { "search" }.to_owned()];
    let flags = connection.into_iter().chain(flags(&request));
    let topics = request.query.topics.clone().unwrap_or_default();
    if topics.iter().any(|topic| topic.starts_with('-')) {
        words.extend(flags.chain(["--".to_owned()]).chain(topics));
    } else {
        words.extend(topics.into_iter().chain(flags));
    }
    let command = shlex::try_join(words.iter().map(String::as_str))
        .map_err(|_| ApiError::new(Code::BadRequest, "a command cannot hold a zero byte"))?;
    Ok(Json(CommandLine { command }))
}

fn flags(request: &SearchRequest) -> Vec<String> {
    let query = &request.query;
    let text = |field| given(field).map(str::to_owned);
    let format = |field| text(field).filter(|name| name != "auto");
    let values = [
        ("--topic-regex", text(&query.topic_regex)),
        ("--group", text(&query.group)),
        ("--partition", text(&query.partitions)),
        ("--from", text(&query.from)),
        ("--to", text(&query.to)),
        ("--for", text(&query.duration)),
        ("--late", text(&query.late)),
        ("--tz", text(&query.zone)),
        ("--offset", text(&query.offsets)),
        (
            "--isolation",
            query.isolation.filter(|&level| level != Isolation::default()).and_then(name),
        ),
        ("--text", text(&query.text)),
        ("--regex", text(&query.regex)),
        (
            "--in",
            Some(query.parts())
                .filter(|parts| ![Parts::ALL, Parts::NONE].contains(parts))
                .map(|parts| parts.to_string()),
        ),
        ("--key", query.key.clone()),
        ("--partitioner", query.partitioner.and_then(name)),
        ("--filter", text(&query.filter)),
        ("--select", text(&query.select)),
        ("--poison", query.poison.filter(|&poison| poison != Poison::default()).and_then(name)),
        ("--key-format", format(&query.key_format)),
        ("--value-format", format(&query.value_format)),
        ("--header-format", format(&query.header_format)),
        ("--limit", request.limit.map(|limit| limit.to_string())),
        ("--scan-limit", request.scan_limit.map(|limit| limit.to_string())),
        ("--timeout", text(&request.timeout)),
        ("--cursor", text(&request.cursor)),
    ];
    let switches = [
        ("--ignore-case", query.ignore_case),
        ("--newest", query.order.map(|order| order == Order::Newest)),
        ("--recent", query.recent),
        ("--unordered", query.unordered.filter(|_| query.recent != Some(true))),
    ];
    let with_values = values.into_iter().flat_map(|(flag, value)| match value {
        Some(value) if value.starts_with('-') => vec![format!("{flag}={value}")],
        Some(value) => vec![flag.to_owned(), value],
        None => Vec::new(),
    });
    let on = switches.into_iter().filter(|(_, on)| *on == Some(true));
    with_values.chain(on.map(|(flag, _)| flag.to_owned())).collect()
}

/// A choice has the same name in JSON as on the command line.
fn name(choice: impl Serialize) -> Option<String> {
    json!(choice).as_str().map(str::to_owned)
}
