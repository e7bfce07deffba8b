//! CSV: a heading that names the columns, or else two columns, key and value.

use super::members::{Cell, Ignored, Members, is_known};
use super::rows::{Row, Rows};
use super::text::TextFile;
use super::{Error, Source, Used};
use crate::output::cell::unguarded;
use crate::output::members::{KEY, VALUE};
use crate::write::Draft;

const DELIMITERS: [(u8, &str); 4] =
    [(b',', "commas"), (b';', "semicolons"), (b'\t', "tabs"), (b'|', "bars")];
/// The heading must be among so many rows, which also tell the delimiter.
const SAMPLE_ROWS: usize = 10;
/// Enough of a cell to tell a heading by.
const SAMPLE_BYTES: usize = 200;
const ADVICE: &str = "put the heading key,value just above the first record";

pub(super) struct Csv {
    rows: Rows,
    names: Vec<String>,
    has_heading: bool,
    /// The cells that a row must have. Some programs leave out empty ones at its end.
    needed: usize,
    /// Whether ksift wrote it, and so guarded its formulas.
    is_guarded: bool,
    used: Used,
    notices: Vec<String>,
    ignored: Ignored,
}

/// The first rows, as one delimiter splits them. It ends at a fault, which reading will report.
struct Sample {
    delimiter: (u8, &'static str),
    rows: Vec<Row>,
}

impl Sample {
    fn take(file: &TextFile, delimiter: (u8, &'static str)) -> Self {
        let mut rows = Rows::new(file.text(), delimiter.0);
        let mut sample = Self { delimiter, rows: Vec::new() };
        while sample.rows.len() < SAMPLE_ROWS
            && let Ok(Some(row)) = rows.next()
        {
            let start = |cell: &String| cell[..cell.floor_char_boundary(SAMPLE_BYTES)].to_owned();
            sample.rows.push(Row { cells: row.cells.iter().map(start).collect(), ..row });
        }
        sample
    }

    /// The place of the first row that names the column of values, flat or not.
    fn heading(&self) -> Option<usize> {
        self.rows.iter().enumerate().position(|(place, row)| {
            let names = names(row);
            let known = names.iter().filter(|name| is_known(name)).count();
            let has_value = names.iter().any(|name| name == VALUE.body);
            // Further down, a lone `value` is more likely a record's.
            known >= 2 && (has_value || row.width() > 2) || has_value && place == 0
        })
    }

    fn has_two_columns(&self) -> bool {
        let fits = |row: &Row| row.cells.len() >= 2 && row.width() <= 2;
        self.rows.first().is_some_and(fits)
    }
}

fn names(row: &Row) -> Vec<String> {
    let name =
        |cell: &String| cell.trim().trim_matches('"').to_lowercase().replace([' ', '-'], "_");
    row.cells[..row.width()].iter().map(name).collect()
}

impl Csv {
    pub fn new(file: &TextFile, used: Used) -> Result<Self, Error> {
        let samples = DELIMITERS.map(|delimiter| Sample::take(file, delimiter));
        let headed = samples.iter().find_map(|sample| Some((sample, sample.heading()?)));
        if let Some((sample, place)) = headed {
            return Ok(Self { used, ..Self::with_heading(file, sample, place)? });
        }
        // Values often hold the other delimiters, and keys seldom do.
        let fitting = samples.iter().filter(|sample| sample.has_two_columns());
        let sample = fitting.min_by_key(|sample| sample.rows[0].cells[0].len());
        if let Some(first) = sample.map(|sample| &sample.rows[0]).filter(|row| row.width() == 1) {
            return Err(Error::at(
                first.line,
                format!("this could be a title or a record: {ADVICE}"),
            ));
        }
        let names = [KEY.body, VALUE.body].map(String::from).into();
        let mut csv = Self::open(file, sample.unwrap_or(&samples[0]), names);
        csv.notices.push("no heading, so the columns are key and value".to_owned());
        Ok(csv)
    }

