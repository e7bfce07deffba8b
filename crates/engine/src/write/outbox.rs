//! Where every record that ksift writes passes: it is placed, paced, sent and accounted for.

use std::time::Duration;

use jiff::Timestamp;
use ksift_formats::Outgoing;
use ksift_kafka::produce::{self, News, Producer, Settled};
use tokio::time::{Instant, timeout_at};

use super::gate::Writable;
use super::report::Halt;
use super::sending::Link;
use super::{Fate, Outcome, Receipt, Report, SendEvent};
use crate::Cluster;

/// How long a job that stops early waits for the answers still under way.
const GRACE: Duration = Duration::from_secs(5);
/// How far a paced job may catch up after falling behind. Timers are no finer than a millisecond.
const SLACK: Duration = Duration::from_millis(10);
/// Of records between two looks at the clock, the answers and the caller.
const ATTEND_EVERY: u64 = 64;

/// A record to send. `source` is whatever else its job needs to know it by.
pub(super) struct Letter<'a, S, H> {
    pub number: u64,
    pub source: S,
    pub timestamp: i64,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    pub headers: H,
}

pub(super) fn letter<S>(
    record: &Outgoing,
    number: u64,
    source: S,
    timestamp: i64,
) -> Letter<'_, S, impl Iterator<Item = (&[u8], Option<&[u8]>)> + Clone> {
    let (key, value) = (record.key.as_deref(), record.value.as_deref());
    let headers = record.headers().map(|header| (header.name, header.value));
    Letter { number, source, timestamp, key, value, headers }
}

/// What is kept of a record until its fate is known.
#[derive(Clone, Copy)]
pub(super) struct Ticket<S> {
    pub number: u64,
    pub source: S,
    timestamp: i64,
    key_size: i32,
    value_size: i32,
}

/// The queues of one topic's partitions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Route {
    first: usize,
    width: usize,
}

pub(super) struct Outbox<'j, S> {
    link: &'j mut Link,
    report: &'j mut Report,
    producer: Producer<Ticket<S>>,
    tells_outcomes: bool,
    /// The least time from one record to the next, and when the next is due.
    pace: Option<(Duration, Instant)>,
    taken: u64,
    now: i64,
    /// Records without a key go to one partition until a batch has left, and then to the next.
    turn: usize,
    is_turn_over: bool,
    last_number: u64,
    unacknowledged: Vec<(Ticket<S>, Fate)>,
    failure: Option<String>,
}

/// In epoch milliseconds.
#[inline]
pub(super) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

impl<'j, S: Copy> Outbox<'j, S> {
    pub async fn open(
        cluster: &Cluster,
        link: &'j mut Link,
        report: &'j mut Report,
        interval: Duration,
        tells_outcomes: bool,
    ) -> Result<Self, Halt> {
        let producer = link.unless_cancelled(Producer::start(&cluster.client)).await?;
        let producer = producer.map_err(Halt::failed)?;
        if !producer.is_idempotent() {
            let notice = "the cluster allows this user no idempotent writes, so nothing is sent a second time";
            report.notices.push(notice.to_owned());
        }
        Ok(Self {
            link,
            report,
            producer,
            tells_outcomes,
            pace: (!interval.is_zero()).then(|| (interval, Instant::now())),
            taken: 0,
            now: now(),
            turn: fastrand::u16(..).into(),
            is_turn_over: false,
            last_number: 0,
            unacknowledged: Vec::new(),
            failure: None,
        })
    }

    pub fn route(&mut self, to: &Writable) -> Route {
        let queues = to.topic().partitions.iter().map(|at| self.producer.add_partition(at.clone()));
        Route { first: queues.min().expect("a topic has partitions"), width: to.width() }
    }

    /// The partition for a record that may go anywhere: one with a leader, if there is any.
    #[inline]
    pub fn any_partition(&mut self, route: Route) -> i32 {
        self.turn += usize::from(std::mem::take(&mut self.is_turn_over));
        let is_led = |turn: &usize| {
            self.producer.partition(route.first + turn % route.width).leader.is_some()
        };
        self.turn = (self.turn..).take(route.width).find(is_led).unwrap_or(self.turn);
        (self.turn % route.width) as i32
    }

    /// The time of the last look at the clock, which is soon enough for a timestamp.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// Waits until the next record may be pushed.
    #[inline]
    pub async fn ready(&mut self) -> Result<(), Halt> {
        let is_due = self.taken.is_multiple_of(ATTEND_EVERY) || self.producer.is_full();
        if is_due || self.pace.is_some() { self.wait_for_turn().await } else { Ok(()) }
    }

