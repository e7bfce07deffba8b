//! The parts of Confluent's API that ksift uses. They only read.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::Version;
use super::http::Http;
use crate::protobuf::source::readable;
use crate::schema::Schema;
use crate::{RegistryError, SchemaId, SchemaKind};

/// How many other schemas one may use, at any remove.
const MAX_REFERENCES: usize = 1000;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Registered {
    pub schema: String,
    pub id: Option<u32>,
    pub guid: Option<String>,
    pub subject: Option<String>,
    schema_type: Option<SchemaKind>,
    references: Option<Vec<Reference>>,
}

#[derive(Clone, Deserialize)]
struct Reference {
    name: String,
    subject: String,
    version: i32,
}

/// A schema as its registry gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchemaText {
    pub kind: SchemaKind,
    pub text: String,
    /// The name and text of everything that it uses, at any remove.
    pub references: Vec<(String, String)>,
}

impl SchemaText {
    /// For people: a Protobuf file that was registered as a descriptor becomes `.proto` text.
    pub fn readable(self) -> Self {
        if self.kind != SchemaKind::Protobuf {
            return self;
        }
        let references = self.references.into_iter().map(|(name, text)| (name, readable(text)));
        Self { kind: self.kind, text: readable(self.text), references: references.collect() }
    }

    fn compile(self, what: String) -> Result<Schema, RegistryError> {
        Schema::parse(self.kind, &self.text, self.references)
            .map_err(|fault| RegistryError::Unusable { what, reason: fault.to_string() })
    }
}

impl Http {
    pub fn schema(&self, id: SchemaId, subject: &str) -> Result<Schema, RegistryError> {
        self.schema_text(id, subject)?.compile(format!("schema {id}"))
    }

    /// `subject` lets the registry find an id that belongs to another context than the default.
    pub fn schema_text(&self, id: SchemaId, subject: &str) -> Result<SchemaText, RegistryError> {
        let (what, query) = (format!("schema {id}"), format!("?subject={}", escaped(subject)));
        if let Some(saved) = &self.saved {
            let found = saved.find(&what, |saved| (saved.id, &*saved.subject) == (id, subject))?;
            return Ok(found.schema.clone());
        }
        let mut found: Registered = match id {
            SchemaId::Id(id) => self.get(&format!("/schemas/ids/{id}{query}"), &what)?,
            SchemaId::Guid(guid) => self.get(&format!("/schemas/guids/{guid}"), &what)?,
        };
        let has_references = found.references.as_ref().is_some_and(|list| !list.is_empty());
        if let (SchemaId::Id(id), None, true) = (id, &found.subject, has_references) {
            // References lie in the schema's own context, which older registries tell only here.
            let uses =
                self.get_now::<Vec<Version>>(&format!("/schemas/ids/{id}/versions{query}"), &what);
            found.subject = uses.ok().and_then(|mut uses| uses.pop()).map(|first| first.subject);
        }
        self.with_references(found, &what)
    }

    /// A version of `subject`, by default the latest.
    pub fn version(
        &self,
        subject: &str,
        version: Option<u32>,
    ) -> Result<(u32, Schema), RegistryError> {
        let (what, version) = match version {
            Some(version) => {
                (format!("version {version} of subject {subject}"), version.to_string())
            }
            None => (format!("subject {subject}"), "latest".to_owned()),
        };
        if let (Some(saved), "latest") = (&self.saved, &*version)
            && let found = saved.find(&what, |saved| saved.latest && saved.subject == subject)?
            && let SchemaId::Id(id) = found.id
        {
            return Ok((id, found.schema.clone().compile(what)?));
        }
        let mut found: Registered =
            self.get(&format!("/subjects/{}/versions/{version}", escaped(subject)), &what)?;
        found.subject.get_or_insert_with(|| subject.to_owned());
        match found.id {
            Some(id) => Ok((id, self.with_references(found, &what)?.compile(what)?)),
            None => Err(RegistryError::Unusable { what, reason: "it has no id".to_owned() }),
        }
    }

    pub fn with_references(
        &self,
        root: Registered,
        what: &str,
    ) -> Result<SchemaText, RegistryError> {
        let unusable = |reason: String| RegistryError::Unusable { what: what.to_owned(), reason };
        let mut pending = std::collections::VecDeque::from([(root.subject, root.references)]);
        let (mut seen, mut texts) = (HashSet::new(), Vec::new());
        while let Some((parent, references)) = pending.pop_front() {
            for Reference { name, subject, version } in references.unwrap_or_default() {
                if !seen.insert(name.clone()) {
                    continue;
                }
                if seen.len() > MAX_REFERENCES {
                    return Err(unusable(format!("it uses over {MAX_REFERENCES} other schemas")));
                }
                let subject = in_context_of(parent.as_deref().unwrap_or_default(), subject);
                let path =
                    format!("/subjects/{}/versions/{version}?deleted=true", escaped(&subject));
                let found: Registered =
                    match self.get(&path, &format!("version {version} of subject {subject}")) {
                        Err(missing @ RegistryError::NotFound { .. }) => {
                            return Err(unusable(missing.to_string()));
                        }
                        found => found?,
                    };
                texts.push((name, found.schema));
                pending.push_back((Some(subject), found.references));
            }
        }
        Ok(SchemaText {
            kind: root.schema_type.unwrap_or_default(),
            text: root.schema,
            references: texts,
        })
    }
}

/// A subject outside the default context is written `:.context:subject`.
fn in_context_of(parent: &str, subject: String) -> String {
    match parent.strip_prefix(":.").and_then(|rest| rest.split_once(':')) {
        Some((context, _)) if !subject.starts_with(":.") => format!(":.{context}:{subject}"),
        _ => subject,
    }
}

pub(super) fn escaped(subject: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(subject, RESERVED)
}
