//! The HTTP API against the command line.

use anyhow::Result;

use super::search::text_search;
use crate::bench::Lab;
use crate::bench::job::Question::Needle;
use crate::bench::row::{Row, Target};
use crate::bench::topic::{LZ4, NEEDLE};

pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    let api = lab.api(&lab.topic(LZ4), Needle, &format!(r#""text":"{NEEDLE}""#));
    let within_a_tenth = Target::Share { least: 1.0 / 1.1, of: text_search(lab, LZ4) };
    Ok(vec![Row::new("full scan through the API", api).target(within_a_tenth)])
}
