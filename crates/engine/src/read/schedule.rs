//! Deciding what to fetch next, within fixed bounds on memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ksift_kafka::{Ask, Error, Isolation};
use tokio::time::Instant;

use super::budget::Seat;
use super::gauge::Allowance;
use super::job::{self, Errand, Job, Route};
use super::track::{Load, Outlook};
use super::{Done, Health, Interleave, Mode, Pace, Reader, Track, recover};
use crate::plan::Phase;

/// A fetch's usual size: large enough that the broker's work for each request is small beside it.
const FETCH_BYTES: usize = 2 << 20;
/// All fetches under way ask for no more than this together.
const MAX_BYTES_IN_FLIGHT: usize = 48 << 20;
/// The rows that one fetch may keep.
const MAX_PIECE_BYTES: usize = 2 << 20;
/// How many spans a partition may read ahead of the merge.
const MAX_DEPTH: usize = 64;

/// The fetches under way.
#[derive(Default)]
pub(super) struct Lanes {
    routes: Vec<Route>,
    bytes: usize,
    /// How many there may be.
    count: usize,
    /// Turns with each round of a live tail, so that no partition is always last in the request.
    rotation: usize,
    seat: Option<Seat>,
}

impl Lanes {
    pub fn new(mode: &Mode) -> Self {
        let seat = mode.scope.cluster.budget.as_ref().map(|budget| Seat::take(budget, mode.live));
        Self { seat, ..Self::default() }
    }

    /// Under a budget, the most for the fetches under way, and as much again for rows that wait.
    fn memory(&self) -> usize {
        self.seat.as_ref().map_or(usize::MAX, |seat| seat.memory() / 2)
    }

    fn have_room(&self) -> bool {
        self.routes.len() < self.count && self.bytes < MAX_BYTES_IN_FLIGHT.min(self.memory())
    }

    pub fn finish(&mut self, report: &job::Report) {
        let place =
            self.routes.iter().position(|route| *route == report.route).expect("it was under way");
        self.routes.swap_remove(place);
        self.bytes -= report.asked_bytes;
        if let Some(seat) = &mut self.seat {
            seat.note_fetched(report.bytes);
        }
    }
}

/// What one round of scheduling may hand out.
struct Round {
    allowance: Allowance,
    /// The memory for rows that wait in one partition, and in all.
    share: usize,
    budget: usize,
    held: usize,
    front: Option<usize>,
    /// There are too few partitions to fill the lanes, so each is read in several places at once.
    side_by_side: bool,
}

/// The smallest comes first: nearest the merge, then earliest in time.
type Priority = Reverse<(usize, i64, usize)>;

impl Reader {
    /// Starts as much work as the bounds allow. No more than `rows_wanted` steps will be taken.
    pub fn schedule(&mut self, rows_wanted: u64) {
        self.start_recovery();
        let alone = self.mode.scope.cluster.client.fetches_at_once();
        self.lanes.count = self.lanes.seat.as_ref().map_or(alone, |seat| seat.fetches(alone));
        if self.mode.live {
            self.schedule_live(rows_wanted);
        } else if self.lanes.have_room() {
            self.schedule_scan(rows_wanted);
        }
    }

    fn start_recovery(&mut self) {
        let now = Instant::now();
        let mut due = Vec::new();
        for (index, track) in self.tracks.iter_mut().enumerate() {
            if track.health == Health::Sound
                && track.partition.leader.is_none()
                && !track.is_used_up()
            {
                recover::note_failure(track, Error::NoLeader, &self.mode);
            }
            if track.retry_at().is_some_and(|at| at <= now) {
                track.health = Health::Recovering;
                due.push((index, track.partition.clone()));
            }
        }
        if !due.is_empty() {
            let client = self.mode.scope.cluster.client.clone();
            self.tasks.spawn(async move { Done::Recovery(recover::inquire(client, due).await) });
        }
    }

