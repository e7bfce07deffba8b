//! An archive's records, a partition at a time.

use std::collections::HashMap;
use std::sync::Arc;

use ksift_formats::{
    Decoder, Decoders, Formats, Header, Part, Record, SchemaId, SchemaText, Sources,
};
use ksift_kafka::batch::{Batches, Damage, MAX_BATCH_ITEMS, Unpacker};

use super::{Error, Source};
use crate::Status;
use crate::archive::{self, Archive, Block};
use crate::write::{Draft, DraftHeader, Payload};

pub(super) struct Archived {
    archive: Arc<Archive>,
    /// Each with the place of its topic, and its partition.
    blocks: std::vec::IntoIter<(usize, i32, Block)>,
    drafts: std::vec::IntoIter<Draft>,
    count: u64,
    has_uncommitted: bool,
    unpacker: Unpacker,
    schemas: Schemas,
}

struct Schemas {
    decoder: Decoder,
    /// By id, and then by subject.
    texts: HashMap<SchemaId, HashMap<String, Arc<SchemaText>>>,
}

impl Archived {
    pub fn new(archive: Arc<Archive>) -> Self {
        let mut blocks = Vec::new();
        for (place, topic) in archive.manifest.topics.iter().enumerate() {
            for (partition, own) in (0..).zip(&topic.partitions) {
                blocks.extend(own.iter().map(|&block| (place, partition, block)));
            }
        }
        let is_committed = |(.., block): &(_, _, Block)| block.status == Status::Committed;
        let has_uncommitted = !blocks.iter().all(is_committed);
        blocks.retain(is_committed);

        let mut texts: HashMap<_, HashMap<_, _>> = HashMap::new();
        for saved in archive.manifest.schemas.iter().cloned() {
            texts.entry(saved.id).or_default().insert(saved.subject, Arc::new(saved.schema));
        }
        let registry = archive.registry.clone();
        let sources = registry.into_iter().fold(Sources::default(), Sources::with_registry);
        let decoders = Decoders::new(Formats::default(), &sources).expect("Auto needs nothing");
        Self {
            archive,
            blocks: blocks.into_iter(),
            drafts: Vec::new().into_iter(),
            count: 0,
            has_uncommitted,
            unpacker: Unpacker::default(),
            schemas: Schemas { decoder: decoders.decoder(), texts },
        }
    }
}

impl Source for Archived {
    fn next(&mut self) -> Result<Option<(u64, Draft)>, Error> {
        loop {
            if let Some(draft) = self.drafts.next() {
                self.count += 1;
                return Ok(Some((self.count, draft)));
            }
            let Some((topic, partition, block)) = self.blocks.next() else { return Ok(None) };
            let topic = &self.archive.manifest.topics[topic].name;
            let place = Record { topic, partition, ..Record::default() };
            let drafts = self
                .archive
                .batch(&block)?
                .ok_or(Damage::Checksum)
                .and_then(|bytes| self.schemas.drafts(&bytes, place, &mut self.unpacker));
            let damaged = |damage| {
                let Block { first, last, .. } = block;
                let place = format!("{topic} partition {partition}, offsets {first}..{last}");
                archive::Error::Damaged(format!("{place}: {damage}"))
            };
            self.drafts = drafts.map_err(damaged)?.into_iter();
        }
    }

    fn notices(&self) -> Vec<String> {
        let notice = "left out: the archive's aborted and pending records";
        Vec::from_iter(self.has_uncommitted.then(|| notice.to_owned()))
    }
}

impl Schemas {
    /// The records of a batch that lay at `place`.
    fn drafts(
        &mut self,
        batch: &[u8],
        place: Record<'_>,
        unpacker: &mut Unpacker,
    ) -> Result<Vec<Draft>, Damage> {
        let records = unpacker.records(Batches::new(batch).next().ok_or(Damage::Length)??)?;
        let (mut drafts, mut items) = (Vec::new(), 0);
        for stored in records {
            let stored = stored?;
            let headers =
                stored.headers().map(|header| header.map(|(name, value)| Header { name, value }));
            let headers = headers.take(MAX_BATCH_ITEMS).collect::<Result<Vec<_>, _>>()?;
            items += 1 + headers.len();
            if items > MAX_BATCH_ITEMS {
                return Err(Damage::TooMany);
            }
            let record =
                Record { key: stored.key, value: stored.value, headers: &headers, ..place };
            let header = |header: &Header<'_>| DraftHeader {
                name: header.name.to_vec(),
                value: header.value.map_or(Payload::Null, Payload::bytes),
            };
            drafts.push(Draft {
                key: self.payload(&record, Part::Key),
                value: self.payload(&record, Part::Value),
                headers: headers.iter().map(header).collect(),
                partition: Some(place.partition),
                timestamp: Some(stored.timestamp).filter(|&timestamp| timestamp >= 0),
            });
        }
        Ok(drafts)
    }

    fn payload(&mut self, record: &Record<'_>, part: Part) -> Payload {
        let Some(bytes) = record.bytes(part) else { return Payload::Null };
        let saved = record.seeming_schema(part).and_then(|id| self.texts.get(&id));
        // A number can look like a frame, and must not have its "id" rewritten.
        let schema = saved.and_then(|texts| texts.get(&part.subject(record.topic)));
        let schema = schema.filter(|_| self.decoder.schema_id(record, part).is_some());
        Payload::Bytes { bytes: bytes.to_vec(), schema: schema.cloned() }
    }
}
