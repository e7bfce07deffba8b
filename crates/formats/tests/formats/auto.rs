use ksift_formats::{Part, Record, Sources};

use crate::support::{decoder, describe, show, show_part};

#[test]
fn null_empty_and_the_text_null_differ() {
    let mut auto = decoder("auto", &Sources::default());
    let null = describe(&mut auto, &Record::default(), Part::Value);
    assert_eq!(null, "null null");
    assert_eq!(show("auto", b""), r#"string """#);
    assert_eq!(show("auto", b"null"), "json null");
}

#[test]
fn json_keeps_its_digits_and_comes_out_on_one_line() {
    let sent = b"\xef\xbb\xbf{\r\n  \"id\": 9007199254740993,\n  \"a b\": [12.50, \"\\\" x\"]\n}\n";
    let shown = r#"json {"id":9007199254740993,"a b":[12.50,"\" x"]}"#;
    assert_eq!(show("auto", sent), shown);
}

#[test]
fn only_containers_are_json_in_keys_and_headers() {
    let mut auto = decoder("auto", &Sources::default());
    for part in [Part::Key, Part::Header(0)] {
        assert_eq!(show_part(&mut auto, part, b"42"), r#"string "42""#);
        assert_eq!(show_part(&mut auto, part, b"[42]"), "json [42]");
    }
    assert_eq!(show("auto", b"42"), "json 42");
}

#[test]
fn log_lines_are_text() {
    for line in [
        "[INFO] started",
        "[2026-01-01 10:00] x",
        "[1] worker up",
        "[\"main\"] started",
        "[trace] x",
        "{user} logged in",
        "{} is empty",
        "{'a': 1}",
        "404 not found",
        "\"unfinished",
        "nul",
    ] {
        assert_eq!(show("auto", line.as_bytes()), format!("string {line:?}"));
    }
}

#[test]
fn every_truncation_of_json_is_poison() {
    for whole in
        [r#"{"a":[1.5e3,true,null],"city":"K\u00f6ln ö"}"#, r#"[{"a":false},2]"#, "[10, 20, null]"]
    {
        for end in 1..whole.len() {
            let shown = show("auto", &whole.as_bytes()[..end]);
            assert!(shown.starts_with("poison: invalid JSON"), "{shown}");
        }
    }
}

#[test]
fn damaged_json_says_where() {
    let reason = "poison: invalid JSON at byte 7: expected a name in double quotes";
    assert_eq!(show("auto", br#"{"a":1,}"#), reason);
    let deep = show("auto", "[".repeat(100_000).as_bytes());
    assert!(deep.ends_with("nested more than 200 levels deep"), "{deep}");
}

#[test]
fn what_is_not_text_keeps_its_bytes() {
    assert_eq!(show("auto", b"K\xf6ln"), r#"base64 "S/Zsbg==""#);
    assert_eq!(show("auto", b"\xff\x00\x80"), r#"base64 "/wCA""#);
    assert_eq!(show("auto", b"\0\0\0\x03"), r#"base64 "AAAAAw==""#);
}

#[test]
fn documents_larger_or_deeper_than_the_fast_paths_reach_are_read() {
    let members = String::from_iter((0..9000).map(|n| format!(r#""k{n}":"v","#)));
    let nested = |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    let long = format!(r#"{{"a":"{}","b":"c"}}"#, "x".repeat(65_529));
    for json in [format!(r#"{{{members}"z":1}}"#), nested(61), nested(62), nested(200), long] {
        assert!(show("auto", json.as_bytes()) == format!("json {json}"));
    }
    assert!(show("auto", nested(201).as_bytes()).ends_with("nested more than 200 levels deep"));
}
