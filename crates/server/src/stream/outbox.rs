//! Events that wait for the client.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ksift_engine::Rows;

use super::event::{Progress, SearchEvent};
use super::newest::Newest;
use super::request::Display;

/// A browser parses a message of this size without a pause that shows.
const MESSAGE_BYTES: usize = 256 << 10;
/// With a thousand partitions, their table is far larger than the rest of the progress.
const PARTITIONS_EVERY: Duration = Duration::from_secs(1);

pub struct Outbox {
    messages: VecDeque<String>,
    /// Only for a tail that may skip matches.
    newest: Option<Newest>,
    partitions_due: Instant,
}

impl Outbox {
    pub fn new(display: Option<Display>, held_bytes: usize) -> Self {
        let now = Instant::now();
        let newest = display.map(|display| Newest::new(display, held_bytes, now));
        Self { messages: VecDeque::new(), newest, partitions_due: now }
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    /// Whether the search may go on. One that must not skip waits until all has been sent.
    pub fn has_room(&self) -> bool {
        self.newest.is_some() || self.is_empty()
    }

    pub fn pop(&mut self) -> Option<String> {
        self.messages.pop_front()
    }

    /// Adds `event` after all rows so far.
    pub fn push(&mut self, event: &SearchEvent) {
        if let Some((rows, skipped)) = self.newest.as_mut().map(Newest::take_all) {
            self.queue_rows(rows.iter().map(|row| &**row), skipped);
        }
        self.messages.push_back(event.json());
    }

    pub fn push_rows(&mut self, rows: &Rows) {
        match &mut self.newest {
            Some(newest) => rows.iter().for_each(|row| newest.push(row)),
            None => self.queue_rows(rows.iter(), 0),
        }
    }

    /// Progress is also the beat at which a tail's rows go out. A client that is behind gets
    /// neither, since what it gets next will be newer.
    pub fn push_progress(&mut self, progress: ksift_engine::Progress) {
        if !self.is_empty() {
            return;
        }
        let now = Instant::now();
        if let Some((rows, skipped)) = self.newest.as_mut().map(|newest| newest.take_due(now)) {
            self.queue_rows(rows.iter().map(|row| &**row), skipped);
        }
        let with_partitions = now >= self.partitions_due;
        if with_partitions {
            self.partitions_due = now + PARTITIONS_EVERY;
        }
        let progress = Progress::new(progress, with_partitions);
        self.messages.push_back(SearchEvent::Progress { progress }.json());
    }

    fn queue_rows<'a>(&mut self, rows: impl Iterator<Item = &'a [u8]>, mut skipped: u64) {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let mut bytes = 0;
            let fitting = std::iter::from_fn(|| {
                rows.next_if(|_| bytes < MESSAGE_BYTES).inspect(|row| bytes += row.len())
            });
            self.messages.push_back(SearchEvent::rows_json(fitting, std::mem::take(&mut skipped)));
        }
    }
}
