//! Batches that cannot be read. Each costs a named range, and nothing else.

use std::io::Write;
use std::ops::Range;
use std::process::Command;

use ksift_kafka::batch::Codec;
use ksift_sandbox::{ApiKey, Fault, ResponseError};

use crate::account::{Unread, Way, assert_accounted};
use crate::scene::{BATCH, END, Scene, TOPIC};
use crate::support::by_time;

// Where the fields of a batch start.
const BASE_OFFSET: usize = 0;
const LENGTH: usize = 8;
const MAGIC: usize = 16;
const CRC: usize = 17;
const ATTRIBUTES: usize = 21;
const LAST_OFFSET_DELTA: usize = 23;
const RECORD_COUNT: usize = 57;
const RECORDS: usize = 61;

const MIDDLE: i64 = END / 2;
const EVERYWHERE: [i64; 3] = [0, MIDDLE, END - BATCH];

fn put(batch: &mut [u8], at: usize, bytes: &[u8]) {
    batch[at..at + bytes.len()].copy_from_slice(bytes);
}

/// Makes the length and the checksum agree with whatever the batch now holds.
fn seal(batch: &mut [u8]) {
    put(batch, LENGTH, &(batch.len() as u32 - 12).to_be_bytes());
    put(batch, CRC, &crc_fast::crc32_iscsi(&batch[ATTRIBUTES..]).to_be_bytes());
}

fn replace_records(batch: &mut Vec<u8>, codec: u8, records: &[u8]) {
    batch[ATTRIBUTES + 1] = codec;
    batch.splice(RECORDS.., records.iter().copied());
    seal(batch);
}

/// The offsets of partition 1 that are named, which must be one run.
#[track_caller]
fn span(unread: &[Unread]) -> Range<i64> {
    assert!(!unread.is_empty() && unread.iter().all(|range| range.partition == 1), "{unread:?}");
    let ranges = unread.iter().map(|range| range.offsets.clone().unwrap());
    let join = |low: Range<i64>, high: Range<i64>| {
        assert_eq!(low.end, high.start, "{unread:?}");
        low.start..high.end
    };
    ranges.reduce(join).unwrap()
}

/// Damages the batch at `first`. Up to `slack` sound offsets after it may be given up with it.
#[track_caller]
fn costs_its_batch(scene: Scene, first: i64, slack: i64, edit: impl FnOnce(&mut Vec<u8>)) {
    scene.partition(1).corrupt(first, edit);
    for way in Way::BOTH {
        let lost = span(&scene.unread(way, &[]));
        let is_tight = lost.start == first && (0..=slack).contains(&(lost.end - first - BATCH));
        assert!(is_tight, "{way:?}: {lost:?} for the batch at {first}");
    }
}

#[track_caller]
fn costs_its_batch_anywhere(slack: i64, edit: impl Fn(&mut Vec<u8>)) {
    for first in EVERYWHERE {
        costs_its_batch(Scene::new(), first, slack, &edit);
    }
    costs_its_batch(Scene::slow(), MIDDLE, slack, &edit);
}

#[test]
fn a_bad_checksum() {
    costs_its_batch_anywhere(0, |batch| batch[RECORDS + 9] ^= 1);
    costs_its_batch_anywhere(0, |batch| batch[CRC] ^= 1);
}

#[test]
fn a_bad_checksum_beside_a_wrong_last_offset() {
    for delta in [i32::MAX, -7, 0] {
        costs_its_batch_anywhere(BATCH, |batch| {
            put(batch, LAST_OFFSET_DELTA, &delta.to_be_bytes())
        });
    }
}

#[test]
fn an_absurd_batch_length() {
    for length in [i32::MAX, -1, 0, 60, 500, 100 << 20] {
        costs_its_batch_anywhere(BATCH, |batch| put(batch, LENGTH, &length.to_be_bytes()));
    }
}

#[test]
fn an_unknown_or_wrong_format_version() {
    for magic in [0, 1, 3, 255] {
        costs_its_batch_anywhere(BATCH, |batch| batch[MAGIC] = magic);
    }
}

#[test]
fn an_impossible_base_offset() {
    for base in [i64::MAX, i64::MIN, END] {
        for first in [0, MIDDLE] {
            costs_its_batch(Scene::new(), first, 0, |batch| {
                put(batch, BASE_OFFSET, &base.to_be_bytes())
            });
        }
    }
}

/// The checksum does not cover the base offset, so only the neighbours can show that it is wrong.
#[test]
fn a_base_offset_that_overlaps_other_batches() {
    for shift in [-16, -2, 1, 16] {
        let base = MIDDLE + shift;
        costs_its_batch(Scene::new(), MIDDLE, 0, |batch| {
            put(batch, BASE_OFFSET, &base.to_be_bytes())
        });
    }
}

#[test]
fn malformed_records_with_a_good_checksum() {
    let edits: [fn(&mut Vec<u8>); 9] = [
        |batch| put(batch, RECORD_COUNT, &i32::MAX.to_be_bytes()),
        |batch| put(batch, RECORD_COUNT, &(-1_i32).to_be_bytes()),
        |batch| put(batch, RECORD_COUNT, &3_i32.to_be_bytes()),
        |batch| put(batch, RECORD_COUNT, &5_i32.to_be_bytes()),
        |batch| batch.truncate(batch.len() - 3),
        // The first record's length, then its offset, then the last one's count of headers.
        |batch| put(batch, RECORDS, &[0xfe, 0xff, 0xff, 0xff, 0x0f]),
        |batch| batch[RECORDS + 3] = 6,
        |batch| *batch.last_mut().unwrap() = 0x7e,
        |batch| batch[ATTRIBUTES + 1] = 7,
    ];
    for edit in edits {
        costs_its_batch_anywhere(0, |batch| {
            edit(batch);
            seal(batch);
        });
    }
}

