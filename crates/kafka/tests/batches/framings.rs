//! Each codec, framed in the ways that other clients frame it.

use std::io::Write;

use ksift_kafka::batch::{Codec, Damage, Unpacker};
use lz4_flex::frame::{BlockMode, BlockSize, FrameEncoder, FrameInfo};

use crate::support::{RECORDS, batch, read, seal, values};

/// Reads a batch whose records `compress` has packed: a small one, one of several blocks, and one
/// that outgrows the reader's first buffer. Cut short, it must be refused.
#[track_caller]
fn assert_reads(codec: Codec, compress: impl Fn(&[u8]) -> Vec<u8>) {
    for count in [2, 1000, 14_000] {
        let values = values(count);
        let plain = batch(Codec::None, &values);
        let mut packed = [&plain[..RECORDS], &compress(&plain[RECORDS..])].concat();
        packed[22] = codec as u8;
        seal(&mut packed);
        assert!(read(&packed, &mut Unpacker::default()).unwrap() == values, "{count} records");

        packed.truncate(packed.len() - 3);
        seal(&mut packed);
        assert_eq!(read(&packed, &mut Unpacker::default()).err(), Some(Damage::Compression(codec)));
    }
}

fn in_halves(records: &[u8], compress: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let (first, second) = records.split_at(records.len() / 2);
    [compress(first), compress(second)].concat()
}

fn snappy(bytes: &[u8]) -> Vec<u8> {
    snap::raw::Encoder::new().compress_vec(bytes).unwrap()
}

fn lz4(info: FrameInfo, bytes: &[u8]) -> Vec<u8> {
    let mut frame = FrameEncoder::with_frame_info(info.block_size(BlockSize::Max64KB), Vec::new());
    frame.write_all(bytes).unwrap();
    frame.finish().unwrap()
}

fn gzip(header: flate2::GzBuilder, bytes: &[u8]) -> Vec<u8> {
    let mut member = header.write(Vec::new(), flate2::Compression::fast());
    member.write_all(bytes).unwrap();
    member.finish().unwrap()
}

fn zstd_stream(bytes: &[u8]) -> Vec<u8> {
    let mut stream = zstd::stream::Encoder::new(Vec::new(), 1).unwrap();
    stream.write_all(bytes).unwrap();
    stream.flush().unwrap();
    let frame = stream.finish().unwrap();
    assert!(matches!(zstd::zstd_safe::get_frame_content_size(&frame), Ok(None)));
    frame
}

#[test]
fn snappy_as_one_bare_block() {
    assert_reads(Codec::Snappy, snappy);
}

#[test]
fn snappy_in_xerial_blocks() {
    assert_reads(Codec::Snappy, |records| {
        let mut framed = b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01".to_vec();
        for block in records.chunks(32 << 10).map(snappy) {
            framed.extend((block.len() as u32).to_be_bytes());
            framed.extend(block);
        }
        framed
    });
}

#[test]
fn lz4_with_linked_blocks() {
    assert_reads(Codec::Lz4, |records| {
        lz4(FrameInfo::new().block_mode(BlockMode::Linked), records)
    });
}

#[test]
fn lz4_with_checksums_and_a_content_size() {
    assert_reads(Codec::Lz4, |records| lz4(FrameInfo::new().block_checksums(true), records));
    assert_reads(Codec::Lz4, |records| {
        let info = FrameInfo::new().content_checksum(true).content_size(Some(records.len() as u64));
        lz4(info, records)
    });
}

#[test]
fn lz4_with_blocks_that_are_stored_as_they_are() {
    assert_reads(Codec::Lz4, |records| {
        let mut frame = vec![0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82];
        for block in records.chunks(64 << 10) {
            frame.extend((block.len() as u32 | 1 << 31).to_le_bytes());
            frame.extend(block);
        }
        [frame, vec![0; 4]].concat()
    });
}

#[test]
fn lz4_in_several_frames() {
    assert_reads(Codec::Lz4, |records| in_halves(records, |half| lz4(FrameInfo::new(), half)));
}

#[test]
fn gzip_with_a_name_and_a_comment() {
    assert_reads(Codec::Gzip, |records| {
        gzip(flate2::GzBuilder::new().filename("a").comment("b"), records)
    });
}

#[test]
fn gzip_in_several_members() {
    assert_reads(Codec::Gzip, |records| {
        in_halves(records, |half| gzip(flate2::GzBuilder::new(), half))
    });
}

#[test]
fn zstd_with_and_without_a_stated_size() {
    assert_reads(Codec::Zstd, |records| zstd::bulk::compress(records, 1).unwrap());
    assert_reads(Codec::Zstd, zstd_stream);
}

#[test]
fn zstd_in_several_frames() {
    assert_reads(Codec::Zstd, |records| in_halves(records, zstd_stream));
}
