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
    #[inline(always)]
    pub fn holds(&self, payload: &[u8]) -> bool {
        match (self.0, payload) {
            (Rule::Never, _) => false,
            (Rule::Always, _) | (_, [b'{', b'"', ..b'~', ..] | [b'0'..=b'Z' | b'a'..=b'z', ..]) => {
                true
            }
            (Rule::ByOpening { is_key: false }, [0, ..]) => false,
            (Rule::ByOpening { is_key }, _) => has_plain_opening(payload, is_key),
        }
    }
}

#[inline(never)]
fn has_plain_opening(payload: &[u8], is_key: bool) -> bool {
    match payload {
        // Small integers cannot be frames: they are too short, or their id would be zero.
        [0, _] | [0, _, _, _] | [0, 0, 0, 0, 0, _, _, _] => is_key,
        [0 | 3, ..] => false,
        _ => auto::suggested_by_opening(payload).is_none(),
    }
}