#[test]
fn a_record_with_millions_of_headers() {
    // The record's length; no key or value; 2^22 headers with an empty name and a null value.
    let opening = [0x92, 0x80, 0x80, 0x08, 0, 0, 0, 1, 1, 0x80, 0x80, 0x80, 0x04];
    let record = [&opening[..], &[0, 1].repeat(1 << 22)].concat();
    costs_its_batch(Scene::new(), MIDDLE, 0, |batch| {
        put(batch, RECORD_COUNT, &1_i32.to_be_bytes());
        replace_records(batch, Codec::None as u8, &record);
    });
}

#[test]
fn data_that_does_not_decompress() {
    for codec in &Codec::ALL[1..] {
        costs_its_batch(Scene::new(), MIDDLE, 0, |batch| {
            replace_records(batch, *codec as u8, b"nothing that any codec wrote");
        });
    }
}

/// Kafka answers so when it cannot find its own way through a segment.
#[test]
fn a_log_that_the_broker_finds_corrupt() {
    for way in Way::BOTH {
        let scene = Scene::slow();
        scene.kafka.on_request(|request| {
            let is_bad = |at: &ksift_sandbox::Target| {
                at.partition == 1 && at.position / BATCH == MIDDLE / BATCH
            };
            let error = Fault::PartitionError(TOPIC.into(), 1, ResponseError::CorruptMessage);
            (request.api == ApiKey::Fetch && request.partitions.iter().any(is_bad)).then_some(error)
        });
        let lost = span(&scene.unread(way, &[]));
        assert!(lost.start == MIDDLE && lost.end <= MIDDLE + 2 * BATCH, "{way:?}: {lost:?}");
    }
}

#[test]
fn a_tail_names_a_damaged_batch_and_goes_on() {
    let mut scene = Scene::new();
    let tail = scene.ksift(&["tail", TOPIC, "-p", "1", "--offset", "80..", "-n", "8"]);
    scene.records.clear();
    let script = |fault: Option<Fault>| move |_| fault.clone();
    scene.on_partition_1(ApiKey::Fetch, script(Some(Fault::Empty)));
    let tail = tail.args(&["--summary", "json"]).spawn();
    scene.await_requests(ApiKey::Fetch, 1, 1);
    (0..3).for_each(|_| drop(scene.append(1)));
    scene.partition(1).corrupt(END + BATCH, |batch| batch[CRC] ^= 1);
    scene.on_partition_1(ApiKey::Fetch, script(None));

    let outcome = tail.finish().exits(2);
    let unread = Unread::all_of(&outcome);
    assert_eq!(span(&unread), END + BATCH..END + 2 * BATCH);
    assert_accounted(&by_time(outcome.records()), &scene.records, &unread);
}

/// What decompresses to 2 GiB of zeros, or for Snappy, which cannot pack so tightly, says that it does.
fn bomb(codec: Codec) -> Vec<u8> {
    const MIB: usize = 1 << 20;
    let (start, repeated, times, end) = match codec {
        Codec::Gzip => {
            let mut deflate = flate2::write::DeflateEncoder::new(Vec::new(), Default::default());
            deflate.write_all(&vec![0; MIB]).unwrap();
            deflate.flush().unwrap();
            let header = vec![0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
            (header, deflate.get_ref().clone(), 2048, vec![3, 0, 0, 0, 0, 0, 0, 0, 0, 0])
        }
        Codec::Lz4 => {
            // A literal, a match of a mebibyte at distance 1, and the closing literals.
            let block =
                [&[0x1f, 0, 1, 0][..], &[255; MIB / 255], &[0, 0x50, 0, 0, 0, 0, 0]].concat();
            let block = [&(block.len() as u32).to_le_bytes()[..], &block].concat();
            (vec![0x04, 0x22, 0x4d, 0x18, 0x60, 0x70, 0x73], block, 2048, vec![0; 4])
        }
        // Each block repeats one byte 128 Ki times.
        Codec::Zstd => {
            (vec![0x28, 0xb5, 0x2f, 0xfd, 0, 0x38], vec![2, 0, 0x10, 0], 16_384, vec![1, 0, 0])
        }
        _ => (vec![0x80, 0x80, 0x80, 0x80, 0x08, 0, 0], vec![0xfe, 1, 0], 1000, Vec::new()),
    };
    [start, repeated.repeat(times), end].concat()
}

#[test]
fn a_decompression_bomb_is_named_within_a_gibibyte_of_memory() {
    for &codec in &Codec::ALL[1..] {
        let scene = Scene::new();
        scene
            .partition(1)
            .corrupt(MIDDLE, |batch| replace_records(batch, codec as u8, &bomb(codec)));
        for way in Way::BOTH {
            let output = Command::new("sh")
                .args([
                    "-c",
                    r#"ulimit -d 1048576 && exec "$@""#,
                    "sh",
                    env!("CARGO_BIN_EXE_ksift"),
                ])
                .args(["search", TOPIC, "-b", &scene.kafka.bootstrap()])
                .args(way.flags())
                .env_clear()
                .env("TOKIO_WORKER_THREADS", "2")
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{codec}: {said}");
            assert!(
                said.contains("1, offsets 40..43: the batch decompresses to more"),
                "{codec}: {said}"
            );
            let rows = output.stdout.iter().filter(|&&byte| byte == b'\n').count();
            assert_eq!(rows, scene.records.len() - BATCH as usize);
        }
    }
}
