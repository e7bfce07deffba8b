//! Reading a policy file, with a line for each fault.

use serde::de::DeserializeOwned;
use serde_saphyr::Spanned;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    pub line: Option<u64>,
    pub message: String,
}

impl Error {
    pub(crate) fn at<T>(place: &Spanned<T>, message: impl ToString) -> Self {
        Self { line: Some(place.referenced.line()), message: message.to_string() }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(yaml: &str) -> Result<T, Error> {
    serde_saphyr::from_str(yaml).map_err(|error| {
        let text = error.without_snippet().to_string();
        let message = text.rsplit_once(" at line ").map_or(&*text, |(message, _)| message);
        Error { line: error.location().map(|place| place.line()), message: message.to_owned() }
    })
}
