//! A search, a backward search and a tail of one topic, all under way at once.
//!
//! A search whose output is not taken stalls, and a cap on its rate keeps it from reading far ahead.
//! So a fault may take long to stage, and still finds the searches with much to fetch.

use std::thread;

use serde_json::json;

use super::stage::Stage;
use crate::account::{Unread, Way, assert_accounted, settle};
use crate::support::{Record, Running, by_time};

/// The records in each partition when the reads start.
pub const HISTORY: usize = 1500;
/// How many rows a search gives in one step: more than a pipe holds.
const STEP: usize = 300;

struct Read {
    process: Running,
    rows: Vec<Record>,
}

impl Read {
    fn take(&mut self, count: usize) {
        self.rows.extend(self.process.take(count));
    }
}

pub struct Reads {
    pub topic: String,
    /// What the topic held at the start, by another client's account.
    pub history: Vec<Record>,
    searches: [Read; 2],
    tail: Read,
}

impl Reads {
    /// Fills a new topic of three partitions, and starts to read it.
    pub fn start(stage: &mut Stage, name: &str, replicas: &[&[u8]]) -> Self {
        println!("{name}");
        let topic = stage.kafka.topic_with(name, replicas, json!({}));
        stage.write(&topic, 0..3, HISTORY);
        let history = by_time(stage.kafka.read(&topic));
        assert_eq!(history.len(), 3 * HISTORY);

        let read = |command, flags: &[&str]| {
            let ksift = stage.ksift(&[command, &topic, "--summary", "json"]).args(flags);
            Read { process: ksift.spawn(), rows: Vec::new() }
        };
        let slowly = ["--max-bytes-per-second", "400000"];
        let mut searches = Way::BOTH.map(|way| read("search", &[way.flags(), &slowly].concat()));
        let mut tail = read("tail", &["--from", "earliest"]);
        searches.iter_mut().for_each(|search| search.take(1));
        tail.take(history.len());
        Self { topic, history, searches, tail }
    }

    /// Lets both searches go on for a while, and has the tail show some new records.
    pub fn step(&mut self, stage: &mut Stage) {
        thread::scope(|scope| {
            for search in &mut self.searches {
                scope.spawn(|| search.take(STEP));
            }
            stage.write(&self.topic, 0..3, 10);
        });
        self.tail.take(30);
    }

    /// Waits for the tail to show this many more records.
    pub fn follow(&mut self, count: usize) {
        self.tail.take(count);
    }

    /// Lets the searches end and checks all three. The tail must have shown just what `tailed`
    /// holds. Gives what each named as unread.
    pub fn finish(self, tailed: &[Record]) -> [Vec<Unread>; 3] {
        let Self { history, searches: [forwards, backwards], mut tail, .. } = self;
        let finish =
            |way: Way, read: Read| settle(read.rows, read.process.finish(), &way.order(&history));
        let (forwards, backwards) = thread::scope(|scope| {
            let forwards = scope.spawn(|| finish(Way::Forwards, forwards));
            let backwards = finish(Way::Backwards, backwards);
            (forwards.join().unwrap(), backwards)
        });

        let outcome = tail.process.interrupt().exits(130);
        tail.rows.extend(outcome.records());
        // A tail keeps the order within each partition only. The sort is stable.
        let by_partition = |mut records: Vec<Record>| {
            records.sort_by_key(|record| record.partition);
            records
        };
        assert_accounted(&by_partition(tail.rows), &by_partition(tailed.to_vec()), &[]);
        [forwards, backwards, Unread::all_of(&outcome)]
    }

    #[track_caller]
    pub fn assert_complete(self, stage: &mut Stage) {
        let all = stage.kafka.read(&self.topic);
        let unread = self.finish(&all);
        assert!(unread.iter().all(Vec::is_empty), "{unread:?}");
    }
}
