//! [`Kafka`] writes data and reads it back with other people's clients, [`Ksift`] runs the binary,
//! and both give [`Record`]s to compare.

mod kafka;
mod ksift;
mod record;

pub use kafka::{Kafka, client_source, java};
pub use ksift::{Ksift, Outcome};
pub use record::{MINUTE, Record, T0, by_time, offsets, reversed, values};
