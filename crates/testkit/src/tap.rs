//! A loopback proxy in front of one broker, which notes what passes and can cut it short.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

const PRODUCE: i16 = 0;
const FETCH: i16 = 1;
/// From this version of Fetch on, a response's header ends in a count of tagged fields.
const FLEXIBLE_FETCH: i16 = 12;

/// Forwards plain-text connections for as long as this process lives.
pub struct Tap {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

/// What has passed a [`Tap`].
#[derive(Debug, Clone, Default)]
pub struct Seen {
    pub client_ids: BTreeSet<String>,
    /// The size of all responses to fetches.
    pub fetched_bytes: usize,
    pub throttled_fetches: usize,
    pub cuts: usize,
}

#[derive(Default)]
struct State {
    seen: Seen,
    fetches: usize,
    cut_every: Option<usize>,
    writes_left: Option<usize>,
}

impl Tap {
    pub fn start(broker: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let tap = Self { address: listener.local_addr()?, state: Arc::default() };
        let state = tap.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = state.clone();
                // Whichever side fails, the other is hung up on.
                thread::spawn(move || relay(client, broker, &state));
            }
        });
        Ok(tap)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn seen(&self) -> Seen {
        lock(&self.state).seen.clone()
    }

    /// Closes the connection halfway through the response to every `nth` fetch.
    pub fn cut_every(&self, nth: Option<usize>) {
        lock(&self.state).cut_every = nth;
    }

    /// Cuts the response to every produce request after the next `count`. The broker still gets them.
    pub fn cut_writes_after(&self, count: Option<usize>) {
        lock(&self.state).writes_left = count;
    }
}

/// Takes one request at a time, as a broker does.
fn relay(mut client: TcpStream, broker: SocketAddr, state: &Mutex<State>) -> io::Result<()> {
    let mut broker = TcpStream::connect(broker)?;
    client.set_nodelay(true)?;
    broker.set_nodelay(true)?;
    loop {
        let request = read_frame(&mut client)?;
        broker.write_all(&request)?;
        let response = read_frame(&mut broker)?;
        if lock(state).note(&request, &response) {
            return client.write_all(&response[..response.len() / 2]);
        }
        client.write_all(&response)?;
    }
}

impl State {
    /// Gives whether to cut the response.
    fn note(&mut self, request: &[u8], response: &[u8]) -> bool {
        let short = |at: usize| i16::from_be_bytes([request[at], request[at + 1]]);
        let (api, version, id_length) = (short(4), short(6), short(12).max(0) as usize);
        self.seen.client_ids.insert(String::from_utf8_lossy(&request[14..][..id_length]).into());
        if let (PRODUCE, Some(left)) = (api, self.writes_left) {
            self.writes_left = Some(left.saturating_sub(1));
            self.seen.cuts += usize::from(left == 0);
            return left == 0;
        }
        if api != FETCH {
            return false;
        }
        let throttle_time = &response[8 + usize::from(version >= FLEXIBLE_FETCH)..][..4];
        self.seen.throttled_fetches += usize::from(throttle_time != [0; 4]);
        self.seen.fetched_bytes += response.len();
        self.fetches += 1;
        let cuts = self.cut_every.is_some_and(|nth| self.fetches.is_multiple_of(nth));
        self.seen.cuts += usize::from(cuts);
        cuts
    }
}

/// A frame with its length.
fn read_frame(socket: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let mut frame = length.to_vec();
    frame.resize(4 + u32::from_be_bytes(length) as usize, 0);
    socket.read_exact(&mut frame[4..])?;
    Ok(frame)
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().expect("not poisoned")
}
