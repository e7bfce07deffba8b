//! Rendered rows on their way to the caller.

use std::cmp::Reverse;

/// Rows are handed over in runs of about this size, or sooner when no more are ready.
const RUN_BYTES: usize = 256 << 10;

/// Some rows, in their final order, as the search's [`Render`](crate::Render) wrote them.
#[derive(Debug, Default)]
pub struct Rows {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Rows {
    /// All the rows, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.ends.len()).map(|place| self.get(place))
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    fn get(&self, place: usize) -> &[u8] {
        &self.bytes[place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]]
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() + self.ends.len() * size_of::<usize>() >= RUN_BYTES
    }

    #[inline]
    pub(super) fn push(&mut self, row: &[u8]) {
        // Past a few rows a whole run is likely, and growing step by step would copy it twice.
        if self.bytes.len() > RUN_BYTES / 16 && self.bytes.capacity() < RUN_BYTES {
            self.bytes.reserve(RUN_BYTES);
        }
        self.bytes.extend_from_slice(row);
        self.ends.push(self.bytes.len());
    }
}

/// A piece of a file, as one row.
impl From<Vec<u8>> for Rows {
    fn from(bytes: Vec<u8>) -> Self {
        Self { ends: vec![bytes.len()], bytes }
    }
}

impl From<Rows> for Vec<u8> {
    fn from(rows: Rows) -> Self {
        rows.bytes
    }
}

/// Rows that were read backwards, kept until they can be put in order of time.
#[derive(Default)]
pub(super) struct Shelf {
    rows: Rows,
    /// Mapped time, track, and place in `rows`.
    keys: Vec<(i64, Reverse<usize>, usize)>,
}

impl Shelf {
    pub fn put(&mut self, time: i64, track: usize, row: &[u8]) {
        self.keys.push((time, Reverse(track), self.keys.len()));
        self.rows.push(row);
    }

    pub fn into_rows(mut self, newest_first: bool) -> Rows {
        self.keys.sort_unstable();
        if !newest_first {
            self.keys.reverse();
        }
        let mut sorted = Rows::default();
        self.keys.iter().for_each(|&(.., place)| sorted.push(self.rows.get(place)));
        sorted
    }
}
