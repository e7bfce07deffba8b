//! What the audit log says of a request. Only the fields named here get in, so no payload or
//! searched-for value does.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::error::{ApiError, Code, Result};

/// Longer than any topic's name.
const MAX_TEXT_BYTES: usize = 500;
const MAX_TOPICS: usize = 10_000;
/// Each is logged under its last step.
const FIELDS: &[&str] = &[
    "/query/topic_regex",
    "/query/group",
    "/place/partition",
    "/place/offset",
    "/partition",
    "/offset",
    "/part",
    "/form",
    "/into",
    "/into_header",
    "/into_cluster",
    "/dry_run",
];
/// Only whether they were used is logged.
const CONDITIONS: [&str; 4] = ["text", "regex", "key", "filter"];
const STRUCTS: [&str; 4] = ["query", "place", "source", "original"];

pub fn of(request: &Value) -> Result<Map<String, Value>> {
    let (mut subject, mut topics) = (Map::new(), BTreeSet::new());
    if !request.is_object() || !find_topics(request, &mut topics) {
        let reason = "expected JSON that names each of its fields, as the OpenAPI document shows";
        return Err(ApiError::new(Code::BadRequest, reason));
    }
    if topics.len() > MAX_TOPICS {
        return Err(ApiError::bad("topics", format!("name at most {MAX_TOPICS} topics")));
    }
    for path in FIELDS {
        let value = match request.pointer(path) {
            Some(Value::String(text)) if !text.is_empty() => json!(clipped(text)),
            Some(value @ (Value::Number(_) | Value::Bool(true))) => value.clone(),
            _ => continue,
        };
        subject.insert(path.rsplit('/').next().unwrap_or(path).to_owned(), value);
    }
    let is_used = |name: &&str| request["query"][name].as_str().is_some_and(|it| !it.is_empty());
    let conditions = Vec::from_iter(CONDITIONS.into_iter().filter(is_used));
    let lists = [("topics", Vec::from_iter(topics)), ("conditions", conditions)];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    subject.extend(lists.map(|(name, list)| (name.to_owned(), json!(list))));
    Ok(subject)
}

pub fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// False if an array stands for an object. serde would take that too, and it would hide its topic.
fn find_topics<'a>(value: &'a Value, topics: &mut BTreeSet<&'a str>) -> bool {
    match value {
        Value::Array(items) => items.iter().all(|it| !it.is_array() && find_topics(it, topics)),
        Value::Object(members) => members.iter().all(|(name, member)| {
            if name == "topic" || name == "topics" {
                let names = member.as_array().map_or(std::slice::from_ref(member), Vec::as_slice);
                topics.extend(names.iter().filter_map(Value::as_str).map(clipped));
            }
            !(member.is_array() && STRUCTS.contains(&&**name)) && find_topics(member, topics)
        }),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn topics_and_kinds_of_condition_are_kept_but_no_values() {
        let request = json!({
            "query": {"topics": ["b"], "text": "4111", "filter": "", "key": "maria"},
            "rows": {"partitions": [{"topic": "a", "offsets": ["1"]}]},
            "records": [{"value": {"text": "4111"}}],
            "form": "csv",
        });
        let expected = json!({"topics": ["a", "b"], "conditions": ["text", "key"], "form": "csv"});
        assert_eq!(json!(of(&request).unwrap()), expected);
    }

    #[test]
    fn fields_given_by_position_are_refused() {
        for request in [json!([{}]), json!({"query": ["a"]}), json!({"rows": [["a", 0]]})] {
            assert!(of(&request).is_err(), "{request}");
        }
    }
}
