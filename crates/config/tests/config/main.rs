//! Settings, stores and tokens, with no broker. The `ksift` package tests them against Kafka.

mod properties;
mod registry;
mod store;
mod support;
mod tls;
mod tokens;
