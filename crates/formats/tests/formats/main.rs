//! The formats crate, through its public interface.

mod auto;
mod avro;
mod examples;
mod framing;
mod local;
mod number;
mod peers;
mod plugin;
mod property;
mod protobuf;
mod registry;
mod schemaless;
mod support;
mod tls;
