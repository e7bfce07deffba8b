//! What is typed for a record, and how it is to become bytes.

use ksift_engine::write::{self, Payload, TemplateHeader, Typed};
use ksift_formats::Format;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How text becomes bytes.
#[derive(Clone, Default, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Encoding {
    /// By default `auto`: by the subject's schema if there is one, and else a string.
    #[serde(default)]
    #[schema(value_type = String)]
    format: Format,
    /// By default the topic's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    /// Of the subject; by default the latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// Of Protobuf.
    #[serde(skip_serializing_if = "Option::is_none")]
    message_type: Option<String>,
}

/// A key, a value or a header's value.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Content {
    /// JSON for a structured format, and else the text itself. Null is a true null.
    // A forgotten text must not become a tombstone.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    text: Option<String>,
    #[serde(default)]
    encoding: Encoding,
}

/// A record as it stands in a form.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Template {
    key: Content,
    value: Content,
    headers: Vec<NamedContent>,
}

#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NamedContent {
    name: String,
    value: Content,
}

impl From<Encoding> for write::Encoding {
    fn from(Encoding { format, subject, version, message_type }: Encoding) -> Self {
        Self { format, subject, version, message_type, ..Self::default() }
    }
}

impl From<Content> for Option<Typed> {
    fn from(Content { text, encoding }: Content) -> Self {
        text.map(|text| Typed { text, encoding: encoding.into() })
    }
}

impl From<Content> for Payload {
    fn from(content: Content) -> Self {
        Option::<Typed>::from(content).into()
    }
}

impl From<Option<Typed>> for Content {
    fn from(typed: Option<Typed>) -> Self {
        let (text, encoding) = typed.map(|typed| (typed.text, typed.encoding)).unzip();
        let write::Encoding { format, subject, version, message_type, .. } =
            encoding.unwrap_or_default();
        Self { text, encoding: Encoding { format, subject, version, message_type } }
    }
}

impl From<Template> for write::Template {
    fn from(Template { key, value, headers }: Template) -> Self {
        let header = |NamedContent { name, value }| TemplateHeader { name, value: value.into() };
        let headers = headers.into_iter().map(header).collect();
        Self { key: key.into(), value: value.into(), headers }
    }
}

impl From<write::Template> for Template {
    fn from(write::Template { key, value, headers }: write::Template) -> Self {
        let header = |TemplateHeader { name, value }| NamedContent { name, value: value.into() };
        let headers = headers.into_iter().map(header).collect();
        Self { key: key.into(), value: value.into(), headers }
    }
}
