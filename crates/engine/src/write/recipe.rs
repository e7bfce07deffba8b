//! From a draft to its bytes. What holds no variable is encoded once, however many copies are sent.

use std::rc::Rc;

use ksift_formats::{Arena, EncodeError, Encoder, Format, Formats, Outgoing, Part, parse_json};

use super::report::Halt;
use super::translate::Translator;
use super::variables::{Pattern, Variables};
use super::{Draft, Encoding, Error, Payload};
use crate::Cluster;

/// What the drafts of one job share.
pub(super) struct Compiler<'j> {
    cluster: &'j Cluster,
    topic: &'j str,
    /// The zone of the variables, if they are to be filled in.
    substitute: Option<Option<&'j str>>,
    /// Kept from the check to the sending, so that both use the same version of a subject.
    encoders: Vec<(&'static str, Encoding, Rc<Encoder>)>,
    pub translator: Translator,
    arena: Arena,
}

/// A record, and how to fill in its next copy.
#[derive(Default)]
pub(super) struct Recipe {
    pub record: Outgoing,
    /// How to read its key and value back.
    pub formats: Formats,
    /// In the order in which the counter runs.
    varying: Vec<(Part, Pattern, Rc<Encoder>)>,
}

impl<'j> Compiler<'j> {
    pub fn new(cluster: &'j Cluster, topic: &'j str, substitute: Option<Option<&'j str>>) -> Self {
        let translator = Translator::new(cluster);
        Self { cluster, topic, substitute, encoders: Vec::new(), translator, arena: Arena::new() }
    }

    /// Makes `recipe` that of `draft`.
    pub fn prepare(&mut self, draft: Draft, recipe: &mut Recipe) -> Result<(), Halt> {
        let Draft { key, value, headers, .. } = draft;
        recipe.formats =
            Formats { key: format_of(&key), value: format_of(&value), header: Format::Auto };
        recipe.varying.clear();
        recipe.record.headers.clear();
        // The headers come first, since they may be where the key and the value name their schemas.
        for (index, header) in headers.into_iter().enumerate() {
            recipe.record.headers.push((header.name, None));
            self.add(Part::Header(index), header.value, recipe)?;
        }
        let in_headers = recipe.varying.len();
        self.add(Part::Key, key, recipe)?;
        self.add(Part::Value, value, recipe)?;
        recipe.varying.rotate_left(in_headers);
        Ok(())
    }

    fn add(&mut self, part: Part, payload: Payload, recipe: &mut Recipe) -> Result<(), Halt> {
        self.try_add(part, payload, recipe).map_err(|halt| halt.in_part(part))
    }

    fn try_add(&mut self, part: Part, payload: Payload, recipe: &mut Recipe) -> Result<(), Halt> {
        let record = &mut recipe.record;
        match payload {
            Payload::Null => *record.bytes_mut(part) = None,
            Payload::Bytes { bytes, schema } => {
                *record.bytes_mut(part) = Some(bytes);
                if let Some((schema, id)) = schema.zip(record.schema_id(part)) {
                    record
                        .rename_schema(part, self.translator.find(&schema, id, self.topic, part)?);
                }
            }
            Payload::Text { text, encoding } => {
                let encoder = self.encoder(part, encoding)?;
                let pattern =
                    self.substitute.map(|zone| Pattern::parse(&text, zone)).transpose()?;
                match pattern.filter(Pattern::has_variables) {
                    Some(pattern) => recipe.varying.push((part, pattern, encoder)),
                    None => encode_into(record, part, text, &encoder)?,
                }
            }
            Payload::Shown { json, encoding } => {
                let encoder = self.encoder(part, encoding)?;
                if matches!(encoder.format(), Format::Json | Format::JsonSchema) {
                    return encode_into(record, part, json, &encoder);
                }
                self.arena.reset();
                let value = parse_json(&json, &self.arena).map_err(Halt::invalid)?;
                put(record, part, encoder.encode_value(value), &encoder)?;
            }
        }
        Ok(())
    }

    fn encoder(&mut self, part: Part, encoding: Encoding) -> Result<Rc<Encoder>, Error> {
        let mut known = self.encoders.iter();
        if let Some((.., encoder)) = known.find(|it| it.1 == encoding && it.0 == part.name()) {
            return Ok(encoder.clone());
        }
        let encoder = Rc::new(encoding.encoder(self.cluster, self.topic, part)?);
        self.encoders.push((part.name(), encoding, encoder.clone()));
        Ok(encoder)
    }
}

impl Recipe {
    /// Whether one copy may fit its formats and another not.
    pub fn may_fail(&self) -> bool {
        self.varying.iter().any(|(.., encoder)| *encoder.format() != Format::String)
    }

    #[inline]
    pub fn fill(&mut self, variables: &mut Variables) -> Result<(), Halt> {
        for (part, pattern, encoder) in &mut self.varying {
            let mut buffer = self.record.bytes_mut(*part).take().unwrap_or_default();
            buffer.clear();
            let mut text = String::from_utf8(buffer).expect("it is empty");
            pattern.fill(variables, &mut text);
            encode_into(&mut self.record, *part, text, encoder)
                .map_err(|halt| halt.in_part(*part))?;
        }
        Ok(())
    }
}

/// Auto tells text, JSON and all that has a schema by itself.
fn format_of(payload: &Payload) -> Format {
    match payload {
        Payload::Text { encoding, .. } | Payload::Shown { encoding, .. }
            if encoding.format.schema_kind().is_none() =>
        {
            encoding.format.clone()
        }
        _ => Format::Auto,
    }
}

#[inline]
fn encode_into(
    record: &mut Outgoing,
    part: Part,
    text: String,
    encoder: &Encoder,
) -> Result<(), Halt> {
    if *encoder.format() == Format::String {
        *record.bytes_mut(part) = Some(text.into_bytes());
        return Ok(());
    }
    put(record, part, encoder.encode(&text), encoder)
}

fn put(
    record: &mut Outgoing,
    part: Part,
    encoded: Result<Vec<u8>, EncodeError>,
    encoder: &Encoder,
) -> Result<(), Halt> {
    let bytes = encoded.map_err(|error| {
        let field = Some(error.field.clone()).filter(|field| !field.is_empty());
        Halt::invalid(error).with(|failure| failure.field = field)
    })?;
    *record.bytes_mut(part) = Some(bytes);
    record.place_prefix(part, encoder.prefix());
    Ok(())
}
