//! The file of saved clusters. It is edited in place, so that the user's comments survive.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use crate::properties::Value;
use crate::{Error, Profile, Properties};

/// Rises when a file may hold what an older ksift would misread.
const VERSION: i64 = 1;

pub(super) struct Document<'a> {
    toml: DocumentMut,
    path: &'a Path,
}

impl<'a> Document<'a> {
    pub fn parse(text: &str, path: &'a Path) -> Result<Self, Error> {
        let toml = text.parse().map_err(|error: toml_edit::TomlError| {
            error_at(path, text, error.span(), error.message())
        })?;
        let mut document = Self { toml, path };
        if document.toml.is_empty() {
            document.toml["version"] = value(VERSION);
        }
        match document.toml.get("version").and_then(Item::as_integer) {
            Some(1..=VERSION) => {}
            Some(newer @ 1..) => {
                return Err(document
                    .error(format!("its format is version {newer}, which needs a newer ksift")));
            }
            _ => return Err(document.error(format!("expected version = {VERSION} at the top"))),
        }
        let is_stray = |(key, item): &(&str, &Item)| {
            *key != "version" && !(*key == "clusters" && item.is_table_like())
        };
        if let Some((key, _)) = document.toml.iter().find(is_stray) {
            return Err(
                document.error(format!("expected tables named [clusters.NAME], not `{key}`"))
            );
        }
        Ok(document)
    }

    fn error(&self, reason: String) -> Error {
        Error::File { path: self.path.into(), reason }
    }

    fn clusters(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.toml
            .get("clusters")
            .and_then(Item::as_table_like)
            .into_iter()
            .flat_map(TableLike::iter)
    }

    pub fn has(&self, name: &str) -> bool {
        self.clusters().any(|(saved, _)| saved == name)
    }

    fn unknown(&self, name: &str) -> Error {
        let saved = self.clusters().map(|(name, _)| name.to_owned()).collect();
        Error::UnknownCluster { name: name.to_owned(), saved }
    }

    pub fn all(&self) -> Result<BTreeMap<String, Profile>, Error> {
        self.clusters().map(|(name, _)| Ok((name.to_owned(), self.get(name)?))).collect()
    }

    pub fn get(&self, name: &str) -> Result<Profile, Error> {
        let (_, cluster) =
            self.clusters().find(|(saved, _)| *saved == name).ok_or_else(|| self.unknown(name))?;
        let mut profile = read_cluster(cluster)
            .map_err(|reason| self.error(format!("cluster `{name}`: {reason}")))?;
        profile.properties.anchor(self.path.parent().unwrap_or(self.path));
        Ok(profile)
    }

    /// Leaves the cluster's plug-ins as they are, and without `properties` those too.
    pub fn put(&mut self, name: &str, profile: &Profile, properties: Option<&Properties>) {
        let clusters = table_in(&mut self.toml, "clusters");
        clusters.set_implicit(true);
        let cluster = table_in(clusters, name);
        cluster["read_only"] = value(profile.read_only);
        cluster["max_bytes_per_second"] = match profile.max_bytes_per_second {
            Some(rate) => value(i64::try_from(rate.get()).unwrap_or(i64::MAX)),
            None => Item::None,
        };
        if let Some(properties) = properties {
            let table = properties.used().map(|(name, value)| (name, write_value(value)));
            cluster["properties"] = Item::Table(table.collect());
        }
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let clusters = self.toml.get_mut("clusters").and_then(Item::as_table_like_mut);
        let removed = clusters.and_then(|clusters| clusters.remove(name));
        removed.map(drop).ok_or_else(|| self.unknown(name))
    }

    pub fn text(&self) -> String {
        self.toml.to_string()
    }
}

/// The parser's own rendering would quote the line, and any secret on it.
pub(crate) fn error_at(path: &Path, text: &str, span: Option<Range<usize>>, reason: &str) -> Error {
    Error::Line { path: path.into(), line: line_of(text, span), reason: reason.to_owned() }
}

