//! What only the engine's callers can ask of an export, and archives under every kind of damage.

use std::io::Write;

use futures_util::TryStreamExt;
use ksift_engine::archive::Archive;
use ksift_engine::export::{
    self, Download, Error, Export, Field, Form, Layout, Place, TextStyle, TimeStyle,
};
use ksift_engine::{Cluster, Isolation, Limits, Order, Query};
use ksift_formats::Sources;
use ksift_sandbox::{Record, Sandbox};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::harness::{RUNTIME, all_topics, connect, page, places, plan, seeded};
use crate::logs::logs;
use crate::paging::queries;

fn file_of(download: Download) -> Result<Vec<u8>, Error> {
    RUNTIME.block_on(download.try_concat())
}

pub fn exported(cluster: &Cluster, query: &Query, form: Form, layout: &Layout) -> Vec<u8> {
    let export = Export::start(plan(cluster, query, None), Limits::default(), form, layout);
    file_of(RUNTIME.block_on(export).unwrap().download()).unwrap()
}

pub fn saved(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn offline(archive: &[u8]) -> Option<Cluster> {
    Some(Archive::open(saved(archive).path()).ok()?.into_cluster(Sources::default()))
}

/// Two partitions of five records. The value of each is its partition and offset.
fn numbered() -> Sandbox {
    let kafka = Sandbox::start(1).unwrap();
    let topic = kafka.create_topic("t", 2);
    for partition in 0..2 {
        let record = |offset| Record::new(format!("p{partition}o{offset}")).at(offset);
        topic.partition(partition).append((0..5).map(record));
    }
    kafka
}

#[test]
fn display_options_choose_the_fields_the_time_and_the_style() {
    let kafka = Sandbox::start(1).unwrap();
    let record = Record::new(r#"{"b":[1.50],"a":{}}"#).key("k").header("h", "v").at(0);
    kafka.create_topic("t", 1).partition(0).append([record]);
    let layout = Layout {
        fields: vec![Field::Timestamp, Field::ValueSize],
        time: TimeStyle::Local,
        key_style: TextStyle::Pretty,
        value_style: TextStyle::Sorted,
    };
    let query = Query { zone: Some("Asia/Tokyo".into()), ..all_topics() };
    let text = |form| String::from_utf8(exported(&connect(&kafka), &query, form, &layout)).unwrap();
    let json = r#"[
{
  "timestamp": "1970-01-01T09:00:00.000+09:00",
  "key": "k",
  "key_format": "string",
  "value": {
    "a": {},
    "b": [
      1.50
    ]
  },
  "value_format": "json",
  "value_size": 19
}
]
"#;
    assert_eq!(text(Form::Json), json);
    assert_eq!(
        text(Form::Jsonl),
        json.split_whitespace().collect::<String>().trim_matches(['[', ']']).to_owned() + "\n"
    );
    assert_eq!(
        text(Form::CsvFlat),
        "timestamp,key,key_format,value.a,value.b.0,value_format,value_size\n\
         1970-01-01T09:00:00.000+09:00,k,string,{},1.50,json,19\n"
    );
    assert!(text(Form::Csv).contains("+09:00,k,\"{\n  \"\"a\"\": {},\n"));
}

#[test]
fn given_rows_are_written_in_the_order_given_or_not_at_all() {
    let kafka = numbered();
    let cluster = connect(&kafka);
    let rows = |form| {
        let place = |(partition, offset)| Place { topic: "t".into(), partition, offset };
        let places = [(1, 4), (0, 3), (1, 0), (0, 1)].map(place).into();
        let (query, layout) = (Query::default(), Layout::default());
        file_of(RUNTIME.block_on(export::rows(&cluster, &query, places, form, &layout))?)
    };
    assert_eq!(rows(Form::Raw).unwrap(), b"p1o4\np0o3\np1o0\np0o1\n");
    let json: Vec<Value> = serde_json::from_slice(&rows(Form::Json).unwrap()).unwrap();
    assert_eq!(Value::from_iter(json.iter().map(|row| row["offset"].clone())), json!([4, 3, 0, 1]));
    assert_eq!(rows(Form::CsvFlat).unwrap().split(|&byte| byte == b'\n').count(), 6);
    let archive = offline(&rows(Form::Archive).unwrap()).unwrap();
    let raw = exported(&archive, &all_topics(), Form::Raw, &Layout::default());
    assert_eq!(raw, b"p1o0\np0o1\np0o3\np1o4\n");

    kafka.topic("t").partition(0).compact(|offset, _| offset != 3);
    let refusal = rows(Form::Json).unwrap_err().to_string();
    assert!(refusal.contains("offset 3 of t partition 0"), "{refusal}");
}

#[test]
fn a_download_with_a_hole_ends_in_an_error() {
    let kafka = numbered();
    kafka.topic("t").partition(1).corrupt(0, |batch| *batch.last_mut().unwrap() ^= 1);
    let layout = Layout::default();
    let plan = plan(&connect(&kafka), &all_topics(), None);
    let export = RUNTIME.block_on(Export::start(plan, Limits::default(), Form::Csv, &layout));
    let refusal = file_of(export.unwrap().download()).unwrap_err().to_string();
    assert!(refusal.contains("incomplete") && refusal.contains("partition 1"), "{refusal}");
}

#[test]
fn an_interrupted_flat_export_writes_nothing_and_offers_no_cursor() {
    let (kafka, layout) = (numbered(), Layout::default());
    let plan = plan(&connect(&kafka), &all_topics(), None);
    let export = RUNTIME.block_on(Export::start(plan, Limits::default(), Form::CsvFlat, &layout));
    let mut export = export.unwrap();
    export.cancel();
    let (file, summary) = RUNTIME.block_on(export.finish()).unwrap();
    assert_eq!((file, summary.cursor), (Vec::new(), None));
}

#[test]
fn late_records_and_wide_gaps_are_archived_from_either_direction() {
    let kafka = Sandbox::start(1).unwrap();
    let log = kafka.create_topic("t", 1).partition(0);
    log.append([10, 900, 20, 30].map(|time| Record::new("early").at(time)));
    log.skip_to(1 << 33);
    log.append([Record::new("far").at(40)]);
    for order in [Order::Oldest, Order::Newest] {
        let query = Query { to: Some("100".into()), order, ..all_topics() };
        let archive = exported(&connect(&kafka), &query, Form::Archive, &Layout::default());
        let (rows, summary) =
            page(&offline(&archive).unwrap(), &all_topics(), None, Limits::default());
        let offsets = Vec::from_iter(places(&rows).into_iter().map(|(.., offset)| offset));
        assert_eq!((offsets, summary.problems), (vec![0, 2, 3, 1 << 33], Vec::new()));
    }
}

#[test]
fn no_cut_and_no_changed_byte_of_an_archive_goes_unnoticed() {
    let whole = exported(&connect(&numbered()), &all_topics(), Form::Archive, &Layout::default());
    let looks_sound = |bytes: &[u8]| {
        let search = |cluster| page(&cluster, &all_topics(), None, Limits::default()).1;
        offline(bytes).map(search).is_some_and(|summary| !summary.has_holes())
    };
    assert!(looks_sound(&whole));
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 0x10;
        assert!(!looks_sound(&whole[..place]) && !looks_sound(&changed), "byte {place}");
    }
}

