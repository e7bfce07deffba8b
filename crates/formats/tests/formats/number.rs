use ksift_formats::{Number, Value};

fn number(text: &str) -> Number<'_> {
    Number::parse(text).unwrap()
}

#[test]
fn numbers_order_exactly_at_any_size() {
    let rising: &[&[&str]] = &[
        &["-1e999999999"],
        &["-9223372036854775808", "-9223372036854775808.0"],
        &["-0.5", "-5e-1"],
        &["0", "-0", "0.000", "0e9"],
        &["1e-400"],
        &["1", "1.0", "10E-1", "1.000000000000000000000"],
        &["1.000000000000000000001"],
        &["9007199254740992"],
        &["9007199254740993", "9.007199254740993e15"],
        &["18446744073709551616"],
    ];
    let ranked =
        || (0..).zip(rising).flat_map(|(rank, equal)| equal.iter().map(move |n| (rank, *n)));
    for (rank, text) in ranked() {
        assert_eq!(number(text).to_string(), text);
        for (other_rank, other) in ranked() {
            let order = number(text).cmp(&number(other));
            assert_eq!(order, rank.cmp(&other_rank), "{text} and {other}");
        }
    }
}

#[test]
fn floats_count_as_their_shortest_decimal() {
    assert_eq!(Number::Float(19.99), number("19.99"));
    assert_eq!(Value::from(19.99_f32), Value::Number(number("19.99")));
    assert!(Number::Float(0.1) < number("0.10000000000000001"));
    assert!(Number::Float(9007199254740992.0) < number("9007199254740993"));
    assert_eq!(Value::from(f32::NEG_INFINITY), Value::Text("-Infinity"));
}

#[test]
fn only_whole_numbers_in_range_become_integers() {
    assert_eq!(number("1.20e2").to_i64(), Some(120));
    assert_eq!(number("-9223372036854775808").to_i64(), Some(i64::MIN));
    assert_eq!(number("1.5").to_i64(), None);
    assert_eq!(number("1e999999999").to_i64(), None);
}