pub(crate) fn line_of(text: &str, span: Option<Range<usize>>) -> usize {
    text.get(..span.map_or(0, |span| span.start)).unwrap_or_default().split('\n').count()
}

/// The table under `key`, made if there is none. An inline one could not hold further tables.
fn table_in<'a>(parent: &'a mut Table, key: &str) -> &'a mut Table {
    let item = &mut parent[key];
    *item = Item::Table(std::mem::take(item).into_table().unwrap_or_default());
    item.as_table_mut().expect("just made a table")
}

pub(crate) fn read_cluster(cluster: &Item) -> Result<Profile, String> {
    let mut profile = Profile::default();
    for (key, item) in cluster.as_table_like().ok_or("expected a table")?.iter() {
        match key {
            "read_only" => {
                profile.read_only = item.as_bool().ok_or("read_only is true or false")?
            }
            "max_bytes_per_second" => {
                let rate =
                    item.as_integer().and_then(|rate| NonZeroU64::new(rate.try_into().ok()?));
                profile.max_bytes_per_second =
                    Some(rate.ok_or("max_bytes_per_second is a number above 0")?);
            }
            "properties" => {
                let mut settings = Vec::new();
                read_settings(
                    "",
                    item.as_table_like().ok_or("properties is a table")?,
                    &mut settings,
                )?;
                profile.properties = Properties::of(settings);
            }
            "plugins" => {
                let plugins = item.clone().into_value().map_err(|_| "plugins is a table")?;
                profile.plugins = BTreeMap::deserialize(plugins.into_deserializer())
                    .map_err(|error| format!("plugins: {}", without_quoted(error.message())))?;
            }
            _ => {
                return Err(format!(
                    "expected read_only, max_bytes_per_second, properties or plugins, not `{key}`"
                ));
            }
        }
    }
    Ok(profile)
}

/// serde repeats a string that it did not expect, which may be a secret.
pub(crate) fn without_quoted(message: &str) -> String {
    match (message.split_once('"'), message.rsplit_once('"')) {
        (Some((before, _)), Some((_, after))) => format!("{}{after}", before.trim_end()),
        _ => message.to_owned(),
    }
}

/// A name such as `bootstrap.servers` is a path of tables in TOML unless it is quoted. Both will do.
fn read_settings(
    prefix: &str,
    table: &dyn TableLike,
    settings: &mut Vec<(String, Value)>,
) -> Result<(), String> {
    for (key, item) in table.iter() {
        let name = format!("{prefix}{key}");
        match item.as_table_like() {
            Some(inner) if !inner.contains_key("env") && !inner.contains_key("command") => {
                read_settings(&format!("{name}."), inner, settings)?;
            }
            _ => {
                let value = read_value(item).ok_or_else(|| {
                    format!("{name} is text, {{ env = \"VARIABLE\" }} or {{ command = [\"PROGRAM\", \"ARGUMENT\"] }}")
                })?;
                settings.push((name, value));
            }
        }
    }
    Ok(())
}

pub(crate) fn read_value(item: &Item) -> Option<Value> {
    let Some(source) = item.as_table_like() else {
        let text = item.as_str().map(str::to_owned);
        let other =
            || item.as_integer().map(|n| n.to_string()).or(item.as_bool().map(|b| b.to_string()));
        return text.or_else(other).map(Value::Text);
    };
    match source.iter().collect::<Vec<_>>()[..] {
        [("env", name)] => Some(Value::Variable(name.as_str()?.to_owned())),
        [("command", words)] => {
            let mut words = words.as_array()?.iter().map(|word| word.as_str().map(str::to_owned));
            Some(Value::Command(words.next()??, words.collect::<Option<_>>()?))
        }
        _ => None,
    }
}

fn write_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Text(text) => text.into(),
        Value::Variable(name) => InlineTable::from_iter([("env", name)]).into(),
        Value::Command(program, arguments) => InlineTable::from_iter([(
            "command",
            Array::from_iter([program].into_iter().chain(arguments)),
        )])
        .into(),
    }
}