/// JSON as text, with any spacing, and with names that are in order but may repeat.
fn documents() -> impl Strategy<Value = String> {
    const NAMES: [&str; 7] =
        ["", "a", r"\u0061", "a,b", "ab", "abcdefghijklmnopq", "abcdefghijklmnopr"];
    const WORDS: [&str; 7] =
        ["null", "true", "false", "-0", "12.50", "-1E+400", "9007199254740993"];
    const PIECES: [&str; 11] =
        ["x", "=", "-", "1", "'", " ", ",", ";", r#"\""#, r"\\", "a long run of plain text, é"];
    let text = (vec(select(&PIECES[..]), 0..4), select(&[1, 1, 1, 11][..]));
    let text = text.prop_map(|(pieces, times)| format!("\"{}\"", pieces.concat().repeat(times)));
    let scalar = prop_oneof![select(&WORDS[..]).prop_map(String::from), text];
    scalar.prop_recursive(3, 20, 4, |inner| {
        let members = vec((0..NAMES.len(), inner), 0..5);
        (members, any::<bool>(), select(&["", "", " ", "\r\n\t"][..])).prop_map(
            |(mut members, is_object, gap)| {
                members.sort();
                let item = |(name, value): &(usize, String)| match is_object {
                    true => format!("{gap}\"{}\"{gap}:{gap}{value}{gap}", NAMES[*name]),
                    false => format!("{gap}{value}{gap}"),
                };
                let items = Vec::from_iter(members.iter().map(item)).join(",");
                if is_object { format!("{{{items}{gap}}}") } else { format!("[{items}{gap}]") }
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Sorting takes the long way, through a tree of values.
    #[test]
    fn flat_cells_copied_from_the_text_are_those_of_the_parsed_value(values in vec(documents(), 30)) {
        let kafka = Sandbox::start(1).unwrap();
        kafka.create_topic("t", 1).partition(0).append(values);
        let flat = |value_style| {
            let layout = Layout { value_style, ..Layout::default() };
            String::from_utf8(exported(&connect(&kafka), &all_topics(), Form::CsvFlat, &layout)).unwrap()
        };
        prop_assert_eq!(flat(TextStyle::Raw), flat(TextStyle::Sorted));
    }

    #[test]
    fn an_archive_holds_what_matched_and_answers_as_the_cluster_does(logs in logs(), query in queries()) {
        let kafka = logs.start();
        let cluster = connect(&kafka);
        let archive = |query| offline(&exported(&cluster, query, Form::Archive, &Layout::default())).unwrap();
        let rows = |cluster: &Cluster, query| {
            let (mut rows, summary) = page(cluster, query, None, Limits::default());
            assert_eq!(summary.problems, []);
            // A gap in the archive can move the window's end.
            rows.iter_mut().for_each(|row| _ = row.as_object_mut().unwrap().remove("late"));
            rows
        };
        let in_any_order = |mut rows: Vec<Value>| {
            rows.sort_by_cached_key(Value::to_string);
            rows
        };
        prop_assume!(!page(&cluster, &query, None, Limits::default()).1.has_holes());
        let expected = rows(&cluster, &query);
        let everything = Query { isolation: Isolation::Uncommitted, ..all_topics() };
        prop_assert_eq!(in_any_order(rows(&archive(&query), &everything)), in_any_order(expected.clone()));

        let whole = Query { isolation: query.isolation, ..all_topics() };
        prop_assume!(!page(&cluster, &whole, None, Limits::default()).1.has_holes());
        let found = rows(&archive(&whole), &query);
        prop_assert!(found == expected || !logs.times_rise);
        prop_assert_eq!(in_any_order(found), in_any_order(expected));
    }
}
