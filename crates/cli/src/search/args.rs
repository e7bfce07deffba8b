//! The flags of a query, and how they become one.

use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, ValueEnum};
use ksift_engine::{Isolation, Limits, OffsetRange, Order, Query, Topics, partition_range, time};
use ksift_filter::{Conditions, Parts, Poison};
use ksift_formats::{Format, Formats};
use ksift_kafka::Partitioner;

/// What `search` and `tail` have in common.
#[derive(Args)]
pub struct QueryArgs {
    /// Topics, by name
    #[arg(value_name = "TOPIC", group = "which", value_delimiter = ',')]
    topics: Vec<String>,

    /// Topics with a match of this regex anywhere in their name
    #[arg(long, value_name = "REGEX", group = "which", help_heading = "Where")]
    topic_regex: Option<String>,

    /// The topics that this consumer group reads
    #[arg(long, group = "which", help_heading = "Where")]
    group: Option<String>,

    /// Partitions, such as 0,2,5-7 [default: all]
    #[arg(short, long, value_name = "LIST", value_delimiter = ',', value_parser = partition_range, help_heading = "Where")]
    partition: Vec<RangeInclusive<i32>>,

    /// Start at this time: earliest, now, epoch ms, 2026-03-01, 2026-03-01T14:02, 14:02, or a
    /// duration ago such as 15m or P1M. With --group also: committed
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, help_heading = "Where")]
    from: Option<String>,

    /// Offsets, both ends included: A..B, A.. or ..B; a lone A means A..
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, help_heading = "Where")]
    offset: Option<String>,

    /// Continue where an earlier search or tail stopped; @FILE reads the cursor from a file
    #[arg(long, help_heading = "Where")]
    cursor: Option<String>,

    /// With `committed`, aborted records are left out and those behind an open transaction wait.
    /// With `uncommitted`, both are shown and labelled
    #[arg(long, value_name = "LEVEL", default_value = "committed", help_heading = "Where")]
    isolation: IsolationArg,

    /// Text anywhere in the key, value or headers
    #[arg(long, allow_hyphen_values = true, help_heading = "What")]
    text: Option<String>,

    /// A Java-style regex, anywhere in the key, value or headers
    #[arg(short = 'e', long, allow_hyphen_values = true, help_heading = "What")]
    regex: Option<String>,

    /// Ignore case in --text and --regex
    #[arg(short, long, help_heading = "What")]
    ignore_case: bool,

    /// Where --text and --regex look
    #[arg(long = "in", value_name = "PARTS", default_value_t, help_heading = "What")]
    parts: Parts,

    /// A kJQ filter, such as '.value.amount > 100 and .header.source == "web"'
    #[arg(short, long, value_name = "KJQ", help_heading = "What")]
    filter: Option<String>,

    /// Show these in place of key, value and headers, such as '.key, total: .value.price * .value.qty'
    #[arg(long, value_name = "EXPRS", help_heading = "Output")]
    select: Option<String>,

    /// The key whose decoded text is exactly this
    #[arg(long, allow_hyphen_values = true, help_heading = "What")]
    key: Option<String>,

    /// Read only the partition of --key: murmur2 (Java), crc32 (librdkafka) or fnv1a (Sarama)
    #[arg(long, value_name = "NAME", requires = "key", help_heading = "What")]
    partitioner: Option<Partitioner>,

    /// Records that cannot be decoded: retain, drop or only
    #[arg(long, value_name = "CHOICE", default_value_t, help_heading = "What")]
    poison: Poison,

    #[command(flatten)]
    formats: FormatArgs,

    /// Stop after this many matches
    #[arg(short = 'n', long, value_name = "N", help_heading = "Limits")]
    limit: Option<NonZeroU64>,

    /// Stop after this many records, matching or not
    #[arg(long, value_name = "N", help_heading = "Limits")]
    scan_limit: Option<NonZeroU64>,

    /// Stop after this long, such as 30s
    #[arg(long, value_name = "DURATION", help_heading = "Limits")]
    timeout: Option<String>,

    /// Fetch no faster than this
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_bytes_per_second: Option<NonZeroU64>,
}

