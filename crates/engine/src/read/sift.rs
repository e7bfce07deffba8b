//! From a fetch's batches to pieces of finished rows: the path that every record takes.

use std::mem;
use std::ops::Range;

use bytes::Bytes;
use ksift_filter::{Limit, Screen, Session, Unanswered, Verdict};
use ksift_formats::{Arena, Decoder, Header, Record, names_schema};
use ksift_kafka::batch::{self, Batch, Damage, MAX_BATCH_ITEMS, Unpacker};
use ksift_kafka::{Fetched, Isolation, Partition};

use super::job::{Errand, Reading};
use super::piece::{Loss, Piece, Step};
use super::survey::{Content, Entry, Survey};
use super::{Direction, Mode};
use crate::guard::Guard;
use crate::output::RowWriter;
use crate::plan::Phase;
use crate::{Found, Status};

/// One job's tools, and what it has made of the current partition.
pub(super) struct Sifter<'a> {
    mode: &'a Mode,
    pub guard: Option<&'a Guard>,
    timestamps: Option<Range<i64>>,
    session: Session<'a>,
    decoder: Decoder,
    writer: Option<Box<dyn RowWriter + 'a>>,
    reading: Reading,
    /// The last of the pieces, still growing. Its `rest` is the step under way.
    piece: Piece,
    /// Its rows so far.
    rows: Vec<u8>,
    /// No more is to be kept for this partition.
    full: bool,
    run_away: bool,
    is_first_batch: bool,
}

/// A record that the prefilter let through.
struct Candidate<'b> {
    record: batch::Record<'b>,
    /// Its place among the batch's scanned records.
    ordinal: u32,
    /// Its place among the batch's parsed headers.
    headers: Range<usize>,
    /// It is here only to be counted.
    ruled_out: bool,
}

