//! Seeded generators. Their alphabets are small, so that what is sought is often there.

use fastrand::Rng;

use crate::support::Sample;

pub const LETTERS: &[char] = &[
    'a', 'b', 'k', 's', 'n', 'u', 'A', 'K', 'S', '0', '4', '-', ' ', '\u{212a}', 'ſ', 'ö', 'Ö',
    '😀', '"', '\\', '/', '\n', '\u{fffd}',
];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn several(
    rng: &mut Rng,
    count: std::ops::Range<usize>,
    mut one: impl FnMut(&mut Rng) -> String,
) -> Vec<String> {
    (0..rng.usize(count)).map(|_| one(rng)).collect()
}

pub fn word(rng: &mut Rng, length: std::ops::Range<usize>) -> String {
    several(rng, length, |rng| pick(rng, LETTERS).into()).concat()
}

/// `text` as a JSON string, with escapes where they are needed and at some other places.
pub fn quoted(rng: &mut Rng, text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match (c, rng.u8(..6)) {
            ('\u{fffd}', 0..3) => json += r"\ud800",
            (_, 0) => c
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|unit| json += &format!(r"\u{unit:04x}")),
            (_, 1) => c
                .encode_utf16(&mut [0; 2])
                .iter()
                .for_each(|unit| json += &format!(r"\u{unit:04X}")),
            ('"' | '\\', _) | ('/', 2) => json += &format!(r"\{c}"),
            ('\n', _) => json += r"\n",
            _ => json.push(c),
        }
    }
    json + "\""
}

pub const NAMES: &[&str] = &["a", "b", "k"];
pub const NUMBERS: &[&str] =
    &["0", "1", "-1", "2", "4", "40", "1.0", "2.5", "4e1", "9007199254740993"];

pub fn json(rng: &mut Rng, words: &[String], depth: u32) -> String {
    match rng.u8(if depth == 0 { 0..6 } else { 2..12 }) {
        0 | 1 => pick(rng, NUMBERS).to_owned(),
        2 => pick(rng, &["null", "true", "false"]).to_owned(),
        3..6 => {
            let word = &words[rng.usize(..words.len())];
            quoted(rng, word)
        }
        6 | 7 => format!("[{}]", several(rng, 0..4, |rng| json(rng, words, depth - 1)).join(",")),
        _ => {
            let member = |rng: &mut Rng| {
                let name = pick(rng, NAMES);
                format!("{}:{}", quoted(rng, name), json(rng, words, depth - 1))
            };
            format!("{{{}}}", several(rng, 0..5, member).join(","))
        }
    }
}

/// Null, text, JSON, damaged JSON, binary or registry-framed.
fn payload(rng: &mut Rng, words: &[String]) -> Option<Vec<u8>> {
    let word = words[rng.usize(..words.len())].as_bytes();
    let mut document = json(rng, words, 2).into_bytes();
    Some(match rng.u8(..16) {
        0 => return None,
        1..4 => word.to_vec(),
        4 => [b"\xff\x01", word, b"\xc3"].concat(),
        5 => [b"\0\0\0\0\x07", &document[..]].concat(),
        6 => [b"\xef\xbb\xbf ", &document[..], b"\n"].concat(),
        7 => {
            document.pop();
            document
        }
        _ => document,
    })
}

pub fn sample(rng: &mut Rng, words: &[String]) -> Sample {
    let header = |rng: &mut Rng| match rng.u8(..12) {
        0 => (b"__value_schema_id".to_vec(), Some([1; 17].to_vec())),
        1..4 => (words[rng.usize(..words.len())].clone().into_bytes(), payload(rng, words)),
        _ => (pick(rng, NAMES).into(), payload(rng, words)),
    };
    Sample {
        partition: rng.i32(0..5),
        offset: rng.i64(0..5),
        timestamp: rng.i64(-1..5),
        key: payload(rng, words),
        value: payload(rng, words),
        headers: (0..rng.usize(..3)).map(|_| header(rng)).collect(),
    }
}

/// A regex in Java's syntax, over `atoms`.
pub fn regex(rng: &mut Rng, atoms: &[&str], depth: u32) -> String {
    let term = |rng: &mut Rng| {
        let atom = match rng.u8(..if depth == 0 { 13 } else { 18 }) {
            0..12 => pick(rng, atoms).to_owned(),
            12 => {
                return pick(
                    rng,
                    &["^", "$", r"\b", r"\B", r"\z", r"\Z", "(?i)", "(?m)", "(?s)", "(?iu)"],
                )
                .into();
            }
            13 => {
                return format!(
                    "(?<{}{}{})",
                    pick(rng, &['=', '!']),
                    pick(rng, atoms),
                    pick(rng, &["", "a?", "|b"])
                );
            }
            14 => return format!("(?{}{})", pick(rng, &['=', '!']), regex(rng, atoms, depth - 1)),
            // A group always takes a character: engines differ over repeats that take none.
            _ => {
                let branch =
                    |rng: &mut Rng| pick(rng, atoms).to_owned() + &regex(rng, atoms, depth - 1);
                let branches = several(rng, 1..4, branch).join("|");
                format!("({}{branches})", pick(rng, &["", "?:", "?>", "?i:"]))
            }
        };
        match rng.u8(..4) {
            0 => {
                atom + pick(rng, &["*", "+", "?", "{2}", "{1,2}", "{2,}"])
                    + pick(rng, &["", "", "?", "+"])
            }
            _ => atom,
        }
    };
    several(rng, if depth < 2 { 0..3 } else { 1..5 }, term).concat()
}
