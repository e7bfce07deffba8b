use ksift_filter::{Gap, Projection};
use ksift_formats::Part;

use crate::support::{NOW, auto, project, project_with_gap, value};

#[test]
fn columns_are_keyed_by_label_or_by_expression() {
    let sample = value(r#"{"who":{"id":7},"price":12.5,"qty":2}"#).key("k");
    let source =
        r#" .value.who.id , total: .value.price * .value.qty, "a b": .key, .value.who | keys"#;
    assert_eq!(
        project(source, &sample),
        r#"{"value.who.id":7,"total":25.0,"a b":"k","value.who | keys":["id"]}"#
    );
}

#[test]
fn an_expression_over_elements_gives_an_array_however_many_there_are() {
    let source = "all: .value[].n, big: .value[] | select(.n > 1) | .n * 2, any: .value[].n > 1, one: .value | select(false)";
    assert_eq!(
        project(source, &value(r#"[{"n":1},{"n":2}]"#)),
        r#"{"all":[1,2],"big":[4],"any":true,"one":null}"#
    );
    assert_eq!(project(source, &value("[]")), r#"{"all":[],"big":[],"any":false,"one":null}"#);
}

#[test]
fn cells_tell_null_from_text_and_keep_digits() {
    let projection =
        Projection::new(".value[0], .value[1], .value[2], rest: .value[3:], .key", NOW).unwrap();
    assert_eq!(
        projection.labels().collect::<Vec<_>>(),
        ["value[0]", "value[1]", "value[2]", "rest", "key"]
    );
    let sample = value(r#"[null,"null",9007199254740993.10,"a"]"#).key(b"\xff\x00\x80");
    let (cells, gap) =
        sample.with_record(|record| projection.projector().cells(record, &mut auto().decoder()));
    let cells: Vec<_> = cells.iter().map(Option::as_deref).collect();
    assert_eq!(
        (cells, gap),
        (
            vec![None, Some("null"), Some("9007199254740993.10"), Some(r#"["a"]"#), Some("/wCA")],
            None
        )
    );
}

#[test]
fn an_undecodable_part_leaves_a_gap_in_its_own_columns_only() {
    let (json, gap) = project_with_gap(".value.a, .key", &value(r#"{"a"#).key("k"));
    assert_eq!(json, r#"{"value.a":null,"key":"k"}"#);
    assert!(matches!(gap, Some(Gap::Undecodable { part: Part::Value, .. })));
}

#[test]
fn two_columns_cannot_share_a_label() {
    let error = Projection::new(".key, key: .value", NOW).err().unwrap();
    assert_eq!(
        (error.span, error.message.as_str()),
        (6..17, "an earlier column is also called `key`")
    );
    assert!(Projection::new(".key,", NOW).is_err());
}
