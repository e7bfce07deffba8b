//! A server's clusters: tables of the file, written as saved clusters are, and Kpow's variables.

use std::collections::BTreeMap;

use toml_edit::{Item, TableLike};

use super::given::{Given, SettingsFile};
use crate::store::format::read_cluster;
use crate::{Error, Profile, Setup};

const REGISTRY_USER: &str = "SCHEMA_REGISTRY_USER";
const REGISTRY_PASSWORD: &str = "SCHEMA_REGISTRY_PASSWORD";
/// These belong to OpenSSL and Cyrus SASL.
const OF_OTHERS: [&str; 3] = ["SSL_CERT_FILE", "SSL_CERT_DIR", "SASL_PATH"];

pub struct ServedCluster {
    pub name: String,
    /// Kafka's id for it, if the operator gave that.
    pub id: Option<String>,
    pub setup: Setup,
}

pub(super) fn read(
    given: &Given,
    variables: &BTreeMap<String, String>,
    warnings: &mut Vec<String>,
) -> Result<Vec<ServedCluster>, Error> {
    let mut clusters = Vec::new();
    if let Some(file) = &given.file
        && let Some(tables) = file.toml.get("clusters").and_then(Item::as_table_like)
    {
        for (name, _) in tables.iter() {
            clusters.push(of_table(file, tables, name)?);
        }
    }
    let numbers =
        variables.keys().map(|name| numbered(name)).filter(|(name, _)| *name == "BOOTSTRAP");
    let mut numbers = Vec::from_iter(numbers.map(|(_, number)| number));
    numbers.sort_unstable();
    let is_stray = |name: &&String| {
        let (bare, number) = numbered(name);
        property_of(bare).is_some() && !numbers.contains(&number)
    };
    let strays = variables.keys().filter(is_stray);
    warnings.extend(strays.map(|name| format!("{name} sets up no cluster: it has no BOOTSTRAP")));
    for number in numbers {
        clusters.push(of_variables(variables, number)?);
    }
    if clusters.is_empty() {
        let reason = "there is no cluster: set it, or give --config a file with [clusters.NAME]";
        return Err(Error::Setting { name: "BOOTSTRAP".to_owned(), reason: reason.to_owned() });
    }
    for (place, ServedCluster { name, setup, .. }) in clusters.iter().enumerate() {
        if clusters[..place].iter().any(|earlier| earlier.name == *name) {
            let reason = format!("two clusters are called `{name}`");
            return Err(Error::Setting { name: "ENVIRONMENT_NAME".to_owned(), reason });
        }
        warnings.extend(setup.warnings.iter().map(|warning| format!("{name}: {warning}")));
    }
    Ok(clusters)
}

fn of_table(
    file: &SettingsFile,
    tables: &dyn TableLike,
    name: &str,
) -> Result<ServedCluster, Error> {
    let header = file.line(tables, name);
    let error = |line, reason: &str| file.error(line, format!("cluster `{name}`: {reason}"));
    let written = &tables.get(name).expect("it was listed");
    let leaves = written.as_table_like().map(|table| file.leaves(table)).unwrap_or_default();
    // An error names its setting, but knows no line.
    let blame = |reason: &str| {
        let names = |key: &str| reason.contains(key.strip_prefix("properties.").unwrap_or(key));
        let named = leaves.iter().filter(|(key, ..)| names(key));
        error(named.max_by_key(|(key, ..)| key.len()).map_or(header, |(.., line)| *line), reason)
    };
    let mut table = (*written).clone();
    let id = table.as_table_like_mut().and_then(|table| table.remove("id"));
    let id = id.map(|id| id.as_str().map(str::to_owned).ok_or_else(|| blame("id is text")));
    let mut profile = read_cluster(&table).map_err(|reason| blame(&reason))?;
    profile.properties.anchor(file.folder());
    let setup = profile.set_up().map_err(|cause| match cause {
        Error::NoBootstrap => error(header, "its properties need bootstrap.servers"),
        cause => blame(&cause.to_string()),
    })?;
    Ok(ServedCluster { name: name.to_owned(), id: id.transpose()?, setup })
}

/// `BOOTSTRAP_2` is `BOOTSTRAP` of the second cluster.
fn numbered(name: &str) -> (&str, u32) {
    let split = name.rsplit_once('_').and_then(|(name, number)| Some((name, number.parse().ok()?)));
    split.unwrap_or((name, 1))
}

fn of_variables(all: &BTreeMap<String, String>, number: u32) -> Result<ServedCluster, Error> {
    let own = all.iter().filter(|(name, _)| numbered(name).1 == number);
    let own = BTreeMap::from_iter(own.map(|(name, text)| (numbered(name).0, text.clone())));
    let (mut profile, mut sources) = (Profile::default(), BTreeMap::new());
    for (variable, text) in &own {
        let Some(property) = property_of(variable) else { continue };
        let password = own.get(REGISTRY_PASSWORD).map_or("", String::as_str);
        let joined = (*variable == REGISTRY_USER).then(|| format!("{text}:{password}"));
        profile.properties.set(&property, joined.as_ref().unwrap_or(text));
        let suffix = if number == 1 { String::new() } else { format!("_{number}") };
        sources.insert(property, format!("{variable}{suffix}"));
    }
    let setup = profile.set_up().map_err(|error| match error {
        Error::Setting { name, reason } => {
            Error::Setting { name: sources.remove(&name).unwrap_or(name), reason }
        }
        error => error,
    })?;
    let name = own.get("ENVIRONMENT_NAME").cloned().unwrap_or_else(|| format!("cluster-{number}"));
    Ok(ServedCluster { name, id: own.get("CLUSTER_ID").cloned(), setup })
}

/// A security setting that ksift does not know becomes a property too, and is refused as one.
fn property_of(variable: &str) -> Option<String> {
    let is_security =
        ["SASL_", "SSL_", "SCHEMA_REGISTRY_SSL_"].iter().any(|it| variable.starts_with(it));
    Some(match variable {
        "BOOTSTRAP" => "bootstrap.servers".to_owned(),
        "SCHEMA_REGISTRY_AUTH" => "basic.auth.credentials.source".to_owned(),
        REGISTRY_USER => "basic.auth.user.info".to_owned(),
        _ if ["SECURITY_PROTOCOL", "SCHEMA_REGISTRY_URL"].contains(&variable)
            || (is_security && !OF_OTHERS.contains(&variable)) =>
        {
            variable.to_ascii_lowercase().replace('_', ".")
        }
        _ => return None,
    })
}
