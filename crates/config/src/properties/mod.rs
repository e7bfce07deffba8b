//! Client settings as users have them: Java's, librdkafka's and kcat's.

mod jaas;
pub(crate) mod names;
mod reader;
mod syntax;
mod value;

use std::collections::BTreeMap;
use std::path::Path;

use ksift_kafka::Secret;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, files};
use names::Kind;
pub(crate) use reader::Reader;
pub(crate) use value::Value;

const JAAS: &str = "sasl.jaas.config";
/// The settings that say who logs in, as [`JAAS`] does.
const CREDENTIALS: [&str; 7] = [
    "sasl.username",
    "sasl.password",
    "sasl.oauthbearer.client.id",
    "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.token",
    "sasl.kerberos.principal",
    "sasl.kerberos.keytab",
];

/// Named settings. A later one replaces an earlier one, in whichever spelling.
///
/// They serialise as a map of text with the secrets masked, and deserialise from a map of text
/// alone, so that a request can neither run a command nor read the environment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Properties {
    /// By the spelling that the code uses.
    entries: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Entry {
    /// As the user spelt it.
    name: String,
    /// `None` if ksift has no use for it.
    kind: Option<Kind>,
    value: Value,
}

impl Entry {
    fn show(&self) -> String {
        match (&self.value, self.kind) {
            (Value::Text(text), Some(Kind::Plain | Kind::Path))
                if !text.contains("PRIVATE KEY") =>
            {
                without_user_info(text)
            }
            _ => Secret::MASK.to_owned(),
        }
    }
}

impl Properties {
    /// Settings from one source.
    pub(crate) fn of(settings: impl IntoIterator<Item = (String, Value)>) -> Self {
        let entry = |(name, value): (String, Value)| {
            let (key, kind) = names::known(&name).unzip();
            (key.unwrap_or_else(|| name.clone()), Entry { name, kind, value })
        };
        Self { entries: settings.into_iter().map(entry).collect() }
    }

    fn of_texts(
        settings: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        Self::of(settings.into_iter().map(|(name, text)| (name.into(), Value::Text(text.into()))))
    }

    /// Reads a properties file of Java's or of librdkafka's.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = files::read(path)
            .map_err(|error| Error::File { path: path.into(), reason: error.to_string() })?;
        Self::parse(&files::text(&bytes), path)
    }

    /// The same for a file's text. `origin` names it in errors.
    pub fn parse(text: &str, origin: &Path) -> Result<Self, Error> {
        let settings = syntax::settings(text).map_err(|(line, reason)| Error::Line {
            path: origin.into(),
            line,
            reason: reason.into(),
        })?;
        Ok(Self::of_texts(settings))
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.override_with(Self::of_texts([(name, text)]));
    }

    /// Sets `NAME=VALUE`, in which nothing is an escape.
    pub fn set_pair(&mut self, pair: &str) -> Result<(), Error> {
        let (name, text) = split_pair(pair)?;
        self.set(name, text);
        Ok(())
    }

    /// Given `NAME=VARIABLE`, takes the setting from that environment variable whenever it is used.
    pub fn set_variable(&mut self, pair: &str) -> Result<(), Error> {
        let (name, variable) = split_pair(pair)?;
        let is_variable = variable.starts_with(|c: char| !c.is_ascii_digit())
            && variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_variable {
            let reason = "expected the name of an environment variable, with no $ before it";
            return Err(Error::Setting { name: name.to_owned(), reason: reason.to_owned() });
        }
        let value = Value::Variable(variable.to_owned());
        self.override_with(Self::of([(name.to_owned(), value)]));
        Ok(())
    }

    /// Whether the setting is there, in any spelling.
    pub fn has(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// Lays `later` over these.
    pub fn override_with(&mut self, later: Self) {
        // Side by side, a setting wins over its JAAS option. An earlier one must not.
        if later.entries.contains_key(JAAS) {
            self.entries.retain(|name, _| !CREDENTIALS.contains(&&**name));
        }
        self.entries.extend(later.entries);
    }

    /// A setting's text, in whichever spelling it was given, with secrets masked.
    pub fn show(&self, name: &str) -> Option<String> {
        self.entry(name).map(Entry::show)
    }

    /// Each setting by the name that it was given, with secrets masked.
    pub fn shown(&self) -> BTreeMap<&str, String> {
        self.entries.values().map(|entry| (&*entry.name, entry.show())).collect()
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(&names::known(name)?.0)
    }

    /// The settings that ksift reads, by the name that each was given.
    pub(crate) fn used(&self) -> impl Iterator<Item = (&str, &Value)> {
        let used = self.entries.values().filter(|entry| entry.kind.is_some());
        used.map(|entry| (&*entry.name, &entry.value))
    }

    /// Whether these are the `saved` ones as [`shown`](Self::shown), unedited.
    pub(crate) fn is_copy_of(&self, saved: &Self) -> bool {
        *self == Self::of_texts(saved.shown())
    }

    /// Makes the paths that are relative start at `folder`.
    pub(crate) fn anchor(&mut self, folder: &Path) {
        for entry in self.entries.values_mut().filter(|entry| entry.kind == Some(Kind::Path)) {
            if let Value::Text(path) = &mut entry.value
                && !matches!(&**path, "" | crate::tls::SYSTEM_ROOTS)
            {
                *path = folder.join(&*path).display().to_string();
            }
        }
    }

    /// The names of the settings that are of no use to ksift. An error if one must not be ignored.
    pub(crate) fn ignored(&self) -> Result<Vec<String>, Error> {
        let unused = self.entries.values().filter(|entry| entry.kind.is_none());
        let ignore =
            |Entry { name, .. }: &Entry| match is_name(name).then(|| names::objection(name)) {
                None => Err(Error::NotASetting),
                Some(Some(reason)) => Err(Error::Setting { name: name.clone(), reason }),
                Some(None) => Ok(name.clone()),
            };
        unused.map(ignore).collect()
    }
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.shown().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BTreeMap::<String, String>::deserialize(deserializer).map(Self::of_texts)
    }
}

fn split_pair(pair: &str) -> Result<(&str, &str), Error> {
    let sides = pair.split_once('=').map(|(name, text)| (name.trim(), text));
    sides.filter(|(name, _)| is_name(name)).ok_or(Error::NotASetting)
}

/// What is not a name may be a stray piece of a secret, so it is never repeated in an error.
fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.len() <= 200
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

/// What a backslash and `c` stand for in Java's properties and in JAAS.
fn escaped(c: char) -> char {
    match c {
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        _ => c,
    }
}

/// Masks `user:password@` in a URL.
pub(crate) fn without_user_info(text: &str) -> String {
    let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
    match rest.rsplit_once('@') {
        Some((user, rest)) if !scheme.is_empty() || user.contains(':') => {
            format!("{scheme}{}@{rest}", Secret::MASK)
        }
        _ => text.to_owned(),
    }
}
