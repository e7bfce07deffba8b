//! The record's fields, each part decoded on first use.

use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};
use ksift_formats::{DecodeError, Fields, Part, SchemaId, Value};

use super::{Evaluator, Outcome, Stop};
use crate::kjq::ast::Field;
use crate::path::Root;

const WHOLE: [(&str, Field); 7] = [
    ("topic", Field::Topic),
    ("partition", Field::Partition),
    ("offset", Field::Offset),
    ("timestamp", Field::Timestamp),
    ("key", Field::Part(Root::Key)),
    ("value", Field::Part(Root::Value)),
    ("headers", Field::Part(Root::Headers)),
];

impl<'a> Evaluator<'a, '_> {
    /// The undecodable part that was met. Bad data is named ahead of a missing schema, since it
    /// settles that a filter does not match.
    #[inline]
    pub fn damage(&self) -> Option<&(Part, DecodeError)> {
        self.damage.as_ref()
    }

    /// Finds any damage in the parts that the expression names but did not reach.
    pub fn read_remaining_parts(&mut self) {
        let named = self.reads.parts();
        for (root, named) in Root::ALL.into_iter().zip([named.key, named.value, named.headers]) {
            if named {
                _ = self.part(root);
            }
        }
    }

    /// Makes undecodable the parts that were read as bytes but may have a schema. Gives whether
    /// there were any.
    #[inline]
    pub fn withdraw_doubtful_parts(&mut self) -> bool {
        let mut any = false;
        for (root, part) in [(Root::Key, Part::Key), (Root::Value, Part::Value)] {
            if matches!(self.parts[root as usize], Some(Ok(Value::Bytes(_))))
                && let Some(doubt) = self.decoder.doubt(self.record, part)
            {
                self.parts[root as usize] = Some(Err(Stop::Undecodable));
                self.damage.get_or_insert((part, doubt));
                any = true;
            }
        }
        any
    }

    pub(super) fn field(&mut self, field: Field) -> Outcome<Value<'a>> {
        let record = self.record;
        let length = |bytes: Option<&[u8]>| bytes.map(|bytes| bytes.len() as i64);
        let or_null = |number: Option<i64>| number.map_or(Value::Null, Value::from);
        Ok(match field {
            Field::Part(root) => *self.part(root)?,
            Field::Topic => Value::Text(record.topic),
            Field::Partition => i64::from(record.partition).into(),
            Field::Offset => record.offset.into(),
            Field::Timestamp => {
                or_null(Some(record.timestamp).filter(|&timestamp| timestamp != -1))
            }
            Field::Size => {
                [record.key, record.value].into_iter().filter_map(length).sum::<i64>().into()
            }
            Field::KeySize => or_null(length(record.key)),
            Field::ValueSize => or_null(length(record.value)),
            Field::KeySchemaId => self.schema_id(Part::Key),
            Field::ValueSchemaId => self.schema_id(Part::Value),
            Field::Whole => {
                let mut members = ArenaVec::with_capacity_in(WHOLE.len(), self.arena);
                for (name, field) in WHOLE {
                    members.push((name, self.field(field)?));
                }
                Value::Object(members.into_bump_slice())
            }
        })
    }

    fn schema_id(&mut self, part: Part) -> Value<'a> {
        match self.decoder.schema_id(self.record, part) {
            None => Value::Null,
            Some(SchemaId::Id(id)) => i64::from(id).into(),
            Some(guid) => Value::Text(self.arena.alloc_str(&guid.to_string())),
        }
    }

    #[inline]
    pub fn part(&mut self, root: Root) -> Outcome<&'a Value<'a>> {
        if let Some(known) = self.parts[root as usize] {
            return known;
        }
        let value = match root {
            Root::Key => self.decode(Part::Key, &self.reads.key),
            Root::Value => self.decode(Part::Value, &self.reads.value),
            Root::Headers => self.headers(),
        };
        self.parts[root as usize] = Some(value);
        value
    }

    /// The decoder writes its result straight into the arena: moving a value that was just written
    /// stalls the processor for longer than the rest of a simple filter takes.
    #[inline]
    fn decode(&mut self, part: Part, fields: &Fields) -> Outcome<&'a Value<'a>> {
        let arena = self.arena;
        match arena.alloc_try_with(|| self.decoder.select(self.record, part, fields, arena)) {
            Ok(value) => Ok(value),
            Err(error) => {
                if self.damage.as_ref().is_none_or(|(_, known)| known.is_schema_unavailable()) {
                    self.damage = Some((part, error));
                }
                Err(Stop::Undecodable)
            }
        }
    }

    /// Only the last header of each name is decoded, and only if the expression reads it.
    #[inline(never)]
    fn headers(&mut self) -> Outcome<&'a Value<'a>> {
        let (arena, headers) = (self.arena, self.record.headers);
        let wanted =
            (0..headers.len()).rev().filter(|&index| self.reads.wants_header(headers[index].name));
        let mut places = ArenaVec::from_iter_in(wanted, arena);
        places.sort_by_key(|&index| headers[index].name);
        places.dedup_by_key(|index| headers[*index].name);
        places.sort_unstable();
        let mut members = ArenaVec::with_capacity_in(places.len(), arena);
        for index in places {
            let name = headers[index].name;
            let lossy = |_| ArenaString::from_utf8_lossy_in(name, arena).into_bump_str();
            let value = *self.decode(Part::Header(index), &Fields::ALL)?;
            members.push((str::from_utf8(name).unwrap_or_else(lossy), value));
        }
        Ok(arena.alloc(Value::object(members, arena)))
    }
}
