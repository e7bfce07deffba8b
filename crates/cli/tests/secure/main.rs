//! The binary against one real Kafka broker that has a listener for each way of securing one.

mod broker;
mod check;
#[cfg(feature = "kerberos")]
mod kerberos;
mod logins;
mod rights;
mod saved;
mod tls;

#[path = "../kafka/support/ksift.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod ksift;
#[path = "../kafka/support/record.rs"]
#[expect(dead_code, reason = "other tests use the rest")]
mod record;

use record::Record;
