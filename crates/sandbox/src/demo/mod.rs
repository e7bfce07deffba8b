//! The sample cluster: six hours in the life of a web shop.
//!
//! The content is seeded, so every run has the same records at the same offsets. Only the timestamps
//! follow the clock: history ends at the last whole minute, and `clicks` goes on from there.
//!
//! It holds an incident. From 55 to 25 minutes ago a mistyped time-out made one payment gateway fail
//! with `GATEWAY_TIMEOUT`: the payments show it, their orders are cancelled, and the logs tell why.
//! Apart from that, the group `ledger` is stuck on a payment that is not valid JSON.

mod catalogue;
mod clicks;
mod customers;
mod dead_letters;
mod fulfilment;
mod groups;
mod logs;
mod orders;
mod shop;
mod writer;

use std::io;

use jiff::Timestamp;

use crate::Sandbox;
use crate::registry::Registry;
pub use catalogue::{DemoTopic, SUGGESTIONS, Suggestion, TOPICS};
use shop::{MINUTE, Shop};
use writer::publish;

/// The loopback ports to listen on. 0, the default, takes a free one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ports {
    pub kafka: u16,
    pub registry: u16,
}

/// The running sample cluster and its registry. They stop when dropped.
pub struct Demo {
    pub kafka: Sandbox,
    pub registry: Registry,
}

/// Starts one broker and a registry, and fills them.
pub fn start(ports: Ports) -> io::Result<Demo> {
    let kafka = Sandbox::start_on(&[ports.kafka])?;
    let registry = Registry::start_on(ports.registry)?;
    for topic in TOPICS {
        kafka.create_topic(topic.name, topic.partitions);
    }
    let now = Timestamp::now().as_millisecond();
    let shop = Shop::simulate(now - now % MINUTE);

    publish(&kafka, "orders", orders::orders(&shop));
    publish(&kafka, "payments", orders::payments(&shop));
    publish(&kafka, "invoices", fulfilment::invoices(&shop, &registry)?);
    publish(&kafka, "shipments", fulfilment::shipments(&shop, &registry)?);
    publish(&kafka, "logs", logs::lines(&shop));
    customers::fill(&kafka, &shop);
    dead_letters::fill(&kafka, &shop);
    clicks::start(&kafka, now);
    groups::fill(&kafka);
    Ok(Demo { kafka, registry })
}
