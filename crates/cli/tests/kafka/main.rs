//! The built `ksift` binary against real Apache Kafka.
//!
//! Other people's clients write the data (`clients/`), and what they read back is the oracle. Tests
//! use topics of their own on the shared broker; those that harm a broker start a private cluster.

mod archives;
mod bad_input;
mod cleaning;
mod exports;
mod formats;
mod groups;
mod imports;
mod outages;
mod paging;
mod payloads;
mod process;
mod produce;
mod ranges;
mod replay;
mod schemas;
mod segments;
mod support;
mod tail;
mod times;
mod topics;
mod transactions;
