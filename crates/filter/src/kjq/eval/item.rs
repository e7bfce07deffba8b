//! What expressions give, and how it compares.

use std::cmp::Ordering;
use std::ops::Deref;

use jiff::Timestamp;
use ksift_formats::{Arena, Number, Value};

use super::time;
use crate::kjq::ast::{Comparison, Constant};

#[derive(Clone, Copy, Debug)]
pub(in crate::kjq) enum Item<'a> {
    Value(Value<'a>),
    Instant(Timestamp),
}

/// An expression's results. Nearly always there is one, which needs no memory.
#[derive(Clone, Copy)]
pub(in crate::kjq) enum Items<'a> {
    One(Item<'a>),
    Many(&'a [Item<'a>]),
}

impl<'a> Items<'a> {
    pub const NONE: Self = Self::Many(&[]);

    pub fn only_if(wanted: bool, item: &Item<'a>) -> Self {
        if wanted { Self::One(*item) } else { Self::NONE }
    }
}

impl<'a> Deref for Items<'a> {
    type Target = [Item<'a>];

    #[inline]
    fn deref(&self) -> &[Item<'a>] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

impl<'a> Item<'a> {
    pub const NULL: Self = Self::Value(Value::Null);
    /// Stands in for the record as an input. Stages that read the record ignore their input, so all
    /// that shows is that it is true.
    pub const RECORD: Self = Self::Value(Value::Bool(true));

    #[inline]
    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Value(Value::Null | Value::Bool(false)))
    }

    #[inline]
    pub fn compares(&self, comparison: Comparison, other: &Self) -> bool {
        match (self, comparison, other) {
            (Self::Value(a), Comparison::Equal, Self::Value(b)) => a == b,
            (Self::Value(a), Comparison::NotEqual, Self::Value(b)) => a != b,
            _ => self
                .order(other)
                .map_or(comparison == Comparison::NotEqual, |order| comparison.accepts(order)),
        }
    }

    #[inline]
    fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Value(Value::Number(a)), Self::Value(Value::Number(b))) => Some(a.cmp(b)),
            (Self::Value(Value::Text(a)), Self::Value(Value::Text(b))) => Some(a.cmp(b)),
            (Self::Value(_), Self::Value(_)) => None,
            _ => Some(self.to_milliseconds()?.cmp(&other.to_milliseconds()?)),
        }
    }

    /// What the item stands for beside an instant.
    pub fn to_milliseconds(self) -> Option<Number<'a>> {
        match self {
            Self::Value(Value::Number(number)) => Some(number),
            _ => self.to_instant().map(time::milliseconds),
        }
    }

    pub fn to_instant(self) -> Option<Timestamp> {
        match self {
            Self::Instant(instant) => Some(instant),
            Self::Value(Value::Text(text)) => time::from_text(text),
            Self::Value(Value::Number(number)) => time::from_milliseconds(number),
            Self::Value(_) => None,
        }
    }

    /// An instant becomes ISO 8601 text.
    pub fn to_value(self, arena: &'a Arena) -> Value<'a> {
        self.with_decimals(self.decimals(), arena)
    }

    fn decimals(&self) -> usize {
        match self {
            Self::Instant(instant) => time::decimals(*instant),
            Self::Value(_) => 0,
        }
    }

    fn with_decimals(self, decimals: usize, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Value(value) => value,
            Self::Instant(instant) => {
                Value::Text(arena.alloc_str(&format!("{instant:.decimals$}")))
            }
        }
    }
}

/// [`Item::compares`], without making items of the commonest types.
#[inline]
pub(in crate::kjq) fn compares(value: &Value<'_>, comparison: Comparison, with: &Constant) -> bool {
    match (value, with) {
        (Value::Number(number), &Constant::Small { units, scale }) => {
            comparison.accepts(number.cmp(&Number::Small { units, scale }))
        }
        (Value::Text(text), Constant::Text(other)) => comparison.accepts((*text).cmp(other)),
        _ => Item::from(*value).compares(comparison, &with.into()),
    }
}

/// Instants become text with equally many decimals, which sorts as they do.
pub(super) fn to_array<'a>(items: &[Item<'a>], arena: &'a Arena) -> Value<'a> {
    let decimals = items.iter().map(Item::decimals).max().unwrap_or(0);
    Value::Array(
        arena.alloc_slice_fill_iter(items.iter().map(|item| item.with_decimals(decimals, arena))),
    )
}

impl<'a> From<Value<'a>> for Item<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        Self::Value(value)
    }
}

impl From<bool> for Item<'_> {
    #[inline]
    fn from(truth: bool) -> Self {
        Self::Value(Value::Bool(truth))
    }
}

impl<'a> From<&'a Constant> for Item<'a> {
    #[inline]
    fn from(constant: &'a Constant) -> Self {
        Self::Value(match *constant {
            Constant::Null => Value::Null,
            Constant::Bool(truth) => Value::Bool(truth),
            Constant::Small { units, scale } => Value::Number(Number::Small { units, scale }),
            Constant::Digits(ref digits) => Value::Number(Number::Digits(digits)),
            Constant::Text(ref text) | Constant::Uuid(ref text) => Value::Text(text),
            Constant::Instant(instant) => return Self::Instant(instant),
        })
    }
}
