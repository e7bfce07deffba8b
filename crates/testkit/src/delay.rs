//! A loopback proxy that makes a server seem far away.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

const CHUNK_BYTES: usize = 256 << 10;

/// Holds every byte back for half a round trip in each direction. It holds any number of them at
/// once, so it adds no limit on throughput, and it does not imitate TCP's slow start.
pub struct DelayLine(TcpListener);

impl DelayLine {
    /// Takes a port, so that a broker can advertise it before [`serve`](Self::serve) is called.
    pub fn bind() -> io::Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map(Self)
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Forwards connections to `server` for as long as this process lives.
    pub fn serve(self, server: SocketAddr, round_trip: Duration) {
        thread::spawn(move || {
            for client in self.0.incoming().flatten() {
                thread::spawn(move || connect(&client, server, round_trip));
            }
        });
    }
}

fn connect(client: &TcpStream, server: SocketAddr, round_trip: Duration) -> io::Result<()> {
    // What TCP's own handshake would have taken.
    thread::sleep(round_trip);
    let server = TcpStream::connect(server)?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    thread::scope(|scope| {
        scope.spawn(|| carry(client, &server, round_trip / 2));
        carry(&server, client, round_trip / 2);
    });
    Ok(())
}

fn carry(mut from: &TcpStream, mut to: &TcpStream, delay: Duration) {
    let (send, on_the_way) = mpsc::channel::<(Instant, Vec<u8>, usize)>();
    let (give_back, spare) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            for (due, chunk, length) in on_the_way {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                if to.write_all(&chunk[..length]).is_err() {
                    break;
                }
                _ = give_back.send(chunk);
            }
            _ = to.shutdown(Shutdown::Both);
        });
        loop {
            let mut chunk = spare.try_recv().unwrap_or_else(|_| vec![0; CHUNK_BYTES]);
            let Ok(length @ 1..) = from.read(&mut chunk) else { break };
            if send.send((Instant::now() + delay, chunk, length)).is_err() {
                break;
            }
        }
        drop(send);
    });
}
