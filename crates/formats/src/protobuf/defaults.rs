//! The limit on fields that are shown though they were not sent.
//!
//! An empty message takes two bytes however many defaults it shows, so a small payload could ask
//! for gigabytes of text. They are counted before reading, so that it does not matter which fields
//! are wanted.

use super::{Field, Kind, Known, Protobuf};
use crate::cursor::utf8;
use crate::fault::{Fault, deeper};

/// A payload may show this many, and one more for each of its bytes, which pays for those it sent.
const FREE_DEFAULTS: usize = 4_000_000;

impl Protobuf {
    #[inline]
    pub(super) fn limit_defaults(&self, message: usize, bytes: &[u8]) -> Result<(), Fault> {
        let mut left = FREE_DEFAULTS + bytes.len();
        let at_most = (bytes.len() / 2).saturating_mul(self.most_defaults);
        if at_most <= left || self.defaults_fit(message, bytes, 0, &mut left) {
            return Ok(());
        }
        Err(Fault::new("it has over 4 million defaults to show"))
    }

    /// Damage ends the count, and is left for the reader to name.
    #[cold]
    fn defaults_fit(&self, message: usize, bytes: &[u8], depth: usize, left: &mut usize) -> bool {
        let message = &self.messages[message];
        let Some(rest) = left.checked_sub(message.defaults) else { return false };
        *left = rest;
        let Ok(depth) = deeper(depth) else { return true };
        let (mut fit, mut pair) = (true, [None; 2]);
        _ = self.walk(message, bytes, depth, |place, field, raw| {
            if let Some(kept) = pair.get_mut(place) {
                *kept = Some(raw.bytes);
            }
            if let Kind::Message(inner) = field.kind {
                fit = fit && self.defaults_fit(inner, raw.bytes, depth, left);
            }
            true
        });
        // An `Any` holds a message as bytes, and a map shows one for an entry that has no value.
        let unseen = match (&message.fields[..], pair) {
            (_, [Some(url), _]) if message.known == Some(Known::Any) => {
                utf8(url).ok().and_then(|url| self.message_at_url(url))
            }
            ([_, Field { kind: Kind::Message(value), .. }], [_, None]) if message.is_map_entry => {
                Some(*value)
            }
            _ => None,
        };
        let bytes = pair[1].unwrap_or_default();
        fit && unseen.is_none_or(|inner| self.defaults_fit(inner, bytes, depth, left))
    }
}
