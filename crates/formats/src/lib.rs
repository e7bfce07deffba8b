//! Payload formats: bytes to values and back.
//!
//! [`Sources`] holds what outlives a query. A query pairs it with its choice of [`Formats`] to
//! make [`Decoders`], which hands each thread a [`Decoder`]. That reads one [`Part`] of a
//! [`Record`] in either of two ways:
//!
//! - [`Decoder::decode`] gives the whole part as [`Decoded`] text, to show or to search;
//! - [`Decoder::select`] gives a [`Value`] pruned to the wanted [`Fields`], built in an [`Arena`].
//!
//! Both check the whole payload, so they always agree on whether it is decodable. [`Plain`] tells
//! a prefilter when searching a payload's bytes is as good as searching its decoded text.

mod auto;
mod decoded;
mod decoder;
mod error;
mod fields;
mod format;
mod json;
mod plain;
mod record;
mod sources;
mod value;

pub use bumpalo::Bump as Arena;

pub use decoded::{Body, Decoded, SchemaId};
pub use decoder::{Decoder, Decoders};
pub use error::{DecodeError, SetupError};
pub use fields::{Fields, Step};
pub use format::{Format, Formats};
pub use json::{parse_json, write_json_string};
pub use plain::{Plain, SCHEMA_HEADER_MARKS};
pub use record::{Header, Part, Record};
pub use sources::Sources;
pub use value::{Number, Value};

/// How deep containers may nest in any format. Readers recurse, so this bounds their stack.
pub const MAX_DEPTH: usize = 200;
