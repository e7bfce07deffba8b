//! A document for a JSON Schema, to start typing from.

use super::JsonSchema;
use crate::example::{DATE, FRACTION, INSTANT, Trail, UUID, array};
use crate::{Arena, Value, parse_json};

/// Of a text or an array, whatever the schema demands.
const MAX_LENGTH: i64 = 100;

impl JsonSchema {
    pub fn example<'a>(&'a self, arena: &'a Arena) -> Option<Value<'a>> {
        let root = parse_json(&self.text, arena).ok()?;
        let example = Example { schema: self, file: "", root, arena };
        example.referenced("#", "text", &mut Trail::default())
    }
}

/// A place is a file's name and a pointer into it.
type Places<'a> = Trail<(&'a str, &'a str)>;

#[derive(Clone, Copy)]
struct Example<'a> {
    schema: &'a JsonSchema,
    /// The file in hand, empty for the schema itself, and its content.
    file: &'a str,
    root: Value<'a>,
    arena: &'a Arena,
}

impl<'a> Example<'a> {
    /// A text is the `name` of its property.
    fn of(&self, schema: Value<'a>, name: &'a str, trail: &mut Places<'a>) -> Option<Value<'a>> {
        let first = |keyword| list(schema.get(keyword)).first().copied().unwrap_or(Value::Null);
        let stated = [schema.get("const"), first("examples"), schema.get("default"), first("enum")];
        if let Some(stated) = stated.into_iter().find(|value| *value != Value::Null) {
            return Some(stated);
        }
        let mut parts = Vec::new();
        if let Value::Text(reference) = schema.get("$ref") {
            parts.push(self.referenced(reference, name, trail)?);
        }
        for part in list(schema.get("allOf")) {
            parts.push(self.of(*part, name, trail)?);
        }
        for choices in ["oneOf", "anyOf"].map(|keyword| list(schema.get(keyword))) {
            let mut choices = Vec::from(choices);
            choices.sort_by_key(|choice| choice.get("type") == Value::Text("null"));
            if !choices.is_empty() {
                parts.push(choices.into_iter().find_map(|choice| self.of(choice, name, trail))?);
            }
        }
        if parts.is_empty() || schema.get("properties") != Value::Null {
            parts.push(self.typed(schema, name, trail)?);
        }
        Some(match parts.iter().any(|part| matches!(part, Value::Object(_))) {
            true => Value::object(parts.into_iter().flat_map(members).copied(), self.arena),
            false => parts[0],
        })
    }

    fn referenced(&self, to: &'a str, name: &'a str, trail: &mut Places<'a>) -> Option<Value<'a>> {
        let (file, pointer) = to.split_once('#').unwrap_or((to, ""));
        let there = match file {
            "" => *self,
            _ => {
                let (_, text) = self.schema.references.iter().find(|(name, _)| name == file)?;
                Self { file, root: parse_json(text, self.arena).ok()?, ..*self }
            }
        };
        let steps = pointer.split('/').skip(1);
        let schema = steps.fold(there.root, |at, step| at.get(&step.replace("~1", "/")));
        trail.within((there.file, pointer), |trail| there.of(schema, name, trail))
    }

    fn typed(&self, schema: Value<'a>, name: &'a str, trail: &mut Places<'a>) -> Option<Value<'a>> {
        let kind = match schema.get("type") {
            Value::Array(kinds) => kinds.iter().copied().find(|kind| *kind != Value::Text("null")),
            Value::Null if schema.get("properties") != Value::Null => Some(Value::Text("object")),
            Value::Null => Some(Value::Text("string")),
            kind => Some(kind),
        };
        Some(match kind {
            Some(Value::Text("object")) => {
                let mut filled = Vec::new();
                for (name, property) in members(schema.get("properties")) {
                    match self.of(*property, name, trail) {
                        Some(value) => filled.push((*name, value)),
                        None if list(schema.get("required")).contains(&Value::Text(name)) => {
                            return None;
                        }
                        None => {}
                    }
                }
                Value::object(filled, self.arena)
            }
            Some(Value::Text("array")) => {
                let items = match [list(schema.get("prefixItems")), list(schema.get("items"))] {
                    [[], []] => vec![schema.get("items"); length(schema, "Items", 1)],
                    [[], tuple] | [tuple, _] => tuple.to_vec(),
                };
                array(items.into_iter().map_while(|item| self.of(item, name, trail)), self.arena)
            }
            Some(Value::Text("string")) => Value::Text(self.text(schema, name)),
            Some(Value::Text(kind @ ("integer" | "number"))) => number(schema, kind == "integer"),
            Some(Value::Text("boolean")) => Value::Bool(true),
            _ => Value::Null,
        })
    }

    fn text(&self, schema: Value<'a>, name: &'a str) -> &'a str {
        match schema.get("format") {
            Value::Text("date-time") => INSTANT,
            Value::Text("date") => DATE,
            Value::Text("time") => "09:30:00Z",
            Value::Text("duration") => "PT15M",
            Value::Text("uuid") => UUID,
            Value::Text("email") => "name@example.com",
            Value::Text("uri") => "https://example.com/",
            Value::Text("hostname") => "example.com",
            Value::Text("ipv4") => "192.0.2.1",
            Value::Text("ipv6") => "2001:db8::1",
            _ => {
                let length = length(schema, "Length", name.chars().count());
                let padded = name.chars().chain(std::iter::repeat('x')).take(length);
                self.arena.alloc_str(&String::from_iter(padded))
            }
        }
    }
}

fn number<'a>(schema: Value<'_>, is_whole: bool) -> Value<'a> {
    let bound = |keyword| match schema.get(keyword) {
        Value::Number(number) => Some(number.to_f64()),
        _ => None,
    };
    let low = bound("minimum").or(bound("exclusiveMinimum"));
    let high = bound("maximum").or(bound("exclusiveMaximum"));
    // Away from the bounds, so that it does not matter whether they are included.
    let inside = match (low, high) {
        (Some(low), Some(high)) => low.midpoint(high),
        (Some(low), None) => low + 1.0,
        (None, Some(high)) => high - 1.0,
        (None, None) if !is_whole && bound("multipleOf").is_none() => return FRACTION,
        (None, None) => 1.0,
    };
    let chosen = bound("multipleOf").map_or(inside, |step| (inside / step).ceil() * step);
    if is_whole { (chosen.ceil() as i64).into() } else { chosen.into() }
}

/// The length nearest to `wanted` that `minLength` and `maxLength`, or the like, allow.
fn length(schema: Value<'_>, unit: &str, wanted: usize) -> usize {
    let bound = |side: &str| match schema.get(&format!("{side}{unit}")) {
        Value::Number(number) => Some(number.to_i64()?.clamp(0, MAX_LENGTH) as usize),
        _ => None,
    };
    wanted.min(bound("max").unwrap_or(wanted)).max(bound("min").unwrap_or(0))
}

fn list(value: Value<'_>) -> &[Value<'_>] {
    value.to_array().unwrap_or_default()
}

fn members(value: Value<'_>) -> &[(&str, Value<'_>)] {
    value.to_object().unwrap_or_default()
}
