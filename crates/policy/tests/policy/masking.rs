use ksift_formats::{Arena, Body, Decoders, Formats, Header, Part, Record, Sources};
use ksift_policy::{DataPolicies, Masks};

use crate::prod;

fn policy(resource: &str, rest: &str) -> String {
    format!("  - {{name: p, resources: [[cluster, N9xn, topic, {resource}]], {rest}}}\n")
}

fn masks_keyed(policies: &str, secret: &str) -> Masks {
    let yaml = format!("exclusions: {{topics: [pay-public]}}\npolicies:\n{policies}");
    DataPolicies::parse(&yaml, &[prod()], secret.as_bytes()).unwrap().masks(&prod())
}

/// The key, the value and each header, as they may be shown.
fn shown(masks: &Masks, key: &[u8], value: &[u8], headers: &[(&str, &[u8])]) -> Vec<String> {
    let headers =
        headers.iter().map(|&(name, value)| Header { name: name.as_bytes(), value: Some(value) });
    let headers = Vec::from_iter(headers);
    let record =
        Record { key: Some(key), value: Some(value), headers: &headers, ..Record::default() };
    let mut decoder = Decoders::new(Formats::default(), &Sources::default()).unwrap().decoder();
    let arena = Arena::new();
    let masked = masks.cover("pay").unwrap().mask(&record, &mut decoder, &arena);
    let parts = [Part::Key, Part::Value].into_iter().chain((0..headers.len()).map(Part::Header));
    let show = |part| match decoder.decode(&masked, part).body {
        Body::Text(text) | Body::Json(text) => text.to_owned(),
        Body::Undecodable { bytes: [], error } if error.is_schema_unavailable() => {
            "unanswered".into()
        }
        Body::Undecodable { bytes: [], .. } => "withheld".into(),
        other => panic!("{other:?}"),
    };
    parts.map(show).collect()
}

fn value(policies: &str, value: impl AsRef<[u8]>) -> String {
    shown(&masks_keyed(policies, "secret"), b"k", value.as_ref(), &[]).remove(1)
}

fn whole(redaction: &str, text: &str) -> String {
    value(&policy("pay, value", &format!("type: scalar, redaction: {redaction}")), text)
}

const FULL: &str = "************";

