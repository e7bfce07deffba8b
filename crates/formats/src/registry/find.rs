//! Finding under which subjects a registry keeps a schema, by its id or by its text.

use serde::Deserialize;

use super::Registry;
use super::api::{Registered, escaped};
use crate::outage::blocking;
use crate::protobuf::Protobuf;
use crate::{RegistryError, SchemaId, SchemaKind, SchemaText};

/// One version of a subject.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Version {
    pub subject: String,
    pub version: u32,
}

impl Registry {
    /// The versions that are the schema `id`. `subject` tells the context.
    pub fn versions_of(&self, id: u32, subject: &str) -> Result<Vec<Version>, RegistryError> {
        let path = format!("/schemas/ids/{id}/versions?subject={}", escaped(subject));
        blocking(|| self.0.http.get(&path, &format!("schema {id}")))
    }

    /// The newest version of `subject` that is `schema`, with its id and its GUID if it has one.
    ///
    /// The registry's own lookup is of no use here: it wants the schema's references by subject and
    /// version, which differ from one registry to the next.
    pub fn find(
        &self,
        schema: &SchemaText,
        subject: &str,
    ) -> Result<Option<(Version, u32, Option<SchemaId>)>, RegistryError> {
        let (http, what) = (&self.0.http, format!("subject {subject}"));
        let path = format!("/subjects/{}/versions", escaped(subject));
        blocking(|| {
            for version in http.get::<Vec<u32>>(&path, &what)?.into_iter().rev() {
                let mut found: Registered = http.get(&format!("{path}/{version}"), &what)?;
                let Some(id) = found.id.filter(|_| schema.is_like(&schema.text, &found.schema))
                else {
                    continue;
                };
                let guid = found.guid.take().and_then(|guid| guid.parse().ok());
                found.subject.get_or_insert_with(|| subject.to_owned());
                if schema.has_kind_and_references_of(&http.with_references(found, &what)?) {
                    let version = Version { subject: subject.to_owned(), version };
                    return Ok(Some((version, id, guid.map(SchemaId::Guid))));
                }
            }
            Ok(None)
        })
    }
}

impl SchemaText {
    fn has_kind_and_references_of(&self, other: &Self) -> bool {
        let is_in_other = |(name, text): &(String, String)| {
            other.references.iter().any(|other| other.0 == *name && self.is_like(text, &other.1))
        };
        self.kind == other.kind && self.references.iter().all(is_in_other)
    }

    /// Registries lay the same schema out in different ways.
    fn is_like(&self, one: &str, other: &str) -> bool {
        let parsed = |text| serde_json::from_str::<serde_json::Value>(text).ok();
        one == other
            || match self.kind {
                SchemaKind::Protobuf => Protobuf::is_same_file(one, other),
                _ => parsed(one).is_some_and(|one| Some(one) == parsed(other)),
            }
    }
}
