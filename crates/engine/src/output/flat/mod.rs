//! Flat CSV's rows, while it is not yet known which columns the file will have.
//!
//! Every field that any thread meets gets a number in one shared [`Fields`]. A row is its finished
//! cells and the number of each, which is enough to put them in their columns later.

mod fields;
mod walk;

use std::sync::{Arc, RwLock};

use ksift_formats::{Arena, Body, Decoded, Decoder, Part, Record, Value};

use fields::FieldId;
pub(crate) use fields::{Fields, MAX_FIELDS, OVERFLOW, ROOT};

use super::cell::write_cell;
use super::members::{Members, Shape};
use super::style::{text_of, value_of};
use super::{Field, Found, Render, RowWriter, TextStyle};

pub(crate) struct Flat {
    shape: Shape,
    labels: Vec<String>,
    pub fields: RwLock<Fields>,
}

impl Flat {
    pub fn new(shape: Shape) -> Self {
        Self { labels: shape.labels(), shape, fields: RwLock::new(Fields::new()) }
    }
}

/// A row is the length of its text and the number of its entries, four bytes each; then the cells,
/// each with a comma after it; then an [`Entry`] for each.
pub(crate) struct FlatRow<'a> {
    pub text: &'a [u8],
    entries: &'a [Entry],
}

/// A cell's field, and its length with the comma. A length of 255 is added to the next entry's.
type Entry = [u8; 3];

impl<'a> FlatRow<'a> {
    /// Takes the first row off `rows`.
    #[inline]
    pub fn take(rows: &mut &'a [u8]) -> Option<Self> {
        let mut number = || Some(u32::from_ne_bytes(*rows.split_off(..4)?.first_chunk()?) as usize);
        let (length, count) = (number()?, number()?);
        let text = rows.split_off(..length)?;
        Some(Self { text, entries: rows.split_off(..count * size_of::<Entry>())?.as_chunks().0 })
    }

    /// Each cell's field and length.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut length = 0;
        self.entries.iter().filter_map(move |&[a, b, more]| {
            length += usize::from(more);
            let field = usize::from(FieldId::from_ne_bytes([a, b]));
            (more < u8::MAX).then(|| (field, std::mem::take(&mut length)))
        })
    }
}

impl Render for Flat {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut describer = self.shape.describer();
        let mut row = Flattener {
            flat: self,
            guesses: Vec::new(),
            top: Siblings::under(ROOT),
            out: Vec::new(),
            entries: Vec::new(),
            repeats: Vec::new(),
            walks: 0,
            last_walks: Vec::new(),
        };
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            let start = out.len();
            out.extend_from_slice(&[0; 8]);
            (row.top, row.out) = (Siblings::under(ROOT), std::mem::take(out));
            let undecodable = describer.describe(found, decoder, &mut row);
            *out = std::mem::take(&mut row.out);
            let sizes = [out.len() - start - 8, row.entries.len()];
            let sizes = sizes.map(|size| (size as u32).to_ne_bytes());
            out[start..start + 8].copy_from_slice(sizes.as_flattened());
            out.extend_from_slice(row.entries.as_flattened());
            row.entries.clear();
            undecodable
        })
    }
}

/// A walk through one field's members.
#[derive(Clone, Copy)]
struct Siblings {
    parent: FieldId,
    /// The place in [`Flattener::guesses`] for the next one.
    guess: usize,
}

impl Siblings {
    #[inline]
    fn under(parent: FieldId) -> Self {
        Self { parent, guess: 2 * usize::from(parent) }
    }
}

struct Flattener<'a> {
    flat: &'a Flat,
    /// For each field, its first member and the member after it, when last seen. Records mostly
    /// repeat their layout, so this spares nearly every field the lock and the hash.
    guesses: Vec<Option<(Arc<str>, FieldId)>>,
    top: Siblings,
    out: Vec<u8>,
    entries: Vec<Entry>,
    /// By field, how many of this record's headers have had its name.
    repeats: Vec<usize>,
    /// The documents walked so far, and by field the last that had it.
    walks: u64,
    last_walks: Vec<u64>,
}

