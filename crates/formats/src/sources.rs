//! Where schemas come from.

/// What decoding needs beyond the record itself. Clones share their caches.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {}
