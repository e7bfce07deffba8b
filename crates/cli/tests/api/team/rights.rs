//! Who may use which route and which topic.

use std::collections::BTreeSet;
use std::fs;

use ksift_sandbox::registry::{Registry, Schema};
use serde_json::{Value, json};

use super::{CLUSTER, Site};
use crate::server::{Reply, assert_says, texts};
use crate::socket::Socket;
use crate::support::{Kafka, Record};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    Entry,
    Rights,
    /// Not even an admin may.
    OwnServer,
}

/// Each route, what it needs, a request, and the status for a user with every right.
fn routes(topic: &str, file: &str) -> Vec<(&'static str, Needs, Value, u16)> {
    use Needs::*;
    let (query, none) = (json!({"topics": [topic]}), || Value::Null);
    let place = json!({"topic": topic, "partition": 0, "offset": "0"});
    let rows = json!([{"topic": topic, "partition": 0, "offsets": ["0"]}]);
    let trial = json!({"cluster": CLUSTER, "topic": topic, "part": "value", "sample": "{}"});
    vec![
        ("GET /healthz", Nothing, none(), 200),
        ("GET /readyz", Nothing, none(), 200),
        ("GET /metrics", Nothing, none(), 200),
        ("GET /api/session", Nothing, none(), 200),
        ("POST /api/login", Nothing, json!({}), 400),
        ("POST /api/logout", Nothing, none(), 204),
        ("GET /api/login/oidc", Nothing, none(), 404),
        ("GET /api/login/callback", Nothing, none(), 404),
        ("GET /api/openapi.json", Entry, none(), 200),
        ("GET /api/clusters", Entry, none(), 200),
        ("GET /api/language", Entry, none(), 200),
        ("GET /api/shared", Entry, none(), 200),
        ("GET /api/streams", Entry, none(), 400),
        ("GET /api/downloads/{ticket}", Entry, none(), 401),
        ("POST /api/query-check", Entry, json!({"query": {}}), 200),
        ("POST /api/variables", Entry, json!({}), 200),
        ("DELETE /api/uploads/{id}", Entry, none(), 204),
        ("POST /api/uploads?name=a.jsonl", Rights, json!({"value": 1}), 201),
        ("POST /api/policy-trial", Rights, trial, 200),
        ("GET {c}/topics", Rights, none(), 200),
        ("GET {c}/groups", Rights, none(), 200),
        ("GET {c}/groups/{group}", Rights, none(), 404),
        ("GET {c}/formats", Rights, none(), 200),
        ("GET {c}/subjects", Rights, none(), 200),
        ("GET {c}/ranked-subjects?topic={topic}&part=value", Rights, none(), 200),
        ("GET {c}/schemas/{id}?topic={topic}", Rights, none(), 404),
        (
            "GET {c}/topics/{topic}/partitions/{partition}/offsets/{offset}/{part}",
            Rights,
            none(),
            200,
        ),
        ("POST {c}/topic-details", Rights, json!({"names": [topic]}), 200),
        ("POST {c}/access", Rights, query.clone(), 200),
        ("POST {c}/command", Rights, json!({"query": query}), 200),
        ("POST {c}/search", Rights, json!({"query": query}), 200),
        ("POST {c}/fields", Rights, json!({"query": query}), 200),
        ("POST {c}/record", Rights, place.clone(), 200),
        ("POST {c}/original", Rights, json!({"place": place, "query": {}}), 200),
        (
            "POST {c}/find",
            Rights,
            json!({"query": {}, "filter": ".offset == 0", "rows": rows}),
            200,
        ),
        ("POST {c}/export", Rights, json!({"query": query, "form": "jsonl"}), 200),
        (
            "POST {c}/encoding",
            Rights,
            json!({"topic": topic, "part": "value", "encoding": {}}),
            200,
        ),
        (
            "POST {c}/produce",
            Rights,
            json!({"topic": topic, "records": [{"value": {"text": "v"}}]}),
            200,
        ),
        ("POST {c}/import", Rights, json!({"topic": topic, "file": file}), 200),
        ("POST {c}/replay", Rights, json!({"query": query, "into": topic, "dry_run": true}), 200),
        ("POST /api/clusters", OwnServer, json!({"name": "n", "settings": {}}), 403),
        ("DELETE {c}", OwnServer, none(), 403),
        ("POST {c}/check", OwnServer, none(), 403),
        ("POST /api/cluster-check", OwnServer, json!({}), 403),
        ("GET /api/templates", OwnServer, none(), 403),
        ("POST /api/templates", OwnServer, none(), 403),
        ("GET /api/templates/{name}", OwnServer, none(), 403),
        ("DELETE /api/templates/{name}", OwnServer, none(), 403),
    ]
}

