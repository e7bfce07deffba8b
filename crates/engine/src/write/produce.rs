//! Sending drafts: one pass checks them all, and a second sends them.

use std::time::Duration;

use ksift_formats::{Decoders, Record};
use ksift_kafka::Partitioner;

use super::gate::Writable;
use super::outbox::{Outbox, letter, now};
use super::recipe::{Compiler, Recipe};
use super::records::Drafts;
use super::report::{Halt, ranges};
use super::sending::Link;
use super::variables::Variables;
use super::{Error, Fate, Records, Report, Sending};
use crate::output::Json;
use crate::output::members::Shape;
use crate::{Cluster, Found, Render, Status, time};

const PREVIEWED: usize = 10;
const MAX_COPIES: u64 = 1_000_000_000;
const LONGEST_DELAY: Duration = Duration::from_secs(86_400);

pub struct Produce {
    pub topic: String,
    pub records: Records,
    /// Copies of each record. With more than one, every copy has a number of its own.
    pub repeat: u64,
    /// From one record to the next.
    pub delay: Duration,
    /// Fill in the variables of typed text.
    pub substitute: bool,
    pub partitioner: Partitioner,
    /// For the dates of variables; by default the system's.
    pub zone: Option<String>,
    /// Check everything, and send nothing.
    pub dry_run: bool,
    /// Tell what became of each record.
    pub outcomes: bool,
}

impl Produce {
    pub fn new(topic: impl Into<String>, records: Records) -> Self {
        Self {
            topic: topic.into(),
            records,
            repeat: 1,
            delay: Duration::ZERO,
            substitute: false,
            partitioner: Partitioner::Murmur2,
            zone: None,
            dry_run: false,
            outcomes: false,
        }
    }

    pub async fn start(self, cluster: &Cluster) -> Result<Sending, Error> {
        if !(1..=MAX_COPIES).contains(&self.repeat) {
            let reason = "the number of copies must be from 1 to a billion";
            return Err(crate::Error::contradiction("repeat", reason).into());
        }
        if self.delay > LONGEST_DELAY {
            return Err(crate::Error::contradiction("delay", "a delay is a day at most").into());
        }
        self.zone.as_deref().map(|zone| time::zone(Some(zone))).transpose()?;
        let to = Writable::admit(cluster, &self.topic).await?;
        self.records.check_placement(&to)?;
        let job = Job { produce: self, cluster: cluster.clone(), to, seed: fastrand::u64(..) };
        Ok(Sending::spawn(async move |link| {
            let mut report = Report { dry_run: job.produce.dry_run, ..Report::default() };
            if let Err(halt) = job.run(link, &mut report).await {
                report.halt(halt);
            }
            report
        }))
    }
}

struct Job {
    produce: Produce,
    cluster: Cluster,
    to: Writable,
    /// Both passes draw the same random values, so what is sent is what was checked.
    seed: u64,
}

impl Job {
    async fn run(&self, link: &mut Link, report: &mut Report) -> Result<(), Halt> {
        let Produce { topic, substitute, zone, delay, outcomes, dry_run, .. } = &self.produce;
        let mut compiler = Compiler::new(&self.cluster, topic, substitute.then(|| zone.as_deref()));
        let last = self.check(Feed::new(self, &mut compiler)?, link, report)?;
        report.notices.extend(compiler.translator.notice());
        if *dry_run || last == 0 {
            return Ok(());
        }

        let mut feed = Feed::new(self, &mut compiler)?;
        let mut outbox = Outbox::open(&self.cluster, link, report, *delay, *outcomes).await?;
        let mut reached = 0;
        let sent = self.send(&mut feed, &mut outbox, &mut reached).await;
        let unacknowledged = outbox.close(sent).await;

        let numbers = |wanted| {
            let those = unacknowledged.iter().filter(move |(_, fate)| *fate == wanted);
            those.map(|(ticket, _)| [ticket.number; 2])
        };
        let rest = (reached < last).then_some([reached + 1, last]);
        report.refused_records = ranges(numbers(Fate::Refused).collect());
        report.unknown_records = ranges(numbers(Fate::Unknown).collect());
        report.unsent_records = ranges(numbers(Fate::Unsent).chain(rest).collect());
        Ok(())
    }

    /// Gives the number of the last record, or 0 if there is none.
    fn check(&self, mut feed: Feed, link: &mut Link, report: &mut Report) -> Result<u64, Halt> {
        while feed.advance()? {
            feed.fill(now())?;
            if report.dry_run && report.preview.len() < PREVIEWED {
                report.preview.push(self.preview(&feed));
            } else if !feed.recipe.may_fail() {
                feed.skip_copies();
            }
            link.progress(true, feed.count, None);
            link.check_cancelled()?;
        }
        (report.total, report.notices) = (Some(feed.count), feed.drafts.notices());
        Ok(feed.number)
    }

