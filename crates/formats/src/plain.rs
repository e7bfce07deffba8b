//! Which payloads can be searched without being decoded.

use crate::Format;

/// A header whose name holds one of these may name the schema of a payload that has no prefix.
/// Nothing can be told from the payloads alone in a record where one occurs.
pub const SCHEMA_HEADER_MARKS: [&[u8]; 2] = [b"_schema_id", b"apicurio."];

/// Tells from its first bytes that a payload's decoded text is its own bytes, JSON escapes aside,
/// and that decoding it needs no schema.
#[derive(Clone, Debug)]
pub struct Plain {
    by_first_byte: [bool; 256],
}

impl Plain {
    pub(crate) fn new(format: &Format) -> Self {
        let by_first_byte = std::array::from_fn(|first| match format {
            Format::Auto => first != 0,
            Format::String | Format::Json => true,
            Format::Base64 => false,
        });
        Self { by_first_byte }
    }

    /// Whether `payload` is plain, in a record free of [`SCHEMA_HEADER_MARKS`].
    #[inline]
    pub fn holds(&self, payload: &[u8]) -> bool {
        self.by_first_byte[usize::from(*payload.first().unwrap_or(&b' '))]
    }
}
