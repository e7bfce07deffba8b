//! Decisions about access, with no I/O. Both kinds of policy are read from Kpow's YAML.
//!
//! [`Rbac`] turns a user's roles into [`Rights`] on one cluster's topics. [`DataPolicies`] gives
//! each cluster its [`Masks`], and those give a topic its [`Cover`], which makes of a record the
//! record that may be shown. The engine enforces both.
//!
//! Whatever is not understood is an error, since a rule that was passed over could expose data.

mod masking;
mod rbac;
mod resource;
mod yaml;

pub use masking::{Applied, Cover, DataPolicies, Masks};
pub use rbac::{Action, Rbac, Rights};
pub use resource::ClusterName;
pub use yaml::Error;
