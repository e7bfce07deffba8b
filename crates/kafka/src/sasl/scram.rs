//! SCRAM-SHA-256 and SCRAM-SHA-512 (RFC 5802). As in Kafka, names and passwords are not normalised.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use ring::rand::{SecureRandom, SystemRandom};
use ring::{digest, hmac, pbkdf2};

use super::{Failure, Mechanism, Turn};
use crate::Secret;

/// With fewer, an impostor could guess the password cheaply from our proof. Kafka stops at 16,384.
const ITERATIONS: RangeInclusive<u32> = 4096..=1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScramHash {
    Sha256,
    Sha512,
}

#[derive(Clone)]
pub struct Scram {
    hash: ScramHash,
    user: String,
    password: Secret,
    delegation_token: bool,
    /// Salting is slow by design, and every broker of a cluster asks for the same salt.
    salted: Arc<Mutex<Option<Salted>>>,
}

struct Salted {
    salt: Vec<u8>,
    iterations: NonZeroU32,
    key: hmac::Key,
}

impl Scram {
    /// With `delegation_token`, the user and password are a token's id and HMAC (KIP-48).
    pub fn new(hash: ScramHash, user: String, password: Secret, delegation_token: bool) -> Self {
        Self { hash, user, password, delegation_token, salted: Arc::default() }
    }

    fn first_turn(&self, nonce: String) -> Turn {
        let user = self.user.replace('=', "=3D").replace(',', "=2C");
        let extension = if self.delegation_token { ",tokenauth=true" } else { "" };
        let first = format!("n={user},r={nonce}{extension}");
        let scram = self.clone();
        Turn::then(format!("n,,{first}"), move |reply| {
            scram.final_turn(&first, &nonce, &String::from_utf8_lossy(reply)).map(Some)
        })
    }

    fn final_turn(&self, first: &str, own_nonce: &str, challenge: &str) -> Result<Turn, Failure> {
        let bad = |what| Failure::Final(format!("the broker's challenge has no acceptable {what}"));
        let nonce = attribute(challenge, "r=").filter(|nonce| nonce.starts_with(own_nonce));
        let nonce = nonce.ok_or_else(|| bad("nonce"))?;
        let salt = attribute(challenge, "s=").and_then(|salt| BASE64.decode(salt).ok());
        let salt = salt.ok_or_else(|| bad("salt"))?;
        let iterations = attribute(challenge, "i=")
            .and_then(|count| count.parse::<NonZeroU32>().ok())
            .filter(|count| ITERATIONS.contains(&count.get()))
            .ok_or_else(|| bad("iteration count"))?;

        let salted = self.salted(salt, iterations);
        let algorithm = salted.algorithm();
        let unproven = format!("c=biws,r={nonce}");
        let transcript = format!("{first},{challenge},{unproven}");
        let client_key = hmac::sign(&salted, b"Client Key");
        let stored_key = digest::digest(algorithm.digest_algorithm(), client_key.as_ref());
        let signature =
            hmac::sign(&hmac::Key::new(algorithm, stored_key.as_ref()), transcript.as_bytes());
        let proof: Vec<_> =
            client_key.as_ref().iter().zip(signature.as_ref()).map(|(a, b)| a ^ b).collect();
        let server_key = hmac::Key::new(algorithm, hmac::sign(&salted, b"Server Key").as_ref());

        Ok(Turn::then(format!("{unproven},p={}", BASE64.encode(proof)), move |reply| {
            let reply = String::from_utf8_lossy(reply);
            if let Some(reason) = attribute(&reply, "e=") {
                return Err(Failure::Final(reason.to_owned()));
            }
            let signature = attribute(&reply, "v=").and_then(|text| BASE64.decode(text).ok());
            hmac::verify(&server_key, transcript.as_bytes(), &signature.unwrap_or_default())
                .map(|()| None)
                .map_err(|_| {
                    Failure::Final("the broker cannot prove that it knows the password".to_owned())
                })
        }))
    }

    fn salted(&self, salt: Vec<u8>, iterations: NonZeroU32) -> hmac::Key {
        // Held while salting, so that connections opening side by side share the work.
        let mut cached = self.salted.lock().expect("not poisoned");
        cached.take_if(|old| old.salt != salt || old.iterations != iterations);
        let derive = || {
            let (derivation, algorithm) = match self.hash {
                ScramHash::Sha256 => (pbkdf2::PBKDF2_HMAC_SHA256, hmac::HMAC_SHA256),
                ScramHash::Sha512 => (pbkdf2::PBKDF2_HMAC_SHA512, hmac::HMAC_SHA512),
            };
            let mut key = vec![0; algorithm.digest_algorithm().output_len()];
            pbkdf2::derive(
                derivation,
                iterations,
                &salt,
                self.password.expose().as_bytes(),
                &mut key,
            );
            Salted { salt, iterations, key: hmac::Key::new(algorithm, &key) }
        };
        cached.get_or_insert_with(derive).key.clone()
    }
}

fn attribute<'a>(message: &'a str, prefix: &str) -> Option<&'a str> {
    message.split(',').find_map(|attribute| attribute.strip_prefix(prefix))
}

impl Mechanism for Scram {
    fn name(&self) -> &'static str {
        match self.hash {
            ScramHash::Sha256 => "SCRAM-SHA-256",
            ScramHash::Sha512 => "SCRAM-SHA-512",
        }
    }

    fn start(&self, _host: &str) -> Result<Turn, Failure> {
        let mut nonce = [0; 24];
        let filled = SystemRandom::new().fill(&mut nonce);
        filled.map_err(|_| Failure::Final("the system gives no random numbers".to_owned()))?;
        Ok(self.first_turn(BASE64.encode(nonce)))
    }
}

impl fmt::Debug for Scram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scram")
            .field("hash", &self.hash)
            .field("user", &self.user)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_challenge(challenge: &str) -> Result<Option<Turn>, Failure> {
        let scram = Scram::new(ScramHash::Sha256, "a,b=c".to_owned(), "secret".into(), false);
        let first = scram.first_turn("ours".to_owned());
        assert_eq!(first.message, b"n,,n=a=2Cb=3Dc,r=ours");
        first.next.unwrap()(challenge.as_bytes())
    }

    #[test]
    fn a_challenge_that_would_weaken_or_stall_the_proof_is_refused() {
        for (challenge, fault) in [
            ("r=theirs,s=c2FsdA==,i=4096", "nonce"),
            ("r=ours1,s=?,i=4096", "salt"),
            ("r=ours1,s=c2FsdA==,i=1", "iteration count"),
            ("r=ours1,s=c2FsdA==,i=4000000000", "iteration count"),
        ] {
            let failure = after_challenge(challenge).err().unwrap();
            assert!(failure.to_string().ends_with(fault), "{challenge}: {failure}");
        }
    }

    #[test]
    fn a_broker_that_does_not_know_the_password_is_refused() {
        for reply in ["", "v=", "v=c2lnbmF0dXJl"] {
            let proof = after_challenge("r=ours1,s=c2FsdA==,i=4096").unwrap().unwrap();
            let failure = proof.next.unwrap()(reply.as_bytes()).err().unwrap();
            assert!(failure.to_string().contains("cannot prove"), "{reply}: {failure}");
        }
    }
}
