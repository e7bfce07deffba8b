//! The users file: people with Argon2 hashes of their passwords, and scripts with hashes of their
//! tokens. Nothing in it lets its reader log in.

use std::collections::BTreeMap;

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Algorithm, Argon2, Params};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use ring::digest::{SHA256, digest};
use ring::rand::{SystemRandom, generate};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::TextFile;
use crate::Error;
use crate::store::format::{error_at, without_quoted};

/// Tells ksift's tokens from others that a proxy passes on, and helps secret scanners.
pub const TOKEN_PREFIX: &str = "ksift_";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accounts {
    #[serde(default)]
    pub users: BTreeMap<String, User>,
    #[serde(default)]
    tokens: BTreeMap<String, ApiToken>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct User {
    #[serde(deserialize_with = "argon2_hash")]
    password: PasswordHash,
    #[serde(default)]
    pub roles: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApiToken {
    #[serde(deserialize_with = "sha256_hash")]
    sha256: [u8; 32],
    #[serde(default)]
    pub roles: Vec<String>,
    #[serde(default, deserialize_with = "moment")]
    pub expires: Option<Timestamp>,
}

impl Accounts {
    pub(super) fn parse(file: &TextFile) -> Result<Self, Error> {
        toml_edit::de::from_str(&file.text).map_err(|error| {
            error_at(&file.path, &file.text, error.span(), &without_quoted(error.message()))
        })
    }

    /// It computes for tens of milliseconds, and as long for a name that is not there.
    pub fn verify(&self, name: &str, password: &str) -> Option<&User> {
        let user = self.users.get(name);
        let hash = &user.or(self.users.values().next())?.password;
        let is_right = Argon2::default().verify_password(password.as_bytes(), hash).is_ok();
        user.filter(|_| is_right)
    }

    /// A token is too long to guess, so a fast hash will do, and comparing hashes tells nothing.
    pub fn token(&self, shown: &str) -> Option<(&String, &ApiToken)> {
        let hash = digest(&SHA256, shown.as_bytes());
        self.tokens.iter().find(|(_, token)| token.sha256 == hash.as_ref())
    }
}

impl User {
    /// It changes with the password, which ends the logins made with the old one.
    pub fn fingerprint(&self) -> String {
        hex::encode(&digest(&SHA256, self.password.to_string().as_bytes()).as_ref()[..8])
    }
}

pub fn hash_password(password: &str) -> String {
    let hash = Argon2::default().hash_password_with_salt(password.as_bytes(), &random::<16>());
    hash.expect("the default parameters are sound").to_string()
}

/// A token, and its hash for the users file.
pub fn new_token() -> (String, String) {
    let token = format!("{TOKEN_PREFIX}{}", hex::encode(random::<32>()));
    let hash = hex::encode(digest(&SHA256, token.as_bytes()));
    (token, hash)
}

fn random<const N: usize>() -> [u8; N] {
    generate(&SystemRandom::new()).expect("the system gives random numbers").expose()
}

fn argon2_hash<'de, D: Deserializer<'de>>(from: D) -> Result<PasswordHash, D::Error> {
    let is_usable = |hash: &PasswordHash| {
        Algorithm::new(hash.algorithm.as_str()).is_ok()
            && Params::try_from(hash).is_ok()
            && hash.hash.is_some()
    };
    (PasswordHash::new(&String::deserialize(from)?).ok().filter(is_usable)).ok_or_else(|| {
        D::Error::custom("expected an Argon2 hash, as `ksift serve hash-password` prints")
    })
}

fn sha256_hash<'de, D: Deserializer<'de>>(from: D) -> Result<[u8; 32], D::Error> {
    hex::FromHex::from_hex(String::deserialize(from)?).map_err(|_| {
        D::Error::custom("expected 64 hexadecimal digits, as `ksift serve new-token` prints")
    })
}

fn moment<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Timestamp>, D::Error> {
    let bad = || D::Error::custom("expected a date in quotes, or a date and time with its offset");
    let text = String::deserialize(from).map_err(|_| bad())?;
    let at_midnight = || text.parse::<jiff::civil::Date>()?.to_zoned(TimeZone::UTC).map(Into::into);
    text.parse().or_else(|_| at_midnight()).map(Some).map_err(|_| bad())
}
