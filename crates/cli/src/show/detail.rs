//! One record in full, a field on each line.

use std::fmt::Write;

use jiff::tz::TimeZone;
use ksift_engine::output::RowWriter;
use ksift_engine::{Found, Plan, Render};
use ksift_formats::{Decoder, Part};

use super::line::{Line, QUIET, paint};
use super::table::show_time;

/// A part is cut here. `--part` and `-o jsonl` give all of it.
const MOST_COLUMNS: usize = 20_000;

pub struct Detail {
    zone: TimeZone,
    colour: bool,
}

impl Detail {
    pub fn new(plan: &Plan, colour: bool) -> Self {
        Self { zone: plan.zone().clone(), colour }
    }

    fn write_record(&self, found: &Found<'_>, decoder: &mut Decoder, out: &mut String) -> bool {
        let record = &found.record;
        let mut field = |name: &str, line: Line| {
            paint(&format!("{name:12}"), QUIET, self.colour, out);
            line.write(MOST_COLUMNS, self.colour, out);
            out.push('\n');
        };
        let plain = |text: &str| {
            let mut line = Line::default();
            line.push_searched(text, None);
            line
        };
        field(
            "record",
            plain(&format!(
                "{}, partition {}, offset {}",
                record.topic, record.partition, record.offset
            )),
        );
        field("time", plain(&show_time(record.timestamp, &self.zone)));
        if let Some(label) = found.status.label() {
            field("transaction", plain(label));
        }

        let headers = record.headers.iter().enumerate();
        let headers = headers.map(|(place, header)| {
            ("header", format!("{}=", String::from_utf8_lossy(header.name)), Part::Header(place))
        });
        let payloads = [("key", String::new(), Part::Key), ("value", String::new(), Part::Value)];
        let mut undecodable = false;
        for (name, prefix, part) in headers.chain(payloads) {
            let decoded = decoder.decode(record, part);
            undecodable |= decoded.error().is_some();
            let mut line = plain(&prefix);
            line.push_part(&decoded, None);
            if let (Part::Key | Part::Value, Some(bytes)) = (part, record.bytes(part)) {
                let mut about = format!("  ({}, {} bytes", decoded.format, bytes.len());
                decoded.schema_id.inspect(|id| _ = write!(about, ", schema {id}"));
                line.push(&(about + ")"), QUIET);
            }
            field(name, line);
        }
        undecodable
    }
}

impl Render for Detail {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            let mut text = String::new();
            let undecodable = self.write_record(found, decoder, &mut text);
            out.extend_from_slice(text.as_bytes());
            undecodable
        })
    }
}
