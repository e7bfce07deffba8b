//! Plans and runs queries.
//!
//! A [`Query`] says which records are wanted. [`Plan`] resolves it against a [`Cluster`] into
//! offset ranges, or takes those from a cursor. Given [`Limits`] and a [`Render`], the plan becomes
//! a [`Search`], which is asked for one [`Event`] after another: rows in their final order,
//! progress, and at last a [`Summary`] of what was covered. Nothing is fetched far ahead of the
//! caller, so a slow caller slows only its own search.
//!
//! Fetching, filtering and rendering happen on the tokio runtime's workers, a fetch at a time.
//! Only ordering the finished rows is left to the caller's task.
//!
//! Whatever sends records to Kafka is in [`write`].
//!
//! [`export`] makes a file of a search's rows, [`import`] reads records from one, and an
//! [`archive`] is a file that can be searched as a cluster is.

pub mod archive;
pub mod catalog;
mod cluster;
mod error;
pub mod export;
mod guard;
pub mod import;
pub mod lookup;
mod near;
pub mod output;
mod plan;
mod query;
mod read;
mod search;
mod summary;
pub mod time;
pub mod write;

pub use cluster::Cluster;
pub use error::Error;
pub use guard::mask_sample;
pub use output::{Found, Render, Status};
pub use plan::Plan;
pub use query::{
    COMMITTED, EARLIEST, Isolation, Limits, OffsetRange, Order, Query, Topics, partition_range,
};
pub use read::Budget;
pub use search::{Event, Rows, Search};
pub use summary::{Coverage, Problem, Progress, Stop, Summary, Tally};
