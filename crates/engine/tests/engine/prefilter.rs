//! Over real batches, with their framing between the records, the prefilter changes nothing.

use ksift_engine::{Limits, Order, Query};
use ksift_filter::{Conditions, Parts};
use ksift_formats::{Format, Formats};
use ksift_sandbox::{Codec, Record, Sandbox};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{all_topics, connect, finish, places, plan, seeded, start};

const WORDS: &[&str] = &[
    "Köln",
    "KÖLN",
    r"K\u00f6ln",
    r"\u004b",
    "\u{212a}",
    "a/b",
    r"a\/b",
    "ORD-42",
    "ord-4",
    "2",
    r#"\""#,
    r"\n",
    " ",
];
const TEXTS: &[&str] = &["Köln", "köln", "a/b", "ORD-42", "K", "\"", "\n", "42 ", "\u{0}"];
const REGEXES: &[&str] =
    &[r"ORD-\d+", "K.ln", "(Köln|a/b)", r"(?i)ord-42?", r"ln\s", r"(?<=ORD)-4"];

fn payloads() -> impl Strategy<Value = Vec<u8>> {
    (vec(select(WORDS), 0..4), 0..5_u8).prop_map(|(words, shape)| match (words.concat(), shape) {
        (text, 0 | 1) => format!(r#"{{"note":"{text}"}}"#).into_bytes(),
        (text, 2) => format!(r#"{{"cut":"{text}"#).into_bytes(),
        (text, 3) => [b"\xff", text.as_bytes()].concat(),
        (text, _) => text.into_bytes(),
    })
}

fn queries() -> impl Strategy<Value = Query> {
    let search = prop_oneof![
        select(TEXTS).prop_map(|text| (Some(text), None)),
        select(REGEXES).prop_map(|regex| (None, Some(regex)))
    ];
    let format = select(vec![Format::Auto, Format::Auto, Format::String, Format::Json]);
    (search, any::<[bool; 4]>(), format).prop_map(
        |((text, regex), [ignore_case, key, headers, newest], format)| Query {
            conditions: Conditions {
                text: text.map(str::to_owned),
                regex: regex.map(str::to_owned),
                ignore_case,
                parts: Parts { key, value: true, headers },
                ..Conditions::default()
            },
            formats: Formats { key: format.clone(), value: format.clone(), header: format },
            order: if newest { Order::Newest } else { Order::Oldest },
            ..all_topics()
        },
    )
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn prefilter_on_equals_prefilter_off(
        batches in vec((0..2, select(&Codec::ALL[..]), vec((payloads(), payloads(), payloads(), 1..50_i64), 1..5)), 1..12),
        queries in vec(queries(), 4),
    ) {
        let kafka = Sandbox::start(1).unwrap();
        let topic = kafka.create_topic("t", 2);
        for (partition, codec, records) in batches {
            let records = records.into_iter().map(|(key, value, header, time)| Record::new(value).key(key).header("h", header).at(time));
            topic.partition(partition).codec(codec).append(records);
        }
        let cluster = connect(&kafka);
        for query in queries {
            let (fast, fast_summary) = finish(start(plan(&cluster, &query, None), Limits::default()));
            let (plain, plain_summary) = finish(start(plan(&cluster, &query, None).without_prefilter(), Limits::default()));
            prop_assert_eq!(places(&fast), places(&plain));
            prop_assert_eq!(fast_summary.progress.tally.scanned, plain_summary.progress.tally.scanned);
        }
    }
}
