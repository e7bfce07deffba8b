//! The prefilter changes no answer, and does rule records out. `support::run` checks the first.

use fastrand::Rng;
use ksift_filter::{Conditions, Matcher, Parts, Poison};
use ksift_formats::{Format, Formats};

use crate::generate::{self, pick, several, word};
use crate::support::{
    NOW, Sample, TOPIC, auto, compile, decoders, filter, ignoring_case, key, regex, run, text,
    value,
};

fn conditions(rng: &mut Rng, words: &[String]) -> Conditions {
    let known = &words[rng.usize(..words.len())];
    let atoms =
        ["a", "b", "k", "s", "K", "ö", "4", "-", "/", "\"", r"\\", r"\n", "😀", ".", r"\d", "[ab]"];
    let chosen = match rng.u8(..8) {
        0 => key(known),
        1 => text(&word(rng, 1..4)),
        2 | 3 => text(&known.chars().skip(rng.usize(..2)).collect::<String>()),
        4 => regex(&several(rng, 1..40, |rng| format!(r"\Q{}\E", word(rng, 2..5))).join("|")),
        5 => Conditions { regex: Some(generate::regex(rng, &atoms, 2)), ..text(known) },
        _ => regex(&generate::regex(rng, &atoms, 2)),
    };
    Conditions {
        ignore_case: rng.bool(),
        parts: Parts { key: rng.bool(), value: rng.u8(..4) > 0, headers: rng.bool() },
        poison: pick(rng, &[Poison::Retain, Poison::Retain, Poison::Drop]),
        ..chosen
    }
}

pub fn formats(rng: &mut Rng) -> Formats {
    let mut one = || match rng.u8(..6) {
        0 => Format::String,
        1 => Format::Json,
        2 => Format::BUILT_IN[rng.usize(..Format::BUILT_IN.len())].clone(),
        _ => Format::Auto,
    };
    Formats { key: one(), value: one(), header: one() }
}

#[test]
fn prefilter_on_equals_prefilter_off() {
    let (mut matched, mut ruled_out) = (0, 0);
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let words = several(rng, 8..9, |rng| word(rng, 0..7));
        let (conditions, decoders) = (conditions(rng, &words), decoders(formats(rng)));
        let on = Matcher::new(&conditions, &decoders, NOW).unwrap();
        let off = Matcher::new(&conditions, &decoders, NOW).unwrap().without_prefilter();
        // Some seeds have enough data for the searches to be tuned half way through.
        for size in [1, 1, 30, if seed % 8 == 0 { 400 } else { 2 }, 1, 30] {
            let samples: Vec<_> = (0..size).map(|_| generate::sample(rng, &words)).collect();
            let [on, off] =
                [&on, &off].map(|matcher| run(matcher, &decoders, &samples, &conditions));
            assert!(on.iter().zip(&off).all(|(on, off)| on.0 == off.0 && !off.1), "seed {seed}");
            matched += on.iter().filter(|(verdict, _)| verdict.matched).count();
            ruled_out += on.iter().filter(|(_, ruled_out)| *ruled_out).count();
        }
    }
    assert!(matched > 3000 && ruled_out > 3000, "{matched} matched, {ruled_out} ruled out");
}

pub fn let_through(conditions: &Conditions, samples: &[Sample]) -> Vec<usize> {
    let outcomes = run(&compile(conditions).unwrap(), &auto(), samples, conditions);
    (0..samples.len()).filter(|&index| !outcomes[index].1).collect()
}

