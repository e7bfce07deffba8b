//! Large buffers that are used again, which spares a page fault for every 4 KB written to them.

use std::sync::{Arc, Mutex};

use bytes::Bytes;

/// Below this size the allocator's own reuse does as well.
const POOLED_FROM: usize = 64 << 10;
const MAX_IDLE_BYTES: usize = 32 << 20;

/// A pool. Clones share it.
#[derive(Debug, Clone, Default)]
pub struct Buffers {
    idle: Arc<Mutex<Vec<Vec<u8>>>>,
}

impl Buffers {
    /// An empty buffer with room for `length` bytes: the last one returned, which is likeliest to
    /// be in the processor's cache.
    pub fn take(&self, length: usize) -> Vec<u8> {
        if length < POOLED_FROM {
            return Vec::with_capacity(length);
        }
        let reused = self.idle.lock().expect("not poisoned").pop();
        reused
            .filter(|buffer| buffer.capacity() >= length)
            .unwrap_or_else(|| Vec::with_capacity(length + length / 4))
    }

    /// Shares `buffer`, and takes it back when the last slice of it is dropped.
    pub fn lend(&self, buffer: Vec<u8>) -> Bytes {
        if buffer.capacity() < POOLED_FROM {
            return buffer.into();
        }
        Bytes::from_owner(Loan { buffer, home: self.clone() })
    }
}

struct Loan {
    buffer: Vec<u8>,
    home: Buffers,
}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut idle = self.home.idle.lock().expect("not poisoned");
        if idle.iter().chain([&self.buffer]).map(Vec::capacity).sum::<usize>() <= MAX_IDLE_BYTES {
            self.buffer.clear();
            idle.push(std::mem::take(&mut self.buffer));
        }
    }
}
