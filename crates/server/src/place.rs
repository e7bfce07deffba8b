//! Where records are, as the API names them.

use ksift_engine::lookup;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{ApiError, Result};
use crate::stream::request::MAX_ROWS;

/// Where one record is.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Place {
    topic: String,
    partition: i32,
    offset: String,
}

/// Some offsets of one partition.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Places {
    topic: String,
    partition: i32,
    offsets: Vec<String>,
}

impl Place {
    pub fn read(&self) -> Result<(&str, i32, i64)> {
        Ok((&self.topic, self.partition, read_offset("offset", &self.offset)?))
    }
}

impl From<lookup::Places> for Places {
    fn from(lookup::Places { topic, partition, offsets }: lookup::Places) -> Self {
        Self { topic, partition, offsets: offsets.iter().map(i64::to_string).collect() }
    }
}

/// The records that a request names as its `rows`.
pub fn read_rows(rows: Vec<Places>) -> Result<Vec<lookup::Places>> {
    if rows.iter().map(|places| places.offsets.len()).sum::<usize>() > MAX_ROWS {
        return Err(ApiError::bad("rows", format!("name at most {MAX_ROWS} records")));
    }
    let read = |Places { topic, partition, offsets }| {
        let offsets = offsets.iter().map(|offset| read_offset("offsets", offset));
        Ok(lookup::Places { topic, partition, offsets: offsets.collect::<Result<_>>()? })
    };
    rows.into_iter().map(read).collect()
}

pub fn read_offset(field: &str, text: &str) -> Result<i64> {
    let offset = text.parse().ok().filter(|offset| *offset >= 0);
    offset.ok_or_else(|| ApiError::bad(field, "an offset is a whole number from 0 up"))
}
