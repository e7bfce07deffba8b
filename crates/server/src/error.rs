//! What the API answers when it cannot do as asked, and which input was at fault.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use ksift_engine::write::{self, ErrorKind};
use ksift_engine::{export, import};
use ksift_filter::{Language, SyntaxError};
use ksift_formats::RegistryError;
use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

/// The body of every failed request, and of a stream's `error` event.
#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError {
    code: Code,
    /// What failed, and what to try.
    message: String,
    /// The field of the query or the request that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<Box<str>>,
    /// Where in that field's text, as start and end in UTF-16 units.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<u32>>, min_items = 2, max_items = 2)]
    span: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<Box<str>>,
    /// The cluster's property that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    setting: Option<Box<str>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ErrorCode)]
pub enum Code {
    BadRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    /// The queue is full, or there were too many wrong passwords. Try again later.
    Rejected,
    /// A broker or a registry failed or refused. Trying again may help.
    Unavailable,
    /// A stream was stopped before it had started.
    Cancelled,
    Internal,
}

impl ApiError {
    pub fn new(code: Code, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { code, message, field: None, span: None, suggestion: None, setting: None }
    }

    pub fn bad(field: &str, message: impl ToString) -> Self {
        Self::new(Code::BadRequest, message).at(field)
    }

    pub fn code(&self) -> Code {
        self.code
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn at(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    /// The engine says that a topic failed, and the query knows how it was chosen.
    pub fn with_topics_as(self, field: &str) -> Self {
        if self.field.as_deref() == Some("topics") { self.at(field) } else { self }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self.code {
            Code::BadRequest | Code::Cancelled => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Conflict => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::Rejected => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::BAD_GATEWAY,
            Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(self)).into_response()
    }
}

impl From<SyntaxError> for ApiError {
    fn from(error: SyntaxError) -> Self {
        let field = match error.language {
            Language::Text => "text",
            Language::Regex => "regex",
            Language::Filter => "filter",
            Language::Projection => "select",
        };
        let units = |byte: usize| error.input[..byte].encode_utf16().count() as u32;
        Self {
            span: Some([error.span.start, error.span.end].map(units)),
            suggestion: error.suggestion.map(Into::into),
            ..Self::bad(field, error.message)
        }
    }
}

impl From<ksift_kafka::Error> for ApiError {
    fn from(error: ksift_kafka::Error) -> Self {
        Self::new(Code::Unavailable, error)
    }
}

impl From<RegistryError> for ApiError {
    fn from(error: RegistryError) -> Self {
        let is_absent = matches!(error, RegistryError::NotFound { .. });
        Self::new(if is_absent { Code::NotFound } else { Code::Unavailable }, error)
    }
}

impl From<ksift_engine::Error> for ApiError {
    fn from(error: ksift_engine::Error) -> Self {
        use ksift_engine::Error::*;
        let (code, field) = match error {
            Kafka(error) => return error.into(),
            Filter(error) => return error.into(),
            Topic { .. } => (Code::Unavailable, "topics"),
            UnknownTopic { .. } => (Code::NotFound, "topics"),
            Forbidden { .. } | Masked(_) => (Code::Forbidden, "topics"),
            NoTopics => (Code::BadRequest, "topics"),
            TopicRegex(_) => (Code::BadRequest, "topic_regex"),
            NoTopicMatches(_) => (Code::NotFound, "topic_regex"),
            UnknownGroup { .. } | IdleGroup(_) => (Code::NotFound, "group"),
            UnknownPartition { .. } => (Code::NotFound, "partitions"),
            DamagedCursor | ForeignCursor(_) => (Code::BadRequest, "cursor"),
            Key(_) => (Code::BadRequest, "key"),
            Contradiction { field, .. } => (Code::BadRequest, field),
            _ => return Self::new(Code::BadRequest, error),
        };
        Self::new(code, error).at(field)
    }
}

impl From<export::Error> for ApiError {
    fn from(error: export::Error) -> Self {
        match error {
            export::Error::Query(error) => error.into(),
            export::Error::TooManyColumns => Self::bad("form", error),
            export::Error::Spool(_) => Self::new(Code::Internal, error),
            _ => Self::new(Code::Unavailable, error),
        }
    }
}

impl From<import::Error> for ApiError {
    fn from(error: import::Error) -> Self {
        match error {
            import::Error::Io(_) | import::Error::Open { .. } => Self::new(Code::Internal, error),
            import::Error::UnknownForm => {
                Self::bad("form", "the file's name does not tell its form: choose one")
            }
            _ => Self::bad("file", error),
        }
    }
}

impl From<write::Error> for ApiError {
    fn from(error: write::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Invalid => Code::BadRequest,
            ErrorKind::ReadOnly => Code::Forbidden,
            ErrorKind::NotFound => Code::NotFound,
            ErrorKind::Exists => Code::Conflict,
            ErrorKind::Unavailable => Code::Unavailable,
        };
        Self::new(code, error)
    }
}

impl From<ksift_config::Error> for ApiError {
    fn from(error: ksift_config::Error) -> Self {
        use ksift_config::Error::*;
        let of_setting = |name: &str, message: String| Self {
            setting: Some(name.into()),
            ..Self::bad("properties", message)
        };
        match &error {
            Setting { name, .. } => of_setting(name, error.to_string()),
            NoBootstrap => {
                of_setting("bootstrap.servers", "give a broker's address as HOST:PORT".to_owned())
            }
            NotASetting => Self::bad("properties", error),
            BadClusterName(_) => Self::bad("name", error),
            ClusterExists(name) => {
                Self::new(Code::Conflict, format!("a cluster is already saved as `{name}`"))
                    .at("name")
            }
            UnknownCluster { name, .. } => {
                Self::new(Code::NotFound, format!("there is no cluster called `{name}`"))
            }
            _ => Self::new(Code::Internal, error),
        }
    }
}
