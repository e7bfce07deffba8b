//! Records as a table, a line each. It is printed as they are found, so the columns are fixed first.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use jiff::tz::TimeZone;
use ksift_engine::output::RowWriter;
use ksift_engine::{Found, Plan, Render, time};
use ksift_filter::{Gap, Matcher, Parts, Projection, Projector};
use ksift_formats::{Decoder, Part, Record};
use unicode_width::UnicodeWidthStr;

use super::line::{Line, QUIET, WARNING, paint};

const CELL_COLUMNS: usize = 14;
/// For the value, where there is no terminal to fit.
const PIPED_COLUMNS: usize = 2000;
/// With less than this left for the value, a row takes a second line.
const FEWEST_VALUE_COLUMNS: usize = 40;

pub struct Table {
    matcher: Arc<Matcher>,
    searched: Parts,
    projection: Option<Projection>,
    /// The heading and width of each column after the offset.
    columns: Vec<(String, usize)>,
    zone: TimeZone,
    colour: bool,
    widths: Widths,
}

struct Widths {
    time: usize,
    /// Zero if there is only one topic.
    topic: usize,
    partition: usize,
    offset: usize,
    /// A cell may push the next aside, up to here. The last takes the rest of the line.
    longest_cell: usize,
    screen: Option<usize>,
}

impl Table {
    pub fn new(plan: &Plan, colour: bool) -> Self {
        let digits = |number: i64| number.to_string().len();
        let screen =
            terminal_size::terminal_size_of(io::stdout()).filter(|_| io::stdout().is_terminal());
        let screen = screen.map(|(width, _)| usize::from(width.0));
        let topics = plan.topics();
        let has_one_topic =
            matches!(&plan.query().topics, ksift_engine::Topics::Names(_)) && topics.len() == 1;
        let widths = Widths {
            time: show_time(jiff::Timestamp::now().as_millisecond(), plan.zone()).len(),
            topic: if has_one_topic {
                0
            } else {
                topics.iter().map(|topic| topic.len()).fold("TOPIC".len(), usize::max)
            },
            partition: digits(plan.greatest_partition().into()),
            offset: digits(plan.greatest_offset()).max("OFFSET".len()),
            longest_cell: screen.map_or(200, |screen| (screen / 4).clamp(CELL_COLUMNS, 40)),
            screen,
        };
        let labels: Vec<_> = plan
            .projection()
            .map_or(vec!["KEY", "VALUE"], |projection| projection.labels().collect());
        Self {
            projection: plan.projection().cloned(),
            columns: labels
                .iter()
                .map(|&label| (label.to_owned(), label.width().max(CELL_COLUMNS)))
                .collect(),
            matcher: plan.matcher().clone(),
            searched: plan.query().conditions.parts,
            zone: plan.zone().clone(),
            colour,
            widths,
        }
    }

    pub fn heading(&self) -> String {
        let time = self.zone.iana_name().map_or("TIME".to_owned(), |zone| format!("TIME ({zone})"));
        let mut text = self.place(&time, "TOPIC", "P", "OFFSET");
        text.extend(self.columns.iter().map(|(label, width)| format!("{label:width$}  ")));
        let mut heading = String::new();
        paint(text.trim_end(), anstyle::Style::new().bold(), self.colour, &mut heading);
        heading + "\n"
    }

    fn place(&self, time: &str, topic: &str, partition: &str, offset: &str) -> String {
        let widths = &self.widths;
        let topic =
            if widths.topic == 0 { String::new() } else { format!("{topic:0$}  ", widths.topic) };
        format!(
            "{time:0$}  {topic}{partition:>1$}  {offset:>2$}  ",
            widths.time, widths.partition, widths.offset
        )
    }

    /// The key, and the value with the headers; and whether one of them is undecodable.
    fn parts(&self, record: &Record<'_>, decoder: &mut Decoder) -> (Vec<Line>, bool) {
        let matcher = |searched: bool| searched.then_some(&*self.matcher);
        let mut undecodable = false;
        let mut push = |line: &mut Line, part, searched| {
            let decoded = decoder.decode(record, part);
            undecodable |= decoded.error().is_some();
            line.push_part(&decoded, matcher(searched));
        };
        let (mut key, mut rest) = (Line::default(), Line::default());
        push(&mut key, Part::Key, self.searched.key);
        push(&mut rest, Part::Value, self.searched.value);
        for (place, header) in record.headers.iter().enumerate() {
            rest.push(if place == 0 { "  │ " } else { ", " }, QUIET);
            rest.push_searched(
                &String::from_utf8_lossy(header.name),
                matcher(self.searched.headers),
            );
            rest.push("=", QUIET);
            push(&mut rest, Part::Header(place), self.searched.headers);
        }
        (vec![key, rest], undecodable)
    }

    /// The projection's columns, and whether they needed an undecodable part.
    fn selected(
        &self,
        record: &Record<'_>,
        projector: &mut Projector,
        decoder: &mut Decoder,
    ) -> (Vec<Line>, bool) {
        let (cells, gap) = projector.cells(record, decoder);
        let line = |cell: &Option<String>| {
            let mut line = Line::default();
            line.push_text(cell.as_deref(), Some(&self.matcher));
            line
        };
        let mut lines: Vec<_> = cells.iter().map(line).collect();
        if let Some((gap, last)) = gap.as_ref().zip(lines.last_mut()) {
            last.push(&format!("  <incomplete: {gap}>"), WARNING);
        }
        (lines, matches!(gap, Some(Gap::Undecodable { .. })))
    }

    fn write_row(&self, found: &Found<'_>, cells: &[Line], out: &mut String) {
        let record = &found.record;
        let (last, cells) = cells.split_last().expect("a table has a column");
        let time = show_time(record.timestamp, &self.zone);
        let place = self.place(
            &time,
            record.topic,
            &record.partition.to_string(),
            &record.offset.to_string(),
        );
        let mut used = paint(&place, QUIET, self.colour, out);
        for (cell, (_, width)) in cells.iter().zip(&self.columns) {
            let taken = cell.write(self.widths.longest_cell.max(*width), self.colour, out);
            let gap = width.saturating_sub(taken) + 2;
            _ = write!(out, "{:gap$}", "");
            used += taken + gap;
        }
        for label in found.status.label().into_iter().chain(found.late.then_some("late")) {
            used += paint(&format!("[{label}] "), WARNING, self.colour, out);
        }
        let columns =
            self.widths.screen.map_or(PIPED_COLUMNS, |screen| match screen.saturating_sub(used) {
                left @ FEWEST_VALUE_COLUMNS.. => left,
                _ => (2 * screen).saturating_sub(used).max(FEWEST_VALUE_COLUMNS),
            });
        last.write(columns, self.colour, out);
        out.push('\n');
    }
}

impl Render for Table {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut row = String::new();
        let mut projector = self.projection.as_ref().map(Projection::projector);
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            row.clear();
            let (cells, undecodable) = match &mut projector {
                Some(projector) => self.selected(&found.record, projector, decoder),
                None => self.parts(&found.record, decoder),
            };
            self.write_row(found, &cells, &mut row);
            out.extend_from_slice(row.as_bytes());
            undecodable
        })
    }
}

pub(super) fn show_time(timestamp: i64, zone: &TimeZone) -> String {
    match timestamp {
        -1 => "<no timestamp>".to_owned(),
        0 => "<timestamp 0>".to_owned(),
        _ => time::show(timestamp, zone).unwrap_or_else(|| timestamp.to_string()),
    }
}
