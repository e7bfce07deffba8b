//! The partition to which the common clients send a key.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Partitioner {
    /// Java's default.
    Murmur2,
    /// librdkafka's default.
    Crc32,
    /// Sarama's default.
    Fnv1a,
}

impl Partitioner {
    /// The partition for `key` among `count`, which is not zero.
    pub fn partition(self, key: &[u8], count: usize) -> i32 {
        let hash = match self {
            Self::Murmur2 => murmur2(key) & 0x7fff_ffff,
            Self::Crc32 => crc_fast::crc32_iso_hdlc(key),
            // Sarama takes the remainder of the signed hash, and then drops the sign.
            Self::Fnv1a => fnv1a(key).cast_signed().unsigned_abs(),
        };
        (hash as usize % count) as i32
    }
}

impl FromStr for Partitioner {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "murmur2" => Ok(Self::Murmur2),
            "crc32" => Ok(Self::Crc32),
            "fnv1a" => Ok(Self::Fnv1a),
            _ => Err("expected murmur2 (Java), crc32 (librdkafka) or fnv1a (Sarama)"),
        }
    }
}

fn murmur2(key: &[u8]) -> u32 {
    const KAFKA_SEED: u32 = 0x9747_b28c;
    const MIX: u32 = 0x5bd1_e995;
    let (words, rest) = key.as_chunks();
    let mut hash = words.iter().fold(KAFKA_SEED ^ key.len() as u32, |hash, &word| {
        let word = u32::from_le_bytes(word).wrapping_mul(MIX);
        hash.wrapping_mul(MIX) ^ (word ^ word >> 24).wrapping_mul(MIX)
    });
    if !rest.is_empty() {
        hash = (hash ^ rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
            .wrapping_mul(MIX);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(MIX);
    hash ^ hash >> 15
}

fn fnv1a(key: &[u8]) -> u32 {
    key.iter()
        .fold(0x811c_9dc5, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_has_its_own_partition_for_a_key() {
        assert_eq!(murmur2(b"foobar").cast_signed(), -790_332_482);
        assert_eq!(murmur2(b"abc").cast_signed(), 479_470_107);
        assert_eq!(fnv1a(b"foobar"), 0xbf9c_f968);
        assert_eq!(Partitioner::Murmur2.partition(b"foobar", 6), 0);
        assert_eq!(Partitioner::Crc32.partition(b"foobar", 6), 5);
    }
}
