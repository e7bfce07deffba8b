//! Mistakes in regexes, and their limits.

use ksift_filter::Limit;

use crate::support::{compile, matches, regex, value, verdict};

fn marked(source: &str) -> String {
    let error = compile(&regex(source)).err().unwrap();
    error.input[error.span].to_owned()
}

#[test]
fn a_mistake_is_marked_where_it_is() {
    assert_eq!(marked("ab(cd"), "(");
    assert_eq!(marked("ö[a-"), "[");
    assert_eq!(marked("a[z-b]"), "z-b");
    assert_eq!(marked(r"a\qb"), r"\q");
    assert_eq!(marked(r"(a)\2b"), r"\2");
    assert_eq!(marked(r"a\p{InGreek}b"), r"\p{InGreek}");
    assert_eq!(marked(r"a\Xb"), r"\X");
    assert_eq!(marked("a{2}{3}"), "{");
}

#[test]
fn a_mistake_is_rendered_with_a_mark_and_a_hint() {
    let error = compile(&regex("Köln (1")).err().unwrap();
    let expected = r"bad regex at character 6: expected a `)` to close this group
  Köln (1
       ^
  hint: write \( for the character itself";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn regexes_past_the_limits_are_refused() {
    let message = |source: String| compile(&regex(&source)).err().unwrap().message;
    assert!(message("(".repeat(10_000)).contains("nesting"));
    assert!(message("[".repeat(10_000)).contains("nesting"));
    assert!(message("ö".repeat(100_000)).contains("bytes"));
    assert!(message("((a{1000}){1000}){1000}".into()).contains("too large"));
}

#[test]
fn a_runaway_regex_is_unanswered_rather_than_unmatched() {
    let outcome = verdict(&regex(r"^(a|aa)+\1(?<!a)b"), &value("a".repeat(60) + "b"));
    assert!(!outcome.matched);
    assert_eq!(outcome.unanswered, Some(Limit::Backtracking.into()));
}

#[test]
fn looking_far_ahead_from_every_place_in_a_long_text_is_cut_short() {
    let long = value("b".repeat(40_000) + "a");
    assert_eq!(verdict(&regex("(?!.*a)b"), &long).unanswered, Some(Limit::Backtracking.into()));
    assert_eq!(verdict(&regex("^(?!.*a)b"), &long), Default::default());
    assert!(matches(&regex("(?=.*a)(?=.*b)"), &long));
}

#[test]
fn what_needs_no_backtracking_is_answered_at_any_size() {
    let long = value("a".repeat(200_000) + "!\n");
    for source in ["(a+)+$", "(a|aa)*b", r".*\d$", "(?=.*a)(?=.*b)"] {
        assert_eq!(verdict(&regex(source), &long), Default::default(), "{source}");
    }
}

#[test]
fn word_edges_know_only_ascii_unless_told_otherwise() {
    assert!(matches(&regex(r"\bln\b"), &value("Köln")));
    assert!(matches(&regex(r"(?=l)\bln\b"), &value("Köln")));
    assert!(!matches(&regex(r"(?U)\bln\b"), &value("Köln")));
}
