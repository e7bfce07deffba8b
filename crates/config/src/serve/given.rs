//! Each setting's text, and where it was written.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml_edit::{Document, Item, TableLike};

use super::TextFile;
use crate::properties::Value;
use crate::store::format::{error_at, line_of, read_value};
use crate::store::refuse_if_shared;
use crate::{Error, files};

/// Each setting's name in the file, and its variable. Kpow's names have no prefix.
const SETTINGS: &[(&str, &str)] = &[
    ("listen", "KSIFT_LISTEN"),
    ("port", "PORT"),
    ("url", "KSIFT_URL"),
    ("proxies", "KSIFT_PROXIES"),
    ("secret", "KSIFT_SECRET"),
    ("allow_inspect", "ALLOW_TOPIC_INSPECT"),
    ("allow_produce", "ALLOW_TOPIC_PRODUCE"),
    ("rbac_file", "RBAC_CONFIGURATION_FILE"),
    ("data_policy_file", "DATA_POLICY_CONFIGURATION_FILE"),
    ("shared_folder", "KSIFT_SHARED_FOLDER"),
    ("tls.certificate", "KSIFT_TLS_CERTIFICATE"),
    ("tls.key", "KSIFT_TLS_KEY"),
    ("login.lifetime", "KSIFT_LOGIN_LIFETIME"),
    ("login.users_file", "KSIFT_USERS_FILE"),
    ("login.oidc.issuer", "KSIFT_OIDC_ISSUER"),
    ("login.oidc.client_id", "KSIFT_OIDC_CLIENT_ID"),
    ("login.oidc.client_secret", "KSIFT_OIDC_CLIENT_SECRET"),
    ("login.oidc.scopes", "KSIFT_OIDC_SCOPES"),
    ("login.oidc.name_claim", "KSIFT_OIDC_NAME_CLAIM"),
    ("login.oidc.roles_claim", "KSIFT_OIDC_ROLES_CLAIM"),
    ("login.oidc.ca", "KSIFT_OIDC_CA"),
    ("login.proxy.user_header", "KSIFT_PROXY_USER_HEADER"),
    ("login.proxy.roles_header", "KSIFT_PROXY_ROLES_HEADER"),
    ("limits.workers", "SAMPLER_N_WORKERS"),
    ("limits.fetches", "SAMPLER_N_CONSUMERS"),
    ("limits.timeout_ms", "SAMPLER_TIMEOUT_MS"),
    ("limits.waiting", "KSIFT_MAX_WAITING"),
    ("limits.tails", "KSIFT_MAX_TAILS"),
    ("limits.memory_mb", "KSIFT_MEMORY_MB"),
    ("limits.bytes_per_second", "KSIFT_MAX_BYTES_PER_SECOND"),
    ("limits.upload_mb", "KSIFT_MAX_UPLOAD_MB"),
    ("audit.file", "KSIFT_AUDIT_FILE"),
    ("audit.topic", "KSIFT_AUDIT_TOPIC"),
    ("audit.cluster", "KSIFT_AUDIT_CLUSTER"),
    ("formats.key", "DEFAULT_KEY_SERDES"),
    ("formats.value", "DEFAULT_VALUE_SERDES"),
    ("formats.headers", "DEFAULT_HEADERS_SERDES"),
    ("formats.offered_keys", "AVAILABLE_KEY_SERDES"),
    ("formats.offered_values", "AVAILABLE_VALUE_SERDES"),
];

const OWN_LOGIN: &str = "set up a login with KSIFT_OIDC_ISSUER or KSIFT_USERS_FILE";
const OWN_TLS: &str = "give PEM files as KSIFT_TLS_CERTIFICATE and KSIFT_TLS_KEY";
const PLUG_INS: &str = "add a plug-in to the cluster in the configuration file";

/// How the names start of Kpow's variables that must not pass unnoticed, and what to do instead.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("AUTH_PROVIDER_TYPE", OWN_LOGIN),
    ("AUTH_LANDING_URI", "give the server's address as KSIFT_URL"),
    ("OPENID_", OWN_LOGIN),
    ("SAML_", OWN_LOGIN),
    ("ENABLE_HTTPS", OWN_TLS),
    ("HTTPS_KEYSTORE", OWN_TLS),
    ("HTTPS_TRUSTSTORE", OWN_TLS),
    ("CUSTOM_SERDES", PLUG_INS),
    ("SCHEMA_REGISTRY_RESOURCE_IDS", "a cluster has one registry, SCHEMA_REGISTRY_URL"),
];

pub(super) struct Given<'a> {
    variables: &'a BTreeMap<String, String>,
    pub file: Option<SettingsFile>,
}

pub(super) struct SettingsFile {
    pub path: PathBuf,
    pub toml: Document<String>,
    /// By dotted name, with their lines. The clusters are not among them.
    settings: BTreeMap<String, (Value, usize)>,
}

impl<'a> Given<'a> {
    pub fn new(
        file: Option<&Path>,
        variables: &'a BTreeMap<String, String>,
    ) -> Result<Self, Error> {
        for name in variables.keys() {
            if let Some((_, advice)) = UNSUPPORTED.iter().find(|(start, _)| name.starts_with(start))
            {
                let reason = format!("ksift does not support it: unset it, and {advice}");
                return Err(Error::Setting { name: name.clone(), reason });
            }
        }
        Ok(Self { variables, file: file.map(SettingsFile::read).transpose()? })
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains_key(name)
    }

