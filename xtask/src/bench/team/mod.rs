//! The rows of `ksift serve`. Each is a server under some load, not one program's run, so they have
//! a table of their own.

mod server;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::row::UNCHANGED;
use super::topic::{LZ4, NEEDLE, Shape};
use super::{Lab, Options, Topic};
use server::Server;

/// Tails follow it while records are added.
const LIVE: Shape = Shape { name: "live", divisor: 2000, ..LZ4 };
const USUAL_TIMEOUT_MS: u32 = 7000;
const NO_TIMEOUT_MS: u32 = 3_600_000;
const FIRST_PAGES: usize = 200;
const SCANS: usize = 4;
const USERS: usize = 200;
const TAILS: usize = 50;
/// Between one user's searches.
const PAUSE: Duration = Duration::from_secs(5);
const POLICIES: &str = "
policies:
  - name: contact
    category: PII
    resources: [[cluster, '*', topic, '*', value]]
    redaction: ShowLast4
    type: non-scalar
    fields: [name, street]
";

pub struct Row {
    pub name: &'static str,
    target: &'static str,
    shapes: &'static [Shape],
    /// Gives the figures, and whether they meet the target.
    measure: fn(&Setup) -> Result<(String, bool)>,
}

pub const ROWS: [Row; 4] = [
    Row {
        name: "serve, filter beside two masked fields",
        target: "70% of the unmasked speed",
        shapes: &[LZ4],
        measure: masked_filter,
    },
    Row {
        name: "serve, first page during four scans",
        target: "95th percentile within 5x of idle",
        shapes: &[LZ4],
        measure: first_page,
    },
    Row {
        name: "serve, 200 users and 50 tails",
        target: "no errors; under 512 MB, and flat",
        shapes: &[LZ4, LIVE],
        measure: crowd,
    },
    Row { name: "serve, idle", target: "under 30 MB", shapes: &[], measure: idle },
];

pub struct Setup<'a> {
    pub lab: &'a Lab,
    pub bootstrap: &'a str,
    pub options: &'a Options,
}

impl Row {
    pub fn topics(&self, lab: &Lab) -> Vec<Topic> {
        self.shapes.iter().map(|&shape| lab.topic(shape)).collect()
    }
}

pub fn report(rows: &[Row], setup: &Setup) -> Result<()> {
    if !rows.is_empty() {
        println!("\n| Work | Target | Measured | |\n|---|---|---|---|");
    }
    for Row { name, target, measure, .. } in rows {
        let (figures, is_met) = measure(setup).context(*name)?;
        println!("| {name} | {target} | {figures} | {} |", if is_met { "met" } else { "MISSED" });
    }
    Ok(())
}

fn request(topic: &str, mut query: Value, limit: u32) -> Value {
    query["topics"] = json!([topic]);
    json!({"query": query, "limit": limit})
}

/// The seconds that a search took, and its summary.
fn timed(server: &Server, request: &Value) -> Result<(f64, Value)> {
    let start = Instant::now();
    let summary = server.search(0, request)?.context("the search was rejected")?;
    Ok((start.elapsed().as_secs_f64(), summary))
}

fn percentile(mut figures: Vec<f64>, percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[(figures.len() * percent).div_ceil(100) - 1]
}

fn join<T>(threads: Vec<ScopedJoinHandle<Result<T>>>) -> Result<Vec<T>> {
    threads.into_iter().map(|thread| thread.join().expect("it does not panic")).collect()
}

fn masked_filter(setup: &Setup) -> Result<(String, bool)> {
    let filter = json!({"filter": ".value.amount > 4995"});
    let scan = request(&setup.lab.topic(LZ4).name, filter, 200_000);
    let start = |policies| Server::start(setup, 1, policies, NO_TIMEOUT_MS);
    let servers = [start(None)?, start(Some(POLICIES))?];
    // It also fills the page cache.
    let (_, expected) = timed(&servers[0], &scan)?;
    let mut seconds = [Vec::new(), Vec::new()];
    for _ in 0..setup.options.runs {
        for (server, seconds) in servers.iter().zip(&mut seconds) {
            let (took, summary) = timed(server, &scan)?;
            let agrees = summary["progress"]["matched"] == expected["progress"]["matched"];
            ensure!(agrees && summary["stop"] == "end", "a scan ended with {summary}");
            seconds.push(took);
        }
    }
    let [plain, masked] = seconds.map(|seconds| percentile(seconds, 50));
    let share = 100.0 * plain / masked;
    Ok((format!("{share:.0}%: {masked:.2} s against {plain:.2} s"), share >= 70.0))
}

