//! Logs that lose records under a reader: their end to an unclean election, their start to retention.

use ksift_sandbox::ApiKey;

use crate::account::{Unread, Way, only};
use crate::scene::{END, IMPATIENT, Scene, TOPIC};
use crate::support::{Record, values};
use crate::tails::tail;

const CUT: i64 = 60;
const REPLACEMENTS: [&str; 40] = ["replacement"; 40];

/// Replaces partition 1's records from [`CUT`] on with more and other ones, which it gives.
fn rewrite_the_end(scene: &mut Scene) -> Vec<Record> {
    scene.partition(1).truncate(CUT);
    (0..10).flat_map(|_| scene.append(1)).collect()
}

/// The same with [`REPLACEMENTS`], just as a request for the partition arrives.
fn replace_the_end_at_the_first(api: ApiKey, scene: &Scene) {
    let partition = scene.partition(1);
    scene.on_partition_1(api, move |n| {
        if n == 1 {
            partition.truncate(CUT);
            partition.append(REPLACEMENTS);
        }
        None
    });
}

#[test]
fn a_search_names_the_end_that_was_rewritten_ahead_of_it() {
    for way in Way::BOTH {
        let scene = Scene::slow();
        replace_the_end_at_the_first(ApiKey::Fetch, &scene);
        assert_eq!(only(scene.unread(way, &[]), "truncated"), (1, Some(CUT..END)));
    }
}

#[test]
fn a_tail_names_what_was_discarded_and_shows_what_replaced_it() {
    let mut scene = Scene::new();
    let tail = tail(&scene, &["-n", "40", "--summary", "json"]);
    let new = rewrite_the_end(&mut scene);
    let outcome = tail.finish().exits(2);
    assert_eq!(only(Unread::all_of(&outcome), "truncated"), (1, Some(CUT..END)));
    assert_eq!(outcome.records(), new);
}

#[test]
fn a_cursor_notices_truncation_even_after_a_page_that_found_no_leader() {
    let mut scene = Scene::new();
    let cursor = scene.search(Way::Forwards).summarised().cursor().unwrap();
    let new = rewrite_the_end(&mut scene);
    scene.partition(1).set_leader(None);
    let blind = scene.ksift(&["search", "--cursor", &cursor]).args(IMPATIENT).summarised();
    let cursor = blind.exits(2).cursor().unwrap();

    scene.partition(1).set_leader(Some(1));
    let outcome = scene.ksift(&["search", "--cursor", &cursor]).summarised().exits(2);
    assert_eq!(only(Unread::all_of(&outcome), "truncated"), (1, Some(CUT..END)));
    assert_eq!(outcome.records(), new);
}

#[test]
fn a_cursor_notices_an_election_that_happens_while_it_is_planned() {
    let scene = Scene::new();
    let cursor = scene.search(Way::Forwards).summarised().cursor().unwrap();
    replace_the_end_at_the_first(ApiKey::ListOffsets, &scene);
    let outcome = scene.ksift(&["search", "--cursor", &cursor]).summarised().exits(2);
    assert_eq!(only(Unread::all_of(&outcome), "truncated"), (1, Some(CUT..END)));
    assert_eq!(values(&outcome.records()), REPLACEMENTS);
}

#[test]
fn the_cursor_for_newer_records_starts_where_a_log_was_cut_during_the_search() {
    let scene = Scene::slow();
    replace_the_end_at_the_first(ApiKey::Fetch, &scene);
    let summary = scene.search(Way::Backwards).summarised().exits(2).summary();
    let newer = scene.ksift(&["search", "--cursor", summary["newer_cursor"].as_str().unwrap()]);
    assert_eq!(values(&newer.records()), REPLACEMENTS);
}

#[test]
fn retention_that_overtakes_a_search_costs_only_what_it_deleted() {
    // In the middle of a batch, and the whole log.
    for (way, start) in Way::BOTH.into_iter().flat_map(|way| [(way, 50), (way, END)]) {
        let scene = Scene::slow();
        let partition = scene.partition(1);
        scene.on_partition_1(ApiKey::Fetch, move |_| {
            partition.delete_before(start);
            None
        });
        assert_eq!(only(scene.unread(way, &[]), "deleted"), (1, Some(0..start)));
    }
}

#[test]
fn a_topic_that_is_deleted_during_a_search_is_named() {
    let scene = Scene::slow();
    let search = scene.search(Way::Forwards).args(&["--max-bytes-per-second", "200"]);
    let mut search = search.args(&["--summary", "json"]).spawn();
    let taken = search.take(1);
    scene.kafka.delete_topic(TOPIC);
    let unread = crate::account::settle(taken, search.finish(), &scene.records);
    assert!(unread.len() == 4 && unread.iter().all(|range| range.reason.contains("not found")));
}
