//! OAUTHBEARER (RFC 7628), with Kafka's extensions (KIP-342).

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use super::{Failure, Mechanism, Turn};
use crate::Secret;

/// A source of bearer tokens, which it caches and renews by itself.
pub trait Tokens: Debug + Send + Sync {
    /// A token that is valid now at `host`. May block.
    fn token(&self, host: &str) -> Result<Secret, Failure>;

    /// The last token was refused.
    fn forget(&self) {}
}

#[derive(Debug)]
pub struct OAuthBearer {
    pub tokens: Arc<dyn Tokens>,
    /// Such as Confluent Cloud's `logicalCluster` and `identityPoolId`.
    pub extensions: BTreeMap<String, String>,
}

impl Mechanism for OAuthBearer {
    fn name(&self) -> &'static str {
        "OAUTHBEARER"
    }

    fn start(&self, host: &str) -> Result<Turn, Failure> {
        let token = self.tokens.token(host)?;
        let pairs = self.extensions.iter().map(|(name, value)| format!("{name}={value}\x01"));
        let pairs: String = pairs.collect();
        let message = format!("n,,\x01auth=Bearer {}\x01{pairs}\x01", token.expose());
        // A refusal comes as a challenge that holds the reason.
        Ok(Turn::then(message, move |reply| match String::from_utf8_lossy(reply) {
            reason if reason.is_empty() => Ok(None),
            reason => {
                let reason = reason.replace(token.expose(), Secret::MASK);
                Err(Failure::Final(format!("the broker refused the token: {reason}")))
            }
        }))
    }

    fn refused(&self) {
        self.tokens.forget();
    }
}
