//! What a choice of format and subject comes to, for a form that is being filled in.

use ksift_formats::{Arena, Format, Part, parse_json};
use serde::Serialize;

use super::{Encoding, Error};
use crate::Cluster;
use crate::output::write_pretty;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Described {
    /// Never Auto.
    pub format: Format,
    pub schema_id: Option<u32>,
    /// The Protobuf types to choose from, and the one chosen.
    pub message_types: Vec<String>,
    pub message_type: Option<String>,
    /// Indented JSON to start typing from, if there is a schema.
    pub example: Option<String>,
}

/// It may wait for the registry.
pub fn describe(
    cluster: &Cluster,
    topic: &str,
    part: Part,
    encoding: &Encoding,
) -> Result<Described, Error> {
    let encoder = encoding.encoder(cluster, topic, part)?;
    let indented = |json: String| {
        let mut text = Vec::new();
        write_pretty(parse_json(&json, &Arena::new()).ok()?, 0, &mut text);
        String::from_utf8(text).ok()
    };
    Ok(Described {
        format: encoder.format().clone(),
        schema_id: encoder.schema_id(),
        message_types: encoder.message_types(),
        message_type: encoder.message_type().map(str::to_owned),
        example: encoder.example().and_then(indented),
    })
}
