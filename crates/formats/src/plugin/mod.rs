//! Custom formats, decoded and encoded by a child process. docs/formats.md gives the protocol.

mod prepared;
mod process;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub(crate) use prepared::Prepared;

use crate::fault::Fault;
use crate::outage::{Outage, blocking, lock};
use crate::value::from_base64;
use crate::{Arena, DecodeError, Header, Part, SetupError, Value, parse_json};
use process::{Failure, Process};

/// One bad payload may crash a sound plug-in, so it is restarted this many times in a row.
const RESTARTS: u32 = 3;

/// How to run a plug-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginConfig {
    /// The program and its arguments. No shell is involved.
    pub command: Vec<String>,
    /// How long it may take over one batch, starting up included.
    #[serde(default = "default_timeout_ms", alias = "timeout-ms")]
    pub timeout_ms: u32,
}

fn default_timeout_ms() -> u32 {
    10_000
}

#[derive(Debug)]
pub(crate) struct Plugin {
    name: String,
    config: PluginConfig,
    /// Another process is started whenever all are busy, so there is one for each thread at most.
    idle: Mutex<Vec<Process>>,
    failures_in_a_row: AtomicU32,
    outage: Outage<DecodeError>,
}

impl Plugin {
    pub fn new(name: &str, config: PluginConfig) -> Result<Self, SetupError> {
        let name = name.to_owned();
        match config {
            PluginConfig { timeout_ms: 0, .. } => {
                Err(SetupError::Plugin { name, problem: "has a time-out of zero" })
            }
            _ if config.command.is_empty() => {
                Err(SetupError::Plugin { name, problem: "has no command" })
            }
            _ => Ok(Self {
                name,
                config,
                idle: Mutex::default(),
                failures_in_a_row: 0.into(),
                outage: Outage::new(),
            }),
        }
    }

    pub fn encode(&self, topic: &str, part: Part, value: Value<'_>) -> Result<Vec<u8>, Fault> {
        let arena = Arena::new();
        let item = item(topic, part, &[], ("value", value), &arena);
        let results = self.call("encode", &[item], &arena).map_err(Fault::new)?;
        from_base64(self.member(results[0], "bytes").map_err(Fault::new)?.to_text("base64")?)
    }

    /// One result for each of `items`. A failure of the whole call says nothing of the payloads,
    /// so it leaves a search incomplete.
    fn call<'a>(
        &self,
        action: &str,
        items: &[Value<'_>],
        arena: &'a Arena,
    ) -> Result<&'a [Value<'a>], DecodeError> {
        self.outage.check()?;
        let request =
            Value::Object(&[("action", Value::Text(action)), ("items", Value::Array(items))]);
        let (request, started) = (format!("{request}\n").into_bytes(), Instant::now());
        let failure = match blocking(|| self.exchange(request, items.len(), arena)) {
            Ok(results) => {
                self.failures_in_a_row.store(0, Ordering::Relaxed);
                return Ok(results);
            }
            Err(failure) => failure,
        };
        let (is_final, what) = match failure {
            Failure::Hung => (true, format!("did not answer within {} ms", self.config.timeout_ms)),
            Failure::Broke(what) => {
                (self.failures_in_a_row.fetch_add(1, Ordering::Relaxed) >= RESTARTS, what)
            }
        };
        let error = DecodeError::unavailable(format_args!("the plug-in {} {what}", self.name));
        if is_final {
            self.outage.begin(error.clone(), started.elapsed());
        }
        Err(error)
    }

    fn exchange<'a>(
        &self,
        request: Vec<u8>,
        count: usize,
        arena: &'a Arena,
    ) -> Result<&'a [Value<'a>], Failure> {
        let idle = lock(&self.idle).pop();
        let mut process = idle.map_or_else(|| Process::start(&self.config.command), Ok)?;
        let answer = process.ask(request, Duration::from_millis(self.config.timeout_ms.into()))?;
        let answer = parse_json(arena.alloc_str(&String::from_utf8_lossy(&answer)), arena)
            .map_err(|error| Failure::Broke(format!("answered with {error}")))?;
        match answer.get("results") {
            Value::Array(results) if results.len() == count => {
                lock(&self.idle).push(process);
                Ok(results)
            }
            _ => Err(Failure::Broke(
                "did not answer with one of \"results\" for each item".to_owned(),
            )),
        }
    }

    /// The member of a result that is called `name`, unless the plug-in refused that item.
    fn member<'a>(&self, result: Value<'a>, name: &str) -> Result<Value<'a>, DecodeError> {
        let found = result.to_object().unwrap_or_default().iter().find(|(key, _)| *key == name);
        match (result.get("error"), found) {
            (Value::Text(reason), _) => {
                Err(DecodeError::malformed(format_args!("{}: {reason}", self.name)))
            }
            (_, Some((_, value))) => Ok(*value),
            _ => Err(DecodeError::unavailable(format_args!(
                "the plug-in {} gave neither {name:?} nor \"error\"",
                self.name
            ))),
        }
    }
}

fn item<'a>(
    topic: &'a str,
    part: Part,
    headers: &[Header<'a>],
    content: (&'a str, Value<'a>),
    arena: &'a Arena,
) -> Value<'a> {
    let headers = arena.alloc_slice_fill_iter(headers.iter().map(|header| {
        let name = Value::Text(arena.alloc_str(&String::from_utf8_lossy(header.name)));
        Value::object(
            [("name", name), ("bytes", header.value.map_or(Value::Null, Value::Bytes))],
            arena,
        )
    }));
    let place = [
        ("topic", Value::Text(topic)),
        ("part", Value::Text(part.name())),
        ("headers", Value::Array(headers)),
    ];
    Value::object(place.into_iter().chain([content]), arena)
}
