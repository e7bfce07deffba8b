//! What a client asks of an export.

use std::num::NonZeroU64;

use ksift_engine::export::{Field, Form, Layout, Place, TextStyle, TimeStyle};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa::openapi::{Array, Object};

use crate::document::one_of;
use crate::error::{ApiError, Result};
use crate::place::{Places, read_rows};
use crate::query::Query;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    pub query: Query,
    #[schema(schema_with = forms)]
    pub form: Form,
    /// Stop after this many matches. By default there is no limit.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub limit: Option<NonZeroU64>,
    /// In place of the matches: at most 200,000 records. The query gives their formats and columns.
    pub rows: Option<Rows>,
    /// By default as on the command line.
    pub layout: Option<ExportLayout>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ExportRows)]
pub struct Rows {
    partitions: Vec<Places>,
    /// For each row of the file, which of `partitions` gives its next offset.
    order: Vec<usize>,
}

/// How records are written. Raw values and archives pay no heed to it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportLayout {
    /// Beside the key and the value.
    #[schema(schema_with = fields)]
    fields: Vec<Field>,
    #[schema(schema_with = time_styles)]
    time: TimeStyle,
    #[schema(schema_with = text_styles)]
    key_style: TextStyle,
    #[schema(schema_with = text_styles)]
    value_style: TextStyle,
}

fn forms() -> Object {
    one_of(Form::ALL)
}

fn fields() -> Array {
    use Field::*;
    let all = [Topic, Partition, Offset, Timestamp, Age, Headers, KeySize, ValueSize, RecordSize];
    Array::new(one_of(all))
}

fn time_styles() -> Object {
    one_of([TimeStyle::Unix, TimeStyle::Utc, TimeStyle::Local])
}

fn text_styles() -> Object {
    one_of([TextStyle::Raw, TextStyle::Pretty, TextStyle::Sorted])
}

impl From<ExportLayout> for Layout {
    fn from(ExportLayout { fields, time, key_style, value_style }: ExportLayout) -> Self {
        Self { fields, time, key_style, value_style }
    }
}

impl Rows {
    pub fn in_order(self) -> Result<Vec<Place>> {
        let partitions = read_rows(self.partitions)?;
        let mut offsets = Vec::from_iter(partitions.iter().map(|places| places.offsets.iter()));
        let mut next = |index: usize| {
            let offset = *offsets.get_mut(index)?.next()?;
            let at = &partitions[index];
            Some(Place { topic: at.topic.clone(), partition: at.partition, offset })
        };
        let places: Option<Vec<_>> = self.order.iter().map(|&index| next(index)).collect();
        places.filter(|_| offsets.iter().all(|left| left.len() == 0)).ok_or_else(|| {
            ApiError::bad("order", "name each partition once for each of its offsets")
        })
    }
}
