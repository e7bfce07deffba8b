//! How much to ask of a partition at once.
//!
//! A fetch names an offset and a number of bytes, but reading backwards or side by side needs to
//! know where it will end. So each partition keeps what its last fetch showed about its records.
//! A wrong guess costs a second fetch or some unused bytes, never a record.

use super::track::Load;

/// How much further than before a fetch may reach. The first are small, so that a first page or a
/// limit needs little.
const GROWTH: f64 = 16.0;

#[derive(Debug)]
pub(super) struct Gauge {
    density: Option<Density>,
    /// The most offsets that one fetch has covered.
    reach: f64,
    /// The largest batch of the last fetch.
    pub batch_bytes: usize,
    /// The next row alone is larger than this partition's share of memory.
    pub oversized_row: bool,
    /// How many offsets to pass over at damage of unknown extent. It doubles each time.
    pub stride: i64,
}

/// Per offset.
#[derive(Debug, Clone, Copy)]
struct Density {
    wire_bytes: f64,
    kept_bytes: f64,
    rows: f64,
}

/// What one fetch showed.
#[derive(Debug, Default)]
pub(super) struct Sample {
    /// The whole batches looked at, and the offsets that they span.
    pub wire_bytes: usize,
    pub wire_offsets: u64,
    pub batch_bytes: usize,
    /// The offsets sifted, and what they gave.
    pub offsets: u64,
    pub kept: Load,
    pub oversized_row: bool,
    pub strode: bool,
}

/// The most that a fetch should bring.
#[derive(Debug, Clone, Copy)]
pub(super) struct Allowance {
    pub wire_bytes: usize,
    pub kept: Load,
    /// For a partition of which nothing is known yet.
    pub first_offsets: u64,
    pub first_bytes: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub offsets: i64,
    pub wire_bytes: usize,
    pub kept: Load,
}

impl Default for Gauge {
    fn default() -> Self {
        Self { density: None, reach: 0.0, batch_bytes: 0, oversized_row: false, stride: 1 }
    }
}

impl Gauge {
    pub fn is_calibrated(&self) -> bool {
        self.density.is_some()
    }

    pub fn learn(&mut self, sample: &Sample) {
        self.oversized_row = sample.oversized_row;
        if sample.strode {
            self.stride = self.stride.saturating_mul(2);
        }
        if sample.batch_bytes > 0 {
            self.batch_bytes = sample.batch_bytes;
        }
        if sample.offsets > 0 {
            let offsets = sample.offsets as f64;
            self.reach = self.reach.max(offsets);
            self.density = Some(Density {
                wire_bytes: sample.wire_bytes as f64 / sample.wire_offsets.max(1) as f64,
                kept_bytes: sample.kept.bytes as f64 / offsets,
                rows: sample.kept.rows as f64 / offsets,
            });
        }
    }

    /// The rows that a fetch of `wire_bytes` is likely to give.
    pub fn kept_bytes(&self, wire_bytes: usize) -> usize {
        let ratio = self.density.map_or(0.0, |density| density.kept_bytes / density.wire_bytes);
        (wire_bytes as f64 * ratio) as usize
    }

    /// The next fetch, of at most `unread` offsets.
    pub fn size(&self, allowance: &Allowance, unread: u64) -> Size {
        let Some(density) = self.density else {
            let offsets = allowance.first_offsets.min(allowance.kept.rows).min(unread) as i64;
            return Size {
                offsets,
                wire_bytes: allowance.first_bytes.max(self.batch_bytes),
                kept: allowance.kept,
            };
        };
        let limits = [
            // Both ends of a range cut through a batch, so it should span several.
            allowance.wire_bytes.max(4 * self.batch_bytes) as f64 / density.wire_bytes,
            allowance.kept.bytes as f64 * 0.9 / density.kept_bytes,
            allowance.kept.rows as f64 * 1.1 / density.rows,
            self.reach * GROWTH,
        ];
        let offsets = limits.into_iter().fold(unread as f64, f64::min).ceil().max(1.0);
        Size {
            offsets: (offsets as u64).min(unread) as i64,
            wire_bytes: (offsets * density.wire_bytes * 1.02) as usize
                + 2 * self.batch_bytes.max(1024),
            kept: Load {
                bytes: (offsets * density.kept_bytes) as usize,
                rows: (offsets * density.rows) as u64,
            },
        }
    }
}
