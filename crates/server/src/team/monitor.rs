//! What an operator watches: probes, metrics and the log. None of them names a topic.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::Mutex;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::app::App;
use crate::error::Result;

/// One line of JSON on standard error. `fields` is an object.
pub fn log(level: &str, message: &str, mut fields: Value) {
    fields["time"] = json!(format!("{:.3}", Timestamp::now()));
    fields["level"] = json!(level);
    fields["message"] = json!(message);
    _ = std::io::stderr().write_all(format!("{fields}\n").as_bytes());
}

/// By their names and labels, as Prometheus writes them.
#[derive(Default)]
pub struct Counters(Mutex<BTreeMap<String, u64>>);

impl Counters {
    pub fn add(&self, series: String, amount: u64) {
        *self.0.lock().expect("not poisoned").entry(series).or_default() += amount;
    }
}

/// Tell whether the process answers
#[utoipa::path(get, path = "/healthz", tag = "serve", security(()), responses((status = OK, content_type = "text/plain")))]
pub async fn health(app: App) -> Result<&'static str> {
    app.team().map(|_| "ok\n")
}

/// Tell whether the server takes new work
///
/// It does not depend on the brokers, whose failure is better shown than hidden behind a proxy's page.
#[utoipa::path(
    get, path = "/readyz", tag = "serve", security(()),
    responses((status = OK, content_type = "text/plain"), (status = SERVICE_UNAVAILABLE, description = "It is shutting down.")),
)]
pub async fn readiness(app: App) -> Result<(StatusCode, &'static str)> {
    Ok(match *app.team()?.stopping.borrow() {
        true => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n"),
        false => (StatusCode::OK, "ok\n"),
    })
}

/// Give metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "serve", security(()), responses((status = OK, content_type = "text/plain")))]
pub async fn metrics(app: App) -> Result<impl IntoResponse> {
    let team = app.team()?;
    let mut all = team.counters.0.lock().expect("not poisoned").clone();
    for queue in team.queues.all() {
        let (name, (running, waiting)) = (queue.name, queue.load());
        all.insert(format!(r#"ksift_running{{queue="{name}"}}"#), running as u64);
        all.insert(format!(r#"ksift_waiting{{queue="{name}"}}"#), waiting as u64);
    }
    let (mut text, mut declared) = (String::new(), "");
    for (series, value) in &all {
        let name = series.split('{').next().unwrap_or(series);
        if std::mem::replace(&mut declared, name) != name {
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            _ = writeln!(text, "# TYPE {name} {kind}");
        }
        _ = writeln!(text, "{series} {value}");
    }
    Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], text))
}
