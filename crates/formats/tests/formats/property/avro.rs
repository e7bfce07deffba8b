use apache_avro::Decimal;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::types::Value as Datum;
use apache_avro::writer::datum::GenericDatumWriter;
use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use ksift_formats::{Encoder, Target};
use ksift_sandbox::registry::Schema;
use serde_json::{Value as Json, json};

use super::{Checker, TEXTS, assert_same_json, integer, pick};
use crate::support::{Fixture, framed, target};

/// A union takes each of these once at most, so that none has two branches of one kind.
const KINDS: [&str; 12] = [
    "null", "boolean", "int", "long", "float", "double", "string", "bytes", "enum", "array", "map",
    "record",
];

fn schema(rng: &mut Rng, kind: &str, depth: usize) -> Json {
    let kinds = if depth < 3 { &KINDS[..] } else { &KINDS[..9] };
    let name = format!("shop.N{}", rng.u32(..));
    let mut inner = || match rng.u8(..5) {
        0 => {
            let count = rng.usize(1..4);
            let branches = rng.choose_multiple(kinds.iter(), count);
            branches.into_iter().map(|kind| schema(rng, kind, depth + 1)).collect()
        }
        _ => {
            let kind = pick(rng, kinds);
            schema(rng, kind, depth + 1)
        }
    };
    match kind {
        "enum" => json!({"type": kind, "name": name, "symbols": ["NEW", "Paid"]}),
        "array" => json!({"type": kind, "items": inner()}),
        "map" => json!({"type": kind, "values": inner()}),
        "record" => {
            let fields =
                ["id", "total", "at", "x"].map(|name| json!({"name": name, "type": inner()}));
            json!({"type": kind, "name": name, "fields": fields})
        }
        "int" if rng.u8(..4) == 0 => json!({"type": kind, "logicalType": "date"}),
        "bytes" if rng.bool() => {
            json!({"type": kind, "logicalType": "decimal", "precision": 30, "scale": 0})
        }
        _ => json!(kind),
    }
}

/// A datum, and how it should be shown.
fn datum(rng: &mut Rng, schema: &Json) -> (Datum, Json) {
    if let Some(branches) = schema.as_array() {
        let index = rng.usize(..branches.len());
        let (inner, shown) = datum(rng, &branches[index]);
        return (Datum::Union(index as u32, Box::new(inner)), shown);
    }
    let (n, text, count) = (integer(rng), pick(rng, &TEXTS), rng.usize(..4));
    let named = |pairs: Vec<(&str, (Datum, Json))>| -> (Vec<_>, serde_json::Map<_, _>) {
        pairs.into_iter().map(|(name, (d, j))| ((name.to_owned(), d), (name.to_owned(), j))).unzip()
    };
    let kind = [&schema["logicalType"], &schema["type"], schema].into_iter().find_map(Json::as_str);
    match kind.unwrap() {
        "null" => (Datum::Null, Json::Null),
        "boolean" => (Datum::Boolean(n < 0), json!(n < 0)),
        "int" => (Datum::Int(n as i32), json!(n as i32)),
        "long" => (Datum::Long(n), json!(n)),
        "float" => (Datum::Float(f32::from(n as i16) / 10.0), json!(f64::from(n as i16) / 10.0)),
        "double" => (Datum::Double(n as f64 / 7.0), json!(n as f64 / 7.0)),
        "string" => (Datum::String(text.into()), json!(text)),
        "bytes" => (Datum::Bytes(text.into()), json!(BASE64_STANDARD.encode(text))),
        "date" => (Datum::Date(count as i32), json!(format!("1970-01-0{}", count + 1))),
        "decimal" => (
            Datum::Decimal(Decimal::new(&i128::from(n).to_be_bytes()[4 + count..]).unwrap()),
            json!(n),
        ),
        "enum" => {
            let symbol = &schema["symbols"][count % 2];
            (Datum::Enum(count as u32 % 2, symbol.as_str().unwrap().into()), symbol.clone())
        }
        "array" => {
            let (items, shown) = (0..count).map(|_| datum(rng, &schema["items"])).unzip();
            (Datum::Array(items), Json::Array(shown))
        }
        // One entry at most, since a hash map's order would differ from run to run.
        "map" => {
            let (entries, shown) =
                named((0..count.min(1)).map(|_| (text, datum(rng, &schema["values"]))).collect());
            (Datum::Map(entries.into_iter().collect()), shown.into())
        }
        _ => {
            let fields = schema["fields"].as_array().unwrap().iter();
            let (fields, shown) = named(
                fields.map(|f| (f["name"].as_str().unwrap(), datum(rng, &f["type"]))).collect(),
            );
            (Datum::Record(fields), shown.into())
        }
    }
}

#[test]
fn avro_agrees_with_apache_avro_and_reads_the_same_lazily() {
    let (mut rng, fixture) = (Rng::with_seed(6), Fixture::empty());
    let [mut plain, mut strict] =
        ["auto", "avro-strict"].map(|format| Checker::new(format, &fixture.sources));
    // All are registered first, since damage to an id would otherwise be remembered as a miss.
    let schemas = Vec::from_iter((0..100).map(|_| {
        let json = schema(&mut rng, "record", 0);
        (fixture.server.register("orders-value", Schema::avro(json.to_string())), json)
    }));
    for (registered, json) in schemas {
        let oracle = apache_avro::Schema::parse_str(&json.to_string()).unwrap();
        let writer = GenericDatumWriter::builder(&oracle).build().unwrap();
        let reader = GenericDatumReader::builder(&oracle).build().unwrap();
        let encoder = |format| {
            Encoder::new(
                &Target { version: Some(registered.version), ..target(format) },
                &fixture.sources,
            )
            .unwrap()
        };
        let (from_plain, from_strict) = (encoder("avro"), encoder("avro-strict"));
        for encoder in [&from_plain, &from_strict] {
            let example = encoder.example().unwrap();
            let written = encoder.encode(&example).unwrap_or_else(|e| panic!("{json}: {e}"));
            reader.read_value(&mut &written[5..]).unwrap();
        }
        for _ in 0..10 {
            let (datum, expected) = datum(&mut rng, &json);
            let payload = framed(registered.id, &writer.write_value_to_vec(datum.clone()).unwrap());
            let tagged = strict.check_with_damage(&mut rng, &payload).unwrap();
            let shown = plain.check_with_damage(&mut rng, &payload).unwrap();
            assert_same_json(&shown, &expected.to_string());
            assert_same_json(
                &plain.check(&mut rng, &from_plain.encode(&shown).unwrap()).unwrap(),
                &shown,
            );
            let written = from_strict.encode(&tagged).unwrap();
            assert_eq!(reader.read_value(&mut &written[5..]).unwrap(), datum, "{tagged}");
        }
    }
    assert!(plain.poison > 1000 && plain.literals > 300, "{} {}", plain.poison, plain.literals);
}
