//! Passes over the unwanted members of an object in one flat loop.
//!
//! This is a shortcut through [`super::scan`], at under half the instructions. It knows only JSON
//! as programs write it: strings whose ends are listed, and a space at most after a colon or a
//! comma. It reports no errors: at anything else it steps back and leaves the member to the scanner.

use super::scan::{number, word};
use crate::fields::Sieve;

/// How many containers it can open, one bit for each.
pub(super) const DEPTH: usize = 60;

pub(super) enum Stop {
    /// At the start of a member that is for the scanner.
    Member(usize),
    /// At the object's closing brace.
    End(usize),
}

/// Begins at the start of a member, and takes from `ends` the strings that it passes.
#[inline(never)]
pub(super) fn members(bytes: &[u8], mut at: usize, ends: &mut &[u16], wanted: Sieve) -> Stop {
    let mut rest = *ends;
    loop {
        let (start, before) = (at, rest);
        let name = name(bytes, &mut at, &mut rest);
        if name.is_some_and(|name| wanted.passes(name)) {
            *ends = before;
            return Stop::Member(start);
        }
        match name.and_then(|_| value(bytes, &mut at, &mut rest)).and_then(|()| bytes.get(at)) {
            Some(b',') => at += 1,
            Some(b'}') => {
                *ends = rest;
                return Stop::End(at);
            }
            _ => {
                // With no ends listed, it is not tried again on the inside of the same member.
                *ends = &[];
                return Stop::Member(start);
            }
        }
    }
}

/// A name and its colon.
#[inline(always)]
fn name<'a>(bytes: &'a [u8], at: &mut usize, ends: &mut &[u16]) -> Option<&'a [u8]> {
    let start = match *bytes.get(*at)? {
        b'"' => *at + 1,
        b' ' if bytes.get(*at + 1) == Some(&b'"') => *at + 2,
        _ => return None,
    };
    let end = usize::from(*ends.split_off_first()?);
    *at = end + 2;
    bytes.get(start..end).filter(|_| bytes.get(end + 1) == Some(&b':'))
}

#[inline(always)]
fn value(bytes: &[u8], at: &mut usize, ends: &mut &[u16]) -> Option<()> {
    const NONE_OPEN: u64 = 1;
    // Below a leading one, a bit for each open container: one for an object, zero for an array.
    let mut open = NONE_OPEN;
    loop {
        let first = *bytes.get(*at)?;
        if first == b'"' {
            *at = usize::from(*ends.split_off_first()?) + 1;
        } else if first.is_ascii_digit() || first == b'-' {
            *at = number(bytes, *at).ok()?;
        } else if first == b'{' || first == b'[' {
            *at += 1;
            if open >> DEPTH != 0 {
                return None;
            }
            open = open << 1 | u64::from(first == b'{');
            if !matches!(*bytes.get(*at)?, b'}' | b']') {
                if first == b'{' {
                    name(bytes, at, ends)?;
                }
                continue;
            }
        } else if first == b' ' {
            *at += 1;
            continue;
        } else {
            *at = word(bytes, *at).ok()?;
        }
        loop {
            if open == NONE_OPEN {
                return Some(());
            }
            let (next, in_object) = (*bytes.get(*at)?, open & 1 == 1);
            *at += 1;
            if next == b',' {
                if in_object {
                    name(bytes, at, ends)?;
                }
                break;
            }
            if next != if in_object { b'}' } else { b']' } {
                return None;
            }
            open >>= 1;
        }
    }
}
