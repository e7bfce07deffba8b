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

    pub fn headers(&self) -> impl Iterator<Item = Header<'_>> + Clone {
        self.headers.iter().map(|(name, value)| Header { name, value: value.as_deref() })
    }

    pub fn bytes_mut(&mut self, part: Part) -> &mut Option<Vec<u8>> {
        match part {
            Part::Key => &mut self.key,
            Part::Value => &mut self.value,
            Part::Header(index) => &mut self.headers[index].1,
        }
    }

    /// `headers` are its own.
    pub fn as_record<'a>(&'a self, headers: &'a [Header<'a>]) -> Record<'a> {
        Record {
            key: self.key.as_deref(),
            value: self.value.as_deref(),
            headers,
            ..Record::default()
        }
    }

    /// The schema that `part` seems to name.
    pub fn schema_id(&self, part: Part) -> Option<SchemaId> {
        self.as_record(&Vec::from_iter(self.headers())).seeming_schema(part)
    }

    /// Puts the `prefix` that an encoder gave `part` where readers will look for it. They believe a
    /// header that names the schema, and then expect no prefix; and only a header can hold a GUID.
    pub fn place_prefix(&mut self, part: Part, prefix: &[u8]) {
        let (Some(name), Some((id, _))) = (header_name(part), confluent_header(prefix)) else {
            return;
        };
        match (self.schema_header(part), id) {
            (Some(header), _) => prefix.clone_into(header),
            (None, SchemaId::Guid(_)) => self.headers.push((name.into(), Some(prefix.into()))),
            (None, SchemaId::Id(_)) => return,
        }
        if let Some(bytes) = self.bytes_mut(part) {
            bytes.drain(..prefix.len());
        }
    }

    /// Makes `part` name the schema `id` in place of the one that it names now.
    pub fn rename_schema(&mut self, part: Part, id: SchemaId) {
        let frame = match self.schema_header(part) {
            Some(header) => Some(header),
            None => self.bytes_mut(part).as_mut(),
        };
        if let Some(frame) = frame
            && let Some((_, rest)) = confluent_header(frame)
        {
            frame.splice(..frame.len() - rest.len(), prefix(id));
        }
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