impl<'b> Candidate<'b> {
    #[inline]
    fn record(&self, partition: &'b Partition, headers: &'b [Header<'b>]) -> Record<'b> {
        let batch::Record { offset, timestamp, key, value, .. } = self.record;
        let headers = &headers[self.headers.clone()];
        Record {
            topic: &partition.topic,
            partition: partition.index,
            offset,
            timestamp,
            key,
            value,
            headers,
            masked: &[],
        }
    }
}

impl<'a> Sifter<'a> {
    pub fn new(mode: &'a Mode, guard: Option<&'a Guard>) -> Self {
        Self {
            mode,
            guard,
            timestamps: mode.scope.window.timestamps(),
            session: guard.map_or(&*mode.scope.matcher, |guard| &guard.matcher).session(),
            decoder: guard.map_or(&mode.scope.decoders, |guard| &guard.decoders).decoder(),
            writer: mode.render.as_deref().map(|render| render.writer()),
            reading: Reading::default(),
            piece: Piece::at(0),
            rows: Vec::new(),
            full: false,
            run_away: false,
            is_first_batch: true,
        }
    }

    /// Whether a record broke the matcher's limits. Each such record is slow, so the job ends there.
    pub fn has_run_away(&self) -> bool {
        self.run_away
    }

    pub fn sift(
        &mut self,
        errand: &Errand,
        fetched: &Fetched,
        isolation: Isolation,
        unpacker: &mut Unpacker,
    ) -> Reading {
        let mut survey = Survey::new(errand, fetched, isolation);
        match self.mode.direction {
            Direction::Forwards => self.entries(errand, survey.by_ref(), unpacker),
            Direction::Backwards => self.entries(
                errand,
                survey.by_ref().collect::<Vec<_>>().into_iter().rev(),
                unpacker,
            ),
        }
        let mut reading = mem::take(&mut self.reading);
        reading.sample =
            super::gauge::Sample { oversized_row: reading.sample.oversized_row, ..survey.sample };
        for piece in &reading.pieces {
            reading.sample.offsets += piece.rest.end.abs_diff(piece.start);
            reading.sample.kept.bytes += piece.size();
            reading.sample.kept.rows += piece.steps.len() as u64;
        }
        reading.stable = fetched.stable;
        reading.log_end = if self.mode.shows_aborted() { fetched.end } else { fetched.stable };
        reading
    }

    fn entries<'b>(
        &mut self,
        errand: &Errand,
        entries: impl Iterator<Item = Entry<'b>>,
        unpacker: &mut Unpacker,
    ) {
        let mut entries = entries.peekable();
        let Some(first) = entries.peek() else { return };
        self.piece = Piece::at(self.mode.direction.offsets(first.offsets.clone()).start);
        self.rows = self.mode.buffers.take(errand.expected_bytes);
        (self.full, self.is_first_batch) = (false, true);
        for Entry { offsets, content } in entries {
            let end = self.mode.direction.offsets(offsets.clone()).end;
            let read = match content {
                Content::Records(_, Status::Aborted) if !self.mode.shows_aborted() => Ok(()),
                Content::Records(batch, status) => {
                    self.batch(errand, batch, status, offsets, unpacker)
                }
                Content::Nothing => Ok(()),
                Content::Damaged(damage) => Err(damage),
            };
            match read {
                Err(damage) => self.lose(end, Loss::new(damage)),
                Ok(()) if self.full => break,
                Ok(()) => self.piece.rest.end = end,
            }
        }
        self.close_piece();
    }

    #[inline]
    fn batch(
        &mut self,
        errand: &Errand,
        batch: Batch<'_>,
        status: Status,
        offsets: Range<i64>,
        unpacker: &mut Unpacker,
    ) -> Result<(), Damage> {
        let Mode { scope, direction, steps_by_record, .. } = self.mode;
        // The clock moves by what the header says, so it is the same whether or not the records are looked at.
        let opening = if *direction == Direction::Forwards {
            batch.first_timestamp()
        } else {
            batch.max_timestamp()
        };
        if let Some(time) = opening {
            self.piece.rest.time = self.piece.rest.time.max(direction.key(time));
        }
        let offsets = offsets.start.max(scope.offsets.start)..offsets.end;
        let is_whole = batch.first_offset().is_some_and(|first| first >= offsets.start)
            && batch.end_offset() <= offsets.end;
        let can_skip = is_whole && !steps_by_record;
        let tests = !scope.matcher.matches_everything();
        if let Some(count) = batch
            .record_count()
            .filter(|_| can_skip && !tests && self.writer.is_none() && self.timestamps.is_none())
        {
            self.piece.rest.tally.scanned += u64::from(count);
            self.piece.rest.tally.matched += u64::from(count);
            return Ok(());
        }

        let mut records = unpacker.records(batch)?;
        if records.left() as usize > MAX_BATCH_ITEMS {
            return Err(Damage::TooMany);
        }
        let topic = &*errand.ask.partition.topic;
        // Its advice would quote what looks like a schema id.
        if mem::take(&mut self.is_first_batch) && self.guard.is_none() {
            self.check_framing(errand, records.clone());
        }
        let mut screen = self.session.screen(topic, records.bytes());
        if can_skip && screen.rules_out_all() {
            self.piece.rest.tally.scanned += u64::from(records.left());
            return Ok(());
        }
        let (mut candidates, mut headers) = (Vec::new(), Vec::new());
        let mut scanned = if can_skip { skip_ruled_out(&mut records, &mut screen) } else { 0 };
        let mut left = records.left() as usize;
        for record in records {
            let record = record?;
            left = left.saturating_sub(1);
            if !is_whole && !offsets.contains(&record.offset) {
                continue;
            }
            scanned += 1;
            let ruled_out =
                self.timestamps.as_ref().is_some_and(|wanted| !wanted.contains(&record.timestamp))
                    || rules_out(&mut screen, &record);
            if !ruled_out || *steps_by_record {
                // Positions come from these offsets, so they must rise within the batch's own.
                let floor = candidates
                    .last()
                    .map_or(offsets.start, |last: &Candidate<'_>| last.record.offset + 1);
                if !(floor..offsets.end).contains(&record.offset) {
                    return Err(Damage::Offsets);
                }
                let first_header = headers.len();
                for header in record.headers() {
                    if headers.len() == MAX_BATCH_ITEMS {
                        return Err(Damage::TooMany);
                    }
                    headers.push(header.map(|(name, value)| Header { name, value })?);
                }
                candidates.reserve(left + 1);
                candidates.push(Candidate {
                    record,
                    ordinal: scanned - 1,
                    headers: first_header..headers.len(),
                    ruled_out,
                });
            }
        }
        if candidates.is_empty() {
            self.piece.rest.tally.scanned += u64::from(scanned);
        } else {
            self.candidates(errand, status, candidates, &headers, scanned);
        }
        Ok(())
    }

    /// A wrong choice of format can make a search match nothing, so the prefilter has no say here.
    fn check_framing(&mut self, errand: &Errand, mut records: batch::Records<'_>) {
        let Some(Ok(record)) = records.next() else { return };
        let headers: Vec<_> =
            record.headers().flatten().map(|(name, value)| Header { name, value }).collect();
        let first = Candidate { record, ordinal: 0, headers: 0..headers.len(), ruled_out: false };
        self.reading.notice =
            self.mode.scope.decoders.framing_notice(&first.record(&errand.ask.partition, &headers));
    }

    /// Tests what is left of a batch that had `scanned` records, in the order of reading.
    fn candidates(
        &mut self,
        errand: &Errand,
        status: Status,
        mut candidates: Vec<Candidate<'_>>,
        headers: &[Header<'_>],
        scanned: u32,
    ) {
        let direction = self.mode.direction;
        if direction == Direction::Backwards {
            candidates.reverse();
        }
        let tests = !self.mode.scope.matcher.matches_everything();
        let partition = &errand.ask.partition;
        if self.decoder.wants_batches() {
            let wanted = candidates.iter().filter(|candidate| !candidate.ruled_out);
            let records: Vec<_> =
                wanted.map(|candidate| candidate.record(partition, headers)).collect();
            self.decoder.prepare(&records);
        }
        let (mut passed, mut arena) = (0, Arena::new());
        for candidate in &candidates {
            let ordinal = if direction == Direction::Forwards {
                candidate.ordinal
            } else {
                scanned - 1 - candidate.ordinal
            };
            let record = candidate.record(partition, headers);
            let place = direction.offsets(record.offset..record.offset + 1);
            self.piece.rest.tally.scanned += u64::from(ordinal - passed);
            self.piece.rest.end = place.start;
            passed = ordinal + 1;
            let tested = match self.guard {
                _ if candidate.ruled_out => None,
                None if tests => Some((self.session.test(&record, &mut self.decoder), record)),
                None => Some((Verdict { matched: true, ..Verdict::default() }, record)),
                Some(guard) => {
                    arena.reset();
                    let mask = |decoder: &mut _| guard.cover.0.mask(&record, decoder, &arena);
                    self.session.test_masked(&record, &mut self.decoder, mask)
                }
            };
            let (verdict, record) = tested.unwrap_or_default();
            self.pass(
                errand,
                Found { record, status, late: self.mode.phase == Phase::Late },
                verdict,
                place.end,
            );
            if self.full {
                return;
            }
        }
        self.piece.rest.tally.scanned += u64::from(scanned - passed);
    }

    /// Moves past one record, to the position `end`.
    #[inline]
    fn pass(&mut self, errand: &Errand, found: Found<'_>, mut verdict: Verdict, end: i64) {
        if let Some(why @ Unanswered::Limit(Limit::Backtracking | Limit::Work)) =
            &verdict.unanswered
        {
            (self.full, self.run_away) = (true, true);
            return self.lose(end, Loss { reason: why.to_string(), fatal: true });
        }
        let piece = &mut self.piece;
        let writer = self.writer.as_mut().filter(|_| verdict.matched);
        let is_step = writer.is_some() || self.mode.steps_by_record;
        if let Some(writer) = writer {
            piece.rest.time = piece.rest.time.max(self.mode.direction.key(found.record.timestamp));
            verdict.undecodable |= writer.write(&found, &mut self.decoder, &mut self.rows);
            // The merge needs only the time of a row that is too large to keep until its turn.
            if self.rows.len() > errand.keep.bytes && piece.steps.is_empty() && !errand.insist {
                self.rows.clear();
                (self.full, self.reading.sample.oversized_row) = (true, true);
                return;
            }
        }
        let step = &mut piece.rest;
        step.end = end;
        step.tally.scanned += 1;
        step.tally.matched += u64::from(verdict.matched);
        step.tally.undecodable += u64::from(verdict.undecodable);
        if let Some(why) = verdict.unanswered {
            step.tally.unanswered += 1;
            self.reading.unanswered_reason.get_or_insert_with(|| why.to_string());
        }
        if is_step {
            step.row_end = self.rows.len();
            piece.steps.push(mem::replace(step, Step::at(end)));
            self.full = self.rows.len() + piece.size() >= errand.keep.bytes
                || piece.steps.len() as u64 >= errand.keep.rows;
        }
    }

    /// Gives up the offsets from the present position to `end`.
    #[cold]
    fn lose(&mut self, end: i64, loss: Loss) {
        let start = self.piece.rest.end;
        self.close_piece();
        self.reading.pieces.push(Piece::lost(start..end, loss));
        self.piece = Piece::at(end);
    }

    fn close_piece(&mut self) {
        let mut piece = mem::replace(&mut self.piece, Piece::at(0));
        if !piece.offsets().is_empty() || self.reading.sample.oversized_row {
            let buffer = mem::take(&mut self.rows);
            // Rows are budgeted by their length, so a buffer that is mostly empty goes back at once.
            let is_well_filled = buffer.len() >= buffer.capacity() / 2;
            let rows = self.mode.buffers.lend(buffer);
            piece.rows = if is_well_filled { rows } else { Bytes::copy_from_slice(&rows) };
            piece.steps.shrink_to_fit();
            self.reading.pieces.push(piece);
        }
    }
}

#[inline(always)]
fn rules_out(screen: &mut Screen<'_>, record: &batch::Record<'_>) -> bool {
    screen.rules_out(record.span.clone(), record.key, record.value)
        && !record.has_header(names_schema)
}

/// Most batches hold no candidate at all. In a function of its own, this loop keeps its state in
/// registers and works out no offset or timestamp.
#[inline(never)]
fn skip_ruled_out(records: &mut batch::Records<'_>, screen: &mut Screen<'_>) -> u32 {
    records.pass_over(|record| rules_out(screen, record))
}
