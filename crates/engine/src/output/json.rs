//! A JSON object for each record: on a line of its own, or as an item of an array.

use ksift_formats::{Arena, Body, Decoded, Decoder, Part, Record, Value};

use super::members::{ESCAPED, Members, SELECTED, Shape, describe_header};
use super::style::{text_of, value_of, write_pretty};
use super::{Field, Found, Layout, Render, RowWriter, TextStyle};
use crate::Plan;

pub struct Json {
    shape: Shape,
    /// A row then begins with a comma and a newline, and does not end with one.
    in_array: bool,
    escaped: bool,
}

impl Json {
    /// JSONL, as the command line prints it.
    pub fn lines(plan: &Plan) -> Self {
        Self::on_lines(Shape::new(plan, &Layout::default()))
    }

    pub(crate) fn on_lines(shape: Shape) -> Self {
        Self { shape, in_array: false, escaped: false }
    }

    pub(crate) fn in_array(shape: Shape, escaped: bool) -> Self {
        Self { shape, in_array: true, escaped }
    }
}

impl Render for Json {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let Self { ref shape, in_array, escaped } = *self;
        let Layout { key_style, value_style, .. } = shape.layout;
        let indented = in_array && [key_style, value_style] != [TextStyle::Raw; 2];
        let mut describer = shape.describer();
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            if in_array {
                out.extend_from_slice(b",\n");
            }
            let mut object = Object { indented, ..Object::open(out, escaped) };
            let undecodable = describer.describe(found, decoder, &mut object);
            if escaped {
                object.member(ESCAPED, Value::Bool(true));
            }
            object.close();
            if !in_array {
                out.push(b'\n');
            }
            undecodable
        })
    }
}

/// An object that is being written. It must be given a member.
struct Object<'a> {
    out: &'a mut Vec<u8>,
    /// What goes before the next member.
    punctuation: u8,
    escaped: bool,
    indented: bool,
}

impl<'a> Object<'a> {
    #[inline(always)]
    fn open(out: &'a mut Vec<u8>, escaped: bool) -> Self {
        Self { out, punctuation: b'{', escaped, indented: false }
    }

    #[inline(always)]
    fn name(&mut self, name: &str) {
        let punctuation = std::mem::replace(&mut self.punctuation, b',');
        if self.indented {
            self.out.push(punctuation);
            return self.out.extend(format!("\n  \"{name}\": ").bytes());
        }
        self.out.extend_from_slice(&[punctuation, b'"']);
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
    }

    #[inline(always)]
    fn close(self) {
        if self.indented {
            self.out.push(b'\n');
        }
        self.out.push(b'}');
    }
}

impl Members for Object<'_> {
    #[inline(always)]
    fn member(&mut self, name: &'static str, value: Value<'_>) {
        self.name(name);
        match value {
            Value::Text(text) => ksift_formats::write_json_string(text, self.out),
            Value::Number(number) => number.write_json(self.out),
            _ => value.write_json(self.out),
        }
    }

    #[inline(always)]
    fn part(&mut self, name: &'static str, decoded: &Decoded<'_>, style: TextStyle, arena: &Arena) {
        self.name(name);
        match (&decoded.body, style) {
            _ if self.escaped => text_of(decoded, style, arena).write_json(self.out),
            (body @ Body::Json(_), TextStyle::Pretty | TextStyle::Sorted) => {
                let value = value_of(body, style, arena);
                match self.indented {
                    true => write_pretty(value, 1, self.out),
                    false => value.write_json(self.out),
                }
            }
            _ => decoded.write_json(self.out),
        }
    }

    #[inline(always)]
    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool {
        self.name(Field::Headers.name());
        write_headers(record, decoder, self.escaped, arena, self.out)
    }

    fn selected(&mut self, cells: &[(&str, Value<'_>)]) {
        self.member(SELECTED, Value::Object(cells));
    }
}

/// Appends the headers as an array, and gives whether one of them is undecodable.
pub(super) fn write_headers(
    record: &Record<'_>,
    decoder: &mut Decoder,
    escaped: bool,
    arena: &Arena,
    out: &mut Vec<u8>,
) -> bool {
    let mut undecodable = false;
    out.push(b'[');
    for (place, header) in record.headers.iter().enumerate() {
        if place > 0 {
            out.push(b',');
        }
        let decoded = decoder.decode(record, Part::Header(place));
        undecodable |= decoded.error().is_some();
        let mut object = Object::open(out, escaped);
        describe_header(header.name, &decoded, arena, &mut object);
        object.close();
    }
    out.push(b']');
    undecodable
}
