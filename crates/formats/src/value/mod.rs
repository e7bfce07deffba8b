//! The one data model that every format decodes to: JSON's, with exact numbers.

mod clock;
mod convert;
mod number;

use std::collections::HashMap;
use std::fmt;

use bumpalo::collections::Vec as ArenaVec;

pub(crate) use clock::Clock;
pub(crate) use convert::{MAX_DECIMAL_SIZE, from_base64, unscaled_bytes};
pub use number::Number;

use crate::Arena;
use crate::json::{write_base64, write_json_string};

/// A decoded value. It borrows from the record's bytes and from an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Number(Number<'a>),
    Text(&'a str),
    Array(&'a [Value<'a>]),
    /// Members in the order in which they came. Names are unique.
    Object(&'a [(&'a str, Value<'a>)]),
    /// A whole payload that Auto found to be binary. Bytes inside a structure are base64 text.
    Bytes(&'a [u8]),
}

/// Up to this many members, comparing names pairwise beats hashing them.
const FEW_MEMBERS: usize = 32;

impl<'a> Value<'a> {
    /// An object in which a repeated name keeps its first place and its last value, as in jq.
    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>, arena: &'a Arena) -> Self {
        Self::from_members(ArenaVec::from_iter_in(members, arena))
    }

    #[inline]
    pub(crate) fn from_members(mut members: ArenaVec<'a, (&'a str, Self)>) -> Self {
        if members.len() > 1 {
            merge_repeats(&mut members);
        }
        Self::Object(members.into_bump_slice())
    }

    /// The member called `name`; null when it is absent or this is not an object.
    #[inline]
    pub fn get(&self, name: &str) -> Self {
        let Self::Object(members) = self else {
            return Self::Null;
        };
        let found = members.iter().find(|(known, _)| *known == name);
        found.map_or(Self::Null, |(_, value)| *value)
    }

    /// Appends the value as JSON on one line.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Bool(true) => out.extend_from_slice(b"true"),
            Self::Bool(false) => out.extend_from_slice(b"false"),
            Self::Number(number) => number.write_json(out),
            Self::Text(text) => write_json_string(text, out),
            Self::Bytes(bytes) => write_base64(bytes, out),
            Self::Array(items) => {
                out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        out.push(b',');
                    }
                    item.write_json(out);
                }
                out.push(b']');
            }
            Self::Object(members) => {
                out.push(b'{');
                for (index, (name, value)) in members.iter().enumerate() {
                    if index > 0 {
                        out.push(b',');
                    }
                    write_json_string(name, out);
                    out.push(b':');
                    value.write_json(out);
                }
                out.push(b'}');
            }
        }
    }
}

fn merge_repeats<'a>(members: &mut ArenaVec<'a, (&'a str, Value<'a>)>) {
    let mut places = (members.len() > FEW_MEMBERS).then(HashMap::new);
    let mut kept = 0;
    for index in 0..members.len() {
        let member = members[index];
        let place = match &mut places {
            Some(places) => *places.entry(member.0).or_insert(kept),
            None => {
                (members[..kept].iter()).position(|(name, _)| *name == member.0).unwrap_or(kept)
            }
        };
        members[place] = member;
        kept += usize::from(place == kept);
    }
    members.truncate(kept);
}

/// Numbers compare exactly, and the order of an object's members does not count.
impl PartialEq for Value<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => same_members(a, b),
            _ => false,
        }
    }
}

fn same_members<'a>(a: &[(&'a str, Value<'a>)], b: &[(&'a str, Value<'a>)]) -> bool {
    let sorted = |members: &[(&'a str, Value<'a>)]| {
        let mut members = members.to_vec();
        members.sort_unstable_by_key(|(name, _)| *name);
        members
    };
    a.len() == b.len() && sorted(a) == sorted(b)
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = Vec::new();
        self.write_json(&mut json);
        f.write_str(&String::from_utf8_lossy(&json))
    }
}

impl From<i64> for Value<'_> {
    #[inline]
    fn from(whole: i64) -> Self {
        Self::Number(whole.into())
    }
}

/// JSON has no NaN or infinity, so those become the names that Java and Protobuf use.
impl From<f64> for Value<'_> {
    #[inline]
    fn from(float: f64) -> Self {
        match float {
            _ if float.is_finite() => Self::Number(Number::Float(float)),
            f64::INFINITY => Self::Text("Infinity"),
            f64::NEG_INFINITY => Self::Text("-Infinity"),
            _ => Self::Text("NaN"),
        }
    }
}

/// Widens by way of the shortest decimal, so that 0.1 does not become 0.10000000149.
impl From<f32> for Value<'_> {
    fn from(float: f32) -> Self {
        let widened = zmij::Buffer::new().format(float).parse::<f64>();
        widened.unwrap_or(f64::NAN).into()
    }
}
