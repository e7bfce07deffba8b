//! A key or a value as a structure or as one piece of text: sorted, indented or left alone.

use ksift_formats::{Arena, Body, Decoded, Format, Value, parse_json, write_json_string};

use super::TextStyle;

const INDENT: usize = 2;

#[inline]
pub(super) fn value_of<'a>(body: &Body<'a>, style: TextStyle, arena: &'a Arena) -> Value<'a> {
    match *body {
        Body::Null => Value::Null,
        Body::Text(text) => Value::Text(text),
        Body::Bytes(bytes) | Body::Undecodable { bytes, .. } => Value::Bytes(bytes),
        Body::Json(json) => match parse_json(json, arena) {
            Ok(value) if style == TextStyle::Sorted => sorted(value, arena),
            Ok(value) => value,
            // A decoder may nest a little deeper than the parser allows.
            Err(_) => Value::Text(json),
        },
    }
}

/// The part as a user would type it: a text, bytes that are to be shown as base64, or null.
#[inline]
pub(crate) fn text_of<'a>(decoded: &Decoded<'a>, style: TextStyle, arena: &'a Arena) -> Value<'a> {
    let mut json = Vec::new();
    match decoded.body {
        Body::Json(json) if style == TextStyle::Raw => return Value::Text(json),
        Body::Json(_) => write_pretty(value_of(&decoded.body, style, arena), 0, &mut json),
        Body::Text(text) if needs_quotes(text, decoded.format) => {
            write_json_string(text, &mut json);
        }
        _ => return value_of(&decoded.body, style, arena),
    }
    Value::Text(arena.alloc_str(&String::from_utf8_lossy(&json)))
}

/// What is typed for a structured format is JSON, where a string may go bare only if it cannot be
/// taken for anything else.
#[inline]
fn needs_quotes(text: &str, format: &str) -> bool {
    if format == "string" {
        return false;
    }
    match format.parse() {
        Ok(Format::Hex | Format::Uuid | Format::UuidBinary | Format::Float | Format::Double) => {
            false
        }
        Ok(format) if format.schema_kind().is_some() => {
            let text = text.trim_start_matches('\u{feff}').trim();
            text.starts_with(['{', '[', '"']) || text == "null"
        }
        _ => true,
    }
}

fn sorted<'a>(value: Value<'a>, arena: &'a Arena) -> Value<'a> {
    match value {
        Value::Array(items) => {
            Value::Array(arena.alloc_slice_fill_iter(items.iter().map(|&item| sorted(item, arena))))
        }
        Value::Object(members) => {
            let members = members.iter().map(|&(name, member)| (name, sorted(member, arena)));
            let members = arena.alloc_slice_fill_iter(members);
            members.sort_unstable_by_key(|&(name, _)| name);
            Value::Object(members)
        }
        scalar => scalar,
    }
}

/// Appends JSON with a line for each item and member, inside `depth` other containers.
pub(crate) fn write_pretty(value: Value<'_>, depth: usize, out: &mut Vec<u8>) {
    let line = |punctuation: u8, depth: usize, out: &mut Vec<u8>| {
        out.extend([punctuation, b'\n']);
        out.resize(out.len() + depth * INDENT, b' ');
    };
    let close = match value {
        Value::Array(items @ [_, ..]) => {
            for (place, &item) in items.iter().enumerate() {
                line(if place == 0 { b'[' } else { b',' }, depth + 1, out);
                write_pretty(item, depth + 1, out);
            }
            b']'
        }
        Value::Object(members @ [_, ..]) => {
            for (place, &(name, member)) in members.iter().enumerate() {
                line(if place == 0 { b'{' } else { b',' }, depth + 1, out);
                write_json_string(name, out);
                out.extend_from_slice(b": ");
                write_pretty(member, depth + 1, out);
            }
            b'}'
        }
        _ => return value.write_json(out),
    };
    out.push(b'\n');
    out.resize(out.len() + depth * INDENT, b' ');
    out.push(close);
}
