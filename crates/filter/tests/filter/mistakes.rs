//! A mistake in a filter names its place, what was expected and, where it can, what to write.

use fastrand::Rng;
use ksift_filter::SyntaxError;

use crate::generate::{pick, several};
use crate::support::{compile, filter, matches, value};

fn mistake(source: &str) -> SyntaxError {
    compile(&filter(source)).err().unwrap_or_else(|| panic!("{source} was accepted"))
}

#[track_caller]
fn refused(source: &str, marked: &str, said: &str) {
    let error = mistake(source);
    assert_eq!(&source[error.span.clone()], marked, "{error}");
    assert!(error.to_string().contains(said), "{error}");
}

#[test]
fn unknown_names_get_suggestions() {
    refused(".state == 1", ".state", "did you mean .value.state?");
    refused(".vaule.a", ".vaule", "did you mean .value, or");
    refused("select(.a)", ".a", ".value.a");
    refused(".[0]", ".[0]", ".value[0]");
    refused(".value | lenght", "lenght", "did you mean length?");
    refused(r#".value | starts_with("a")"#, "starts_with", "did you mean startswith?");
    refused(".value.a == SENT", "SENT", r#"write "SENT" for text"#);
    refused("value.a == 1", "value", "starts with a dot");
    refused("def f: f; f", "def", "no definitions");
}

#[test]
fn habits_from_other_languages_get_advice() {
    refused(".value.a = 1", "=", "write ==");
    refused(".value.a && .key", "&&", "write `and`");
    refused(".value.a || .key", "||", "write `or`");
    refused(".value.a == 'x'", "'", "double quotes");
    refused("1 < .value.a < 3", "<", "one comparison");
    refused(".value | (.a == 1)", "(", "select(");
    refused("length(.value)", "length(", "takes no argument");
    refused("now - .timestamp > pt5m", "pt5m", "compare two times");
    refused(".timestamp > now - 5m", "5m", "pt5m");
}

#[test]
fn what_is_missing_is_named() {
    refused("", "", "expected a path");
    refused(".value.a ==", "", "expected a path");
    refused("(.value.a", "", "expected `)`");
    refused(".value.a[1", "", "expected `]`");
    refused(".value.", ".", "expected a name");
    refused(r#".value == "ö"#, "\"", "close this text");
    refused(".value | has", "", "the argument of `has`");
    refused(r#".timestamp > #dt "soon""#, r#"#dt "soon""#, "expected the form");
    refused("[1 2]", "2", "expected `,` or `]`");
}

#[test]
fn a_mistake_in_a_regex_is_marked_within_the_filter() {
    refused(r#".value | test("\u00f6\\d(")"#, "(", r"write \\( for");
    refused(r#".value | test("\d")"#, r"\d", "double the backslash");
    refused(".value | test(.key)", ".", "a regex in double quotes");
}

#[test]
fn a_mistake_is_data_too() {
    let expected = serde_json::json!({
        "language": "filter", "input": ".key = 1", "span": {"start": 5, "end": 6},
        "message": "expected an operator, `and`, `or`, or the end of the filter", "suggestion": "write == to compare",
    });
    assert_eq!(serde_json::to_value(mistake(".key = 1")).unwrap(), expected);
}

#[test]
fn length_and_nesting_are_limited_but_long_chains_are_not() {
    for opening in ["(", "[", "select(", "{a:"] {
        assert!(mistake(&opening.repeat(5000)).message.contains("nesting"));
    }
    assert!(mistake(&" ".repeat(70_000)).message.contains("bytes"));
    let deepest = format!("{}.value{}", "select(".repeat(48), ")".repeat(48));
    let chains = [
        ("", "not not ", "1"),
        ("1", "+1", ""),
        ("1", " and 1", ""),
        (".value", "|abs", ""),
        (".value", ".a", "|not"),
    ];
    for source in chains
        .map(|(head, link, tail)| [head, &link.repeat(8000), tail].concat())
        .iter()
        .chain([&deepest])
    {
        assert!(matches(&filter(source), &value("1")));
    }
}

#[test]
fn any_text_compiles_or_gives_a_mistake_that_can_be_shown() {
    let pieces: Vec<_> =
        r#". .value [ ] ( ) { } " \ \u ö : , ; | - 1 e # dt pt now test( any( not == // ? \Q * a"#
            .split(' ')
            .collect();
    let rng = &mut Rng::with_seed(3);
    for _ in 0..20_000 {
        let source =
            several(rng, 1..8, |rng| pick(rng, &pieces).to_owned() + pick(rng, &["", "", " "]))
                .concat();
        if let Err(error) = compile(&filter(&source)) {
            assert!(
                source.get(error.span.clone()).is_some() && error.to_string().contains('^'),
                "{source}"
            );
        }
    }
}
