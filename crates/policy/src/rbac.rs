//! Who may read, download and produce what. A denial wins, and so does silence.

use std::fmt;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;

use crate::resource::{Pattern, Resource};
use crate::{ClusterName, Error, yaml};

const EVERYONE: &str = "*";
/// Kpow's actions on topics, and the beginnings of its others, for which ksift has no feature.
const OTHER_TOPIC_ACTIONS: [&str; 6] =
    ["CREATE", "DELETE", "EDIT", "ELECT_LEADER", "PARTITION_EDIT", "TRUNCATE"];
const OTHER_SUBJECTS: [&str; 9] =
    ["ACL", "BROKER", "BULK", "CONNECT", "GROUP", "KSQLDB", "PRODUCER", "QUOTA", "SCHEMA"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Query,
    Download,
    Produce,
}

impl Action {
    pub const ALL: [Self; 3] = [Self::Query, Self::Download, Self::Produce];

    fn named(name: &str) -> Result<&'static [Self], String> {
        Ok(match name.split_once('_') {
            Some(("TOPIC", "INSPECT")) => &[Self::Query, Self::Download],
            Some(("TOPIC", "DATA_QUERY")) => &[Self::Query],
            Some(("TOPIC", "DATA_DOWNLOAD")) => &[Self::Download],
            Some(("TOPIC", "PRODUCE")) => &[Self::Produce],
            Some(("TOPIC", other)) if OTHER_TOPIC_ACTIONS.contains(&other) => &[],
            Some((subject, _)) if OTHER_SUBJECTS.contains(&subject) => &[],
            _ => {
                return Err(format!(
                    "unknown action `{name}`: ksift's are TOPIC_INSPECT, TOPIC_DATA_QUERY, \
                     TOPIC_DATA_DOWNLOAD and TOPIC_PRODUCE"
                ));
            }
        })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Query => "TOPIC_DATA_QUERY",
            Self::Download => "TOPIC_DATA_DOWNLOAD",
            Self::Produce => "TOPIC_PRODUCE",
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    authorized_roles: Option<Vec<String>>,
    #[serde(default)]
    admin_roles: Vec<String>,
    #[serde(default)]
    policies: Vec<Spanned<Entry>>,
    tenants: Option<Spanned<IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    resource: Option<Vec<String>>,
    #[serde(default)]
    resources: Vec<Vec<String>>,
    effect: Effect,
    actions: Vec<Spanned<String>>,
    role: Option<String>,
    #[serde(default)]
    roles: Vec<String>,
}

#[derive(Deserialize, PartialEq, Eq)]
enum Effect {
    Allow,
    Deny,
    /// Kpow would ask an admin.
    Stage,
}

#[derive(Debug, Clone)]
struct Rule {
    roles: Vec<String>,
    resource: Resource,
    actions: Vec<Action>,
    allows: bool,
}

#[derive(Debug, Clone)]
pub struct Rbac {
    admitted: Vec<String>,
    admins: Vec<String>,
    rules: Vec<Rule>,
}

impl Rbac {
    pub fn parse(yaml: &str, clusters: &[ClusterName]) -> Result<Self, Error> {
        let File { authorized_roles, admin_roles, policies, tenants } = yaml::parse(yaml)?;
        if let Some(tenants) = tenants {
            return Err(Error::at(&tenants, "ksift has no `tenants`: use Deny policies"));
        }
        let (mut rules, mut named) = (Vec::new(), admin_roles.clone());
        for entry in &policies {
            rules.extend(Rule::all_of(entry, clusters)?);
            named.extend(entry.value.role.iter().chain(&entry.value.roles).cloned());
        }
        Ok(Self { admitted: authorized_roles.unwrap_or(named), admins: admin_roles, rules })
    }

    /// The same rights for everyone, and no admins.
    pub fn uniform(inspect: bool, produce: bool) -> Self {
        let is_given = |action: &Action| if *action == Action::Produce { produce } else { inspect };
        let actions = Action::ALL.into_iter().filter(is_given).collect();
        let roles = vec![EVERYONE.to_owned()];
        let rule = Rule { roles: roles.clone(), resource: Resource::ALL, actions, allows: true };
        Self { admitted: roles, admins: Vec::new(), rules: vec![rule] }
    }

    pub fn admits(&self, roles: &[String]) -> bool {
        includes(&self.admitted, roles)
    }

    pub fn is_admin(&self, roles: &[String]) -> bool {
        includes(&self.admins, roles)
    }

    /// Whether `role` makes any difference.
    pub fn names(&self, role: &str) -> bool {
        let in_rules = self.rules.iter().flat_map(|rule| &rule.roles);
        self.admitted.iter().chain(&self.admins).chain(in_rules).any(|named| named == role)
    }

    pub fn rights(&self, roles: &[String], cluster: &ClusterName) -> Rights {
        let applies = |rule: &&Rule| {
            self.admits(roles) && includes(&rule.roles, roles) && rule.resource.is_in(cluster)
        };
        let grants = self.rules.iter().filter(applies).flat_map(|rule| {
            rule.actions.iter().map(|&action| (action, rule.resource.topic.clone(), rule.allows))
        });
        Rights(grants.collect())
    }
}

fn includes(named: &[String], held: &[String]) -> bool {
    named.iter().any(|role| role == EVERYONE || held.contains(role))
}

impl Rule {
    fn all_of(place: &Spanned<Entry>, clusters: &[ClusterName]) -> Result<Vec<Self>, Error> {
        let (entry, fault) = (&place.value, |message| Error::at(place, message));
        let roles = Vec::from_iter(entry.role.iter().chain(&entry.roles).cloned());
        let resources = Vec::from_iter(entry.resource.iter().chain(&entry.resources));
        if roles.is_empty() || resources.is_empty() || entry.actions.is_empty() {
            return Err(fault("a policy needs a `resource`, `actions` and a `role`".to_owned()));
        }
        let mut actions = Vec::new();
        for name in &entry.actions {
            actions.extend(Action::named(&name.value).map_err(|why| Error::at(name, why))?);
        }
        let (allows, mut rules) = (entry.effect == Effect::Allow, Vec::new());
        for words in resources.into_iter().filter(|_| !actions.is_empty()) {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            if let ["schema" | "connect" | "ksqldb", ..] | ["cluster", _, "group" | "broker", ..] =
                words[..]
            {
                continue;
            }
            let resource = Resource::new(&words).map_err(fault)?;
            if !allows {
                resource.check_cluster(clusters).map_err(fault)?;
            }
            rules.push(Self { roles: roles.clone(), resource, actions: actions.clone(), allows });
        }
        Ok(rules)
    }
}

/// What one user may do on one cluster: actions on topics, each allowed or denied.
#[derive(Debug, Clone)]
pub struct Rights(Arc<[(Action, Pattern, bool)]>);

impl Rights {
    pub fn allows(&self, action: Action, topic: &str) -> bool {
        self.decide(action, |pattern, _| pattern.matches(topic))
    }

    /// Whether the user may know of `topic`.
    pub fn shows(&self, topic: &str) -> bool {
        Action::ALL.into_iter().any(|action| self.allows(action, topic))
    }

    /// False if no topic could allow `action`.
    pub fn may_ever(&self, action: Action) -> bool {
        self.decide(action, |pattern, allows| allows || pattern.matches_all())
    }

    fn decide(&self, action: Action, counts: impl Fn(&Pattern, bool) -> bool) -> bool {
        let rules =
            self.0.iter().filter(|(on, topics, allows)| *on == action && counts(topics, *allows));
        rules.map(|&(.., allows)| allows).min().unwrap_or(false)
    }
}
