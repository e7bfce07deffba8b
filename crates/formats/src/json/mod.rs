//! JSON, read lazily and written on one line.
//!
//! The reader is ksift's own because it must do three things at once that the libraries do
//! separately: build only the wanted fields, keep every number's digits, and check the rest of the
//! document as strictly as the parts that it builds.

mod quotes;
mod read;
mod scan;
mod skim;
mod special;
mod syntax;
mod write;

pub use read::parse_json;
pub(crate) use read::{document, is_number, without_bom};
pub(crate) use syntax::{Problem, Syntax};
pub use write::write_json_string;
pub(crate) use write::{write_base64, write_on_one_line, write_utf8};
