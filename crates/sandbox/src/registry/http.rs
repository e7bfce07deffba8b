//! The HTTP side: the log, the hook, authorization, and the form of an answer.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde_json::json;
use tokio::net::TcpListener;

use super::api::{self, Options, Refusal};
use super::{Fault, Request, Shared};

pub async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    // axum retries after errors of its own, and never returns.
    let _ = axum::serve(listener, Router::new().fallback(answer).with_state(shared)).await;
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Query(options): Query<Options>,
    head: Parts,
    body: Bytes,
) -> Response {
    let headers = head
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let request = Request {
        method: head.method.to_string(),
        target: head.uri.to_string(),
        headers: headers.collect(),
    };
    match shared.script.receive(request) {
        Some(Fault::Status(status)) => {
            return refuse(Refusal::new(status.into(), "Scripted fault"));
        }
        Some(Fault::Body(body)) => return reply(StatusCode::OK, body),
        Some(Fault::Delay(delay)) => tokio::time::sleep(delay).await,
        None => {}
    }
    if let Some(required) = &*shared.authorization.lock()
        && head.headers.get(AUTHORIZATION).is_none_or(|given| given != required)
    {
        return refuse(Refusal::new(401, "Unauthorized"));
    }

    let segments = head.uri.path().split('/').filter(|segment| !segment.is_empty());
    let segments: Vec<_> =
        segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy()).collect();
    let path: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
    match api::answer(&mut shared.store.lock(), head.method.as_str(), &path, &options, &body) {
        Ok(value) => reply(StatusCode::OK, value.to_string()),
        Err(refusal) => refuse(refusal),
    }
}

fn refuse(Refusal { code, message }: Refusal) -> Response {
    let status = if code < 1000 { code } else { code / 100 };
    let status = StatusCode::from_u16(status as u16).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    reply(status, json!({ "error_code": code, "message": message }).to_string())
}

fn reply(status: StatusCode, body: String) -> Response {
    (status, [(CONTENT_TYPE, "application/vnd.schemaregistry.v1+json")], body).into_response()
}
