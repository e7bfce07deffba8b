//! Decompression straight into one reused buffer, with a cap on its size.

use std::io::Read;

use zstd::zstd_safe;

use super::{Codec, Damage, MAX_BATCH_BYTES};

const USUAL_BUFFER_BYTES: usize = 2 << 20;

enum Failure {
    NoRoom,
    Corrupt,
}

#[derive(Default)]
pub(super) struct Decompressor {
    buffer: Vec<u8>,
    gzip: Option<libdeflater::Decompressor>,
    zstd: Option<zstd_safe::DCtx<'static>>,
}

impl Decompressor {
    /// Most frames do not state their size, and a stated size may lie, so this starts over with a
    /// larger buffer until the data fits.
    pub fn run(&mut self, codec: Codec, input: &[u8]) -> Result<&[u8], Damage> {
        loop {
            let out = &mut self.buffer[..];
            let written = match codec {
                Codec::None => unreachable!("uncompressed records are read in place"),
                Codec::Gzip => gzip(self.gzip.get_or_insert_default(), input, out),
                Codec::Snappy => snappy(input, out),
                Codec::Lz4 => lz4(input, out),
                Codec::Zstd => zstd(self.zstd.get_or_insert_with(zstd_state), input, out),
            };
            match written {
                Ok(length) => return Ok(&self.buffer[..length]),
                Err(Failure::Corrupt) => return Err(Damage::Compression(codec)),
                Err(Failure::NoRoom) if out.len() >= MAX_BATCH_BYTES => {
                    self.trim();
                    return Err(Damage::TooLarge);
                }
                Err(Failure::NoRoom) => {
                    let size = (out.len() * 4).clamp(USUAL_BUFFER_BYTES, MAX_BATCH_BYTES);
                    self.buffer = vec![0; size];
                }
            }
        }
    }

    /// Gives back the memory that an unusually large batch took.
    pub fn trim(&mut self) {
        if self.buffer.len() > 4 * USUAL_BUFFER_BYTES {
            self.buffer = Vec::new();
        }
    }
}

fn gzip(
    state: &mut libdeflater::Decompressor,
    input: &[u8],
    out: &mut [u8],
) -> Result<usize, Failure> {
    let length = state.gzip_decompress(input, out).map_err(|error| match error {
        libdeflater::DecompressionError::InsufficientSpace => Failure::NoRoom,
        libdeflater::DecompressionError::BadData => Failure::Corrupt,
    })?;
    // libdeflate stops after the first member, but Java's consumer reads them all. The input's
    // last eight bytes are the last member's checksum and length.
    let trailer = u64::from(crc_fast::crc32_iso_hdlc(&out[..length])) | (length as u64) << 32;
    if input.ends_with(&trailer.to_le_bytes()) {
        return Ok(length);
    }
    let mut members = flate2::bufread::MultiGzDecoder::new(input);
    let mut length = 0;
    while length < out.len() {
        match members.read(&mut out[length..]).map_err(|_| Failure::Corrupt)? {
            0 => return Ok(length),
            more => length += more,
        }
    }
    Err(Failure::NoRoom)
}

/// Java frames snappy blocks in the manner of its xerial library; librdkafka sends one bare block.
fn snappy(input: &[u8], out: &mut [u8]) -> Result<usize, Failure> {
    let block = |block: &[u8], out: &mut [u8]| {
        snap::raw::Decoder::new().decompress(block, out).map_err(|error| match error {
            snap::Error::BufferTooSmall { .. } => Failure::NoRoom,
            _ => Failure::Corrupt,
        })
    };
    let Some(mut rest) = input.strip_prefix(b"\x82SNAPPY\0") else { return block(input, out) };
    let _versions = take(&mut rest, 8)?;
    let mut length = 0;
    while !rest.is_empty() {
        let size = u32::from_be_bytes(take_word(&mut rest)?);
        length += block(take(&mut rest, size as usize)?, &mut out[length..])?;
    }
    Ok(length)
}

/// Reads LZ4 frames block by block, which spares the copy that a streaming decoder makes. Their
/// own checksums are passed over: the batch's covers them, and format 0 computed one wrongly.
fn lz4(mut input: &[u8], out: &mut [u8]) -> Result<usize, Failure> {
    const MAGIC: u32 = 0x184d_2204;
    const INDEPENDENT_BLOCKS: u8 = 0x20;
    const BLOCK_CHECKSUMS: u8 = 0x10;
    const CONTENT_SIZE: u8 = 0x08;
    const CONTENT_CHECKSUM: u8 = 0x04;
    const STORED: u32 = 1 << 31;

    let mut length = 0;
    while !input.is_empty() {
        if u32::from_le_bytes(take_word(&mut input)?) != MAGIC {
            return Err(Failure::Corrupt);
        }
        let flags = take(&mut input, 2)?[0];
        let optional = |flag: u8, size: usize| if flags & flag == 0 { 0 } else { size };
        take(&mut input, optional(CONTENT_SIZE, 8) + 1)?;
        loop {
            let size = u32::from_le_bytes(take_word(&mut input)?);
            if size == 0 {
                break;
            }
            let block = take(&mut input, (size & !STORED) as usize)?;
            let (done, free) = out.split_at_mut(length);
            let written = if size & STORED != 0 {
                free.get_mut(..block.len()).ok_or(Failure::NoRoom)?.copy_from_slice(block);
                Ok(block.len())
            } else if flags & INDEPENDENT_BLOCKS != 0 {
                lz4_flex::block::decompress_into(block, free)
            } else {
                lz4_flex::block::decompress_into_with_dict(block, free, done)
            };
            length += written.map_err(|error| match error {
                lz4_flex::block::DecompressError::OutputTooSmall { .. } => Failure::NoRoom,
                _ => Failure::Corrupt,
            })?;
            take(&mut input, optional(BLOCK_CHECKSUMS, 4))?;
        }
        take(&mut input, optional(CONTENT_CHECKSUM, 4))?;
    }
    Ok(length)
}

/// As with LZ4, the batch's checksum makes a frame's own needless.
fn zstd_state() -> zstd_safe::DCtx<'static> {
    let mut state = zstd_safe::DCtx::create();
    let set = state.set_parameter(zstd_safe::DParameter::ForceIgnoreChecksum(true));
    set.expect("the bundled zstd has this parameter");
    state
}

fn zstd(state: &mut zstd_safe::DCtx<'_>, input: &[u8], out: &mut [u8]) -> Result<usize, Failure> {
    const NO_ROOM: usize =
        zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_dstSize_tooSmall as usize;
    state.decompress(out, input).map_err(|code| {
        if code.wrapping_neg() == NO_ROOM { Failure::NoRoom } else { Failure::Corrupt }
    })
}

fn take<'a>(input: &mut &'a [u8], length: usize) -> Result<&'a [u8], Failure> {
    input.split_off(..length).ok_or(Failure::Corrupt)
}

fn take_word(input: &mut &[u8]) -> Result<[u8; 4], Failure> {
    take(input, 4)?.try_into().map_err(|_| Failure::Corrupt)
}
