//! What a payload's frame names, told without decoding it.

use crate::cursor::Cursor;
use crate::frame::Frame;
use crate::protobuf::take_indexes;
use crate::schema::Definition;
use crate::{Part, Record, SchemaId, Sources};

impl Record<'_> {
    /// The schema that `part` names, unless it is a number or other data that only looks framed.
    #[inline]
    pub fn seeming_schema(&self, part: Part) -> Option<SchemaId> {
        Frame::find(self, part, self.bytes(part)?)?.schema_id()
    }
}

impl Sources {
    /// The Protobuf type of `part`, if it is not the first of its registered schema.
    pub fn message_type(&self, record: &Record<'_>, part: Part) -> Option<String> {
        let frame = Frame::find(record, part, record.bytes(part)?)?;
        let indexes = frame.indexes.or_else(|| take_indexes(&mut Cursor(frame.body)).ok())?;
        if matches!(indexes, [] | [0] | [2, 0]) {
            return None;
        }
        let schema =
            self.registry()?.schema(frame.schema_id()?, &part.subject(record.topic)).ok()?;
        let Definition::Protobuf(protobuf) = &schema.definition else { return None };
        Some(protobuf.full_name(protobuf.message_at(indexes).ok()?).to_owned())
    }
}
