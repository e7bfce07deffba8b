//! Producing and replaying while the sandbox fails. What is reported must be what is in the log.

use ksift_sandbox::{ApiKey, Fault, ResponseError, Sandbox};
use serde_json::{Value, json};

use crate::scene::{PARTITIONS, Scene, TOPIC};
use crate::support::Ksift;

const OUT: &str = "out";
/// Of 10 kB each, so about twenty batches.
const COPIES: usize = 1000;
const IMPATIENT: &[&str] = &["-X", "delivery.timeout.ms=200"];

struct Writing(Sandbox);

impl Writing {
    /// `fault` is shown the count of the produce requests so far.
    fn with(mut fault: impl FnMut(usize) -> Option<Fault> + Send + 'static) -> Self {
        let (kafka, mut count) = (Sandbox::start(2).unwrap(), 0);
        kafka.create_topic(OUT, 1);
        kafka.on_request(move |request| {
            count += usize::from(request.api == ApiKey::Produce);
            (request.api == ApiKey::Produce).then(|| fault(count))?
        });
        Self(kafka)
    }

    fn produce(&self) -> Ksift {
        let value = format!("${{index}} {}", ".".repeat(10_000));
        let copies = ["--value", &value, "--repeat", &COPIES.to_string()];
        Ksift::new(&["produce", OUT, "-b", &self.0.bootstrap()]).args(&copies)
    }

    /// How many records the log holds, which must be the first ones, each once and in order.
    #[track_caller]
    fn written(&self) -> usize {
        let records = self.0.topic(OUT).partition(0).records();
        for (offset, record) in &records {
            assert!(
                record.value.as_ref().unwrap().starts_with(format!("{} ", offset + 1).as_bytes())
            );
        }
        records.len()
    }
}

fn count(report: &Value, what: &str) -> usize {
    report[what].as_u64().unwrap() as usize
}

#[test]
fn lost_answers_and_passing_errors_lose_and_repeat_nothing() {
    use ResponseError::{NotEnoughReplicas, NotLeaderOrFollower, RequestTimedOut};
    let errors = [NotLeaderOrFollower, NotEnoughReplicas, RequestTimedOut].map(Fault::Error);
    for fault in [Fault::Cut, Fault::CutMidResponse].into_iter().chain(errors) {
        let chosen = fault.clone();
        let writing = Writing::with(move |count| (count % 7 == 1).then(|| chosen.clone()));
        let sent = writing.produce().run().exits(0).says("trying again");
        assert_eq!(sent.json_lines()[0]["offset"], COPIES - 1, "{fault:?}");
        assert_eq!(writing.written(), COPIES, "{fault:?}");
    }
}

#[test]
fn a_new_leader_is_followed() {
    let writing = Writing::with(|_| None);
    let (partition, mut count) = (writing.0.topic(OUT).partition(0), 0);
    writing.0.on_request(move |request| {
        count += usize::from(request.api == ApiKey::Produce);
        if request.api == ApiKey::Produce && count % 9 == 0 {
            partition.set_leader(Some(1 - request.broker));
        }
        None
    });
    writing.produce().run().exits(0);
    assert_eq!(writing.written(), COPIES);
}

#[test]
fn what_was_sent_and_never_answered_is_of_unknown_outcome() {
    let writing = Writing::with(|count| (count > 3).then_some(Fault::Cut));
    let report = writing.produce().args(IMPATIENT).summarised().exits(2).summary();
    let (acknowledged, unknown) = (count(&report, "acknowledged"), count(&report, "unknown"));
    assert!(
        acknowledged > 0
            && (acknowledged + 1..=acknowledged + unknown).contains(&writing.written())
    );
    assert_eq!(report["unknown_records"], json!([[acknowledged + 1, acknowledged + unknown]]));
    assert_eq!(report["unsent_records"], json!([[acknowledged + unknown + 1, COPIES]]));
}

#[test]
fn a_refusal_in_mid_flight_lets_no_later_batch_through() {
    let denied = Fault::Error(ResponseError::TopicAuthorizationFailed);
    let writing = Writing::with(move |count| (count == 4).then(|| denied.clone()));
    let report = writing.produce().summarised().exits(2).says("the Write right").summary();
    assert_eq!([count(&report, "acknowledged"), count(&report, "unknown")], [writing.written(), 0]);
    assert_eq!(report["refused_records"][0][0], writing.written() + 1);
}

