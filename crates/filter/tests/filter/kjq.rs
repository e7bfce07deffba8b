//! What filters mean, a line for each case.

use ksift_filter::{Conditions, Limit, Matcher, Now, Verdict};

use crate::support::{Sample, auto, evaluate, filter, matches, run, value, verdict};

fn parcel() -> Sample {
    let body = r#"{"serial":18014398509481985,"weight":2.50,"fee":"7.90","code":"DE-5521-X","state":"SENT",
        "insured":false,"remark":null,"count":0,"label":"","most":2,"box-no":"B4","geo/zone":{"n":3},"x.y":8,
        "town":"M\u00fcnster","sent":"2026-12-31T20:00:00-03:00","ref":"0F8FAD5B-D9CB-469F-A165-70867728950E",
        "stops":["hub","van"],"legs":[12,40,7],"goods":[{"name":"pen","n":10},{"name":"ink","n":2}],
        "raw":"[1,{\"k\":2}]","@type":"parcel"}"#;
    let sample = value(body)
        .key(r#"{"depot":"north-1"}"#)
        .header("try", "1")
        .header("x-span", "s9")
        .header("try", "2");
    Sample { partition: 4, offset: 90, timestamp: 1_798_761_540_000, ..sample }
}

#[track_caller]
fn holds(source: &str) {
    assert!(matches(&filter(source), &parcel()), "{source}");
}

#[track_caller]
fn fails(source: &str) {
    assert_eq!(verdict(&filter(source), &parcel()), Verdict::default(), "{source}");
}

#[track_caller]
fn gives(expression: &str, json: &str) {
    assert_eq!(evaluate(expression, &parcel()), json, "{expression}");
}

#[test]
fn only_null_and_false_fail() {
    [".value.state", ".value.count", ".value.label", "[]", "."].into_iter().for_each(holds);
    [".value.insured", ".value.remark", ".value.absent", ".value.state.inner", "nil"]
        .into_iter()
        .for_each(fails);
}

