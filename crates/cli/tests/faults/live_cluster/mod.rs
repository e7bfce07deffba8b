//! Faults on three real brokers. Confluent's consumer is the oracle.

mod reads;
mod stage;
mod writes;

use std::collections::BTreeSet;

use serde_json::json;

use crate::account::{Unread, Way, only};
use crate::scene::wait_until;
use crate::support::by_time;
use reads::{HISTORY, Reads};
use stage::{EVERYWHERE, Stage};

/// One test, because three JVMs are costly to start.
#[test]
fn reads_and_writes_survive_each_fault_or_name_what_it_cost() {
    let stage = &mut Stage::start();
    a_nearby_replica_is_read_in_place_of_the_leader(stage);
    connections_are_cut_in_mid_response(stage);
    a_quota_is_applied(stage);
    a_partition_is_moved(stage);
    partitions_are_added(stage);
    records_are_deleted_ahead_of_the_scan(stage);
    the_topic_is_deleted_and_created_again(stage);
    a_leader_is_killed(stage);
    writes::a_leader_is_killed_during_a_produce(stage);
    every_broker_is_restarted_in_turn(stage);
    an_unclean_election_discards_records(stage);

    let names: BTreeSet<_> = stage.taps.iter().flat_map(|tap| tap.seen().client_ids).collect();
    assert_eq!(names, ["ksift".to_owned()].into());
}

fn a_nearby_replica_is_read_in_place_of_the_leader(stage: &mut Stage) {
    let topic = stage.kafka.topic_with("rack", &[&[1, 3]], json!({}));
    stage.write(&topic, 0..1, HISTORY);
    let all = stage.kafka.read(&topic);
    let nearby = ["-X", "client.rack=rack-3"];
    let fetched = |stage: &Stage| [0, 2].map(|tap| stage.taps[tap].seen().fetched_bytes);
    for way in Way::BOTH {
        let before = fetched(stage);
        let found = stage.ksift(&["search", &topic]).args(&nearby).args(way.flags()).records();
        assert_eq!(found, way.order(&all));
        let [leader, replica] = [0, 1].map(|place| fetched(stage)[place] - before[place]);
        assert!(replica > 100 * leader, "{leader} bytes from the leader, {replica} from nearby");
    }

    // A replica that has fallen behind looks like a quiet partition, so the leader is asked anew.
    let before = fetched(stage)[0];
    let tail = stage.ksift(&["tail", &topic]).args(&nearby);
    let tail = tail.args(&["-X", "default.api.timeout.ms=3000"]).spawn();
    wait_until("a redirection", || fetched(stage)[0] > before);
    let before = fetched(stage)[0];
    wait_until("another", || fetched(stage)[0] > before);
    drop(tail);

    let tail = stage.ksift(&["tail", &topic]).args(&nearby).spawn();
    let mut tail = tail.once_it_says("waiting for new records");
    stage.write(&topic, 0..1, 10);
    let mut shown = tail.take(10);
    stage.admin(&format!("move {topic} 1 2"));
    stage.write(&topic, 0..1, 10);
    shown.extend(tail.take(10));
    assert_eq!(shown, stage.kafka.read(&topic)[HISTORY..]);
}

fn connections_are_cut_in_mid_response(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "cut", EVERYWHERE);
    stage.taps.iter().for_each(|tap| tap.cut_every(Some(3)));
    reads.step(stage);
    reads.step(stage);
    reads.assert_complete(stage);
    stage.taps.iter().for_each(|tap| tap.cut_every(None));
    assert!(stage.taps.iter().map(|tap| tap.seen().cuts).sum::<usize>() > 10);
}

fn a_quota_is_applied(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "quota", EVERYWHERE);
    stage.admin("quota ksift 20000");
    wait_until("throttling", || {
        reads.step(stage);
        stage.taps.iter().any(|tap| tap.seen().throttled_fetches > 0)
    });
    reads.step(stage);
    stage.admin("quota ksift");
    reads.assert_complete(stage);
}

fn a_partition_is_moved(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "move", &[&[1], &[2], &[3]]);
    for broker in [2, 3] {
        stage.admin(&format!("move {} {broker}", reads.topic));
        reads.step(stage);
    }
    reads.assert_complete(stage);
}

fn partitions_are_added(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "add", EVERYWHERE);
    stage.call(json!(["add_partitions", reads.topic, 5]));
    stage.write(&reads.topic, 3..5, 10);
    reads.follow(20);
    reads.step(stage);
    reads.assert_complete(stage);
}