    /// One long poll for each broker, with all its partitions.
    fn schedule_live(&mut self, rows_wanted: u64) {
        let kept = Load { bytes: MAX_PIECE_BYTES.min(self.lanes.memory()), rows: rows_wanted };
        let wire_bytes = self.fetch_bytes();
        let mut jobs: Vec<Job> = Vec::new();
        let count = self.tracks.len();
        for index in (0..count).map(|place| (place + self.lanes.rotation) % count) {
            let track = &self.tracks[index];
            let Some((unread, 0)) = track.outlook().unread else { continue };
            let Some(route) =
                self.route(track, unread.start).filter(|route| !self.lanes.routes.contains(route))
            else {
                continue;
            };
            self.tracks[index].claim(0, unread.end, Load::default());
            let errand = self.errand(index, unread.start, unread, wire_bytes, kept, true);
            match jobs.iter_mut().find(|job| job.route == route) {
                Some(job) => job.errands.push(errand),
                None => jobs.push(Job {
                    route,
                    errands: vec![errand],
                    max_bytes: wire_bytes.saturating_mul(2),
                }),
            }
        }
        self.lanes.rotation += usize::from(!jobs.is_empty());
        jobs.into_iter().for_each(|job| self.start(job));
    }

    fn schedule_scan(&mut self, rows_wanted: u64) {
        let outlooks: Vec<_> = self.tracks.iter().map(Track::outlook).collect();
        let mut round = self.round(&outlooks, rows_wanted);
        let mut queue: BinaryHeap<_> = outlooks
            .iter()
            .enumerate()
            .filter_map(|(index, outlook)| self.priority(index, outlook, &round))
            .collect();
        let only_fetching =
            outlooks.iter().filter(|outlook| outlook.fetching && outlook.unread.is_none()).count();
        round.side_by_side = queue.len() + only_fetching < self.lanes.count;

        while self.lanes.have_room()
            && let Some(job) = self.next_job(&mut queue, &mut round)
        {
            let claimed: Vec<_> = job.errands.iter().map(|errand| errand.track).collect();
            queue.extend(
                claimed.into_iter().filter_map(|index| {
                    self.priority(index, &self.tracks[index].outlook(), &round)
                }),
            );
            self.start(job);
        }
    }

    fn round(&self, outlooks: &[Outlook], rows_wanted: u64) -> Round {
        let active = self.tracks.iter().filter(|track| !track.is_used_up()).count().max(1);
        // A merge needs the head of every partition at once, so many partitions get somewhat more.
        let budget = (active * (64 << 10)).clamp(24 << 20, 64 << 20).min(self.lanes.memory());
        let share = budget / active;
        let merges = self.mode.interleave != Interleave::ByArrival;
        let rows = if self.mode.interleave == Interleave::Evenly {
            rows_wanted.div_ceil(active as u64)
        } else {
            rows_wanted
        };
        let wire_bytes = self.fetch_bytes();
        Round {
            allowance: Allowance {
                wire_bytes,
                kept: Load {
                    bytes: if merges {
                        (share / 2).clamp(1, MAX_PIECE_BYTES)
                    } else {
                        MAX_PIECE_BYTES.min(budget)
                    },
                    rows,
                },
                first_offsets: (4096 / active as u64).max(8),
                first_bytes: (wire_bytes / active).clamp(32 << 10, 512 << 10).min(wire_bytes),
            },
            share,
            budget,
            held: outlooks.iter().map(|outlook| outlook.load.bytes).sum(),
            front: self.merge.front(),
            side_by_side: false,
        }
    }

