//! The export of given records, in a given order.
//!
//! They are read partition by partition, so their rows wait in a temporary file for their turn.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use futures_util::{StreamExt, TryStreamExt, stream};
use ksift_formats::Decoder;

use super::framing::Framing;
use super::{Download, Error, Form, Layout};
use crate::lookup::{self, Places};
use crate::output::RowWriter;
use crate::{Cluster, Event, Found, Limits, Plan, Query, Render};

const PIECE_BYTES: usize = 256 << 10;

/// Where one record is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
}

/// Reads the records at `places` again, whole, and fails if any of them is gone. Of `query`, only
/// the formats, the projection and the zone count.
pub async fn rows(
    cluster: &Cluster,
    query: &Query,
    mut places: Vec<Place>,
    form: Form,
    layout: &Layout,
) -> Result<Download, Error> {
    if form == Form::Archive {
        places.sort_unstable();
        places.dedup();
    }
    let runs =
        lookup::runs(Places::of(places.iter().map(|at| (&*at.topic, at.partition, at.offset))));
    let mut topics = Vec::from_iter(runs.iter().map(|run| run.topic.as_str()));
    topics.dedup();
    let plan = |run: &Places| {
        let Query { formats, select, zone, .. } = query.clone();
        Plan::search(cluster, Query { formats, select, zone, ..run.query() }, None)
    };
    let first =
        runs.first().ok_or_else(|| crate::Error::contradiction("rows", "no row is named"))?;
    let (render, framing) = form.set_up(&plan(first).await?, &topics, layout).await?;

    let shelf = Mutex::new(Shelf { file: BufWriter::new(tempfile::tempfile()?), length: 0 });
    let read = |run| {
        let (plan, render, shelf) = (plan(run), render.clone(), &shelf);
        async move { gather(plan.await?, run, render, shelf).await }
    };
    let reads = stream::iter(Vec::from_iter(runs.iter().map(read))).buffered(lookup::RUNS_AT_ONCE);
    let spans: HashMap<_, _> = reads.try_concat().await?.into_iter().collect();
    let span_of = |Place { topic, partition, offset }: &Place| {
        spans.get(&(topic.as_str(), *partition, *offset)).cloned().ok_or_else(|| {
            Error::Incomplete(format!(
                "offset {offset} of {topic} partition {partition} has been deleted or compacted away"
            ))
        })
    };
    let spans = places.iter().map(span_of).collect::<Result<Vec<_>, _>>()?.into_iter();
    let shelf = shelf.into_inner().expect("nothing panics under it");
    let file = shelf.file.into_inner().map_err(io::IntoInnerError::into_error)?;
    let mut pieces = Pieces { file, spans, framing };
    Ok(stream::iter(std::iter::from_fn(move || pieces.next().transpose())).boxed())
}

struct Shelf {
    file: BufWriter<File>,
    length: u64,
}

impl Shelf {
    /// Gives where in the file the row lies.
    fn keep(&mut self, row: &[u8]) -> io::Result<Range<u64>> {
        self.file.write_all(row)?;
        let start = self.length;
        self.length += row.len() as u64;
        Ok(start..self.length)
    }
}

/// Puts the rows of `run` on the shelf, and gives each one's place in Kafka and there.
async fn gather<'a>(
    plan: Plan,
    run: &'a Places,
    render: Arc<dyn Render>,
    shelf: &Mutex<Shelf>,
) -> Result<Vec<((&'a str, i32, i64), Range<u64>)>, Error> {
    let picker = Picker { offsets: run.offsets.clone(), render };
    let mut search = plan.run(Some(Arc::new(picker)), Limits::default());
    let mut spans = Vec::new();
    loop {
        match search.next().await {
            Event::Rows(rows) => {
                let mut shelf = shelf.lock().expect("nothing panics under it");
                for (offset, row) in rows.iter().filter_map(<[u8]>::split_first_chunk) {
                    let place = (&*run.topic, run.partition, i64::from_ne_bytes(*offset));
                    spans.push((place, shelf.keep(row)?));
                }
            }
            Event::Done(summary) => {
                let problem = summary.problems.first().filter(|_| spans.len() < run.offsets.len());
                let unread = problem.map(|problem| format!("not read: {problem}"));
                return unread.map(Error::Incomplete).map_or(Ok(spans), Err);
            }
            _ => {}
        }
    }
}

/// Puts its offset before the row of each record that is wanted. Other rows are empty.
struct Picker {
    /// In rising order.
    offsets: Vec<i64>,
    render: Arc<dyn Render>,
}

impl Render for Picker {
    fn writer(&self) -> Box<dyn RowWriter + '_> {
        let mut writer = self.render.writer();
        Box::new(move |found: &Found<'_>, decoder: &mut Decoder, out: &mut Vec<u8>| {
            if self.offsets.binary_search(&found.record.offset).is_err() {
                return false;
            }
            out.extend_from_slice(&found.record.offset.to_ne_bytes());
            writer.write(found, decoder, out)
        })
    }
}

struct Pieces {
    file: File,
    spans: std::vec::IntoIter<Range<u64>>,
    framing: Box<dyn Framing>,
}

impl Pieces {
    fn next(&mut self) -> Result<Option<Vec<u8>>, Error> {
        while self.spans.len() > 0 {
            let mut rows = Vec::new();
            while rows.len() < PIECE_BYTES
                && let Some(span) = self.spans.next()
            {
                let start = rows.len();
                rows.resize(start + (span.end - span.start) as usize, 0);
                self.file.seek(SeekFrom::Start(span.start))?;
                self.file.read_exact(&mut rows[start..])?;
            }
            let piece = self.framing.add(rows)?;
            if !piece.is_empty() {
                return Ok(Some(piece));
            }
        }
        Ok(Some(self.framing.close(true)?).filter(|piece| !piece.is_empty()))
    }
}
