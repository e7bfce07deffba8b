//! One stream as the body of a response, for scripts.

use std::convert::Infallible;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use super::Stream;
use super::event::SearchEvent;
use super::request::SearchRequest;
use crate::app::App;
use crate::error::Result;
use crate::extract::{Body, ClusterName, Target};

/// Search or tail
///
/// Each line of the answer is one event. Closing the connection cancels the work.
#[utoipa::path(
    post, path = "/api/clusters/{cluster}/search", params(ClusterName), request_body = SearchRequest,
    responses((status = OK, description = "Events, one on each line.", body = SearchEvent, content_type = "application/x-ndjson")),
)]
pub async fn search(
    app: App,
    Target(cluster): Target,
    Body(request): Body<SearchRequest>,
) -> Result<Stream> {
    Stream::search(&app, cluster, request, app.stop.clone()).await
}

impl IntoResponse for Stream {
    fn into_response(self) -> Response {
        let lines = futures_util::stream::unfold(self, |mut stream| async {
            Some((Ok::<_, Infallible>(stream.next().await? + "\n"), stream))
        });
        ([(CONTENT_TYPE, "application/x-ndjson")], axum::body::Body::from_stream(lines))
            .into_response()
    }
}
