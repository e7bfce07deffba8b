//! Whether a key can be had back from the way it is shown.
//!
//! Its bytes choose the partition and stand for the record in compaction, so an imported key must
//! be the same to the byte, even after a JSON tool has rewritten the file.

use ksift_formats::{Arena, Body, Decoded, Encoder, Part, Record, SchemaId, Sources, Target};

use super::TextStyle;
use super::style::value_of;

const MAX_ENCODERS: usize = 64;

pub(super) struct KeyCheck<'a> {
    sources: &'a Sources,
    /// `None` for a kind of key that cannot be written.
    encoders: Vec<(Kind, Option<Encoder>)>,
}

struct Kind {
    topic: String,
    format: String,
    schema_id: Option<SchemaId>,
    message_type: Option<String>,
}

impl<'a> KeyCheck<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, encoders: Vec::new() }
    }

    #[inline(always)]
    pub fn is_restorable(
        &mut self,
        record: &Record<'_>,
        key: &Decoded<'_>,
        message_type: Option<String>,
        style: TextStyle,
        arena: &Arena,
    ) -> bool {
        match key.body {
            Body::Null | Body::Bytes(_) | Body::Undecodable { .. } => true,
            Body::Text(_) if key.format == "string" => true,
            Body::Json(_) if style != TextStyle::Raw => false,
            _ => self.encodes_alike(record, key, message_type, arena),
        }
    }

    #[inline(never)]
    fn encodes_alike(
        &mut self,
        record: &Record<'_>,
        key: &Decoded<'_>,
        message_type: Option<String>,
        arena: &Arena,
    ) -> bool {
        let Decoded { format, schema_id, .. } = *key;
        let known = self.encoders.iter().position(|(kind, _)| {
            (&*kind.topic, &*kind.format, kind.schema_id, &kind.message_type)
                == (record.topic, format, schema_id, &message_type)
        });
        let place = known.unwrap_or_else(|| {
            let (topic, format) = (record.topic.to_owned(), format.to_owned());
            let kind = Kind { topic, format, schema_id, message_type };
            let encoder = kind.encoder(self.sources);
            self.encoders.truncate(MAX_ENCODERS - 1);
            self.encoders.push((kind, encoder));
            self.encoders.len() - 1
        });
        let Some(encoder) = &self.encoders[place].1 else { return false };
        let bytes = encoder.encode_value(value_of(&key.body, TextStyle::Raw, arena));
        bytes.is_ok_and(|bytes| Some(&*bytes) == record.key)
    }
}

impl Kind {
    fn encoder(&self, sources: &Sources) -> Option<Encoder> {
        let target = Target {
            format: self.format.parse().ok()?,
            topic: self.topic.clone(),
            part: Part::Key,
            schema_id: self.schema_id,
            message_type: self.message_type.clone(),
            ..Target::default()
        };
        // Asking a plug-in would take a round trip for each key.
        let is_plugin = matches!(target.format, ksift_formats::Format::Plugin(_));
        Encoder::new(&target, sources).ok().filter(|_| !is_plugin)
    }
}
