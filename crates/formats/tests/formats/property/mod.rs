//! Seeded property tests. Every fast path is compared with a whole decode, on sound payloads and on
//! damaged ones, and whole decodes with other libraries.

mod avro;
mod json;
mod protobuf;

use fastrand::Rng;
use ksift_formats::{
    Arena, Body, Decoders, Fields, Formats, Part, Record, Sources, Step, Value, parse_json,
};

const TEXTS: [&str; 12] = [
    "",
    "a",
    "ORD-42",
    "Köln",
    "12345",
    "say \"hi\"",
    "line\nfeed",
    "back\\slash",
    "😀",
    "true",
    "~^ `",
    "a string that is longer than thirty-two bytes, ü",
];

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Any magnitude is as likely as any other.
fn integer(rng: &mut Rng) -> i64 {
    rng.i64(..) >> rng.u32(..64)
}

fn damage(rng: &mut Rng, payload: &[u8]) -> Vec<u8> {
    let mut bytes = payload.to_vec();
    let at = rng.usize(..=bytes.len());
    let likely = pick(rng, b"\0\x01\x02\x7f\x80\xff\"\\{}[],: 0-e.#");
    let byte = if rng.bool() { likely } else { rng.u8(..) };
    match rng.u8(..5) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, byte),
        2 if at < bytes.len() => _ = bytes.remove(at),
        3 if at < bytes.len() => bytes[at] = byte,
        _ => bytes.extend_from_within(at..),
    }
    bytes
}

/// Mostly a path that `value` has.
fn path_into<'a>(rng: &mut Rng, mut value: Value<'a>) -> Vec<Step<'a>> {
    let mut path = Vec::new();
    while rng.u8(..6) > 0 {
        let step;
        (step, value) = match value {
            Value::Object(members @ [_, ..]) => {
                let (name, member) = pick(rng, members);
                (if rng.u8(..6) == 0 { Step::Each } else { Step::Name(name) }, member)
            }
            Value::Array(items @ [_, ..]) => (Step::Each, pick(rng, items)),
            _ if rng.u8(..6) == 0 => (Step::Name("absent"), Value::Null),
            _ => break,
        };
        path.push(step);
    }
    path
}

fn follow<'a>(value: Value<'a>, path: &[Step]) -> Vec<Value<'a>> {
    path.iter().fold(vec![value], |values, step| {
        let next = |value: Value<'a>| match (step, value) {
            (Step::Name(name), _) => vec![value.get(name)],
            (Step::Each, Value::Array(items)) => items.to_vec(),
            (Step::Each, Value::Object(members)) => members.iter().map(|member| member.1).collect(),
            (Step::Each, _) => Vec::new(),
        };
        values.into_iter().flat_map(next).collect()
    })
}

/// JSON, but with nothing escaped: what a text search looks through.
fn resolved(value: Value) -> String {
    match value {
        Value::Text(text) => format!("\"{text}\""),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().copied().map(resolved)).join(","))
        }
        Value::Object(members) => {
            let members =
                members.iter().map(|(name, member)| format!("\"{name}\":{}", resolved(*member)));
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        _ => value.to_string(),
    }
}

/// Checks payloads of one format, and counts what it saw so that no check can pass by being idle.
struct Checker {
    decoders: Decoders,
    poison: usize,
    literals: usize,
}

impl Checker {
    fn new(format: &str, sources: &Sources) -> Self {
        let formats = Formats { value: format.parse().unwrap(), ..Formats::default() };
        Self { decoders: Decoders::new(formats, sources).unwrap(), poison: 0, literals: 0 }
    }

    fn check_with_damage(&mut self, rng: &mut Rng, payload: &[u8]) -> Option<String> {
        for _ in 0..4 {
            let damaged = damage(rng, payload);
            self.check(rng, &damaged);
        }
        self.check(rng, payload)
    }

    /// Gives the payload's JSON, if it decodes.
    fn check(&mut self, rng: &mut Rng, payload: &[u8]) -> Option<String> {
        let record = Record { topic: "orders", value: Some(payload), ..Record::default() };
        let (mut decoder, mut lazy, arena) =
            (self.decoders.decoder(), self.decoders.decoder(), Arena::new());
        let (decoded, about) = (decoder.decode(&record, Part::Value), hex::encode(payload));
        let mut json = Vec::new();
        decoded.write_json(&mut json);
        let json = String::from_utf8(json).unwrap();
        assert!(!json.contains('\n'), "{about}");
        if self.decoders.plain(Part::Value).holds(payload) {
            assert!(!decoded.error().is_some_and(|error| error.is_schema_unavailable()), "{about}");
            if let Body::Text(text) | Body::Json(text) = decoded.body {
                assert_eq!(text.as_bytes(), payload, "{about}");
            }
        }
        let whole = parse_json(&json, &arena).unwrap();
        for count in 0..4 {
            let paths = Vec::from_iter((0..count).map(|_| path_into(rng, whole)));
            let mut fields = Fields::default();
            paths.iter().for_each(|path| fields.add(path));
            match (lazy.select(&record, Part::Value, &fields, &arena), decoded.error()) {
                (Err(lazy), Some(whole)) => {
                    assert_eq!(lazy.is_schema_unavailable(), whole.is_schema_unavailable())
                }
                (Ok(Value::Bytes(bytes)), None) => assert_eq!(decoded.body, Body::Bytes(bytes)),
                (Ok(pruned), None) => {
                    paths.iter().for_each(|p| {
                        assert_eq!(follow(pruned, p), follow(whole, p), "{p:?} {about}")
                    });
                }
                (lazy, whole) => panic!("{about}: lazily {lazy:?}, but as a whole {whole:?}"),
            }
        }
        if decoded.error().is_some() {
            self.poison += 1;
            return None;
        }
        if !matches!(decoded.body, Body::Bytes(_)) {
            self.check_vocabulary(rng, payload, whole);
        }
        Some(json)
    }

    fn check_vocabulary(&mut self, rng: &mut Rng, payload: &[u8], whole: Value) {
        let Some(vocabulary) = self.decoders.vocabulary("orders", Part::Value, payload) else {
            return;
        };
        let is_in_bytes = |text: &str| memchr::memmem::find(payload, text.as_bytes()).is_some();
        let chars = Vec::from_iter(resolved(whole).chars());
        for _ in 0..20 {
            let needle = String::from_iter(
                chars.iter().skip(rng.usize(..chars.len())).take(rng.usize(1..9)),
            );
            let is_claimed = vocabulary.is_literal(&needle, false)
                || vocabulary.is_literal(&needle.to_ascii_uppercase(), true);
            assert!(!is_claimed || is_in_bytes(&needle), "{needle:?} in {whole}");
            self.literals += usize::from(is_claimed);
            let path = path_into(rng, whole);
            for value in
                follow(whole, &path).into_iter().filter(|_| vocabulary.is_literal_at(&path))
            {
                let is_verbatim = matches!(value, Value::Text(text) if is_in_bytes(text));
                assert!(is_verbatim || value == Value::Null, "{path:?} in {whole}");
            }
        }
    }
}

#[track_caller]
fn assert_same_json(found: &str, expected: &str) {
    let arena = Arena::new();
    let same = parse_json(found, &arena).unwrap() == parse_json(expected, &arena).unwrap();
    assert!(same, "found    {found}\nexpected {expected}");
}
