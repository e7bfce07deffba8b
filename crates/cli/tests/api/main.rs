//! The HTTP API of the built binary, on real Apache Kafka.

mod catalog;
mod clusters;
mod editor;
mod export;
mod guards;
mod launch;
mod records;
mod search;
mod send;
mod server;
mod socket;
mod streams;
mod team;

#[path = "../kafka/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "other tests use the rest")]
mod support;
