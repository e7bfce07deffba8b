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
    pub fn versions_of(&self, id: SchemaId, subject: &str) -> Result<Vec<Version>, RegistryError> {
        // A GUID tells no versions, but a subject can be looked through.
        let SchemaId::Id(id) = id else {
            let found = self.find_version(&self.schema_text(id, subject)?, subject)?;
            let version = |(version, _)| Version { subject: subject.to_owned(), version };
            return Ok(found.map(version).into_iter().collect());
        };
        let path = format!("/schemas/ids/{id}/versions?subject={}", escaped(subject));
        blocking(|| self.0.http.get(&path, &format!("schema {id}")))
    }

    /// What `schema` is called, if it is a version of `subject`: by a GUID if `like` is one and the
    /// registry has them, and otherwise by an id.
    pub fn find(
        &self,
        schema: &SchemaText,
        subject: &str,
        like: SchemaId,
    ) -> Result<Option<SchemaId>, RegistryError> {
        Ok(self.find_version(schema, subject)?.and_then(|(_, found)| {
            let guid = found.guid.filter(|_| matches!(like, SchemaId::Guid(_)));
            let guid = guid.and_then(|guid| guid.parse().ok());
            guid.map(SchemaId::Guid).or(found.id.map(SchemaId::Id))
        }))
    }

    /// The registry's own lookup is of no use here: it wants the schema's references by subject and
    /// version, which differ from one registry to the next.
    fn find_version(
        &self,
        schema: &SchemaText,
        subject: &str,
    ) -> Result<Option<(u32, Registered)>, RegistryError> {
        let (http, what) = (&self.0.http, format!("subject {subject}"));
        let path = format!("/subjects/{}/versions", escaped(subject));
        blocking(|| {
            for version in http.get::<Vec<u32>>(&path, &what)?.into_iter().rev() {
                let mut found: Registered = http.get(&format!("{path}/{version}"), &what)?;
                found.subject.get_or_insert_with(|| subject.to_owned());
                if schema.is_like(&schema.text, &found.schema)
                    && schema.is_same_as(&http.with_references(found.clone(), &what)?)
                {
                    return Ok(Some((version, found)));
                }
            }
            Ok(None)
        })
    }
}

impl SchemaText {
    /// Whether they and all that they use differ in layout at most.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_in_other = |(name, text): &(String, String)| {
            other.references.iter().any(|other| other.0 == *name && self.is_like(text, &other.1))
        };
        self.kind == other.kind
            && self.is_like(&self.text, &other.text)
            && self.references.iter().all(is_in_other)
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
