//! The benchmark's rows, a file for each subject.

mod api;
mod export;
mod fields;
mod search;
mod secure;
mod write;

use anyhow::Result;

use super::{Lab, Row};

pub fn all(lab: &Lab) -> Result<Vec<Row>> {
    let suites = [search::rows, fields::rows, export::rows, write::rows, api::rows, secure::rows];
    let rows = suites.iter().map(|rows| rows(lab)).collect::<Result<Vec<_>>>()?;
    Ok(rows.into_iter().flatten().collect())
}
