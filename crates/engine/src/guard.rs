//! What a query needs in order to read a topic that a data policy covers.
//!
//! The covered parts are replaced before a record is tested or written, so nothing after
//! `read/sift.rs` ever holds their bytes.

use std::sync::Arc;

use ksift_filter::{Masking, Matcher, Now};
use ksift_formats::{Arena, Body, Decoders, Formats, Header, Part, Record};
use ksift_policy::Cover;

use crate::{Cluster, Query};

pub(crate) struct Guard {
    pub cover: Arc<Covered>,
    pub decoders: Decoders,
    pub matcher: Matcher,
}

pub(crate) struct Covered(pub Cover);

impl Masking for Covered {
    fn covers(&self, part: Part) -> bool {
        self.0.covers(part)
    }

    fn covers_whole(&self, part: Part) -> bool {
        self.0.covers_whole(part)
    }

    fn may_replace(&self, part: Part, name: &str) -> bool {
        self.0.may_replace(part, name)
    }
}

impl Guard {
    /// `query` has been planned, so its conditions and formats are sound.
    pub fn new(cover: Cover, cluster: &Cluster, query: &Query, now: Now) -> Self {
        // Another format would show the same bytes under other names, or under none.
        let format = |part| {
            let formats = if cover.covers(part) { &cluster.masked_formats } else { &query.formats };
            formats.of(part).clone()
        };
        let (key, value, header) =
            (format(Part::Key), format(Part::Value), format(Part::Header(0)));
        let decoders = Decoders::new(Formats { key, value, header }, &cluster.sources);
        let decoders = decoders.expect("both sets of formats have been checked");
        let cover = Arc::new(Covered(cover));
        let matcher = Matcher::for_masked(&query.conditions, &decoders, now, cover.clone());
        Self {
            cover,
            decoders,
            matcher: matcher.expect("the conditions have been compiled before"),
        }
    }
}

/// What users would see of `text` as that `part` of a record in `topic`; or why it is withheld.
/// For headers, `text` is `NAME=VALUE`.
pub fn mask_sample(
    cluster: &Cluster,
    topic: &str,
    part: Part,
    text: &str,
) -> Result<String, String> {
    let Some(cover) = cluster.masks().cover(topic) else { return Ok(text.to_owned()) };
    let is_header = matches!(part, Part::Header(_));
    let (name, text) = text.split_once('=').filter(|_| is_header).unwrap_or(("", text));
    let payload = Some(text.as_bytes());
    let headers = [Header { name: name.as_bytes(), value: payload }];
    let record =
        Record { topic, key: payload, value: payload, headers: &headers, ..Record::default() };
    // A sample is typed as text, whatever the topic's format.
    let decoders = Decoders::new(Formats::default(), &Default::default());
    let (mut decoder, arena) = (decoders.expect("Auto needs nothing").decoder(), Arena::new());
    let masked = cover.mask(&record, &mut decoder, &arena);
    let prefix = if is_header { format!("{name}=") } else { String::new() };
    match decoder.decode(&masked, if is_header { Part::Header(0) } else { part }).body {
        Body::Text(shown) | Body::Json(shown) => Ok(prefix + shown),
        Body::Undecodable { error, .. } => Err(error.to_string()),
        Body::Null | Body::Bytes(_) => Ok(prefix + text),
    }
}