#[test]
fn without_idempotence_a_batch_that_may_have_arrived_is_not_sent_again() {
    let writing = Writing::with(|count| (count == 3).then_some(Fault::Cut));
    writing.0.cap_version(ApiKey::InitProducerId, -1);
    writing.0.cap_version(ApiKey::Produce, 3);
    let report = writing.produce().summarised().exits(2).says("no idempotent writes").summary();
    assert!(count(&report, "unknown") > 0);
    assert_eq!(writing.written(), count(&report, "acknowledged") + count(&report, "unknown"));
}

#[test]
fn a_partition_with_no_leader_is_not_waited_for_and_records_without_a_key_avoid_it() {
    let writing = Writing::with(|_| None);
    writing.0.topic(OUT).add_partitions(1);
    writing.0.topic(OUT).partition(1).set_leader(None);
    let patient = ["-X", "message.timeout.ms=0"];
    writing.produce().args(&patient).args(&["-p", "1"]).run().exits(2).says("no leader");
    writing.produce().args(&patient).run().exits(0);
    assert_eq!(writing.written(), COPIES);
}

#[test]
fn ctrl_c_does_not_wait_for_ever_on_a_broker_that_says_nothing() {
    let silence = Fault::Delay(std::time::Duration::from_secs(86_400));
    let writing = Writing::with(move |_| Some(silence.clone()));
    let running = writing.produce().args(&["--summary", "json"]).spawn();
    let has_arrived = || writing.0.requests().iter().any(|it| it.api == ApiKey::Produce);
    crate::scene::wait_until("a batch", has_arrived);
    let report = running.interrupt().exits(130).summary();
    assert!(
        count(&report, "acknowledged") == 0 && report["unknown_records"][0][0] == 1,
        "{report}"
    );
}

#[test]
fn a_failed_replay_resumes_with_nothing_lost_and_repeats_as_many_as_it_said() {
    let refusal = Fault::PartitionError(OUT.into(), 1, ResponseError::PolicyViolation);
    for (fault, placement) in
        [(refusal.clone(), "same"), (refusal, "murmur2"), (Fault::Cut, "same")]
    {
        let scene = Scene::new();
        let keyed =
            (0..40).map(|n| ksift_sandbox::Record::new(format!("keyed {n}")).key(n.to_string()));
        scene.partition(0).append(keyed);
        let (out, total) = (scene.kafka.create_topic(OUT, PARTITIONS), scene.records.len() + 40);
        scene.on_partition_1(ApiKey::Produce, move |_| Some(fault.clone()));
        let copy = ["--into", OUT, "--placement", placement, "--yes"];
        let first = scene.ksift(&["replay", TOPIC]).args(&copy).args(IMPATIENT);
        let report = first.summarised().exits(2).summary()["replay"].take();

        scene.kafka.on_request(|_| None);
        let cursor = report["cursor"].as_str().unwrap();
        scene.ksift(&["replay", "--cursor", cursor]).args(&copy).run().exits(0);
        let copies = (0..PARTITIONS).flat_map(|index| out.partition(index).records());
        let mut copies = Vec::from_iter(copies.map(|(_, copy)| copy.value));
        assert_eq!(copies.len(), total + count(&report, "may_repeat"), "{placement}: {report}");
        copies.sort();
        copies.dedup();
        assert_eq!(copies.len(), total);
    }
}

#[test]
fn a_replay_that_cannot_read_a_partition_says_so_and_its_cursor_covers_it() {
    let scene = Scene::slow();
    let out = scene.kafka.create_topic(OUT, PARTITIONS);
    let denied = Fault::PartitionError(TOPIC.into(), 1, ResponseError::TopicAuthorizationFailed);
    scene.on_partition_1(ApiKey::Fetch, move |count| (count > 2).then(|| denied.clone()));
    let copy = ["--into", OUT, "--keep-timestamp", "--yes"];
    let first = scene.ksift(&["replay", TOPIC]).args(&copy).summarised().exits(2);
    let cursor = first.says("cannot read events partition 1").summary()["replay"]["cursor"].take();

    scene.kafka.on_request(|_| None);
    scene.ksift(&["replay", "--cursor", cursor.as_str().unwrap()]).args(&copy).run().exits(0);
    for index in 0..PARTITIONS {
        assert_eq!(out.partition(index).records(), scene.partition(index).records());
    }
}
