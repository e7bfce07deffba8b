//! Which payloads can be searched without being decoded.

use crate::{Format, Part, auto};

/// Tells from its first bytes that a payload's decoded text is its own bytes, JSON escapes aside,
/// and that decoding it needs no schema.
#[derive(Clone, Copy, Debug)]
pub struct Plain(Rule);

#[derive(Clone, Copy, Debug)]
enum Rule {
    Always,
    Never,
    ByOpening { is_key: bool },
}

impl Plain {
    pub(crate) fn new(format: &Format, part: Part, has_local_schema: bool) -> Self {
        Self(match (format, part) {
            (Format::String | Format::Json, _) | (Format::Auto, Part::Header(_)) => Rule::Always,
            (Format::Auto, _) if !has_local_schema => Rule::ByOpening { is_key: part == Part::Key },
            _ => Rule::Never,
        })
    }

    /// Whether `payload` is plain, in a record where no header [`crate::names_schema`].
    #[inline]
    pub fn holds(&self, payload: &[u8]) -> bool {
        match (self.0, payload) {
            (
                Rule::ByOpening { .. },
                [b'{', b'"', ..b'~', ..] | [b'0'..=b'Z' | b'a'..=b'z', ..],
            ) => true,
            // Small integers cannot be frames: they are too short, or their id would be zero.
            (
                Rule::ByOpening { is_key: true },
                [0, _] | [0, _, _, _] | [0, 0, 0, 0, 0, _, _, _],
            ) => true,
            (Rule::ByOpening { .. }, [0 | 3, ..]) | (Rule::Never, _) => false,
            (Rule::ByOpening { .. }, _) => auto::suggested_by_opening(payload).is_none(),
            (Rule::Always, _) => true,
        }
    }
}
