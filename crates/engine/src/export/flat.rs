//! Flat CSV's heading must name every column, so its rows wait in a temporary file until the last
//! one has been seen.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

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
    /// Set once the second pass has begun.
    pieces: Option<Receiver<io::Result<Vec<u8>>>>,
}

/// The second pass.
struct Table {
    /// By field.
    columns: Vec<usize>,
    width: usize,
}

impl Spool {
    pub fn new(flat: Arc<Flat>) -> Result<Self, Error> {
        let (file, is_used) = (tempfile::tempfile()?, vec![false; MAX_FIELDS + 1]);
        Ok(Self { flat, file, runs: Vec::new(), used: Vec::new(), is_used, pieces: None })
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
        if let Some(pieces) = &self.pieces {
            return Ok(pieces.recv().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))?);
        }
        let (order, names) = arrange(&self.flat.fields.read().expect("not poisoned"), &self.used);
        let mut columns = vec![0; MAX_FIELDS];
        order.iter().enumerate().for_each(|(column, &field)| columns[field] = column);
        let table = Table { columns, width: order.len() };
        let (file, runs) = (self.file.try_clone()?, std::mem::take(&mut self.runs));
        // On a thread of its own, it makes the next piece while the last one is written.
        let (sender, pieces) = sync_channel(2);
        thread::Builder::new().spawn(move || {
            let send = |piece| sender.send(Ok(piece)).map_err(io::Error::other);
            _ = sender.send(table.write(file, &runs, send).map(|()| Vec::new()));
        })?;
        self.pieces = Some(pieces);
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
    fn write(
        &self,
        mut file: File,
        runs: &[usize],
        send: impl Fn(Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        file.rewind()?;
        let (mut run, mut spans) = (Vec::new(), Vec::new());
        for &size in runs {
            run.resize(size, 0);
            file.read_exact(&mut run)?;
            let mut rest = &run[..];
            while !rest.is_empty() {
                let mut piece = Vec::with_capacity(rest.len());
                while piece.len() < PIECE_BYTES
                    && let Some(row) = FlatRow::take(&mut rest)
                {
                    self.write_row(&row, &mut spans, &mut piece);
                }
                send(piece)?;
            }
        }
        Ok(())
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
