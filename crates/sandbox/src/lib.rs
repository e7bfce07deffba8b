//! A small in-memory Kafka broker and Schema Registry, for the demo and for scripted faults.
//!
//! A [`Sandbox`] is a cluster on loopback that speaks the real protocol, but only the requests that
//! ksift makes. It is filled and changed from Rust, through [`Topic`], [`Partition`], [`Transaction`]
//! and [`Group`] handles. Each [`Request`] that it receives is logged and shown to one hook, which may
//! answer with a [`Fault`]. A [`registry::Registry`] does the same for Confluent's HTTP API, and
//! [`demo::start`] fills one of each with sample data.
//!
//! Each server has a thread of its own and stops when dropped. Every call is synchronous, and may be
//! made from async code too. Naming a topic, partition or subject that does not exist is a mistake in
//! the calling test, and panics.

mod background;
#[cfg(feature = "broker")]
mod broker;
#[cfg(feature = "demo")]
pub mod demo;
pub mod registry;
mod script;

#[cfg(feature = "broker")]
pub use {
    broker::{Fault, Group, Partition, Record, Request, Sandbox, Target, Topic, Transaction},
    kafka_protocol::{ResponseError, messages::ApiKey},
    ksift_kafka::batch::Codec,
};
