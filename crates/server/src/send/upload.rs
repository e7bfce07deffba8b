//! Files that wait to be imported. Each waits on disk under no name, so none outlasts the server.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::TryStreamExt;
use ksift_engine::import::{self, Form, Import, Preview};
use ksift_engine::write::{Draft, Payload};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use utoipa::{IntoParams, ToSchema};

use crate::app::{App, blocking};
use crate::document::one_of;
use crate::error::{ApiError, Code, Result};
use crate::extract::{InPath, InQuery, declared_size};

const MAX_BYTES: u64 = 100 << 30;
const MAX_UPLOADS: usize = 64;
/// For a client that goes away without discarding its file.
const LIFETIME: Duration = Duration::from_secs(3600);
const PREVIEWED: usize = 20;
const PREVIEW_BYTES: usize = 300;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FileName {
    /// Only its extension counts.
    name: Option<String>,
    /// By default the name or the content tells.
    #[param(schema_with = forms)]
    form: Option<Form>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct UploadId {
    id: String,
}

#[derive(Serialize, ToSchema)]
pub struct Upload {
    /// For an import, within the hour.
    id: String,
    #[schema(schema_with = forms)]
    form: Form,
    count: u64,
    /// What was passed over or assumed.
    notices: Vec<String>,
    first: Vec<Previewed>,
}

fn forms() -> utoipa::openapi::Object {
    one_of(Form::ALL)
}

/// The start of each part's text, or of its bytes as base64. A null part is left out.
#[derive(Serialize, ToSchema)]
struct Previewed {
    /// Its line; in an archive, its place from 1.
    number: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    headers: usize,
}

/// Upload a file to import
///
/// The body is the file. It is read through once, and an error names its line.
#[utoipa::path(
    post, path = "/api/uploads", params(FileName), request_body(content_type = "application/octet-stream"),
    responses((status = CREATED, body = Upload)),
)]
pub async fn upload(
    State(app): State<App>,
    InQuery(FileName { name, form }): InQuery<FileName>,
    request: Request,
) -> Result<(StatusCode, Json<Upload>)> {
    if app.uploads.count() >= MAX_UPLOADS {
        let reason = format!("{MAX_UPLOADS} files are waiting to be imported: discard one first");
        return Err(ApiError::new(Code::TooLarge, reason));
    }
    let most = app.team().map_or(MAX_BYTES, |team| team.limits.upload_bytes);
    let file = receive(request, most).await?;
    let read = move || {
        let form = form.or_else(|| Form::of_file(Path::new(&name?)));
        let import = Import::open(file.path(), form)?;
        drop(file);
        Ok((import.preview(PREVIEWED)?, import))
    };
    let (Preview { count, notices, first }, import) = blocking(read).await?;
    let (form, claim) = (import.form(), app.uploads.add(Arc::new(import)));
    let id = claim.id.clone();
    tokio::spawn(async move {
        tokio::time::sleep(LIFETIME).await;
        drop(claim);
    });
    let first = first.into_iter().map(Previewed::from).collect();
    Ok((StatusCode::CREATED, Json(Upload { id, form, count, notices, first })))
}

/// Discard an uploaded file
#[utoipa::path(delete, path = "/api/uploads/{id}", params(UploadId), responses((status = NO_CONTENT)))]
pub async fn discard_upload(
    State(app): State<App>,
    InPath(UploadId { id }): InPath<UploadId>,
) -> StatusCode {
    app.uploads.take(&id);
    StatusCode::NO_CONTENT
}

async fn receive(request: Request, most: u64) -> Result<NamedTempFile> {
    let check = |size| {
        let reason = format!("a file is at most {} MiB", most >> 20);
        (size <= most).then_some(()).ok_or_else(|| ApiError::new(Code::TooLarge, reason))
    };
    check(declared_size(&request))?;
    let (mut file, mut size) = (NamedTempFile::new().map_err(import::Error::Io)?, 0);
    let mut pieces = request.into_body().into_data_stream();
    while let Some(piece) = pieces.try_next().await.map_err(|error| ApiError::bad("file", error))? {
        size += piece.len() as u64;
        check(size)?;
        let write = move || Ok(file.write_all(&piece).map(|()| file).map_err(import::Error::Io)?);
        file = blocking(write).await?;
    }
    Ok(file)
}

impl From<(u64, Draft)> for Previewed {
    fn from((number, draft): (u64, Draft)) -> Self {
        let start = |payload| match payload {
            Payload::Null => None,
            Payload::Bytes { bytes, .. } => {
                Some(BASE64_STANDARD.encode(&bytes[..bytes.len().min(PREVIEW_BYTES)]))
            }
            Payload::Text { text, .. } | Payload::Shown { json: text, .. } => {
                Some(text[..text.floor_char_boundary(PREVIEW_BYTES)].to_owned())
            }
        };
        Self {
            number,
            key: start(draft.key),
            value: start(draft.value),
            headers: draft.headers.len(),
        }
    }
}
