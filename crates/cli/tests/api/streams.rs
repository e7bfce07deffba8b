//! Tails, several streams at once, slow clients and clients that go away.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::Message;

use crate::server::{HANG, Page, Server, assert_says, texts};
use crate::socket::Socket;
use crate::support::{Kafka, Record};

/// The messages of a stream that may be unacknowledged.
const WINDOW: usize = 8;
/// Their rows fill that window several times.
const MANY: usize = 40_000;

fn produce_numbers(kafka: &mut Kafka, topic: &str, count: usize) {
    kafka.produce((0..count).map(|n| Record::new(topic, n.to_string())));
}

#[track_caller]
fn assert_counts_up(rows: &[Value], count: usize) {
    assert!(texts(rows).into_iter().eq((0..count).map(|n| n.to_string())), "{} rows", rows.len());
}

#[test]
fn a_dozen_tails_share_one_socket_and_block_nothing() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("live", 2);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    for id in 0..12 {
        let display = json!({"rows": 100, "rows_per_second": 100});
        socket.start(id, json!({"query": {"topics": [topic], "regex": format!("^{id}$")}, "tail": true, "display": display}));
        socket.until(id, "live");
    }
    server.get("{c}/topics").ok();
    produce_numbers(&mut kafka, &topic, 12);
    for id in 0..12 {
        assert_eq!(texts(socket.until(id, "rows")["rows"].as_array().unwrap()), [id.to_string()]);
        socket.stop(id);
        assert_eq!(socket.until(id, "done")["summary"]["stop"], "cancelled");
    }
}

#[test]
fn a_tail_that_matches_nothing_still_counts() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("live", 1);
    let server = Server::on(&kafka);
    let mut events =
        server.events(json!({"query": {"topics": [topic], "text": "never"}, "tail": true}));
    events.find(|event| event["type"] == "live").unwrap();
    produce_numbers(&mut kafka, &topic, 50);
    let progress = events.find(|event| event["progress"]["scanned"] == 50).unwrap();
    assert_eq!(progress["progress"]["matched"], 0);
}

#[test]
fn a_tail_that_outruns_its_display_sends_the_newest_and_counts_the_rest() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("busy", 1);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    let request = json!({"query": {"topics": [topic]}, "tail": true, "limit": MANY});
    let mut thinned = request.clone();
    thinned["display"] = json!({"rows": 20, "rows_per_second": 20});
    for (id, request) in [(1, thinned), (2, request)] {
        socket.start(id, request);
        socket.until(id, "live");
    }
    produce_numbers(&mut kafka, &topic, MANY);

    let page: Page = socket.events(1).collect();
    assert_eq!(page.skipped as usize + page.rows.len(), MANY);
    assert!(page.skipped > 0);
    assert_eq!(texts(&page.rows).last(), Some(&&*(MANY - 1).to_string()));
    // Without a display, nothing is left out however long the client took.
    assert_counts_up(&socket.events(2).collect::<Page>().rows, MANY);
}

#[test]
fn a_stream_that_is_not_acknowledged_waits_alone_and_stops_with_an_exact_cursor() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("many", 1);
    produce_numbers(&mut kafka, &topic, MANY);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    let mut request = json!({"query": {"topics": [topic]}, "limit": 200_000});
    socket.start(1, request.clone());
    socket.receive(1, WINDOW);
    socket.start(2, request.clone());
    assert_counts_up(&socket.events(2).collect::<Page>().rows, MANY);
    assert_eq!(socket.waiting[&1].len(), WINDOW);

    socket.stop(1);
    let mut stopped: Page = socket.events(1).collect();
    assert!(stopped.summary["stop"] == "cancelled" && stopped.rows.len() < MANY);
    request["cursor"] = stopped.summary["cursor"].take();
    assert_counts_up(&[stopped.rows, server.page(request).rows].concat(), MANY);
}

#[test]
fn a_script_that_does_not_read_slows_only_itself() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("many", 1);
    produce_numbers(&mut kafka, &topic, MANY);
    let server = Server::on(&kafka);
    let request = json!({"query": {"topics": [topic]}, "limit": 200_000});
    let stalled = server.events(request.clone());
    assert_counts_up(&server.page(request).rows, MANY);
    assert_counts_up(&stalled.collect::<Page>().rows, MANY);
}

#[test]
fn a_bad_request_fails_its_own_stream_and_nonsense_closes_the_socket() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("live", 1);
    let server = Server::on(&kafka);
    let mut socket = Socket::open(&server);
    socket.start(1, json!({"query": {"topics": [topic]}, "limit": "ten"}));
    assert_eq!(socket.until(1, "error")["error"]["field"], "limit");
    socket.start(2, json!({"query": {"topics": [topic], "order": "newest"}, "tail": true}));
    assert_eq!(socket.until(2, "error")["error"]["field"], "order");
    for id in 100..=164 {
        socket.start(id, json!({"query": {"topics": [topic]}, "tail": true}));
    }
    assert_says(&socket.until(164, "error"), "64 streams");

    socket.send(json!({"type": "dance"}));
    let close =
        std::iter::repeat_with(|| socket.inner.read().unwrap()).find(Message::is_close).unwrap();
    assert!(close.to_text().unwrap().contains("ClientMessage"));
}

#[test]
fn a_client_that_goes_away_ends_its_reading() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("live", 1);
    let relay = Relay::to(&kafka.bootstrap);
    let rewrite = format!("{}={}", kafka.bootstrap, relay.address);
    let server = Server::with(&["-b", &kafka.bootstrap, "--rewrite", &rewrite]);
    let request = json!({"query": {"topics": [topic]}, "tail": true});

    let events = server.events(request.clone());
    relay.wait_until_busy();
    drop(events);
    relay.wait_until_silent();

    let mut socket = Socket::open(&server);
    socket.start(1, request);
    relay.wait_until_busy();
    drop(socket);
    relay.wait_until_silent();
}

/// Stands between ksift and a broker, and counts the reads that pass.
struct Relay {
    address: String,
    passed: Arc<AtomicUsize>,
}

impl Relay {
    /// A running tail asks for new partitions every second.
    const SILENCE: Duration = Duration::from_secs(4);

    fn to(broker: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay =
            Self { address: listener.local_addr().unwrap().to_string(), passed: Arc::default() };
        let (broker, passed) = (broker.to_owned(), relay.passed.clone());
        thread::spawn(move || {
            for client in listener.incoming().map(Result::unwrap) {
                let broker = TcpStream::connect(&broker).unwrap();
                for (from, to) in [(&client, &broker), (&broker, &client)] {
                    let [mut from, mut to] = [from, to].map(|stream| stream.try_clone().unwrap());
                    let (passed, mut buffer) = (passed.clone(), [0; 4096]);
                    thread::spawn(move || {
                        while let Ok(count @ 1..) = from.read(&mut buffer)
                            && to.write_all(&buffer[..count]).is_ok()
                        {
                            passed.fetch_add(1, Ordering::Relaxed);
                        }
                        to.shutdown(Shutdown::Both)
                    });
                }
            }
        });
        relay
    }

    fn wait_until_busy(&self) {
        self.wait_until(false);
    }

    fn wait_until_silent(&self) {
        self.wait_until(true);
    }

    fn wait_until(&self, silent: bool) {
        let start = Instant::now();
        loop {
            let before = self.passed.load(Ordering::Relaxed);
            thread::sleep(Self::SILENCE);
            if (self.passed.load(Ordering::Relaxed) == before) == silent {
                return;
            }
            assert!(
                start.elapsed() < HANG,
                "the traffic never {}",
                if silent { "ends" } else { "starts" }
            );
        }
    }
}
