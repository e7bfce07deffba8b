//! A sandbox with one well-filled topic.

use ksift_sandbox::{ApiKey, Fault, Partition, Request, Sandbox};

use crate::account::{Unread, Way, settle};
use crate::support::{Ksift, Record, T0, by_time};

pub const TOPIC: &str = "events";
/// Partitions 0 and 3 share a broker.
pub const PARTITIONS: i32 = 4;
/// The offset after each partition's last record.
pub const END: i64 = 80;
pub const BATCH: i64 = 4;
/// Gives up early on a partition that keeps failing. It has no bearing on a sound one.
pub const IMPATIENT: &[&str] = &["-X", "default.api.timeout.ms=200"];

pub struct Scene {
    pub kafka: Sandbox,
    /// All that was written, oldest first.
    pub records: Vec<Record>,
    clock: i64,
}

impl Scene {
    pub fn new() -> Self {
        let kafka = Sandbox::start(3).unwrap();
        kafka.create_topic(TOPIC, PARTITIONS);
        let mut scene = Self { kafka, records: Vec::new(), clock: T0 };
        for turn in 0..(END / BATCH) as i32 * PARTITIONS {
            scene.append(turn % PARTITIONS);
        }
        scene
    }

    /// Each fetch brings one batch, so that a fault can strike in the middle of a scan.
    pub fn slow() -> Self {
        let scene = Self::new();
        scene.kafka.cap_fetch_bytes(1);
        scene
    }

    pub fn partition(&self, index: i32) -> Partition {
        self.kafka.topic(TOPIC).partition(index)
    }

    /// Writes one batch, later than all before it.
    pub fn append(&mut self, index: i32) -> Vec<Record> {
        let partition = self.partition(index);
        let first = partition.end_offset();
        let batch = Vec::from_iter((first..first + BATCH).map(|offset| {
            self.clock += 1;
            let record = Record::new(TOPIC, format!("event {}", self.clock));
            Record { offset, ..record.on(index).at(self.clock) }
        }));
        partition
            .append(batch.iter().map(|r| ksift_sandbox::Record::new(r.text()).at(r.timestamp)));
        self.records.extend(batch.clone());
        batch
    }

    pub fn ksift(&self, arguments: &[&str]) -> Ksift {
        Ksift::new(arguments).args(&["-b", &self.kafka.bootstrap()])
    }

    pub fn search(&self, way: Way) -> Ksift {
        self.ksift(&["search", TOPIC]).args(way.flags())
    }

    /// Searches the whole topic, checks the result, and gives what it named as unread.
    #[track_caller]
    pub fn unread(&self, way: Way, flags: &[&str]) -> Vec<Unread> {
        let oracle = way.order(&by_time(self.records.clone()));
        settle(Vec::new(), self.search(way).args(flags).summarised(), &oracle)
    }

    #[track_caller]
    pub fn assert_complete(&self, way: Way, flags: &[&str]) {
        let unread = self.unread(way, flags);
        assert!(unread.is_empty(), "{way:?}: {unread:?}");
    }

    /// Shows `hook` each request of this kind that names partition 1, with their count so far.
    pub fn on_partition_1(
        &self,
        api: ApiKey,
        mut hook: impl FnMut(usize) -> Option<Fault> + Send + 'static,
    ) {
        let mut count = 0;
        self.kafka.on_request(move |request| {
            asks_for(request, api, 1).then(|| {
                count += 1;
                hook(count)
            })?
        });
    }

    pub fn count_requests(&self, api: ApiKey, partition: i32) -> usize {
        self.kafka.requests().iter().filter(|request| asks_for(request, api, partition)).count()
    }

    /// Waits until `count` more requests of this kind have named the partition.
    pub fn await_requests(&self, api: ApiKey, partition: i32, count: usize) {
        let goal = self.count_requests(api, partition) + count;
        wait_until("the requests", || self.count_requests(api, partition) >= goal);
    }
}

fn asks_for(request: &Request, api: ApiKey, partition: i32) -> bool {
    request.api == api && request.partitions.iter().any(|target| target.partition == partition)
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !condition() {
        assert!(start.elapsed().as_secs() < 120, "still waiting for {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
