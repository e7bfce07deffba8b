//! `ksift produce`

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::Args;
use indicatif::HumanDuration;
use jiff::Timestamp;
use ksift_engine::import::{Form, Import};
use ksift_engine::write::{self, Draft, Encoding, ImportOptions, Produce, Records};
use ksift_engine::{Cluster, time};
use ksift_formats::Part;
use ksift_kafka::Partitioner;

use super::follow::{FollowArgs, Follower, print_lines};
use super::record::{FolderArgs, RecordArgs};
use crate::connection::ConnectionArgs;
use crate::exit::Exit;
use crate::show::{self, Grid, ListingArgs};

/// Send typed, templated or imported records
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift produce orders --key ORD-1 --value '{\"total\": 12.50}' -H source=web
  ksift produce orders --key 'ORD-${index}' --value '{\"n\": ${random.int:1:9}}' --repeat 500000
  ksift produce orders --key ORD-1 --null-value        a tombstone
  ksift produce invoices --example > invoice.json      JSON that fits the topic's schema
  ksift produce invoices --value-file invoice.json
  ksift produce orders --input orders.csv --dry-run

`ksift template variables` shows the variables.

Exit status: 0 all acknowledged; 2 an error, or not all were; 130 interrupted.")]
pub struct ProduceArgs {
    topic: String,

    /// Check everything and print the first records, but send nothing
    #[arg(long)]
    dry_run: bool,

    /// Only print a value that fits the schema
    #[arg(long, group = "asks")]
    example: bool,

    /// Only list the registry's subjects, the likeliest for this topic first
    #[arg(long, group = "asks")]
    subjects: bool,

    #[command(flatten)]
    folder: FolderArgs,

    /// [default: by the key; without one, any]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..), help_heading = "Sending")]
    partition: Option<i32>,

    /// How keys are placed: murmur2 (Java; the default), crc32 (librdkafka) or fnv1a (Sarama)
    #[arg(long, value_name = "NAME", conflicts_with = "partition", help_heading = "Sending")]
    partitioner: Option<Partitioner>,

    /// Epoch ms, a date-time, or a duration ago [default: the time of sending]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, help_heading = "Sending")]
    timestamp: Option<String>,

    /// The zone of --timestamp and of dates in variables [default: local]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Sending")]
    tz: Option<String>,

    /// Send this many copies, each with its own variables
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Sending")]
    repeat: NonZeroU64,

    /// From one record to the next, such as 250ms
    #[arg(long, value_name = "DURATION", help_heading = "Sending")]
    delay: Option<String>,

    /// Send ${...} as it is
    #[arg(long, help_heading = "Sending")]
    no_substitute: bool,

    /// Send the records in this file; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["keys", "values", "template", "repeat"], help_heading = "Import")]
    input: Option<PathBuf>,

    /// lines, jsonl, json, csv, edn or archive [default: by the file's name]
    #[arg(long, value_name = "FORM", requires = "input", help_heading = "Import")]
    input_format: Option<Form>,

    /// Use the file's partitions [default: only an archive's]
    #[arg(long, requires = "input", conflicts_with_all = ["partition", "partitioner"], help_heading = "Import")]
    keep_partition: bool,

    /// Use the file's timestamps [default: only an archive's]
    #[arg(long, requires = "input", conflicts_with = "timestamp", help_heading = "Import")]
    keep_timestamp: bool,

    /// Give an archive's records the time of sending
    #[arg(long, requires = "input", conflicts_with_all = ["timestamp", "keep_timestamp"], help_heading = "Import")]
    new_timestamp: bool,

    /// Do not look an archive's schemas up in the registry
    #[arg(long, requires = "input", help_heading = "Import")]
    keep_schema_ids: bool,

    /// Print what became of each record, as jsonl
    #[arg(long, help_heading = "Output")]
    outcomes: bool,

    #[command(flatten)]
    follow: FollowArgs,
    #[command(flatten)]
    record: RecordArgs,
}

