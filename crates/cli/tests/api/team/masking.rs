//! A secret is planted in masked fields of every format, and looked for in all that a server gives.

use ksift_sandbox::registry::Registry;
use ksift_testkit::tools;
use serde_json::{Value, json};

use super::Site;
use crate::server::{Reply, Server, assert_says};
use crate::support::{Kafka, Record, client_source};

/// `clients/serialize.py` writes it as the `city` of some orders in each format.
const PLANTED: &str = "Köln";
const GUESS: &str = "Kiel";
/// It, as an escape spells it, in hexadecimal, and in base64 at each of its three alignments.
const SPELLINGS: [&str; 6] = [PLANTED, r"K\u00f6ln", "4bc3b66c6e", "S8O2bG", "vDtmxu", "Lw7Zsb"];
const POLICIES: &str = r#"
policies:
  - {name: cities, category: PII, resources: [[cluster, main, topic, "*", value]], redaction: Full, type: non-scalar, fields: [city]}
  - {name: homes, category: PII, resources: [[cluster, main, topic, "*", headers]], redaction: Full, type: non-scalar, fields: [home]}
  - {name: keys, category: PII, resources: [[cluster, main, topic, "*", key]], redaction: SHAHash, type: scalar}
"#;
const FORMS: [&str; 8] =
    ["json", "json-escaped", "jsonl", "csv", "csv-flat", "edn", "raw", "archive"];

fn reveals(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    SPELLINGS.iter().any(|spelling| text.contains(spelling))
}

/// Everything that would give the secret to a user with every right, were it not masked.
fn answers(user: &Server, topic: &str, count: usize) -> Vec<(String, Reply)> {
    let query = |format: &Value| json!({"topics": [topic], "key_format": format, "value_format": format, "header_format": format});
    let auto = query(&json!("auto"));
    let mut requests = vec![("fields", json!({"query": auto}))];
    for format in user.get("{c}/formats").ok()["formats"].as_array().unwrap() {
        requests.push(("search", json!({"query": query(format), "limit": 1000})));
    }
    for select in
        [".value.city", ".key", ".header.home", ".value.city | tonumber", ".value | tostring"]
    {
        for field in ["select", "filter"] {
            requests.push((
                "search",
                json!({"query": {"topics": [topic], field: select}, "limit": 1000}),
            ));
        }
    }
    requests.extend(FORMS.map(|form| ("export", json!({"query": auto, "form": form}))));
    let mut answers = Vec::new();
    for offset in 0..count {
        let place = json!({"topic": topic, "partition": 0, "offset": offset.to_string()});
        requests.extend([("original", json!({"place": place, "query": {}})), ("record", place)]);
        for part in ["key", "value"] {
            let path = format!("{{c}}/topics/{topic}/partitions/0/offsets/{offset}/{part}");
            answers.push((path.clone(), user.get(&path)));
        }
    }
    let ask = |(route, request): (&str, Value)| {
        (format!("{route} {request}"), user.post(&format!("{{c}}/{route}"), request))
    };
    answers.into_iter().chain(requests.into_iter().map(ask)).collect()
}

/// A search's events, without what depends on timing or repeats the question.
fn outcome(user: &Server, topic: &str, field: &str, condition: &str) -> (Vec<Value>, Value) {
    let mut page =
        user.page(json!({"query": {"topics": [topic], field: condition}, "limit": 1000}));
    page.summary["cursor"].take();
    let progress = page.summary["progress"].as_object_mut().unwrap();
    progress.retain(|name, _| !["elapsed_ms", "bytes"].contains(&&**name));
    let summary = page.summary.to_string().replace(PLANTED, GUESS);
    (page.rows, serde_json::from_str(&summary).unwrap())
}

#[test]
fn a_masked_secret_is_in_no_answer_or_log_and_searching_for_it_tells_nothing() {
    let (mut kafka, registry) = (Kafka::shared(), Registry::start().unwrap());
    let [topic, copy] = ["planted", "copy"].map(|name| kafka.topic(name, 2));
    let edn = format!(r#"{{:city "{PLANTED}"}}"#);
    let transit = format!(r#"["^ ","~:city","{PLANTED}"]"#);
    let cbor = [b"\xa1\x64city\x65", PLANTED.as_bytes()].concat();
    let (nested, broken) = (r#"{"to":[{"city":"K\u00f6ln"}]}"#, format!(r#"{{"city":"{PLANTED}"#));
    let payloads =
        [edn.as_bytes(), transit.as_bytes(), &cbor, nested.as_bytes(), broken.as_bytes()];
    kafka.produce(
        payloads.map(|it| {
            Record::new(&topic, it).key(PLANTED).header("home", Some(PLANTED.as_bytes()))
        }),
    );
    let mut python = tools::python().unwrap();
    python.arg(client_source("serialize.py")).args([&kafka.bootstrap, &registry.url(), &topic]);
    assert!(python.status().unwrap().success());

    let site = Site::new(&kafka.bootstrap);
    site.append("ksift.toml", &format!("schema.registry.url = '{}'\n", registry.url()));
    let policies = site.write("masks.yaml", POLICIES);
    let (plain, masked) =
        (site.start(&[]), site.start(&[("DATA_POLICY_CONFIGURATION_FILE", &policies)]));
    let (unmasked, admin) = (plain.user("admin"), masked.user("admin"));

    let count = payloads.len() + 7;
    let revealing =
        answers(&unmasked, &topic, count).iter().filter(|(_, it)| reveals(&it.body)).count();
    assert!(revealing > 50, "only {revealing} answers hold the secret even without a policy");
    for (request, reply) in answers(&admin, &topic, count) {
        assert!(!reveals(&reply.body), "{request}: {}", reply.json());
        assert!(!request.contains("archive") || reply.status == 403, "{request}");
    }
    let conditions = [
        ("text", "@"),
        ("regex", "@"),
        ("key", "@"),
        ("filter", r#".value.city == "@""#),
        ("filter", r#".header.home == "@""#),
        ("filter", r#".key | startswith("@")"#),
    ];
    for (field, condition) in conditions {
        let [right, wrong] = [PLANTED, GUESS].map(|guess| condition.replace('@', guess));
        assert!(!outcome(&unmasked, &topic, field, &right).0.is_empty(), "{right}");
        assert_eq!(outcome(&admin, &topic, field, &right), outcome(&admin, &topic, field, &wrong));
    }

    admin.post("{c}/replay", json!({"query": {"topics": [topic]}, "into": copy})).is(403);
    let original = json!({"original": {"topic": topic, "partition": 0, "offset": "3"}});
    admin.post("{c}/produce", json!({"topic": copy, "records": [original]})).is(403);
    assert_eq!(kafka.read(&copy), []);
    assert!(!reveals((masked.text("audit") + &masked.text("log")).as_bytes()));

    let rows = admin.rows(json!({"topics": [topic], "filter": ".value.id == 9007199254740993"}));
    assert_eq!(rows.len(), 6, "the other fields can be searched in each format");
    assert_says(&rows[0]["value"]["text"], "************");
    assert_says(&admin.post("{c}/access", json!({"topics": [topic]})).ok()["policies"], "cities");
    let trial = json!({"cluster": "main", "topic": "any", "part": "value", "sample": r#"{"city":"Kiel","id":1}"#});
    assert_eq!(
        admin.post("/api/policy-trial", trial).ok()["shown"],
        r#"{"city":"************","id":1}"#
    );
}
