//! Reads the parts of a request, and refuses a bad one with an [`ApiError`].

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::header::CONTENT_LENGTH;
use axum::http::request::Parts;
use ksift_engine::Cluster;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use crate::app::App;
use crate::error::{ApiError, Code, Result};

/// Of a request's body or a WebSocket message. The offsets of a full page fit.
pub const MAX_BODY_BYTES: usize = 8 << 20;

/// A body of JSON, whatever its declared type.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &App) -> Result<Self> {
        let bytes = read_body(request.into_body(), MAX_BODY_BYTES).await?;
        let mut json = serde_json::Deserializer::from_slice(&bytes);
        let body = deserialize(&mut json)?;
        json.end().map_err(|error| ApiError::new(Code::BadRequest, error))?;
        Ok(Self(body))
    }
}

/// One that declares more than `limit` is refused unread.
pub async fn read_body(body: axum::body::Body, limit: usize) -> Result<Bytes> {
    let size = if limit < 1 << 20 {
        format!("{} KiB", limit >> 10)
    } else {
        format!("{} MiB", limit >> 20)
    };
    let too_large = || ApiError::new(Code::TooLarge, format!("a body is at most {size}"));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    axum::body::to_bytes(body, limit).await.map_err(|_| too_large())
}

/// Zero if the request does not say.
pub fn declared_size(request: &Request) -> u64 {
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|size| size.to_str().ok());
    declared.and_then(|size| size.parse().ok()).unwrap_or(0)
}

/// Its error names the innermost field that was being read.
pub fn deserialize<'de, T: Deserialize<'de>>(json: impl Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let mut message = error.inner().to_string();
        // serde quotes a string that it did not expect, and that may be a password.
        if let Some((_, rest)) =
            message.strip_prefix("invalid type: string").and_then(|rest| rest.rsplit_once('"'))
        {
            message = format!("invalid type: string{rest}");
        }
        let field = error.path().iter().rev().find_map(|segment| match segment {
            serde_path_to_error::Segment::Map { key } => Some(key),
            _ => None,
        });
        match field {
            Some(field) => ApiError::bad(field, message),
            None => ApiError::new(Code::BadRequest, message),
        }
    })
}

/// Parameters in the path.
pub struct InPath<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for InPath<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let read = Path::from_request_parts(parts, app).await;
        read.map(|Path(read)| Self(read)).map_err(|error| ApiError::new(Code::BadRequest, error))
    }
}

/// Parameters after the `?`.
pub struct InQuery<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for InQuery<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let read = Query::try_from_uri(&parts.uri);
        read.map(|Query(read)| Self(read)).map_err(|error| ApiError::new(Code::BadRequest, error))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ClusterName {
    /// As `GET /api/clusters` names it.
    pub cluster: String,
}

/// The cluster that the path names, ready for use.
pub struct Target(pub Cluster);

impl FromRequestParts<App> for Target {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let InPath(ClusterName { cluster }) = InPath::from_request_parts(parts, app).await?;
        let Ok(app) = App::from_request_parts(parts, app).await;
        app.cluster(cluster).await.map(Self)
    }
}
