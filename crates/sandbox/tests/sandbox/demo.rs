use std::collections::{BTreeMap, BTreeSet};

use ksift_sandbox::demo::{self, Demo, Ports, TOPICS};
use ksift_sandbox::{Partition, Record};
use serde_json::Value;

use crate::kcat::kcat;
use crate::registry::confluent;

fn start() -> Demo {
    demo::start(Ports::default()).unwrap()
}

fn partitions(demo: &Demo, name: &str) -> Vec<Partition> {
    let count = TOPICS.iter().find(|topic| topic.name == name).unwrap().partitions;
    (0..count).map(|index| demo.kafka.topic(name).partition(index)).collect()
}

fn records(demo: &Demo, topic: &str) -> Vec<Record> {
    partitions(demo, topic).iter().flat_map(Partition::records).map(|(_, record)| record).collect()
}

fn json(record: &Record) -> Option<Value> {
    serde_json::from_slice(record.value.as_ref()?).ok()
}

fn header<'a>(record: &'a Record, name: &str) -> &'a str {
    let (_, value) = record.headers.iter().find(|header| header.0 == name).unwrap();
    str::from_utf8(value.as_ref().unwrap()).unwrap()
}

#[test]
fn every_topic_has_the_same_keys_and_offsets_in_each_run_and_none_from_the_future() {
    let (one, other) = (start(), start());
    for topic in TOPICS.iter().filter(|topic| topic.name != "clicks") {
        let keys = |demo| {
            let records =
                partitions(demo, topic.name).into_iter().flat_map(|partition| partition.records());
            records.map(|(offset, record)| (offset, record.key)).collect::<Vec<_>>()
        };
        assert!(keys(&one).len() > 100 && keys(&one) == keys(&other), "{}", topic.name);
        let now = Record::new("").timestamp;
        assert!(records(&one, topic.name).iter().all(|record| record.timestamp <= now));
    }
}

#[test]
fn orders_and_payments_share_ids_traces_and_amounts() {
    let demo = start();
    let payments: BTreeMap<_, _> =
        records(&demo, "payments").into_iter().map(|paid| (paid.key.clone(), paid)).collect();
    for order in records(&demo, "orders") {
        let payment = &payments[&order.key];
        assert_eq!(header(&order, "trace-id"), header(payment, "trace-id"));
        let amount = &json(&order).unwrap()["amount"];
        assert!(json(payment).is_none_or(|payment| payment["amount"] == *amount));
    }
}

#[test]
fn one_gateway_fails_for_half_an_hour_within_the_last_hour() {
    let demo = start();
    let mut failures = records(&demo, "payments");
    failures
        .retain(|record| json(record).is_some_and(|value| value["errorCode"] == "GATEWAY_TIMEOUT"));
    let times: BTreeSet<_> = failures.iter().map(|record| record.timestamp).collect();
    let (first, last) = (times.first().unwrap(), times.last().unwrap());
    assert!(failures.len() > 150 && (last - first) / 60_000 == 29);
    assert!(Record::new("").timestamp - first < 3_600_000);
    assert!(failures.iter().all(|record| json(record).unwrap()["gateway"] == "acquirer-b"));
}

#[test]
fn dead_letters_point_at_their_sources_and_three_are_poison() {
    let demo = start();
    let sources: Vec<_> = partitions(&demo, "payments").iter().map(Partition::records).collect();
    let letters = records(&demo, "payments.dlq");
    for letter in &letters {
        let [partition, offset] = ["source-partition", "source-offset"]
            .map(|name| header(letter, name).parse::<usize>().unwrap());
        assert_eq!(sources[partition][offset].1.value, letter.value);
    }
    assert_eq!(letters.iter().filter(|letter| json(letter).is_none()).count(), 3);
}

#[test]
fn customers_have_gaps_and_tombstones() {
    let demo = start();
    let offsets: i64 = partitions(&demo, "customers").iter().map(Partition::end_offset).sum();
    let (tombstones, values): (Vec<_>, Vec<_>) =
        records(&demo, "customers").into_iter().partition(|record| record.value.is_none());
    assert!(tombstones.len() + values.len() < offsets as usize);
    assert!(tombstones.len() == 16 && values.iter().all(|record| json(record).is_some()));
}

#[test]
fn kcat_sees_clicks_arrive() {
    let clicks = kcat(&start().kafka, &["-C", "-t", "clicks", "-o", "end", "-c", "2", "-q"]);
    assert_eq!(clicks.matches("customerId").count(), 2);
}

#[test]
fn the_ledger_is_stuck_on_a_payment_that_is_not_json() {
    let demo = start();
    let committed = confluent("group", &[&demo.kafka.bootstrap(), "ledger"]);
    let committed: BTreeMap<usize, usize> = serde_json::from_str(&committed).unwrap();
    let payments = partitions(&demo, "payments");
    let next = committed
        .iter()
        .filter_map(|(&index, &offset)| payments[index].records().into_iter().nth(offset));
    assert_eq!(next.map(|(_, record)| json(&record)).collect::<Vec<_>>(), [None]);
}

#[test]
fn confluents_deserializers_read_the_invoice_and_shipment_of_an_order() {
    let demo = start();
    let [order, invoice, shipment] = ["orders", "invoices", "shipments"].map(|topic| {
        records(&demo, topic)
            .into_iter()
            .find(|record| record.key.as_deref() == Some(b"ORD-42"))
            .unwrap()
    });
    let hex = |record: &Record| -> String {
        record.value.iter().flatten().map(|byte| format!("{byte:02x}")).collect()
    };
    let decoded = confluent("decode", &[&demo.registry.url(), &hex(&invoice), &hex(&shipment)]);
    let [billed, shipped]: [Value; 2] = serde_json::from_str(&decoded).unwrap();

    let order = json(&order).unwrap();
    assert_eq!([&billed["orderId"], &shipped["orderId"]], [&order["orderId"]; 2]);
    assert_eq!(billed["total"], order["amount"]);
    assert_eq!(billed["issuedAt"], invoice.timestamp);
    assert_eq!(shipped["lines"][0]["sku"], order["items"][0]["sku"]);
}
