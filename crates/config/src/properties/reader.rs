//! Typed access to settings, with errors that name a setting as the user spelt it.

use std::time::Duration;

use ksift_kafka::Secret;

use super::{JAAS, Properties, Value, jaas, names};
use crate::Error;

/// Settings with the JAAS line taken apart. A variable or command is consulted only when its
/// setting is asked for. An empty value counts as none, except to [`Reader::choice`].
pub(crate) struct Reader {
    properties: Properties,
}

impl Reader {
    pub fn new(properties: &Properties) -> Result<Self, Error> {
        let given = Self { properties: properties.clone() };
        let Some(config) = given.text(JAAS)? else { return Ok(given) };
        let options = jaas::settings(&config).map_err(|reason| given.error(JAAS, reason))?;
        let mut properties = Properties::of_texts(options);
        properties.ignored()?;
        properties.entries.extend(given.properties.entries);
        Ok(Self { properties })
    }

    pub fn error(&self, name: &str, reason: impl ToString) -> Error {
        let name = self.properties.entries.get(name).map_or(name, |entry| &entry.name);
        Error::Setting { name: name.to_owned(), reason: reason.to_string() }
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        debug_assert!(names::known(name).is_some_and(|(known, _)| known == name), "{name}");
        let value = self.properties.entries.get(name).map(|entry| &entry.value);
        value.filter(|value| !matches!(value, Value::Text(text) if text.is_empty()))
    }

    /// The first setting that is given and whose name starts with `prefix`.
    pub fn first_under(&self, prefix: &str) -> Option<&str> {
        let used = self.properties.entries.iter().filter(|(_, entry)| entry.kind.is_some());
        used.map(|(name, _)| &**name)
            .find(|name| name.starts_with(prefix) && self.value(name).is_some())
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Error> {
        let Some(value) = self.value(name) else { return Ok(None) };
        let text = value.get().map_err(|reason| self.error(name, reason))?;
        if text.contains(Secret::MASK) {
            return Err(self.error(name, "it is masked: give the secret itself"));
        }
        if text.contains("{{ ") && text.contains(" }}") {
            return Err(self.error(name, "it still holds a {{ PLACEHOLDER }}: fill it in"));
        }
        Ok(Some(text))
    }

    pub fn secret(&self, name: &str) -> Result<Option<Secret>, Error> {
        Ok(self.text(name)?.map(Secret::from))
    }

    /// `purpose` is what needs the setting.
    pub fn required(&self, name: &str, purpose: &str) -> Result<String, Error> {
        self.text(name)?.ok_or_else(|| self.missing(name, purpose))
    }

    pub fn missing(&self, name: &str, purpose: &str) -> Error {
        self.error(name, format!("it is missing, and {purpose} needs it"))
    }

    pub fn list(&self, name: &str) -> Result<Vec<String>, Error> {
        let text = self.text(name)?.unwrap_or_default();
        Ok(text
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect())
    }

    /// The meaning of the setting's word, in any case.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        if !self.properties.entries.contains_key(name) {
            return Ok(None);
        }
        let text = self.text(name)?.unwrap_or_default();
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        chosen.map(|(_, meaning)| Some(*meaning)).ok_or_else(|| {
            let words: Vec<_> =
                choices.iter().map(|(word, _)| *word).filter(|word| !word.is_empty()).collect();
            self.unexpected(name, &format!("one of {}", words.join(", ")))
        })
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Error> {
        self.choice(name, &[("true", true), ("false", false)])
    }

    pub fn millis(&self, name: &str) -> Result<Option<Duration>, Error> {
        let parse = |text: String| match text.trim().parse::<i32>() {
            Ok(millis @ 1..) => Ok(Duration::from_millis(millis.unsigned_abs().into())),
            _ => Err(self.unexpected(name, "a number of milliseconds")),
        };
        self.text(name)?.map(parse).transpose()
    }

    pub fn unexpected(&self, name: &str, expected: &str) -> Error {
        let shown = self.properties.show(name).unwrap_or_default();
        // What follows a space may be the next setting, run into this line.
        let shown = shown.split_once(' ').map_or(shown.clone(), |(start, _)| format!("{start} …"));
        self.error(name, format!("expected {expected}, not `{shown}`"))
    }
}
