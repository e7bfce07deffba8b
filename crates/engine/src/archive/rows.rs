//! A whole record as a row, on its way from the thread that read it to an archive or a replay.

use crate::{Found, Status};

const NULL: u32 = u32::MAX;
const STATUSES: [Status; 3] = [Status::Committed, Status::Aborted, Status::Pending];

pub(crate) struct Row<'a> {
    pub topic: &'a [u8],
    pub partition: i32,
    pub offset: i64,
    pub timestamp: i64,
    pub status: Status,
    pub late: bool,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    header_count: u32,
    headers: &'a [u8],
}

pub(crate) fn write(found: &Found<'_>, out: &mut Vec<u8>) {
    let record = &found.record;
    let field = |bytes: Option<&[u8]>, out: &mut Vec<u8>| {
        out.extend_from_slice(&bytes.map_or(NULL, |bytes| bytes.len() as u32).to_ne_bytes());
        out.extend_from_slice(bytes.unwrap_or_default());
    };
    field(Some(record.topic.as_bytes()), out);
    out.extend_from_slice(&record.partition.to_ne_bytes());
    out.extend_from_slice([record.offset, record.timestamp].map(i64::to_ne_bytes).as_flattened());
    out.extend_from_slice(&[found.status as u8, found.late.into()]);
    field(record.key, out);
    field(record.value, out);
    out.extend_from_slice(&(record.headers.len() as u32).to_ne_bytes());
    for header in record.headers {
        field(Some(header.name), out);
        field(header.value, out);
    }
}

impl<'a> Row<'a> {
    /// Takes the first row off `rows`, which [`write`] wrote.
    #[inline]
    pub fn take(rows: &mut &'a [u8]) -> Self {
        let topic = field(rows).unwrap_or_default();
        let partition = i32::from_ne_bytes(bytes(rows));
        let [offset, timestamp] = [bytes(rows), bytes(rows)].map(i64::from_ne_bytes);
        let [status, late] = bytes(rows);
        let (key, value) = (field(rows), field(rows));
        let (header_count, headers) = (u32::from_ne_bytes(bytes(rows)), *rows);
        (0..2 * header_count).for_each(|_| _ = field(rows));
        let (status, late) = (STATUSES[usize::from(status)], late == 1);
        Self {
            topic,
            partition,
            offset,
            timestamp,
            status,
            late,
            key,
            value,
            header_count,
            headers,
        }
    }

    pub fn headers(&self) -> impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + Clone + use<'a> {
        let mut rest = self.headers;
        (0..self.header_count)
            .map(move |_| (field(&mut rest).unwrap_or_default(), field(&mut rest)))
    }
}

#[inline]
fn bytes<const N: usize>(rows: &mut &[u8]) -> [u8; N] {
    let (bytes, rest) = rows.split_first_chunk().expect("rows are whole");
    *rows = rest;
    *bytes
}

#[inline]
fn field<'a>(rows: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = Some(u32::from_ne_bytes(bytes(rows))).filter(|&length| length != NULL)?;
    rows.split_off(..length as usize)
}