#[test]
fn paths_have_many_spellings() {
    holds(r#".value.box-no == "B4" and .value.geo/zone.n == 3 and .value.@type == "parcel""#);
    holds(
        r#".value."x.y" == 8 and .value["x.y"] == 8 and .value.["x.y"] == 8 and .["value"].most == 2"#,
    );
    holds(".value.[:state] == :SENT and .value[:geo/zone].n? == 3");
    holds(r#".value.stops.[0] == "hub" and .value.stops[-1] == "van" and .value.stops[2] == null"#);
    holds(
        r#".value.legs[1:] == [40, 7] and .value.legs[:-2] == [12] and .value.town[1:3] == "ün""#,
    );
    holds(r#".value | .goods | .[1].name == "ink""#);
    holds(r#".value.code | split("-")[1] == "5521""#);
    holds(r#".value.remark//"none" == "none""#);
    holds("\u{feff}.value.most == 2\r\n and\t.value.count == 0\r\n");
}

#[test]
fn the_record_has_fields_of_its_own() {
    holds(
        r#".topic == "orders" and .partition == 4 and .offset == 90 and .key.depot == "north-1""#,
    );
    holds(r#".header.try == "2" and .headers.x-span == "s9" and .header.absent == null"#);
    holds(".key-size == 19 and .size == .key-size + .value-size and .value-schema-id == null");
    gives(".headers", r#"{"x-span":"s9","try":"2"}"#);
    gives("keys", r#"["headers","key","offset","partition","timestamp","topic","value"]"#);
    let bare = Sample { timestamp: -1, ..Sample::default() };
    assert_eq!(
        evaluate("[.key, .key-size, .value-size, .size, .timestamp]", &bare),
        "[null,null,null,0,null]"
    );
}

#[test]
fn numbers_compare_exactly_and_never_with_text() {
    holds(
        ".value.weight == 2.5 and .value.weight>.value.most and 25e-1 == .value.weight and 3 > .value.weight",
    );
    holds(".value.serial == 18014398509481985 and .value.serial > 18014398509481984");
    fails(".value.serial == 18014398509481984");
    fails(".value.fee == 7.90 or .value.fee > 1 or .value.fee < 100");
    holds(r#".value.fee != 7.9 and .value.fee == "7.90" and .value.fee | to-double == 7.9"#);
    fails(".value.absent < 1 or .value.absent >= 1 or null <= null or [1] < [2]");
    holds(r#".value.absent != "x" and .value.absent == nil and "a" < "b""#);
}

#[test]
fn arithmetic_is_exact() {
    gives("0.1 + 0.2", "0.3");
    gives(".value.weight * 3 - 1", "6.50");
    gives("1 + 2 * 3 - 8 / 4 % 3", "5");
    gives(".value.serial * .value.serial", "324518553658426762811953039540225");
    gives("9223372036854775807 + 1", "9223372036854775808");
    gives("1e30 + 0.5", "1000000000000000000000000000000.5");
    gives("[1 / 8, 2 / 3, 1e40 / 1e38]", "[0.125,0.6666666666666666666666666666666667,100]");
    gives("[-7 % 2, 5.5 % 2, 1 / 0, 1 % 0, 1e30 / 0]", "[-1,1.5,null,null,null]");
    gives(
        "[-2.5, 2.5, -25e-1] | map([floor, ceil, to-long, abs])",
        "[[-3,-2,-2,2.5],[2,3,2,2.5],[-3,-2,-2,25e-1]]",
    );
    gives("-9223372036854775808 | abs", "9223372036854775808");
    gives(
        r#"["007", " +5 ", "-.5", "1e3", "", ".", "1x"] | map(to-double)"#,
        "[7,5,-0.5,1e3,null,null,null]",
    );
    gives(r#"[.value.absent + 1, "a" + 1, "a" * 2]"#, "[null,null,null]");
}

#[test]
fn the_pipe_binds_tightly_and_terms_start_from_the_record() {
    holds(
        r#".value.fee | to-double < 8 and .value.code | endswith("-X") and .key.depot | startswith("no")"#,
    );
    holds(".value.stops | length + 1 == 3");
    holds(".value.fee | to-long > .value.most");
    holds(".value.stops | length | within([.value.most])");
    holds(".value.insured and .value.count == 1 or .value.most == 2");
    fails(".value.insured and (.value.count == 1 or .value.most == 2)");
    holds(".value.insured // .value.remark // 1 + 1 == 2");
}

#[test]
fn not_negates_one_test() {
    holds(".value.weight > 9 | not");
    holds("not .value.weight > 9 and not not .value.state and .value.state | not | not");
    fails(".value.insured and .value.weight > 9 | not");
    holds("(.value.insured and .value.weight > 9) | not");
    holds(r#".value.absent | startswith("x") | not"#);
}

#[test]
fn a_test_over_elements_holds_if_it_holds_for_any() {
    holds(r#".value.goods[].name == "ink" and .value.goods[].n == 10 and .value.stops[] != "hub""#);
    fails(".value.goods[].n > 10 or .value.absent[] == null or .value.absent[] != 1");
    fails(r#".value.stops[] == "hub" | not"#);
    fails(r#".value.goods | any(.name == "ink" and .n == 10)"#);
    holds(".value.goods | all(.n >= 2) and .value.goods | map(.n) | add == 12");
    holds(r#".value.goods[] | select(.n < 5) | .name == "ink""#);
    holds("any(.value.legs[]; . > 39) and .value | all(.goods[]; .n > 1)");
    holds(r#"select(.value.state == "SENT") | .key.depot"#);
    fails(".value | select(.most == 2 and .count == 1)");
}

#[test]
fn functions_take_text_and_collections() {
    holds(
        r#".value.town | length == 7 and .value.town | upper-case == "MÜNSTER" and "Ä" | lower-case == "ä""#,
    );
    holds(
        r#".value.code | test("\\d{4}") and .value.state | test("(?i)^sent$") and .value.state | test("^s"; "i")"#,
    );
    holds(
        r#".value.code | contains("55") and .value.stops | contains(["an"]) and .value.state | inside("ABSENT")"#,
    );
    holds(r#".value | has("remark") and .value | has("absent") | not and .value.legs | has(2)"#);
    holds(r#".value.state | within(["NEW", "SENT"]) and "van" | within(.value.stops)"#);
    holds(
        ".value.raw | parse-json | .[1].k == 2 and .value.legs | max == 40 and .value.legs | min == 7",
    );
    holds(r#".value.ref == #uuid "0f8fad5b-d9cb-469f-a165-70867728950e""#);
    gives(".value.ref | to-uuid", r#""0f8fad5b-d9cb-469f-a165-70867728950e""#);
    gives(r#"[null, "", [], {}, "a", 0] | map(is-empty)"#, "[true,true,true,true,false,null]");
    gives(r#"[.key | values, .value.remark | values, " a " | trim]"#, r#"[["north-1"],"a"]"#);
}

#[test]
fn a_function_given_the_wrong_type_gives_null() {
    for call in [
        r#"startswith("2")"#,
        r#"test("2")"#,
        r#"contains("2")"#,
        "keys",
        "sort",
        "trim",
        "any",
        "map(.)",
        "within(1)",
        "first",
    ] {
        gives(&format!(".value.weight | {call}"), "null");
    }
    gives(".value.state | parse-json", "null");
    let binary = value(b"\xff\x00a");
    assert_eq!(
        evaluate(r#"[.value | type, .value | length, .value | contains("a")]"#, &binary),
        r#"["bytes",3,null]"#
    );
}

#[test]
fn instants_compare_with_epoch_milliseconds_and_iso_text() {
    holds(r#".value.sent | from-date == #dt "2026-12-31T23:00:00Z" and .value.sent == now - pt1h"#);
    holds(
        r#".timestamp > now-PT5M and .timestamp < #dt "2027-01-01" and .timestamp + pt1m == now"#,
    );
    fails(".timestamp > now - pt1m or .value.state < now or .value.state == now");
    holds("now - .timestamp == 60000 and .value.sent | within([now - pt1h])");
    gives(
        "[now - p1m + p1dt0.5s, .timestamp | from-date]",
        r#"["2026-12-02T00:00:00.500Z","2026-12-31T23:59:00.000Z"]"#,
    );
    gives("[1500, 1000, 1000.25] | map(from-date) | max | from-date | to-long", "1500");
    gives("[now | type, 1e30 | from-date, now | length]", r#"["instant",null,null]"#);
}

#[test]
fn the_last_day_of_the_calendar_is_later_than_now() {
    holds(r#""9999-12-31" > now and "9999-12-31T23:59:59.999Z" | from-date > now"#);
    holds("253402300799000 | from-date > now");
    fails(r#""9999-12-32" > now or 253402300800000 | from-date > now"#);
}

#[test]
fn now_follows_the_clock_only_when_it_is_moving() {
    let conditions = filter(r#"now > #dt "2020-01-01""#);
    for (now, expected) in [(Now::Fixed(0), false), (Now::Moving, true)] {
        let matcher = Matcher::new(&conditions, &auto(), now).unwrap();
        assert_eq!(run(&matcher, &auto(), &[parcel()], &conditions)[0].0.matched, expected);
    }
}

#[test]
fn a_filter_that_reads_an_undecodable_part_never_matches() {
    let damaged = value(r#"{"a":1,"b"#).key("k").header("bad", r#"{"a"#).header("good", "1");
    for source in [
        ".value.a == 1",
        ".value.a != 1",
        "not .value.a",
        r#".key == "k" or .value.a"#,
        ".header.bad | not",
    ] {
        assert_eq!(
            verdict(&filter(source), &damaged),
            Verdict { undecodable: true, ..Verdict::default() },
            "{source}"
        );
    }
    for source in [r#"select(.key == "k")"#, ".header.good", ".value-size == 9"] {
        assert!(matches(&filter(source), &damaged), "{source}");
    }
}

#[test]
fn a_filter_and_a_search_must_both_hold() {
    let both = |text: &str, source| Conditions { text: Some(text.into()), ..filter(source) };
    assert!(matches(&both("north", ".value.most == 2"), &parcel()));
    assert!(!matches(&both("south", ".value.most == 2"), &parcel()));
    assert!(!matches(&both("north", ".value.most == 3"), &parcel()));
}

#[test]
fn work_past_a_limit_leaves_the_record_unanswered() {
    let limit = |source: &str, json: &str| verdict(&filter(source), &value(json)).unanswered;
    for absurd in ["1e999999999", "1e-999999999", "1e99999999999999999999999", &"9".repeat(5000)] {
        assert_eq!(limit(".value + 1 > 0", absurd), Some(Limit::Digits.into()));
        assert!(matches(&filter(".value > 0"), &value(absurd)));
    }
    let many = format!("[{}1]", "1,".repeat(300));
    assert_eq!(
        limit(".value[] + .value[] + .value[] + .value[] == 0", &many),
        Some(Limit::Work.into())
    );
    for growth in [" | map([., .])", " | map([.])", " | map(. + .)"] {
        assert_eq!(
            limit(&format!(".value{}", growth.repeat(1000)), r#"["a"]"#),
            Some(Limit::Work.into())
        );
    }
}
