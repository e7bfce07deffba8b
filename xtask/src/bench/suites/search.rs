//! Text search, plain reading and memory, over JSON records.

use anyhow::Result;

use crate::bench::job::Question::{Everything, Needle, Newest100};
use crate::bench::row::{Row, Target};
use crate::bench::topic::{LZ4, LZ4_TENTH, NEEDLE, Shape};
use crate::bench::{Job, Lab};

const MEGABYTES: f64 = 128.0;

/// The shapes that cost little to decompress, which leaves the most to gain.
const LIGHT: [Shape; 3] = [
    Shape { name: "none", codec: "none", ..LZ4 },
    LZ4,
    Shape { name: "snappy", codec: "snappy", ..LZ4 },
];

pub(super) const ONE_PARTITION: Shape = Shape { name: "one-partition", partitions: 1, ..LZ4 };

const HEAVY: [Shape; 5] = [
    Shape { name: "zstd", codec: "zstd", ..LZ4 },
    Shape { name: "gzip", codec: "gzip", divisor: 4, ..LZ4 },
    ONE_PARTITION,
    Shape { name: "1000-partitions", partitions: 1000, ..LZ4 },
    // Room for the largest record, but not for two of the smallest.
    Shape { name: "one-per-batch", batch_bytes: 750, divisor: 3, ..LZ4 },
];

pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for shape in LIGHT {
        let floor = lab.floor(&lab.topic(shape));
        let both = rare_text(lab, shape, 3.0)?;
        rows.extend(both.map(|row| row.target(Target::Share { least: 0.7, of: floor.clone() })));
    }
    for shape in HEAVY {
        rows.extend(rare_text(lab, shape, 2.0)?);
    }
    rows.extend(patterns(lab));
    rows.extend(reading(lab));
    let growth = Row::new("memory at ten times the records", text_search(lab, LZ4));
    rows.push(growth.target(Target::SameMemory(text_search(lab, LZ4_TENTH))));
    Ok(rows)
}

pub(super) fn text_search(lab: &Lab, shape: Shape) -> Job {
    lab.ksift(&lab.topic(shape), Needle, &["--text", NEEDLE])
}

pub(super) fn text_peers(lab: &Lab, shape: Shape) -> Result<Vec<Job>> {
    let topic = lab.topic(shape);
    Ok(vec![
        lab.kcat_into(&topic, Needle, &format!("rg --text --fixed-strings {NEEDLE}"))?,
        lab.franz_go("franz-go", &topic, Needle, &["-test", "contains", "-operand", NEEDLE]),
        lab.java("Java", &topic, Needle, &["contains", NEEDLE])?,
    ])
}

fn rare_text(lab: &Lab, shape: Shape, times: f64) -> Result<[Row; 2]> {
    let topic = lab.topic(shape);
    let peers = text_peers(lab, shape)?;
    let megabytes = if shape.partitions < 1000 { MEGABYTES } else { 2.0 * MEGABYTES };
    let row = |direction: &str, ksift| {
        Row::new(format!("text, {}, {direction}", shape.name), ksift)
            .target(Target::Faster { times, peers: peers.clone(), floor: Some(lab.floor(&topic)) })
            .target(Target::Memory(megabytes))
    };
    let backwards = lab.ksift(&topic, Needle, &["--text", NEEDLE, "--newest"]);
    Ok([row("oldest first", text_search(lab, shape)), row("newest first", backwards)])
}

fn patterns(lab: &Lab) -> [Row; 2] {
    let row = |name, arguments: &[&str]| {
        Row::new(name, lab.ksift(&lab.topic(LZ4), Needle, arguments))
            .target(Target::Share { least: 0.6, of: text_search(lab, LZ4) })
    };
    [
        row("regex with a literal", &["-e", &format!(r#""\w+":\s*"{NEEDLE}\b"#)]),
        row("text, ignoring case", &["-i", "--text", &NEEDLE.to_lowercase()]),
    ]
}

fn reading(lab: &Lab) -> [Row; 3] {
    let (tenth, whole) = (lab.topic(LZ4_TENTH), lab.topic(LZ4));
    let jsonl = lab.ksift(&tenth, Everything, &[]);
    let kcat_jsonl = lab.kcat(&tenth, Everything, "-J");
    let newest = lab.ksift(&whole, Newest100, &["--newest", "-n", "100"]);
    // kcat is let off the merge: it prints any 100 of the last few records of each partition.
    let last = 100_u32.div_ceil(LZ4.partitions);
    let kcat_newest = lab.kcat(&whole, Newest100, &format!("-J -o -{last} -c 100"));
    [
        Row::new("every record as JSONL", jsonl.clone())
            .target(Target::Faster { times: 3.0, peers: vec![kcat_jsonl], floor: None })
            .target(Target::Memory(MEGABYTES)),
        Row::new("newest 100", newest).target(Target::Faster {
            times: 2.0,
            peers: vec![kcat_newest],
            floor: None,
        }),
        Row::new("memory with a stalled pipe", jsonl.stalled())
            .target(Target::Memory(MEGABYTES))
            .target(Target::SameMemory(jsonl)),
    ]
}
