//! From a query, or a cursor, to the offset ranges that hold its records.

mod bounds;
mod cursor;
mod mark;
mod resume;
mod select;
mod window;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ksift_filter::{Matcher, Now, Projection};
use ksift_formats::Decoders;

pub(crate) use mark::{Leg, Mark, Phase};
pub(crate) use window::Window;

use crate::guard::Guard;
use crate::{Cluster, Error, Order, Problem, Query, time};
use cursor::Cursor;

/// A query that has been checked and is ready to run.
pub struct Plan {
    pub(crate) scope: Arc<Scope>,
    /// In order of topic and partition, which is how ties in time are broken.
    pub(crate) marks: Vec<Mark>,
    pub(crate) problems: Vec<Problem>,
}

/// What stays the same for as long as a query runs.
pub(crate) struct Scope {
    pub cluster: Cluster,
    pub query: Query,
    /// When the first page began, in epoch milliseconds.
    pub now: i64,
    pub window: Window,
    /// The offsets that both the query and its filter allow.
    pub offsets: Range<i64>,
    /// Whether it is a live tail.
    pub follow: bool,
    /// Finding the system's zone takes a good part of a short search, so it waits until needed.
    zone: OnceLock<TimeZone>,
    pub decoders: Decoders,
    pub matcher: Arc<Matcher>,
    pub projection: Option<Projection>,
    /// Of the masked topics that have been met.
    guards: Mutex<HashMap<Arc<str>, Arc<Guard>>>,
}

impl Plan {
    /// Plans a search of the records that exist now.
    ///
    /// With a `cursor` it continues an earlier search, and `query` may be the default: what it does
    /// say must agree with the cursor.
    pub async fn search(
        cluster: &Cluster,
        query: Query,
        cursor: Option<&str>,
    ) -> Result<Self, Error> {
        Self::new(cluster, query, cursor, false).await
    }

    /// Plans a live tail. It starts with the next record produced, unless the query or a cursor
    /// says where to start.
    pub async fn tail(
        cluster: &Cluster,
        query: Query,
        cursor: Option<&str>,
    ) -> Result<Self, Error> {
        Self::new(cluster, query, cursor, true).await
    }

    async fn new(
        cluster: &Cluster,
        query: Query,
        cursor: Option<&str>,
        follow: bool,
    ) -> Result<Self, Error> {
        let (query, cursor) = match cursor.map(Cursor::decode).transpose()? {
            Some(cursor) => (cursor.continued_by(query)?, Some(cursor)),
            None => (query, None),
        };
        if follow && (query.reads_backwards() || !query.is_open_ended()) {
            let field = if query.reads_backwards() { "order" } else { "to" };
            return Err(Error::contradiction(field, "a tail reads forwards, and has no end"));
        }
        let now =
            cursor.as_ref().map_or_else(|| Timestamp::now().as_millisecond(), |cursor| cursor.now);
        let zone = match &query.zone {
            Some(name) => OnceLock::from(time::zone(Some(name))?),
            None => OnceLock::new(),
        };
        let decoders = Decoders::new(query.formats.clone(), &cluster.sources)?;
        let present = present(follow, now);
        let matcher = Matcher::new(&query.conditions, &decoders, present)?;
        let projection =
            query.select.as_deref().map(|select| Projection::new(select, present)).transpose()?;
        let (asked, implied) = (query.offsets.range(), matcher.bounds().offset);
        let offsets =
            asked.start.max(*implied.start())..asked.end.min(implied.end().saturating_add(1));
        let matcher = Arc::new(matcher);
        let starts_at_end = follow && query.from.is_none() && query.offsets.first.is_none();
        let mut scope = Scope {
            cluster: cluster.clone(),
            query,
            now,
            window: Window::ALL,
            offsets,
            follow,
            zone,
            decoders,
            matcher,
            projection,
            guards: Mutex::default(),
        };

        let (marks, problems) = if let Some(cursor) = cursor {
            scope.window = cursor.window.clone();
            resume::resume(&scope, cursor.marks).await?
        } else {
            scope.window = Window::resolve(&scope).await?;
            let selection = select::select(&scope, true).await?;
            let mut marks: Vec<_> =
                selection.partitions.iter().map(|partition| Mark::new(partition.clone())).collect();
            let starts = if starts_at_end { bounds::Start::AtEnd } else { selection.start };
            let problems = bounds::look_up(&scope, &mut marks, &starts).await;
            (marks, problems)
        };
        Ok(Self { scope: Arc::new(scope), marks, problems })
    }

