//! A small in-memory Kafka broker for the demo and for scripted faults.
//!
//! A [`Sandbox`] is a cluster on loopback that speaks the real protocol, but only the requests that
//! ksift makes. It is filled and changed from Rust, through [`Topic`], [`Partition`], [`Transaction`]
//! and [`Group`] handles. Each [`Request`] that it receives is logged and shown to one hook, which may
//! answer with a [`Fault`].
//!
//! ```
//! use ksift_sandbox::{ApiKey, Fault, Record, Sandbox};
//!
//! let kafka = Sandbox::start(1)?;
//! let orders = kafka.create_topic("orders", 3);
//! orders.partition(0).append([Record::new("paid").key("ORD-1").at(1_000)]);
//! kafka.on_request(|request| (request.api == ApiKey::Fetch).then_some(Fault::Empty));
//! assert!(kafka.bootstrap().starts_with("127.0.0.1:"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Every call is synchronous and may be made from async code too. Naming a topic or partition that
//! does not exist is a mistake in the calling test, and panics.

mod background;
mod broker;
mod script;

pub use broker::{Fault, Group, Partition, Record, Request, Sandbox, Target, Topic, Transaction};
pub use kafka_protocol::ResponseError;
pub use kafka_protocol::messages::ApiKey;
pub use ksift_kafka::batch::Codec;
