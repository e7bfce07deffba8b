//! What the examples of all three kinds of schema share.

use crate::{Arena, Number, Value};

pub(crate) const UUID: &str = "3f2504e0-4f89-41d3-9a0c-0305e82c3301";
pub(crate) const INSTANT: &str = "2026-01-31T09:30:00Z";
pub(crate) const DATE: &str = "2026-01-31";
pub(crate) const FRACTION: Value<'static> = Value::Number(Number::Float(1.5));

/// Types that use each other twice over can make an example of any size.
const MAX_TYPES_ENTERED: usize = 2000;
const MAX_NESTING: usize = 32;

/// The types that an example is inside of, so that one which contains itself ends.
#[derive(Default)]
pub(crate) struct Trail<T> {
    open: Vec<T>,
    entered: usize,
}

impl<T: PartialEq> Trail<T> {
    /// The example that `build` makes of `kind`, unless that would go round in a circle.
    pub fn within<V>(&mut self, kind: T, build: impl FnOnce(&mut Self) -> Option<V>) -> Option<V> {
        let is_too_large = self.entered >= MAX_TYPES_ENTERED || self.open.len() >= MAX_NESTING;
        if is_too_large || self.open.contains(&kind) {
            return None;
        }
        self.entered += 1;
        self.open.push(kind);
        let example = build(self);
        self.open.pop();
        example
    }
}

pub(crate) fn array<'a>(items: impl IntoIterator<Item = Value<'a>>, arena: &'a Arena) -> Value<'a> {
    Value::Array(arena.alloc_slice_copy(&Vec::from_iter(items)))
}
