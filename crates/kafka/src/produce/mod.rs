//! Writing records: batched, compressed, pipelined, and acknowledged by all replicas.
//!
//! A [`Producer`] gathers each partition's records into batches, which wait in its `queue`. A `lane`
//! is one connection, on which a task compresses and sends the batches of some partitions. Every
//! record comes back exactly once, by its ticket, in a [`Settled`] batch.
//!
//! Batches are numbered, so that a broker recognises one that it already has (KIP-98). Where the
//! cluster does not allow that, a batch that may have arrived is never sent again.

mod lane;
mod queue;

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::InitProducerIdRequest;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use crate::connection::Call;
use crate::{BrokerId, Client, Error, Partition, Retry};
use lane::{Answer, Lane, Shipment};
use queue::Queue;

/// Before compression. It is half of what a broker takes by default.
const BATCH_BYTES: usize = 512 << 10;
/// With very many partitions, batches leave before they are full.
const MAX_OPEN_BYTES: usize = 24 << 20;
const MAX_SEALED_BYTES: usize = 16 << 20;
/// A broker works on one connection's requests one at a time, as does a lane.
const LANES_PER_BROKER: usize = 3;

impl Call for InitProducerIdRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=4;
}

/// What became of a batch.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    /// A broker that recognises a repeat may no longer know its offset.
    Acknowledged {
        base_offset: Option<i64>,
        /// The timestamp of all its records, if the topic sets its own.
        append_time: Option<i64>,
    },
    /// It is not in the log, for this reason.
    Refused(Error),
    /// It may or may not be in the log.
    Unknown(Option<Error>),
    /// It is not in the log, because the producer stopped first.
    Unsent,
}

#[derive(Debug)]
pub struct Settled<T> {
    /// As [`Producer::add_partition`] gave it.
    pub queue: usize,
    /// One for each record, in order.
    pub tickets: Vec<T>,
    pub fate: Fate,
}

#[derive(Debug)]
pub enum News<T> {
    Settled(Settled<T>),
    /// The partition of this queue has begun to fail, and is being tried again.
    Retrying(usize, Error),
}

/// What the producer's tasks tell it.
enum Message {
    Answers(Vec<(usize, Answer)>),
    Located(Vec<(usize, Result<Partition, Error>)>),
}

/// Makes progress while it is asked for news. After a batch has failed for good it sends no new one.
pub struct Producer<T> {
    client: Client,
    /// The id and epoch that make it idempotent.
    identity: Option<(i64, i16)>,
    queues: Vec<Queue<T>>,
    lanes: HashMap<(BrokerId, usize), Lane>,
    open_bytes: usize,
    sealed_bytes: usize,
    is_locating: bool,
    is_halted: bool,
    news: VecDeque<News<T>>,
    sender: UnboundedSender<Message>,
    messages: UnboundedReceiver<Message>,
    tasks: JoinSet<()>,
}

impl<T> Producer<T> {
    pub async fn start(client: &Client) -> Result<Self, Error> {
        let (sender, messages) = unbounded_channel();
        Ok(Self {
            client: client.clone(),
            identity: identify(client).await?,
            queues: Vec::new(),
            lanes: HashMap::new(),
            open_bytes: 0,
            sealed_bytes: 0,
            is_locating: false,
            is_halted: false,
            news: VecDeque::new(),
            sender,
            messages,
            tasks: JoinSet::new(),
        })
    }

    pub fn is_idempotent(&self) -> bool {
        self.identity.is_some()
    }

    /// Gives the number of the partition's queue. They count up from 0.
    pub fn add_partition(&mut self, partition: Partition) -> usize {
        let fellows = self.queues.iter().filter(|queue| queue.partition.leader == partition.leader);
        let lane = fellows.count() % LANES_PER_BROKER;
        let patience = self.client.settings().write_patience;
        self.queues.push(Queue::new(partition, lane, self.identity, patience));
        self.queues.len() - 1
    }

    pub fn partition(&self, queue: usize) -> &Partition {
        &self.queues[queue].partition
    }

