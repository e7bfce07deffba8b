//! A pass over a replay's matches, which checks them or sends them.

use std::sync::Arc;
use std::time::Duration;

use ksift_formats::{Decoder, Header, Outgoing, Part, Record};

use super::resume::{self, Trail};
use super::routes::Routes;
use super::{Destination, Planned, Replayed};
use crate::archive::{Row, write_row};
use crate::output::RowWriter;
use crate::write::outbox::{Letter, Outbox, Route, letter};
use crate::write::report::Halt;
use crate::write::sending::Link;
use crate::write::translate::{SourceSchemas, Translator, crosses_registries};
use crate::write::{Error, Report, SendStop};
use crate::{Event, Found, Limits, Plan, Render, Search, Stop, Summary};

/// A source's place in the plan, and an offset in it.
type Origin = (usize, i64);

pub(super) struct Job<'p> {
    planned: &'p Planned,
    routes: Routes,
    /// Set if the records go to another registry.
    translation: Option<(SourceSchemas, Translator)>,
    translated: u64,
}

struct Whole;

impl Render for Whole {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, _: &mut Decoder, out: &mut Vec<u8>| {
            write_row(found, out);
            false
        })
    }
}

impl<'p> Job<'p> {
    pub async fn dry_run(planned: &'p Planned, link: &mut Link) -> Report {
        let mut report = Report { dry_run: true, ..Report::default() };
        match Self::new(planned).check(link, &mut report).await {
            Ok(total) => report.total = Some(*planned.checked.get_or_init(|| total)),
            Err(halt) => report.halt(halt),
        }
        report
    }

    pub async fn run(planned: &'p Planned, link: &mut Link) -> Report {
        let job = Self::new(planned);
        if job.depends_on_records() && planned.checked.get().is_none() {
            let checked = Self::dry_run(planned, link).await;
            if checked.stop != SendStop::Done {
                return Report { dry_run: false, ..checked };
            }
        }
        let mut report = Report { total: planned.checked.get().copied(), ..Report::default() };
        if let Err(halt) = job.send(link, &mut report).await {
            report.halt(halt);
        }
        report
    }

    fn new(planned: &'p Planned) -> Self {
        let (Planned { replay, plan, to, .. }, from) = (planned, &planned.plan.scope.cluster);
        let translates = crosses_registries(from, to) && !replay.keep_schema_ids;
        let translation = || (SourceSchemas::new(from, &plan.query().formats), Translator::new(to));
        let translation = translates.then(translation);
        Self { planned, routes: planned.routes.clone(), translation, translated: 0 }
    }

    /// Whether a record may turn out to have nowhere to go.
    fn depends_on_records(&self) -> bool {
        self.translation.is_some() || matches!(self.planned.replay.into, Destination::Header(_))
    }

    fn search(&self, with_rows: bool, limits: Limits) -> Search {
        let Plan { scope, marks, .. } = &self.planned.plan;
        let plan = Plan { scope: scope.clone(), marks: marks.clone(), problems: Vec::new() };
        plan.run(with_rows.then(|| Arc::new(Whole) as _), limits)
    }

    /// Gives the number of matches.
    async fn check(mut self, link: &mut Link, report: &mut Report) -> Result<u64, Halt> {
        let with_rows = self.depends_on_records();
        let mut search =
            self.search(with_rows, Limits { timeout: None, ..self.planned.replay.limits });
        let summary = loop {
            match link.unless_cancelled(search.next()).await? {
                Event::Rows(rows) => {
                    for mut row in rows.iter().filter(|_| with_rows) {
                        self.address(&Row::take(&mut row)).await?;
                    }
                }
                Event::Progress(progress) => _ = link.progress(true, progress.tally.matched, None),
                Event::Done(summary) => break summary,
                _ => {}
            }
        };
        let (matched, shortfall) = (summary.progress.tally.matched, shortfall(&summary));
        if !with_rows {
            self.routes.targets[0].records = matched;
        }
        self.sum_up(*summary, report);
        shortfall.map_or(Ok(matched), Err)
    }

    async fn send(mut self, link: &mut Link, report: &mut Report) -> Result<(), Halt> {
        let Planned { replay, plan, to, .. } = self.planned;
        let interval = replay.records_per_second.map(|rate| 1_000_000_000_u64.div_ceil(rate.get()));
        let interval = Duration::from_nanos(interval.unwrap_or(0));
        let mut outbox = Outbox::open(to, link, report, interval, false).await?;
        let mut search = self.search(true, replay.limits);
        let (mut trails, mut routes) = (vec![Trail::default(); plan.marks.len()], Vec::new());
        let mut sent = Ok(());
        let summary = loop {
            match search.next().await {
                Event::Rows(rows) => {
                    for mut row in rows.iter() {
                        let row = Row::take(&mut row);
                        if sent.is_ok() {
                            sent = self.copy(&row, &mut outbox, &mut routes, &mut trails).await;
                        }
                        if sent.is_err() {
                            trails[self.routes.source(&row)].leave(row.offset);
                        }
                    }
                }
                Event::Done(summary) => break summary,
                _ if sent.is_ok() => sent = outbox.attend().await,
                _ => {}
            }
            if sent.is_err() {
                search.cancel();
            }
        };
        for (ticket, fate) in outbox.close(sent).await {
            let (source, offset) = ticket.source;
            trails[source].fail(ticket.number, offset, fate);
        }

        let (cursor, shortfall) = (resume::cursor(plan, &trails, &summary), shortfall(&summary));
        let replayed = self.sum_up(*summary, report);
        (replayed.cursor, replayed.may_repeat) =
            (cursor, trails.iter().map(Trail::may_repeat).sum());
        shortfall.map_or(Ok(()), Err)
    }

