use ksift_kafka::batch::{BatchOptions, BatchWriter, Batches, Codec, Damage, Unpacker};

/// Where a batch's records start.
pub const RECORDS: usize = 61;

/// Values that repeat each other, so that a codec refers far back.
pub fn values(count: usize) -> Vec<Vec<u8>> {
    (0..count)
        .map(|n| format!("order {} of {}", n * 7919 % 1000, "parcel ".repeat(n % 40)).into())
        .collect()
}

pub fn batch(codec: Codec, values: &[Vec<u8>]) -> Vec<u8> {
    let mut writer = BatchWriter::new(BatchOptions { codec, ..BatchOptions::default() });
    for (time, value) in (1000..).zip(values) {
        writer.push(
            time,
            Some(b"key"),
            Some(value),
            [(&b"hop"[..], Some(&b"a"[..])), (b"id", None)],
        );
    }
    writer.finish().unwrap()
}

/// Makes the length and the checksum agree with whatever the batch now holds.
pub fn seal(batch: &mut [u8]) {
    let length = batch.len() as u32 - 12;
    batch[8..12].copy_from_slice(&length.to_be_bytes());
    let (at, checksum) = match batch[16] {
        2 => (17, crc_fast::crc32_iscsi(&batch[21..])),
        _ => (12, crc_fast::crc32_iso_hdlc(&batch[16..])),
    };
    batch[at..at + 4].copy_from_slice(&checksum.to_be_bytes());
}

/// The values in `bytes`, after everything else in them has been looked at too.
pub fn read(bytes: &[u8], unpacker: &mut Unpacker) -> Result<Vec<Vec<u8>>, Damage> {
    let mut aborts = ksift_kafka::batch::Aborts::new([(0, -1)]);
    let mut values = Vec::new();
    for batch in Batches::new(bytes) {
        let batch = batch?;
        _ = (batch.first_offset(), batch.end_offset(), batch.has_data(), batch.record_count());
        _ = (batch.first_timestamp(), batch.max_timestamp(), aborts.is_aborted(batch));
        batch.verify()?;
        for record in unpacker.records(batch)? {
            let record = record?;
            record.headers().try_for_each(|header| header.map(drop))?;
            values.push(record.value.unwrap_or_default().to_vec());
        }
    }
    Ok(values)
}
