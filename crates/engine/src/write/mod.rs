//! Writing to Kafka.

mod draft;

pub use draft::{Draft, DraftHeader, Encoding, Payload};
