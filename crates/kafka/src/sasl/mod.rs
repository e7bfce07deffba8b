//! Logging in. A [`Mechanism`] says what to send, a [`Turn`] at a time, and knows nothing of Kafka.

mod login;
mod oauth;
mod plain;
mod scram;

use std::fmt::Debug;

pub(crate) use login::{Login, enabled_mechanisms};
pub use oauth::{OAuthBearer, Tokens};
pub use plain::Plain;
pub use scram::{Scram, ScramHash};

/// A SASL mechanism with its credentials, shared by all connections to a cluster.
pub trait Mechanism: Debug + Send + Sync {
    /// As in `sasl.mechanism`.
    fn name(&self) -> &'static str;

    /// The first turn of a login at the broker named `host`. This and later turns may block.
    fn start(&self, host: &str) -> Result<Turn, Failure>;

    /// A broker refused the login, so anything cached for it is of no more use.
    fn refused(&self) {}
}

/// Why a mechanism cannot go on. The text never holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Trying again would end the same way.
    #[error("{0}")]
    Final(String),
    /// What issues the credentials cannot be reached for now.
    #[error("{0}")]
    Passing(String),
}

type Next = Box<dyn FnOnce(&[u8]) -> Result<Option<Turn>, Failure> + Send>;

/// A message for the broker, and what to make of its reply.
pub struct Turn {
    pub message: Vec<u8>,
    next: Option<Next>,
}

impl Turn {
    /// The login is done once the broker accepts `message`.
    pub fn last(message: impl Into<Vec<u8>>) -> Self {
        Self { message: message.into(), next: None }
    }

    /// `next` is given the reply, and gives the next turn unless the login is done.
    pub fn then(
        message: impl Into<Vec<u8>>,
        next: impl FnOnce(&[u8]) -> Result<Option<Self>, Failure> + Send + 'static,
    ) -> Self {
        Self { message: message.into(), next: Some(Box::new(next)) }
    }
}
