//! Exports: flat CSV's speed, and the memory of the forms that cannot simply pass rows on.

use std::process::Command;

use anyhow::Result;

use crate::bench::job::Output;
use crate::bench::job::Question::Everything;
use crate::bench::row::{Row, Target};
use crate::bench::topic::{LZ4, LZ4_TENTH, Shape};
use crate::bench::{Job, Lab};

const MEGABYTES: f64 = 256.0;

/// jq is told the columns, and is let off the key, the headers and each record's place.
const JQ_COLUMNS: &str = ".order_id, .customer[], .status, .items[][], .amount, .currency, \
    .address[], .note, .created_at";

pub fn rows(lab: &Lab) -> Result<Vec<Row>> {
    let jq = format!("jq --raw-output '[{JQ_COLUMNS}] | @csv'");
    let peers = vec![lab.kcat_into(&lab.topic(LZ4_TENTH), Everything, &jq)?];
    let growth = |name, job: fn(&Lab, Shape) -> Job| {
        Row::new(format!("export, {name}, memory at ten times the records"), job(lab, LZ4))
            .target(Target::Memory(MEGABYTES))
            .target(Target::SameMemory(job(lab, LZ4_TENTH)))
    };
    Ok(vec![
        Row::new("export, flat CSV", flat_csv(lab, LZ4_TENTH)).target(Target::Faster {
            times: 10.0,
            peers,
            floor: None,
        }),
        growth("flat CSV", flat_csv),
        growth("archive", archive),
    ])
}

fn flat_csv(lab: &Lab, shape: Shape) -> Job {
    let job = lab.ksift(&lab.topic(shape), Everything, &["-o", "csv-flat"]);
    Job { output: Output::HeadedLines, ..job }
}

/// Writes an archive, and then counts its records by searching it.
fn archive(lab: &Lab, shape: Shape) -> Job {
    let topic = lab.topic(shape);
    let script = r#"file=$(mktemp) && trap 'rm "$file"' EXIT &&
        "$@" > "$file" && "$1" search --archive "$file" --count --text ORD-"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).args(lab.ksift(&topic, Everything, &["-o", "archive"]).words);
    Job::new("ksift -o archive, then --archive", &topic, Everything, &shell, Output::Count)
}
