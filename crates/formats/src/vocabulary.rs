//! What a prefilter can soundly know about payloads that have a schema.
//!
//! Avro and Protobuf store strings verbatim, so a search of the bytes finds whatever lies inside a
//! string. Everything else in the decoded text is made up while decoding: names, symbols, numbers,
//! dates, base64 and punctuation. A needle that none of those could supply must be in the bytes.

use std::collections::HashSet;
use std::sync::Arc;

use crate::schema::{Definition, Schema};
use crate::{Arena, Step, Value, frame};

/// Answers for one schema whether a literal that is in the decoded text is also in the bytes.
#[derive(Debug)]
pub struct Vocabulary(pub(crate) Arc<Schema>);

impl Vocabulary {
    /// Whether the payload after its prefix is JSON, and so is plain.
    pub fn is_json(&self) -> bool {
        matches!(self.0.definition, Definition::Json(_))
    }

    /// Whether wherever `needle` occurs in the decoded text, with escapes resolved, the same
    /// spelling occurs in the payload's bytes.
    pub fn is_literal(&self, needle: &str, ignore_case: bool) -> bool {
        self.0.words().is_some_and(|words| !words.could_supply(needle, ignore_case))
    }

    /// Whether any value at `path` is null or a string that is stored verbatim.
    pub fn is_literal_at(&self, path: &[Step<'_>]) -> bool {
        match &self.0.definition {
            Definition::Avro(avro) => avro.is_string_at(path),
            Definition::Protobuf(protobuf) => protobuf.is_string_at(path),
            Definition::Json(_) => false,
        }
    }

    /// The member at `path`, if `payload` is decodable at all and if that is quick to find.
    ///
    /// Only Avro can be left half read. In JSON and Protobuf a later repeat of a field would count.
    #[inline]
    pub fn peek<'a>(
        &self,
        payload: &'a [u8],
        path: &[String],
        arena: &'a Arena,
    ) -> Option<Value<'a>> {
        match &self.0.definition {
            Definition::Avro(avro) if !avro.is_bare_bytes() => {
                avro.peek(payload.get(frame::PREFIX_BYTES..)?, path, arena)
            }
            _ => None,
        }
    }
}

/// The text that decoding by one schema can make up, besides numbers and punctuation.
#[derive(Debug, Default)]
pub(crate) struct Words {
    /// Each word, and the same with its case folded.
    words: HashSet<(String, String)>,
    pub base64: bool,
    pub times: bool,
    pub uuids: bool,
    pub joined_by_commas: bool,
}

impl Words {
    pub fn add(&mut self, word: &str) {
        self.words.insert((word.to_owned(), fold(word)));
    }

    fn could_supply(&self, needle: &str, ignore_case: bool) -> bool {
        let folded = fold(needle);
        let spelled_with =
            |others: &str| folded.chars().all(|c| c.is_ascii_digit() || others.contains(c));
        let is_bare = |piece: &str| {
            piece.chars().all(|c| c.is_ascii_digit() || "+-.e".contains(c))
                || ["true", "false", "null", "nan", "-infinity"]
                    .iter()
                    .any(|word| word.contains(piece))
        };
        // Without a quote, the needle lies wholly inside one string or wholly between strings.
        needle.contains(['"', '\\'])
            || folded.split(['{', '}', '[', ']', ',', ':']).all(is_bare)
            || self.base64 && spelled_with("abcdefghijklmnopqrstuvwxyz+/=")
            || self.times && spelled_with("-:.tzs")
            || self.uuids && spelled_with("abcdef-")
            || self.joined_by_commas && needle.contains(',')
            || self.words.iter().any(|(word, folded_word)| match ignore_case {
                true => folded_word.contains(&folded),
                false => word.contains(needle),
            })
    }
}

/// Makes equal at least all that Unicode's case folding does, such as K and the Kelvin sign.
fn fold(text: &str) -> String {
    let upper = text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).collect()
}
