//! The UI's files, which the build script compressed and listed. They hold no data, so they need
//! no token.

use std::io::Read;

use axum::body::Body;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{IntoResponse, Response};
use flate2::read::GzDecoder;

use crate::error::{ApiError, Code, Result};

struct Asset {
    path: &'static str,
    media_type: &'static str,
    gzipped: bool,
    bytes: &'static [u8],
}

static ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// False if ksift was built with `KSIFT_SKIP_UI`.
pub fn has_ui() -> bool {
    !ASSETS.is_empty()
}

pub async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = match uri.path().trim_start_matches('/') {
        "" if !has_ui() => {
            let reason = "this ksift was built without its web UI: build it without KSIFT_SKIP_UI";
            return Err(ApiError::new(Code::NotFound, reason));
        }
        "" => "index.html",
        path => path,
    };
    let asset = (ASSETS.iter().find(|asset| asset.path == path))
        .filter(|_| [Method::GET, Method::HEAD].contains(&method))
        .ok_or_else(|| ApiError::new(Code::NotFound, "there is no such page or route"))?;

    // The name of a file in this folder changes with its content.
    let caching =
        if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-cache" };
    let described =
        [(CONTENT_TYPE, asset.media_type), (CACHE_CONTROL, caching), (VARY, "accept-encoding")];
    let accepted = headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    Ok(if !asset.gzipped {
        (described, Body::from(asset.bytes)).into_response()
    } else if accepted.is_some_and(|encodings| encodings.contains("gzip")) {
        (described, [(CONTENT_ENCODING, "gzip")], Body::from(asset.bytes)).into_response()
    } else {
        let mut plain = Vec::new();
        GzDecoder::new(asset.bytes).read_to_end(&mut plain).expect("the build script packed it");
        (described, Body::from(plain)).into_response()
    })
}
