//! Flat CSV's heading must name every column, so its rows wait in a temporary file until the last
//! one has been seen.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::sync::Arc;

use super::Error;
use super::framing::Framing;
use crate::Stop;
use crate::output::csv::heading;
use crate::output::flat::{Fields, Flat, FlatRow, MAX_FIELDS, OVERFLOW, ROOT};

/// Short rows grow a lot in a wide table, so output is handed over in pieces of about this size.
const PIECE_BYTES: usize = 256 << 10;

pub(super) struct Spool {
    flat: Arc<Flat>,
    file: File,
    /// The sizes of the runs of rows in the file.
    runs: Vec<usize>,
    /// The fields that have a cell, in the order of their first.
    used: Vec<usize>,
    is_used: Vec<bool>,
    table: Option<Table>,
}

/// The second pass.
struct Table {
    /// By field.
    columns: Vec<usize>,
    width: usize,
    runs: std::vec::IntoIter<usize>,
    run: Vec<u8>,
    /// How much of `run` is written.
    done: usize,
}

impl Spool {
    pub fn new(flat: Arc<Flat>) -> Result<Self, Error> {
        let (file, is_used) = (tempfile::tempfile()?, vec![false; MAX_FIELDS + 1]);
        Ok(Self { flat, file, runs: Vec::new(), used: Vec::new(), is_used, table: None })
    }
}

impl Framing for Spool {
    fn add(&mut self, rows: Vec<u8>) -> Result<Vec<u8>, Error> {
        let mut rest = &rows[..];
        while let Some(row) = FlatRow::take(&mut rest) {
            for (field, _) in row.cells() {
                if !self.is_used[field] {
                    self.is_used[field] = true;
                    self.used.push(field);
                }
            }
        }
        if self.is_used[usize::from(OVERFLOW)] {
            return Err(Error::TooManyColumns);
        }
        self.file.write_all(&rows)?;
        self.runs.push(rows.len());
        Ok(Vec::new())
    }

    /// Whoever interrupts it does not want to wait for the second pass.
    fn keeps_rows(&self, stop: Stop) -> bool {
        stop != Stop::Cancelled
    }

    fn close(&mut self, _: bool) -> Result<Vec<u8>, Error> {
        if let Some(table) = &mut self.table {
            return Ok(table.next_piece(&mut self.file)?);
        }
        let (order, names) = arrange(&self.flat.fields.read().expect("not poisoned"), &self.used);
        let mut columns = vec![0; MAX_FIELDS];
        order.iter().enumerate().for_each(|(column, &field)| columns[field] = column);
        self.file.rewind()?;
        let runs = std::mem::take(&mut self.runs).into_iter();
        self.table = Some(Table { columns, width: order.len(), runs, run: Vec::new(), done: 0 });
        Ok(heading(names.iter().map(String::as_str)))
    }
}

/// The `used` fields in the order of their columns, and their headings. Members stay with their
/// parent, and otherwise what came first goes first.
fn arrange(fields: &Fields, used: &[usize]) -> (Vec<usize>, Vec<String>) {
    let path = |field: usize| {
        let parent = |&field: &usize| Some(usize::from(fields.nodes[field].parent));
        let upwards = std::iter::successors(Some(field), parent);
        let mut path = Vec::from_iter(upwards.take_while(|&field| field != usize::from(ROOT)));
        path.reverse();
        path
    };
    let mut ranks = HashMap::new();
    let mut order = used.to_vec();
    let mut rank = |field| {
        let next = ranks.len();
        *ranks.entry(field).or_insert(next)
    };
    order.sort_by_cached_key(|&field| Vec::from_iter(path(field).into_iter().map(&mut rank)));

    let name = |field: usize, quotes_dots: bool| {
        let step = |field: usize| match &*fields.nodes[field].name {
            name if quotes_dots && name.contains('.') => format!("\"{name}\""),
            name => name.to_owned(),
        };
        Vec::from_iter(path(field).into_iter().map(step)).join(".")
    };
    let mut uses: HashMap<_, usize> = HashMap::new();
    order.iter().for_each(|&field| *uses.entry(name(field, false)).or_default() += 1);
    let names = order.iter().map(|&field| name(field, uses[&name(field, false)] > 1)).collect();
    (order, names)
}

impl Table {
    fn next_piece(&mut self, file: &mut File) -> io::Result<Vec<u8>> {
        if self.done == self.run.len() {
            self.run.resize(self.runs.next().unwrap_or(0), 0);
            file.read_exact(&mut self.run)?;
            self.done = 0;
        }
        let mut out = Vec::with_capacity(self.run.len().min(PIECE_BYTES));
        let (mut rest, mut spans) = (&self.run[self.done..], Vec::new());
        while out.len() < PIECE_BYTES
            && let Some(row) = FlatRow::take(&mut rest)
        {
            self.write_row(&row, &mut spans, &mut out);
        }
        self.done = self.run.len() - rest.len();
        Ok(out)
    }

    /// `spans` is scratch space for the columns and the text of cells that are neighbours in both.
    #[inline]
    fn write_row(
        &self,
        row: &FlatRow<'_>,
        spans: &mut Vec<(Range<usize>, Range<usize>)>,
        out: &mut Vec<u8>,
    ) {
        let (mut columns, mut text) = (0..0, 0..0);
        for (field, length) in row.cells() {
            let column = self.columns[field];
            if column != columns.end {
                spans.push((columns, text.clone()));
                (columns, text) = (column..column, text.end..text.end);
            }
            (columns.end, text.end) = (columns.end + 1, text.end + length);
        }
        spans.push((columns, text));
        spans.sort_unstable_by_key(|(columns, _)| (columns.start, columns.end));
        let (start, mut next) = (out.len(), 0);
        for (columns, text) in spans.drain(..) {
            out.resize(out.len() + columns.start - next, b',');
            out.extend_from_slice(&row.text[text]);
            next = columns.end;
        }
        out.resize(out.len() + self.width - next, b',');
        out.pop();
        // Parsers pass over an empty line.
        if out.len() == start {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }
}
