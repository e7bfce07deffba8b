//! What a policy applies to: `[cluster, ID, topic, NAME]`, or the start of that.

/// A policy may call a cluster by either.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClusterName {
    /// Kafka's own.
    pub id: Option<String>,
    pub name: String,
}

/// A name that may have `*` at either end.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    core: String,
    open_start: bool,
    open_end: bool,
}

impl Pattern {
    pub const ANY: Self = Self { core: String::new(), open_start: true, open_end: true };

    fn new(text: &str) -> Result<Self, String> {
        let core = text.trim_matches('*');
        if text.is_empty() || core.contains('*') {
            return Err(format!("`{text}` is not a name: `*` may stand only at its start or end"));
        }
        let (open_start, open_end) = (text.starts_with('*'), text.ends_with('*'));
        Ok(Self { core: core.to_owned(), open_start, open_end })
    }

    /// A regex or a list here would match no topic, and so protect none.
    pub fn of_topic(text: &str) -> Result<Self, String> {
        let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-*".contains(c);
        match text.chars().find(|&c| !is_legal(c)) {
            Some(stray) => Err(format!("`{text}` matches no topic, since none may hold {stray:?}")),
            None => Self::new(text),
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        match (self.open_start, self.open_end) {
            (true, true) => name.contains(&self.core),
            (true, false) => name.ends_with(&self.core),
            (false, true) => name.starts_with(&self.core),
            (false, false) => name == self.core,
        }
    }

    pub fn matches_all(&self) -> bool {
        self.core.is_empty()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Resource {
    cluster: Pattern,
    pub topic: Pattern,
}

impl Resource {
    pub const ALL: Self = Self { cluster: Pattern::ANY, topic: Pattern::ANY };

    pub fn new(words: &[&str]) -> Result<Self, String> {
        let (cluster, topic) = match *words {
            ["*"] => ("*", "*"),
            ["cluster", cluster] | ["cluster", cluster, "topic"] => (cluster, "*"),
            ["cluster", cluster, "topic", topic] => (cluster, topic),
            _ => return Err(format!("expected [cluster, ID, topic, NAME], not {words:?}")),
        };
        Ok(Self { cluster: Pattern::new(cluster)?, topic: Pattern::of_topic(topic)? })
    }

    pub fn is_in(&self, cluster: &ClusterName) -> bool {
        cluster.id.iter().chain([&cluster.name]).any(|name| self.cluster.matches(name))
    }

    /// A rule that protects data must not miss it for a mistyped cluster.
    pub fn check_cluster(&self, clusters: &[ClusterName]) -> Result<(), String> {
        if self.cluster.matches_all() || clusters.iter().any(|cluster| self.is_in(cluster)) {
            return Ok(());
        }
        let names = clusters.iter().flat_map(|cluster| cluster.id.iter().chain([&cluster.name]));
        let names = Vec::from_iter(names.map(String::as_str)).join(", ");
        Err(format!("no cluster is called `{}`; there are {names}", self.cluster.core))
    }
}
