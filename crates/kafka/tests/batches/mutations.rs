//! Whatever the bytes, the reader gives records or says that they are damaged.

use ksift_kafka::batch::{Codec, Unpacker};

use crate::support::{RECORDS, batch, read, seal, values};

/// A message of format 0 or 1.
fn legacy(magic: u8, codec: Codec, value: &[u8]) -> Vec<u8> {
    let timestamp = &[0; 8][..8 * usize::from(magic)];
    let (no_key, length) = ([0xff; 4], (value.len() as u32).to_be_bytes());
    let mut message =
        [&[0; 16][..], &[magic, codec as u8], timestamp, &no_key, &length, value].concat();
    seal(&mut message);
    message
}

/// Sound batches of every format and codec.
fn samples() -> Vec<Vec<u8>> {
    let mut samples = Vec::from(Codec::ALL.map(|codec| batch(codec, &values(6))));
    for magic in [0, 1] {
        let plain = legacy(magic, Codec::None, b"an old message");
        let packed = snap::raw::Encoder::new().compress_vec(&plain.repeat(3)).unwrap();
        samples.extend([legacy(magic, Codec::Snappy, &packed), plain]);
    }
    samples
}

#[test]
fn every_flipped_bit_that_the_checksum_covers_is_noticed() {
    let mut unpacker = Unpacker::default();
    for sample in samples() {
        assert!(!read(&sample, &mut unpacker).unwrap().is_empty());
        for bit in 16 * 8..sample.len() * 8 {
            let mut flipped = sample.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(read(&flipped, &mut unpacker).is_err(), "bit {bit} of {sample:?}");
        }
    }
}

#[test]
fn a_batch_that_the_broker_cut_off_is_left_out() {
    let mut unpacker = Unpacker::default();
    for sample in samples() {
        let whole = read(&sample, &mut unpacker);
        for length in 0..sample.len() {
            assert_eq!(read(&[&sample, &sample[..length]].concat(), &mut unpacker), whole);
        }
    }
}

#[test]
fn mutated_batches_with_good_checksums_never_panic() {
    const EXTREMES: [&[u8]; 5] = [
        &[0; 8],
        &[0xff; 10],
        &[0x7f, 0xff, 0xff, 0xff],
        &[0x80, 0, 0, 0, 0, 0, 0, 0],
        &[0xfe, 0xff, 0xff, 0xff, 0x0f],
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut below = |limit: usize| random.usize(..limit);
    let (samples, mut unpacker) = (samples(), Unpacker::default());
    let (mut sound, mut damaged) = (0, 0);
    for _ in 0..40_000 {
        let mut bytes = samples[below(samples.len())].clone();
        for _ in 0..=below(3) {
            let at = below(bytes.len());
            match below(5) {
                0 => bytes[at] ^= 1 << below(8),
                1 => bytes[at] = below(256) as u8,
                2 => bytes.insert(at, below(256) as u8),
                3 => bytes.truncate(at.max(RECORDS)),
                _ => bytes[at..]
                    .iter_mut()
                    .zip(EXTREMES[below(5)])
                    .for_each(|(old, new)| *old = *new),
            }
        }
        if below(10) > 0 {
            seal(&mut bytes);
        }
        *if read(&bytes, &mut unpacker).is_ok() { &mut sound } else { &mut damaged } += 1;
    }
    assert!(sound > 1000 && damaged > 1000, "{sound} sound and {damaged} damaged");
}
