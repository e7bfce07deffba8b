//! The matches of a tail that wait for a client that cannot show them all.

use std::collections::VecDeque;
use std::time::Instant;

use super::request::Display;

/// Keeps the newest rows, and counts the others.
pub struct Newest {
    display: Display,
    rows: VecDeque<Box<[u8]>>,
    bytes: usize,
    max_bytes: usize,
    skipped: u64,
    /// How many rows could be sent at `counted`. It grows at the display's rate, up to its size.
    allowance: f64,
    counted: Instant,
}

impl Newest {
    pub fn new(display: Display, max_bytes: usize, now: Instant) -> Self {
        let allowance = display.rows.get().into();
        Self {
            display,
            rows: VecDeque::new(),
            bytes: 0,
            max_bytes,
            skipped: 0,
            allowance,
            counted: now,
        }
    }

    pub fn push(&mut self, row: &[u8]) {
        self.bytes += row.len();
        self.rows.push_back(row.into());
        while self.rows.len() > self.display.rows.get() as usize
            || (self.bytes > self.max_bytes && self.rows.len() > 1)
        {
            self.skip_oldest();
        }
    }

    /// The newest rows that the rate allows by `now`, and how many before them were left out.
    pub fn take_due(&mut self, now: Instant) -> (Vec<Box<[u8]>>, u64) {
        let waited = now - std::mem::replace(&mut self.counted, now);
        let earned = waited.as_secs_f64() * f64::from(self.display.rows_per_second.get());
        self.allowance = (self.allowance + earned).min(self.display.rows.get().into());
        if self.allowance < 1.0 {
            return (Vec::new(), 0);
        }
        while self.rows.len() > self.allowance as usize {
            self.skip_oldest();
        }
        self.allowance -= self.rows.len() as f64;
        self.take_all()
    }

    pub fn take_all(&mut self) -> (Vec<Box<[u8]>>, u64) {
        self.bytes = 0;
        (self.rows.drain(..).collect(), std::mem::take(&mut self.skipped))
    }

    fn skip_oldest(&mut self) {
        self.bytes -= self.rows.pop_front().map_or(0, |row| row.len());
        self.skipped += 1;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MAX_BYTES: usize = 1 << 20;

    fn newest(rows: u32, rows_per_second: u32, start: Instant) -> Newest {
        let [rows, rows_per_second] = [rows, rows_per_second].map(|n| n.try_into().unwrap());
        Newest::new(Display { rows, rows_per_second }, MAX_BYTES, start)
    }

    fn firsts((rows, skipped): (Vec<Box<[u8]>>, u64)) -> (Vec<u8>, u64) {
        (rows.iter().map(|row| row[0]).collect(), skipped)
    }

    #[test]
    fn a_burst_comes_whole_and_then_the_rate_holds() {
        let start = Instant::now();
        let mut newest = newest(4, 2, start);
        (0..4).for_each(|row| newest.push(&[row]));
        assert_eq!(firsts(newest.take_due(start)), (vec![0, 1, 2, 3], 0));

        (4..14).for_each(|row| newest.push(&[row]));
        assert_eq!(firsts(newest.take_due(start)), (vec![], 0));
        assert_eq!(firsts(newest.take_due(start + Duration::from_secs(1))), (vec![12, 13], 8));
    }

    #[test]
    fn large_rows_give_way_to_newer_ones_but_the_last_is_kept() {
        let mut newest = newest(100, 100, Instant::now());
        (0..3).for_each(|row| newest.push(&vec![row; MAX_BYTES + 1]));
        assert_eq!(firsts(newest.take_all()), (vec![2], 2));
    }
}
