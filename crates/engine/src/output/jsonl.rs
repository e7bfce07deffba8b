//! One JSON object on a line for each record.

use ksift_filter::{Gap, Projection, Projector};
use ksift_formats::{Body, Decoded, Decoder, Part, write_json_string};

use super::{Found, Render, RowWriter};

/// With a projection, an object `selected` stands in place of key, value and headers.
#[derive(Default)]
pub struct JsonLines(pub Option<Projection>);

impl Render for JsonLines {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut projector = self.0.as_ref().map(Projection::projector);
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            write_record(found, projector.as_mut(), decoder, out)
        })
    }
}

/// The names of the fields that describe the key, or the value, with their punctuation.
struct Fields {
    body: &'static str,
    format: &'static str,
    schema_id: &'static str,
    error: &'static str,
}

const KEY: Fields = Fields {
    body: ",\"key\":",
    format: ",\"key_format\":",
    schema_id: ",\"key_schema_id\":",
    error: ",\"key_error\":",
};
const VALUE: Fields = Fields {
    body: ",\"value\":",
    format: ",\"value_format\":",
    schema_id: ",\"value_schema_id\":",
    error: ",\"value_error\":",
};

fn write_record(
    found: &Found<'_>,
    projector: Option<&mut Projector>,
    decoder: &mut Decoder,
    out: &mut Vec<u8>,
) -> bool {
    let record = &found.record;
    out.extend_from_slice(b"{\"topic\":");
    write_json_string(record.topic, out);
    write_number(",\"partition\":", record.partition.into(), out);
    write_number(",\"offset\":", record.offset, out);
    match record.timestamp {
        -1 => out.extend_from_slice(b",\"timestamp\":null"),
        timestamp => write_number(",\"timestamp\":", timestamp, out),
    }
    let undecodable = match projector {
        Some(projector) => write_selected(found, projector, decoder, out),
        None => write_parts(found, decoder, out),
    };
    if let Some(label) = found.status.label() {
        write_text(",\"transaction\":", label, out);
    }
    if found.late {
        out.extend_from_slice(b",\"late\":true");
    }
    out.extend_from_slice(b"}\n");
    undecodable
}

fn write_selected(
    found: &Found<'_>,
    projector: &mut Projector,
    decoder: &mut Decoder,
    out: &mut Vec<u8>,
) -> bool {
    out.extend_from_slice(b",\"selected\":");
    let Some(gap) = projector.write_json(&found.record, decoder, out) else { return false };
    let field = match gap {
        Gap::Undecodable { part: Part::Key, .. } => KEY.error,
        Gap::Undecodable { part: Part::Value, .. } => VALUE.error,
        _ => ",\"selected_error\":",
    };
    write_text(field, &gap.to_string(), out);
    matches!(gap, Gap::Undecodable { .. })
}

fn write_parts(found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>) -> bool {
    let record = &found.record;
    let key = decoder.decode(record, Part::Key);
    let mut undecodable = write_part(&KEY, &key, out);
    undecodable |= write_part(&VALUE, &decoder.decode(record, Part::Value), out);

    out.extend_from_slice(b",\"headers\":[");
    for (place, header) in record.headers.iter().enumerate() {
        write_text(
            if place == 0 { "{\"key\":" } else { ",{\"key\":" },
            &String::from_utf8_lossy(header.name),
            out,
        );
        let value = decoder.decode(record, Part::Header(place));
        out.extend_from_slice(b",\"value\":");
        value.write_json(out);
        if !matches!(value.body, Body::Null) && value.format != "string" {
            write_text(",\"format\":", value.format, out);
        }
        undecodable |= write_error(",\"error\":", &value, out);
        out.push(b'}');
    }
    out.push(b']');
    undecodable
}

#[inline]
fn write_part(fields: &Fields, decoded: &Decoded<'_>, out: &mut Vec<u8>) -> bool {
    out.extend_from_slice(fields.body.as_bytes());
    decoded.write_json(out);
    write_text(fields.format, decoded.format, out);
    if let Some(id) = decoded.schema_id {
        out.extend_from_slice(fields.schema_id.as_bytes());
        id.write_json(out);
    }
    write_error(fields.error, decoded, out)
}

#[inline]
fn write_error(field: &str, decoded: &Decoded<'_>, out: &mut Vec<u8>) -> bool {
    decoded.error().inspect(|error| write_text(field, &error.to_string(), out)).is_some()
}

#[inline]
fn write_text(field: &str, text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(field.as_bytes());
    write_json_string(text, out);
}

#[inline]
fn write_number(field: &str, number: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(field.as_bytes());
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}
