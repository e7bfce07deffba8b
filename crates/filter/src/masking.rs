//! Shortcuts that stay safe on a topic with masked data.
//!
//! There, conditions are tested on the masked record. Masking every record would be slow, so those
//! that fail on unmasked members alone are dropped first. Neither an answer, nor a count, nor work
//! that a user can inflate may then depend on what is hidden. A search of the raw bytes does find
//! hidden text, so it is used only for a few plain comparisons, which cost next to nothing to
//! confirm.

use ksift_formats::{Part, Value};

/// What a data policy hides.
pub trait Masking: Send + Sync {
    fn covers(&self, part: Part) -> bool;
    /// Whether more may change in `part` than the members that it [`may_replace`](Self::may_replace).
    fn covers_whole(&self, part: Part) -> bool;
    fn may_replace(&self, part: Part, name: &str) -> bool;
}

impl dyn Masking {
    /// Whether `value`, which is some fields of `part`, is the same once masked.
    pub(crate) fn spares(&self, part: Part, value: &Value<'_>) -> bool {
        let has_fields = matches!(value, Value::Object(_) | Value::Array(_));
        !self.covers(part) || has_fields && !self.covers_whole(part) && self.spares_all(part, value)
    }

    fn spares_all(&self, part: Part, value: &Value<'_>) -> bool {
        match value {
            Value::Object(members) => members.iter().all(|(name, member)| {
                !self.may_replace(part, name) && self.spares_all(part, member)
            }),
            Value::Array(items) => items.iter().all(|item| self.spares_all(part, item)),
            _ => true,
        }
    }

    /// Whether masking leaves alone the names of a `path` into the value.
    pub(crate) fn spares_path(&self, path: &[String]) -> bool {
        !self.covers(Part::Value)
            || !self.covers_whole(Part::Value)
                && !path.is_empty()
                && !path.iter().any(|name| self.may_replace(Part::Value, name))
    }
}
