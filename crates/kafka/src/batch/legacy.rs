//! Formats 0 and 1, from before Kafka 0.11, rewritten as format 2 records.
//!
//! A message is a record of its own, or a wrapper whose value is a compressed run of messages.

use super::codec::Decompressor;
use super::header::at;
use super::record::Clock;
use super::{Batch, Batches, Codec, Damage, Records, varint};

pub(super) fn rewrite<'a>(
    message: Batch<'_>,
    decompressor: &mut Decompressor,
    out: &'a mut Vec<u8>,
) -> Result<Records<'a>, Damage> {
    let inner = match message.codec()? {
        Codec::None => message.bytes,
        codec => {
            let (_, compressed) = key_and_value(message).ok_or(Damage::Record)?;
            decompressor.run(codec, compressed.ok_or(Damage::Record)?)?
        }
    };
    out.clear();
    let mut messages = Batches::new(inner);
    let mut body = Vec::new();
    let (mut count, mut last_offset) = (0, 0);
    for inner in messages.by_ref() {
        let inner = inner?;
        if !inner.is_legacy() || inner.codec()? != Codec::None {
            return Err(Damage::Record);
        }
        let (key, value) = key_and_value(inner).ok_or(Damage::Record)?;
        last_offset = inner.long(at::BASE_OFFSET);
        body.clear();
        body.push(0);
        varint::write(inner.max_timestamp().unwrap_or(-1), &mut body);
        varint::write(last_offset, &mut body);
        varint::write_field(key, &mut body);
        varint::write_field(value, &mut body);
        varint::write(0, &mut body);
        varint::write_field(Some(&body), out);
        count += 1;
    }
    if !messages.is_used_up() {
        return Err(Damage::Record);
    }
    // A wrapper has its last message's offset. Inner offsets are absolute in format 0, which makes
    // this difference zero, and relative in format 1.
    let base_offset = message.long(at::BASE_OFFSET).saturating_sub(last_offset);
    let clock = match message.max_timestamp() {
        Some(time) if message.has_append_time() => Clock::Broker(time),
        _ => Clock::Producer(0),
    };
    Ok(Records::new(out, count, base_offset, clock))
}

type Field<'a> = Option<&'a [u8]>;

fn key_and_value(message: Batch<'_>) -> Option<(Field<'_>, Field<'_>)> {
    let mut rest =
        &message.bytes[at::LEGACY_TIMESTAMP + if message.magic() == 0 { 0 } else { 8 }..];
    let mut field = || match i32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?) {
        -1 => Some(None),
        length => rest.split_off(..usize::try_from(length).ok()?).map(Some),
    };
    Some((field()?, field()?))
}
