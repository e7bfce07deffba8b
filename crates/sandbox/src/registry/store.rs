//! The registered schemas, and Confluent's rules for finding them.

use uuid::Uuid;

use super::schema::{Reference, Registered, Schema};

const GUID_PREFIX: u64 = 0x6b73_6966_7401_4000;

/// One version of one subject.
pub struct Entry {
    /// With its context in front, unless that is the default one.
    pub subject: String,
    pub registered: Registered,
    pub schema: Schema,
    pub deleted: bool,
}

/// In order of registration, so a subject's versions rise.
#[derive(Default)]
pub struct Store {
    pub entries: Vec<Entry>,
}

/// Splits `:.context:name`. The default context is empty.
pub fn split(subject: &str) -> (&str, &str) {
    match subject.strip_prefix(":.") {
        Some(rest) => rest.split_once(':').unwrap_or((rest, "")),
        None => ("", subject),
    }
}

/// Puts a subject in `context`, unless it names one itself.
pub fn qualify(context: &str, subject: &str) -> String {
    match (subject.starts_with(":."), context) {
        (true, _) | (_, "") => subject.into(),
        _ => format!(":.{context}:{subject}"),
    }
}

impl Entry {
    pub fn context(&self) -> &str {
        split(&self.subject).0
    }

    fn is_under(&self, subject: &str) -> bool {
        split(&self.subject) == split(subject)
    }
}

impl Store {
    pub fn register(&mut self, subject: &str, schema: Schema, id: Option<u32>) -> &Entry {
        let known =
            |entry: &Entry| entry.is_under(subject) && entry.schema == schema && !entry.deleted;
        if let Some(index) = self.entries.iter().position(known) {
            return &self.entries[index];
        }
        let (context, name) = split(subject);
        let neighbours = || self.entries.iter().filter(|entry| entry.context() == context);
        let id = id
            .or_else(|| {
                neighbours().find(|entry| entry.schema == schema).map(|twin| twin.registered.id)
            })
            .unwrap_or_else(|| {
                neighbours().map(|entry| entry.registered.id).max().unwrap_or(0) + 1
            });
        let first_twin = self.entries.iter().take_while(|entry| entry.schema != schema).count();
        let registered = Registered {
            id,
            guid: Uuid::from_u64_pair(GUID_PREFIX, 1 << 63 | first_twin as u64),
            version: self.versions(subject, true).count() as u32 + 1,
        };
        self.entries.push_mut(Entry {
            subject: qualify(context, name),
            registered,
            schema,
            deleted: false,
        })
    }

    /// Soft-deletes one version or all, and gives their numbers.
    pub fn delete(&mut self, subject: &str, version: Option<u32>) -> Vec<u32> {
        let mut deleted = Vec::new();
        for entry in
            self.entries.iter_mut().filter(|entry| entry.is_under(subject) && !entry.deleted)
        {
            if version.is_none_or(|version| version == entry.registered.version) {
                entry.deleted = true;
                deleted.push(entry.registered.version);
            }
        }
        deleted
    }

    pub fn versions(&self, subject: &str, deleted: bool) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(move |entry| entry.is_under(subject) && (deleted || !entry.deleted))
    }

    /// Looks under the subject itself; then, if it names no context, under its namesakes in the
    /// other contexts; and last, anywhere in its own context.
    pub fn by_id(&self, id: u32, subject: &str) -> Option<&Entry> {
        let (context, name) = split(subject);
        let candidates = || self.entries.iter().filter(|entry| entry.registered.id == id);
        candidates()
            .find(|entry| entry.is_under(subject))
            .or_else(|| {
                candidates().find(|entry| context.is_empty() && split(&entry.subject).1 == name)
            })
            .or_else(|| candidates().find(|entry| entry.context() == context))
    }

    /// A reference that names no context means that of the subject which makes it.
    pub fn referenced(&self, from: &str, reference: &Reference) -> Option<&Entry> {
        let subject = qualify(split(from).0, &reference.subject);
        self.entries
            .iter()
            .find(|entry| entry.is_under(&subject) && entry.registered.version == reference.version)
    }
}
