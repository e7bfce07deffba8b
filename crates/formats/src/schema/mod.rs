//! A compiled schema of any kind.

mod json_example;
mod json_schema;
mod local;

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub(crate) use json_schema::{JsonSchema, Validator};
pub(crate) use local::{LocalSchema, text_of};

use crate::Format;
use crate::avro::Avro;
use crate::fault::Fault;
use crate::protobuf::Protobuf;
use crate::vocabulary::Words;

/// The schema languages that a registry holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum SchemaKind {
    #[default]
    Avro,
    Protobuf,
    Json,
}

impl fmt::Display for SchemaKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avro => "Avro",
            Self::Protobuf => "Protobuf",
            Self::Json => "JSON Schema",
        })
    }
}

impl SchemaKind {
    /// The format of data with such a schema, where the user's choice was `chosen`.
    #[inline]
    pub(crate) fn format(self, chosen: &Format) -> &'static Format {
        match (self, chosen) {
            (Self::Avro, Format::AvroStrict) => &Format::AvroStrict,
            (Self::Avro, _) => &Format::Avro,
            (Self::Protobuf, _) => &Format::Protobuf,
            (Self::Json, _) => &Format::JsonSchema,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Schema {
    pub definition: Definition,
    words: OnceLock<Option<Words>>,
}

#[derive(Debug)]
pub(crate) enum Definition {
    Avro(Avro),
    Protobuf(Protobuf),
    Json(JsonSchema),
}

impl Schema {
    pub fn new(definition: Definition) -> Self {
        Self { definition, words: OnceLock::new() }
    }

    /// `references` holds the name and text of everything that `text` uses, at any remove.
    pub fn parse(
        kind: SchemaKind,
        text: &str,
        references: Vec<(String, String)>,
    ) -> Result<Self, Fault> {
        Ok(Self::new(match kind {
            SchemaKind::Avro => {
                let others = references.iter().map(|(_, text)| text.as_str());
                let texts = Vec::from_iter([text].into_iter().chain(others));
                Definition::Avro(Avro::parse(&texts, None)?)
            }
            SchemaKind::Protobuf => Definition::Protobuf(Protobuf::parse(text, &references)?),
            SchemaKind::Json => Definition::Json(JsonSchema { text: text.to_owned(), references }),
        }))
    }

    #[inline]
    pub fn kind(&self) -> SchemaKind {
        match self.definition {
            Definition::Avro(_) => SchemaKind::Avro,
            Definition::Protobuf(_) => SchemaKind::Protobuf,
            Definition::Json(_) => SchemaKind::Json,
        }
    }

    pub fn words(&self) -> Option<&Words> {
        let words = self.words.get_or_init(|| match &self.definition {
            Definition::Avro(avro) => Some(avro.words()),
            Definition::Protobuf(protobuf) => Some(protobuf.words()),
            Definition::Json(_) => None,
        });
        words.as_ref()
    }
}

/// Which of the full `names` is `wanted`, or else ends with it.
pub(crate) fn choose_type(names: &[&str], wanted: &str) -> Result<usize, Fault> {
    let wanted = wanted.trim_start_matches('.');
    if let Some(exact) = names.iter().position(|name| *name == wanted) {
        return Ok(exact);
    }
    let ending = format!(".{wanted}");
    let mut candidates = (0..names.len()).filter(|index| names[*index].ends_with(&ending));
    let problem = match (candidates.next(), candidates.next()) {
        (Some(only), None) => return Ok(only),
        (Some(_), _) => "several types are",
        _ => "no type is",
    };
    let mut names = names.to_vec();
    names.sort_unstable();
    let names = listed(names.into_iter());
    Err(Fault::new(format_args!("{problem} called {wanted}; the schema has {names}")))
}

pub(crate) fn no_such_field<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Fault {
    Fault::new(format_args!("the schema has no such field; it has {}", listed(known)))
        .in_field(name)
}

/// Names for a message, cut short if there are very many.
pub(crate) fn listed<'n>(mut names: impl Iterator<Item = &'n str>) -> String {
    let mut shown = Vec::from_iter(names.by_ref().take(30));
    shown.extend(names.next().map(|_| "…"));
    shown.join(", ")
}
