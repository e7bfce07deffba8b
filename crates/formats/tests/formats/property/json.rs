use fastrand::Rng;
use ksift_formats::{Encoder, Format, Number, Part, Record, Sources};
use num_bigint::BigInt;

use super::{Checker, TEXTS, assert_same_json, damage, integer, pick};
use crate::support::{bytes, decoder, target};

/// A string in which any character may be escaped.
fn string(rng: &mut Rng, is_tidy: bool) -> String {
    if is_tidy {
        return format!(
            "{:?}",
            pick(rng, &["", "a", "id", "Köln", "{[,:", "a rather long name, with spaces"])
        );
    }
    let chars = pick(rng, &TEXTS).chars().map(|c| match rng.u8(..8) {
        0 => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect(),
        _ => serde_json::to_string(&c)
            .unwrap()
            .strip_prefix('"')
            .unwrap()
            .strip_suffix('"')
            .unwrap()
            .to_owned(),
    });
    format!("\"{}\"", String::from_iter(chars))
}

/// Names are few, so objects often repeat one.
fn document(rng: &mut Rng) -> String {
    let is_tidy = rng.bool();
    value(rng, is_tidy, 0)
}

/// Tidy JSON is as most programs write it, with no escapes and no line breaks.
fn value(rng: &mut Rng, is_tidy: bool, depth: u8) -> String {
    let lead = pick(rng, &["", "", " "]);
    let space = if is_tidy { "" } else { pick(rng, &["", "", " ", "\r\n\t"]) };
    let count = if rng.u8(..40) == 0 { 40 } else { rng.usize(..5) };
    let json = match rng.u8(if depth == 0 { 2..7 } else { 0..if depth < 3 { 7 } else { 4 } }) {
        0 => pick(rng, &["null", "true", "false", "0", "1E+2", "-2.5e-3", "12.50"]).to_owned(),
        1 => integer(rng).to_string(),
        2 => format!("{}.{}", rng.i32(..), rng.u16(..)),
        3 => string(rng, is_tidy),
        4 => format!(
            "[{}{space}]",
            Vec::from_iter((0..count).map(|_| value(rng, is_tidy, depth + 1))).join(",")
        ),
        _ => {
            let members = (0..count).map(|_| {
                format!("{}{space}:{}", string(rng, is_tidy), value(rng, is_tidy, depth + 1))
            });
            format!("{{{space}{}}}", Vec::from_iter(members).join(","))
        }
    };
    format!("{lead}{space}{json}{space}")
}

#[test]
fn json_is_accepted_and_read_as_serde_json_does() {
    let (mut rng, mut checker) = (Rng::with_seed(1), Checker::new("json", &Sources::default()));
    for _ in 0..1500 {
        let text = document(&mut rng);
        let expected = serde_json::from_str::<serde_json::Value>(&text).unwrap().to_string();
        assert_same_json(&checker.check(&mut rng, text.as_bytes()).unwrap(), &expected);
        for _ in 0..6 {
            let damaged = damage(&mut rng, text.as_bytes());
            let is_json = str::from_utf8(&damaged)
                .is_ok_and(|t| serde_json::from_str::<serde::de::IgnoredAny>(t).is_ok());
            assert_eq!(
                checker.check(&mut rng, &damaged).is_some(),
                is_json,
                "{}",
                damaged.escape_ascii()
            );
        }
    }
    assert!(checker.poison > 2000);
}

#[test]
fn self_describing_formats_give_back_what_was_written() {
    let (mut rng, sources) = (Rng::with_seed(2), Sources::default());
    let mut auto = Checker::new("auto", &sources);
    for format in [
        "json",
        "msgpack",
        "cbor",
        "edn",
        "transit-json",
        "transit-json-verbose",
        "transit-msgpack",
    ] {
        let (encoder, mut checker) =
            (Encoder::new(&target(format), &sources).unwrap(), Checker::new(format, &sources));
        for _ in 0..150 {
            let json = document(&mut rng);
            let payload = encoder.encode(&json).unwrap();
            assert_same_json(&checker.check_with_damage(&mut rng, &payload).unwrap(), &json);
            auto.check_with_damage(&mut rng, &payload);
        }
        assert!(checker.poison > 100, "{format}");
    }
}

#[test]
fn every_format_reads_arbitrary_bytes_the_same_lazily_and_whole() {
    let mut rng = Rng::with_seed(3);
    for format in Format::BUILT_IN {
        let mut checker = Checker::new(format.name(), &Sources::default());
        for _ in 0..2000 {
            let length = pick(&mut rng, &[0, 1, 2, 3, 4, 8, 16, 40]);
            let payload =
                Vec::from_iter((0..length).map(|_| rng.u8(..) >> pick(&mut rng, &[0, 0, 1, 4, 7])));
            checker.check(&mut rng, &payload);
        }
    }
}

#[test]
fn damaged_consumer_offsets_are_read_or_refused() {
    let (mut rng, mut decoder) =
        (Rng::with_seed(4), decoder("consumer-offsets", &Sources::default()));
    let commit = bytes("0003 0000000000000007 ffffffff 0000 0000019000000000");
    let mut read = 0;
    for _ in 0..20_000 {
        let (key, value) = ([0, rng.u8(..25)], damage(&mut rng, &commit));
        let value = [&[0, rng.u8(..5)], value.get(2..).unwrap_or_default()].concat();
        let record = Record { key: Some(&key), value: Some(&value), ..Record::default() };
        read += usize::from(decoder.decode(&record, Part::Value).format == "consumer-offsets");
    }
    assert!((1..2000).contains(&read), "{read}");
}

#[test]
fn numbers_order_as_big_integers_do() {
    let mut rng = Rng::with_seed(5);
    let spell = |rng: &mut Rng, units: i64, scale: u32| match rng.u8(..3) {
        0 => format!("{units}e-{scale}"),
        _ if scale == 0 => units.to_string(),
        _ => {
            let (whole, fraction) = (
                units.unsigned_abs() / 10_u64.pow(scale),
                units.unsigned_abs() % 10_u64.pow(scale),
            );
            format!(
                "{}{whole}.{fraction:0width$}",
                if units < 0 { "-" } else { "" },
                width = scale as usize
            )
        }
    };
    for _ in 0..20_000 {
        let (a, scale, shift) = (integer(&mut rng), rng.u32(..17), rng.u32(..3));
        let b = a.saturating_mul(10_i64.pow(shift)).saturating_add(rng.i64(-1..=1));
        let expected = (BigInt::from(a) * 10_i64.pow(shift)).cmp(&b.into());
        let (a, b) = (spell(&mut rng, a, scale), spell(&mut rng, b, scale + shift));
        let (x, y) = (Number::parse(&a).unwrap(), Number::parse(&b).unwrap());
        assert_eq!(x.cmp(&y), expected, "{a} {b}");
        let float = Number::Float(a.parse().unwrap());
        assert_eq!(float.cmp(&y), Number::Digits(&float.to_string()).cmp(&y), "{a} {b}");
    }
}