    /// Whether a setting is given whose name starts so.
    pub fn has_any(&self, start: &str) -> bool {
        let mut under = SETTINGS.iter().filter(|(name, _)| name.starts_with(start));
        under.any(|(name, variable)| self.has_variable(variable) || self.in_file(name).is_some())
    }

    pub fn error(&self, name: &str, reason: impl Display) -> Error {
        let (variable, reason) = (variable_of(name), reason.to_string());
        match self.in_file(name) {
            Some((file, _, line)) => file.error(line, format!("{name}: {reason}")),
            None if self.has_variable(variable) => Error::Setting { name: variable.into(), reason },
            None => Error::Setting { name: format!("{name} ({variable})"), reason },
        }
    }

    pub fn read<T, E: Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Error> {
        let text = match self.in_file(name) {
            Some((_, value, _)) => Some(value.get().map_err(|reason| self.error(name, reason))?),
            None => self.variables.get(variable_of(name)).cloned(),
        };
        text.map(|text| parse(text.trim()).map_err(|reason| self.error(name, reason))).transpose()
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Error> {
        self.read(name, str::parse)
    }

    pub fn required<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Self, &str) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        read(self, name)?.ok_or_else(|| self.error(name, "the settings beside it need it"))
    }

    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        let flag = |text: &str| text.to_ascii_lowercase().parse().or(Err("expected true or false"));
        Ok(self.read(name, flag)?.unwrap_or(false))
    }

    pub fn count(&self, name: &str) -> Result<Option<NonZeroUsize>, Error> {
        self.read(name, |text| {
            let count = text.parse::<NonZeroU32>().ok().and_then(|count| count.try_into().ok());
            count.ok_or("expected a whole number above 0")
        })
    }

    pub fn list<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, Error> {
        let items = |text: &str| {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(&parse).collect()
        };
        Ok(self.read(name, items)?.unwrap_or_default())
    }

    /// A relative path in the file starts at the file's folder.
    pub fn path<T>(
        &self,
        name: &str,
        open: impl FnOnce(PathBuf) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let folder = self.in_file(name).map_or(Path::new(""), |(file, ..)| file.folder());
        self.read(name, |text| open(folder.join(text)))
    }

    pub fn file(&self, name: &str) -> Result<Option<TextFile>, Error> {
        self.path(name, TextFile::read)
    }

    /// Unless a variable stands in for it.
    fn in_file(&self, name: &str) -> Option<(&SettingsFile, &Value, usize)> {
        let file = self.file.as_ref().filter(|_| !self.has_variable(variable_of(name)))?;
        file.settings.get(name).map(|(value, line)| (file, value, *line))
    }
}

fn variable_of(name: &str) -> &'static str {
    SETTINGS.iter().find(|(known, _)| *known == name).expect("it is listed").1
}

impl SettingsFile {
    fn read(path: &Path) -> Result<Self, Error> {
        let bytes = File::open(path).and_then(|file| {
            refuse_if_shared(&file)?;
            files::read_all(file)
        });
        let bytes =
            bytes.map_err(|it| Error::File { path: path.into(), reason: it.to_string() })?;
        let text = files::text(&bytes);
        let toml = Document::parse(text.clone())
            .map_err(|error| error_at(path, &text, error.span(), error.message()))?;
        let mut file = Self { path: path.into(), toml, settings: BTreeMap::new() };
        let leaves = file.leaves(file.toml.as_table());
        let settings = leaves.into_iter().filter(|(name, ..)| !name.starts_with("clusters."));
        let settings = settings.map(|(name, item, line)| match setting(&name, item) {
            Ok(value) => Ok((name, (value, line))),
            Err(reason) => Err(file.error(line, reason)),
        });
        file.settings = settings.collect::<Result<_, _>>()?;
        Ok(file)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn error(&self, line: usize, reason: String) -> Error {
        Error::Line { path: self.path.clone(), line, reason }
    }

    pub fn line(&self, table: &dyn TableLike, key: &str) -> usize {
        line_of(self.toml.raw(), table.key(key).and_then(|key| key.span()))
    }

    /// The values at any depth, each with its dotted name and its line.
    pub fn leaves<'t>(&self, table: &'t dyn TableLike) -> Vec<(String, &'t Item, usize)> {
        let under = |(key, item): (&str, &'t Item)| match item.as_table_like() {
            Some(inner) if read_value(item).is_none() => (self.leaves(inner).into_iter())
                .map(|(name, item, line)| (format!("{key}.{name}"), item, line))
                .collect(),
            _ => vec![(key.to_owned(), item, self.line(table, key))],
        };
        table.iter().flat_map(under).collect()
    }
}

fn setting(name: &str, item: &Item) -> Result<Value, String> {
    let names = SETTINGS.iter().map(|(known, _)| *known);
    let near = names.min_by_key(|known| strsim::damerau_levenshtein(known, name));
    if let Some(near) = near.filter(|near| *near != name) {
        return Err(format!("there is no setting `{name}`: the nearest is `{near}`"));
    }
    let list = || {
        let items = item.as_array()?.iter().map(|item| item.as_str());
        Some(Value::Text(items.collect::<Option<Vec<_>>>()?.join(",")))
    };
    read_value(item).or_else(list).ok_or_else(|| {
        format!("{name} is text, a whole number, true or false, a list of text, or {{ env = \"VARIABLE\" }}")
    })
}
