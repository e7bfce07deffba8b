//! Tries a cluster's settings one step at a time, and says at which they fail.

use std::net::SocketAddr;

use futures_util::future::join_all;
use ksift_formats::{Registry, RegistryError};
use ksift_kafka::{Address, Client, Error, Progress, Settings};
use serde::Serialize;
use tokio::task::spawn_blocking;

use crate::Setup;

/// The steps in order. Those that a failure made pointless are left out.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// No step failed.
    pub passed: bool,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Step {
    pub stage: Stage,
    pub outcome: Outcome,
    /// What was found, or what went wrong and what to try.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Settings,
    Name,
    Connection,
    Tls,
    Login,
    Metadata,
    /// Once for each broker that the cluster advertises.
    Broker,
    Registry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    /// The settings do not ask for it.
    Skipped,
    Warning,
    Failed,
}

fn step(stage: Stage, outcome: Outcome, detail: impl ToString) -> Step {
    Step { stage, outcome, detail: detail.to_string() }
}

/// Nothing is retried, so this takes a few time-outs at most. It reads no record.
pub async fn check(setup: &Setup) -> Report {
    let (brokers, registry) =
        tokio::join!(cluster(&setup.kafka), registry(setup.sources.registry().cloned()));
    let understood = match &setup.ignored[..] {
        [] => "all understood".to_owned(),
        names => format!("understood; of no use to ksift: {}", names.join(", ")),
    };
    let mut steps = vec![step(Stage::Settings, Outcome::Passed, understood)];
    steps.extend(
        setup.warnings.iter().map(|warning| step(Stage::Settings, Outcome::Warning, warning)),
    );
    steps.extend(brokers);
    steps.push(registry);
    Report { passed: steps.iter().all(|step| step.outcome != Outcome::Failed), steps }
}

struct Attempt<'a> {
    address: &'a Address,
    progress: Progress,
    result: Result<(), Error>,
}

async fn attempt<'a>(client: &Client, address: &'a Address) -> Attempt<'a> {
    let mut progress = Progress::default();
    let result = client.probe(address, &mut progress).await;
    Attempt { address, progress, result }
}

async fn cluster(settings: &Settings) -> Vec<Step> {
    let client = Client::new(settings.clone());
    let mut attempts =
        join_all(settings.bootstrap.iter().map(|address| attempt(&client, address))).await;
    // One address that works is enough, and of those that fail, the one that got furthest says most.
    attempts.sort_by_key(|attempt| {
        attempt.failure(settings).map(|(stage, _)| std::cmp::Reverse(stage))
    });
    let Some((best, others)) = attempts.split_first() else { return Vec::new() };
    let mut steps = best.steps(settings);
    if best.result.is_err() {
        return steps;
    }
    let failures = others.iter().filter_map(|other| other.failure(settings));
    steps.extend(failures.map(|(stage, error)| step(stage, Outcome::Warning, error)));
    steps.sort_by_key(|step| step.stage);

    let (brokers, topics) = match tokio::try_join!(client.brokers(), client.all_topics()) {
        Ok(found) => found,
        Err(error) => return [steps, vec![step(Stage::Metadata, Outcome::Failed, error)]].concat(),
    };
    let found = format!(
        "{}, {} that this user may see",
        count(brokers.len(), "broker"),
        count(topics.len(), "topic")
    );
    steps.push(step(Stage::Metadata, Outcome::Passed, found));
    let attempts = join_all(brokers.values().map(|address| attempt(&client, address))).await;
    steps.extend(brokers.keys().zip(attempts).map(|(id, Attempt { address, result, .. })| {
        match result {
            Ok(()) => step(
                Stage::Broker,
                Outcome::Passed,
                format!("{id} at {}", routed(settings, address)),
            ),
            Err(error) => step(Stage::Broker, Outcome::Failed, format!("{id}: {error}")),
        }
    }));
    steps
}

impl Attempt<'_> {
    fn failure(&self, settings: &Settings) -> Option<(Stage, &Error)> {
        let Progress { resolved, connected, tls, greeted, .. } = &self.progress;
        let error = self.result.as_ref().err()?;
        let stage = match error {
            Error::Tls { .. } | Error::TlsNeeded { .. } | Error::TlsNotOffered { .. } => Stage::Tls,
            Error::Login { .. }
            | Error::LoginNeeded { .. }
            | Error::CredentialsUnavailable { .. } => Stage::Login,
            _ if resolved.is_empty() => Stage::Name,
            _ if connected.is_none() => Stage::Connection,
            _ if settings.tls.is_some() && tls.is_none() => Stage::Tls,
            _ if settings.sasl.is_some() && !greeted => Stage::Login,
            _ => Stage::Metadata,
        };
        Some((stage, error))
    }

    /// Up to the login, or to the failure.
    fn steps(&self, settings: &Settings) -> Vec<Step> {
        let Progress { resolved, connected, tls, session_lifetime, .. } = &self.progress;
        let found: Vec<_> = resolved.iter().map(|socket| socket.ip().to_string()).collect();
        let login = settings.sasl.as_ref().map(|mechanism| match session_lifetime {
            Some(lifetime) => {
                format!("{}, for {} s at a time", mechanism.name(), lifetime.as_secs())
            }
            None => mechanism.name().to_owned(),
        });
        let details = [
            (
                Stage::Name,
                Some(format!("{} is at {}", routed(settings, self.address), found.join(", "))),
            ),
            (Stage::Connection, connected.as_ref().map(SocketAddr::to_string)),
            (Stage::Tls, tls.as_ref().map(describe_session)),
            (Stage::Login, login),
        ];
        let failure = self.failure(settings);
        let reached = details
            .into_iter()
            .filter(|(stage, _)| failure.is_none_or(|(failed, _)| *stage < failed));
        let steps = reached.map(|(stage, detail)| match detail {
            Some(detail) => step(stage, Outcome::Passed, detail),
            None => step(stage, Outcome::Skipped, "not used"),
        });
        steps.chain(failure.map(|(stage, error)| step(stage, Outcome::Failed, error))).collect()
    }
}

fn routed(settings: &Settings, address: &Address) -> String {
    match settings.route(address) {
        route if route == *address => address.to_string(),
        route => format!("{address} (rewritten to {route})"),
    }
}

fn describe_session(session: &ksift_kafka::tls::Session) -> String {
    let Ok((_, certificate)) = x509_parser::parse_x509_certificate(&session.certificate) else {
        return session.cipher_suite.to_owned();
    };
    format!(
        "{}; certificate of {}, from {}, until {}",
        session.cipher_suite,
        certificate.subject(),
        certificate.issuer(),
        certificate.validity().not_after.to_datetime().date(),
    )
}

async fn registry(registry: Option<Registry>) -> Step {
    let ask = move || {
        let Some(registry) = registry else { return (Outcome::Skipped, "none given".to_owned()) };
        match registry.subjects() {
            Ok(subjects) => (
                Outcome::Passed,
                format!("{}, {}", registry.url(), count(subjects.len(), "subject")),
            ),
            // A search asks for schemas by id, which may well be allowed.
            Err(error @ RegistryError::Forbidden { .. }) => (Outcome::Warning, error.to_string()),
            Err(error) => (Outcome::Failed, error.to_string()),
        }
    };
    let (outcome, detail) =
        spawn_blocking(ask).await.unwrap_or_else(|error| (Outcome::Failed, error.to_string()));
    step(Stage::Registry, outcome, detail)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
