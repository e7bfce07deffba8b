//! Confluent's endpoints, and its error codes.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::protobuf;
use super::schema::{Kind, Schema};
use super::store::{Entry, Store, qualify};

/// The query parameters that have an effect.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    subject: String,
    subject_prefix: String,
    format: String,
    deleted: String,
    permanent: String,
}

/// An error. Its code begins with its HTTP status.
pub struct Refusal {
    pub code: u32,
    pub message: String,
}

impl Refusal {
    pub fn new(code: u32, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    fn no_subject(subject: &str) -> Self {
        Self::new(40401, format!("Subject '{subject}' not found."))
    }

    fn no_schema(id: &str) -> Self {
        Self::new(40403, format!("Schema {id} not found"))
    }
}

pub fn answer(
    store: &mut Store,
    method: &str,
    path: &[&str],
    options: &Options,
    body: &[u8],
) -> Result<Value, Refusal> {
    // A client can keep to one context by ending its base URL with it.
    let (context, path) = match path {
        ["contexts", context, rest @ ..] => (context.trim_matches([':', '.']), rest),
        _ => ("", path),
    };
    let subject = match path {
        ["subjects", subject, ..] => qualify(context, subject),
        ["subjects"] => qualify(context, &options.subject_prefix),
        _ => qualify(context, &options.subject),
    };
    let view = View { store, options, subject: &subject };
    match (method, path) {
        ("GET", []) => Ok(json!({})),
        ("GET", ["contexts"]) => Ok(view.contexts()),
        ("GET", ["schemas", "types"]) => Ok(json!([Kind::Avro, Kind::Json, Kind::Protobuf])),
        ("GET", ["schemas", "ids", id]) => Ok(view.show(view.by_id(id)?)),
        ("GET", ["schemas", "ids", id, "versions"]) => view.uses(id),
        ("GET", ["schemas", "guids", guid]) => Ok(view.show(view.by_guid(guid)?)),
        ("GET", ["subjects"]) => Ok(view.subjects()),
        ("GET", ["subjects", _, "versions"]) => {
            Ok(view.versions()?.iter().map(|entry| entry.registered.version).collect())
        }
        ("GET", ["subjects", _, "versions", version]) => Ok(view.show(view.version(version)?)),
        ("POST", ["subjects", _]) => Ok(view.show(view.by_schema(&view.parse(body)?)?)),
        ("POST", ["subjects", _, "versions"]) => {
            let schema = view.parse(body)?;
            Ok(describe(store.register(&subject, schema, None)))
        }
        ("DELETE", _) if is_true(&options.permanent) => {
            Err(Refusal::new(42205, "The sandbox only soft-deletes"))
        }
        ("DELETE", ["subjects", _]) => {
            view.versions()?;
            Ok(json!(store.delete(&subject, None)))
        }
        ("DELETE", ["subjects", _, "versions", version]) => {
            let version = view.version(version)?.registered.version;
            store.delete(&subject, Some(version));
            Ok(json!(version))
        }
        _ => Err(Refusal::new(404, "HTTP 404 Not Found")),
    }
}

/// Python's client writes `True`.
fn is_true(flag: &str) -> bool {
    flag.eq_ignore_ascii_case("true")
}

fn describe(entry: &Entry) -> Value {
    let mut value = json!(entry.schema);
    value["subject"] = json!(entry.subject);
    value["version"] = json!(entry.registered.version);
    value["id"] = json!(entry.registered.id);
    value["guid"] = json!(entry.registered.guid.to_string());
    value
}

/// The store as one request sees it.
struct View<'a> {
    store: &'a Store,
    options: &'a Options,
    subject: &'a str,
}

impl<'a> View<'a> {
    /// Confluent also turns descriptors into source; here they stay as they were registered.
    fn show(&self, entry: &Entry) -> Value {
        let mut value = describe(entry);
        if entry.schema.kind == Kind::Protobuf
            && self.options.format == "serialized"
            && let Some(descriptor) = protobuf::serialize(self.store, entry)
        {
            value["schema"] = json!(descriptor);
        }
        value
    }

    fn parse(&self, body: &[u8]) -> Result<Schema, Refusal> {
        let invalid = |reason| Refusal::new(42201, format!("Invalid schema: {reason}"));
        let schema: Schema =
            serde_json::from_slice(body).map_err(|error| invalid(error.to_string()))?;
        match schema
            .references
            .iter()
            .find(|reference| self.store.referenced(self.subject, reference).is_none())
        {
            Some(missing) => Err(invalid(format!(
                "subject '{}' has no version {}",
                missing.subject, missing.version
            ))),
            None => Ok(schema),
        }
    }

    fn visible(&self) -> impl Iterator<Item = &'a Entry> {
        self.store.entries.iter().filter(|entry| !entry.deleted || is_true(&self.options.deleted))
    }

    fn contexts(&self) -> Value {
        let contexts: BTreeSet<_> =
            self.store.entries.iter().map(Entry::context).chain([""]).collect();
        contexts.iter().map(|context| format!(".{context}")).collect()
    }

    fn subjects(&self) -> Value {
        let prefix = self.subject.trim_start_matches(":*:");
        let subjects = self
            .visible()
            .map(|entry| &entry.subject)
            .filter(|subject| subject.starts_with(prefix));
        json!(subjects.collect::<BTreeSet<_>>())
    }

    fn versions(&self) -> Result<Vec<&'a Entry>, Refusal> {
        let versions: Vec<_> =
            self.store.versions(self.subject, is_true(&self.options.deleted)).collect();
        if versions.is_empty() { Err(Refusal::no_subject(self.subject)) } else { Ok(versions) }
    }

    fn version(&self, version: &str) -> Result<&'a Entry, Refusal> {
        let found = match (version, version.parse::<u32>()) {
            ("latest" | "-1", _) => self.versions()?.pop(),
            (_, Ok(number @ 1..)) => {
                self.versions()?.into_iter().find(|entry| entry.registered.version == number)
            }
            _ => {
                return Err(Refusal::new(
                    42202,
                    format!("The specified version '{version}' is not a valid version id."),
                ));
            }
        };
        found.ok_or_else(|| Refusal::new(40402, format!("Version {version} not found.")))
    }

    fn by_schema(&self, schema: &Schema) -> Result<&'a Entry, Refusal> {
        let found = self.versions()?.into_iter().rfind(|entry| entry.schema == *schema);
        found.ok_or_else(|| Refusal::new(40403, "Schema not found"))
    }

    fn by_id(&self, id: &str) -> Result<&'a Entry, Refusal> {
        let found = id.parse().ok().and_then(|id| self.store.by_id(id, self.subject));
        found.ok_or_else(|| Refusal::no_schema(id))
    }

    fn by_guid(&self, guid: &str) -> Result<&'a Entry, Refusal> {
        let found =
            self.store.entries.iter().find(|entry| Ok(entry.registered.guid) == guid.parse());
        found.ok_or_else(|| Refusal::no_schema(guid))
    }

    /// The subjects and versions that share an id.
    fn uses(&self, id: &str) -> Result<Value, Refusal> {
        let found = self.by_id(id)?;
        let uses = self.visible().filter(|entry| {
            entry.context() == found.context() && entry.registered.id == found.registered.id
        });
        Ok(uses
            .map(|entry| json!({ "subject": entry.subject, "version": entry.registered.version }))
            .collect())
    }
}
