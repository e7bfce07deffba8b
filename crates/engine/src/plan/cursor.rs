//! A search's whole state as one word of text, so that nobody has to keep it.
//!
//! The word is a version mark, then base64url of compressed JSON and its CRC-32, which catches a
//! cursor that was copied badly. It is not secret or signed: it can name only what a query can.

use std::io::Read;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Mark, Window};
use crate::{Error, Query};

const VERSION: &str = "k1";
/// Room for about 200,000 partitions.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Cursor {
    #[serde(serialize_with = "without_defaults")]
    pub query: Query,
    pub now: i64,
    pub window: Window,
    pub marks: Vec<Mark>,
}

impl Cursor {
    pub fn encode(&self) -> String {
        let json = serde_json::to_vec(self).expect("a cursor is plain data");
        // zstd sizes its tables by the input, where deflate clears 300 KB however short that is.
        let mut packed = zstd::bulk::compress(&json, 0).expect("it writes to memory");
        packed.extend(checksum(&packed));
        format!("{VERSION}{}", BASE64_URL_SAFE_NO_PAD.encode(packed))
    }

    /// White space is ignored, since terminals and chat tools break long words.
    pub fn decode(text: &str) -> Result<Self, Error> {
        let word: String = text.split_whitespace().collect();
        let decode = || {
            let packed = BASE64_URL_SAFE_NO_PAD.decode(word.strip_prefix(VERSION)?).ok()?;
            let (packed, _) =
                packed.split_last_chunk().filter(|(packed, sum)| checksum(packed) == **sum)?;
            let mut json = Vec::new();
            zstd::Decoder::with_buffer(packed).ok()?.take(MAX_BYTES).read_to_end(&mut json).ok()?;
            serde_json::from_slice(&json).ok()
        };
        decode().ok_or(Error::DamagedCursor)
    }

    /// The query to go on with, if all that `given` says agrees with the cursor's.
    pub fn continued_by(&self, given: Query) -> Result<Query, Error> {
        // These change only how records are shown, for the window is resolved already.
        let query = Query {
            zone: given.zone.clone().or_else(|| self.query.zone.clone()),
            select: given.select.clone().or_else(|| self.query.select.clone()),
            ..self.query.clone()
        };
        match first_difference(&stated(&given), &json!(query)) {
            Some(field) => Err(Error::ForeignCursor(field)),
            None => Ok(query),
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc_fast::crc32_iscsi(bytes).to_le_bytes()
}

fn without_defaults<S: serde::Serializer>(query: &Query, serializer: S) -> Result<S::Ok, S::Error> {
    stated(query).serialize(serializer)
}

/// The fields of `query` that differ from the default's.
fn stated(query: &Query) -> Value {
    let default = json!(Query::default());
    let mut stated = json!(query);
    let prune = |value: &mut Value, default: &Value| {
        value.as_object_mut().expect("a struct").retain(|field, value| *value != default[field]);
    };
    prune(&mut stated["conditions"], &default["conditions"]);
    prune(&mut stated["formats"], &default["formats"]);
    prune(&mut stated, &default);
    stated
}

fn first_difference(stated: &Value, stored: &Value) -> Option<String> {
    stated.as_object()?.iter().find_map(|(field, value)| match field.as_str() {
        "conditions" | "formats" => first_difference(value, &stored[field]),
        _ => (*value != stored[field]).then(|| field.clone()),
    })
}
