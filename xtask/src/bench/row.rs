//! A piece of work for ksift, and the targets that it must meet.

use std::time::Duration;

use super::Job;

pub enum Target {
    /// At least `times` the speed of the fastest of `peers`. Where that would take more speed than
    /// the `floor` has, [`NEAR_FLOOR`] of the floor's speed counts instead.
    Faster { times: f64, peers: Vec<Job>, floor: Option<Job> },
    /// At least this share of another job's speed.
    Share { least: f64, of: Job },
    /// Peak memory of at most this many megabytes.
    Memory(f64),
    /// Peak memory of at most [`UNCHANGED`] times another job's.
    SameMemory(Job),
    /// The time holds at most this many whole round trips.
    RoundTrips { most: u32, each: Duration },
}

pub const NEAR_FLOOR: f64 = 0.85;

/// Leaves room for the allocator and for how far fetching happens to run ahead.
pub const UNCHANGED: f64 = 1.25;

pub struct Row {
    pub name: String,
    pub ksift: Job,
    pub targets: Vec<Target>,
}

impl Row {
    pub fn new(name: impl Into<String>, ksift: Job) -> Self {
        Self { name: name.into(), ksift, targets: Vec::new() }
    }

    pub fn target(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    /// Every job whose figures this row needs.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        let others = self.targets.iter().flat_map(|target| match target {
            Target::Faster { peers, floor, .. } => peers.iter().chain(floor).collect(),
            Target::Share { of: job, .. } | Target::SameMemory(job) => vec![job],
            Target::Memory(_) | Target::RoundTrips { .. } => Vec::new(),
        });
        std::iter::once(&self.ksift).chain(others)
    }

    /// The groups of peers in which only the fastest counts.
    pub fn races(&self) -> impl Iterator<Item = &[Job]> {
        self.targets.iter().filter_map(|target| match target {
            Target::Faster { peers, .. } => Some(&peers[..]),
            _ => None,
        })
    }

    pub fn drop_peers(&mut self) {
        self.targets.retain(|target| !matches!(target, Target::Faster { .. }));
    }
}
