//! The helpers of the ordinary real-Kafka tests.

#[path = "../kafka/support/kafka.rs"]
mod kafka;
#[path = "../kafka/support/ksift.rs"]
mod ksift;
#[path = "../kafka/support/record.rs"]
mod record;

pub use kafka::*;
pub use ksift::*;
pub use record::*;
