//! A registry's subjects, ranked by how they relate to a topic.

use ksift_formats::Part;
use serde::Serialize;

use super::Error;
use crate::Cluster;

/// By Confluent's three ways of naming subjects. The likeliest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// `TOPIC-value` (or `-key`), and `TOPIC-RecordName`.
    Topic,
    /// A record's full name, which any topic may use.
    Record,
    OtherTopic,
    Other,
}

impl Relation {
    pub fn label(self) -> &'static str {
        ["this topic's", "a record's", "another topic's", "other"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Subject {
    pub name: String,
    pub relation: Relation,
}

/// None if the cluster has no registry. It waits for the registry.
pub fn subjects(cluster: &Cluster, topic: &str, part: Part) -> Result<Vec<Subject>, Error> {
    let names = cluster.sources.registry().map(|registry| registry.subjects()).transpose()?;
    let shown = names.into_iter().flatten().filter(|name| cluster.shows_subject(name));
    Ok(rank(shown.collect(), topic, part))
}

pub(super) fn rank(names: Vec<String>, topic: &str, part: Part) -> Vec<Subject> {
    let own = part.subject(topic);
    let subject = |name: String| Subject { relation: relation(&name, topic, part), name };
    let mut subjects = Vec::from_iter(names.into_iter().map(subject));
    subjects.sort_by_cached_key(|Subject { name, relation }| {
        let is_plain = name.ends_with("-key") || name.ends_with("-value");
        (*relation, *name != own, is_plain, name.clone())
    });
    subjects
}

fn relation(subject: &str, topic: &str, part: Part) -> Relation {
    match subject.rsplit_once('-') {
        Some((owner, ending)) if owner == topic => match ending {
            _ if ending == part.name() || is_record_name(ending) => Relation::Topic,
            _ => Relation::Other,
        },
        Some((_, "key" | "value")) => Relation::OtherTopic,
        Some((_, ending)) if is_record_name(ending) => Relation::OtherTopic,
        None if is_record_name(subject) => Relation::Record,
        _ => Relation::Other,
    }
}

/// A type's name begins with a capital, which tells it from a file's, such as `money.proto`.
fn is_record_name(name: &str) -> bool {
    let is_identifier = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_'));
    is_identifier
        && name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_topics_own_subjects_come_first_and_a_longer_topics_are_not_taken_for_them() {
        use Relation::{Other, OtherTopic, Record, Topic};
        let expected = [
            ("orders-value", Topic),
            ("orders-com.shop.Placed", Topic),
            ("com.shop.Placed", Record),
            ("orders-eu-com.shop.Placed", OtherTopic),
            ("orders-eu-value", OtherTopic),
            ("money.proto", Other),
            ("orders-key", Other),
        ];
        let names = expected.iter().rev().map(|(name, _)| (*name).to_owned()).collect();
        let ranked = rank(names, "orders", Part::Value);
        assert_eq!(Vec::from_iter(ranked.iter().map(|it| (&*it.name, it.relation))), expected);
    }
}
