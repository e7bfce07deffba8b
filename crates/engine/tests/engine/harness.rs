use std::num::NonZeroU64;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ksift_engine::output::Json;
use ksift_engine::{Cluster, Event, Limits, Plan, Query, Search, Summary, Topics};
use ksift_formats::Sources;
use ksift_kafka::Settings;
use ksift_sandbox::Sandbox;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tokio::runtime::Runtime;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(20_260_101),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    }
}

pub fn connect(kafka: &Sandbox) -> Cluster {
    // The sandbox never fails here, so waiting for it could only hide a fault.
    let settings = Settings::new(&kafka.bootstrap()).unwrap();
    Cluster::new(Settings { read_patience: Duration::ZERO, ..settings }, Sources::default())
}

pub fn all_topics() -> Query {
    Query { topics: Topics::Regex(String::new()), ..Query::default() }
}

pub fn limit(matches: u64) -> Limits {
    Limits { matches: NonZeroU64::new(matches), ..Limits::default() }
}

pub fn plan(cluster: &Cluster, query: &Query, cursor: Option<&str>) -> Plan {
    RUNTIME.block_on(Plan::search(cluster, query.clone(), cursor)).unwrap()
}

pub fn start(plan: Plan, limits: Limits) -> Search {
    let _runtime = RUNTIME.enter();
    let render = Arc::new(Json::lines(&plan));
    plan.run(Some(render), limits)
}

pub fn finish(mut search: Search) -> (Vec<Value>, Summary) {
    let mut found = Vec::new();
    loop {
        match RUNTIME.block_on(search.next()) {
            Event::Rows(rows) => {
                found.extend(rows.iter().map(|row| serde_json::from_slice::<Value>(row).unwrap()))
            }
            Event::Done(summary) => return (found, *summary),
            _ => {}
        }
    }
}

pub fn page(
    cluster: &Cluster,
    query: &Query,
    cursor: Option<&str>,
    limits: Limits,
) -> (Vec<Value>, Summary) {
    finish(start(plan(cluster, query, cursor), limits))
}

pub type Place = (String, i64, i64);

pub fn places(rows: &[Value]) -> Vec<Place> {
    let number = |row: &Value, field: &str| row[field].as_i64().unwrap();
    rows.iter()
        .map(|row| {
            (
                row["topic"].as_str().unwrap().to_owned(),
                number(row, "partition"),
                number(row, "offset"),
            )
        })
        .collect()
}