    #[inline]
    pub fn push<'a>(
        &mut self,
        route: Route,
        partition: i32,
        letter: Letter<'a, S, impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + Clone>,
    ) {
        let Letter { number, source, timestamp, key, value, headers } = letter;
        let [key_size, value_size] = [key, value].map(|part| part.map_or(-1, |it| it.len() as i32));
        let ticket = Ticket { number, source, timestamp, key_size, value_size };
        assert!((partition as usize) < route.width, "the partition has been checked");
        let queue = route.first + partition as usize;
        self.is_turn_over |= self.producer.push(queue, ticket, timestamp, (key, value), headers);
        self.taken += 1;
    }

    /// Takes in what has happened meanwhile. A job that waits for records calls this now and then.
    pub async fn attend(&mut self) -> Result<(), Halt> {
        while let Some(news) = self.producer.try_next() {
            self.note(news).await;
        }
        self.now = now();
        if self.link.progress(false, self.report.acknowledged, self.report.total) {
            self.flush();
        }
        self.failure.as_ref().map_or(Ok(()), |failure| Err(Halt::failed(failure)))?;
        self.link.check_cancelled()
    }

    /// Settles every record, completes the report, and gives those that were not acknowledged.
    pub async fn close(mut self, sent: Result<(), Halt>) -> Vec<(Ticket<S>, Fate)> {
        self.flush();
        let mut ended = sent;
        while ended.is_ok() && !self.producer.is_idle() {
            ended = self.wait(self.link.next_progress).await;
        }
        let deadline = Instant::now() + GRACE;
        while !self.producer.is_idle() {
            match timeout_at(deadline, self.producer.next()).await {
                Ok(news) => self.note(news).await,
                Err(_) => self.producer.abandon(),
            }
        }
        for halt in ended.err().into_iter().chain(self.failure.map(Halt::failed)) {
            self.report.halt(halt);
        }
        self.unacknowledged
    }

    async fn wait_for_turn(&mut self) -> Result<(), Halt> {
        self.attend().await?;
        while self.producer.is_full() {
            self.wait(self.link.next_progress).await?;
        }
        let Some((interval, due)) = self.pace else { return Ok(()) };
        while Instant::now() < due {
            self.flush();
            self.wait(due.min(self.link.next_progress)).await?;
        }
        self.pace = Some((interval, due.max(Instant::now() - SLACK) + interval));
        Ok(())
    }

    /// Waits for news, but no longer than `until`.
    async fn wait(&mut self, until: Instant) -> Result<(), Halt> {
        if let Ok(news) =
            self.link.unless_cancelled(timeout_at(until, self.producer.next())).await?
        {
            self.note(news).await;
        }
        self.attend().await
    }

    fn flush(&mut self) {
        self.producer.flush();
        self.is_turn_over = true;
    }

    async fn note(&mut self, news: News<Ticket<S>>) {
        match news {
            News::Retrying(queue, error) => {
                self.link.tell(SendEvent::Waiting(self.describe(queue, &error))).await;
            }
            News::Settled(settled) => {
                if let Some(outcomes) = self.account(settled) {
                    self.link.tell(SendEvent::Outcomes(outcomes)).await;
                }
            }
        }
    }

    fn account(&mut self, settled: Settled<Ticket<S>>) -> Option<Vec<Outcome>> {
        let (Settled { queue, tickets, fate }, report) = (settled, &mut *self.report);
        let (count, partition) = (tickets.len() as u64, self.producer.partition(queue));
        let (fate, base_offset, error) = match fate {
            produce::Fate::Acknowledged { base_offset, append_time } => {
                report.acknowledged += count;
                if let Some(last) = tickets.last().filter(|last| last.number >= self.last_number) {
                    self.last_number = last.number;
                    report.last = Some(Receipt {
                        topic: partition.topic.clone(),
                        partition: partition.index,
                        offset: base_offset.map(|base| base + count as i64 - 1),
                        timestamp: append_time.unwrap_or(last.timestamp),
                        key_size: last.key_size,
                        value_size: last.value_size,
                    });
                }
                (Fate::Acknowledged, base_offset, None)
            }
            produce::Fate::Refused(error) => {
                report.refused += count;
                (Fate::Refused, None, Some(error))
            }
            produce::Fate::Unknown(error) => {
                report.unknown += count;
                (Fate::Unknown, None, error)
            }
            produce::Fate::Unsent => (Fate::Unsent, None, None),
        };
        if fate != Fate::Acknowledged {
            self.unacknowledged.extend(tickets.iter().map(|ticket| (*ticket, fate)));
        }
        if self.failure.is_none() {
            self.failure = error.map(|error| self.describe(queue, &error));
        }
        let outcome = |(place, ticket): (i64, &Ticket<S>)| Outcome {
            number: ticket.number,
            fate,
            partition: partition.index,
            offset: base_offset.map(|base| base + place),
        };
        self.tells_outcomes.then(|| (0..).zip(&tickets).map(outcome).collect())
    }

    fn describe(&self, queue: usize, error: &ksift_kafka::Error) -> String {
        let partition = self.producer.partition(queue);
        format!("{} partition {}: {error}", partition.topic, partition.index)
    }
}
