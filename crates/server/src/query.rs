//! A query as the API takes it: flat, and field for field as the command line's flags are.

use std::fmt::Display;

use jiff::Timestamp;
use ksift_engine::{COMMITTED, EARLIEST, Isolation, Order, Topics, partition_range, time};
use ksift_filter::{Conditions, Matcher, Now, Parts, Poison, Projection};
use ksift_formats::{Decoders, Format, Formats, Sources};
use ksift_kafka::Partitioner;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::document::one_of;
use crate::error::{ApiError, Result};

/// Which records are wanted. All that is given must hold. Empty text counts as not given, but for
/// `key`.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub topics: Option<Vec<String>>,
    /// In place of `topics`: those with a match anywhere in their name.
    pub topic_regex: Option<String>,
    /// In place of `topics`: those that this consumer group reads.
    pub group: Option<String>,
    /// Such as `0,2,5-7`.
    pub partitions: Option<String>,
    /// `earliest`, `committed`, `now`, epoch milliseconds, a date or date-time, or a duration ago.
    pub from: Option<String>,
    /// The first time that is not wanted.
    pub to: Option<String>,
    /// The window's length, in place of one of its ends.
    pub duration: Option<String>,
    /// How far past the window's end to look for late records.
    pub late: Option<String>,
    /// For times that name no zone. By default the server's.
    pub zone: Option<String>,
    /// `A..B`, `A..` or `..B`, both ends included.
    pub offsets: Option<String>,
    #[schema(schema_with = orders)]
    pub order: Option<Order>,
    /// The last records of each partition, which share the limit evenly.
    pub recent: Option<bool>,
    pub unordered: Option<bool>,
    #[schema(schema_with = isolations)]
    pub isolation: Option<Isolation>,
    pub text: Option<String>,
    /// In Java's syntax.
    pub regex: Option<String>,
    pub ignore_case: Option<bool>,
    /// Where `text` and `regex` look. By default everywhere.
    pub parts: Option<Vec<PartName>>,
    /// The whole decoded text of the key.
    pub key: Option<String>,
    #[schema(schema_with = partitioners)]
    pub partitioner: Option<Partitioner>,
    /// A kJQ filter.
    pub filter: Option<String>,
    /// A kJQ projection, which gives each row its `cells`.
    pub select: Option<String>,
    #[schema(schema_with = poisons)]
    pub poison: Option<Poison>,
    pub key_format: Option<String>,
    pub value_format: Option<String>,
    pub header_format: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PartName {
    Key,
    Value,
    Headers,
}

fn orders() -> utoipa::openapi::Object {
    one_of([Order::Oldest, Order::Newest])
}

fn isolations() -> utoipa::openapi::Object {
    one_of([Isolation::Committed, Isolation::Uncommitted])
}

pub fn partitioners() -> utoipa::openapi::Object {
    one_of([Partitioner::Murmur2, Partitioner::Crc32, Partitioner::Fnv1a])
}

fn poisons() -> utoipa::openapi::Object {
    one_of([Poison::Retain, Poison::Drop, Poison::Only])
}

/// The text of a field, unless it is empty.
pub fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

/// Collects what is wrong with a query, one error for each field.
#[derive(Default)]
struct Mistakes(Vec<ApiError>);

impl Mistakes {
    fn or<T>(self, sound: T) -> Result<T> {
        self.0.into_iter().next().map_or(Ok(sound), Err)
    }

    fn read<T, E: Display>(
        &mut self,
        field: &str,
        text: Option<&str>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        parse(text?).map_err(|error| self.0.push(ApiError::bad(field, error))).ok()
    }
}

impl Query {
    /// The engine's query, or the first mistake that the engine could not pin on a field itself.
    pub fn resolve(&self, sources: &Sources) -> Result<ksift_engine::Query> {
        let mut mistakes = Mistakes::default();
        let query = self.read(sources, &mut mistakes);
        mistakes.or(query)
    }

    /// As [`Self::resolve`], for the topics, partitions and formats alone: the rest may be half typed.
    pub fn resolve_source(&self, sources: &Sources) -> Result<ksift_engine::Query> {
        let mut mistakes = Mistakes::default();
        let query = self.read_source(sources, &mut mistakes);
        mistakes.or(query)
    }

    /// All that can be found wrong without asking a broker.
    pub fn mistakes(&self) -> Vec<ApiError> {
        let (mut mistakes, sources) = (Mistakes::default(), Sources::default());
        // Which plug-ins there are depends on the cluster.
        let built_in = |name: &Option<String>| {
            name.clone().filter(|name| !matches!(name.parse(), Ok(Format::Plugin(_))))
        };
        let query = Self {
            key_format: built_in(&self.key_format),
            value_format: built_in(&self.value_format),
            header_format: built_in(&self.header_format),
            ..self.clone()
        };
        let Conditions { text, regex, filter, ignore_case, .. } =
            query.read(&sources, &mut mistakes).conditions;
        mistakes.read("topic_regex", given(&self.topic_regex), regex::Regex::new);

        let decoders = Decoders::new(Formats::default(), &sources).expect("the defaults are sound");
        let none = Conditions { ignore_case, ..Conditions::default() };
        let each = [
            Conditions { text, ..none.clone() },
            Conditions { regex, ..none.clone() },
            Conditions { filter, ..none },
        ];
        let faults = each.iter().filter_map(|one| Matcher::new(one, &decoders, Now::Moving).err());
        mistakes.0.extend(faults.map(ApiError::from).chain(self.projection().err()));
        mistakes.0
    }

