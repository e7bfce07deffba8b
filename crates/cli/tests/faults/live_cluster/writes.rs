//! Producing to three real brokers.

use serde_json::json;

use super::stage::{EVERYWHERE, Stage};
use crate::scene::wait_until;
use crate::support::Record;

/// Of 4 kB each, so several batches for each partition.
const COPIES: usize = 1500;

/// It dies with a batch that it has replicated, but of which ksift has not heard.
pub fn a_leader_is_killed_during_a_produce(stage: &mut Stage) {
    let topic = stage.kafka.topic_with("killed", EVERYWHERE, json!({"min.insync.replicas": "2"}));
    stage.admin(&format!("in-sync {topic} 1 2 3"));
    let value = format!("${{index}} {}", ".".repeat(4000));
    let copies = ["--key", "${index}", "--value", &value, "--repeat", &COPIES.to_string()];
    let produce = stage.ksift(&["produce", &topic, "--outcomes"]).args(&copies);
    let cuts = stage.taps[1].seen().cuts;
    stage.taps[1].cut_writes_after(Some(1));
    let running = produce.args(&["-X", "delivery.timeout.ms=170000"]).spawn();
    wait_until("a lost answer", || stage.taps[1].seen().cuts > cuts);
    stage.cluster.kill(2).unwrap();
    let outcomes = running.finish().exits(0).says("trying again").json_lines();

    let mut records = stage.kafka.read(&topic);
    records.sort_by_key(|record| (record.partition, record.offset));
    let place = |it: &Record| {
        let (number, _) = it.text().split_once(' ').unwrap();
        (it.partition.into(), it.offset, number.parse::<i64>().unwrap())
    };
    let logged: Vec<(i64, i64, i64)> = records.iter().map(place).collect();
    assert!(logged.is_sorted_by_key(|&(partition, _, number)| (partition, number)));
    let field = |outcome: &serde_json::Value, name| outcome[name].as_i64().unwrap();
    let told = outcomes
        .iter()
        .map(|it| (field(it, "partition"), field(it, "offset"), field(it, "number")));
    let mut told = Vec::from_iter(told);
    told.sort_unstable();
    assert!(told == logged, "{} told, {} logged", told.len(), logged.len());
    told.sort_by_key(|&(.., number)| number);
    assert!(told.iter().map(|&(.., number)| number).eq(1..=COPIES as i64));
    stage.taps[1].cut_writes_after(None);
    stage.cluster.restart(2).unwrap();
}
