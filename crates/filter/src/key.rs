//! The condition that a key is exactly some text.

use base64::prelude::{BASE64_STANDARD, Engine};
use ksift_formats::Body;

use crate::escapes;
use crate::verdict::{Answer, without_part};

#[derive(Clone)]
pub(crate) struct ExactKey {
    text: String,
    /// The binary key that is shown as `text`, so that a key copied from the output finds its records.
    shown_as_base64: Option<Vec<u8>>,
}

impl ExactKey {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), shown_as_base64: BASE64_STANDARD.decode(text).ok() }
    }

    pub fn matches(&self, key: &Body<'_>, buffer: &mut String) -> Answer {
        match key {
            Body::Null => Ok(false),
            Body::Text(text) => Ok(*text == self.text),
            Body::Json(json) => {
                let resolved = escapes::resolve(json, buffer).unwrap_or(json).trim_ascii();
                // A key that is one string, as Avro keys often are, is typed without its quotes.
                let unquoted = resolved.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                Ok([json, resolved, unquoted.unwrap_or(json)].contains(&self.text.as_str()))
            }
            Body::Bytes(bytes) | Body::Undecodable { bytes, .. } if self.has_bytes(bytes) => {
                Ok(true)
            }
            Body::Bytes(_) => Ok(false),
            Body::Undecodable { error, .. } => without_part(error),
        }
    }

    /// Whether the text is the base64 of as many bytes as `key` has.
    pub fn is_base64_like(&self, key: Option<&[u8]>) -> bool {
        self.shown_as_base64.as_ref().map(Vec::len) == key.map(<[u8]>::len)
    }

    fn has_bytes(&self, key: &[u8]) -> bool {
        key == self.text.as_bytes() || Some(key) == self.shown_as_base64.as_deref()
    }

    /// False only if a plain key with these bytes cannot match.
    #[inline]
    pub fn may_match_plain(&self, key: &[u8]) -> bool {
        self.has_bytes(key) || may_be_json(key) && may_spell(key, self.text.as_bytes())
    }
}

/// Whether `key` could be JSON that is spelled otherwise than the text that it matches. A bare
/// number or word has one spelling, unless spacing or a byte order mark surrounds it.
fn may_be_json(key: &[u8]) -> bool {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    !(is_bare(key.first()) && is_bare(key.last()))
}

fn may_spell(key: &[u8], text: &[u8]) -> bool {
    key.contains(&b'\\') || text.is_empty() || key.windows(text.len()).any(|window| window == text)
}