    /// The query, which after a cursor is the cursor's.
    pub fn query(&self) -> &Query {
        &self.scope.query
    }

    pub fn zone(&self) -> &TimeZone {
        self.scope.zone()
    }

    /// The first timestamp wanted and the first not wanted, in epoch milliseconds.
    pub fn window(&self) -> (Option<i64>, Option<i64>) {
        (self.scope.window.from, self.scope.window.to)
    }

    pub fn matcher(&self) -> &Arc<Matcher> {
        &self.scope.matcher
    }

    pub fn projection(&self) -> Option<&Projection> {
        self.scope.projection.as_ref()
    }

    /// The topics to be read, in order.
    pub fn topics(&self) -> Vec<&str> {
        let mut topics: Vec<_> = self.marks.iter().map(|mark| &*mark.partition.topic).collect();
        topics.dedup();
        topics
    }

    /// The greatest partition planned, for sizing a column.
    pub fn greatest_partition(&self) -> i32 {
        self.marks.iter().map(|mark| mark.partition.index).max().unwrap_or(0)
    }

    /// The greatest offset planned, for sizing a column.
    pub fn greatest_offset(&self) -> i64 {
        self.marks.iter().map(|mark| mark.extent().end).max().unwrap_or(0)
    }

    /// Decodes every record. It is the reference against which the prefilter is tested.
    pub fn without_prefilter(self) -> Self {
        let scope = Arc::into_inner(self.scope).expect("a plan is the only holder of its scope");
        let matcher = Arc::into_inner(scope.matcher).expect("no output has been made for it yet");
        let matcher = Arc::new(matcher.without_prefilter());
        Self { scope: Arc::new(Scope { matcher, ..scope }), ..self }
    }
}

fn present(follow: bool, now: i64) -> Now {
    if follow { Now::Moving } else { Now::Fixed(now) }
}

impl Scope {
    /// `None` unless a data policy covers `topic`.
    pub fn guard(&self, topic: &Arc<str>) -> Option<Arc<Guard>> {
        let cover = self.cluster.masks().cover(topic)?;
        let make = || Guard::new(cover, &self.cluster, &self.query, present(self.follow, self.now));
        let mut guards = self.guards.lock().expect("not poisoned");
        Some(guards.entry(topic.clone()).or_insert_with(|| Arc::new(make())).clone())
    }

    /// Where a partition starts that could not be planned at first.
    async fn start(&self) -> Result<bounds::Start, Error> {
        Ok(match self.query.from.as_deref() {
            Some(crate::COMMITTED) => select::select(self, false).await?.start,
            _ => bounds::Start::AsQueried,
        })
    }

    /// Another try at those of `marks` that could not be planned.
    pub async fn plan_again(&self, marks: &[Mark]) -> Vec<Mark> {
        let mut marks: Vec<_> = marks.iter().filter(|mark| !mark.planned).cloned().collect();
        if !marks.is_empty()
            && let Ok(start) = self.start().await
        {
            bounds::look_up(self, &mut marks, &start).await;
        }
        marks
    }

    fn zone(&self) -> &TimeZone {
        self.zone.get_or_init(TimeZone::system)
    }

    /// Whether a continuation goes on into the records produced meanwhile.
    pub fn grows(&self) -> bool {
        self.query.is_open_ended() && !self.query.reads_backwards()
    }

    /// The partitions that the query selects now and that are not `known`, each planned from its start.
    pub async fn discover(&self, known: &[Mark]) -> Result<(Vec<Mark>, Vec<Problem>), Error> {
        let selection = select::select(self, false).await?;
        let known: HashSet<_> = known.iter().map(Mark::identity).collect();
        let new = selection
            .partitions
            .iter()
            .filter(|partition| !known.contains(&mark::identity(partition)));
        let mut marks: Vec<_> = new.cloned().map(Mark::new).collect();
        let problems = bounds::look_up(self, &mut marks, &selection.start).await;
        Ok((marks, problems))
    }

    /// A cursor that continues from `marks`.
    pub fn cursor(&self, marks: &[Mark]) -> String {
        self.cursor_for(self.query.clone(), marks.to_vec())
    }

    /// For a search that reads backwards: a cursor for the records past the ends that it began at.
    pub fn newer_cursor(&self, marks: &[Mark]) -> String {
        let query = Query { order: Order::Oldest, recent: false, ..self.query.clone() };
        self.cursor_for(query, marks.iter().map(Mark::turned_forwards).collect())
    }

    fn cursor_for(&self, query: Query, marks: Vec<Mark>) -> String {
        Cursor { query, now: self.now, window: self.window.clone(), marks }.encode()
    }
}
