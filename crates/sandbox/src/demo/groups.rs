//! Three consumer groups: one keeps up, one is stuck, and one has stopped.

use serde::de::IgnoredAny;

use super::writer::partitions;
use crate::{Record, Sandbox};

pub fn fill(kafka: &Sandbox) {
    let fulfilment = kafka.group("fulfilment");
    for (index, partition) in (0..).zip(partitions(kafka, "orders")) {
        fulfilment.commit("orders", index, partition.end_offset() - i64::from(index % 3));
        fulfilment.assign(&format!("fulfilment-{}", index / 3), "orders", [index]);
    }

    let ledger = kafka.group("ledger");
    for (index, partition) in (0..).zip(partitions(kafka, "payments")) {
        let stuck_at = partition.records().into_iter().find(|(_, record)| !is_json(record));
        ledger.commit(
            "payments",
            index,
            stuck_at.map_or(partition.end_offset(), |(offset, _)| offset),
        );
        ledger.assign("ledger-0", "payments", [index]);
    }

    let analytics = kafka.group("analytics");
    for topic in ["orders", "clicks"] {
        for (index, partition) in (0..).zip(partitions(kafka, topic)) {
            analytics.commit(topic, index, partition.end_offset() * 2 / 3);
        }
    }
}

fn is_json(record: &Record) -> bool {
    record.value.as_ref().is_some_and(|value| serde_json::from_slice::<IgnoredAny>(value).is_ok())
}