#[test]
fn every_route_of_the_document_is_walked_as_an_anonymous_a_denied_and_an_allowed_user() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("closed", 1);
    kafka.produce([Record::new(&topic, "not-for-readers")]);
    let site = Site::new(&kafka.bootstrap);
    let team = site.start(&[]);
    let admin = team.user("admin");
    let upload = Reply::from(admin.call("POST", "/api/uploads?name=a.jsonl", br#"{"value":1}"#));
    let routes = routes(&topic, upload.is(201)["id"].as_str().unwrap());

    let document = admin.get("/api/openapi.json").ok();
    let documented =
        document["paths"].as_object().unwrap().iter().flat_map(|(path, operations)| {
            let path = path.replace("/api/clusters/{cluster}", "{c}");
            operations
                .as_object()
                .unwrap()
                .keys()
                .map(move |it| format!("{} {path}", it.to_uppercase()))
        });
    let walked = routes.iter().map(|(route, ..)| route.split('?').next().unwrap().to_owned());
    assert_eq!(BTreeSet::from_iter(documented), BTreeSet::from_iter(walked));

    for (route, needs, body, allowed) in routes {
        let fills = [("{topic}", &*topic), ("{part}", "value"), ("{group}", &kafka.name("group"))];
        let filled =
            fills.iter().fold(route.to_owned(), |route, (name, it)| route.replace(name, it));
        let numbers = ["{partition}", "{offset}", "{id}", "{ticket}", "{name}"];
        let filled = numbers.iter().fold(filled, |route, name| route.replace(name, "0"));
        let (method, path) = filled.split_once(' ').unwrap();
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let users = [
            (team.anonymous(), Needs::Nothing, 401),
            (team.user("stranger"), Needs::Nothing, 403),
            (team.user("idle"), Needs::Entry, 403),
            (team.user("admin"), Needs::Rights, 403),
        ];
        for (user, has, refusal) in users {
            let reply = Reply::from(user.call(method, path, body.as_bytes()));
            let expected = if needs <= has { allowed } else { refusal };
            assert_eq!(reply.status, expected, "{route}: {}", reply.json());
        }
        // These have rights in the cluster, but on other topics.
        for role in ["reader", "writer"] {
            let reply = Reply::from(team.user(role).call(method, path, body.as_bytes()));
            let says = reply.json().to_string();
            assert!(!says.contains("not-for-readers"), "{route}: {says}");
            let is_about_topic = format!("{body}{path}").contains(&topic);
            let is_harmless =
                ["topic-details", "access", "command"].iter().any(|it| path.ends_with(it));
            assert!(!is_about_topic || is_harmless || reply.status == 403, "{route}: {says}");
        }
    }
}

#[test]
fn no_regex_group_cursor_or_list_reaches_or_reveals_a_forbidden_topic() {
    let (mut kafka, registry) = (Kafka::shared(), Registry::start().unwrap());
    let [open, closed] = ["open", "closed"].map(|name| kafka.topic(name, 1));
    kafka.produce([&open, &closed, &closed].map(|topic| Record::new(topic, topic)));
    let mixed = kafka.name("mixed");
    for topic in [&open, &closed] {
        kafka.call::<()>(json!(["commit", mixed, topic, [0]]));
        registry.register(&format!("{topic}-value"), Schema::avro(r#""string""#));
    }
    let site = Site::new(&kafka.bootstrap);
    site.append("ksift.toml", &format!("schema.registry.url = '{}'\n", registry.url()));
    fs::create_dir(site.path("shared")).unwrap();
    let searches = [&open, &closed].map(|it| json!({"name": it, "link": format!("?topics={it}")}));
    site.write("shared/searches.json", &json!({"searches": searches}).to_string());
    let team = site.start(&[("KSIFT_SHARED_FOLDER", &site.path("shared"))]);
    let (reader, admin) = (team.user("reader"), team.user("admin"));

    for query in [json!({"topic_regex": kafka.name("")}), json!({"group": mixed})] {
        assert_eq!(texts(&reader.rows(query)), [&open]);
    }
    let page = admin.page(json!({"query": {"topics": [closed]}, "limit": 1}));
    reader.post("{c}/search", json!({"query": {}, "cursor": page.summary["cursor"]})).is(403);
    let refusals = [closed.clone(), kafka.name("absent")].map(|topic| {
        let refusal = reader.post("{c}/search", json!({"query": {"topics": [topic]}})).is(403);
        refusal.to_string().replace(&topic, "")
    });
    assert_eq!(refusals[0], refusals[1]);

    let lists = |user: &crate::server::Server| {
        let routes =
            ["topics", "subjects", &format!("groups/{mixed}")].map(|it| format!("{{c}}/{it}"));
        let details = user.post("{c}/topic-details", json!({"names": [open, closed]}));
        let all =
            routes.iter().map(|route| user.get(route)).chain([user.get("/api/shared"), details]);
        Vec::from_iter(all.map(|reply| reply.ok().to_string()))
    };
    for (seen, whole) in lists(&reader).into_iter().zip(lists(&admin)) {
        assert!(seen.contains(&open) && !seen.contains(&closed), "{seen}");
        assert!(whole.contains(&closed), "{whole}");
    }
    assert!(!reader.get("/api/clusters").ok().to_string().contains(&kafka.bootstrap));
}

#[test]
fn reading_downloading_and_producing_are_separate_rights_on_the_socket_too() {
    let mut kafka = Kafka::shared();
    let [open, closed] = ["open", "closed"].map(|name| kafka.topic(name, 1));
    kafka.produce([Record::new(&open, "v").header("to", Some(closed.as_bytes()))]);
    let site = Site::new(&kafka.bootstrap);
    let team = site.start(&[]);
    let (reader, writer, query) =
        (team.user("reader"), team.user("writer"), json!({"topics": [open]}));
    let rights = reader.post("{c}/access", query.clone()).ok()["rights"].take();
    assert_eq!(rights, json!({"query": true, "download": false, "produce": false}));
    reader.get(&format!("{{c}}/topics/{open}/partitions/0/offsets/0/value")).is(403);

    let mut socket = Socket::open(&reader);
    socket.start(1, json!({"query": query}));
    assert_eq!(socket.until(1, "done")["summary"]["progress"]["matched"], 1);
    let refused = [
        ("search", json!({"query": {"topics": [closed]}, "tail": true}), "TOPIC_DATA_QUERY"),
        ("export", json!({"query": query, "form": "csv"}), "TOPIC_DATA_DOWNLOAD"),
        ("replay", json!({"query": query, "into": open}), "TOPIC_DATA_DOWNLOAD"),
        ("produce", json!({"topic": open, "records": [{"value": {"text": "v"}}]}), "TOPIC_PRODUCE"),
        ("import", json!({"topic": open, "file": "any"}), "TOPIC_PRODUCE"),
    ];
    for (id, (kind, request, right)) in (2..).zip(refused) {
        socket.begin(kind, id, request);
        let error = socket.until(id, "error")["error"].take();
        assert_eq!(error["code"], "forbidden", "{kind}");
        assert_says(&error, right);
    }
    team.audited(
        json!({"user": "reader", "action": "export", "outcome": "denied", "topics": [open]}),
    );

    let last = writer.stream("{c}/replay", json!({"query": query, "into_header": "to"})).last();
    assert_says(&last.unwrap(), "TOPIC_PRODUCE");
    let original = json!({"original": {"topic": closed, "partition": 0, "offset": "0"}});
    writer.post("{c}/produce", json!({"topic": open, "records": [original]})).is(403);
    assert_eq!((kafka.read(&open).len(), kafka.read(&closed).len()), (1, 0));
}
