//! Carries a mechanism's turns in Kafka's requests.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{
    SaslAuthenticateRequest, SaslHandshakeRequest, SaslHandshakeResponse,
};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::{Failure, Mechanism, Turn};
use crate::connection::{Call, Connection};
use crate::{Address, Error};

/// After version 0, the mechanism's messages would travel outside Kafka's requests.
const HANDSHAKE: i16 = 1;
/// The version of SaslAuthenticate that brought session lifetimes (KIP-368, Kafka 2.2).
const WITH_LIFETIME: i16 = 1;

impl Call for SaslHandshakeRequest {
    const SPOKEN: RangeInclusive<i16> = HANDSHAKE..=HANDSHAKE;
}

impl Call for SaslAuthenticateRequest {
    const SPOKEN: RangeInclusive<i16> = 0..=WITH_LIFETIME;
}

/// A login at one broker. It ends with the session's lifetime, if the broker sets one.
pub(crate) struct Login<'a> {
    pub mechanism: &'a Arc<dyn Mechanism>,
    pub address: &'a Address,
}

impl Login<'_> {
    /// Logs in on a connection whose versions are known.
    ///
    /// Each request waits for the answer to the last. Sending them together would save round trips,
    /// but over TLS a broker leaves each extra one in its buffer until its next poll, 300 ms later.
    pub async fn run(&self, connection: &mut Connection) -> Result<Option<Duration>, Error> {
        let (Ok(_), Ok(version)) = (
            connection.version::<SaslHandshakeRequest>(),
            connection.version::<SaslAuthenticateRequest>(),
        ) else {
            return Err(self.not_wanted());
        };
        let (mechanism, host) = (self.mechanism.clone(), self.address.host.clone());
        let mut turn = self.step(move || mechanism.start(&host)).await?;
        let handshake = connection.call(&[handshake(self.mechanism.name())], HANDSHAKE).await?;
        self.check(&handshake[0])?;
        let reply = loop {
            let Turn { message, next } = turn;
            let reply = connection.call(&[authenticate(message)], version).await?.remove(0);
            if let Err(error) = Error::check(reply.error_code) {
                let reason = reply.error_message.filter(|reason| !reason.is_empty());
                return Err(self.refusal(reason.map_or(error.to_string(), |text| text.to_string())));
            }
            let Some(step) = next else { break reply };
            let challenge = reply.auth_bytes.clone();
            let Some(answer) = self.step(move || step(&challenge)).await? else { break reply };
            turn = answer;
        };
        let lifetime = u64::try_from(reply.session_lifetime_ms).ok().filter(|&millis| millis > 0);
        let lifetime = lifetime.map(Duration::from_millis);
        // The margin covers the way here and the next request's way back.
        connection.retires = lifetime.and_then(|all| Instant::now().checked_add(all / 5 * 4));
        Ok(lifetime)
    }

    async fn step<T: Send + 'static>(
        &self,
        step: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Error> {
        let done = spawn_blocking(step).await;
        match done.unwrap_or_else(|error| Err(Failure::Final(error.to_string()))) {
            Ok(value) => Ok(value),
            Err(Failure::Final(reason)) => Err(self.refusal(reason)),
            Err(Failure::Passing(reason)) => {
                Err(Error::CredentialsUnavailable { mechanism: self.mechanism.name(), reason })
            }
        }
    }

    fn check(&self, response: &SaslHandshakeResponse) -> Result<(), Error> {
        match ResponseError::try_from_code(response.error_code) {
            None => Ok(()),
            Some(ResponseError::IllegalSaslState) => Err(self.not_wanted()),
            Some(ResponseError::UnsupportedSaslMechanism) => Err(self.refusal(format!(
                "the mechanism is not enabled there: set sasl.mechanism to {}",
                listed(response).join(" or ")
            ))),
            Some(error) => Err(self.refusal(Error::Refused(error).to_string())),
        }
    }

    fn not_wanted(&self) -> Error {
        let reason = "this port takes no login: use the cluster's SASL port, \
                      or set security.protocol to SSL or PLAINTEXT";
        self.refusal(reason.to_owned())
    }

    fn refusal(&self, reason: String) -> Error {
        self.mechanism.refused();
        Error::Login { address: self.address.clone(), mechanism: self.mechanism.name(), reason }
    }
}

/// The mechanisms that the broker takes, if it wants a login. It lists them when it refuses one.
pub(crate) async fn enabled_mechanisms(connection: &mut Connection) -> Option<Vec<String>> {
    let version = connection.version::<SaslHandshakeRequest>().ok()?;
    let response = connection.call(&[handshake("NONE")], version).await.ok()?.remove(0);
    (response.error_code == ResponseError::UnsupportedSaslMechanism.code())
        .then(|| listed(&response))
}

fn listed(response: &SaslHandshakeResponse) -> Vec<String> {
    response.mechanisms.iter().map(ToString::to_string).collect()
}

fn handshake(mechanism: &'static str) -> SaslHandshakeRequest {
    SaslHandshakeRequest::default().with_mechanism(mechanism.into())
}

fn authenticate(message: Vec<u8>) -> SaslAuthenticateRequest {
    SaslAuthenticateRequest::default().with_auth_bytes(message.into())
}
