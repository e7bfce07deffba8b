//! The forms of export.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Error;
use super::flat::Spool;
use super::framing::{Framing, List};
use crate::output::csv::Csv;
use crate::output::edn::Edn;
use crate::output::flat::Flat;
use crate::output::members::Shape;
use crate::output::{Json, Layout, Raw};
use crate::{Plan, Render, Topics, archive};
use ksift_policy::Action;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Jsonl,
    Json,
    /// Keys and values as strings.
    JsonEscaped,
    Csv,
    /// A column for each field.
    CsvFlat,
    Edn,
    Raw,
    Archive,
}

impl Form {
    pub const ALL: [Self; 8] = [
        Self::Jsonl,
        Self::Json,
        Self::JsonEscaped,
        Self::Csv,
        Self::CsvFlat,
        Self::Edn,
        Self::Raw,
        Self::Archive,
    ];

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn extension(self) -> &'static str {
        self.facts().1
    }

    pub fn media_type(self) -> &'static str {
        self.facts().2
    }

    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Jsonl => ("jsonl", "jsonl", "application/x-ndjson"),
            Self::Json => ("json", "json", "application/json"),
            Self::JsonEscaped => ("json-escaped", "json", "application/json"),
            Self::Csv => ("csv", "csv", "text/csv; charset=utf-8"),
            Self::CsvFlat => ("csv-flat", "csv", "text/csv; charset=utf-8"),
            Self::Edn => ("edn", "edn", "application/edn"),
            Self::Raw => ("raw", "bin", "application/octet-stream"),
            Self::Archive => ("archive", archive::EXTENSION, "application/octet-stream"),
        }
    }

    /// What writes the rows of `plan`, and what makes a file of them. An archive is told of all
    /// the `topics` that are searched, with matches or without.
    pub(super) async fn set_up(
        self,
        plan: &Plan,
        topics: &[&str],
        layout: &Layout,
    ) -> Result<(Arc<dyn Render>, Box<dyn Framing>), Error> {
        if matches!(self, Self::Raw | Self::Archive) && plan.projection().is_some() {
            let reason = format!(
                "{} output holds the records' own bytes, so nothing can be selected",
                self.name()
            );
            return Err(crate::Error::contradiction("select", &reason).into());
        }
        // A tail's pattern or group may come to take in any topic.
        let may_grow = plan.scope.follow && !matches!(plan.query().topics, Topics::Names(_));
        let cluster = &plan.scope.cluster;
        if may_grow && cluster.is_restricted() {
            let reason = "an export that follows new records needs its topics by name";
            return Err(crate::Error::contradiction("topics", reason).into());
        }
        for topic in topics {
            cluster.require(Action::Download, topic)?;
            if matches!(self, Self::Raw | Self::Archive) {
                cluster.require_unmasked(topic)?;
            }
        }
        let shape = Shape::new(plan, layout);
        Ok(match self {
            Self::Jsonl => (Arc::new(Json::on_lines(shape)), Box::new(List::default())),
            Self::Json | Self::JsonEscaped => {
                let json = Json::in_array(shape, self == Self::JsonEscaped);
                (Arc::new(json), Box::new(List::bracketed(",".len())))
            }
            Self::Csv => {
                let csv = Csv::new(shape);
                let list = List::headed(csv.heading(), true);
                (Arc::new(csv), Box::new(list))
            }
            Self::CsvFlat => {
                let flat = Arc::new(Flat::new(shape));
                (flat.clone(), Box::new(Spool::new(flat)?))
            }
            Self::Edn => (Arc::new(Edn(shape)), Box::new(List::bracketed(0))),
            Self::Raw => (Arc::new(Raw), Box::new(List::default())),
            Self::Archive => {
                let writer = archive::Writer::new(plan, topics).await?;
                (writer.render(), Box::new(writer))
            }
        })
    }
}

impl FromStr for Form {
    type Err = crate::Error;

    fn from_str(name: &str) -> Result<Self, crate::Error> {
        Self::ALL.into_iter().find(|form| form.name() == name).ok_or_else(|| {
            let reason = format!("expected one of {}", Self::ALL.map(Self::name).join(", "));
            crate::Error::bad_value("a form of export", name, reason)
        })
    }
}
