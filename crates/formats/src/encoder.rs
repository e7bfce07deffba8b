//! Turns what a user types, or what ksift showed, into a payload.

use std::sync::Arc;

use crate::fault::Fault;
use crate::plugin::Plugin;
use crate::schema::{Definition, Schema, Validator};
use crate::{
    Arena, DecodeError, EncodeError, Fields, Format, Part, RegistryError, SchemaId, SchemaKind,
    SetupError, Sources, Value, edn, frame, json, parse_json, schemaless,
};

/// What is to be written, and where.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Auto takes the local schema, or else the topic's own subject, or else writes text.
    pub format: Format,
    pub topic: String,
    pub part: Part,
    /// The default is the topic's own: `TOPIC-key` or `TOPIC-value`.
    pub subject: Option<String>,
    /// The default is the latest.
    pub version: Option<u32>,
    /// A schema of the registry, in place of a subject's. It counts only if no subject is given.
    pub schema_id: Option<SchemaId>,
    /// A Protobuf type, in full or by its last parts. The default is the one that the subject
    /// is named after, or else the first in the schema.
    pub message_type: Option<String>,
}

/// Writes payloads of one format. It reads from a registry, and never registers a schema.
#[derive(Debug)]
pub struct Encoder {
    format: Format,
    method: Method,
}

#[derive(Debug)]
enum Method {
    Schemaless,
    Plugin { plugin: Arc<Plugin>, topic: String, part: Part },
    Schema(Box<BySchema>),
}

#[derive(Debug)]
struct BySchema {
    schema: Arc<Schema>,
    /// `None` for a local schema, whose payloads have no frame.
    id: Option<SchemaId>,
    prefix: Vec<u8>,
    message: usize,
    validator: Option<Validator>,
}

impl Encoder {
    /// Finds the schema, if the target needs one. It may wait for the registry.
    pub fn new(target: &Target, sources: &Sources) -> Result<Self, SetupError> {
        let Target { format, topic, part, subject, version, schema_id, message_type } = target;
        let simple = |format: &Format, method| Ok(Self { format: format.clone(), method });
        if let Some(plugin) = sources.plugin(format)? {
            return simple(
                format,
                Method::Plugin { plugin: plugin.clone(), topic: topic.clone(), part: *part },
            );
        }
        if !format.can_write() {
            return Err(SetupError::ReadOnly(format.clone()));
        }
        if *format != Format::Auto && format.schema_kind().is_none() {
            return simple(format, Method::Schemaless);
        }
        let message_type = message_type.as_deref();
        if let (Some(id), Some(registry), None) = (schema_id, sources.registry(), subject) {
            let schema = registry.schema(*id, &part.subject(topic))?;
            return Self::by_registered(format, schema, *id, message_type);
        }
        if let (Some(local), None) = (sources.local(*part), subject) {
            let schema = local.schema.clone();
            return Self::by_schema(format, schema, *schema_id, message_type, local.message);
        }
        let is_optional = *format == Format::Auto
            && subject.is_none()
            && version.is_none()
            && schema_id.is_none()
            && message_type.is_none();
        let registry =
            sources.registry().filter(|_| !(is_optional && matches!(part, Part::Header(_))));
        let subject = subject.clone().unwrap_or_else(|| part.subject(topic));
        match registry.map(|registry| registry.version(&subject, *version)) {
            None | Some(Err(RegistryError::NotFound { .. })) if is_optional => {
                simple(&Format::String, Method::Schemaless)
            }
            None => Err(SetupError::NoSchema(match format {
                Format::Auto => format!("by subject {subject}"),
                _ => format.to_string(),
            })),
            Some(found) => {
                let (id, schema) = found?;
                let message_type = message_type.or_else(|| named_after(&subject, &schema));
                Self::by_registered(format, schema.into(), SchemaId::Id(id), message_type)
            }
        }
    }

    /// Writes by the schema in `text`, which uses no other, framed as schema `id`.
    pub fn from_schema(
        kind: SchemaKind,
        text: &str,
        id: u32,
        message_type: Option<&str>,
    ) -> Result<Self, SetupError> {
        let schema = Schema::parse(kind, text, Vec::new()).map_err(unusable)?;
        Self::by_registered(&Format::Auto, schema.into(), SchemaId::Id(id), message_type)
    }

    fn by_registered(
        chosen: &Format,
        schema: Arc<Schema>,
        id: SchemaId,
        message_type: Option<&str>,
    ) -> Result<Self, SetupError> {
        let first = match &schema.definition {
            Definition::Protobuf(protobuf) => protobuf.message_named(None).map_err(unusable)?,
            _ => 0,
        };
        Self::by_schema(chosen, schema, Some(id), message_type, first)
    }

    fn by_schema(
        chosen: &Format,
        schema: Arc<Schema>,
        id: Option<SchemaId>,
        message_type: Option<&str>,
        mut message: usize,
    ) -> Result<Self, SetupError> {
        chosen.check_suits(schema.kind())?;
        let (mut prefix, mut validator) = (id.map(frame::prefix).unwrap_or_default(), None);
        match &schema.definition {
            Definition::Avro(_) => {}
            Definition::Json(json) => validator = Some(json.validator().map_err(unusable)?),
            Definition::Protobuf(protobuf) => {
                if message_type.is_some() {
                    message = protobuf.message_named(message_type).map_err(unusable)?;
                }
                if id.is_some() {
                    protobuf.write_indexes(message, &mut prefix).map_err(unusable)?;
                }
            }
        }
        let format = schema.kind().format(chosen).clone();
        Ok(Self {
            format,
            method: Method::Schema(Box::new(BySchema { schema, id, prefix, message, validator })),
        })
    }

