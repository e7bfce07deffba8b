//! Compiles Avro schemas from their JSON.

use std::collections::HashMap;

use super::{Avro, Branch, Field, Meaning, RecordType, Type};
use crate::fault::{Fault, deeper};
use crate::sink::Name;
use crate::value::{Clock, MAX_DECIMAL_SIZE};
use crate::{Arena, Value, parse_json};

impl Avro {
    /// The schema in the first of `texts`, or the type called `root` in any of them. They may use
    /// each other's named types in any order.
    pub fn parse(texts: &[&str], root: Option<&str>) -> Result<Self, Fault> {
        let arena = Arena::new();
        let documents = texts.iter().map(|text| parse_json(text, &arena).map_err(Fault::new));
        let documents = documents.collect::<Result<Vec<_>, _>>()?;
        let mut parser = Parser::default();
        for document in &documents {
            parser.find_definitions(*document, "");
        }
        let root = match root {
            Some(wanted) => {
                let names = Vec::from_iter(parser.definitions.keys().map(String::as_str));
                let name = names[crate::schema::choose_type(&names, wanted)?].to_owned();
                parser.named(&name, 0)?
            }
            None => parser.compile(documents.first().copied().unwrap_or(Value::Null), "", 0)?.1,
        };
        Ok(Self { root, records: parser.records })
    }
}

#[derive(Default)]
struct Parser<'a> {
    definitions: HashMap<String, Value<'a>>,
    compiled: HashMap<String, Type>,
    records: Vec<RecordType>,
}

impl<'a> Parser<'a> {
    fn find_definitions(&mut self, schema: Value<'a>, namespace: &str) {
        let mut inner = namespace.to_owned();
        if let Some(name) = defined_name(schema, namespace) {
            namespace_of(&name).clone_into(&mut inner);
            self.definitions.entry(name).or_insert(schema);
        }
        let children = match schema {
            Value::Array(branches) => branches.to_vec(),
            Value::Object(_) => ["type", "items", "values", "fields"].map(|k| schema.get(k)).into(),
            _ => return,
        };
        for child in children {
            self.find_definitions(child, &inner);
        }
    }

    /// The type's name, and the type.
    fn compile(
        &mut self,
        schema: Value<'a>,
        namespace: &str,
        depth: usize,
    ) -> Result<(String, Type), Fault> {
        let depth = deeper(depth)?;
        if let Some(name) = defined_name(schema, namespace) {
            return Ok((name.clone(), self.named(&name, depth)?));
        }
        let name = match (schema, schema.get("type")) {
            (Value::Text(name), _) | (_, Value::Text(name)) => name,
            (Value::Array(branches), _) => {
                let branches = branches.iter().map(|branch| {
                    let (tag, kind) = self.compile(*branch, namespace, depth)?;
                    Ok(Branch { tag: Name::new(&tag), kind })
                });
                return Ok(("union".into(), Type::Union(branches.collect::<Result<_, _>>()?)));
            }
            (_, Value::Null) => return Err(Fault::expected("an Avro type", &schema)),
            (_, nested) => return self.compile(nested, namespace, depth),
        };
        let mut inner = |key| Ok(Box::new(self.compile(schema.get(key), namespace, depth)?.1));
        let kind = match name {
            "null" => Type::Null,
            "boolean" => Type::Boolean,
            "int" => Type::Int(int_clock(logical_type(schema))),
            "long" => Type::Long(long_clock(logical_type(schema))),
            "float" => Type::Float,
            "double" => Type::Double,
            "string" => Type::String { uuid: logical_type(schema) == "uuid" },
            "bytes" => Type::Bytes { size: None, meaning: meaning(schema, None) },
            "array" => Type::Array(inner("items")?),
            "map" => Type::Map(inner("values")?),
            "record" | "enum" | "fixed"
                if !self.definitions.contains_key(&qualify(name, namespace)) =>
            {
                return Err(Fault::new(format_args!("an Avro {name} has no name")));
            }
            _ => {
                let mut full = qualify(name, namespace);
                if !self.definitions.contains_key(&full) {
                    name.clone_into(&mut full);
                }
                return Ok((full.clone(), self.named(&full, depth)?));
            }
        };
        Ok((name.to_owned(), kind))
    }