    /// `None` if the track should not be fetched now.
    fn priority(&self, index: usize, outlook: &Outlook, round: &Round) -> Option<Priority> {
        let track = &self.tracks[index];
        let (_, depth) = outlook.unread.as_ref().filter(|_| track.health == Health::Sound)?;
        let is_front = round.front == Some(index);
        let has_room = round.held < round.budget;
        let wanted = if *depth == 0 {
            !track.gauge.oversized_row || is_front || has_room
        } else {
            // Reading ahead. The partition that all wait for may use what the others do not.
            let within_share = outlook.load.bytes <= round.share / 2 && !track.gauge.oversized_row;
            *depth < MAX_DEPTH
                && outlook.load.rows < round.allowance.kept.rows
                && (within_share || (is_front && has_room))
        };
        wanted.then(|| Reverse((*depth, track.clock(), index)))
    }

    /// The most pressing track, and as many of the next on the same broker as fit one fetch.
    fn next_job(&mut self, queue: &mut BinaryHeap<Priority>, round: &mut Round) -> Option<Job> {
        let mut job: Option<Job> = None;
        let mut passed_over = Vec::new();
        while let Some(priority @ Reverse((depth, _, index))) = queue.pop() {
            let track = &self.tracks[index];
            let (unread, _) = track.outlook().unread.expect("it was queued for its unread span");
            let size = track.gauge.size(&round.allowance, unread.end.abs_diff(unread.start));
            let part = unread.start..unread.start + size.offsets;
            let from = self.mode.direction.offsets(part.clone()).start;
            let route = self.route(track, from).expect("a sound track has a leader");

            let job = job.get_or_insert(Job { route, errands: Vec::new(), max_bytes: 0 });
            let is_full =
                job.max_bytes > 0 && job.max_bytes + size.wire_bytes > round.allowance.wire_bytes;
            if job.route != route || is_full {
                passed_over.push(priority);
                if job.route == route { break } else { continue }
            }
            // Alone in its partition, a fetch may keep whatever it happens to bring.
            let claim =
                if round.side_by_side && track.gauge.is_calibrated() { part } else { unread };
            let insist = round.front == Some(index) || round.held < round.budget;
            self.tracks[index].claim(depth, claim.end, size.kept);
            round.held += size.kept.bytes;
            job.max_bytes += size.wire_bytes;
            job.errands.push(self.errand(
                index,
                from,
                claim,
                size.wire_bytes,
                round.allowance.kept,
                insist,
            ));
        }
        queue.extend(passed_over);
        job
    }

    fn errand(
        &self,
        index: usize,
        offset: i64,
        claim: std::ops::Range<i64>,
        max_bytes: usize,
        keep: Load,
        insist: bool,
    ) -> Errand {
        let track = &self.tracks[index];
        Errand {
            track: index,
            generation: track.generation,
            ask: Ask { partition: track.partition.clone(), offset, max_bytes },
            claim: self.mode.direction.offsets(claim),
            keep,
            expected_bytes: track.gauge.kept_bytes(max_bytes).min(keep.bytes),
            insist,
            stride: track.gauge.stride,
        }
    }

    /// Only a committed fetch says which records were aborted, and only an uncommitted one goes
    /// past an open transaction.
    fn route(&self, track: &Track, offset: i64) -> Option<Route> {
        let reads_unstable = self.mode.phase == Phase::Pending || self.mode.shows_aborted();
        let isolation = if track.peeks || (reads_unstable && offset >= track.stable) {
            Isolation::Uncommitted
        } else {
            Isolation::Committed
        };
        let broker =
            track.replica.or(track.partition.leader).filter(|_| track.health == Health::Sound)?;
        Some(Route { broker, isolation })
    }

    fn fetch_bytes(&self) -> usize {
        let most = FETCH_BYTES.min(self.lanes.memory() / 2);
        self.mode.paces.iter().map(Pace::fetch_bytes).fold(most, usize::min).max(1)
    }

    fn start(&mut self, job: Job) {
        self.lanes.routes.push(job.route);
        self.lanes.bytes += job.max_bytes;
        let mode = self.mode.clone();
        let background = self.lanes.seat.as_ref().and_then(Seat::background);
        self.tasks.spawn(async move { Done::Fetch(job.run(mode, background).await) });
    }
}