    pub fn projection(&self) -> Result<Option<Projection>> {
        Ok(given(&self.select).map(|select| Projection::new(select, Now::Moving)).transpose()?)
    }

    /// The error of planning this query.
    pub fn blame(&self, error: ksift_engine::Error) -> ApiError {
        ApiError::from(error).with_topics_as(self.topics_field())
    }

    /// The field that chooses the topics.
    fn topics_field(&self) -> &'static str {
        match (given(&self.topic_regex), given(&self.group)) {
            (Some(_), _) => "topic_regex",
            (_, Some(_)) => "group",
            _ => "topics",
        }
    }

    pub fn parts(&self) -> Parts {
        let has = |part| self.parts.as_ref().is_none_or(|parts| parts.contains(&part));
        Parts {
            key: has(PartName::Key),
            value: has(PartName::Value),
            headers: has(PartName::Headers),
        }
    }

    fn read(&self, sources: &Sources, mistakes: &mut Mistakes) -> ksift_engine::Query {
        self.check_times(mistakes);
        let owned = |field| given(field).map(str::to_owned);
        let conditions = Conditions {
            text: owned(&self.text),
            regex: owned(&self.regex),
            ignore_case: self.ignore_case.unwrap_or_default(),
            parts: self.parts(),
            key: self.key.clone(),
            filter: owned(&self.filter),
            poison: self.poison.unwrap_or_default(),
        };
        if conditions.parts == Parts::NONE
            && (conditions.text.is_some() || conditions.regex.is_some())
        {
            mistakes.0.push(ApiError::bad("parts", "choose at least one part to search in"));
        }
        ksift_engine::Query {
            from: owned(&self.from),
            to: owned(&self.to),
            duration: owned(&self.duration),
            late: owned(&self.late),
            zone: owned(&self.zone),
            offsets: mistakes.read("offsets", given(&self.offsets), str::parse).unwrap_or_default(),
            order: self.order.unwrap_or_default(),
            recent: self.recent.unwrap_or_default(),
            unordered: self.unordered.unwrap_or_default(),
            isolation: self.isolation.unwrap_or_default(),
            conditions,
            partitioner: self.partitioner,
            select: owned(&self.select),
            ..self.read_source(sources, mistakes)
        }
    }

    fn read_source(&self, sources: &Sources, mistakes: &mut Mistakes) -> ksift_engine::Query {
        let partitions = |list: &str| list.split(',').map(partition_range).collect();
        ksift_engine::Query {
            topics: self.topics(mistakes),
            partitions: mistakes
                .read("partitions", given(&self.partitions), partitions)
                .unwrap_or_default(),
            formats: self.formats(sources, mistakes),
            ..ksift_engine::Query::default()
        }
    }

    fn topics(&self, mistakes: &mut Mistakes) -> Topics {
        let names = self.topics.clone().filter(|names| !names.is_empty());
        let choices = [
            names.map(Topics::Names),
            given(&self.topic_regex).map(|regex| Topics::Regex(regex.to_owned())),
            given(&self.group).map(|group| Topics::Group(group.to_owned())),
        ];
        let mut choices = choices.into_iter().flatten();
        let topics = choices.next().unwrap_or_default();
        if choices.next().is_some() {
            let reason = "choose topics in one way: by name, by regex or by group";
            mistakes.0.push(ApiError::bad(self.topics_field(), reason));
        }
        topics
    }

    fn check_times(&self, mistakes: &mut Mistakes) {
        let zone = mistakes.read("zone", given(&self.zone), |name| time::zone(Some(name)));
        let now = Timestamp::now().to_zoned(zone.unwrap_or_else(jiff::tz::TimeZone::system));
        let from = given(&self.from).filter(|from| ![EARLIEST, COMMITTED].contains(from));
        for (field, text) in [("from", from), ("to", given(&self.to))] {
            mistakes.read(field, text, |text| time::moment(text, &now));
        }
        for (field, text) in [("duration", &self.duration), ("late", &self.late)] {
            mistakes.read(field, given(text), time::span);
        }
    }

    fn formats(&self, sources: &Sources, mistakes: &mut Mistakes) -> Formats {
        let mut format = |field, name| {
            let read = |name: &str| {
                let format: Format = name.parse()?;
                // Headers have no local schema, so this only finds out whether the format exists.
                let alone = Formats { header: format.clone(), ..Formats::default() };
                Decoders::new(alone, sources).map(|_| format)
            };
            mistakes.read(field, given(name), read).unwrap_or_default()
        };
        Formats {
            key: format("key_format", &self.key_format),
            value: format("value_format", &self.value_format),
            header: format("header_format", &self.header_format),
        }
    }
}
