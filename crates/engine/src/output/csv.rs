//! CSV with the same columns whatever the records hold.

use std::ops::Range;

use ksift_formats::{Arena, Decoded, Decoder, Record, Value};

use super::cell::write_cell;
use super::json::write_headers;
use super::members::{Members, Shape};
use super::style::text_of;
use super::{Field, Found, Render, RowWriter, TextStyle};

pub(crate) struct Csv {
    shape: Shape,
    /// Each column's member, or `None` for those of the projection.
    columns: Vec<Option<&'static str>>,
}

impl Csv {
    pub fn new(shape: Shape) -> Self {
        let (names, place) = shape.columns();
        let mut columns = Vec::from_iter(names.into_iter().map(Some));
        columns.splice(place..place, vec![None; shape.labels().len()]);
        Self { shape, columns }
    }

    pub fn heading(&self) -> Vec<u8> {
        let labels = self.shape.labels();
        let mut labels = labels.iter().map(String::as_str);
        heading(self.columns.iter().filter_map(|name| name.or_else(|| labels.next())))
    }
}

pub(crate) fn heading<'a>(names: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut line = Vec::new();
    for name in names {
        write_cell(Value::Text(name), &mut line);
        line.push(b',');
    }
    end_line(&mut line);
    line
}

/// Turns the comma after the last cell into a newline.
fn end_line(out: &mut [u8]) {
    if let Some(last) = out.last_mut() {
        *last = b'\n';
    }
}

impl Render for Csv {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut describer = self.shape.describer();
        let cells = vec![0..0; self.columns.len()];
        let mut row = Row { columns: &self.columns, cells, text: Vec::new(), json: Vec::new() };
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            let undecodable = describer.describe(found, decoder, &mut row);
            for cell in &mut row.cells {
                out.extend_from_slice(&row.text[std::mem::take(cell)]);
                out.push(b',');
            }
            end_line(out);
            row.text.clear();
            undecodable
        })
    }
}

/// Cells in the order in which they come, and where each column's lies.
struct Row<'a> {
    columns: &'a [Option<&'static str>],
    cells: Vec<Range<usize>>,
    text: Vec<u8>,
    json: Vec<u8>,
}

impl Row<'_> {
    fn place(&self, column: Option<&str>) -> usize {
        self.columns.iter().position(|known| *known == column).expect("every member has a column")
    }

    fn put(&mut self, place: usize, value: Value<'_>) {
        let start = self.text.len();
        write_cell(value, &mut self.text);
        self.cells[place] = start..self.text.len();
    }
}

impl Members for Row<'_> {
    fn member(&mut self, name: &'static str, value: Value<'_>) {
        self.put(self.place(Some(name)), value);
    }

    fn part(&mut self, name: &'static str, decoded: &Decoded<'_>, style: TextStyle, arena: &Arena) {
        self.member(name, text_of(decoded, style, arena));
    }

    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool {
        let mut json = std::mem::take(&mut self.json);
        json.clear();
        let undecodable = write_headers(record, decoder, true, arena, &mut json);
        self.member(Field::Headers.name(), Value::Text(str::from_utf8(&json).expect("it is JSON")));
        self.json = json;
        undecodable
    }

    fn selected(&mut self, cells: &[(&str, Value<'_>)]) {
        for (place, &(_, value)) in (self.place(None)..).zip(cells) {
            self.put(place, value);
        }
    }
}
