//! Java's old key store format. The `jks` crate allocates whatever a damaged file declares and
//! misreads passwords beyond ASCII, and the format is small.
//!
//! ```text
//! store   = magic version count entry* digest
//! entry   = 1 alias time protected-key count certificate* | 2 alias time certificate
//! ```

use ksift_kafka::Secret;
use pkcs8::der::Decode;
use rustls::pki_types::CertificateDer;
use sha1::{Digest, Sha1};

use super::stores::password_reason;

pub(super) const MAGIC: [u8; 4] = [0xfe, 0xed, 0xfe, 0xed];
const DIGEST_BYTES: usize = 20;
/// Java mixes this into a store's digest.
const WHITENER: &str = "Mighty Aphrodite";
const DAMAGED: &str = "the JKS store is damaged";

pub(super) struct Entry<'a> {
    pub protected_key: Option<&'a [u8]>,
    pub certificates: Vec<CertificateDer<'static>>,
}

/// As in Java, certificates can be read without the password, which only guards their integrity.
pub(super) fn entries<'a>(
    store: &'a [u8],
    password: Option<&Secret>,
) -> Result<Vec<Entry<'a>>, String> {
    let (content, digest) = store.split_last_chunk::<DIGEST_BYTES>().ok_or(DAMAGED)?;
    let entries = Fields(content).entries().ok_or(DAMAGED)?;
    if password.is_some() && keyed_digest(password, &[WHITENER.as_bytes(), content]) != *digest {
        return Err(password_reason("store", password));
    }
    Ok(entries)
}

/// The key in PKCS8. It is masked by a chain of digests that starts from a salt.
pub(super) fn recover(protected_key: &[u8], password: Option<&Secret>) -> Result<Vec<u8>, String> {
    let info = pkcs12::pbe_params::EncryptedPrivateKeyInfo::from_der(protected_key)
        .map_err(|_| DAMAGED)?;
    let (salt, rest) = info.encrypted_data.as_bytes().split_first_chunk().ok_or(DAMAGED)?;
    let (masked, digest) = rest.split_last_chunk().ok_or(DAMAGED)?;
    let chain = std::iter::successors(Some(*salt), |last: &[u8; DIGEST_BYTES]| {
        Some(keyed_digest(password, &[last]))
    });
    let key: Vec<_> =
        masked.iter().zip(chain.skip(1).flatten()).map(|(byte, mask)| byte ^ mask).collect();
    if keyed_digest(password, &[&key]) == *digest {
        Ok(key)
    } else {
        Err(password_reason("key", password))
    }
}

fn keyed_digest(password: Option<&Secret>, parts: &[&[u8]]) -> [u8; DIGEST_BYTES] {
    let mut digest = Sha1::new();
    password
        .map_or("", Secret::expose)
        .encode_utf16()
        .for_each(|unit| digest.update(unit.to_be_bytes()));
    parts.iter().for_each(|part| digest.update(part));
    digest.finalize().into()
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn entries(&mut self) -> Option<Vec<Entry<'a>>> {
        let (_magic, version) = (self.number(4)?, self.number(4)?);
        (0..self.number(4)?).map(|_| self.entry(version)).collect()
    }

    fn entry(&mut self, version: usize) -> Option<Entry<'a>> {
        let (kind, _alias, _time) = (self.number(4)?, self.sized(2)?, self.0.split_off(..8)?);
        let (protected_key, count) = match kind {
            1 => (Some(self.sized(4)?), self.number(4)?),
            2 => (None, 1),
            _ => return None,
        };
        let certificate = |_| {
            if version > 1 {
                let _type = self.sized(2)?;
            }
            Some(self.sized(4)?.to_vec().into())
        };
        Some(Entry {
            protected_key,
            certificates: (0..count).map(certificate).collect::<Option<_>>()?,
        })
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(
            self.0
                .split_off(..width)?
                .iter()
                .fold(0, |number, &byte| number << 8 | usize::from(byte)),
        )
    }

    /// Bytes behind a length of `width` bytes.
    fn sized(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.0.split_off(..length)
    }
}
