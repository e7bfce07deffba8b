//! `ksift replay`, read back by Confluent's client.

use serde_json::json;
use tempfile::tempdir;

use crate::produce::contents;
use crate::support::{Kafka, Ksift, Record, T0, values};

impl Kafka {
    pub fn replay(&self, topic: &str, arguments: &[&str]) -> Ksift {
        self.ksift(&["replay", topic]).args(arguments)
    }

    /// In order of partition and offset, without the topic's name.
    pub fn log(&mut self, topic: &str) -> Vec<Record> {
        let mut records = self.read(topic);
        records.sort_by_key(|record| (record.partition, record.offset));
        records.into_iter().map(|record| Record { topic: String::new(), ..record }).collect()
    }
}

#[test]
fn copies_have_the_same_bytes_partitions_and_order() {
    let mut kafka = Kafka::shared();
    let [from, kept, stamped] = ["from", "kept", "stamped"].map(|name| kafka.topic(name, 2));
    let odd = [
        Record::tombstone(&from).key("gone"),
        Record::new(&from, "").key(""),
        Record::new(&from, b"\xff\x00\x80 ${index}").header("hop", Some(b"\0\0\0\x03")),
        Record::new(&from, "null")
            .header("hop", None)
            .header("id", Some(b""))
            .header("hop", Some(b"b")),
    ];
    let all = (0..400).map(|n| odd[n % 4].clone().on((n % 7 % 2) as i32).at(T0 - n as i64));
    kafka.produce_with(all, json!({"batch.num.messages": 30}));
    let source = kafka.log(&from);

    let copied = kafka.replay(&from, &["--into", &kept, "--keep-timestamp", "--yes"]).run();
    assert_eq!(copied.exits(0).json_lines(), [json!({"topic": kept, "records": 400})]);
    assert_eq!(kafka.log(&kept), source);
    kafka.replay(&from, &["--into", &stamped, "--yes"]).run().exits(0);
    let stamped = kafka.log(&stamped);
    assert!(stamped.iter().all(|record| record.timestamp > T0));
    assert_eq!(contents(stamped), contents(source));
}

#[test]
fn nothing_is_sent_without_confirmation_in_a_dry_run_or_to_a_read_only_cluster() {
    let mut kafka = Kafka::shared();
    let ((from, _), into) = (kafka.orders(&[6, 6]), kafka.topic("into", 2));
    let replay = |arguments: &[&str]| kafka.replay(&from, &["--into", &into]).args(arguments);
    replay(&[]).run().exits(2).says("--yes");
    let dry = replay(&["--dry-run", "--text", "order 1"]).run().exits(0);
    assert_eq!(dry.json_lines(), [json!({"topic": into, "records": 3})]);
    replay(&["--yes", "--text", "refund"]).run().exits(1);
    replay(&["--yes", "--newest"]).run().exits(2).says("oldest first");

    let folder = tempdir().unwrap();
    let saved = |ksift: Ksift| ksift.env("KSIFT_CONFIG_DIR", folder.path().to_str().unwrap()).run();
    saved(kafka.ksift(&["cluster", "add", "prod", "--read-only"])).exits(0);
    for write in [
        replay(&["--yes", "--cluster", "prod"]),
        replay(&["--yes", "--into-cluster", "prod"]),
        kafka.replay(&from, &["--yes", "--into-header", "to", "--cluster", "prod"]),
        kafka.send(&into, &["--value", "v", "--cluster", "prod"]),
    ] {
        saved(write).exits(2).says("read-only");
    }
    assert_eq!(kafka.read(&into), []);
}

#[test]
fn another_number_of_partitions_needs_a_choice_and_keeps_each_sources_order() {
    let mut kafka = Kafka::shared();
    let (from, into) = (kafka.topic("from", 3), kafka.topic("into", 2));
    let record = |n: i32| Record::new(&from, format!("{} {n:03}", n % 3)).on(n % 3);
    kafka.produce((0..90).map(|n| if n < 45 { record(n) } else { record(n).key("foobar") }));
    let replay =
        |arguments: &[&str]| kafka.replay(&from, &["--into", &into, "--yes"]).args(arguments);
    replay(&[]).run().exits(2).says("--placement");
    replay(&["--placement", "same"]).run().exits(2).says("no partition 2");
    replay(&["--placement", "crc32"]).run().exits(0);

    let copies = kafka.log(&into);
    assert_eq!(copies.len(), 90);
    for source in 0..3 {
        let own = copies.iter().filter(|copy| copy.text().starts_with(&source.to_string()));
        let (keyed, keyless): (Vec<_>, Vec<_>) = own.cloned().partition(|copy| copy.key.is_some());
        for (copies, partition) in [(keyed, 1), (keyless, source % 2)] {
            assert!(
                values(&copies).is_sorted() && copies.iter().all(|it| it.partition == partition)
            );
        }
    }
}

