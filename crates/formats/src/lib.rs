//! Payload formats: bytes to values and back.
//!
//! [`Sources`] holds what outlives a query: a [`Registry`] client, local schema files and plug-ins.
//! A query pairs it with its choice of [`Formats`] to make [`Decoders`], which hands each thread a
//! [`Decoder`]. That reads one [`Part`] of a [`Record`] in either of two ways:
//!
//! - [`Decoder::decode`] gives the whole part as [`Decoded`] text, to show or to search;
//! - [`Decoder::select`] gives a [`Value`] pruned to the wanted [`Fields`], built in an [`Arena`].
//!
//! Both check the whole payload, so they always agree on whether it is decodable. [`Plain`] and
//! [`Vocabulary`] tell a prefilter when searching a payload's bytes is as good as searching its
//! decoded text. An [`Encoder`] goes the other way, from text to the bytes of one [`Target`].
//!
//! ```
//! use ksift_formats::{Arena, Decoders, Fields, Formats, Part, Record, Sources, Step};
//!
//! let mut decoder = Decoders::new(Formats::default(), &Sources::default())?.decoder();
//! let record = Record { value: Some(br#"{"id":7,"total":12.50}"#), ..Record::default() };
//! let (mut fields, arena) = (Fields::default(), Arena::new());
//! fields.add(&[Step::Name("total")]);
//! let value = decoder.select(&record, Part::Value, &fields, &arena)?;
//! assert_eq!(value.to_string(), r#"{"total":12.50}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod auto;
mod avro;
mod by_schema;
mod cbor;
mod consumer_offsets;
mod cursor;
mod decoded;
mod decoder;
mod edn;
mod encoder;
mod error;
mod example;
mod fault;
mod fields;
mod format;
mod frame;
mod json;
mod masked;
mod msgpack;
mod named;
mod outage;
mod outgoing;
mod plain;
mod plugin;
mod protobuf;
mod reading;
mod record;
mod registry;
mod schema;
mod schemaless;
mod sink;
mod sources;
mod transit;
mod value;
mod vocabulary;

pub use bumpalo::Bump as Arena;

pub use decoded::{Body, Decoded, SchemaId};
pub use decoder::{Decoder, Decoders};
pub use edn::{parse_edn, write_edn};
pub use encoder::{Encoder, Target};
pub use error::{DecodeError, EncodeError, RegistryError, SetupError};
pub use fields::{Fields, Step};
pub use format::{Format, Formats};
pub use frame::names_schema;
pub use json::{parse_json, write_json_string};
pub use masked::{Masked, MaskedAs};
pub use outgoing::Outgoing;
pub use plain::Plain;
pub use plugin::PluginConfig;
pub use record::{Header, Part, Record};
pub use registry::{
    HeaderSource, Registry, RegistrySettings, SavedSchema, SchemaText, Version, http_agent,
};
pub use schema::SchemaKind;
pub use sources::Sources;
pub use value::{Number, Value};
pub use vocabulary::Vocabulary;

/// How deep containers may nest in any format. Readers recurse, so this bounds their stack.
pub const MAX_DEPTH: usize = 200;
