use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use ksift_sandbox::registry::{Fault, Registry, Schema};
use ksift_testkit::tools;
use serde_json::{Value, json};

/// The status and the JSON body of the answer.
fn get(registry: &Registry, target: &str) -> (u16, Value) {
    let mut socket = TcpStream::connect(registry.url().trim_start_matches("http://")).unwrap();
    socket.write_all(format!("GET {target} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
}

/// Runs one check of `confluent.py`, and gives its output.
pub fn confluent(check: &str, arguments: &[&str]) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sandbox/confluent.py");
    tools::run(tools::python().unwrap().args([script, check]).args(arguments)).unwrap()
}

#[test]
fn an_id_is_found_in_the_context_that_its_subject_suggests() {
    let registry = Registry::start().unwrap();
    registry.register("a/b", Schema::avro("default"));
    registry.register(":.eu:pay", Schema::avro("europe"));
    registry.register_with_id(":.eu:ship", Schema::json("seven"), 7);
    let cases = [
        ("/schemas/ids/1", json!("default")),
        ("/schemas/ids/1?subject=unknown", json!("default")),
        ("/schemas/ids/1?subject=pay", json!("europe")),
        ("/schemas/ids/1?subject=:.eu:", json!("europe")),
        ("/contexts/.eu/schemas/ids/7", json!("seven")),
        ("/schemas/ids/7", Value::Null),
        ("/subjects/a%2Fb/versions/latest", json!("default")),
    ];
    for (target, schema) in cases {
        assert_eq!(get(&registry, target).1["schema"], schema, "{target}");
    }
    assert_eq!(get(&registry, "/contexts").1, json!([".", ".eu"]));
    assert_eq!(get(&registry, "/contexts/.eu/subjects").1, json!([":.eu:pay", ":.eu:ship"]));
}

#[test]
fn a_deleted_version_is_found_only_by_id_or_on_request() {
    let registry = Registry::start().unwrap();
    let old = registry.register("s", Schema::avro("old"));
    registry.register("s", Schema::avro("new"));
    registry.delete("s", old.version);
    assert_eq!(get(&registry, "/subjects/s/versions/1").1["error_code"], 40402);
    for target in [
        "/subjects/s/versions/1?deleted=true",
        "/schemas/ids/1",
        &format!("/schemas/guids/{}", old.guid),
    ] {
        let (status, body) = get(&registry, target);
        assert_eq!((status, &body["schema"], body.get("schemaType")), (200, &json!("old"), None));
    }
}

#[test]
fn faults_are_scripted_and_requests_logged() {
    let registry = Registry::start().unwrap();
    let mut faults =
        [Fault::Status(429), Fault::Body("7".into()), Fault::Delay(Duration::from_millis(1))]
            .into_iter();
    registry.on_request(move |_| faults.next());
    let answers = [(); 3].map(|()| get(&registry, "/subjects?deleted=true"));
    assert_eq!((answers[0].0, &answers[1].1, &answers[2].1), (429, &json!(7), &json!([])));
    let targets: Vec<_> = registry.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/subjects?deleted=true"; 3]);
}

#[test]
fn confluents_client_manages_subjects_with_a_password() {
    let registry = Registry::start().unwrap();
    registry.require_basic("user", "secret");
    assert_eq!(get(&registry, "/subjects").0, 401);
    confluent("subjects", &[&registry.url()]);
}

#[test]
fn confluents_serializers_round_trip_with_a_token() {
    let registry = Registry::start().unwrap();
    registry.require_bearer("token");
    let point = "syntax = 'proto3'; package geo; message Point { int32 x = 1; }";
    let route = "syntax = 'proto3'; import 'geo.proto'; message Route { map<string, geo.Point> stops = 1; }";
    registry.register("geo", Schema::protobuf(point));
    registry.register("routes-value", Schema::protobuf(route).reference("geo.proto", "geo", 1));
    assert_eq!(get(&registry, "/subjects").0, 401);

    confluent("serializers", &[&registry.url()]);
    assert!(registry.requests().iter().any(|request| request.target.contains("format=serialized")));
}