#[test]
fn dead_letters_go_to_the_topics_that_they_name_or_none_is_sent() {
    let mut kafka = Kafka::shared();
    let [dead, orders, pay] = ["dead", "orders", "pay"].map(|name| kafka.topic(name, 1));
    let letter = |value, to: &str| Record::new(&dead, value).header("to", Some(to.as_bytes()));
    let letters = [
        letter("a", &orders),
        letter("b", &orders).header("to", Some(pay.as_bytes())),
        letter("c", &orders),
        Record::new(&dead, "unaddressed"),
        letter("misaddressed", &format!("{pay}x")),
    ];
    kafka.produce(letters);
    let redrive =
        |offsets| kafka.replay(&dead, &["--into-header", "to", "--yes", "--offset", offsets]).run();
    redrive("..3").exits(2).says("offset 3: no header `to`").says("nothing was sent");
    redrive("4..").exits(2).says("did you mean");
    let shares = [json!({"topic": orders, "records": 2}), json!({"topic": pay, "records": 1})];
    assert_eq!(redrive("..2").exits(0).json_lines(), shares);
    assert_eq!(values(&kafka.read(&orders)), ["a", "c"]);
    assert_eq!(values(&kafka.read(&pay)), ["b"]);
}

#[test]
fn a_replay_into_its_own_topic_never_meets_its_output_even_when_resumed() {
    let mut kafka = Kafka::shared();
    let (topic, _) = kafka.orders(&[20, 20]);
    let before = kafka.log(&topic);
    let mut next = kafka.replay(&topic, &[]);
    for page in 0.. {
        let report =
            next.args(&["--into", &topic, "--yes", "-n", "15"]).summarised().exits(0).summary();
        let Some(cursor) = report["replay"]["cursor"].as_str() else { break };
        assert!(page < 2 && report["replay"]["may_repeat"] == 0, "{report}");
        next = kafka.ksift(&["replay", "--cursor", cursor]);
    }
    let (old, new): (Vec<_>, _) = kafka.log(&topic).into_iter().partition(|it| it.offset < 20);
    assert_eq!((old, contents(new)), (before.clone(), contents(before)));

    let open = kafka.search(&topic, &["-n", "1"]).summarised().cursor().unwrap();
    let foreign = kafka.ksift(&["replay", "--cursor", &open, "--into", &topic, "--yes"]);
    foreign.run().exits(2).says("a search's");
}

#[test]
fn ctrl_c_prints_a_cursor_that_resumes_with_nothing_lost_or_repeated() {
    let mut kafka = Kafka::shared();
    let ((from, _), into) = (kafka.orders(&[400, 300]), kafka.topic("into", 2));
    let copy = ["--into", &into, "--yes", "--keep-timestamp", "--summary", "json"];
    let running = kafka.replay(&from, &copy).args(&["--records-per-second", "3"]).spawn();
    kafka.read_when(&into, |records| records.len() >= 3);
    let report = running.interrupt().exits(130).summary();
    assert_eq!(
        [&report["acknowledged"], &report["replay"]["may_repeat"]],
        [kafka.read(&into).len(), 0]
    );

    let cursor = report["replay"]["cursor"].as_str().unwrap();
    kafka.replay(&from, &copy).args(&["--cursor", cursor]).run().exits(0);
    assert_eq!(kafka.log(&into), kafka.log(&from));
}

#[test]
fn aborted_records_are_left_out_and_an_open_transaction_is_named() {
    let mut kafka = Kafka::shared();
    let (from, into) = (kafka.topic("from", 1), kafka.topic("into", 1));
    for (value, end) in [("paid", Kafka::commit as fn(&mut _, &_, &_)), ("refunded", Kafka::abort)]
    {
        kafka.begin("shop");
        kafka.produce_in("shop", [Record::new(&from, value)]);
        end(&mut kafka, "shop", &from);
    }
    kafka.begin("shop");
    kafka.produce_in("shop", [Record::new(&from, "pending")]);
    let copy = ["--into", &into, "--yes"];
    let first = kafka.replay(&from, &copy).args(&["-n", "1"]).summarised().exits(0).summary();
    let rest = ["--cursor", first["replay"]["cursor"].as_str().unwrap()];
    kafka.replay(&from, &copy).args(&rest).run().exits(2).says("open transaction");
    assert_eq!(values(&kafka.read(&into)), ["paid"]);
    kafka.abort("shop", &from);
}