    fn named(&mut self, name: &str, depth: usize) -> Result<Type, Fault> {
        if let Some(kind) = self.compiled.get(name) {
            return Ok(kind.clone());
        }
        let unknown = || Fault::new(format_args!("the Avro type {name:?} is not defined"));
        let schema = *self.definitions.get(name).ok_or_else(unknown)?;
        let kind = match schema.get("type") {
            Value::Text("enum") => {
                let symbols = list(schema, "symbols")?.iter();
                let symbols = symbols.map(|symbol| symbol.to_text("a symbol").map(Name::new));
                Type::Enum(symbols.collect::<Result<_, _>>()?)
            }
            Value::Text("fixed") => {
                let size = Some(schema.get("size").unquoted().to_whole("the size of a fixed")?);
                Type::Bytes { size, meaning: meaning(schema, size) }
            }
            _ => {
                self.records.push(RecordType::default());
                Type::Record(self.records.len() - 1)
            }
        };
        self.compiled.insert(name.to_owned(), kind.clone());
        if let Type::Record(index) = kind {
            let fields = list(schema, "fields")?.iter();
            let fields = fields.map(|field| self.field(*field, namespace_of(name), depth));
            self.records[index].fields = fields.collect::<Result<_, _>>()?;
        }
        Ok(kind)
    }

    fn field(&mut self, field: Value<'a>, namespace: &str, depth: usize) -> Result<Field, Fault> {
        let name = field.get("name").to_text("the name of a field")?;
        let compiled = self.compile(field.get("type"), namespace, depth);
        let default = field.to_object()?.iter().find(|(key, _)| *key == "default");
        Ok(Field {
            name: Name::new(name),
            kind: compiled.map_err(|fault| fault.in_field(name))?.1,
            default: default.map(|(_, value)| value.to_string()),
        })
    }
}

fn list<'a>(schema: Value<'a>, key: &str) -> Result<&'a [Value<'a>], Fault> {
    schema.get(key).to_array().map_err(|_| Fault::expected(format_args!("{key:?}"), &schema))
}

/// The full name of the record, enum or fixed that `schema` defines.
fn defined_name(schema: Value<'_>, enclosing: &str) -> Option<String> {
    let (Value::Text("record" | "error" | "enum" | "fixed"), Value::Text(name)) =
        (schema.get("type"), schema.get("name"))
    else {
        return None;
    };
    Some(match schema.get("namespace") {
        Value::Text(namespace) => qualify(name, namespace),
        _ => qualify(name, enclosing),
    })
}

fn qualify(name: &str, namespace: &str) -> String {
    match name.contains('.') || namespace.is_empty() {
        true => name.trim_start_matches('.').to_owned(),
        false => format!("{namespace}.{name}"),
    }
}

fn namespace_of(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(namespace, _)| namespace)
}

fn logical_type<'a>(schema: Value<'a>) -> &'a str {
    match schema.get("logicalType") {
        Value::Text(name) => name,
        _ => "",
    }
}

fn int_clock(logical: &str) -> Option<Clock> {
    match logical {
        "date" => Some(Clock::Date),
        "time-millis" => Some(Clock::TimeOfDay(3)),
        _ => None,
    }
}

fn long_clock(logical: &str) -> Option<Clock> {
    let (kind, unit) = logical.rsplit_once('-')?;
    let digits = match unit {
        "millis" => 3,
        "micros" => 6,
        "nanos" => 9,
        _ => return None,
    };
    match kind {
        "time" if digits == 6 => Some(Clock::TimeOfDay(digits)),
        "timestamp" => Some(Clock::Instant(digits)),
        "local-timestamp" => Some(Clock::Local(digits)),
        _ => None,
    }
}

/// The specification says to ignore a logical type that is unknown or invalid.
fn meaning(schema: Value<'_>, size: Option<u32>) -> Meaning {
    let count = |key, absent: i64| match schema.get(key) {
        Value::Null => u16::try_from(absent).ok(),
        value => value.unquoted().to_whole(key).ok(),
    };
    match (logical_type(schema), size, count("precision", -1), count("scale", 0)) {
        ("decimal", _, Some(precision @ 1..), Some(scale))
            if scale <= precision && usize::from(scale) <= MAX_DECIMAL_SIZE =>
        {
            Meaning::Decimal { precision, scale }
        }
        ("uuid", Some(16), ..) => Meaning::Uuid,
        ("duration", Some(12), ..) => Meaning::Duration,
        _ => Meaning::Opaque,
    }
}
