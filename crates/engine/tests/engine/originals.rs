//! Sending again a record that was found.

use ksift_engine::Cluster;
use ksift_engine::lookup::Places;
use ksift_engine::write::{self, Draft, Original, Produce, Records, Report, SendStop};
use ksift_formats::{Formats, RegistrySettings, Sources};
use ksift_kafka::Settings;
use ksift_sandbox::registry::{Registry, Schema};
use ksift_sandbox::{Record, Sandbox};

use crate::harness::RUNTIME;

const PROTO: &str = r#"syntax = "proto3"; message Money {} message Invoice { string id = 1; }"#;
/// An `Invoice` of schema 1 with a field that the schema lacks, which no encoder would write again.
const INVOICE: &[u8] = b"\0\0\0\0\x01\x02\x02\x0a\x01A\x78\x07";

fn connect(kafka: &Sandbox, registry: &Registry) -> Cluster {
    let registry = ksift_formats::Registry::new(RegistrySettings::new(registry.url())).unwrap();
    Cluster::new(
        Settings::new(&kafka.bootstrap()).unwrap(),
        Sources::default().with_registry(registry),
    )
}

/// Partition 1 of `invoices` holds one awkward record.
fn source() -> (Sandbox, Registry, Record) {
    let (kafka, registry) = (Sandbox::start(1).unwrap(), Registry::start().unwrap());
    registry.register("shop.Invoice", Schema::protobuf(PROTO));
    registry.register("invoices-value", Schema::protobuf(PROTO));
    registry.register("invoices-value", Schema::protobuf(r#"syntax = "proto3"; message Later {}"#));
    let record =
        Record::new(INVOICE).key("${index}").header("hop", b"\xff\0").null_header("hop").at(5);
    kafka.create_topic("invoices", 2).partition(1).append([record.clone()]);
    (kafka, registry, record)
}

fn recall(from: &Cluster, to: &Cluster, offset: i64) -> Result<Original, write::Error> {
    let places = vec![Places { topic: "invoices".into(), partition: 1, offsets: vec![offset] }];
    let formats = Formats::default();
    Ok(RUNTIME.block_on(write::originals(from, to, "invoices", places, &formats))?.remove(0))
}

fn send(to: &Cluster, draft: Draft) -> Box<Report> {
    let produce =
        Produce::new("invoices", Records::of(vec![Draft { timestamp: Some(5), ..draft }]));
    RUNTIME.block_on(async { produce.start(to).await.unwrap().finish().await })
}

fn last(kafka: &Sandbox) -> Record {
    kafka.topic("invoices").partition(1).records().pop().unwrap().1
}

#[test]
fn what_is_not_edited_keeps_its_bytes_and_what_is_keeps_its_schema_and_type() {
    let (kafka, registry, record) = source();
    let cluster = connect(&kafka, &registry);
    let Original { exact, typed, .. } = recall(&cluster, &cluster, 0).unwrap();
    let form = serde_json::json!({
        "key": {"text": "${index}", "format": "string"},
        "value": {
            "text": r#"{"id":"A"}"#, "format": "protobuf",
            "subject": "invoices-value", "version": 1, "message_type": "Invoice",
        },
        "headers": [
            {"name": "hop", "value": {"text": "/wA=", "format": "base64"}},
            {"name": "hop", "value": null},
        ],
    });
    assert_eq!(serde_json::to_value(&typed).unwrap(), form);
    assert_eq!(send(&cluster, exact.clone()).last.unwrap().offset, Some(1));
    assert_eq!(last(&kafka), record);

    let edited = typed.value.map(|value| write::Typed { text: r#"{"id":"B"}"#.into(), ..value });
    send(&cluster, Draft { value: edited.into(), ..exact });
    let value = Some(b"\0\0\0\0\x01\x02\x02\x0a\x01B".into());
    assert_eq!(last(&kafka), Record { value, ..record });
    assert!(recall(&cluster, &cluster, 9).unwrap_err().to_string().contains("offset 9"));
}

#[test]
fn in_another_registry_the_schema_is_found_whatever_its_layout_or_nothing_is_sent() {
    let (kafka, registry, record) = source();
    let other = Registry::start().unwrap();
    other.register("invoices-value", Schema::protobuf(PROTO.replace("id", "number")));
    let (from, to) = (connect(&kafka, &registry), connect(&kafka, &other));
    let refused = send(&to, recall(&from, &to, 0).unwrap().exact);
    assert_eq!((refused.stop, refused.acknowledged), (SendStop::Invalid, 0));

    let relaid = Schema::protobuf(PROTO.replace("{ ", "{\n  // The number.\n  "));
    other.register_with_id("elsewhere-value", relaid, 0x0102);
    let Original { exact, typed, .. } = recall(&from, &to, 0).unwrap();
    assert_eq!(typed.value.unwrap().encoding.subject.unwrap(), "elsewhere-value");
    send(&to, exact);
    let value = Some([b"\0\0\0\x01\x02", &INVOICE[5..]].concat());
    assert_eq!(last(&kafka), Record { value, ..record });
}
