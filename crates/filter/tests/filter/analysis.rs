//! What is drawn from a filter besides its answers: literals, bounds and hints.

use ksift_filter::Bounds;
use ksift_formats::{Header, Record};

use crate::prefilter::{let_through, orders};
use crate::support::{auto, compile, filter};

#[test]
fn text_that_a_filter_requires_rules_records_out() {
    for source in [
        r#".value.id == "ORD-0042""#,
        r#""ORD-0042" == .value.id and .value.note != null"#,
        r#".value.id | endswith("-0042")"#,
        r#".value.id | test("^\\w+-0042$")"#,
        r#".value | select(.id | contains("0042")) | .note"#,
        r#".value | any(. == "ORD-0042")"#,
        r#".value.id | within(["ORD-0042", "none"]) or .key == "neither""#,
    ] {
        assert_eq!(let_through(&filter(source), &orders()), [42], "{source}");
    }
    assert!(
        let_through(&filter(r#".key == #uuid "0f8fad5b-d9cb-469f-a165-70867728950e""#), &orders())
            .is_empty()
    );
}

fn bounds(source: &str) -> Bounds {
    compile(&filter(source)).unwrap().bounds()
}

#[test]
fn comparisons_with_constants_bound_what_is_fetched() {
    let expected =
        Bounds { partition: 2..=2, offset: 11..=20, timestamp: 1_798_761_300_000..=i64::MAX };
    assert_eq!(
        bounds(
            ".partition == 2 and .offset > 10 and 20 >= .offset and .timestamp >= now - pt5m and .value.a"
        ),
        expected
    );
    assert_eq!(bounds("select(.partition | within([5, 3]) or .partition == 7)").partition, 3..=7);
    assert!(bounds(".offset < 5 and .offset > 5").offset.is_empty());
    for unbounded in [
        ".offset == 1 or .value.a",
        "not .offset == 1",
        ".offset != 1",
        ".offset + 1 < 5",
        ".value.offset < 5",
    ] {
        assert_eq!(bounds(unbounded), Bounds::default(), "{unbounded}");
    }
}

fn hints(source: &str, values: &[&str]) -> Vec<String> {
    let headers = [Header { name: b"trace-id", value: None }];
    let samples = values.iter().map(|value| Record {
        value: Some(value.as_bytes()),
        headers: &headers,
        ..Record::default()
    });
    let missing = compile(&filter(source))
        .unwrap()
        .missing_paths(&samples.collect::<Vec<_>>(), &mut auto().decoder());
    missing.iter().map(ToString::to_string).collect()
}

#[test]
fn paths_that_no_sample_has_are_named_with_near_ones() {
    let values =
        [r#"{"order_id":1,"customer":{"city":null},"items":[]}"#, r#"{"items":[{"sku":1}]}"#];
    for (source, expected) in [
        (".value.orderId == 1", ".value.orderId; did you mean .value.order_id?"),
        (
            ".value.custmer.city or .value.custmer.name",
            ".value.custmer; did you mean .value.customer?",
        ),
        (".value.city", ".value.city; did you mean .value.customer.city?"),
        (".value.items.sku", ".value.items.sku; did you mean .value.items[].sku?"),
        (".value.items | any(.skew)", ".value.items[].skew"),
        (".header.traceid", ".header.traceid; did you mean .header.trace-id?"),
    ] {
        assert_eq!(hints(source, &values), [format!("no sampled record has {expected}")]);
    }
    assert!(hints(".value.customer.city and .value.items[0].sku and .offset", &values).is_empty());
    assert!(hints(".value.a", &[r#"{"undecodable"#]).is_empty());
}

#[test]
fn a_comparison_with_a_type_that_no_sample_has_is_named() {
    let values = [r#"{"id":"42","n":1,"tags":["a"],"mixed":1}"#, r#"{"id":null,"mixed":"1"}"#];
    for (source, expected) in [
        (".value.id == 42", "number at .value.id, whose type is string: put the value in quotes"),
        (r#"select(.value.n > "0")"#, "string at .value.n, whose type is number: drop the quotes"),
        (r#".value.tags == "a" or .value.n == 2"#, "string at .value.tags, whose type is array"),
        (r#".timestamp > "2026-01-01""#, "string at .timestamp, whose type is number"),
    ] {
        let [hint] = &hints(source, &values)[..] else { panic!("{source}") };
        assert!(hint.starts_with(&format!("no sampled record has a {expected}")), "{hint}");
    }
    let sound = r#".value.mixed == 2 and .value.tags[] == "b" and .value.id | to-long == 7"#;
    assert!(hints(sound, &values).is_empty());
}
