//! What a client asks of one stream.

use std::num::{NonZeroU32, NonZeroU64};

use ksift_engine::{Limits, time};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::error::{ApiError, Result};
use crate::query::{Query, given};
use crate::row::Trim;

/// The most rows of a page, or of a tail's table.
pub const MAX_ROWS: usize = 200_000;
const USUAL_PAGE: NonZeroU64 = NonZeroU64::new(100).unwrap();

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchRequest {
    pub query: Query,
    /// Follow new records.
    #[serde(default)]
    pub tail: bool,
    /// From an earlier summary. What `query` says must agree with it.
    pub cursor: Option<String>,
    /// Stop after this many matches: by default 100 for a search, and never for a tail.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 200_000)]
    pub limit: Option<NonZeroU64>,
    /// Stop after this many records, matching or not.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub scan_limit: Option<NonZeroU64>,
    /// Stop after this long, such as `30s`.
    pub timeout: Option<String>,
    /// How many bytes of each part's text to send; by default 500,000. Conditions see all of it.
    trim: Option<usize>,
    /// Lets a tail skip matches in order to keep up. Without it, a tail waits for its client.
    display: Option<Display>,
}

/// What a client can show of a tail.
#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Display {
    /// A burst of this many is sent whole.
    #[schema(value_type = u32, minimum = 1, maximum = 200_000)]
    pub rows: NonZeroU32,
    /// In the long run, only the newest this many are sent.
    #[schema(value_type = u32, minimum = 1)]
    pub rows_per_second: NonZeroU32,
}

impl SearchRequest {
    pub fn limits(&self) -> Result<Limits> {
        check_rows("limit", self.limit.map_or(0, NonZeroU64::get))?;
        let timeout = given(&self.timeout).map(time::duration).transpose();
        Ok(Limits {
            matches: self.limit.or((!self.tail).then_some(USUAL_PAGE)),
            scanned: self.scan_limit,
            timeout: timeout.map_err(|error| ApiError::bad("timeout", error))?,
            ..Limits::default()
        })
    }

    pub fn trim(&self) -> Result<Trim> {
        self.trim.map_or(Ok(Trim::USUAL), Trim::new)
    }

    pub fn display(&self) -> Result<Option<Display>> {
        match self.display {
            Some(_) if !self.tail => Err(ApiError::bad("display", "only a tail may skip matches")),
            Some(display) => {
                check_rows("display", display.rows.get().into()).map(|()| Some(display))
            }
            None => Ok(None),
        }
    }
}

fn check_rows(field: &str, rows: u64) -> Result<()> {
    let reason = || ApiError::bad(field, format!("a page holds at most {MAX_ROWS} rows"));
    (rows <= MAX_ROWS as u64).then_some(()).ok_or_else(reason)
}
