//! Suggestions for a mistyped name.

use std::fmt;

const MOST: usize = 3;
const SIMILAR: f64 = 0.8;

/// The few names most like one that was not found. It displays as the end of a sentence.
#[derive(Debug, Default)]
pub struct NearNames(pub Vec<String>);

impl NearNames {
    pub(crate) fn of<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let wanted = wanted.to_lowercase();
        let similarity = |name: &str| {
            let name = name.to_lowercase();
            strsim::jaro_winkler(&wanted, &name).max(if name.contains(&wanted) {
                SIMILAR
            } else {
                0.0
            })
        };
        let mut near: Vec<_> = names.into_iter().map(|name| (similarity(name), name)).collect();
        near.retain(|(similarity, _)| *similarity >= SIMILAR);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self(near.into_iter().take(MOST).map(|(_, name)| name.to_owned()).collect())
    }
}

impl fmt::Display for NearNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            Ok(())
        } else {
            write!(f, "; did you mean `{}`?", self.0.join("`, `"))
        }
    }
}
