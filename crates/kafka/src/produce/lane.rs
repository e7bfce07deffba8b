//! One connection to a broker, on which produce requests follow each other without waiting.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::{ProduceRequest, ProduceResponse};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Message;
use crate::batch::{self, BatchOptions, BatchWriter};
use crate::connection::Call;
use crate::{BrokerId, Client, Error, Partition, Settings};

/// Before compression. A larger batch travels alone.
const REQUEST_BYTES: usize = 1 << 20;
/// A connection is closed after this long without work, well before a broker would close it.
const IDLE_TIME: Duration = Duration::from_secs(60);
const ALL_REPLICAS: i16 = -1;

impl Call for ProduceRequest {
    const SPOKEN: RangeInclusive<i16> = 3..=12;
}

/// One attempt to write one batch.
pub(super) struct Shipment {
    pub queue: usize,
    pub partition: Partition,
    pub records: Arc<BatchWriter>,
    pub producer: Option<batch::Producer>,
}

pub(super) enum Answer {
    Written {
        base_offset: Option<i64>,
        append_time: Option<i64>,
    },
    Failed {
        error: Error,
        /// It may be in the log all the same.
        is_in_doubt: bool,
    },
}

/// Answers about its shipments come in the order in which they were given.
pub(super) struct Lane(UnboundedSender<Vec<Shipment>>);

impl Lane {
    pub fn start(
        client: &Client,
        broker: BrokerId,
        answers: &UnboundedSender<Message>,
        tasks: &mut JoinSet<()>,
    ) -> Self {
        let (sender, arrivals) = unbounded_channel();
        let carrier = Carrier {
            client: client.clone(),
            broker,
            answers: answers.clone(),
            unanswered: Mutex::default(),
        };
        tasks.spawn(carrier.run(Dock { arrivals, waiting: VecDeque::new() }));
        Self(sender)
    }

    pub fn carry(&self, shipments: Vec<Shipment>) {
        _ = self.0.send(shipments);
    }
}

/// The shipments that have not left.
struct Dock {
    arrivals: UnboundedReceiver<Vec<Shipment>>,
    waiting: VecDeque<Shipment>,
}

impl Dock {
    /// Waits until there is one. `None` means that the producer is gone.
    async fn fill(&mut self) -> Option<()> {
        if self.waiting.is_empty() {
            self.waiting.extend(self.arrivals.recv().await?);
        }
        self.gather();
        Some(())
    }

    fn gather(&mut self) {
        while let Ok(more) = self.arrivals.try_recv() {
            self.waiting.extend(more);
        }
    }

    /// The shipments for one request, which holds one batch of a partition at most.
    fn load(&mut self) -> Vec<Shipment> {
        let (mut load, mut bytes) = (Vec::<Shipment>::new(), 0);
        while let Some(next) = self.waiting.pop_front_if(|next| {
            bytes += next.records.size();
            load.is_empty()
                || bytes <= REQUEST_BYTES && load.iter().all(|other| other.queue != next.queue)
        }) {
            load.push(next);
        }
        load
    }
}

struct Carrier {
    client: Client,
    broker: BrokerId,
    answers: UnboundedSender<Message>,
    /// What each request under way holds.
    unanswered: Mutex<VecDeque<Vec<Shipment>>>,
}

impl Carrier {
    async fn run(self, mut dock: Dock) {
        while dock.fill().await.is_some() {
            let Err(error) = self.connect_and_carry(&mut dock).await else { continue };
            dock.gather();
            let sent = std::mem::take(&mut *self.unanswered.lock().expect("not poisoned"));
            let sent = sent.into_iter().flatten().map(|shipment| (shipment, true));
            let all = sent.chain(dock.waiting.drain(..).map(|shipment| (shipment, false)));
            self.tell(all.map(|(shipment, is_in_doubt)| {
                (shipment.queue, Answer::Failed { error: error.clone(), is_in_doubt })
            }));
        }
    }

