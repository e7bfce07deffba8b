//! Reads Avro, building what is wanted and checking the rest.

use bumpalo::collections::String as ArenaString;
use uuid::Uuid;

use super::{Avro, Branch, DURATION_PARTS, Meaning, Notation, RecordType, Type};
use crate::cursor::{Cursor, check_utf8, utf8};
use crate::fault::{Fault, deeper};
use crate::sink::{Sink, TreeSink};
use crate::value::{Clock, MAX_DECIMAL_SIZE};
use crate::{Arena, Fields, Value};

/// Nulls and empty records take no bytes, so a tiny payload could ask for endless work. A payload
/// may hold this many values, and [`VALUES_PER_BYTE`] more for each of its bytes.
const FREE_VALUES: u64 = 100_000;
const VALUES_PER_BYTE: u64 = 16;

impl Avro {
    /// Reads one value, which must use every byte.
    pub fn read<'a>(
        &self,
        bytes: &'a [u8],
        notation: Notation,
        fields: &Fields,
        sink: &mut impl Sink<'a>,
    ) -> Result<(), Fault> {
        let mut reader = self.reader::<true>(bytes, notation);
        reader.read(&self.root, fields, 0, sink)?;
        reader.input.finish()
    }

    /// What the plain notation has at a `path` through records, provided that `bytes` are sound.
    /// Nothing after it is read.
    #[inline]
    pub fn peek<'a>(
        &self,
        bytes: &'a [u8],
        path: &[String],
        arena: &'a Arena,
    ) -> Option<Value<'a>> {
        let mut reader = self.reader::<false>(bytes, Notation::Plain);
        let mut kind = &self.root;
        for name in path {
            if let Type::Union(branches) = kind {
                kind = &reader.choice(branches, "union branch").ok()?.kind;
            }
            let fields = match kind {
                Type::Record(index) => &self.records[*index].fields[..],
                Type::Null => &[],
                _ => return None,
            };
            let Some(place) = fields.iter().rposition(|field| *field.name.text == **name) else {
                return Some(Value::Null);
            };
            for field in &fields[..place] {
                reader.skip(&field.kind, 0).ok()?;
            }
            kind = &fields[place].kind;
        }
        let mut sink = TreeSink::new(arena);
        reader.read(kind, &Fields::ALL, 0, &mut sink).ok()?;
        Some(sink.finish())
    }

    #[inline(always)]
    fn reader<'a, const CHECKS_TEXT: bool>(
        &self,
        bytes: &'a [u8],
        notation: Notation,
    ) -> Reader<'a, '_, CHECKS_TEXT> {
        let allowance = FREE_VALUES + VALUES_PER_BYTE * bytes.len() as u64;
        Reader { records: &self.records, input: Cursor(bytes), notation, allowance }
    }
}

struct Reader<'a, 's, const CHECKS_TEXT: bool> {
    records: &'s [RecordType],
    input: Cursor<'a>,
    notation: Notation,
    allowance: u64,
}

impl<'a, 's, const CHECKS_TEXT: bool> Reader<'a, 's, CHECKS_TEXT> {
    #[inline(always)]
    fn read_or_skip(
        &mut self,
        kind: &'s Type,
        wanted: Option<&Fields>,
        depth: usize,
        sink: &mut impl Sink<'a>,
    ) -> Result<(), Fault> {
        match wanted {
            Some(fields) => self.read(kind, fields, depth, sink),
            None => self.skip(kind, depth),
        }
    }