    fn open(file: &TextFile, sample: &Sample, names: Vec<String>) -> Self {
        let (delimiter, word) = sample.delimiter;
        let matters = |name: &String| {
            [KEY.body, KEY.format, VALUE.body, VALUE.format, "headers"].contains(&&**name)
        };
        Self {
            rows: Rows::new(file.text(), delimiter),
            has_heading: false,
            needed: names.iter().rposition(matters).map_or(0, |last| last + 1),
            is_guarded: names.iter().any(|name| name == VALUE.format || name == VALUE.error),
            names,
            notices: Vec::from_iter((delimiter != b',').then(|| format!("{word} part the cells"))),
            used: Used::default(),
            ignored: Ignored::default(),
        }
    }

    fn with_heading(file: &TextFile, sample: &Sample, place: usize) -> Result<Self, Error> {
        let (titles, heading) = (&sample.rows[..place], &sample.rows[place]);
        let names = names(heading);
        let filled = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
        let count = |name: &str| names.iter().filter(|other| *other == name).count();
        let is_flat =
            |name: &String| ["key.", "value.", "headers."].iter().any(|at| name.starts_with(at));
        let (first, others) = heading.cells[..names.len()].split_at(1);
        let is_spaced = |cell: &String| cell.starts_with(' ');
        let refusal = if names.iter().any(is_flat) {
            "flat CSV has lost its values' types, so it cannot be imported: export as csv or jsonl"
        } else if count(VALUE.body) == 0 {
            "the heading names no `value` column"
        } else if names.iter().any(|name| is_known(name) && count(name) > 1) {
            "the heading names a column twice"
        } else if !others.is_empty() && others.iter().all(is_spaced) && !is_spaced(&first[0]) {
            "a space follows each delimiter, and would be sent with the cell: take those out"
        } else if names.len() == 2 && !names.iter().all(|name| is_known(name)) {
            &format!("this could be a heading or a record: {ADVICE}")
        } else if titles.iter().any(|title| filled(title) >= filled(heading)) {
            "this looks like a heading, but what is above it looks like records: put it first"
        } else {
            let mut csv = Self { has_heading: true, ..Self::open(file, sample, names) };
            (0..=place).try_for_each(|_| csv.rows.next().map(drop))?;
            if place > 0 {
                csv.notices
                    .push(format!("left out: what is above the heading on line {}", heading.line));
            }
            return Ok(csv);
        };
        Err(Error::at(heading.line, refusal))
    }
}

impl Source for Csv {
    fn next(&mut self) -> Result<Option<(u64, Draft)>, Error> {
        let Some(row) = self.rows.next()? else { return Ok(None) };
        if row.cells.len() < self.needed || row.width() > self.names.len() {
            let (found, expected) = (row.cells.len(), self.names.len());
            let rule = match self.has_heading {
                true => format!("the heading has {expected}"),
                false => {
                    "without a heading that names a `value` column it must have 2, key and value"
                        .into()
                }
            };
            let advice =
                if found > expected { "; quote a cell that holds the delimiter" } else { "" };
            let cells = if found == 1 { "cell" } else { "cells" };
            return Err(Error::at(
                row.line,
                format!("the row has {found} {cells}, but {rule}{advice}"),
            ));
        }
        let is_name = |(cell, name): (&String, &String)| cell.eq_ignore_ascii_case(name);
        if self.names.len() > 2 && row.cells.iter().zip(&self.names).all(is_name) {
            return Err(Error::at(row.line, "the heading is repeated here: remove it"));
        }
        let cells =
            row.cells.iter().map(|cell| if self.is_guarded { unguarded(cell) } else { cell });
        let members = self.names.iter().map(From::from).zip(cells.map(Cell::Text));
        let draft = Members(members.collect()).draft(self.used, &mut self.ignored);
        Ok(Some((row.line, draft.map_err(|reason| Error::at(row.line, reason))?)))
    }

    fn notices(&self) -> Vec<String> {
        self.notices.iter().cloned().chain(self.ignored.notice("columns")).collect()
    }
}
