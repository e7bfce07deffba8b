//! Which partition's row comes next.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

use super::Direction;
use super::track::{Head, Track};

/// How partitions take turns. Within one, rows always keep their offset order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interleave {
    /// By each partition's clock, ties going by topic and partition.
    ByTime,
    /// One row from each in turn.
    Evenly,
    /// As fetches come in.
    ByArrival,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    /// This track has a step whose place is settled.
    Ready(usize),
    /// Nothing can follow until more has been read.
    Waiting,
    Finished,
}

pub(super) struct Merge {
    interleave: Interleave,
    direction: Direction,
    /// The unfinished tracks, by a key and their mapped index. Keys only rise, so one that is out
    /// of date is still a bound, and is put right when it comes to the top.
    heap: BinaryHeap<Reverse<(i64, i64)>>,
    /// When going by arrival: the tracks that may have steps.
    touched: VecDeque<usize>,
}

impl Merge {
    pub fn new(interleave: Interleave, direction: Direction) -> Self {
        Self { interleave, direction, heap: BinaryHeap::new(), touched: VecDeque::new() }
    }

    pub fn add(&mut self, track: usize) {
        self.heap.push(Reverse((i64::MIN, self.direction.key(track as i64))));
    }

    pub fn touch(&mut self, track: usize) {
        if self.interleave == Interleave::ByArrival {
            self.touched.push_back(track);
        }
    }

    /// The track that all others wait for.
    pub fn front(&self) -> Option<usize> {
        self.heap.peek().map(|&Reverse((_, index))| self.direction.key(index) as usize)
    }

    #[inline]
    pub fn next(&mut self, tracks: &mut [Track]) -> Next {
        while let Some(&index) = self.touched.front() {
            if let Head::Ready(_) = tracks[index].head() {
                return Next::Ready(index);
            }
            self.touched.pop_front();
        }
        while let Some(mut top) = self.heap.peek_mut() {
            let Reverse((known, mapped_index)) = *top;
            let index = self.direction.key(mapped_index) as usize;
            let (time, next) = match tracks[index].head() {
                Head::Ready(time) => (time, Next::Ready(index)),
                Head::Waiting(time) => (time, Next::Waiting),
                Head::Finished => {
                    PeekMut::pop(top);
                    tracks[index].forget_spans();
                    continue;
                }
            };
            let key = if self.interleave == Interleave::Evenly {
                tracks[index].rows_taken as i64
            } else {
                time
            };
            if key <= known {
                return next;
            }
            *top = Reverse((key, mapped_index));
        }
        Next::Finished
    }
}
