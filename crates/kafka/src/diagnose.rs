//! Why a broker hung up. It does so without a word when it is spoken to with the wrong security
//! protocol, so a second connection, which carries no credentials, asks what it does speak.

use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, RootCertStore};
use tokio::time::timeout;

use crate::connect::{Connector, negotiate};
use crate::{Address, Error, Progress, sasl, tls};

/// A second opinion is not worth a long wait.
const LIMIT: Duration = Duration::from_secs(2);

impl Connector {
    /// A better reason than `error`, with which a connection failed to open, if one can be found.
    pub async fn explain_opening(
        &self,
        address: &Address,
        progress: &Progress,
        error: Error,
    ) -> Error {
        let before_first_word = progress.connected.is_some() && progress.tls.is_none();
        if !before_first_word || !error.is_unexplained() || self.has_worked(address) {
            return error;
        }
        let ask = async {
            match self.settings.tls {
                Some(_) => self.speaks_plaintext(address).await,
                None => self.speaks_tls(address).await,
            }
        };
        timeout(LIMIT, ask).await.ok().flatten().unwrap_or(error)
    }

    /// The same for the first call on a connection.
    pub async fn explain_call(&self, address: &Address, error: Error) -> Error {
        if self.settings.sasl.is_some() || !error.is_unexplained() || self.has_worked(address) {
            return error;
        }
        timeout(LIMIT, self.wants_login(address)).await.ok().flatten().unwrap_or(error)
    }

    async fn speaks_plaintext(&self, address: &Address) -> Option<Error> {
        let mut connection = self.dial(address, None, &mut Progress::default()).await.ok()?;
        negotiate(&mut connection).await.ok()?;
        Some(Error::TlsNotOffered { address: address.clone() })
    }

    async fn speaks_tls(&self, address: &Address) -> Option<Error> {
        let trusting_nobody = ClientConfig::builder_with_provider(Arc::new(tls::provider()))
            .with_safe_default_protocol_versions()
            .ok()?
            .with_root_certificates(RootCertStore::empty())
            .with_no_client_auth();
        let name = ServerName::try_from(address.host.clone()).ok()?;
        let socket = self.socket(address, &mut Progress::default()).await.ok()?;
        let error = tls::handshake(&Arc::new(trusting_nobody), name, socket).await.err()?;
        // Only a peer that speaks TLS can give TLS a reason to fail.
        tls::cause(&error).and_then(tls::lasting_reason)?;
        Some(Error::TlsNeeded { address: address.clone() })
    }

    async fn wants_login(&self, address: &Address) -> Option<Error> {
        let tls = self.settings.tls.as_ref();
        let mut connection = self.dial(address, tls, &mut Progress::default()).await.ok()?;
        negotiate(&mut connection).await.ok()?;
        let mechanisms = sasl::enabled_mechanisms(&mut connection).await?;
        let protocol = if tls.is_some() { "SASL_SSL" } else { "SASL_PLAINTEXT" };
        Some(Error::LoginNeeded { address: address.clone(), protocol, mechanisms })
    }
}