    /// The format that is written; never Auto.
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// The id in the payloads' prefix, if they have one.
    pub fn schema_id(&self) -> Option<u32> {
        match &self.method {
            Method::Schema(by) if let Some(SchemaId::Id(id)) = by.id => Some(id),
            _ => None,
        }
    }

    /// What every payload starts with: the schema's id or GUID, and Protobuf's message indexes.
    /// A record that names its schema in a header carries these bytes there instead.
    pub fn prefix(&self) -> &[u8] {
        match &self.method {
            Method::Schema(by) => &by.prefix,
            _ => &[],
        }
    }

    /// JSON to start typing from, if there is a schema. It fits the schema, except where a JSON
    /// Schema asks for what cannot be guessed, such as a match of a pattern.
    pub fn example(&self) -> Option<String> {
        let Method::Schema(by) = &self.method else { return None };
        let arena = Arena::new();
        let example = match &by.schema.definition {
            Definition::Avro(avro) => avro.example(self.format.notation(), &arena),
            Definition::Protobuf(protobuf) => protobuf.example(by.message, &arena),
            Definition::Json(json) => json.example(&arena),
        };
        example.map(|example| example.to_string())
    }

    /// The Protobuf type that is written.
    pub fn message_type(&self) -> Option<&str> {
        match &self.method {
            Method::Schema(by) if let Definition::Protobuf(protobuf) = &by.schema.definition => {
                Some(protobuf.full_name(by.message))
            }
            _ => None,
        }
    }

    /// The Protobuf types that [`Target::message_type`] could name.
    pub fn message_types(&self) -> Vec<String> {
        match &self.method {
            Method::Schema(by) if let Definition::Protobuf(protobuf) = &by.schema.definition => {
                protobuf.message_types()
            }
            _ => Vec::new(),
        }
    }

    /// Writes what a user typed: JSON for a structured format, where a lone string may go without
    /// its quotes, and otherwise the text itself. JSON and EDN are sent exactly as typed.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, EncodeError> {
        self.write_text(text).map_err(|fault| self.error(fault))
    }

    /// Writes a value as ksift shows it, such as the `value` of an exported record.
    pub fn encode_value(&self, value: Value<'_>) -> Result<Vec<u8>, EncodeError> {
        self.write(value).map_err(|fault| self.error(fault))
    }

    fn write_text(&self, text: &str) -> Result<Vec<u8>, Fault> {
        let arena = Arena::new();
        let json = text.trim_start_matches('\u{feff}');
        let parsed = || parse_json(json, &arena).map_err(Fault::new);
        match (&self.format, &self.method) {
            (Format::String, _) => Ok(text.into()),
            (Format::Base64 | Format::Hex | Format::Uuid | Format::UuidBinary, _)
            | (Format::Int16 | Format::Int32 | Format::Int64 | Format::Float | Format::Double, _) => {
                self.write(Value::Text(json.trim()))
            }
            (Format::Json, _) => match json::document(json.as_bytes(), Fields::NONE, &arena) {
                Ok(_) => Ok(json.into()),
                Err(syntax) => Err(Fault::new(DecodeError::from(syntax))),
            },
            (Format::JsonSchema, Method::Schema(by)) => parsed().and_then(|_| by.write_json(json)),
            (Format::Edn, _) if parsed().is_err() => edn::read(json, &arena).map(|_| json.into()),
            _ if json.trim_start().starts_with(['{', '[', '"']) => self.write(parsed()?),
            _ => match parsed() {
                Ok(value) => {
                    self.write(value).or_else(|fault| self.write(Value::Text(text)).or(Err(fault)))
                }
                Err(_) => self.write(Value::Text(text)),
            },
        }
    }

    fn write(&self, value: Value<'_>) -> Result<Vec<u8>, Fault> {
        match &self.method {
            Method::Schemaless => schemaless::write(&self.format, value),
            Method::Plugin { plugin, topic, part } => plugin.encode(topic, *part, value),
            Method::Schema(by) => by.write(value, &self.format),
        }
    }

    fn error(&self, fault: Fault) -> EncodeError {
        EncodeError {
            format: self.format.clone(),
            field: fault.path(),
            reason: fault.reason().to_owned(),
        }
    }
}

impl BySchema {
    fn write(&self, value: Value<'_>, format: &Format) -> Result<Vec<u8>, Fault> {
        let body = match &self.schema.definition {
            Definition::Avro(avro) if avro.is_bare_bytes() && self.id.is_some() => {
                schemaless::write(&Format::Base64, value)?
            }
            Definition::Avro(avro) => avro.write(value, format.notation())?,
            Definition::Protobuf(protobuf) => protobuf.write(self.message, value, 0)?,
            Definition::Json(_) => return self.write_json(&value.to_string()),
        };
        Ok([&self.prefix[..], &body].concat())
    }

    fn write_json(&self, json: &str) -> Result<Vec<u8>, Fault> {
        self.validator.iter().try_for_each(|validator| validator.check(json))?;
        Ok([&self.prefix, json.as_bytes()].concat())
    }
}

/// Confluent's subjects `NAME` and `TOPIC-NAME` hold a type's full name.
fn named_after<'s>(subject: &'s str, schema: &Schema) -> Option<&'s str> {
    let Definition::Protobuf(protobuf) = &schema.definition else { return None };
    subject.rsplit('-').next().filter(|name| protobuf.message_types().iter().any(|it| it == name))
}

fn unusable(fault: Fault) -> SetupError {
    SetupError::Schema(fault.to_string())
}