    async fn send(
        &self,
        feed: &mut Feed<'_, '_>,
        outbox: &mut Outbox<'_, ()>,
        reached: &mut u64,
    ) -> Result<(), Halt> {
        let route = outbox.route(&self.to);
        while feed.advance()? {
            outbox.ready().await?;
            feed.fill(outbox.now())?;
            let partition = self.partition(feed).unwrap_or_else(|| outbox.any_partition(route));
            let record = &feed.recipe.record;
            outbox.push(route, partition, letter(record, feed.number, (), feed.timestamp()));
            *reached = feed.number;
        }
        Ok(())
    }

    /// `None` if the record in hand may go anywhere.
    #[inline]
    fn partition(&self, feed: &Feed) -> Option<i32> {
        let key = feed.recipe.record.key.as_deref();
        feed.partition.or_else(|| Some(self.produce.partitioner.partition(key?, self.to.width())))
    }

    /// The record in hand as a search would show it. A partition that is left open is -1.
    fn preview(&self, feed: &Feed) -> String {
        let (sources, headers) =
            (&self.cluster.sources, Vec::from_iter(feed.recipe.record.headers()));
        let record = Record {
            topic: &self.produce.topic,
            partition: self.partition(feed).unwrap_or(-1),
            timestamp: feed.timestamp(),
            ..feed.recipe.record.as_record(&headers)
        };
        let decoders = Decoders::new(feed.recipe.formats.clone(), sources);
        let mut decoder = decoders.expect("the formats have been written").decoder();
        let (found, mut row) =
            (Found { record, status: Status::Committed, late: false }, Vec::new());
        Json::on_lines(Shape::unsent(sources)).writer().write(&found, &mut decoder, &mut row);
        String::from_utf8_lossy(row.trim_ascii_end()).into_owned()
    }
}

/// One pass over every copy of every draft.
struct Feed<'j, 'c> {
    job: &'j Job,
    compiler: &'c mut Compiler<'j>,
    drafts: Drafts<'j>,
    variables: Variables,
    /// These describe the record in hand.
    recipe: Recipe,
    partition: Option<i32>,
    timestamp: Option<i64>,
    number: u64,
    copies_left: u64,
    /// Of the records so far.
    count: u64,
}

impl<'j, 'c> Feed<'j, 'c> {
    fn new(job: &'j Job, compiler: &'c mut Compiler<'j>) -> Result<Self, Halt> {
        Ok(Self {
            job,
            compiler,
            drafts: job.produce.records.read()?,
            variables: Variables::new(job.seed),
            recipe: Recipe::default(),
            partition: None,
            timestamp: None,
            number: 0,
            copies_left: 0,
            count: 0,
        })
    }

    /// Moves to the next record, if there is one.
    #[inline]
    fn advance(&mut self) -> Result<bool, Halt> {
        let repeat = self.job.produce.repeat;
        self.number += 1;
        if self.copies_left == 0 {
            let Some((number, draft)) = self.drafts.next()? else {
                self.number -= 1;
                return Ok(false);
            };
            self.number = if repeat == 1 { number } else { self.number };
            (self.partition, self.timestamp) = (draft.partition, draft.timestamp);
            self.copies_left = repeat;
            let prepared = self.compiler.prepare(draft, &mut self.recipe);
            prepared.and_then(|()| self.check_place()).map_err(|halt| self.blame(halt))?;
        }
        self.copies_left -= 1;
        self.count += 1;
        Ok(true)
    }

    /// Gives the record in hand its time and its variables.
    #[inline]
    fn fill(&mut self, now: i64) -> Result<(), Halt> {
        self.variables.begin_record(now);
        self.recipe.fill(&mut self.variables).map_err(|halt| self.blame(halt))
    }

    fn timestamp(&self) -> i64 {
        self.timestamp.unwrap_or(self.variables.now())
    }

    fn skip_copies(&mut self) {
        let skipped = std::mem::take(&mut self.copies_left);
        self.number += skipped;
        self.count += skipped;
    }

    fn check_place(&self) -> Result<(), Halt> {
        self.partition.map(|index| self.job.to.check_partition(index)).transpose()?;
        match self.timestamp {
            // -1 is how Kafka says that a record has none.
            Some(..-1) => Err(Halt::invalid("Kafka takes no timestamp before 1970")),
            _ => Ok(()),
        }
    }

    /// Says which record is at fault, where that is not plain.
    fn blame(&self, halt: Halt) -> Halt {
        let (Produce { records, repeat, .. }, number) = (&self.job.produce, self.number);
        let halt = halt.with(|failure| failure.number = Some(number));
        match records {
            Records::Drafts(drafts) if drafts.len() == 1 && number == 1 => halt,
            _ if *repeat > 1 => halt.at(format_args!("copy {number}")),
            _ => halt.at(format_args!("{} {number}", records.unit())),
        }
    }
}
