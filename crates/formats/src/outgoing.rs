//! A record's bytes on their way to Kafka, and the changes to how they name their schemas.

use crate::frame::{confluent_header, prefix};
use crate::{Header, Part, Record, SchemaId};

/// The owned counterpart of a [`Record`]'s key, value and headers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outgoing {
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    pub headers: Vec<(Vec<u8>, Option<Vec<u8>>)>,
}

impl Outgoing {
    pub fn copy_of(record: &Record<'_>) -> Self {
        let copy = |header: &Header<'_>| (header.name.to_vec(), header.value.map(Vec::from));
        Self {
            key: record.key.map(Vec::from),
            value: record.value.map(Vec::from),
            headers: record.headers.iter().map(copy).collect(),
        }
    }

    pub fn headers(&self) -> impl ExactSizeIterator<Item = Header<'_>> + Clone {
        self.headers.iter().map(|(name, value)| Header { name, value: value.as_deref() })
    }

    pub fn bytes_mut(&mut self, part: Part) -> &mut Option<Vec<u8>> {
        match part {
            Part::Key => &mut self.key,
            Part::Value => &mut self.value,
            Part::Header(index) => &mut self.headers[index].1,
        }
    }

    /// Puts the `prefix` that an encoder gave `part` where readers will look for it. They believe a
    /// header that names the schema, and then expect no prefix; and only a header can hold a GUID.
    pub fn place_prefix(&mut self, part: Part, prefix: &[u8]) {
        let Some(name) = header_name(part) else { return };
        match (self.schema_header(part), confluent_header(prefix)) {
            (Some(header), Some(_)) => *header = prefix.to_vec(),
            (None, Some((SchemaId::Guid(_), _))) => {
                self.headers.push((name.to_vec(), Some(prefix.to_vec())));
            }
            (Some(_), None) => return self.headers.retain(|(other, _)| other != name),
            (None, _) => return,
        }
        self.bytes_mut(part).as_mut().map(|bytes| bytes.drain(..prefix.len()).count());
    }

    /// Makes `part` name the schema `id` in place of the one that it names now, or `guid` in place
    /// of a GUID. It gives whether that changed anything.
    pub fn rename_schema(&mut self, part: Part, id: u32, guid: Option<SchemaId>) -> bool {
        let frame = match self.schema_header(part) {
            Some(header) => Some(header),
            None => self.bytes_mut(part).as_mut().filter(|bytes| bytes.starts_with(&[0])),
        };
        let Some(frame) = frame else { return false };
        let Some((old, rest)) = confluent_header(frame) else { return false };
        let new = guid.filter(|_| matches!(old, SchemaId::Guid(_))).unwrap_or(SchemaId::Id(id));
        frame.splice(..frame.len() - rest.len(), prefix(new));
        old != new
    }

    /// The value of the header that names the schema of `part`.
    fn schema_header(&mut self, part: Part) -> Option<&mut Vec<u8>> {
        let wanted = header_name(part)?;
        let named = self.headers.iter_mut().rev().filter(|(name, _)| name == wanted);
        named
            .filter_map(|(_, value)| value.as_mut())
            .find(|value| confluent_header(value).is_some())
    }
}

fn header_name(part: Part) -> Option<&'static [u8]> {
    match part {
        Part::Key => Some(b"__key_schema_id"),
        Part::Value => Some(b"__value_schema_id"),
        Part::Header(_) => None,
    }
}
