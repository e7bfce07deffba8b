//! Records that were found, made ready to be sent again as they are or after editing.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use ksift_formats::{Arena, Decoder, Format, Formats, Outgoing, Part, Record, SchemaId, Value};

use super::subjects::rank;
use super::translate::{SourceSchemas, Translator, crosses_registries};
use super::{Draft, DraftHeader, Encoding, Error, Payload, Template, TemplateHeader, Typed};
use crate::lookup::{self, Places};
use crate::output::{RowWriter, TextStyle, text_of};
use crate::{Cluster, Found, Limits, Plan, Query, Render};

/// They are all held in memory. A replay is not.
const MAX_BYTES: usize = 128 << 20;

#[derive(Debug, Clone)]
pub struct Original {
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    pub timestamp: i64,
    /// Its bytes and its partition. A part that is not edited is sent from here.
    pub exact: Draft,
    /// The whole text of each part, with the format and the subject that would write it again.
    pub typed: Template,
}

/// Reads the records at `places` in `from`, which are to be sent to `topic` in `to`. Each
/// partition's come in order of offset. It is an error if one is gone.
pub async fn originals(
    from: &Cluster,
    to: &Cluster,
    topic: &str,
    places: Vec<Places>,
    formats: &Formats,
) -> Result<Vec<Original>, Error> {
    let mut retyper = Retyper {
        from,
        to,
        topic,
        schemas: SourceSchemas::new(from, formats),
        translator: Translator::new(to),
        encodings: Vec::new(),
    };
    let (mut originals, mut bytes) = (Vec::new(), 0);
    for run in lookup::runs(places) {
        let plan =
            Plan::search(from, Query { formats: formats.clone(), ..run.query() }, None).await?;
        from.require_unmasked(&run.topic)?;
        let mut decoder = plan.scope.decoders.decoder();
        let copier = Arc::new(Copier { run, kept: Mutex::new((BTreeMap::new(), bytes)) });
        let (_, summary) = plan.run(Some(copier.clone()), Limits::default()).finish().await;
        let (copies, total) = std::mem::take(&mut *copier.kept.lock().expect("not poisoned"));
        bytes = total;
        if bytes > MAX_BYTES {
            let reason = format!("the records hold over {} MiB: replay them", MAX_BYTES >> 20);
            return Err(crate::Error::contradiction("places", &reason).into());
        }
        let Places { topic, partition, offsets } = &copier.run;
        for &offset in offsets {
            let Some((timestamp, copy)) = copies.get(&offset) else {
                let gone = format!("offset {offset} of {topic} partition {partition}: it is gone");
                return Err(Error::Unread(
                    summary.problems.first().map_or(gone, |it| it.to_string()),
                ));
            };
            let headers = Vec::from_iter(copy.headers());
            let (partition, timestamp) = (*partition, *timestamp);
            let record = Record { topic, partition, offset, timestamp, ..copy.as_record(&headers) };
            originals.push(retyper.original(&record, &mut decoder)?);
        }
    }
    Ok(originals)
}

/// Copies the records of a run, by offset and with their timestamps, and counts their bytes.
struct Copier {
    run: Places,
    kept: Mutex<(Copies, usize)>,
}

type Copies = BTreeMap<i64, (i64, Outgoing)>;

impl Render for Copier {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        Box::new(|found: &Found<'_>, _: &mut Decoder, _: &mut Vec<u8>| {
            let Record { offset, timestamp, .. } = found.record;
            if self.run.offsets.binary_search(&offset).is_ok() {
                let (copies, bytes) = &mut *self.kept.lock().expect("not poisoned");
                if *bytes <= MAX_BYTES && !copies.contains_key(&offset) {
                    *bytes += found.size();
                    copies.insert(offset, (timestamp, Outgoing::copy_of(&found.record)));
                }
            }
            false
        })
    }
}