    fn read(
        &mut self,
        kind: &'s Type,
        fields: &Fields,
        depth: usize,
        sink: &mut impl Sink<'a>,
    ) -> Result<(), Fault> {
        match kind {
            Type::Null => sink.value(Value::Null),
            Type::Boolean => sink.value(Value::Bool(self.boolean()?)),
            Type::Int(clock) => {
                sink.value(self.int().map(|n| self.count(n, *clock, sink.arena()))?)
            }
            Type::Long(clock) => {
                let count = self.input.zigzag()?;
                sink.value(self.count(count, *clock, sink.arena()));
            }
            Type::Float => sink.value(f32::from_le_bytes(self.input.array()?).into()),
            Type::Double => sink.value(f64::from_le_bytes(self.input.array()?).into()),
            Type::String { .. } => sink.utf8(self.string()?),
            Type::Bytes { size, meaning } => {
                let bytes = self.binary(*size, *meaning)?;
                sink.value(show_bytes(bytes, *meaning, self.notation, sink.arena()));
            }
            Type::Enum(symbols) => sink.symbol(self.choice(symbols, "enum symbol")?),
            Type::Union(branches) => {
                let branch = self.choice(branches, "union branch")?;
                self.branch(branch, fields, deeper(depth)?, sink)?;
            }
            Type::Array(item) => {
                let open = sink.open_array();
                let (wanted, depth) = (fields.element(), deeper(depth)?);
                self.blocks(|reader| reader.read_or_skip(item, wanted, depth, sink))?;
                sink.close_array(open);
            }
            Type::Map(item) => {
                let open = sink.open_object();
                let depth = deeper(depth)?;
                self.blocks(|reader| {
                    let key = utf8(reader.bytes(None)?)?;
                    let wanted = fields.member(key.as_bytes()).inspect(|_| sink.key(key));
                    reader.read_or_skip(item, wanted, depth, sink)
                })?;
                sink.close_object(open);
            }
            Type::Record(index) => {
                let open = sink.open_object();
                let depth = deeper(depth)?;
                for field in &self.record(*index)?.fields {
                    let name = &field.name;
                    let wanted = fields.member(name.text.as_bytes()).inspect(|_| sink.name(name));
                    self.read_or_skip(&field.kind, wanted, depth, sink)
                        .map_err(|fault| fault.in_field(&name.text))?;
                }
                sink.close_object(open);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn branch(
        &mut self,
        Branch { tag, kind }: &'s Branch,
        fields: &Fields,
        depth: usize,
        sink: &mut impl Sink<'a>,
    ) -> Result<(), Fault> {
        if self.notation == Notation::Plain || matches!(kind, Type::Null) {
            return self.read(kind, fields, depth, sink);
        }
        let open = sink.open_object();
        let wanted = fields.member(tag.text.as_bytes()).inspect(|_| sink.name(tag));
        self.read_or_skip(kind, wanted, depth, sink)?;
        sink.close_object(open);
        Ok(())
    }

    /// Fails exactly where [`Self::read`] would.
    #[inline(always)]
    fn skip(&mut self, kind: &'s Type, depth: usize) -> Result<(), Fault> {
        match kind {
            Type::Null => Ok(()),
            Type::Boolean => self.boolean().map(drop),
            Type::Int(_) => self.int().map(drop),
            Type::Long(_) => self.input.varint().map(drop),
            Type::Float => self.input.take(4).map(drop),
            Type::Double => self.input.take(8).map(drop),
            Type::String { .. } => self.string().map(drop),
            Type::Bytes { size, meaning } => self.binary(*size, *meaning).map(drop),
            Type::Enum(symbols) => self.choice(symbols, "enum symbol").map(drop),
            Type::Union(branches) => self.skip_union(branches, deeper(depth)?),
            Type::Array(item) => self.skip_items(item, false, deeper(depth)?),
            Type::Map(item) => self.skip_items(item, true, deeper(depth)?),
            Type::Record(index) => self.skip_record(*index, deeper(depth)?),
        }
    }

    #[inline(never)]
    fn skip_union(&mut self, branches: &'s [Branch], depth: usize) -> Result<(), Fault> {
        let branch = self.choice(branches, "union branch")?;
        self.skip(&branch.kind, depth)
    }

    #[inline(never)]
    fn skip_items(&mut self, item: &'s Type, keyed: bool, depth: usize) -> Result<(), Fault> {
        self.blocks(|reader| {
            if keyed {
                reader.string()?;
            }
            reader.skip(item, depth)
        })
    }

    #[inline(never)]
    fn skip_record(&mut self, index: usize, depth: usize) -> Result<(), Fault> {
        for field in &self.record(index)?.fields {
            self.skip(&field.kind, depth).map_err(|fault| fault.in_field(&field.name.text))?;
        }
        Ok(())
    }

    /// Arrays and maps come in counted blocks. A negative count is followed by the block's size.
    #[inline(always)]
    fn blocks(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut index = 0;
        loop {
            let count = self.input.zigzag()?;
            if count == 0 {
                return Ok(());
            }
            if count < 0 {
                self.input.varint()?;
            }
            self.spend(count.unsigned_abs())?;
            for _ in 0..count.unsigned_abs() {
                item(self).map_err(|fault| fault.in_element(index))?;
                index += 1;
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, index: usize) -> Result<&'s RecordType, Fault> {
        let record = &self.records[index];
        self.spend(record.fields.len() as u64).map(|()| record)
    }

    #[inline(always)]
    fn spend(&mut self, values: u64) -> Result<(), Fault> {
        let excess = || Fault::new("far more values are declared than the payload has bytes");
        self.allowance = self.allowance.checked_sub(values).ok_or_else(excess)?;
        Ok(())
    }

    #[inline(always)]
    fn boolean(&mut self) -> Result<bool, Fault> {
        match self.input.array()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            _ => Err(Fault::new("a boolean is neither 0 nor 1")),
        }
    }

    #[inline(always)]
    fn int(&mut self) -> Result<i64, Fault> {
        let int = i32::try_from(self.input.zigzag()?);
        int.map(i64::from).map_err(|_| Fault::new("an int exceeds 32 bits"))
    }

    #[inline(always)]
    fn bytes(&mut self, size: Option<u32>) -> Result<&'a [u8], Fault> {
        let length = match size {
            Some(size) => size.into(),
            None => self.unsigned()?,
        };
        self.input.take(length)
    }

    #[inline]
    fn binary(&mut self, size: Option<u32>, meaning: Meaning) -> Result<&'a [u8], Fault> {
        match (self.bytes(size)?, meaning) {
            (bytes, Meaning::Decimal { .. }) if bytes.len() > MAX_DECIMAL_SIZE => {
                Err(Fault::new(format_args!("a decimal is over {MAX_DECIMAL_SIZE} bytes")))
            }
            (bytes, _) => Ok(bytes),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<&'a [u8], Fault> {
        let bytes = self.bytes(None)?;
        if CHECKS_TEXT { check_utf8(bytes).map(|()| bytes) } else { Ok(bytes) }
    }

    /// A length or an index. The rotation turns a negative one into one that is far too large.
    #[inline(always)]
    fn unsigned(&mut self) -> Result<u64, Fault> {
        Ok(self.input.varint()?.rotate_right(1))
    }

    #[inline(always)]
    fn choice<T>(&mut self, choices: &'s [T], what: &'static str) -> Result<&'s T, Fault> {
        let chosen = usize::try_from(self.unsigned()?).ok().and_then(|index| choices.get(index));
        chosen.ok_or_else(|| Fault::new(format_args!("no such {what}")))
    }

    #[inline(always)]
    fn count(&self, count: i64, clock: Option<Clock>, arena: &'a Arena) -> Value<'a> {
        match (clock, self.notation) {
            (Some(clock), Notation::Plain) => clock.show(count, arena),
            _ => count.into(),
        }
    }
}

fn show_bytes<'a>(
    bytes: &[u8],
    meaning: Meaning,
    notation: Notation,
    arena: &'a Arena,
) -> Value<'a> {
    let readable = match (notation, meaning) {
        (Notation::Strict, _) => {
            let latin1 = ArenaString::from_iter_in(bytes.iter().copied().map(char::from), arena);
            Some(Value::Text(latin1.into_bump_str()))
        }
        (_, Meaning::Opaque) => None,
        (_, Meaning::Decimal { scale, .. }) => Value::decimal(bytes, scale.into(), arena),
        (_, Meaning::Uuid) => Uuid::from_slice(bytes).ok().map(|uuid| Value::uuid(uuid, arena)),
        (_, Meaning::Duration) => {
            let counts = bytes.as_chunks().0.iter().map(|count| u32::from_le_bytes(*count));
            let counts = counts.map(|count| i64::from(count).into());
            Some(Value::object(DURATION_PARTS.into_iter().zip(counts), arena))
        }
    };
    readable.unwrap_or_else(|| Value::base64(bytes, arena))
}
