//! What can be wrong with settings. No message holds a secret.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {reason}", .path.display())]
    File { path: PathBuf, reason: String },
    #[error("{}, line {line}: {reason}", .path.display())]
    Line { path: PathBuf, line: usize, reason: String },
    #[error("a setting is written NAME=VALUE, such as security.protocol=SSL")]
    NotASetting,
    #[error("setting {name}: {reason}")]
    Setting { name: String, reason: String },
    #[error(
        "no cluster given: pass -b HOST:PORT, -F FILE with bootstrap.servers or --cluster NAME, \
         set KSIFT_BOOTSTRAP, or try --demo"
    )]
    NoBootstrap,
    #[error("`{0}` cannot name a cluster: use up to 64 letters, digits, `.`, `_` and `-`")]
    BadClusterName(String),
    #[error("no cluster is saved as `{name}`{}", among(.saved))]
    UnknownCluster { name: String, saved: Vec<String> },
    #[error("a cluster is already saved as `{0}`: choose another name, or add --replace")]
    ClusterExists(String),
    #[error(transparent)]
    Plugin(#[from] ksift_formats::SetupError),
    #[error("there is no home folder to keep saved clusters in: set KSIFT_CONFIG_DIR")]
    NoConfigFolder,
}

fn among(saved: &[String]) -> String {
    match saved {
        [] => ": save one with `ksift cluster add`".to_owned(),
        _ => format!(". Saved: {}", saved.join(", ")),
    }
}