    async fn connect_and_carry(&self, dock: &mut Dock) -> Result<(), Error> {
        let connection = self.client.own_connection(self.broker).await?;
        let version = connection.version::<ProduceRequest>()?;
        let (mut requests, mut responses) = connection.into_pipeline::<ProduceRequest>(version);
        let write = async {
            while let Ok(Some(())) = timeout(IDLE_TIME, dock.fill()).await {
                if requests.has_retired() {
                    break;
                }
                let load = dock.load();
                let request = request(&load, self.client.settings());
                let request = match request {
                    Ok(request) => request,
                    Err(error) => {
                        load.into_iter().rev().for_each(|back| dock.waiting.push_front(back));
                        return Err(error);
                    }
                };
                self.unanswered.lock().expect("not poisoned").push_back(load);
                requests.send(&request).await;
            }
            drop(requests);
            Ok(())
        };
        let read = async {
            while let Some(response) = responses.next().await? {
                let load = self.unanswered.lock().expect("not poisoned").pop_front();
                let load = load.expect("a response follows a request");
                self.tell(load.iter().map(|one| (one.queue, answer(&response, &one.partition))));
                responses.expect_pause(response.throttle_time_ms);
            }
            Ok(())
        };
        tokio::try_join!(write, read).map(drop)
    }

    fn tell(&self, answers: impl Iterator<Item = (usize, Answer)>) {
        _ = self.answers.send(Message::Answers(answers.collect()));
    }
}

fn request(load: &[Shipment], settings: &Settings) -> Result<ProduceRequest, Error> {
    let mut topics = Vec::<TopicProduceData>::new();
    for Shipment { partition, records, producer, .. } in load {
        let options =
            BatchOptions { codec: settings.codec, producer: *producer, ..BatchOptions::default() };
        let batch =
            records.encode(options).map_err(|error| Error::Unwritable(error.to_string()))?;
        let data = PartitionProduceData::default()
            .with_index(partition.index)
            .with_records(Some(batch.into()));
        match topics.iter_mut().find(|topic| **topic.name == *partition.topic) {
            Some(topic) => topic.partition_data.push(data),
            None => topics.push(
                TopicProduceData::default()
                    .with_name(partition.topic_name())
                    .with_partition_data(vec![data]),
            ),
        }
    }
    // The broker should give up on its replicas before this client gives up on the broker.
    let patience = (settings.request_timeout * 4 / 5).as_millis().try_into().unwrap_or(i32::MAX);
    Ok(ProduceRequest::default()
        .with_acks(ALL_REPLICAS)
        .with_timeout_ms(patience)
        .with_topic_data(topics))
}

fn answer(response: &ProduceResponse, partition: &Partition) -> Answer {
    let topic = response.responses.iter().find(|topic| **topic.name == *partition.topic);
    let mut answers = topic.into_iter().flat_map(|topic| &topic.partition_responses);
    let Some(answer) = answers.find(|answer| answer.index == partition.index) else {
        return Answer::Failed { error: Error::Unanswered, is_in_doubt: true };
    };
    match ResponseError::try_from_code(answer.error_code) {
        None | Some(ResponseError::DuplicateSequenceNumber) => Answer::Written {
            base_offset: Some(answer.base_offset).filter(|offset| *offset >= 0),
            append_time: Some(answer.log_append_time_ms).filter(|time| *time >= 0),
        },
        Some(code) => {
            let of_record = answer.record_errors.first();
            let detail = of_record.and_then(|record| record.batch_index_error_message.as_ref());
            let detail = detail.or(answer.error_message.as_ref()).map(ToString::to_string);
            Answer::Failed { error: Error::Rejected { code, detail }, is_in_doubt: !is_clear(code) }
        }
    }
}

/// Whether a broker gives this error only before it appends. Even "not the leader" can come after,
/// when the leader changes while it waits for the replicas.
fn is_clear(code: ResponseError) -> bool {
    use ResponseError as E;
    matches!(
        code,
        E::TopicAuthorizationFailed
            | E::ClusterAuthorizationFailed
            | E::InvalidTopicException
            | E::MessageTooLarge
            | E::RecordListTooLarge
            | E::CorruptMessage
            | E::InvalidRecord
            | E::InvalidTimestamp
            | E::NotEnoughReplicas
            | E::OutOfOrderSequenceNumber
            | E::UnknownProducerId
            | E::InvalidProducerEpoch
            | E::UnsupportedCompressionType
            | E::UnsupportedForMessageFormat
            | E::PolicyViolation
    )
}