/// What only a search has: an end, and a direction.
#[derive(Args)]
pub struct RangeArgs {
    /// End before this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, help_heading = "Where")]
    to: Option<String>,

    /// The window's length, after --from or before --to, such as 30m or PT30M
    #[arg(long = "for", value_name = "DURATION", help_heading = "Where")]
    duration: Option<String>,

    /// How far past the window's end to look for records that were written late; 0 not at all
    /// [default: to the end of the log]
    #[arg(long, value_name = "DURATION", help_heading = "Where")]
    late: Option<String>,

    /// Read backwards, and print the newest first
    #[arg(long, help_heading = "Order")]
    newest: bool,

    /// The last records of each partition, sharing --limit [default: 100] evenly
    #[arg(long, help_heading = "Order")]
    recent: bool,

    /// Print as fetched, without merging the partitions by timestamp
    #[arg(long, conflicts_with = "recent", help_heading = "Order")]
    unordered: bool,
}

#[derive(Args)]
pub struct FormatArgs {
    #[arg(long, value_name = "FORMAT", default_value_t, help = format_help("keys"), help_heading = "Formats")]
    key_format: Format,

    #[arg(long, value_name = "FORMAT", default_value_t, help = format_help("values"), help_heading = "Formats")]
    value_format: Format,

    /// How to decode header values
    #[arg(long, value_name = "FORMAT", default_value_t, help_heading = "Formats")]
    header_format: Format,
}

fn format_help(part: &str) -> String {
    let names: Vec<_> = Format::BUILT_IN.iter().map(Format::name).collect();
    format!("How to decode {part}: {}", names.join(", "))
}

#[derive(Clone, Copy, ValueEnum)]
pub enum IsolationArg {
    Committed,
    Uncommitted,
}

impl From<IsolationArg> for Isolation {
    fn from(isolation: IsolationArg) -> Self {
        match isolation {
            IsolationArg::Committed => Self::Committed,
            IsolationArg::Uncommitted => Self::Uncommitted,
        }
    }
}

impl FormatArgs {
    pub fn formats(&self) -> Formats {
        Formats {
            key: self.key_format.clone(),
            value: self.value_format.clone(),
            header: self.header_format.clone(),
        }
    }
}

impl QueryArgs {
    pub fn query(&self) -> anyhow::Result<Query> {
        let topics = match (&self.topic_regex, &self.group) {
            (Some(regex), _) => Topics::Regex(regex.clone()),
            (_, Some(group)) => Topics::Group(group.clone()),
            _ => Topics::Names(self.topics.clone()),
        };
        Ok(Query {
            topics,
            partitions: self.partition.clone(),
            from: self.from.clone(),
            offsets: self
                .offset
                .as_deref()
                .map(str::parse::<OffsetRange>)
                .transpose()?
                .unwrap_or_default(),
            isolation: self.isolation.into(),
            conditions: Conditions {
                text: self.text.clone(),
                regex: self.regex.clone(),
                ignore_case: self.ignore_case,
                parts: self.parts,
                key: self.key.clone(),
                filter: self.filter.clone(),
                poison: self.poison,
            },
            select: self.select.clone(),
            partitioner: self.partitioner,
            formats: self.formats.formats(),
            ..Query::default()
        })
    }

    pub fn limits(&self) -> anyhow::Result<Limits> {
        let timeout: Option<Duration> = self.timeout.as_deref().map(time::duration).transpose()?;
        Ok(Limits {
            matches: self.limit,
            scanned: self.scan_limit,
            timeout,
            bytes_per_second: self.max_bytes_per_second,
        })
    }

    pub fn cursor(&self) -> anyhow::Result<Option<String>> {
        let Some(path) = self.cursor.as_deref().and_then(|cursor| cursor.strip_prefix('@')) else {
            return Ok(self.cursor.clone());
        };
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the cursor in {path}"))?;
        Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
    }
}

impl RangeArgs {
    pub fn apply(self, query: Query) -> Query {
        let Self { to, duration, late, newest, recent, unordered } = self;
        Query {
            to,
            duration,
            late,
            order: if newest { Order::Newest } else { Order::Oldest },
            recent,
            unordered,
            ..query
        }
    }
}
