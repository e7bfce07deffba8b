//! An EDN map on a line for each record.

use ksift_formats::{Arena, Decoded, Decoder, Part, Record, Value, write_edn};

use super::members::{Members, SELECTED, Shape, describe_header};
use super::style::value_of;
use super::{Field, Found, Render, RowWriter, TextStyle};

/// A row begins with a newline, and does not end with one.
pub(crate) struct Edn(pub Shape);

impl Render for Edn {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut describer = self.0.describer();
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            out.push(b'\n');
            write_map(out, |map| describer.describe(found, decoder, map))
        })
    }
}

struct Map<'a> {
    out: &'a mut Vec<u8>,
    punctuation: &'static [u8],
}

/// `fill` must give it a member.
fn write_map<T>(out: &mut Vec<u8>, fill: impl FnOnce(&mut Map<'_>) -> T) -> T {
    let outcome = fill(&mut Map { out, punctuation: b"{:" });
    out.push(b'}');
    outcome
}

impl Map<'_> {
    fn keyword(&mut self, name: &str) {
        self.out.extend_from_slice(std::mem::replace(&mut self.punctuation, b", :"));
        self.out.extend_from_slice(name.as_bytes());
        self.out.push(b' ');
    }
}

impl Members for Map<'_> {
    fn member(&mut self, name: &'static str, value: Value<'_>) {
        self.keyword(name);
        write_edn(value, self.out);
    }

    fn part(&mut self, name: &'static str, decoded: &Decoded<'_>, style: TextStyle, arena: &Arena) {
        self.member(name, value_of(&decoded.body, style, arena));
    }

    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool {
        let mut undecodable = false;
        self.keyword(Field::Headers.name());
        self.out.push(b'[');
        for (place, header) in record.headers.iter().enumerate() {
            if place > 0 {
                self.out.push(b' ');
            }
            let decoded = decoder.decode(record, Part::Header(place));
            undecodable |= decoded.error().is_some();
            write_map(self.out, |map| describe_header(header.name, &decoded, arena, map));
        }
        self.out.push(b']');
        undecodable
    }

    fn selected(&mut self, cells: &[(&str, Value<'_>)]) {
        self.member(SELECTED, Value::Object(cells));
    }
}