    /// `routes` holds the outbox's route to each of the targets met so far.
    #[inline]
    async fn copy(
        &mut self,
        row: &Row<'_>,
        outbox: &mut Outbox<'_, Origin>,
        routes: &mut Vec<Route>,
        trails: &mut [Trail],
    ) -> Result<(), Halt> {
        outbox.ready().await?;
        let (source, target, renamed) = self.address(row).await?;
        routes.extend(self.routes.targets[routes.len()..].iter().map(|new| outbox.route(&new.to)));

        let (route, number) = (routes[target], trails[source].take(row.offset));
        let timestamp =
            if self.planned.replay.keep_timestamp { row.timestamp } else { outbox.now() };
        let key = renamed.as_ref().map_or(row.key, |renamed| renamed.key.as_deref());
        let partition = self.routes.partition(source, target, key);
        let source = (source, row.offset);
        match &renamed {
            None => {
                let (value, headers) = (row.value, row.headers());
                outbox.push(
                    route,
                    partition,
                    Letter { number, source, timestamp, key, value, headers },
                );
            }
            Some(renamed) => {
                outbox.push(route, partition, letter(renamed, number, source, timestamp))
            }
        }
        Ok(())
    }

    /// Gives the source and the target of `row`, and its bytes if they have to change.
    #[inline]
    async fn address(&mut self, row: &Row<'_>) -> Result<(usize, usize, Option<Outgoing>), Halt> {
        let source = self.routes.source(row);
        let addressed = async {
            let target = self.routes.target(&self.planned.to, row).await?;
            self.routes.check(source, target)?;
            let renamed = self.translate(row, source, target)?;
            self.routes.targets[target].records += 1;
            Ok((source, target, renamed))
        };
        addressed.await.map_err(|halt: Halt| {
            let (topic, Row { partition, offset, .. }) = (self.routes.source_topic(source), row);
            halt.at(format_args!("{topic} partition {partition}, offset {offset}"))
        })
    }

    #[inline]
    fn translate(
        &mut self,
        row: &Row<'_>,
        source: usize,
        target: usize,
    ) -> Result<Option<Outgoing>, Error> {
        let Some((schemas, translator)) = &mut self.translation else { return Ok(None) };
        let headers = Vec::from_iter(row.headers().map(|(name, value)| Header { name, value }));
        let (topic, key, value) = (self.routes.source_topic(source), row.key, row.value);
        let record = Record { topic, key, value, headers: &headers, ..Record::default() };
        let mut renamed = None;
        for part in [Part::Key, Part::Value] {
            if !translator.needs_look_up(&record, part) {
                continue;
            }
            let Some((old, schema)) = schemas.named_by(&record, part)? else { continue };
            let to = &self.routes.targets[target].to.topic().name;
            let new = translator.find(&schema, old, to, part)?;
            if new != old {
                renamed.get_or_insert_with(|| Outgoing::copy_of(&record)).rename_schema(part, new);
            }
        }
        self.translated += u64::from(renamed.is_some());
        Ok(renamed)
    }

    fn sum_up(self, mut search: Summary, report: &mut Report) -> &mut Replayed {
        report.notices.append(&mut search.notices);
        report.notices.extend(self.translation.and_then(|(_, translator)| translator.notice()));
        report.replay.insert(Replayed {
            topics: self.routes.counts(),
            translated: self.translated,
            cursor: None,
            may_repeat: 0,
            search: Summary { cursor: None, newer_cursor: None, ..search },
        })
    }
}

/// Why the matches that were read may not be all.
fn shortfall(summary: &Summary) -> Option<Halt> {
    let pending = summary.pending_matches.unwrap_or(0);
    let reason = match (summary.problems.first(), &summary.unanswered_reason, summary.stop) {
        (Some(problem), ..) => format!("cannot read {problem}"),
        (_, Some(reason), _) => {
            format!("some records may or may not match, and are left out: {reason}")
        }
        (.., Stop::Timeout) => "stopped at the time-out".to_owned(),
        (.., Stop::ScanLimit) => "stopped at the scan limit".to_owned(),
        _ if pending > 0 => format!("matches behind an open transaction are left out: {pending}"),
        _ => return None,
    };
    Some(Halt::failed(reason))
}
