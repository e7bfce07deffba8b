//! The sandbox as its clients see it.

mod faults;
mod fetch;
mod groups;
mod kcat;
mod offsets;
mod wire;