fn records_are_deleted_ahead_of_the_scan(stage: &mut Stage) {
    // In the middle of a batch, and far from both searches.
    const START: i64 = HISTORY as i64 / 2 + 3;
    // While one broker is slow, a search may read all of another's partition, and then loses nothing.
    let overtakes = |attempt| {
        let mut reads = Reads::start(stage, &format!("delete-{attempt}"), EVERYWHERE);
        stage.call(json!(["delete_records", reads.topic, 1, START]));
        reads.step(stage);
        let new = stage.kafka.read(&reads.topic).into_iter().filter(|r| r.offset >= HISTORY as i64);
        let tailed = Vec::from_iter(reads.history.iter().cloned().chain(new));

        let [forwards, backwards, tail] = reads.finish(&tailed);
        assert!(tail.is_empty(), "{tail:?}");
        for lost in forwards.iter().chain(&backwards) {
            let was_deleted = lost.partition == 1 && lost.offsets.as_ref().unwrap().end <= START;
            assert!(was_deleted && lost.reason.contains("deleted"), "{lost:?}");
        }
        !forwards.is_empty() && !backwards.is_empty()
    };
    assert!((0..4).any(overtakes));
}

fn the_topic_is_deleted_and_created_again(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "recreate", EVERYWHERE);
    let topic = reads.topic.clone();
    let cursor = stage.ksift(&["search", &topic, "--newest", "-n", "5"]).summarised().cursor();
    stage.kafka.delete_topic(&topic);
    stage.kafka.topic_with("recreate", EVERYWHERE, json!({}));
    // Every old offset is in use again.
    stage.write(&topic, 0..3, HISTORY + 10);
    let new = stage.kafka.read(&topic);
    reads.follow(new.len());

    let tailed = [reads.history.clone(), new].concat();
    let unread = reads.finish(&tailed);
    let is_gone = |lost: &Unread| {
        ["created again", "not found"].iter().any(|words| lost.reason.contains(words))
    };
    assert!(unread.iter().flatten().all(is_gone) && unread[2].len() == 3, "{unread:?}");
    let resumed = stage.ksift(&["search", "--cursor", &cursor.unwrap()]).run();
    assert_eq!(resumed.exits(2).says("created again").records(), []);
}

fn a_leader_is_killed(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "kill", EVERYWHERE);
    let first_page = |way: Way| {
        stage.ksift(&["search", &reads.topic, "-n", "100"]).args(way.flags()).summarised()
    };
    let first_pages = Way::BOTH.map(first_page);
    stage.admin(&format!("in-sync {} 1 2 3", reads.topic));
    stage.cluster.kill(1).unwrap();
    reads.step(stage);

    // A cursor goes on under the new leader, and forwards into what was written since.
    let all = by_time(stage.kafka.read(&reads.topic));
    for (first, expected) in
        first_pages.into_iter().zip([all, Way::Backwards.order(&reads.history)])
    {
        let rest = stage.ksift(&["search", "--cursor", &first.cursor().unwrap()]).records();
        assert!([first.complete(), rest].concat() == expected);
    }
    reads.assert_complete(stage);
    stage.cluster.restart(1).unwrap();
}

fn every_broker_is_restarted_in_turn(stage: &mut Stage) {
    let mut reads = Reads::start(stage, "roll", EVERYWHERE);
    for broker in [3, 2, 1] {
        stage.admin(&format!("in-sync {} 1 2 3", reads.topic));
        stage.cluster.stop(broker).unwrap();
        reads.step(stage);
        stage.cluster.restart(broker).unwrap();
        reads.step(stage);
    }
    reads.assert_complete(stage);
}

/// It leaves a broker down.
fn an_unclean_election_discards_records(stage: &mut Stage) {
    let config = json!({"unclean.leader.election.enable": "true"});
    let topic = stage.kafka.topic_with("unclean", &[&[1, 2]], config);
    stage.admin(&format!("in-sync {topic} 1 2"));
    stage.write(&topic, 0..1, 20);
    stage.cluster.stop(2).unwrap();
    stage.admin(&format!("in-sync {topic} 1"));
    stage.write(&topic, 0..1, 10);
    let cursor = stage.ksift(&["search", &topic]).summarised().exits(0).cursor().unwrap();
    let mut tail = stage
        .ksift(&["tail", &topic, "--from", "earliest", "-n", "55", "--summary", "json"])
        .spawn();
    assert_eq!(tail.take(30), stage.kafka.read(&topic));

    stage.cluster.kill(1).unwrap();
    stage.cluster.restart(2).unwrap();
    stage.admin(&format!("in-sync {topic} 2"));
    stage.write(&topic, 0..1, 25);
    let replacements = stage.kafka.read(&topic).split_off(20);
    assert_eq!(replacements.len(), 25);
    for outcome in [tail.finish(), stage.ksift(&["search", "--cursor", &cursor]).summarised()] {
        assert_eq!(only(Unread::all_of(&outcome), "truncated"), (0, Some(20..30)));
        assert_eq!(outcome.exits(2).records(), replacements);
    }
}