    /// Adds a record, and gives whether that completed a batch.
    #[inline]
    pub fn push<'a>(
        &mut self,
        queue: usize,
        ticket: T,
        timestamp: i64,
        (key, value): (Option<&[u8]>, Option<&[u8]>),
        headers: impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + Clone,
    ) -> bool {
        let open = &mut self.queues[queue].open;
        let before = open.footprint();
        open.admit(ticket);
        open.records.push(timestamp, key, value, headers);
        self.open_bytes += open.footprint() - before;
        if open.records.size() >= BATCH_BYTES {
            self.seal(queue);
            self.dispatch();
        } else if self.open_bytes >= MAX_OPEN_BYTES {
            self.flush();
        } else {
            return false;
        }
        true
    }

    /// Sends the batches that are not full.
    pub fn flush(&mut self) {
        (0..self.queues.len()).for_each(|queue| self.seal(queue));
        self.dispatch();
    }

    /// Whether to wait for news before adding more.
    pub fn is_full(&self) -> bool {
        self.sealed_bytes >= MAX_SEALED_BYTES
    }

    /// Whether there is no more news to come of the records that were flushed.
    pub fn is_idle(&self) -> bool {
        self.sealed_bytes == 0 && self.news.is_empty()
    }

    /// Waits for ever when idle. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> News<T> {
        loop {
            if let Some(news) = self.try_next() {
                return news;
            }
            let message = self.messages.recv().await.expect("the producer holds a sender");
            self.receive(message);
        }
    }

    pub fn try_next(&mut self) -> Option<News<T>> {
        while let Ok(message) = self.messages.try_recv() {
            self.receive(message);
        }
        self.news.pop_front()
    }

    /// Stops waiting for answers. All that is not settled yet is in the news after this.
    pub fn abandon(&mut self) {
        self.tasks.abort_all();
        self.is_halted = true;
        self.flush();
        self.messages.close();
        while self.messages.try_recv().is_ok() {}
        self.queues.iter_mut().for_each(Queue::abandon);
        self.collect();
    }

    fn seal(&mut self, queue: usize) {
        self.open_bytes -= self.queues[queue].open.footprint();
        self.queues[queue].seal();
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Answers(answers) => {
                answers.into_iter().for_each(|(queue, answer)| self.queues[queue].answer(answer));
            }
            Message::Located(places) => {
                self.is_locating = false;
                places.into_iter().for_each(|(queue, place)| self.queues[queue].resume(place));
            }
        }
        self.dispatch();
    }

    /// Hands to the lanes every batch that may go now.
    fn dispatch(&mut self) {
        self.is_halted |= self.queues.iter().any(|queue| queue.has_failed);
        let mut cargo: HashMap<_, Vec<Shipment>> = HashMap::new();
        for (index, queue) in self.queues.iter_mut().enumerate() {
            if self.is_halted {
                queue.drop_unsent();
            }
            while let Some((leader, shipment)) = queue.ship(index) {
                cargo.entry((leader, queue.lane)).or_default().push(shipment);
            }
        }
        for (key @ (broker, _), shipments) in cargo {
            let start = || Lane::start(&self.client, broker, &self.sender, &mut self.tasks);
            self.lanes.entry(key).or_insert_with(start).carry(shipments);
        }
        self.locate();
        self.collect();
    }

    /// Looks up the leaders of the partitions that wait to be tried again, all in one request.
    fn locate(&mut self) {
        let stalled = self.queues.iter().enumerate();
        let stalled = Vec::from_iter(stalled.filter_map(|(at, queue)| Some((at, queue.due()?))));
        let Some(due) = stalled.iter().map(|(_, due)| *due).min().filter(|_| !self.is_locating)
        else {
            return;
        };
        let (queues, mut partitions): (Vec<_>, Vec<_>) =
            stalled.iter().map(|&(at, _)| (at, self.queues[at].partition.clone())).unzip();
        let (client, sender) = (self.client.clone(), self.sender.clone());
        self.is_locating = true;
        while self.tasks.try_join_next().is_some() {}
        self.tasks.spawn(async move {
            sleep_until(due).await;
            // If no broker answers, the old leaders are as good a guess as any.
            let found = client.relocate(&mut Vec::from_iter(&mut partitions)).await;
            let found = found.unwrap_or_else(|_| vec![Ok(()); queues.len()]);
            let places = found.into_iter().zip(partitions).map(|(found, now)| found.map(|()| now));
            _ = sender.send(Message::Located(queues.into_iter().zip(places).collect()));
        });
    }

    fn collect(&mut self) {
        self.sealed_bytes = 0;
        for (index, queue) in self.queues.iter_mut().enumerate() {
            self.sealed_bytes += queue.sealed_bytes();
            self.news.extend(queue.trouble.take().map(|error| News::Retrying(index, error)));
            let settled = queue.settled.drain(..);
            self.news.extend(
                settled
                    .map(|(tickets, fate)| News::Settled(Settled { queue: index, tickets, fate })),
            );
        }
    }
}

/// `None` where the cluster has no idempotence, or denies it to this user.
async fn identify(client: &Client) -> Result<Option<(i64, i16)>, Error> {
    use ResponseError::{ClusterAuthorizationFailed, UnsupportedForMessageFormat};
    let request = InitProducerIdRequest::default().with_transactional_id(None);
    let mut retry = Retry::default();
    loop {
        let answer = client.call_any(|_| request.clone()).await.and_then(|answer| {
            Error::check(answer.error_code)?;
            Ok((answer.producer_id.0, answer.producer_epoch))
        });
        match answer {
            Ok(identity) => return Ok(Some(identity)),
            Err(Error::Unsupported { .. })
            | Err(Error::Refused(ClusterAuthorizationFailed | UnsupportedForMessageFormat)) => {
                return Ok(None);
            }
            Err(error) => match retry.after(&error, client.settings().start_patience) {
                Some(due) => sleep_until(due).await,
                None => return Err(error),
            },
        }
    }
}
