//! Writing to Kafka.
//!
//! There are two jobs. [`Produce`] sends [`Draft`]s, which are typed, loaded from [`Templates`],
//! imported from a file, or the [`originals`] of records that were found. [`Replay`] copies the
//! matches of a query. Both check everything before they send anything, run as a [`Sending`], and
//! end in a [`Report`] that accounts for every record.
//!
//! Both write through an `Outbox`, which takes only topics that have passed the `gate`.

mod describe;
mod draft;
mod error;
mod gate;
mod originals;
mod outbox;
mod produce;
mod recipe;
mod records;
mod replay;
mod report;
mod sending;
mod subjects;
mod templates;
mod translate;
mod variables;

pub use describe::{Described, describe};
pub use draft::{Draft, DraftHeader, Encoding, Payload, Template, TemplateHeader, Typed};
pub use error::{Error, ErrorKind};
pub use originals::{Original, originals};
pub use produce::Produce;
pub use records::{ImportOptions, Records};
pub use replay::{Destination, Placement, Replay, ReplayPlan, Replayed};
pub use report::{Failure, Fate, Outcome, Receipt, Report, SendProgress, SendStop};
pub use sending::{Canceller, SendEvent, Sending};
pub use subjects::{Relation, Subject, subjects};
pub use templates::Templates;
pub use variables::{VARIABLE_EXAMPLES, try_variables};
