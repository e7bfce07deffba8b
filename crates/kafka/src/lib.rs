//! Talks to Kafka brokers, and reads their record batches in place.
//!
//! A [`Client`] holds a pool of connections to one cluster. [`Client::topics`] gives the
//! [`Partition`]s and their leaders, [`Client::offsets`] their bounds, and [`Client::fetch`] their
//! raw bytes, which [`batch`] turns into records without copying. There is no consumer here:
//! the caller decides what to fetch next, and nothing joins a group, commits an offset or creates
//! a topic. A [`produce::Producer`] writes.
//!
//! [`Settings`] say how a connection is secured: by [`tls`], by a [`sasl::Mechanism`], or both.
//!
//! An offline client reads from a [`Store`], such as an archive, in place of brokers.
//!
//! A call that fails says through [`Error::patience`] whether it is worth repeating, and a
//! [`Retry`] paces and bounds the repeats.

pub mod batch;
mod buffers;
mod client;
mod configs;
mod connect;
mod connection;
mod diagnose;
mod error;
mod fetch;
mod groups;
mod metadata;
mod offsets;
mod partitioner;
mod pipeline;
pub mod produce;
mod retry;
pub mod sasl;
mod secret;
mod settings;
mod store;
pub mod tls;

pub use buffers::Buffers;
pub use client::Client;
pub use configs::TopicConfig;
pub use connect::Progress;
pub use error::Error;
pub use fetch::{Ask, Fetched, Isolation};
pub use groups::{Group, GroupListing, GroupPartition};
pub use metadata::{BrokerId, Partition, Topic};
pub use offsets::Lookup;
pub use partitioner::Partitioner;
pub use retry::Retry;
pub use secret::Secret;
pub use settings::{Address, Rewrite, Settings};
pub use store::Store;
