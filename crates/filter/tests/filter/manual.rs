//! The examples in docs/filters.md give the results that it states.

use serde_json::Value;

use crate::support::{Sample, compile, evaluate, filter, matches, project, regex, text, value};

const MANUAL: &str = include_str!("../../../../docs/filters.md");

/// The contents of the code blocks that open with `info`.
fn blocks(info: &str) -> Vec<&'static str> {
    let fenced = MANUAL.split("```").skip(1).step_by(2);
    let found: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(info)?.strip_prefix('\n')).collect();
    assert!(!found.is_empty(), "no block of {info}");
    found
}

fn record() -> Sample {
    let source = blocks("json record")[0];
    let fields: Value = serde_json::from_str(source).unwrap();
    // The value is taken as it is written, with its spacing, digits and escapes.
    let (_, rest) = source.split_once(r#""value": "#).unwrap();
    let (written, _) = rest.split_once(",\n \"headers\"").unwrap();
    let number = |name| fields[name].as_i64().unwrap();
    let sample = Sample {
        partition: number("partition") as i32,
        offset: number("offset"),
        timestamp: number("timestamp"),
        ..value(written).key(fields["key"].as_str().unwrap())
    };
    let headers = fields["headers"].as_array().unwrap().iter();
    headers.fold(sample, |sample, pair| {
        sample.header(pair[0].as_str().unwrap(), pair[1].as_str().unwrap())
    })
}

fn check(info: &str, result_of: impl Fn(&str, &Sample) -> String) {
    for line in blocks(info).iter().flat_map(|block| block.lines()) {
        let (example, stated) = line.split_once(" => ").unwrap();
        assert_eq!(result_of(example.trim_end(), &record()), stated, "{example}");
    }
}

#[test]
fn examples_give_the_stated_results() {
    check("text --text", |example, record| matches(&text(example), record).to_string());
    check("text --regex", |example, record| matches(&regex(example), record).to_string());
    check("text kjq", evaluate);
    check("text --select", project);
}

#[test]
fn the_error_shown_is_the_real_one() {
    let error = compile(&filter(r#".status == "PAID""#)).err().unwrap();
    assert_eq!(blocks("text")[0].trim_end(), error.to_string());
}