pub fn orders() -> Vec<Sample> {
    let order = |n| {
        value(format!(r#"{{"id":"ORD-{n:04}","note":"caf\u00e9 \"x\"\n"}}"#)).key(format!("k{n}"))
    };
    (0..1000).map(order).collect()
}

#[test]
fn only_records_with_the_literal_are_let_through() {
    for conditions in [
        text("ORD-0042"),
        ignoring_case(text("ord-0042")),
        regex(r"\w+-0042\b"),
        regex("(?<=D-)0042"),
        key("k42"),
    ] {
        assert_eq!(let_through(&conditions, &orders()), [42], "{conditions:?}");
    }
    assert_eq!(let_through(&regex("ORD-(0042|0999)"), &orders()), [42, 999]);
}

#[test]
fn an_escape_counts_only_if_it_spells_part_of_the_literal() {
    let samples = [r#"["\u0041b"]"#, r#"["\u0042b"]"#, r#"["\n\/"]"#, &"u".repeat(46)].map(value);
    assert_eq!(let_through(&text("Ab"), &samples), [0]);
    assert_eq!(let_through(&text("a/"), &samples), [2]);
}

#[test]
fn a_comparison_with_a_number_lets_through_only_records_where_it_may_hold() {
    let samples = [
        r#"{"amount":100}"#,
        r#"{"amount":100.01}"#,
        "{\"amount\"\n :\t1E3 }",
        r#"{"\u0061mount":500}"#,
        r#"{"amount":"500","fee":500}"#,
        r#"{"amount":1,"old":{"amount":500}}"#,
        r#"{"amount":-500}"#,
    ];
    for test in [".value.amount > 100", "100 < .value.amount and .offset >= 0"] {
        assert_eq!(let_through(&filter(test), &samples.map(value)), [1, 2, 3, 5], "{test}");
    }
    for test in [".value.amount != 100", ".value.amount > 100 | not", ".value.amount > 100 or .key"]
    {
        assert_eq!(let_through(&filter(test), &samples.map(value)).len(), samples.len(), "{test}");
    }
}

#[test]
fn comparisons_with_a_number_give_the_same_with_the_prefilter_off() {
    let names = ["cost", "cost", r"c\u006fst", "costs", "subcost", "fee"];
    let numbers = [
        "0",
        "-0",
        "5",
        "5.0",
        "50e-1",
        "4.99",
        "-7",
        "1E400",
        "123456789012345678901",
        "\"5\"",
        "null",
        "5x",
    ];
    let (mut matched, mut ruled_out) = (0, 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let object = |rng: &mut Rng| {
            let member = |rng: &mut Rng| {
                let space = pick(rng, &["", "", " ", "\r\n"]);
                format!("\"{}\"{space}:{space}{}", pick(rng, &names), pick(rng, &numbers))
            };
            several(rng, 1..4, member).join(",")
        };
        let path = pick(rng, &[".value.cost", ".value.items[].cost", ".value.items[0].cost"]);
        let comparison = pick(rng, &["==", "!=", "<", "<=", ">", ">="]);
        let conditions =
            filter(&format!("{path} {comparison} {}", pick(rng, &["5", "0", "-7", "4.995"])));
        let samples: Vec<_> = (0..rng.usize(1..=400))
            .map(|_| value(format!(r#"{{{},"items":[{{{}}}]}}"#, object(rng), object(rng))))
            .collect();
        let decoders = decoders(formats(rng));
        // `run` fails if a record that is ruled out would have matched.
        let outcomes = run(
            &Matcher::new(&conditions, &decoders, NOW).unwrap(),
            &decoders,
            &samples,
            &conditions,
        );
        matched += outcomes.iter().filter(|(verdict, _)| verdict.matched).count();
        ruled_out += outcomes.iter().filter(|(_, ruled_out)| *ruled_out).count();
    }
    assert!(matched > 500 && ruled_out > 500, "{matched} matched, {ruled_out} ruled out");
}

#[test]
fn a_record_that_may_name_a_schema_is_let_through() {
    let samples = [
        value(b"\0\0\0\0\x07payload"),
        value("plain").header("__value_schema_id", [1; 17]),
        value("plain").header("trace_id.x", "1"),
    ];
    assert_eq!(let_through(&text("absent"), &samples), [0, 1]);
}

#[test]
fn nothing_is_ruled_out_when_only_poison_is_wanted() {
    assert_eq!(
        let_through(&Conditions { poison: Poison::Only, ..text("absent") }, &[value("x")]),
        [0]
    );
}

#[test]
fn a_whole_batch_is_ruled_out_only_when_its_formats_are_known() {
    let known =
        decoders(Formats { key: Format::String, value: Format::Json, header: Format::String });
    let rules_out_all = |decoders, batch: &[u8]| {
        let matcher = Matcher::new(&text("needle"), decoders, NOW).unwrap();
        matcher.session().screen(TOPIC, batch).rules_out_all()
    };
    let unknown = auto();
    assert!(rules_out_all(&known, b"hay"));
    assert!(!rules_out_all(&known, b"hay needle"));
    assert!(!rules_out_all(&unknown, b"hay"));
}
