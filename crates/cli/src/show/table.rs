//! Records as a table, a line each. It is printed as they are found, so the columns are fixed first.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use jiff::tz::TimeZone;
use ksift_engine::output::RowWriter;
use ksift_engine::{Found, Plan, Render, time};
use ksift_filter::{Matcher, Parts};
use ksift_formats::{Decoder, Part};

use super::line::{Line, QUIET, WARNING, paint};

/// For the value, where there is no terminal to fit.
const PIPED_COLUMNS: usize = 2000;
/// With less than this left for the value, a row takes a second line.
const FEWEST_VALUE_COLUMNS: usize = 40;

pub struct Table {
    matcher: Arc<Matcher>,
    searched: Parts,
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
    key: usize,
    /// A key may push the value aside, up to here.
    longest_key: usize,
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
            key: 14,
            longest_key: screen.map_or(200, |screen| (screen / 4).clamp(14, 40)),
            screen,
        };
        Self {
            matcher: plan.matcher().clone(),
            searched: plan.query().conditions.parts,
            zone: plan.zone().clone(),
            colour,
            widths,
        }
    }

    pub fn heading(&self) -> String {
        let time = self.zone.iana_name().map_or("TIME".to_owned(), |zone| format!("TIME ({zone})"));
        let place = self.place(&time, "TOPIC", "P", "OFFSET");
        let mut heading = String::new();
        paint(
            &format!("{place}{:key$}  VALUE", "KEY", key = self.widths.key),
            anstyle::Style::new().bold(),
            self.colour,
            &mut heading,
        );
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

    fn write_row(&self, found: &Found<'_>, decoder: &mut Decoder, out: &mut String) -> bool {
        let record = &found.record;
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

        let time = show_time(record.timestamp, &self.zone);
        let place = self.place(
            &time,
            record.topic,
            &record.partition.to_string(),
            &record.offset.to_string(),
        );
        let mut used = paint(&place, QUIET, self.colour, out);
        let key_columns = key.write(self.widths.longest_key, self.colour, out);
        let gap = self.widths.key.saturating_sub(key_columns) + 2;
        _ = write!(out, "{:gap$}", "");
        used += key_columns + gap;
        for label in found.status.label().into_iter().chain(found.late.then_some("late")) {
            used += paint(&format!("[{label}] "), WARNING, self.colour, out);
        }
        let columns =
            self.widths.screen.map_or(PIPED_COLUMNS, |screen| match screen.saturating_sub(used) {
                left @ FEWEST_VALUE_COLUMNS.. => left,
                _ => (2 * screen).saturating_sub(used).max(FEWEST_VALUE_COLUMNS),
            });
        rest.write(columns, self.colour, out);
        out.push('\n');
        undecodable
    }
}

impl Render for Table {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut row = String::new();
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            row.clear();
            let undecodable = self.write_row(found, decoder, &mut row);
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
