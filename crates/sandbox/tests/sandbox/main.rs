//! The sandbox as its clients see it.

mod demo;
mod faults;
mod fetch;
mod groups;
mod kcat;
mod offsets;
mod real_kafka;
mod registry;
mod wire;
