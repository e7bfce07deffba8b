use std::sync::Barrier;
use std::time::Duration;

use ksift_formats::{Encoder, Part, Registry, RegistrySettings, Sources, Target};
use ksift_sandbox::registry::{Fault, Schema};

use crate::support::{Fixture, assert_has, connect, decoder, framed, show_part, target};

const FOUND: &str = "avro#1 42";

fn show_id(sources: &Sources, id: u32) -> String {
    show_part(&mut decoder("auto", sources), Part::Value, &framed(id, &[84]))
}

fn longs() -> Fixture {
    Fixture::avro(r#""long""#)
}

#[test]
fn a_missing_schema_is_asked_for_once() {
    let fixture = longs();
    for _ in 0..500 {
        assert_has(&show_id(&fixture.sources, 99), "has no schema 99");
    }
    assert_eq!(fixture.server.requests().len(), 1);
    assert_eq!(show_id(&fixture.sources, 1), FOUND);
}

#[test]
fn concurrent_lookups_are_merged() {
    let fixture = longs();
    fixture.server.on_request(|_| Some(Fault::Delay(Duration::from_millis(100))));
    let start = Barrier::new(8);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(show_id(&fixture.sources, 1), FOUND);
            });
        }
    });
    assert_eq!(fixture.server.requests().len(), 1);
}

#[test]
fn passing_failures_are_retried() {
    let fixture = longs();
    let mut statuses = [429, 503].into_iter();
    fixture.server.on_request(move |_| statuses.next().map(Fault::Status));
    assert_eq!(show_id(&fixture.sources, 1), FOUND);
}

#[test]
fn an_outage_is_found_out_once_and_spares_loaded_schemas() {
    let fixture = longs();
    assert_eq!(show_id(&fixture.sources, 1), FOUND);
    fixture.server.on_request(|_| Some(Fault::Status(503)));
    for id in 2..200 {
        assert_has(&show_id(&fixture.sources, id), "unavailable: cannot reach the Schema Registry");
    }
    assert_eq!(fixture.server.requests().len(), 1 + 4);
    assert_eq!(show_id(&fixture.sources, 1), FOUND);
}

#[test]
fn a_server_that_is_no_registry_is_not_a_missing_schema() {
    let fixture = longs();
    assert_has(
        &show_id(&connect(&format!("{}/wrong", fixture.server.url())), 1),
        "check the URL's path",
    );
    fixture.server.on_request(|_| Some(Fault::Body("<html>Sign in</html>".to_owned())));
    assert_has(&show_id(&fixture.sources, 1), "its answer is not that of a Schema Registry");
}

#[test]
fn the_next_url_is_tried_when_one_fails() {
    let (failing, sound) = (longs(), longs());
    failing.server.on_request(|_| Some(Fault::Body(String::new())));
    let sources = connect(&format!("{}, {}/", failing.server.url(), sound.server.url()));
    assert_eq!(show_id(&sources, 1), FOUND);
    assert_has(&show_id(&sources, 2), "has no schema 2");
    assert_eq!(failing.server.requests().len(), 1);
}

#[test]
fn credentials_work_and_are_never_shown() {
    let fixture = longs();
    fixture.server.require_basic("key", "s3cr/t+@,x");
    let with_login =
        |login: &str| connect(&fixture.server.url().replace("://", &format!("://{login}@")));
    assert_eq!(show_id(&with_login("key:s3cr/t+@,x"), 1), FOUND);
    assert_eq!(show_id(&with_login("key:s3cr%2Ft%2B%40%2Cx"), 1), FOUND);
    assert_has(&show_id(&fixture.sources, 1), "it wants credentials");
    let wrong = with_login("key:s3cret");
    let bad_url = RegistrySettings::new("https://key:s3cret@host:port");
    let shown = format!(
        "{} {wrong:?} {bad_url:?} {:?}",
        show_id(&wrong, 1),
        Registry::new(bad_url.clone()).unwrap_err()
    );
    assert_has(&shown, "it refused the credentials");
    assert!(!shown.contains("s3cr"), "{shown}");
}

#[test]
fn a_bearer_token_is_sent() {
    let fixture = longs();
    fixture.server.require_bearer("t0ken");
    let check = |token| {
        Registry::new(RegistrySettings::new(fixture.server.url()).with_bearer_token(token))?
            .check()
            .map_err(Into::into)
    };
    assert_eq!(check("t0ken"), Ok::<_, ksift_formats::SetupError>(()));
    assert_has(&check("other").unwrap_err().to_string(), "cannot log in");
}

