//! Kafka connections, metadata, offsets, groups, raw fetches and record batches.

pub mod batch;