fn first_page(setup: &Setup) -> Result<(String, bool)> {
    let (server, topic) =
        (&Server::start(setup, 1 + SCANS, None, NO_TIMEOUT_MS)?, setup.lab.topic(LZ4));
    let page = request(&topic.name, json!({"order": "newest"}), 100);
    let scan = &request(&topic.name, json!({"text": NEEDLE}), 200_000);
    let milliseconds = || {
        let one = |_| {
            thread::sleep(Duration::from_millis(20));
            Ok(1000.0 * timed(server, &page)?.0)
        };
        (0..FIRST_PAGES).map(one).collect::<Result<_>>().map(|all| percentile(all, 95))
    };
    // The first round warms the broker and opens the connections.
    let idle = milliseconds().and_then(|_| milliseconds())?;
    let is_over = &AtomicBool::new(false);
    let busy = thread::scope(|scope| {
        let keep_scanning = |user| {
            scope.spawn(move || {
                while !is_over.load(Relaxed) {
                    let mut events = server.events(user, "search", scan)?.context("rejected")?;
                    while !is_over.load(Relaxed) && events.next().transpose()?.is_some() {}
                }
                Ok(())
            })
        };
        let scans = (1..=SCANS).map(keep_scanning).collect();
        let busy = milliseconds();
        is_over.store(true, Relaxed);
        join(scans).and(busy)
    })?;
    Ok((format!("{:.1}x: {busy:.1} ms against {idle:.1} ms", busy / idle), busy <= 5.0 * idle))
}

/// One search in twenty is a scan for rare text, which runs into the time-out. The others are first
/// pages, half of them filtered. The tails get 100 records a second.
fn crowd(setup: &Setup) -> Result<(String, bool)> {
    let server = &Server::start(setup, USERS, None, USUAL_TIMEOUT_MS)?;
    let (topic, live) = (&setup.lab.topic(LZ4).name, &setup.lab.topic(LIVE).name);
    let length = Duration::from_secs(setup.options.load_seconds);
    let end = Instant::now() + length;
    let [searches, rejections] = &[AtomicU64::new(0), AtomicU64::new(0)];
    let search = move |user: usize| {
        thread::sleep(PAUSE.mul_f64(user as f64 / USERS as f64));
        for turn in (user..).take_while(|_| Instant::now() < end) {
            let query = match turn % 20 {
                0 => json!({"text": NEEDLE}),
                1..10 => json!({"filter": ".value.amount > 500"}),
                _ => json!({"order": "newest"}),
            };
            let summary = server.search(user, &request(topic, query, 100))?;
            if summary.is_some() { searches } else { rejections }.fetch_add(1, Relaxed);
            thread::sleep(PAUSE);
        }
        Ok(())
    };
    let follow = move |user, route, request: Value| {
        let mut events = server.events(user, route, &request)?.context("a stream was rejected")?;
        while Instant::now() < end {
            events.next().context("a stream ended")??;
        }
        Ok(())
    };
    let tail = json!({"query": {"topics": [live]}, "tail": true});
    let records = [json!({"value": {"text": "x".repeat(400)}})];
    let traffic = json!({"topic": live, "records": records, "copies": 200 * length.as_secs(), "delay_ms": 10});

    let memory = thread::scope(|scope| {
        let mut threads = Vec::from_iter((0..USERS).map(|user| scope.spawn(move || search(user))));
        let streams =
            (0..TAILS).map(|user| (user, "search", tail.clone())).chain([(0, "produce", traffic)]);
        threads.extend(
            streams.map(|(user, route, request)| scope.spawn(move || follow(user, route, request))),
        );
        let sample = |_| {
            thread::sleep(length / 100);
            server.megabytes("VmRSS")
        };
        let memory: Result<Vec<_>> = (0..100).map(sample).collect();
        join(threads).and(memory)
    })?;
    let [early, late] = [25..50, 75..100].map(|quarter| percentile(memory[quarter].to_vec(), 50));
    let (peak, searches, rejections) =
        (server.megabytes("VmHWM")?, searches.load(Relaxed), rejections.load(Relaxed));
    let figures = format!(
        "{searches} searches and {rejections} rejections in {} s; peak {peak:.0} MB; \
         {early:.0} MB in the second quarter, {late:.0} MB in the last",
        length.as_secs()
    );
    Ok((figures, peak < 512.0 && late <= UNCHANGED * early))
}

fn idle(setup: &Setup) -> Result<(String, bool)> {
    let server = Server::start(setup, USERS, Some(POLICIES), USUAL_TIMEOUT_MS)?;
    thread::sleep(Duration::from_secs(1));
    let megabytes = server.megabytes("VmRSS")?;
    Ok((format!("{megabytes:.1} MB"), megabytes < 30.0))
}