#[test]
fn schemas_and_their_references_are_found_in_a_context() {
    let fixture = Fixture::empty();
    let size =
        |symbol| Schema::avro(format!(r#"{{"type":"enum","name":"Size","symbols":["{symbol}"]}}"#));
    fixture.server.register("size", size("WRONG"));
    fixture.server.register(":.staging:size", size("RIGHT"));
    let order = Schema::avro(r#"{"type":"array","items":"Size"}"#).reference("Size", "size", 1);
    let id = fixture.server.register(":.staging:orders-value", order).id;
    assert_eq!(fixture.show_as("auto", &framed(id, &[2, 0, 0])), format!(r#"avro#{id} ["RIGHT"]"#));
}

#[test]
fn a_broken_schema_leaves_its_records_unanswered() {
    let shown = show_id(&Fixture::avro(r#"{"type":"array","items":"Gone"}"#).sources, 1);
    assert_has(
        &shown,
        r#"unavailable: cannot use schema 1 from the Schema Registry: the Avro type "Gone""#,
    );
    assert_has(
        &show_id(&Fixture::proto3("message M { int32 = 1; }").sources, 1),
        "schema.proto:1:",
    );
}

#[test]
fn writing_takes_the_topics_subject_and_only_reads_the_registry() {
    let fixture = longs();
    fixture.server.register("orders-value", Schema::avro(r#""string""#));
    let encode = |target: Target| {
        Ok::<_, String>(
            Encoder::new(&target, &fixture.sources)
                .map_err(|e| e.to_string())?
                .encode("42")
                .unwrap(),
        )
    };
    assert_eq!(encode(target("auto")), Ok(framed(2, b"\x0442")));
    assert_eq!(encode(Target { version: Some(1), ..target("auto") }), Ok(framed(1, &[84])));
    assert_eq!(encode(Target { part: Part::Key, ..target("auto") }), Ok(b"42".to_vec()));
    let missing = encode(Target { part: Part::Key, ..target("avro") });
    assert_has(&missing.unwrap_err(), "has no subject orders-key");
    assert_has(&encode(target("protobuf")).unwrap_err(), "the schema, which is Avro");
    assert!(fixture.server.requests().iter().all(|request| request.method == "GET"));
    fixture.server.on_request(|_| Some(Fault::Status(403)));
    assert_has(&encode(target("auto")).unwrap_err(), "not authorised to read subject orders-value");
}

#[test]
fn json_is_checked_under_its_schemas_own_draft() {
    let draft4 = r#"{"$schema":"http://json-schema.org/draft-04/schema#",
        "properties":{"n":{"maximum":5,"exclusiveMaximum":true}}}"#;
    let draft4 = Fixture::new(Schema::json(draft4));
    assert_eq!(draft4.write(r#"{"n":4.50}"#), hex::encode(r#"{"n":4.50}"#));
    assert_has(&draft4.write(r#"{"n":5}"#), "cannot write json-schema: field n: ");
    let latest = r#"{"$schema":"https://json-schema.org/draft/2020-12/schema","prefixItems":[{"type":"string"}]}"#;
    assert_has(&Fixture::new(Schema::json(latest)).write("[1]"), "field [0]: ");
}

#[test]
fn a_json_schema_reaches_only_its_references() {
    let fixture = Fixture::empty();
    fixture.server.register_with_id("sku", Schema::json(r#"{"type":"string"}"#), 9);
    let order = Schema::json(r#"{"properties":{"sku":{"$ref":"sku.json"}}}"#)
        .reference("sku.json", "sku", 1);
    fixture.server.register_with_id("orders-value", order, 1);
    assert_has(&fixture.write(r#"{"sku":1}"#), "field sku: ");
    let stray = format!(r#"{{"$ref":"{}/elsewhere"}}"#, fixture.server.url());
    fixture.server.register("orders-value", Schema::json(stray));
    let error = Encoder::new(&target("auto"), &fixture.sources).unwrap_err();
    assert_has(&error.to_string(), "not among the schema's references");
    assert!(fixture.server.requests().iter().all(|request| request.target != "/elsewhere"));
}
