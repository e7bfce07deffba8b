//! Rights and masks hold on every way into the engine.

use ksift_engine::export::{Export, Form, Layout};
use ksift_engine::write::{Destination, Replay};
use ksift_engine::{Cluster, Limits, Plan, Query, Topics, catalog};
use ksift_filter::{Conditions, Poison};
use ksift_formats::{Format, Formats};
use ksift_policy::{ClusterName, DataPolicies, Rbac};
use ksift_sandbox::{Record, Sandbox};

use crate::harness::{RUNTIME, all_topics, connect, limit, page, places, plan};

const MASKS: &str = r#"policies:
  - {name: a, resources: [[cluster, "*", topic, pay, value], [cluster, "*", topic, pay, headers]], redaction: Full, fields: [pan]}
  - {name: b, resources: [[cluster, "*", topic, pay, key]], redaction: Full, type: scalar}"#;
const RIGHTS: &str = r#"policies:
  - {resource: [cluster, "*", topic, "o*"], effect: Allow, actions: [TOPIC_INSPECT, TOPIC_PRODUCE], role: "*"}
  - {resource: [cluster, "*", topic, logs], effect: Allow, actions: [TOPIC_DATA_QUERY], role: "*"}"#;

fn named(topic: &str) -> Query {
    Query { topics: Topics::Names(vec![topic.into()]), ..Query::default() }
}

