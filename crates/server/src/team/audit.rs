//! Who did what, and when: a line of JSON for each event, and a copy in a topic if one is named.

use std::fs::File;
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use ksift_engine::Cluster;
use ksift_engine::write::{self, Draft, Payload, Produce, Records};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::User;
use super::monitor::{Counters, log};
use crate::error::{ApiError, Code, Result};

/// Lines that may wait for the topic. Further ones are counted as lost to it.
const BACKLOG: usize = 10_000;
const LOST: &str = "ksift_audit_lost_total";

pub struct Audit {
    out: Mutex<Box<dyn Write + Send>>,
    topic: Option<mpsc::Sender<Draft>>,
    /// How many lines the topic has yet to take.
    pending: watch::Sender<usize>,
    counters: Arc<Counters>,
}

impl Audit {
    pub async fn open(
        file: Option<PathBuf>,
        topic: Option<(Cluster, String)>,
        counters: Arc<Counters>,
    ) -> Result<Self, String> {
        let out: Box<dyn Write + Send> = match file {
            Some(path) => Box::new(
                (File::options().create(true).append(true).open(&path))
                    .map_err(|error| format!("cannot write to {}: {error}", path.display()))?,
            ),
            None => Box::new(io::stdout()),
        };
        counters.add(LOST.to_owned(), 0);
        let mut audit =
            Self { out: Mutex::new(out), topic: None, pending: Default::default(), counters };
        if let Some((cluster, name)) = topic {
            // That users may not write to a cluster does not bind the server's own log.
            let topic = Topic { cluster: cluster.with_read_only(false), name };
            topic.start(Vec::new()).await.map_err(|error| error.to_string())?;
            let (sender, lines) = mpsc::channel(BACKLOG);
            tokio::spawn(topic.fill(lines, audit.pending.clone(), audit.counters.clone()));
            audit.topic = Some(sender);
        }
        Ok(audit)
    }

    /// `event` is an object.
    pub fn write(&self, user: Option<&User>, address: IpAddr, mut event: Value) -> Result<()> {
        event["time"] = json!(format!("{:.3}", Timestamp::now()));
        event["address"] = json!(address);
        if let Some(user) = user {
            event["user"] = json!(user.name);
            event["login"] = json!(user.way);
        }
        let line = event.to_string();
        if let Some(topic) = &self.topic {
            let key = user.map_or(Payload::Null, |user| Payload::bytes(&*user.name));
            self.pending.send_modify(|count| *count += 1);
            if topic
                .try_send(Draft { key, value: Payload::bytes(&*line), ..Draft::default() })
                .is_err()
            {
                self.pending.send_modify(|count| *count -= 1);
                self.counters.add(LOST.to_owned(), 1);
            }
        }
        let mut out = self.out.lock().expect("nothing panics under this lock");
        out.write_all((line + "\n").as_bytes()).map_err(|error| {
            self.counters.add(LOST.to_owned(), 1);
            log("error", "cannot write the audit log", json!({"reason": error.to_string()}));
            ApiError::new(Code::Internal, "the server cannot write its audit log")
        })
    }

    /// For a refusal that is not of [`super::Work`].
    pub fn denial(&self, user: Option<&User>, address: IpAddr, mut asked: Value, error: &ApiError) {
        asked["action"] = json!("request");
        asked["outcome"] = json!("denied");
        asked["reason"] = json!(error.message());
        _ = self.write(user, address, asked);
    }

    /// Waits until the topic has every line so far.
    pub async fn flush(&self) {
        _ = self.pending.subscribe().wait_for(|&count| count == 0).await;
    }
}

struct Topic {
    cluster: Cluster,
    name: String,
}

impl Topic {
    /// It fails if there is no such topic.
    async fn start(&self, lines: Vec<Draft>) -> Result<write::Sending, write::Error> {
        Produce::new(self.name.clone(), Records::of(lines)).start(&self.cluster).await
    }

    async fn fill(
        self,
        mut lines: mpsc::Receiver<Draft>,
        pending: watch::Sender<usize>,
        counters: Arc<Counters>,
    ) {
        let mut batch = Vec::new();
        while let count @ 1.. = lines.recv_many(&mut batch, BACKLOG).await {
            let (taken, failure) = match self.start(std::mem::take(&mut batch)).await {
                Ok(sending) => {
                    let report = sending.finish().await;
                    (report.acknowledged, report.failure.map(|failure| failure.message))
                }
                Err(error) => (0, Some(error.to_string())),
            };
            if let lost @ 1.. = count as u64 - taken {
                counters.add(LOST.to_owned(), lost);
                log(
                    "error",
                    "the audit topic lacks lines",
                    json!({"lines": lost, "reason": failure}),
                );
            }
            pending.send_modify(|pending| *pending -= count);
        }
    }
}
