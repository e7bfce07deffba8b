//! The topic `payments.dlq`: exact copies of the payments that a consumer gave up on.

use std::collections::HashMap;

use super::shop::{GATEWAY_TIMEOUT, SECOND, Shop};
use super::writer::{partitions, publish};
use crate::Sandbox;

pub fn fill(kafka: &Sandbox, shop: &Shop) {
    let errors = shop.orders.iter().filter_map(|order| {
        let error = match order.payment.error {
            _ if order.payment.garbled => "the value is not JSON: unexpected end of input",
            Some(GATEWAY_TIMEOUT) => "the gateway did not answer in 3 attempts",
            _ => return None,
        };
        Some((order.key().into_bytes(), error))
    });
    let errors: HashMap<_, _> = errors.collect();

    let mut letters = Vec::new();
    for (index, partition) in partitions(kafka, "payments").enumerate() {
        for (offset, record) in partition.records() {
            let Some(&error) = record.key.as_ref().and_then(|key| errors.get(key)) else {
                continue;
            };
            let given_up = record.timestamp + 4 * SECOND;
            let letter = record
                .at(given_up)
                .header("source-topic", "payments")
                .header("source-partition", index.to_string())
                .header("source-offset", offset.to_string())
                .header("error", error);
            letters.push(letter);
        }
    }
    publish(kafka, "payments.dlq", letters);
}
