//! PEM, also as it arrives inside a setting: on one line, or with `\n` spelt out. Strict PEM
//! readers take neither that nor OpenSSL's older encryption of keys.

use aes::{Aes128, Aes192, Aes256};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use des::TdesEde3;
use ksift_kafka::Secret;
use md5::{Digest, Md5};
use pkcs8::ObjectIdentifier;
use pkcs8::der::Decode;
use pkcs12::kdf::{Pkcs12KeyType, derive_key_utf8};
use pkcs12::pbe_params::{EncryptedPrivateKeyInfo, Pkcs12PbeParams};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::stores::password_reason;

/// What `openssl pkcs8 -v1 PBE-SHA1-3DES` writes, as many guides to Kafka tell it to.
const SHA1_3DES: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.1.3");
const MAX_ITERATIONS: i32 = 10_000_000;
const UNSUPPORTED: &str =
    "ksift cannot read this encryption: convert the key with openssl pkcs8 -topk8 -v2 aes-256-cbc";

struct Block<'a> {
    label: &'a str,
    /// The `DEK-Info` header: a cipher's name, a comma, and its IV in hex.
    encryption: Option<String>,
    content: Vec<u8>,
}

fn blocks(text: &str) -> impl Iterator<Item = Result<Block<'_>, String>> {
    text.split("-----BEGIN ")
        .skip(1)
        .map(|rest| block(rest).ok_or_else(|| "its PEM is damaged or cut short".into()))
}

fn block(text: &str) -> Option<Block<'_>> {
    let (label, rest) = text.split_once("-----")?;
    let body = rest.split_once("-----END ")?.0.replace("\\r", "\n").replace("\\n", "\n");
    let (encryption, body) = match body.split_once("DEK-Info:") {
        Some((_, rest)) => rest
            .trim_start()
            .split_once(char::is_whitespace)
            .map(|(info, body)| (Some(info.to_owned()), body))?,
        None => (None, &*body),
    };
    let content = BASE64.decode(body.split_whitespace().collect::<String>()).ok()?;
    Some(Block { label, encryption, content })
}

pub(super) fn certificates(text: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let blocks = blocks(text).collect::<Result<Vec<_>, _>>()?;
    let certificates = blocks.into_iter().filter(|block| block.label == "CERTIFICATE");
    Ok(certificates.map(|block| block.content.into()).collect())
}

pub(super) fn key(text: &str, password: Option<&Secret>) -> Result<PrivateKeyDer<'static>, String> {
    let blocks = blocks(text).collect::<Result<Vec<_>, _>>()?;
    let block = blocks.into_iter().find(|block| block.label.ends_with("PRIVATE KEY"));
    let Block { label, encryption, content } = block.ok_or("it holds no private key")?;
    let phrase = password.map_or("", Secret::expose);
    let decrypted = match encryption {
        Some(info) => decrypt_traditional(&info, &content, phrase)?,
        None if label.starts_with("ENCRYPTED") => decrypt_pkcs8(&content, phrase)?,
        None => {
            return PrivateKeyDer::try_from(content)
                .map_err(|_| format!("ksift cannot read its {label}"));
        }
    };
    decrypted.and_then(|key| key.try_into().ok()).ok_or_else(|| password_reason("key", password))
}

/// `None` for a wrong password.
fn decrypt_pkcs8(der: &[u8], password: &str) -> Result<Option<Vec<u8>>, String> {
    let info = EncryptedPrivateKeyInfo::from_der(der).map_err(|_| "its key is damaged")?;
    if info.encryption_algorithm.oid != SHA1_3DES {
        let info = pkcs8::EncryptedPrivateKeyInfoRef::from_der(der).map_err(|_| UNSUPPORTED)?;
        info.encryption_algorithm.pbes2().ok_or(UNSUPPORTED)?;
        return Ok(info.decrypt(password).ok().map(|key| key.as_bytes().to_vec()));
    }
    let parameters = info.encryption_algorithm.parameters.and_then(|any| any.decode_as().ok());
    let Some(Pkcs12PbeParams { salt, iterations: iterations @ 1..=MAX_ITERATIONS }) = parameters
    else {
        return Err(UNSUPPORTED.into());
    };
    let derive = |purpose, length| {
        derive_key_utf8::<sha1::Sha1>(password, salt.as_bytes(), purpose, iterations, length)
            .map_err(|_| UNSUPPORTED)
    };
    let (key, iv) = (derive(Pkcs12KeyType::EncryptionKey, 24)?, derive(Pkcs12KeyType::Iv, 8)?);
    Ok(decrypt::<TdesEde3>(&key, &iv, info.encrypted_data.as_bytes()))
}

/// `None` for a wrong password. The key is a chain of MD5 digests (OpenSSL's `EVP_BytesToKey`).
fn decrypt_traditional(
    info: &str,
    content: &[u8],
    password: &str,
) -> Result<Option<Vec<u8>>, String> {
    let (cipher, iv) = info.split_once(',').ok_or(UNSUPPORTED)?;
    let iv = hex::decode(iv).map_err(|_| UNSUPPORTED)?;
    let seed = [password.as_bytes(), iv.get(..8).ok_or(UNSUPPORTED)?].concat();
    let first = Md5::digest(&seed);
    let key = [first, Md5::new_with_prefix(first).chain_update(&seed).finalize()].concat();
    Ok(match cipher {
        "AES-128-CBC" => decrypt::<Aes128>(&key[..16], &iv, content),
        "AES-192-CBC" => decrypt::<Aes192>(&key[..24], &iv, content),
        "AES-256-CBC" => decrypt::<Aes256>(&key, &iv, content),
        "DES-EDE3-CBC" => decrypt::<TdesEde3>(&key[..24], &iv, content),
        _ => return Err(UNSUPPORTED.into()),
    })
}

fn decrypt<C: BlockCipherDecrypt + KeyInit>(
    key: &[u8],
    iv: &[u8],
    content: &[u8],
) -> Option<Vec<u8>> {
    cbc::Decryptor::<C>::new_from_slices(key, iv).ok()?.decrypt_padded_vec::<Pkcs7>(content).ok()
}
