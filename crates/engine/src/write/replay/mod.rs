//! Copying the matches of a query, byte for byte.
//!
//! A replay's range ends where the logs ended when it was planned, and so does its cursor's. That
//! is why it never meets its own output, whichever topics it writes to.

mod job;
mod resume;
mod routes;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use ksift_kafka::Partitioner;
use ksift_policy::Action;
use serde::{Deserialize, Serialize};

use super::gate::Writable;
use super::{Error, Sending};
use crate::{Cluster, Limits, Plan, Query, Summary, Topics, catalog};
use job::Job;
use routes::Routes;

#[derive(Debug, Clone)]
pub struct Replay {
    pub query: Query,
    /// Of an earlier replay. The query may then be the default.
    pub cursor: Option<String>,
    pub limits: Limits,
    pub into: Destination,
    /// By default the same partition, and an error if the topics differ in their number of them.
    pub placement: Option<Placement>,
    /// By default a copy gets the time of sending.
    pub keep_timestamp: bool,
    /// Do not look schemas up in the destination's registry, though it is another.
    pub keep_schema_ids: bool,
    pub records_per_second: Option<NonZeroU64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    Topic(String),
    /// The topic that each record's last header of this name holds.
    Header(String),
}

/// Which partition a copy goes to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Placement {
    Same,
    /// One partition's records without a key all go to one partition, and so stay in order.
    Hashed(Partitioner),
}

impl FromStr for Placement {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let hashed = name.parse().map(Self::Hashed);
        let expected = "expected same, murmur2 (Java), crc32 (librdkafka) or fnv1a (Sarama)";
        if name == "same" { Ok(Self::Same) } else { hashed.or(Err(expected)) }
    }
}

impl TryFrom<String> for Placement {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

/// What a replay adds to its [`Report`](super::Report).
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Replayed {
    /// How many records were taken up for each topic.
    pub topics: BTreeMap<String, u64>,
    /// How many of them were given another schema id.
    pub translated: u64,
    /// Resumes with nothing lost. `None` if nothing is left, and after a dry run.
    pub cursor: Option<String>,
    /// How many records that are, or may be, in the destination the cursor would send again.
    pub may_repeat: u64,
    /// Of the reading. It has no cursors of its own.
    pub search: Summary,
}

/// A replay whose range is fixed.
#[derive(Clone)]
pub struct ReplayPlan(Arc<Planned>);

struct Planned {
    replay: Replay,
    plan: Plan,
    to: Cluster,
    routes: Routes,
    /// The number of matches, once a dry run has found them all fit to send.
    checked: OnceLock<u64>,
}

impl Replay {
    pub fn new(query: Query, into: Destination) -> Self {
        Self {
            query,
            cursor: None,
            limits: Limits::default(),
            into,
            placement: None,
            keep_timestamp: false,
            keep_schema_ids: false,
            records_per_second: None,
        }
    }

    pub async fn plan(self, from: &Cluster, to: &Cluster) -> Result<ReplayPlan, Error> {
        Writable::admit_cluster(to)?;
        let mut query = self.query.clone();
        // A range with a last offset does not grow when it is resumed.
        if self.cursor.is_none() || query.offsets.first.is_some() {
            query.offsets.last.get_or_insert(i64::MAX - 1);
        }
        query.unordered |= self.cursor.is_none() && self.is_blind_to_merging();
        let plan = Plan::search(from, query, self.cursor.as_deref()).await?;
        refuse_unsuited(plan.query())?;
        for topic in plan.topics() {
            from.require(Action::Download, topic)?;
            from.require_unmasked(topic)?;
        }
        if let Some(problem) = plan.problems.first() {
            return Err(Error::Unread(problem.to_string()));
        }
        let sources = catalog::named_topics(from, &plan.topics()).await?;
        let mut routes = Routes::new(&self, &plan, &sources);
        if let Destination::Topic(topic) = &self.into {
            let place = routes.admit(to, topic).await?;
            (0..plan.marks.len()).try_for_each(|source| routes.check(source, place))?;
        }
        let checked = OnceLock::new();
        Ok(ReplayPlan(Arc::new(Planned { replay: self, plan, to: to.clone(), routes, checked })))
    }

    /// Whether the copies come out the same however the partitions are interleaved.
    fn is_blind_to_merging(&self) -> bool {
        matches!(&self.query.topics, Topics::Names(names) if names.len() == 1)
            && !matches!(self.placement, Some(Placement::Hashed(_)))
            && self.limits == Limits::default()
            && self.records_per_second.is_none()
    }
}

fn refuse_unsuited(query: &Query) -> Result<(), crate::Error> {
    let (field, reason) = if query.reads_backwards() {
        ("order", "a replay keeps each partition's order, so it reads oldest first")
    } else if query.select.is_some() {
        ("select", "a replay copies whole records, so it takes no projection")
    } else if query.is_open_ended() {
        ("cursor", "the cursor is a search's, and has no end: a replay resumes from its own")
    } else {
        return Ok(());
    };
    Err(crate::Error::contradiction(field, reason))
}

impl ReplayPlan {
    /// Counts the matches, and checks their topics and their schemas.
    pub fn dry_run(&self) -> Sending {
        let planned = self.0.clone();
        Sending::spawn(async move |link| Job::dry_run(&planned, link).await)
    }

    /// Unless a dry run has done so, it first checks whatever could stop it half way.
    pub fn run(self) -> Sending {
        Sending::spawn(async move |link| Job::run(&self.0, link).await)
    }

    /// With this cursor, another replay has exactly this one's range.
    pub fn cursor(&self) -> String {
        self.0.plan.scope.cursor(&self.0.plan.marks)
    }
}
