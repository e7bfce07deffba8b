//! From the settings that users have to a cluster's clients.
//!
//! [`Properties`] come from a file of Java's or librdkafka's, or one at a time. With a few marks
//! of ksift's own they make a [`Profile`], which a [`Store`] can keep under a name.
//! [`Profile::set_up`] checks them, reads key stores and secrets, and gives a [`Setup`], which
//! becomes the engine's cluster. [`check`] tries a setup step by step.
//!
//! [`serve`] reads the settings of a server for a team, with its clusters among them.
//!
//! Three rules hold throughout. A security setting that is not understood is an error. No secret
//! is printed or serialised. A command is run only if a file of clusters names it.

mod brokers;
mod check;
mod error;
mod files;
mod login;
mod profile;
mod properties;
mod registry;
pub mod serve;
mod store;
mod tls;

pub use check::{Outcome, Report, Stage, Step, check};
pub use error::Error;
pub use profile::{Profile, Setup};
pub use properties::Properties;
pub use store::Store;
