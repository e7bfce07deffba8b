use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use ksift_formats::{Encoder, Part, Target, http_agent};
use ksift_testkit::tools;
use serde_json::json;

use crate::support::{assert_has, connect, decoder, framed, show_part, target};

const RELEASE: &str = "2.3.1.Final";

/// A real registry, in memory and on loopback, with the URL of its Confluent-compatible API.
struct Apicurio(Child, String);

impl Apicurio {
    fn start() -> Self {
        let folder = tools::cached("apicurio", RELEASE, |folder| {
            tools::run(
                Command::new("mvn")
                    .current_dir(folder)
                    .args(["--batch-mode", "--quiet", "-DoutputDirectory=."])
                    .arg(format!("-Dmaven.repo.local={}", tools::folder("maven")?.display()))
                    .arg(format!(
                        "-Dartifact=io.apicurio:apicurio-registry-app:{RELEASE}:tar.gz:all"
                    ))
                    .arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"),
            )?;
            let archive = format!("apicurio-registry-app-{RELEASE}-all.tar.gz");
            tools::run(Command::new("tar").current_dir(folder).args(["-xzf", &archive]))?;
            Ok(std::fs::remove_file(folder.join(archive))?)
        });
        let child = Command::new("java")
            .args(tools::QUICK_JVM)
            .args(["-Dquarkus.http.host=127.0.0.1", "-Dquarkus.http.port=0", "-jar"])
            .arg(folder.unwrap().join(format!("apicurio-registry-app-{RELEASE}-runner.jar")))
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Self(child.unwrap(), String::new());
        let mut log = BufReader::new(server.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        let address =
            log.find_map(|line| Some(line.split_once("Listening on: ")?.1.trim().to_owned()));
        server.1 = format!("{}/apis/ccompat/v6", address.expect("Apicurio did not start"));
        std::thread::spawn(move || log.count());
        server
    }

    /// `uses` holds a name in the schema, and the subject that defines it.
    fn register(&self, subject: &str, kind: &str, schema: &str, uses: Option<(&str, &str)>) {
        let references =
            uses.map(|(name, subject)| json!({"name": name, "subject": subject, "version": 1}));
        let body =
            json!({"schemaType": kind, "schema": schema, "references": Vec::from_iter(references)});
        let request =
            http_agent(&self.1, None).post(format!("{}/subjects/{subject}/versions", self.1));
        let request = request.config().timeout_global(None).build();
        let mut response = request.content_type("application/json").send(body.to_string()).unwrap();
        assert_eq!(response.status(), 200, "{:?}", response.body_mut().read_to_string());
    }
}

impl Drop for Apicurio {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[test]
fn a_real_registry_serves_schemas_and_their_references() {
    let server = Apicurio::start();
    let order = r#"{"type":"record","name":"Order","fields":[{"name":"size","type":"shop.Size"}]}"#;
    server.register(
        "size",
        "AVRO",
        r#"{"type":"enum","name":"shop.Size","symbols":["S","L"]}"#,
        None,
    );
    server.register("a", "AVRO", order, Some(("shop.Size", "size")));
    let order = r#"syntax = "proto3"; import "size.proto"; message Order { Size size = 1; }"#;
    server.register(
        "size.proto",
        "PROTOBUF",
        r#"syntax = "proto3"; enum Size { S = 0; L = 1; }"#,
        None,
    );
    server.register("p", "PROTOBUF", order, Some(("size.proto", "size.proto")));
    server.register("j", "JSON", r#"{"properties":{"size":{"enum":["S","L"]}}}"#, None);

    let sources = connect(&server.1);
    let show = |payload: &[u8]| show_part(&mut decoder("auto", &sources), Part::Value, payload);
    assert_has(&show(&framed(999, b"\x02")), "has no schema 999");
    assert_eq!(Encoder::new(&target("auto"), &sources).unwrap().format().name(), "string");
    for (subject, format) in [("a", "avro"), ("p", "protobuf"), ("j", "json-schema")] {
        let target = Target { subject: Some(subject.to_owned()), ..target("auto") };
        let encoder = Encoder::new(&target, &sources).unwrap();
        let (json, id) = (r#"{"size":"L"}"#, encoder.schema_id().unwrap());
        assert_eq!(show(&encoder.encode(json).unwrap()), format!("{format}#{id} {json}"));
        assert_has(&encoder.encode(r#"{"size":"M"}"#).unwrap_err().to_string(), "field size: ");
    }
}
