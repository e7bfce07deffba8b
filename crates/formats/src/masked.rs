//! Parts whose bytes a data policy has replaced.

use crate::{Arena, Body, DecodeError, Decoded, Part, SchemaId, Value, parse_json};

/// Says that the bytes of `part` in a [`Record`](crate::Record) only stand in for the real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Masked {
    pub part: Part,
    pub form: MaskedAs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskedAs {
    Json {
        schema_id: Option<SchemaId>,
    },
    Text,
    /// There are no bytes. The real reason is left out, since it may quote them.
    Withheld {
        lacks_schema: bool,
    },
}

impl MaskedAs {
    /// No format can write what has one of these names, so it is never sent as if it were whole.
    const MASKED: &str = "masked";
    const WITHHELD: &str = "withheld";

    #[cold]
    pub(crate) fn decode(self, bytes: &[u8]) -> Decoded<'_> {
        let text = str::from_utf8(bytes).unwrap_or_default();
        let (format, schema_id, body) = match self {
            Self::Json { schema_id } => (Self::MASKED, schema_id, Body::Json(text)),
            Self::Text => (Self::MASKED, None, Body::Text(text)),
            Self::Withheld { lacks_schema } => {
                let error = match lacks_schema {
                    true => DecodeError::unavailable(
                        "withheld by a data policy, since its schema cannot be loaded",
                    ),
                    false => DecodeError::malformed(
                        "withheld by a data policy, since it cannot be decoded into fields",
                    ),
                };
                (Self::WITHHELD, None, Body::Undecodable { bytes, error })
            }
        };
        Decoded { format, schema_id, body }
    }

    #[cold]
    pub(crate) fn value<'a>(
        self,
        bytes: &'a [u8],
        arena: &'a Arena,
    ) -> Result<Value<'a>, DecodeError> {
        match self.decode(bytes).body {
            Body::Json(json) => parse_json(json, arena),
            Body::Text(text) => Ok(Value::Text(text)),
            Body::Undecodable { error, .. } => Err(error),
            Body::Null | Body::Bytes(_) => Ok(Value::Null),
        }
    }
}
