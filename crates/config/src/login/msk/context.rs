//! The files, commands, HTTP and hashes that reqsign asks its user for.
//!
//! Signing runs on a thread that may block, so these simply do.

use std::process::Command;
use std::time::Duration;

use bytes::Bytes;
use reqsign_core::crypto::CryptoProvider;
use reqsign_core::{
    CommandExecute, CommandOutput, Context, Error, FileRead, HttpSend, OsEnv, Result, Sleep,
};
use ring::{digest, hmac};
use ureq::http::{Request, Response};

use crate::files;

/// Away from EC2, nothing answers at the instance metadata's address.
const CONNECT_LIMIT: Duration = Duration::from_secs(2);

pub(super) fn new() -> Context {
    let context = Context::new().with_env(OsEnv).with_http_send(System).with_file_read(System);
    context.with_command_execute(System).with_sleep(System).with_crypto(System)
}

#[derive(Debug)]
struct System;

fn failed(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::unexpected(error.to_string()).with_source(error)
}

impl HttpSend for System {
    async fn http_send(&self, request: Request<Bytes>) -> Result<Response<Bytes>> {
        let agent = ksift_formats::http_agent(&request.uri().to_string(), None);
        let request =
            agent.configure_request(request.map(Vec::from)).timeout_connect(Some(CONNECT_LIMIT));
        let response =
            agent.run(request.build()).map_err(|error| failed(error).set_retryable(true))?;
        let (head, body) = response.into_parts();
        Ok(Response::from_parts(head, files::read_all(body.into_reader()).map_err(failed)?.into()))
    }
}

impl FileRead for System {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>> {
        files::read(path.as_ref()).map_err(failed)
    }
}

/// For `credential_process` in the user's AWS configuration.
impl CommandExecute for System {
    async fn command_execute<'a>(
        &'a self,
        program: &'a str,
        arguments: &'a [&'a str],
    ) -> Result<CommandOutput> {
        let output = Command::new(program).args(arguments).output().map_err(failed)?;
        Ok(CommandOutput {
            status: output.status.code().unwrap_or(-1),
            stdout: output.stdout,
            stderr: output.stderr,
        })
    }
}

impl Sleep for System {
    async fn sleep(&self, duration: Duration) -> Result<()> {
        tokio::time::sleep(duration).await;
        Ok(())
    }
}

impl CryptoProvider for System {
    fn sha1(&self, input: &[u8]) -> Result<[u8; 20]> {
        array(digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, input))
    }

    fn sha256(&self, input: &[u8]) -> Result<[u8; 32]> {
        array(digest::digest(&digest::SHA256, input))
    }

    fn hmac_sha1(&self, key: &[u8], input: &[u8]) -> Result<[u8; 20]> {
        array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key), input))
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> Result<[u8; 32]> {
        array(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), input))
    }
}

fn array<const N: usize>(digest: impl AsRef<[u8]>) -> Result<[u8; N]> {
    digest.as_ref().try_into().map_err(failed)
}