#[test]
fn each_redaction_shows_what_it_is_named_for() {
    for (redaction, text, expected) in [
        ("Full", "ab", FULL),
        ("ShowFirst", "Zoë Núñez", "Z********"),
        ("ShowFirst2", "Zoë Núñez", "Zo*******"),
        ("ShowFirst4", "Zoë Núñez", "Zoë *****"),
        ("ShowFirst6", "Zoë Núñez", "Zoë Nú***"),
        ("ShowLast", "Zoë Núñez", "********z"),
        ("ShowLast2", "Zoë Núñez", "*******ez"),
        ("ShowLast4", "Zoë Núñez", "*****úñez"),
        ("ShowLast6", "Zoë Núñez", "*** Núñez"),
        ("ShowEmailHost", "zoe@example.org", "***@example.org"),
        ("ShowEmailPart", "zoe@example.org", "z**@example.org"),
        ("ShowLast4", "4111111111111111", "************1111"),
        ("ShowLast4", "1234", FULL),
        ("ShowEmailPart", "z@example.org", FULL),
        ("ShowEmailHost", "no address", FULL),
        ("ShowLast4", r#"{"a":"12345678"}"#, FULL),
    ] {
        assert_eq!(whole(redaction, text), expected, "{redaction} of {text}");
    }
}

#[test]
fn a_hash_depends_on_the_secret_unless_it_is_unsalted() {
    let hash = |secret| {
        let masks = masks_keyed(&policy("pay", "type: scalar, redaction: SHAHash"), secret);
        shown(&masks, b"abc", b"abc", &[])
    };
    assert_eq!((hash("one")[0].len(), &hash("one")[0]), (128, &hash("one")[1]));
    assert_ne!(hash("one"), hash("two"));
    // The test vector of FIPS 180-2.
    assert!(
        whole("SHAHash, unsalted: true", "abc").starts_with("ddaf35a193617abacc417349ae204131")
    );
}

#[test]
fn a_field_is_masked_at_any_depth_and_in_any_spelling() {
    let pan = policy("'p*', value", "redaction: ShowLast2, fields: [pan]");
    for (sent, expected) in [
        (r#"{"id":1.50,"cards":[{"PAN":1234}]}"#, r#"{"id":1.50,"cards":[{"PAN":"**34"}]}"#),
        (r#"{"p\u0061n":"1234"}"#, r#"{"pan":"**34"}"#),
        (r#"{"a":{"pan":"1234"},"a":null,"pan":null}"#, r#"{"a":null,"pan":null}"#),
        (r#"{"pan":["1234"]}"#, r#"{"pan":"************"}"#),
        (r#"{:card/pan "1234"}"#, r#"{"card/pan":"**34"}"#),
        (
            r#"{"@type":"x/Card","value":"MTIzNA=="}"#,
            r#"{"@type":"x/Card","value":"************"}"#,
        ),
    ] {
        assert_eq!(value(&pan, sent), expected);
    }
    let differing = pan.clone() + &policy("pay", "redaction: ShowFirst2, fields: [pan]");
    assert_eq!(value(&differing, r#"{"pan":"1234"}"#), r#"{"pan":"************"}"#);
}

#[test]
fn what_has_no_fields_is_withheld() {
    let pan = policy("pay, value", "redaction: Full, fields: [pan]");
    for sent in [&b"pan=1234"[..], b"1234", br#"{"pan":"12"#, b"\xff\x001234"] {
        assert_eq!(value(&pan, sent), "withheld");
    }
    assert_eq!(value(&pan, b"\0\0\0\0\x07\x081234"), "unanswered");
}

#[test]
fn headers_are_fields_by_their_names() {
    let masks = masks_keyed(&policy("pay, headers", "redaction: ShowLast2, fields: [pan]"), "");
    let headers: [(&str, &[u8]); 4] =
        [("pan", b"1234"), ("via", b"web"), ("card", br#"{"pan":1234}"#), ("blob", b"\xff\0")];
    assert_eq!(
        shown(&masks, b"k", b"v", &headers),
        ["k", "v", "**34", "web", r#"{"pan":"**34"}"#, "withheld"]
    );
}

#[test]
fn only_the_named_topics_of_the_named_cluster_are_covered() {
    let masks = masks_keyed(&policy("'pay*'", "redaction: Full, fields: [pan]"), "");
    assert!(masks.cover("orders").is_none() && masks.cover("pay-public").is_none());
    let parts = Vec::from_iter(masks.applied("pay-eu").iter().map(|applied| applied.part));
    assert_eq!(parts, ["key", "value", "headers"]);
}

#[test]
fn a_policy_that_would_mask_nothing_is_refused_with_its_line() {
    let sound = "policies:\n  - name: p\n    resources:\n      - [cluster, N9xn, topic, pay, value]\n    redaction: Full\n    fields: [pan]\n";
    for (from, to, expected) in [
        ("N9xn", "N9", "line 4: no cluster is called `N9`"),
        ("value", "values", "line 4: expected key, value or headers"),
        ("topic", "topics", "line 4: expected [cluster, ID, topic, NAME]"),
        ("Full", "ShowLast3", "line 5: "),
        ("fields", "field", "line 6: unknown field `field`"),
        ("[pan]", "[]", "line 2: the policy `p` needs either"),
        ("[pan]\n", "[pan]\npolicies: []", "line 7: "),
        ("[pan]\n", "[pan]\n---\npolicies: []", "line "),
        (sound, "", ""),
    ] {
        let error = DataPolicies::parse(&sound.replace(from, to), &[prod()], b"").unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}
