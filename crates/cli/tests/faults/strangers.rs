//! Servers that are not Kafka.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread;

use crate::account::Way;
use crate::scene::{Scene, TOPIC};
use crate::support::Ksift;

/// Answers whatever it is sent with `reply`, and keeps the connection open. Gives its address.
fn stranger(reply: &'static [u8]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            thread::spawn(move || {
                while socket.read(&mut [0; 4096]).is_ok_and(|length| length > 0) {
                    _ = socket.write_all(reply);
                }
            });
        }
    });
    address
}

#[test]
fn a_server_that_speaks_another_protocol_is_named() {
    let replies: [&[u8]; 5] = [
        b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n",
        b"SSH-2.0-OpenSSH_9.6\r\n",
        b"-ERR unknown command\r\n",
        &[0; 64],
        // The right frame and correlation id, then a list of four billion APIs.
        &[0, 0, 0, 11, 0, 0, 0, 1, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f],
    ];
    for reply in replies {
        let address = stranger(reply);
        let outcome = Ksift::new(&["search", TOPIC, "-b", &address]).run();
        assert_eq!(outcome.exits(2).says(&address).says("not Kafka's protocol").text(), "");
    }
}

#[test]
fn a_server_that_falls_silent_is_named() {
    for reply in [&[][..], &[0, 0, 1, 0, 0]] {
        let address = stranger(reply);
        let search = Ksift::new(&["search", TOPIC, "-b", &address]);
        let outcome = search.args(&["-X", "socket.connection.setup.timeout.ms=1000"]).run();
        outcome.exits(2).says(&format!("{address} did not answer"));
    }
}

#[test]
fn one_broker_in_the_bootstrap_list_is_enough() {
    let scene = Scene::new();
    let list = [stranger(b""), stranger(b"HTTP/1.1 400\r\n"), scene.kafka.bootstrap()].join(",");
    let found = Ksift::new(&["search", TOPIC, "-b", &list]).records();
    assert_eq!(found, Way::Forwards.order(&scene.records));
}
