//! Where readers put what they read: straight into JSON text, or into a [`Value`].
//!
//! A reader is written once against [`Sink`], so showing a record and filtering it cannot disagree,
//! and showing it builds no tree on the way.

use bumpalo::collections::Vec as ArenaVec;

use crate::json::{write_json_string, write_utf8};
use crate::{Arena, Value};

/// A field name or enum symbol from a schema, quoted once ahead of time.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: Box<str>,
    quoted: Box<[u8]>,
    /// The start of `quoted`, since a copy of a fixed size is several times cheaper.
    padded: [u8; 32],
}

impl Name {
    pub fn new(text: &str) -> Self {
        let mut quoted = Vec::new();
        write_json_string(text, &mut quoted);
        let padded = std::array::from_fn(|at| quoted.get(at).copied().unwrap_or(0));
        Self { text: text.into(), quoted: quoted.into(), padded }
    }

    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>) {
        if self.quoted.len() > self.padded.len() {
            return out.extend_from_slice(&self.quoted);
        }
        let end = out.len() + self.quoted.len();
        out.extend_from_slice(&self.padded);
        out.truncate(end);
    }
}

/// Takes a value piece by piece. In an object, a name or key comes before each member.
pub(crate) trait Sink<'a> {
    /// Whether the result is text, so that a payload which is JSON already need only be checked.
    const WRITES_TEXT: bool;
    /// Remembers an open container.
    type Open;

    fn arena(&self) -> &'a Arena;
    fn value(&mut self, value: Value<'a>);
    /// Text that the reader has checked.
    fn utf8(&mut self, text: &'a [u8]);
    fn symbol(&mut self, symbol: &Name);
    fn name(&mut self, name: &Name);
    fn key(&mut self, key: &'a str);
    fn open_array(&mut self) -> Self::Open;
    fn close_array(&mut self, open: Self::Open);
    fn open_object(&mut self) -> Self::Open;
    fn close_object(&mut self, open: Self::Open);
    /// Forgets a reading that failed.
    fn clear(&mut self);
}

/// Writes JSON. Each value is followed by a comma, which a closing bracket takes back.
pub(crate) struct TextSink<'a> {
    arena: &'a Arena,
    out: &'a mut Vec<u8>,
}

impl<'a> TextSink<'a> {
    pub fn new(arena: &'a Arena, out: &'a mut Vec<u8>) -> Self {
        out.clear();
        Self { arena, out }
    }

    pub fn finish(self) -> &'a str {
        self.out.pop();
        simdutf8::basic::from_utf8(self.out).expect("readers check the text that they pass on")
    }

    #[inline]
    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.extend_from_slice(&[bracket, b',']);
    }
}

impl<'a> Sink<'a> for TextSink<'a> {
    const WRITES_TEXT: bool = true;
    type Open = ();

    #[inline]
    fn arena(&self) -> &'a Arena {
        self.arena
    }

    #[inline(always)]
    fn value(&mut self, value: Value<'a>) {
        match value {
            Value::Number(number) => number.write_json(self.out),
            _ => value.write_json(self.out),
        }
        self.out.push(b',');
    }

    #[inline]
    fn utf8(&mut self, text: &'a [u8]) {
        write_utf8(text, self.out);
        self.out.push(b',');
    }

    #[inline]
    fn symbol(&mut self, symbol: &Name) {
        symbol.write(self.out);
        self.out.push(b',');
    }

    #[inline]
    fn name(&mut self, name: &Name) {
        name.write(self.out);
        self.out.push(b':');
    }

    #[inline]
    fn key(&mut self, key: &'a str) {
        write_json_string(key, self.out);
        self.out.push(b':');
    }

    #[inline]
    fn open_array(&mut self) {
        self.out.push(b'[');
    }

    #[inline]
    fn close_array(&mut self, (): ()) {
        self.close(b']');
    }

    #[inline]
    fn open_object(&mut self) {
        self.out.push(b'{');
    }

    #[inline]
    fn close_object(&mut self, (): ()) {
        self.close(b'}');
    }

    fn clear(&mut self) {
        self.out.clear();
    }
}

/// Builds a [`Value`].
pub(crate) struct TreeSink<'a> {
    arena: &'a Arena,
    /// The contents so far of the innermost open container. An array's names mean nothing.
    members: Members<'a>,
    next_name: &'a str,
}

type Members<'a> = ArenaVec<'a, (&'a str, Value<'a>)>;

impl<'a> TreeSink<'a> {
    #[inline]
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, members: ArenaVec::with_capacity_in(1, arena), next_name: "" }
    }

    #[inline]
    pub fn finish(mut self) -> Value<'a> {
        self.members.pop().map_or(Value::Null, |(_, value)| value)
    }

    #[inline]
    fn open(&mut self) -> (&'a str, Members<'a>) {
        let inner = ArenaVec::with_capacity_in(4, self.arena);
        (self.next_name, std::mem::replace(&mut self.members, inner))
    }

    #[inline]
    fn close(&mut self, (name, outer): (&'a str, Members<'a>)) -> Members<'a> {
        self.next_name = name;
        std::mem::replace(&mut self.members, outer)
    }
}

impl<'a> Sink<'a> for TreeSink<'a> {
    const WRITES_TEXT: bool = false;
    type Open = (&'a str, Members<'a>);

    #[inline]
    fn arena(&self) -> &'a Arena {
        self.arena
    }

    #[inline]
    fn value(&mut self, value: Value<'a>) {
        self.members.push((self.next_name, value));
    }

    #[inline]
    fn utf8(&mut self, text: &'a [u8]) {
        self.value(Value::Text(str::from_utf8(text).unwrap_or_default()));
    }

    #[inline]
    fn symbol(&mut self, symbol: &Name) {
        self.value(Value::Text(self.arena.alloc_str(&symbol.text)));
    }

    #[inline]
    fn name(&mut self, name: &Name) {
        self.next_name = self.arena.alloc_str(&name.text);
    }

    #[inline]
    fn key(&mut self, key: &'a str) {
        self.next_name = key;
    }

    #[inline]
    fn open_array(&mut self) -> Self::Open {
        self.open()
    }

    #[inline]
    fn close_array(&mut self, open: Self::Open) {
        let members = self.close(open);
        let items = self.arena.alloc_slice_fill_iter(members.iter().map(|(_, value)| *value));
        self.value(Value::Array(items));
    }

    #[inline]
    fn open_object(&mut self) -> Self::Open {
        self.open()
    }

    #[inline]
    fn close_object(&mut self, open: Self::Open) {
        let members = self.close(open);
        self.value(Value::from_members(members));
    }

    fn clear(&mut self) {
        self.members.clear();
    }
}
