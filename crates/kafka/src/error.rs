//! What can go wrong between ksift and a cluster.

use std::time::Duration;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::ApiKey;

use crate::Address;

/// A failed call. It can be cloned, since one failure often concerns many partitions.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a broker address: expected HOST:PORT")]
    BadAddress(String),
    #[error("`{0}` is not an address rewrite: expected HOST[:PORT]=HOST[:PORT]")]
    BadRewrite(String),
    #[error("cannot connect to {address}: {reason}")]
    Unreachable { address: Address, reason: String },
    #[error("lost the connection to {address}: {reason}")]
    Disconnected { address: Address, reason: String },
    #[error("{address} did not answer within {} s", .waited.as_secs())]
    Silent { address: Address, waited: Duration },
    #[error("{address} sent an answer that is not Kafka's protocol: {reason}")]
    Garbled { address: Address, reason: String },
    #[error("{address} does not offer {api:?} in a version that ksift speaks (Kafka 1.0 or later)")]
    Unsupported { address: Address, api: ApiKey },
    #[error("{address} expects TLS: set security.protocol to SSL or SASL_SSL")]
    TlsNeeded { address: Address },
    #[error(
        "{address} speaks Kafka's protocol without TLS: use the cluster's TLS port, \
         or set security.protocol to PLAINTEXT or SASL_PLAINTEXT"
    )]
    TlsNotOffered { address: Address },
    #[error("TLS with {address} failed: {reason}")]
    Tls { address: Address, reason: String },
    #[error(
        "{address} expects a login: set security.protocol to {protocol}, \
         sasl.mechanism to {}, and your credentials", .mechanisms.join(" or ")
    )]
    LoginNeeded { address: Address, protocol: &'static str, mechanisms: Vec<String> },
    #[error("{mechanism} login at {address} failed: {reason}")]
    Login { address: Address, mechanism: &'static str, reason: String },
    /// What issues tokens or tickets cannot be reached for now.
    #[error("no credentials for {mechanism}: {reason}")]
    CredentialsUnavailable { mechanism: &'static str, reason: String },
    #[error("topic `{0}` not found")]
    UnknownTopic(String),
    #[error("topic `{0}` was deleted and created again")]
    TopicRecreated(String),
    #[error("an archive holds only records: this takes a cluster")]
    Offline,
    #[error("cannot read the archive: {0}")]
    Store(String),
    #[error("the partition has no leader")]
    NoLeader,
    #[error("the broker's answer leaves the partition out")]
    Unanswered,
    #[error("the broker keeps sending no records, though the log has not ended")]
    NoData,
    #[error(
        "the broker's quota for this client lets nothing through within {} s: \
         have consumer_byte_rate raised", .limit.as_secs()
    )]
    Starved { limit: Duration },
    #[error("{}", describe(*.0))]
    Refused(ResponseError),
    /// A batch that was produced, with the broker's own words if it gave any.
    #[error("{}", describe_rejection(*.code, .detail.as_deref()))]
    Rejected { code: ResponseError, detail: Option<String> },
    #[error("{0}")]
    Unwritable(String),
}

impl Error {
    /// Turns a response's error code into a result.
    pub(crate) fn check(code: i16) -> Result<(), Self> {
        ResponseError::try_from_code(code).map_or(Ok(()), |error| Err(Self::Refused(error)))
    }

    /// For how long a call that fails this way is worth repeating, given the `usual` time.
    pub fn patience(&self, usual: Duration) -> Duration {
        match self {
            Self::Unreachable { .. }
            | Self::Disconnected { .. }
            | Self::Silent { .. }
            | Self::Garbled { .. }
            | Self::CredentialsUnavailable { .. }
            | Self::NoLeader
            | Self::Unanswered
            | Self::NoData => usual,
            // A topic that was just created takes a moment to reach every broker.
            Self::UnknownTopic(_) => usual.min(Duration::from_secs(2)),
            // Older brokers say this of a record that their topic does not allow.
            Self::Rejected { code: ResponseError::CorruptMessage, .. } => Duration::ZERO,
            Self::Refused(code) | Self::Rejected { code, .. } if code.is_retriable() => usual,
            _ => Duration::ZERO,
        }
    }

    /// The peer fell silent, hung up or sent nonsense, which does not say why.
    pub(crate) fn is_unexplained(&self) -> bool {
        matches!(self, Self::Disconnected { .. } | Self::Silent { .. } | Self::Garbled { .. })
    }

    /// The offset asked for is no longer, or not yet, in the log.
    pub fn is_out_of_range(&self) -> bool {
        *self == Self::Refused(ResponseError::OffsetOutOfRange)
    }

    /// The broker itself cannot read its log at the offset asked for.
    pub fn is_corrupt_log(&self) -> bool {
        *self == Self::Refused(ResponseError::CorruptMessage)
    }
}

fn describe(error: ResponseError) -> String {
    match error {
        ResponseError::TopicAuthorizationFailed => {
            "not authorised: reading a topic takes the Read right on it".to_owned()
        }
        ResponseError::GroupAuthorizationFailed => {
            "not authorised: looking at a group takes the Describe right on it".to_owned()
        }
        ResponseError::InvalidTopicException => {
            "not a valid topic name: it may hold letters, digits, `.`, `_` and `-`".to_owned()
        }
        error => format!("the broker answered {error:?} (error {})", error.code()),
    }
}

fn describe_rejection(code: ResponseError, detail: Option<&str>) -> String {
    use ResponseError as E;
    let meaning = match code {
        E::TopicAuthorizationFailed => {
            return "not authorised: producing to a topic takes the Write right on it".to_owned();
        }
        E::MessageTooLarge => "the record is larger than the topic's max.message.bytes",
        E::NotEnoughReplicas | E::NotEnoughReplicasAfterAppend => {
            "fewer replicas are in sync than the topic's min.insync.replicas"
        }
        E::UnsupportedCompressionType | E::UnsupportedForMessageFormat => {
            "the cluster may not allow this compression: try -X compression.type=none"
        }
        _ => detail.unwrap_or_default(),
    };
    format!("{}{}{meaning}", describe(code), if meaning.is_empty() { "" } else { ": " })
}
