//! Flat CSV's rows, while it is not yet known which columns the file will have.
//!
//! Every field that any thread meets gets a number in one shared [`Fields`]. A row is its finished
//! cells and the number of each, which is enough to put them in their columns later.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use ksift_formats::{Arena, Decoded, Decoder, Part, Record, Value};

use super::cell::write_cell;
use super::members::{Members, Shape};
use super::style::{text_of, value_of};
use super::{Field, Found, Render, RowWriter, TextStyle};

/// Of fields at every level. A spreadsheet has half as many columns.
pub(crate) const MAX_FIELDS: usize = 32_768;
const MAX_NAME_BYTES: usize = 8 << 20;
/// The parent of a record's own members.
pub(crate) const ROOT: FieldId = 0;
/// Stands for every field past the limits.
pub(crate) const OVERFLOW: FieldId = MAX_FIELDS as FieldId;

pub(crate) type FieldId = u16;

/// The fields met so far, as a tree. An array's items are its members `0`, `1` and so on.
pub(crate) struct Fields {
    pub nodes: Vec<Node>,
    name_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Node {
    pub parent: FieldId,
    pub name: Arc<str>,
    children: HashMap<Arc<str>, FieldId>,
}

impl Fields {
    fn find(&self, parent: FieldId, name: &str) -> Option<(Arc<str>, FieldId)> {
        let (name, id) = self.nodes.get(usize::from(parent))?.children.get_key_value(name)?;
        Some((name.clone(), *id))
    }

    fn add(&mut self, parent: FieldId, name: &str) -> Option<(Arc<str>, FieldId)> {
        let has_room = self.nodes.len() < MAX_FIELDS && self.name_bytes < MAX_NAME_BYTES;
        if has_room && self.find(parent, name).is_none() {
            let (name, id) = (Arc::<str>::from(name), self.nodes.len() as FieldId);
            self.name_bytes += name.len();
            self.nodes[usize::from(parent)].children.insert(name.clone(), id);
            self.nodes.push(Node { parent, name, children: HashMap::new() });
        }
        self.find(parent, name)
    }
}

pub(crate) struct Flat {
    shape: Shape,
    labels: Vec<String>,
    pub fields: RwLock<Fields>,
}

impl Flat {
    pub fn new(shape: Shape) -> Self {
        let fields = RwLock::new(Fields { nodes: vec![Node::default()], name_bytes: 0 });
        Self { labels: shape.labels(), shape, fields }
    }
}

/// A row is the length of its text and the number of its cells, four bytes each; then the cells,
/// each with a comma after it; then an [`Entry`] for each.
pub(crate) struct FlatRow<'a> {
    pub text: &'a [u8],
    entries: &'a [Entry],
}

/// A cell's field, and its length with the comma.
type Entry = [u8; 6];

impl<'a> FlatRow<'a> {
    /// Takes the first row off `rows`.
    #[inline]
    pub fn take(rows: &mut &'a [u8]) -> Option<Self> {
        let mut number = || Some(u32::from_ne_bytes(*rows.split_off(..4)?.first_chunk()?) as usize);
        let (length, cells) = (number()?, number()?);
        let text = rows.split_off(..length)?;
        Some(Self { text, entries: rows.split_off(..cells * size_of::<Entry>())?.as_chunks().0 })
    }

    /// Each cell's field and length.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.entries.iter().map(|&[a, b, length @ ..]| {
            (FieldId::from_ne_bytes([a, b]).into(), u32::from_ne_bytes(length) as usize)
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
}

impl Flattener<'_> {
    #[inline(always)]
    fn next(&mut self, siblings: &mut Siblings, name: &str) -> FieldId {
        let id = match self.guesses.get(siblings.guess) {
            Some(Some((guessed, id))) if **guessed == *name => *id,
            _ => self.look_up(*siblings, name),
        };
        siblings.guess = 2 * usize::from(id) + 1;
        id
    }

    #[inline(never)]
    fn look_up(&mut self, Siblings { parent, guess }: Siblings, name: &str) -> FieldId {
        let fields = &self.flat.fields;
        let known = fields.read().expect("nothing panics under it").find(parent, name);
        let add = || fields.write().expect("nothing panics under it").add(parent, name);
        let Some((name, id)) = known.or_else(add) else { return OVERFLOW };
        self.guesses.resize(self.guesses.len().max(guess + 1), None);
        self.guesses[guess] = Some((name, id));
        id
    }

    #[inline(always)]
    fn top_level(&mut self, name: &str) -> FieldId {
        let mut top = self.top;
        let id = self.next(&mut top, name);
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
                self.out.push(b',');
                let [a, b] = id.to_ne_bytes();
                let [c, d, e, f] = ((self.out.len() - start) as u32).to_ne_bytes();
                self.entries.push([a, b, c, d, e, f]);
            }
        }
    }

    fn container(&mut self, id: FieldId, value: Value<'_>) {
        let mut siblings = Siblings::under(id);
        if let Value::Object(members) = value {
            for &(name, member) in members {
                let id = self.next(&mut siblings, name);
                self.value(id, member);
            }
        } else if let Value::Array(items) = value {
            for (place, &item) in items.iter().enumerate() {
                let id = self.next(&mut siblings, itoa::Buffer::new().format(place));
                self.value(id, item);
            }
        }
    }

    fn child(&mut self, parent: FieldId, name: &str) -> FieldId {
        self.next(&mut Siblings::under(parent), name)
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
        self.member(name, value_of(&decoded.body, style, arena));
    }

    /// The second header called `hop` is `headers.hop.2`.
    fn headers(&mut self, record: &Record<'_>, decoder: &mut Decoder, arena: &Arena) -> bool {
        let mut siblings = Siblings::under(self.top_level(Field::Headers.name()));
        let mut undecodable = false;
        self.repeats.clear();
        for (place, header) in record.headers.iter().enumerate() {
            let mut id = self.next(&mut siblings, &String::from_utf8_lossy(header.name));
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
