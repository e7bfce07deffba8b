//! The twelve ways to hide a text.

use ring::{digest, hmac};
use serde::Deserialize;

pub(super) const FULL: &str = "************";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Redaction {
    Full,
    SHAHash,
    /// `SHAHash` with `unsalted: true`.
    #[serde(skip)]
    UnsaltedHash,
    ShowFirst,
    ShowFirst2,
    ShowFirst4,
    ShowFirst6,
    ShowLast,
    ShowLast2,
    ShowLast4,
    ShowLast6,
    ShowEmailHost,
    ShowEmailPart,
}

impl Redaction {
    /// What is left when both apply.
    pub fn and(self, other: Self) -> Self {
        if self == other { self } else { Self::Full }
    }

    pub fn apply(self, text: &str, key: &hmac::Key) -> String {
        let email = |shown| {
            let (name, host) = text.rsplit_once('@')?;
            Some(format!("{}@{host}", show_ends(name, shown, 0)?))
        };
        let hex = |bytes: &[u8]| Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect());
        let shown = match self {
            Self::Full => None,
            Self::SHAHash => hex(hmac::sign(key, text.as_bytes()).as_ref()),
            Self::UnsaltedHash => hex(digest::digest(&digest::SHA512, text.as_bytes()).as_ref()),
            Self::ShowFirst => show_ends(text, 1, 0),
            Self::ShowFirst2 => show_ends(text, 2, 0),
            Self::ShowFirst4 => show_ends(text, 4, 0),
            Self::ShowFirst6 => show_ends(text, 6, 0),
            Self::ShowLast => show_ends(text, 0, 1),
            Self::ShowLast2 => show_ends(text, 0, 2),
            Self::ShowLast4 => show_ends(text, 0, 4),
            Self::ShowLast6 => show_ends(text, 0, 6),
            Self::ShowEmailHost => email(0),
            Self::ShowEmailPart => email(1),
        };
        shown.unwrap_or_else(|| FULL.to_owned())
    }
}

/// `None` if that would hide nothing.
fn show_ends(text: &str, first: usize, last: usize) -> Option<String> {
    let hidden = first..text.chars().count().saturating_sub(last);
    let shown = text.chars().enumerate().map(|(at, c)| if hidden.contains(&at) { '*' } else { c });
    (!hidden.is_empty()).then(|| shown.collect())
}
