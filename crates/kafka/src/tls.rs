//! TLS on a broker's socket, and its failures in plain words.

use std::io;
use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{AlertDescription, CertificateError, ClientConfig};
use tokio::io::BufReader;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

/// rustls asks for 4 KB at a time, which without a buffer would be a system call each.
const READ_BUFFER_BYTES: usize = 128 << 10;

pub(crate) type Stream = tokio_rustls::client::TlsStream<BufReader<TcpStream>>;

/// ring's algorithms, with AES-128-GCM first: it is the fastest where the processor has AES.
pub fn provider() -> CryptoProvider {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and quick to build"
    )]
    let mut provider = ring::default_provider();
    let is_fastest = |name: &str| name.contains("AES_128_GCM");
    provider.cipher_suites.sort_by_key(|suite| !suite.suite().as_str().is_some_and(is_fastest));
    provider
}

/// What a handshake agreed on.
#[derive(Debug, Clone)]
pub struct Session {
    /// Such as `TLS13_AES_128_GCM_SHA256`.
    pub cipher_suite: &'static str,
    pub certificate: CertificateDer<'static>,
}

impl Session {
    pub(crate) fn of(stream: &Stream) -> Option<Self> {
        let (_, connection) = stream.get_ref();
        Some(Self {
            cipher_suite: connection.negotiated_cipher_suite()?.suite().as_str()?,
            certificate: connection.peer_certificates()?.first()?.clone(),
        })
    }
}

pub(crate) async fn handshake(
    config: &Arc<ClientConfig>,
    name: ServerName<'static>,
    socket: TcpStream,
) -> io::Result<Stream> {
    let socket = BufReader::with_capacity(READ_BUFFER_BYTES, socket);
    TlsConnector::from(config.clone()).connect(name, socket).await
}

/// The TLS error inside an I/O error.
pub fn cause(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// Why TLS failed and what to try, unless it is a fault that another attempt may not meet.
pub fn lasting_reason(error: &rustls::Error) -> Option<String> {
    use AlertDescription as Alert;
    const CLIENT_CERTIFICATE: &str =
        "ssl.keystore.location, or ssl.certificate.location and ssl.key.location";
    Some(match error {
        rustls::Error::InvalidCertificate(error) => certificate_reason(error),
        rustls::Error::AlertReceived(Alert::CertificateRequired) => {
            format!("it requires a client certificate: set {CLIENT_CERTIFICATE}")
        }
        rustls::Error::AlertReceived(
            alert @ (Alert::BadCertificate
            | Alert::CertificateExpired
            | Alert::CertificateRevoked
            | Alert::CertificateUnknown
            | Alert::UnknownCA
            | Alert::UnsupportedCertificate
            | Alert::AccessDenied),
        ) => format!(
            "it requires a client certificate that it trusts, and answered {alert:?}: \
             check {CLIENT_CERTIFICATE}"
        ),
        rustls::Error::AlertReceived(
            Alert::HandshakeFailure | Alert::InsufficientSecurity | Alert::ProtocolVersion,
        )
        | rustls::Error::PeerIncompatible(_) => format!(
            "{error}. ksift speaks TLS 1.2 and 1.3 with forward secrecy and AES-GCM or ChaCha20: \
             check ssl.enabled.protocols and ssl.cipher.suites on both sides, \
             and whether a client certificate is required"
        ),
        rustls::Error::AlertReceived(Alert::UnrecognisedName) => {
            "it does not serve this host name".to_owned()
        }
        _ => return None,
    })
}

fn certificate_reason(error: &CertificateError) -> String {
    match error {
        CertificateError::UnknownIssuer | CertificateError::BadSignature => {
            "its certificate is not signed by a trusted CA: \
             give the cluster's CA as ssl.ca.location or ssl.truststore.location"
                .to_owned()
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            format!(
                "{error}. Use a name in the certificate (--rewrite can route it), \
                 or turn the name check off with ssl.endpoint.identification.algorithm=none"
            )
        }
        _ => format!("its certificate is refused: {error}"),
    }
}