impl Flattener<'_> {
    #[inline(always)]
    fn next(&mut self, siblings: &mut Siblings, name: &[u8]) -> FieldId {
        let id = match self.guesses.get(siblings.guess) {
            Some(Some((guessed, id))) if is_same(guessed.as_bytes(), name) => *id,
            _ => self.look_up(*siblings, name),
        };
        siblings.guess = 2 * usize::from(id) + 1;
        id
    }

    #[inline(never)]
    fn look_up(&mut self, Siblings { parent, guess }: Siblings, name: &[u8]) -> FieldId {
        let (fields, name) = (&self.flat.fields, &String::from_utf8_lossy(name));
        let known = fields.read().expect("nothing panics under it").find(parent, name);
        let add = || fields.write().expect("nothing panics under it").add(parent, name);
        let Some((name, id)) = known.or_else(add) else { return OVERFLOW };
        self.guesses.resize(self.guesses.len().max(guess + 1), None);
        self.last_walks.resize(self.last_walks.len().max(usize::from(id) + 1), 0);
        self.guesses[guess] = Some((name, id));
        id
    }

    #[inline(always)]
    fn top_level(&mut self, name: &str) -> FieldId {
        let mut top = self.top;
        let id = self.next(&mut top, name.as_bytes());
        self.top = top;
        id
    }

    #[inline(always)]
    fn value(&mut self, id: FieldId, value: Value<'_>) {
        match value {
            Value::Object([_, ..]) | Value::Array([_, ..]) => self.container(id, value),
            _ => {
                let start = self.out.len();
                write_cell(value, &mut self.out);
                self.end_cell(id, start);
            }
        }
    }

    #[inline(always)]
    fn end_cell(&mut self, id: FieldId, start: usize) {
        self.out.push(b',');
        let ([a, b], mut length) = (id.to_ne_bytes(), self.out.len() - start);
        while let Some(rest) = length.checked_sub(u8::MAX.into()) {
            self.entries.push([a, b, u8::MAX]);
            length = rest;
        }
        self.entries.push([a, b, length as u8]);
    }

    fn container(&mut self, id: FieldId, value: Value<'_>) {
        let mut siblings = Siblings::under(id);
        if let Value::Object(members) = value {
            for &(name, member) in members {
                let id = self.next(&mut siblings, name.as_bytes());
                self.value(id, member);
            }
        } else if let Value::Array(items) = value {
            for (place, &item) in items.iter().enumerate() {
                let id = self.next(&mut siblings, itoa::Buffer::new().format(place).as_bytes());
                self.value(id, item);
            }
        }
    }

    fn child(&mut self, parent: FieldId, name: &str) -> FieldId {
        self.next(&mut Siblings::under(parent), name.as_bytes())
    }
}

/// Names are short, and a call to compare them would take longer than the rest of their cell.
#[inline(always)]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn by_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    match a.len() {
        length if length != b.len() => false,
        1 | 2 => by_ends::<1>(a, b),
        3 | 4 => by_ends::<2>(a, b),
        5..=8 => by_ends::<4>(a, b),
        9..=16 => by_ends::<8>(a, b),
        _ => a == b,
    }
}

impl Members for Flattener<'_> {
    #[inline(always)]
    fn member(&mut self, name: &'static str, value: Value<'_>) {
        let id = self.top_level(name);
        self.value(id, value);
    }

    #[inline(always)]
    fn part(&mut self, name: &'static str, decoded: &Decoded<'_>, style: TextStyle, arena: &Arena) {
        let id = self.top_level(name);
        match decoded.body {
            Body::Json(json) if style != TextStyle::Sorted && self.walk(id, json, arena) => {}
            ref body => self.value(id, value_of(body, style, arena)),
        }
    }

    /// The second header called `hop` is `headers.hop.2`.
    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool {
        let mut siblings = Siblings::under(self.top_level(Field::Headers.name()));
        let mut undecodable = false;
        self.repeats.clear();
        for (place, header) in record.headers.iter().enumerate() {
            let mut id = self.next(&mut siblings, header.name);
            let slot = usize::from(id);
            self.repeats.resize(self.repeats.len().max(slot + 1), 0);
            self.repeats[slot] += 1;
            if let count @ 2.. = self.repeats[slot] {
                id = self.child(id, itoa::Buffer::new().format(count));
            }
            let decoded = decoder.decode(record, Part::Header(place));
            undecodable |= decoded.error().is_some();
            self.value(id, text_of(&decoded, TextStyle::Raw, arena));
            if matches!(decoded.format, "base64" | "null") {
                let id = self.child(id, "format");
                self.value(id, Value::Text(decoded.format));
            }
        }
        undecodable
    }

    fn selected(&mut self, cells: &[(&str, Value<'_>)]) {
        for (label, &(_, value)) in self.flat.labels.iter().zip(cells) {
            let id = self.top_level(label);
            self.value(id, value);
        }
    }
}
