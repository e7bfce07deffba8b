use std::io::{ErrorKind, Write};
use std::net::TcpStream;
use std::time::Duration;

use kafka_protocol::messages::{ApiVersionsRequest, FetchRequest};
use ksift_sandbox::{ApiKey, Fault, Request, ResponseError, Sandbox, Target};

use crate::wire::{Wire, batch_ends, fetch_from, size};

/// Sends a fetch of two partitions, which meets `fault`. Later requests meet none.
fn fetch_with(fault: Fault) -> (Sandbox, Wire) {
    let kafka = Sandbox::start(1).unwrap();
    kafka.create_topic("t", 2).partition(0).append(["x"]);
    let mut fault = Some(fault);
    kafka.on_request(move |_| fault.take());
    let mut wire = Wire::to(&kafka, 0);
    wire.send(12, &fetch_from(&[0, 0], 1000));
    (kafka, wire)
}

#[test]
fn an_error_reaches_only_what_it_names() {
    let error = ResponseError::KafkaStorageError;
    let cases = [
        (Fault::Error(error), [56, 56]),
        (Fault::TopicError("t".into(), error), [56, 56]),
        (Fault::TopicError("other".into(), error), [0, 0]),
        (Fault::PartitionError("t".into(), 1, error), [0, 56]),
    ];
    for (fault, expected) in cases {
        let (_kafka, mut wire) = fetch_with(fault);
        let response = wire.receive::<FetchRequest>(12).unwrap();
        assert!(response.responses[0].partitions.iter().map(|data| data.error_code).eq(expected));
    }
    let (_kafka, mut wire) = fetch_with(Fault::FetchError(error));
    assert_eq!(wire.receive::<FetchRequest>(12).unwrap().error_code, 56);
}

#[test]
fn empty_and_throttled_answers_hold_no_records_but_the_next_does() {
    for (fault, throttle) in [(Fault::Empty, 0), (Fault::Throttle(Duration::from_millis(5)), 5)] {
        let (_kafka, mut wire) = fetch_with(fault);
        let response = wire.receive::<FetchRequest>(12).unwrap();
        let bytes: usize =
            response.responses.iter().flat_map(|topic| &topic.partitions).map(size).sum();
        assert_eq!((response.throttle_time_ms, bytes), (throttle, 0));
        assert_eq!(batch_ends(&wire.fetch(&fetch_from(&[0], 1000))[0]), [1]);
    }
}

#[test]
fn a_delay_holds_back_only_its_own_connection() {
    let (kafka, mut wire) = fetch_with(Fault::Delay(Duration::from_secs(3600)));
    while kafka.requests().is_empty() {
        std::thread::yield_now();
    }
    assert_eq!(Wire::to(&kafka, 0).first_topic().partitions.len(), 2);
    wire.0.set_nonblocking(true).unwrap();
    assert_eq!(wire.frame_length().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn frames_can_be_missing_cut_short_or_absurd() {
    let (_kafka, mut wire) = fetch_with(Fault::Cut);
    assert_eq!(wire.frame_length().unwrap_err().kind(), ErrorKind::UnexpectedEof);

    let (_kafka, mut wire) = fetch_with(Fault::CutMidResponse);
    let promised = wire.frame_length().unwrap() as u64;
    assert!((1..promised).contains(&std::io::copy(&mut wire.0, &mut std::io::sink()).unwrap()));

    let (_kafka, mut wire) = fetch_with(Fault::FrameLength(i32::MAX));
    assert_eq!(wire.frame_length().unwrap(), i32::MAX);
}

#[test]
fn the_hook_may_change_the_cluster_and_requests_are_logged() {
    let kafka = Sandbox::start(1).unwrap();
    let partition = kafka.create_topic("t", 1).partition(0);
    kafka.on_request(move |_| {
        partition.append(["just in time"]);
        None
    });
    assert_eq!(batch_ends(&Wire::to(&kafka, 0).fetch(&fetch_from(&[0], 1000))[0]), [1]);
    let partitions = vec![Target::new("t", 0, 0)];
    assert_eq!(
        kafka.requests(),
        [Request { broker: 0, api: ApiKey::Fetch, version: 12, partitions }]
    );
}

#[test]
fn capped_versions_are_advertised_and_enforced() {
    let kafka = Sandbox::start(1).unwrap();
    kafka.cap_version(ApiKey::ApiVersions, 2);
    kafka.cap_version(ApiKey::Fetch, 11);
    let mut wire = Wire::to(&kafka, 0);

    wire.send(3, &ApiVersionsRequest::default());
    let refusal = wire.receive::<ApiVersionsRequest>(0).unwrap();
    assert_eq!((refusal.error_code, refusal.api_keys[0].max_version), (35, 2));
    let apis = wire.ask(2, &ApiVersionsRequest::default()).api_keys;
    assert_eq!(
        apis.iter().find(|api| api.api_key == ApiKey::Fetch as i16).unwrap().max_version,
        11
    );

    wire.send(12, &fetch_from(&[0], 1000));
    assert!(wire.frame_length().is_err());
}

#[test]
fn another_protocol_is_hung_up_on_and_the_broker_lives() {
    let kafka = Sandbox::start(1).unwrap();
    kafka.create_topic("t", 1);
    let mut wire = Wire::to(&kafka, 0);
    wire.0.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    assert!(wire.frame_length().is_err());
    assert_eq!(Wire::to(&kafka, 0).first_topic().partitions.len(), 1);
}

#[test]
fn a_taken_port_is_named_and_dropping_closes_connections() {
    let kafka = Sandbox::start(1).unwrap();
    let mut wire = Wire(TcpStream::connect(kafka.bootstrap()).unwrap());
    let error = Sandbox::start_on(&[wire.0.peer_addr().unwrap().port()]).err().unwrap();
    assert!(error.to_string().contains(&kafka.bootstrap()), "{error}");
    drop(kafka);
    assert!(wire.frame_length().is_err());
}
