//! SIMD search for a few byte strings, aimed at the bytes that are rare in this topic.

use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem;
use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter as AnyOf;

/// How many of a needle's rarest bytes are tried in pairs.
const CANDIDATE_BYTES: usize = 8;

pub(super) enum Finder {
    One(Box<memmem::Finder<'static>>),
    Many(AnyOf),
}

impl Finder {
    /// No needle may be empty.
    pub fn new(mut needles: Vec<Vec<u8>>, sample: &[u8]) -> Option<Self> {
        needles.sort_unstable();
        needles.dedup();
        let [needle] = needles.as_slice() else {
            return AnyOf::new(MatchKind::LeftmostFirst, &needles).map(Self::Many);
        };
        let finder = match rarest_pair(needle, sample) {
            Some(pair) => memmem::FinderBuilder::new().build_forward_with_ranker(pair, needle),
            None => memmem::Finder::new(needle),
        };
        Some(Self::One(Box::new(finder.into_owned())))
    }

    /// The first place at or after `from` where a needle starts.
    #[inline]
    pub fn find(&self, bytes: &[u8], from: usize) -> Option<usize> {
        match self {
            Self::One(finder) => finder.find(&bytes[from..]).map(|at| from + at),
            Self::Many(finder) => {
                finder.find(bytes, (from..bytes.len()).into()).map(|span| span.start)
            }
        }
    }
}

/// Makes `memmem` test for these two bytes, each at its first place in the needle.
struct Pair([u8; 2]);

impl HeuristicFrequencyRank for Pair {
    fn rank(&self, byte: u8) -> u8 {
        u8::from(!self.0.contains(&byte))
    }
}

/// `memmem` stops wherever two chosen bytes of the needle stand the right distance apart. The two
/// rarest bytes of `ORD-42` are capitals, which stand just so in every order; so pairs are counted,
/// not bytes.
fn rarest_pair(needle: &[u8], sample: &[u8]) -> Option<Pair> {
    if sample.len() < needle.len() {
        return None;
    }
    let mut places: Vec<usize> =
        (0..needle.len()).filter(|&i| !needle[..i].contains(&needle[i])).collect();
    places.sort_by_cached_key(|&i| memchr::memchr_iter(needle[i], sample).count());
    places.truncate(CANDIDATE_BYTES);
    let stops = |&(i, j): &(usize, usize)| {
        let side_by_side = sample[i..].iter().zip(&sample[j..]);
        side_by_side.filter(|&(&a, &b)| (a == needle[i]) & (b == needle[j])).count()
    };
    let pairs =
        places.iter().enumerate().flat_map(|(n, &j)| places[..n].iter().map(move |&i| (i, j)));
    pairs.min_by_key(stops).map(|(i, j)| Pair([needle[i], needle[j]]))
}
