//! The engine against the sandbox: seeded properties, and what must hold between a caller and its search.
//! The same behaviour on real Kafka is tested through the binary.

mod access;
mod budget;
mod export;
mod harness;
mod import;
mod logs;
mod originals;
mod paging;
mod prefilter;
mod templates;
