//! The formats crate, through its public interface.

mod auto;
mod avro;
mod framing;
mod number;
mod protobuf;
mod registry;
mod support;