pub async fn run(args: ProduceArgs, mut connection: ConnectionArgs) -> anyhow::Result<Exit> {
    let encodings = args.record.encodings(connection.take_message_types())?;
    let connection = connection.open_brokers()?;
    let (cluster, topic) = (&connection.cluster, &args.topic);
    if args.example || args.subjects {
        return if args.example {
            example(cluster, topic, &encodings[1])
        } else {
            subjects(cluster, topic)
        };
    }

    let delay = args.delay.as_deref().map(time::duration).transpose()?.unwrap_or_default();
    let records = args.records(cluster, encodings)?;
    let unit = records.unit();
    let produce = Produce {
        repeat: args.repeat.get(),
        delay,
        substitute: !args.no_substitute && args.input.is_none(),
        partitioner: args.partitioner.unwrap_or(Partitioner::Murmur2),
        zone: args.tz.clone(),
        dry_run: args.dry_run,
        outcomes: args.outcomes,
        ..Produce::new(topic, records)
    };
    let follower = Follower::new(&args.follow);
    let Some(started) = follower.unless_interrupted(produce.start(cluster)).await else {
        return Ok(Exit::Interrupted);
    };
    let sending = started.map_err(|error| match error {
        write::Error::Placement { .. } => anyhow!("{error} (--keep-partition or --partitioner)"),
        error => error.into(),
    })?;
    let expected =
        Duration::try_from_secs_f64(delay.as_secs_f64() * (args.repeat.get() - 1) as f64);
    if let Some(expected) = expected.ok().filter(|expected| expected.as_secs() > 0) {
        follower.note(&format!("sending takes about {}", HumanDuration(expected)));
    }

    let report = follower.follow(sending).await;
    _ = report.preview.iter().try_for_each(|row| writeln!(io::stdout(), "{row}"));
    if !args.outcomes && !io::stdout().is_terminal() {
        print_lines(report.last.as_slice());
    }
    Ok(follower.sum_up(&report, unit))
}

impl ProduceArgs {
    fn records(&self, cluster: &Cluster, encodings: [Encoding; 2]) -> anyhow::Result<Records> {
        let moment = |text: &str| {
            let now = Timestamp::now().to_zoned(time::zone(self.tz.as_deref())?);
            time::moment(text, &now).map(|moment| moment.timestamp().as_millisecond())
        };
        let (partition, timestamp) =
            (self.partition, self.timestamp.as_deref().map(moment).transpose()?);
        let Some(path) = &self.input else {
            let resolve = |encoding: &Encoding| {
                Ok(write::describe(cluster, &self.topic, Part::Value, encoding)?.format)
            };
            let record = self.record.record(&self.folder, &encodings, resolve)?;
            return Ok(Records::of(vec![Draft { partition, timestamp, ..record.into() }]));
        };
        let choice = |yes: bool, no: bool| (yes || no).then_some(yes);
        let [key, value] = encodings;
        let options = ImportOptions {
            key,
            value,
            headers: self.record.headers.0.iter().cloned().map(Into::into).collect(),
            keep_partition: choice(self.keep_partition, self.partitioner.is_some()),
            keep_timestamp: choice(self.keep_timestamp, self.new_timestamp),
            keep_schema_ids: self.keep_schema_ids,
            partition,
            timestamp,
        };
        Ok(Records::of_import(Arc::new(Import::open(path, self.input_format)?), options))
    }
}

fn example(cluster: &Cluster, topic: &str, encoding: &Encoding) -> anyhow::Result<Exit> {
    let described = write::describe(cluster, topic, Part::Value, encoding)?;
    let example = described.example.with_context(|| {
        format!(
            "there is no schema to make an example from: values are written as {}",
            described.format
        )
    })?;
    writeln!(io::stdout(), "{example}")?;
    if let (Some(chosen), all @ [_, _, ..]) = (described.message_type, &described.message_types[..])
    {
        show::note(&format!("this is a {chosen}; --message-type chooses among {}", all.join(", ")));
    }
    Ok(Exit::Success)
}

fn subjects(cluster: &Cluster, topic: &str) -> anyhow::Result<Exit> {
    cluster.sources().registry().context("there is no registry: give --registry URL")?;
    let subjects = write::subjects(cluster, topic, Part::Value)?;
    ListingArgs::default().print(&subjects, || {
        let mut grid = Grid::new(&["SUBJECT", "RELATION"]);
        subjects.iter().for_each(|it| grid.row([&*it.name, it.relation.label()]));
        grid
    })?;
    Ok(Exit::Success)
}