struct Retyper<'a> {
    from: &'a Cluster,
    to: &'a Cluster,
    topic: &'a str,
    schemas: SourceSchemas,
    translator: Translator,
    /// How to write by each of the destination's schemas that has been met.
    encodings: Vec<((SchemaId, Part), Encoding)>,
}

impl Retyper<'_> {
    fn original(&mut self, record: &Record<'_>, decoder: &mut Decoder) -> Result<Original, Error> {
        let mut both = |part| self.part(record, part, decoder);
        let (key, value) = (both(Part::Key)?, both(Part::Value)?);
        let partition = Some(record.partition);
        let mut exact = Draft { key: key.0, value: value.0, partition, ..Draft::default() };
        let mut typed = Template { key: key.1, value: value.1, headers: Vec::new() };
        for (index, header) in record.headers.iter().enumerate() {
            let (bytes, value) = both(Part::Header(index))?;
            exact.headers.push(DraftHeader { name: header.name.to_vec(), value: bytes });
            let name = String::from_utf8_lossy(header.name).into_owned();
            typed.headers.push(TemplateHeader { name, value });
        }
        let Record { topic, partition, offset, timestamp, .. } = *record;
        Ok(Original { topic: topic.to_owned(), partition, offset, timestamp, exact, typed })
    }

    fn part(
        &mut self,
        record: &Record<'_>,
        part: Part,
        decoder: &mut Decoder,
    ) -> Result<(Payload, Option<Typed>), Error> {
        let Some(bytes) = record.bytes(part) else { return Ok((Payload::Null, None)) };
        let (decoded, arena) = (decoder.decode(record, part), Arena::new());
        let is_header = matches!(part, Part::Header(_));
        let (mut id, mut schema) = (decoded.schema_id, None);
        if !is_header
            && crosses_registries(self.from, self.to)
            && self.translator.needs_look_up(record, part)
            && let Some((old, text)) = self.schemas.named_by(record, part)?
        {
            // If the destination lacks it, that is an error only when these bytes are sent.
            id = self.translator.find(&text, old, self.topic, part).ok();
            schema = Some(text);
        }
        let format = decoded.format.parse().ok().filter(Format::can_write);
        let typed = match (text_of(&decoded, TextStyle::Raw, &arena), format) {
            (Value::Text(text), Some(format)) => {
                let id = id.filter(|_| format.schema_kind().is_some());
                let mut named = id.map(|id| self.encoding(id, part)).unwrap_or_default();
                let message_type =
                    self.from.sources.message_type(record, part).or(named.message_type.take());
                Typed {
                    text: text.to_owned(),
                    encoding: Encoding { format, message_type, ..named },
                }
            }
            _ => Typed { text: BASE64_STANDARD.encode(bytes), encoding: Format::Base64.into() },
        };
        Ok((Payload::Bytes { bytes: bytes.to_vec(), schema }, Some(typed)))
    }

    /// The schema `id`, its first type, and the likeliest of its subjects if the registry tells.
    fn encoding(&mut self, id: SchemaId, part: Part) -> Encoding {
        if let Some((_, known)) = self.encodings.iter().find(|(key, _)| *key == (id, part)) {
            return known.clone();
        }
        let registry = self.to.sources.registry();
        let versions = registry.and_then(|it| it.versions_of(id, &part.subject(self.topic)).ok());
        let versions = versions.unwrap_or_default();
        let names = versions.iter().map(|version| version.subject.clone()).collect();
        let subject = rank(names, self.topic, part).into_iter().next().map(|best| best.name);
        let found = versions.iter().find(|version| Some(&version.subject) == subject.as_ref());
        let version = found.map(|found| found.version);
        let by_id = Encoding { schema_id: Some(id), ..Encoding::default() };
        let encoder = by_id.encoder(self.to, self.topic, part).ok();
        let message_type = encoder.and_then(|it| it.message_type().map(str::to_owned));
        let encoding = Encoding { subject, version, message_type, ..by_id };
        self.encodings.push(((id, part), encoding.clone()));
        encoding
    }
}
