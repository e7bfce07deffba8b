//! Data policies: which parts and fields of which topics are masked, and how.

mod cover;
mod redaction;

use std::sync::Arc;

use ksift_formats::Part;
use ring::hmac;
use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;

pub use self::cover::Cover;
use self::redaction::Redaction;
use crate::resource::{Pattern, Resource};
use crate::{ClusterName, Error, yaml};

const PARTS: [(&str, Part); 3] =
    [("key", Part::Key), ("value", Part::Value), ("headers", Part::Header(0))];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    exclusions: Exclusions,
    policies: Vec<Spanned<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exclusions {
    topics: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default)]
    category: String,
    resources: Vec<Spanned<Vec<String>>>,
    redaction: Redaction,
    #[serde(default, rename = "type")]
    shape: Shape,
    #[serde(default)]
    fields: Vec<String>,
    #[serde(default)]
    unsalted: bool,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
enum Shape {
    Scalar,
    #[default]
    NonScalar,
}

/// One policy's hold on one part.
#[derive(Debug, Clone)]
struct Rule {
    resource: Resource,
    part: Part,
    redaction: Redaction,
    applied: Applied,
}

/// A policy, as users are told of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Applied {
    pub name: String,
    pub category: String,
    /// `key`, `value` or `headers`.
    pub part: &'static str,
    pub redaction: String,
    /// Empty if it masks the part as a whole.
    pub fields: Vec<String>,
}

/// The policies of every cluster.
#[derive(Debug, Clone, Default)]
pub struct DataPolicies(Masks);

/// The policies of one cluster. Clones share them.
#[derive(Debug, Clone, Default)]
pub struct Masks(Option<Arc<Rules>>);

#[derive(Debug, Clone)]
struct Rules {
    excluded: Vec<Pattern>,
    rules: Vec<Rule>,
    key: hmac::Key,
}

impl DataPolicies {
    /// `secret` keys the hashes.
    pub fn parse(yaml: &str, clusters: &[ClusterName], secret: &[u8]) -> Result<Self, Error> {
        let File { exclusions, policies } = yaml::parse(yaml)?;
        let excluded = exclusions.topics.iter();
        let excluded = excluded
            .map(|topic| Pattern::of_topic(&topic.value).map_err(|why| Error::at(topic, why)))
            .collect::<Result<_, _>>()?;
        let mut rules = Vec::new();
        for entry in &policies {
            rules.extend(Rule::all_of(entry, clusters)?);
        }
        // Whoever can produce sees the hash of any text, so this key must sign nothing else.
        let own = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA512, secret), b"ksift data policies");
        let key = hmac::Key::new(hmac::HMAC_SHA512, own.as_ref());
        Ok(Self(Masks(Some(Arc::new(Rules { excluded, rules, key })))))
    }

    pub fn masks(&self, cluster: &ClusterName) -> Masks {
        let mut here = self.0.0.as_deref().cloned();
        here.iter_mut().for_each(|here| here.rules.retain(|rule| rule.resource.is_in(cluster)));
        Masks(here.filter(|here| !here.rules.is_empty()).map(Arc::new))
    }
}

impl Rule {
    fn all_of(place: &Spanned<Entry>, clusters: &[ClusterName]) -> Result<Vec<Self>, Error> {
        let Entry { name, category, resources, redaction, shape, fields, unsalted } = &place.value;
        let fault = |why: &str| Err(Error::at(place, format!("the policy `{name}` {why}")));
        if resources.is_empty() {
            return fault("has no `resources`");
        }
        if fields.is_empty() != (*shape == Shape::Scalar) {
            return fault("needs either `fields` or `type: scalar`");
        }
        if *unsalted && *redaction != Redaction::SHAHash {
            return fault("is `unsalted`, which only SHAHash can be");
        }
        let mut rules = Vec::new();
        for place in resources {
            let words = Vec::from_iter(place.value.iter().map(String::as_str));
            let (words, last) = words.split_at(words.len().min(4));
            let resource = Resource::new(words).map_err(|why| Error::at(place, why))?;
            resource.check_cluster(clusters).map_err(|why| Error::at(place, why))?;
            let is_meant = |&(word, _): &(&str, Part)| last.is_empty() || last == [word];
            if !PARTS.iter().any(is_meant) {
                let why = format!("expected key, value or headers after the topic, not {last:?}");
                return Err(Error::at(place, why));
            }
            rules.extend(PARTS.into_iter().filter(is_meant).map(|(word, part)| Self {
                resource: resource.clone(),
                part,
                redaction: if *unsalted { Redaction::UnsaltedHash } else { *redaction },
                applied: Applied {
                    name: name.clone(),
                    category: category.clone(),
                    part: word,
                    redaction: format!("{redaction:?}"),
                    fields: fields.clone(),
                },
            }));
        }
        Ok(rules)
    }
}

impl Masks {
    pub fn applied(&self, topic: &str) -> Vec<Applied> {
        let mut applied = Vec::from_iter(self.rules(topic).map(|rule| rule.applied.clone()));
        applied.dedup();
        applied
    }

    /// `None` if nothing of `topic` is masked.
    pub fn cover(&self, topic: &str) -> Option<Cover> {
        self.rules(topic).next()?;
        Some(Cover::new(self.rules(topic), self.0.as_ref()?.key.clone()))
    }

    fn rules(&self, topic: &str) -> impl Iterator<Item = &Rule> {
        let here = self.0.iter().filter(|here| !here.excluded.iter().any(|it| it.matches(topic)));
        here.flat_map(|here| &here.rules).filter(|rule| rule.resource.topic.matches(topic))
    }
}
