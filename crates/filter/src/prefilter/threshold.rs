//! A required comparison of a member with a number, tried on JSON as it was sent.
//!
//! A number has many spellings and so gives no literal, but its member's name does. If the
//! comparison holds, then somewhere in the document that name is followed by a number for which it
//! holds. Where in the document is left to the full test.

use std::cmp::Ordering;

use ksift_formats::Number;

#[derive(Clone, Debug)]
pub(crate) struct Threshold {
    /// Of the member's name, in bytes. The name is ASCII, and the clause's only literal.
    pub name_length: usize,
    pub number: Number<'static>,
    /// Whether the member may be less than the number, equal to it, and greater.
    pub accepts: [bool; 3],
}

impl Threshold {
    /// Whether `rest`, which follows the name, goes on as a member that passes.
    #[inline]
    pub fn is_met_by(&self, rest: &[u8]) -> bool {
        let Some(value) =
            rest.strip_prefix(b"\"").and_then(|rest| rest.trim_ascii_start().strip_prefix(b":"))
        else {
            return false;
        };
        let value = value.trim_ascii_start();
        let is_part = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E');
        let digits = str::from_utf8(&value[..value.iter().take_while(is_part).count()]);
        digits.ok().and_then(Number::parse).is_some_and(|found| {
            let [less, equal, greater] = self.accepts;
            match found.cmp(&self.number) {
                Ordering::Less => less,
                Ordering::Equal => equal,
                Ordering::Greater => greater,
            }
        })
    }
}
