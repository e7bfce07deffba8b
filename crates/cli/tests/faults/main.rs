//! The built `ksift` binary while things go wrong.
//!
//! One rule is checked throughout ([`account`]): every record is either printed, once and in its
//! place, or lies in a range that the summary names as unread. [`live_cluster`] strikes three real
//! brokers. The other modules script on the sandbox what a real broker does not do on request.

mod account;
mod damage;
mod errors;
mod live_cluster;
mod old_brokers;
mod scene;
mod strangers;
#[expect(dead_code, reason = "the tests in ../kafka use the rest")]
mod support;
mod tails;
mod truncation;
mod writes;