/// A cluster whose topic `pay` has `secret` wherever a policy hides it.
fn holding(secret: &str) -> (Sandbox, Cluster) {
    let kafka = Sandbox::start(1).unwrap();
    let values = [
        r#"{"id":"a","n":1,"card":{"pan":"?"}}"#,
        r#"{"id":"b","n":2,"pan":?,"cards":[{"pan":["?"]}]}"#,
        r#"{"id":"c","card":{"pan":"?"},"card":{}}"#,
        r#"{"id":"a","pan":"?"#,
        "id a ?",
        "?",
    ];
    let record = |value: &str| {
        Record::new(value.replace('?', secret))
            .key(secret)
            .header("pan", secret)
            .header("h", "a")
            .at(1)
    };
    kafka.create_topic("pay", 1).partition(0).append(values.map(record));
    kafka.create_topic("open", 1).partition(0).append([Record::new(r#"{"pan":"shown"}"#).at(2)]);
    let masks = DataPolicies::parse(MASKS, &[], b"").unwrap().masks(&ClusterName::default());
    let cluster = connect(&kafka).with_masks(masks, Formats::default()).unwrap();
    (kafka, cluster)
}

#[test]
fn no_answer_or_count_depends_on_what_is_masked() {
    let ((_one, with), (_other, without)) = (holding("4111"), holding("520000"));
    let filter = |text: &str| Conditions { filter: Some(text.into()), ..Conditions::default() };
    let text = |text: &str| Conditions { text: Some(text.into()), ..Conditions::default() };
    let cases = [
        (Conditions::default(), &[0, 1, 2, 3, 4, 5][..]),
        (text("4111"), &[]),
        (text(r#""pan":"***"#), &[0, 1]),
        (Conditions { regex: Some(r"\d{4}".into()), ..Conditions::default() }, &[]),
        (Conditions { key: Some("4111".into()), ..Conditions::default() }, &[]),
        (Conditions { poison: Poison::Only, ..Conditions::default() }, &[3, 4, 5]),
        (filter(r#".value.id == "a""#), &[0]),
        (filter(r#".value.id == "4111""#), &[]),
        (filter(".value.n > 1"), &[1]),
        (filter(".value.n + 1 == 2"), &[0]),
        (filter(".value.pan == 4111"), &[]),
        (filter(".value.pan > 5000"), &[]),
        (filter(r#".value.card.pan != "4111""#), &[0, 1, 2]),
        (filter(r#".value.card.pan == "************""#), &[0]),
        (filter(r#".value.card == {"pan": "4111"}"#), &[]),
        (filter(r#".value.cards[][][] == "4111""#), &[]),
        (filter(".value == 4111"), &[]),
        (filter(r#".key != "4111" and .header.pan != "4111""#), &[0, 1, 2, 3, 4, 5]),
        (filter(r#".header.h == "a" and .key-size == 4"#), &[]),
    ];
    for (conditions, expected) in cases {
        for format in [Format::Auto, Format::String, Format::Hex, Format::ProtobufRaw] {
            let formats = Formats { key: format.clone(), value: format.clone(), header: format };
            let query = Query { conditions: conditions.clone(), formats, ..named("pay") };
            let [one, other] = [&with, &without].map(|cluster| {
                let (rows, summary) = page(cluster, &query, None, Limits::default());
                (rows, summary.progress.tally, summary.notices)
            });
            assert_eq!(one, other, "{conditions:?}");
            let offsets = Vec::from_iter(places(&one.0).into_iter().map(|place| place.2));
            assert_eq!(offsets, expected, "{conditions:?}");
        }
    }
}

#[test]
fn a_masked_topic_is_labelled_and_leaves_its_neighbours_alone() {
    let (_kafka, cluster) = holding("4111");
    let (rows, _) = page(&cluster, &all_topics(), None, Limits::default());
    let formats = Vec::from_iter(rows.iter().map(|row| row["value_format"].as_str().unwrap()));
    assert_eq!(formats, ["masked", "masked", "masked", "withheld", "withheld", "withheld", "json"]);
    assert_eq!(rows[6]["value"]["pan"], "shown");
}

fn export(cluster: &Cluster, topic: &str, form: Form) -> Result<(), String> {
    let plan = plan(cluster, &named(topic), None);
    let started =
        RUNTIME.block_on(Export::start(plan, Limits::default(), form, &Layout::default()));
    started.map(drop).map_err(|error| error.to_string())
}

fn replay(cluster: &Cluster, from: &str, to: &str) -> Result<(), String> {
    let replay = Replay::new(named(from), Destination::Topic(to.into()));
    RUNTIME.block_on(replay.plan(cluster, cluster)).map(drop).map_err(|error| error.to_string())
}

#[test]
fn the_bytes_of_a_masked_topic_cannot_be_had() {
    let (_kafka, cluster) = holding("4111");
    assert_eq!(export(&cluster, "pay", Form::Csv), Ok(()));
    let (raw, archive) =
        (export(&cluster, "pay", Form::Raw), export(&cluster, "pay", Form::Archive));
    for refused in [raw, archive, replay(&cluster, "pay", "open")] {
        assert!(refused.unwrap_err().contains("a data policy covers the topic `pay`"));
    }
}

#[test]
fn no_name_pattern_group_or_cursor_reaches_a_forbidden_topic() {
    let kafka = Sandbox::start(1).unwrap();
    for topic in ["logs", "orders", "pay"] {
        kafka.create_topic(topic, 1).partition(0).append(["a", "b"]);
        kafka.group("all").commit(topic, 0, 0);
    }
    let admin = connect(&kafka);
    let rights = Rbac::parse(RIGHTS, &[]).unwrap().rights(&[], &ClusterName::default());
    let user = admin.clone().with_rights(rights);
    let refusal = |query, cursor: Option<&str>| {
        RUNTIME.block_on(Plan::search(&user, query, cursor)).err().unwrap().to_string()
    };

    for topic in ["pay", "absent"] {
        let expected = format!("not allowed: this takes TOPIC_DATA_QUERY on the topic `{topic}`");
        assert_eq!(refusal(named(topic), None), expected);
    }
    assert!(!refusal(named("opay"), None).contains("`pay`"));
    let cursor = page(&admin, &all_topics(), None, limit(1)).1.cursor;
    assert!(refusal(Query::default(), cursor.as_deref()).starts_with("not allowed"));
    for topics in [Topics::Regex(String::new()), Topics::Group("all".into())] {
        assert_eq!(
            plan(&user, &Query { topics, ..Query::default() }, None).topics(),
            ["logs", "orders"]
        );
    }

    let listed = RUNTIME.block_on(catalog::topics(&user, None)).unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|topic| &*topic.name)), ["logs", "orders"]);
    let (groups, _) = RUNTIME.block_on(catalog::groups(&user, None)).unwrap();
    assert!(!serde_json::to_string(&groups).unwrap().contains("pay"));
    assert!(user.shows_subject("orders-value") && !user.shows_subject(":.eu:pay-value"));

    assert_eq!(
        (export(&user, "orders", Form::Csv), replay(&user, "orders", "orders")),
        (Ok(()), Ok(()))
    );
    assert!(export(&user, "logs", Form::Csv).unwrap_err().contains("TOPIC_DATA_DOWNLOAD"));
    assert!(replay(&user, "logs", "orders").unwrap_err().contains("TOPIC_DATA_DOWNLOAD"));
    assert!(replay(&user, "orders", "logs").unwrap_err().contains("TOPIC_PRODUCE"));
}
