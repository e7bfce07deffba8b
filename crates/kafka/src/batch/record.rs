//! The records of an unpacked batch.

use std::ops::Range;

use super::{Damage, varint};

/// One record, borrowed from its batch.
#[derive(Debug, Clone)]
pub struct Record<'a> {
    pub offset: i64,
    /// Epoch milliseconds, or -1 if it has none.
    pub timestamp: i64,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    /// Its place in [`Records::bytes`].
    pub span: Range<usize>,
    headers: &'a [u8],
}

impl<'a> Record<'a> {
    /// Its headers as name and value, in order. They are parsed only when asked for.
    #[inline(always)]
    pub fn headers(&self) -> Headers<'a> {
        let mut rest = self.headers;
        Headers { left: varint::read(&mut rest).unwrap_or(-1), rest }
    }

    /// Whether the name of any header, up to the first that is damaged, passes `test`.
    #[inline(always)]
    pub fn has_header(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        let mut headers = self.headers();
        while let Some(Ok((name, _))) = headers.next() {
            if test(name) {
                return true;
            }
        }
        false
    }
}

/// The headers of a [`Record`].
#[derive(Debug, Clone)]
pub struct Headers<'a> {
    left: i64,
    rest: &'a [u8],
}

impl<'a> Iterator for Headers<'a> {
    type Item = Result<(&'a [u8], Option<&'a [u8]>), Damage>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left == 0 {
            return None;
        }
        let name = varint::read_field(&mut self.rest).flatten().filter(|_| self.left > 0);
        let header = name.zip(varint::read_field(&mut self.rest));
        self.left = if header.is_some() { self.left - 1 } else { 0 };
        Some(header.ok_or(Damage::Record))
    }
}

/// The records of a batch, in offset order. After damage nothing follows.
#[derive(Debug, Clone)]
pub struct Records<'a> {
    bytes: &'a [u8],
    rest: &'a [u8],
    left: u32,
    base_offset: i64,
    clock: Clock,
}

/// Where a batch's records get their timestamps.
#[derive(Debug, Clone, Copy)]
pub(super) enum Clock {
    /// Each adds its delta to this base.
    Producer(i64),
    /// All have this time.
    Broker(i64),
}

impl<'a> Records<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8], count: u32, base_offset: i64, clock: Clock) -> Self {
        Self { bytes, rest: bytes, left: count, base_offset, clock }
    }

    /// All the records as they are laid out, with their lengths and deltas between them. Every
    /// key, value and header is in here, in one piece.
    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// How many records the batch says are still to come.
    #[inline]
    pub fn left(&self) -> u32 {
        self.left
    }

    /// Passes over the next records for as long as they are sound and pass `test`. Gives how many.
    #[inline(always)]
    pub fn pass_over(&mut self, mut test: impl FnMut(&Record<'a>) -> bool) -> u32 {
        let (before, mut ahead) = (self.left, self.clone());
        while ahead.parse().is_some_and(|record| test(&record)) {
            (self.rest, self.left) = (ahead.rest, ahead.left);
        }
        before - self.left
    }

    #[inline(always)]
    fn parse(&mut self) -> Option<Record<'a>> {
        self.left = self.left.checked_sub(1)?;
        let start = self.bytes.len() - self.rest.len();
        let (_attributes, mut body) = varint::read_field(&mut self.rest)??.split_first()?;
        let time_delta = varint::read(&mut body)?;
        Some(Record {
            timestamp: match self.clock {
                Clock::Producer(base) => base.wrapping_add(time_delta),
                Clock::Broker(time) => time,
            },
            offset: self.base_offset.saturating_add(varint::read(&mut body)?),
            key: varint::read_field(&mut body)?,
            value: varint::read_field(&mut body)?,
            span: start..self.bytes.len() - self.rest.len(),
            headers: body,
        })
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>, Damage>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left == 0 && self.rest.is_empty() {
            return None;
        }
        let record = self.parse();
        if record.is_none() {
            (self.left, self.rest) = (0, &[]);
        }
        Some(record.ok_or(Damage::Record))
    }
}
