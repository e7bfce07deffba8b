//! Decides which records match: by key, text, regex and kJQ filter.
//!
//! A query's [`Conditions`] compile once into a [`Matcher`], which its threads share. Each thread
//! takes a [`Session`] from it, and puts every batch through two steps:
//!
//! 1. [`Session::screen`] gives a [`Screen`], which searches the batch's raw bytes for literals that
//!    any match must contain, and rules out the records that lack them. It never confirms a match.
//! 2. [`Session::test`] decodes what is left and gives each record's [`Verdict`].
//!
//! Leaving out the first step changes no answer. A [`Projection`] then picks the columns of each
//! match. Whatever a user can mistype is reported as a [`SyntaxError`] before a record is read.

mod conditions;
mod error;
mod escapes;
mod highlight;
mod key;
mod kjq;
mod masking;
mod matcher;
mod path;
mod prefilter;
mod regex;
mod search;
mod session;
mod verdict;

pub use conditions::{Bounds, Conditions, Now, Parts, Poison, UnknownChoice};
pub use error::{Language, SyntaxError};
pub use highlight::Highlighter;
pub use kjq::{Gap, MissingPath, Projection, Projector, outline};
pub use masking::Masking;
pub use matcher::Matcher;
pub use prefilter::Screen;
pub use session::Session;
pub use verdict::{Limit, Unanswered, Verdict};
