//! Text, key and poison conditions, and highlights.

use ksift_filter::{Conditions, Parts, Poison};

use crate::support::{Sample, compile, ignoring_case, key, matches, regex, text, value, verdict};

#[test]
fn text_is_found_in_the_chosen_parts_only() {
    let sample = value("vee").key("kay").header("name", "content");
    for (needle, part) in
        [("vee", "value"), ("kay", "key"), ("name", "headers"), ("content", "headers")]
    {
        assert!(matches(&text(needle), &sample));
        for chosen in ["key", "value", "headers"] {
            let conditions = Conditions { parts: chosen.parse().unwrap(), ..text(needle) };
            assert_eq!(matches(&conditions, &sample), chosen == part, "{needle} in {chosen}");
        }
    }
}

#[test]
fn parts_and_poison_read_as_they_are_written() {
    assert_eq!("headers, key".parse::<Parts>().unwrap().to_string(), "key,headers");
    assert_eq!("only".parse(), Ok(Poison::Only));
    assert_eq!(
        "body".parse::<Parts>().unwrap_err().to_string(),
        r#"expected key, value or headers, not "body""#
    );
}

#[test]
fn json_matches_as_sent_and_with_escapes_resolved() {
    let sample = value(r#"{"city":"K\u00f6ln","url":"a\/b","face":"\ud83d\ude00"}"#);
    for needle in ["Köln", r"K\u00f6ln", "a/b", r"a\/b", "😀", r#""city":"Köln""#] {
        assert!(matches(&text(needle), &sample), "{needle}");
    }
    assert!(matches(&regex("K.ln"), &sample));
    assert!(matches(&ignoring_case(text("KÖLN")), &sample));
    assert!(!matches(&text("Köln"), &value(r"not JSON: K\u00f6ln")));
    assert!(!matches(&text("Köln"), &value(r#"["K\\u00f6ln"]"#)));
}

#[test]
fn ignoring_case_folds_unicode() {
    assert!(matches(&ignoring_case(text("kiss")), &value("\u{212a}Iſs")));
    assert!(matches(&ignoring_case(text("ΟΔΟΣ")), &value("οδος")));
    assert!(matches(&ignoring_case(regex("köl+n")), &value("KÖLN")));
    assert!(!matches(&ignoring_case(text("a.c")), &value("ABC")));
    assert!(!matches(&text("kiss"), &value("KISS")));
}

#[test]
fn binary_and_undecodable_parts_are_searched_as_their_bytes() {
    assert!(matches(&text("ORD-42"), &value(b"\xff\x00ORD-42\x80")));
    assert!(matches(&regex("ORD.+42"), &value(b"\xffORD\xfe\x0142")));
    let outcome = verdict(&text("ORD-42"), &value(r#"{"id":"ORD-42"#));
    assert!(outcome.matched && outcome.undecodable);
}

#[test]
fn a_null_part_holds_no_text_at_all() {
    assert!(!matches(&text("null"), &Sample::default()));
    assert!(!matches(&regex("^$"), &Sample::default()));
    assert!(matches(&regex("^$"), &value("")));
}

#[test]
fn a_key_must_match_whole() {
    assert!(matches(&key("ORD-4"), &value("").key("ORD-4")));
    assert!(!matches(&key("ORD-4"), &value("").key("ORD-42")));
    assert!(!matches(&ignoring_case(key("ord-4")), &value("").key("ORD-4")));
    assert!(!matches(&key(""), &value("")));
    assert!(matches(&key(""), &value("").key("")));
    assert!(matches(&key(r#"{"c":"ö"}"#), &value("").key(r#"{"c":"\u00f6"}"#)));
    assert!(matches(&key("/wCA"), &value("").key(b"\xff\x00\x80")));
}

#[test]
fn every_condition_must_hold() {
    let all = Conditions { regex: Some(r"\d".into()), key: Some("k".into()), ..text("x") };
    assert!(matches(&all, &value("x1").key("k")));
    for sample in [value("x").key("k"), value("1").key("k"), value("x1").key("j")] {
        assert!(!matches(&all, &sample));
    }
}

#[test]
fn poison_is_retained_dropped_or_singled_out() {
    let samples =
        [value("x"), value(r#"{"x"#), value("x").key(r#"{"a"#), value("x").header("h", r#"{"a"#)];
    for (poison, expected) in [
        (Poison::Retain, [true, true, true, true]),
        (Poison::Drop, [true, false, false, false]),
        (Poison::Only, [false, true, true, true]),
    ] {
        for conditions in
            [Conditions { poison, ..text("x") }, Conditions { poison, ..Conditions::default() }]
        {
            assert_eq!(
                samples.each_ref().map(|sample| matches(&conditions, sample)),
                expected,
                "{poison}"
            );
        }
    }
    assert!(compile(&Conditions::default()).unwrap().matches_everything());
    assert!(
        !compile(&Conditions { poison: Poison::Drop, ..Conditions::default() })
            .unwrap()
            .matches_everything()
    );
}

fn highlighted<'a>(conditions: &Conditions, shown: &'a str) -> Vec<&'a str> {
    compile(conditions).unwrap().highlights(shown).into_iter().map(|place| &shown[place]).collect()
}

#[test]
fn highlights_cover_escapes_and_merge_where_they_overlap() {
    assert_eq!(highlighted(&text("öl"), r#"["\n\u00f6l", "öl"]"#), [r"\u00f6l", "öl"]);
    assert_eq!(
        highlighted(&Conditions { regex: Some("bc+".into()), ..text("ab") }, "abcc bc"),
        ["abcc", "bc"]
    );
    assert_eq!(highlighted(&regex(r"(?<=#)\d+$"), "12 #34\n"), ["34"]);
    assert!(highlighted(&regex("x*"), "öö").is_empty());
    assert!(highlighted(&text(""), "öö").is_empty());
}
